// Arithmetic on a GPU does not keep a NaN's payload. So whether a value is NA is tracked beside it,
// and is written into its bits only where it is stored.
#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace strictgpu::passes {
namespace {

using ir::Code;
using ir::Flag;
using ir::Graph;
using ir::Id;
using ir::Node;
using ir::Type;

struct Tracked {
  Type type = Type::logical;
  Id term = 0;         // where the value is NA, a real is some NaN and any other is anything
  Id na = 0;           // a condition
  bool marked = true;  // `term` is R's own NA wherever `na` holds
};

using Args = std::vector<Tracked>;

// The nodes whose NaN is sure to show in every output.
std::vector<bool> shown_in_output(const Graph& graph) {
  std::vector<bool> shown(graph.size());
  if (ir::output_types(graph) != std::vector{Type::real}) return shown;
  for (Id id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const bool passes_first =
        node.code() == Code::distribution ||
        (node.code() == Code::convert && graph[node.operands[0]].type == Type::real);
    if (node.code() == Code::output || (shown[id] && passes_first)) {
      shown[node.operands[0]] = true;
    } else if (shown[id] && node.code() == Code::function && node.op->nan != ir::Nan::may_drop) {
      for (const Id operand : node.operands) shown[operand] = graph[operand].type == Type::real;
    }
  }
  return shown;
}

class Lowering : Rewrite {
 public:
  Lowering(const Graph& graph, Checks checks)
      : Rewrite(graph), values_(graph.size()), is_quick_(checks == Checks::quick) {
    const bool can_skip_checks = checks != Checks::always;
    to.lowered = true;
    shown_ = can_skip_checks ? shown_in_output(graph) : std::vector<bool>(graph.size());
    checked_ = can_skip_checks ? to.add(Code::checked, Type::condition) : yes_;
    for (const Node& node : graph.nodes) {
      if (node.code() == Code::result) slot_types_[node.region].push_back(node.type);
    }
  }

  Graph run() && {
    for (at_ = 0; at_ < from.size(); ++at_) {
      const Node& node = from[at_];
      Args args;
      for (const Id operand : node.operands) args.push_back(heard(values_[operand]));
      if (!has_value(node.code())) {
        places[at_] = statement(node, args);
        continue;
      }
      values_[at_] = heard(is_pure(node.code()) ? pure(node, args) : pinned(node, args));
      name(values_[at_].term, node.name);
    }
    return std::move(to);
  }

 private:
  Id add(const ir::Operation& op, Type type, std::vector<Id> operands, double value = 0) {
    const Node& source = from[at_];
    Node node{&op, type, std::move(operands), value};
    node.position = source.position;
    if (speaks_of_region(op.code)) node.region = places[source.region];
    if (op.code == source.code() || op.code == Code::prepare) node.family = source.family;
    return to.add(std::move(node));
  }

  Id add(Code code, Type type, std::vector<Id> operands = {}, double value = 0) {
    return add(operation(code), type, std::move(operands), value);
  }

  // The node that is being lowered, on other operands.
  Id same(std::vector<Id> operands) {
    return add(*from[at_].op, from[at_].type, std::move(operands), from[at_].value);
  }

  void name(Id id, const std::string& name) {
    if (to[id].name.empty() && to[id].code() != Code::constant) to.nodes[id].name = name;
  }

  Id test(Code code, Id term) { return add(code, Type::condition, {term}); }
  Id negated(Id a) { return test(Code::negate, a); }
  Id both(Id a, Id b) {
    return a == no_ || b == no_ ? no_ : add(Code::both, Type::condition, {a, b});
  }

  Id either(Id a, Id b) {
    return a == no_ ? b : b == no_ ? a : add(Code::either, Type::condition, {a, b});
  }

  Id select(Id condition, Id a, Id b) {
    return a == b ? a : add(Code::select, std::min(to[a].type, to[b].type), {condition, a, b});
  }

  Id relation(const char* name, Id a, Id b) {
    return add(ir::operation(name, 2), Type::condition, {a, b});
  }

  void raise(Flag flag, Id condition) {
    if (from[at_].quiet) return;
    add(Code::raise, Type::logical, {condition}, static_cast<double>(flag));
  }

  Tracked constant(Type type, double value) {
    const bool is_na = ir::is_real_na(value);
    const double stored = is_na && type != Type::real ? ir::kIntegerNa : value;
    return {type, add(Code::constant, type, {}, stored), is_na ? yes_ : no_};
  }

  Tracked never_na(Type type, Id term) const { return {type, term, no_}; }

  // What the node that is being lowered knows of a value.
  Tracked heard(const Tracked& value) const {
    return from[at_].quiet ? never_na(value.type, value.term) : value;
  }

  Tracked with_na(Type type, Id term, Id na) const { return {type, term, na, na == no_}; }

  // A value as it is held in memory.
  Tracked stored(Type type, Id term) {
    if (type > Type::real) return never_na(type, term);
    if (type == Type::real) return {type, term, test(Code::na_bits, term)};
    return {type, term, relation("==", term, constant(Type::integer, ir::real_na()).term)};
  }

  // The way back: bits to hold in memory.
  Id marked(const Tracked& value) {
    if (value.marked) return value.term;
    return select(value.na, constant(value.type, ir::real_na()).term, value.term);
  }

  Tracked as(Type type, const Tracked& value) {
    if (type == value.type) return value;
    if (to[value.term].code() == Code::constant && type > value.type && value.marked) {
      const double whole = to[value.term].value;
      return constant(type, whole == ir::kIntegerNa ? ir::real_na() : whole);
    }
    if (type == Type::real) {
      const Id number = add(Code::to_real, type, {value.term});
      return {type, marked(with_na(type, number, value.na)), value.na};
    }
    if (type == Type::logical) {
      const Id nonzero = relation("!=", value.term, constant(value.type, 0).term);
      return with_na(type, nonzero, is_missing(value));
    }
    if (value.type == Type::logical) return {type, value.term, value.na, value.marked};
    const Tracked whole = stored(type, add(Code::to_integer, type, {value.term}));
    raise(Flag::overflow, both(whole.na, negated(is_missing(value))));
    return whole;
  }

  Args converted(Type type, Args args) {
    for (Tracked& arg : args) arg = as(type, arg);
    return args;
  }

  static std::vector<Id> terms_of(const Args& args) {
    std::vector<Id> terms;
    for (const Tracked& arg : args) terms.push_back(arg.term);
    return terms;
  }

  Id is_missing(const Tracked& x) {
    return x.type == Type::real ? test(Code::nan_bits, x.term) : x.na;
  }

  Id is(bool wanted, const Tracked& x) {
    const Tracked truth = as(Type::logical, x);
    return both(wanted ? truth.term : negated(truth.term), negated(truth.na));
  }

  Id any_na(const Args& args) {
    Id any = no_;
    for (const Tracked& arg : args) any = either(any, arg.na);
    return any;
  }

  Id any_missing(const Args& args) {
    Id any = no_;
    for (const Tracked& arg : args) any = either(any, is_missing(arg));
    return any;
  }

  Tracked real_result(Id term, const Args& args, Flag flag = Flag::nan) {
    const ir::Nan rule = from[at_].op->nan;
    const Id is_nan = test(Code::nan_bits, term);
    if (rule == ir::Nan::warns) {
      const Id produced = both(is_nan, negated(any_missing(args)));
      raise(flag, shown_[at_] ? both(checked_, produced) : produced);
    }
    const Id na = any_na(args);
    return with_na(Type::real, term, rule == ir::Nan::may_drop ? both(is_nan, na) : na);
  }

  // `term`, or where it is unchecked a quicker operation, which may give NaN instead.
  Id or_quick(Id term, const char* name, std::vector<Id> operands) {
    if (!is_quick_ || !shown_[at_] || from[at_].varies != ir::Varies::by_element) return term;
    const ir::Operation& op = ir::operation(name, operands.size());
    return select(checked_, term, add(op, Type::real, std::move(operands)));
  }

  Id density(const Node& node, const Args& numbers, Id term) {
    const Node& gives_log = from[node.operands.back()];
    const bool suits = node.family->name == "norm" && gives_log.code() == Code::constant &&
                       gives_log.value == 0 && to[numbers[2].term].varies != ir::Varies::by_element;
    if (!suits || !is_quick_) return term;
    const Id inverse = add(ir::operation("quick_inverse", 1), Type::real, {numbers[2].term});
    return or_quick(term, "quick_dnorm", {numbers[0].term, numbers[1].term, inverse});
  }

  Tracked function(const Node& node, const Args& given) {
    const Args args = converted(node.type, given);
    const Id term = same(terms_of(args));
    if (node.type == Type::real) {
      const bool is_exp = node.op == &ir::operation("exp", 1);
      return real_result(is_exp ? or_quick(term, "quick_exp", {args[0].term}) : term, args);
    }
    const Id na = any_na(args);
    if (node.op->integer.failure == ir::Failure::never) return with_na(node.type, term, na);
    const Id failed = stored(node.type, term).na;
    if (node.op->integer.failure == ir::Failure::warns) {
      raise(Flag::overflow, both(failed, negated(na)));
    }
    return with_na(node.type, term, either(na, failed));
  }

  // One FALSE settles "&" and one TRUE settles "|", even beside an NA.
  Tracked logic(Code code, const Args& given) {
    const Args args = converted(Type::logical, given);
    const Id na = any_na(args);
    if (code == Code::logical_not) return with_na(Type::logical, negated(args[0].term), na);
    if (code == Code::logical_xor) {
      return with_na(Type::logical, relation("!=", args[0].term, args[1].term), na);
    }
    const bool is_or = code == Code::logical_or;
    const Id first = is(is_or, args[0]);
    const Id settled = either(first, is(is_or, args[1]));
    const Id open = negated(settled);
    return with_na(Type::logical, is_or ? settled : open, both(na, open));
  }

  Tracked choice(Id condition, const Tracked& a, const Tracked& b) {
    const Id term = select(condition, a.term, b.term);
    return {a.type, term, select(condition, a.na, b.na), a.marked && b.marked};
  }

  Tracked if_else(Type type, const Args& args) {
    const Tracked test = as(Type::logical, args[0]);
    const Args arms = converted(type, {args[1], args[2]});
    const Tracked chosen = choice(test.term, arms[0], arms[1]);
    return test.na == no_ ? chosen : choice(test.na, constant(type, ir::real_na()), chosen);
  }

  Tracked extreme(const Node& node, const Args& given) {
    const Args args = converted(node.type, {given[0], given[1]});
    const Id first_missing = is_missing(args[0]);
    const Id second_missing = is_missing(args[1]);
    const bool least = std::string_view(node.op->name) == "pmin";
    const Id beats = relation(least ? "<" : ">", args[1].term, args[0].term);
    const Id wins_anyway = select(is(true, given[2]), first_missing, second_missing);
    const Id wins = both(beats, negated(either(first_missing, second_missing)));
    return choice(either(wins_anyway, wins), args[1], args[0]);
  }

  Id prepared(const Args& parameters) {
    const Id term = add(Code::prepare, Type::parameters, terms_of(parameters));
    name(term, to[term].family->name);
    return term;
  }

  Tracked distribution(const Node& node, const Args& args) {
    const bool is_density = node.op->name[0] == 'd';
    const auto flags = args.end() - (is_density ? 1 : 2);
    const Args numbers = converted(Type::real, {args.begin(), flags});
    std::vector<Id> operands = {numbers[0].term, prepared({numbers.begin() + 1, numbers.end()})};
    for (auto flag = flags; flag != args.end(); ++flag)
      operands.push_back(negated(is(false, *flag)));
    const Id term = same(operands);
    const Tracked result = real_result(is_density ? density(node, numbers, term) : term, numbers);
    if (is_density && node.family->discrete) {
      const Id valid = negated(is_missing(result));
      raise(Flag::non_integer, both(valid, test(Code::fraction, numbers[0].term)));
    }
    return result;
  }

  Tracked library(Type type, Args args) {
    for (Tracked& arg : args) arg = as(std::max(arg.type, Type::real), arg);
    return never_na(type, same(terms_of(args)));
  }

  // The load itself is always inside the table, so it may be hoisted and vectorised.
  Tracked load(Type type, Id table, const Tracked& position) {
    const Id at = marked(as(Type::integer, position));
    const Id first = constant(Type::integer, 1).term;
    const Id last = add(Code::size, Type::integer, {table});
    const Id from_first = relation(">=", at, first);
    const Id inside = both(from_first, relation("<=", at, last));
    const Id offset = add(ir::operation("-", 2), Type::integer, {select(inside, at, first), first});
    const Id value = same({table, offset});
    return stored(type, select(inside, value, constant(type, ir::real_na()).term));
  }

  Id predicate(Code code, const Tracked& x) {
    const bool real = x.type == Type::real;
    switch (code) {
      case Code::is_nan:
        return real ? both(is_missing(x), negated(x.na)) : no_;
      case Code::is_finite:
        return real ? test(Code::finite_bits, x.term) : negated(x.na);
      case Code::is_infinite:
        return real ? test(Code::infinite_bits, x.term) : no_;
      case Code::is_true:
      case Code::is_false:
        return x.type == Type::logical ? is(code == Code::is_true, x) : no_;
      case Code::holds:
      case Code::fails:
        return is(code == Code::holds, x);
      default:
        return is_missing(x);
    }
  }

  Tracked pure(const Node& node, const Args& args) {
    switch (node.code()) {
      case Code::constant:
        return constant(node.type, node.value);
      case Code::function:
        return function(node, args);
      case Code::compare: {
        const Args pair = converted(std::max({Type::integer, args[0].type, args[1].type}), args);
        const Id holds = relation(node.op->name, pair[0].term, pair[1].term);
        return with_na(Type::logical, holds, any_missing(pair));
      }
      case Code::logical_not:
      case Code::logical_and:
      case Code::logical_or:
      case Code::logical_xor:
        return logic(node.code(), args);
      case Code::if_else:
        return if_else(node.type, args);
      case Code::extreme:
        return extreme(node, args);
      case Code::convert:
        return as(node.type, args[0]);
      case Code::distribution:
        return distribution(node, args);
      case Code::load:
        return load(node.type, args[0].term, args[1]);
      case Code::library:
        return library(node.type, args);
      case Code::unless: {
        const Id na = constant(node.type, ir::real_na()).term;
        return stored(node.type, select(args[0].term, na, marked(args[1])));
      }
      case Code::either:
        return never_na(node.type, either(args[0].term, args[1].term));
      default:
        return never_na(node.type, predicate(node.code(), args[0]));
    }
  }

  Tracked pinned(const Node& node, const Args& args) {
    if (node.code() == Code::draw) {
      // As in stats, a missing parameter gives NaN and a warning, like an invalid one.
      const auto first = args.begin() + (args[0].type == Type::draws ? 2 : 1);
      std::vector<Id> operands = terms_of({args.begin(), first});
      operands.push_back(prepared(converted(Type::real, {first, args.end()})));
      return real_result(same(operands), {}, Flag::invalid_draw);
    }
    std::vector<Id> operands = terms_of(args);
    if (node.code() == Code::place) operands = {add(Code::index, Type::key)};
    if (node.code() == Code::stream) {
      for (const double word : {0.0, 1.0})
        operands.push_back(add(Code::origin, Type::key, {}, word));
      operands.push_back(add(Code::index, Type::key));
    }
    const Id term = same(operands);
    const bool may_be_na = node.code() == Code::input || node.code() == Code::fetch ||
                           node.code() == Code::carried || node.code() == Code::result;
    const Tracked value = may_be_na ? stored(node.type, term) : never_na(node.type, term);
    if (node.code() == Code::input) name(value.na, node.name + "_na");
    return value;
  }

  Id statement(const Node& node, Args args) {
    if (node.code() == Code::output && node.type == Type::real) {
      if (shown_[node.operands[0]]) args[0].na = both(checked_, args[0].na);
    }
    if (node.code() == Code::store) {
      return same({args[0].term, args[1].term, marked(as(args[0].type, args[2]))});
    }
    const bool fills_slots = node.code() == Code::loop || speaks_of_region(node.code());
    const std::vector<Type>& types = slot_types_[node.code() == Code::loop ? at_ : node.region];
    std::vector<Id> operands;
    for (std::size_t i = 0; i < args.size(); ++i) {
      operands.push_back(marked(fills_slots ? as(types.at(i), args[i]) : args[i]));
    }
    if (node.code() == Code::output) name(args[0].term, "value");
    return same(operands);
  }

  std::vector<Tracked> values_;
  const bool is_quick_;
  std::map<Id, std::vector<Type>> slot_types_;
  std::vector<bool> shown_;
  const Id no_ = to.add(Code::constant, Type::condition, {}, 0);
  const Id yes_ = to.add(Code::constant, Type::condition, {}, 1);
  Id checked_ = 0;
  Id at_ = 0;  // the node that is being lowered
};

}  // namespace

Graph lower_na(const Graph& graph, Checks checks) { return Lowering(graph, checks).run(); }

}  // namespace strictgpu::passes
