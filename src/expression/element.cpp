#include "expression/element.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "core/error.h"
#include "expression/operations.h"
#include "expression/values.h"

namespace strictgpu::expression {
namespace {

using Variables = std::map<std::string, Value>;
using Types = std::map<std::string, Type>;
using Cells = std::map<std::string, Term*>;

// Empty when control has left by `return`, `break` or `next`.
using Outcome = std::optional<Value>;

// Where paths meet, the value of the construct travels as a variable that R code cannot name.
constexpr const char* its_value = "";

// The end of a path. What it stores is written when every path that it meets is known.
struct Exit {
  Block* place;
  Variables variables;
};

void find_assigned(const Tree& tree, std::set<std::string>& names) {
  if (tree.op == "call") {
    for (std::size_t i = 1; i < tree.args.size(); ++i)
      find_assigned(tree.args[i].args.at(0), names);
    return;
  }
  if (tree.op == "<-") names.insert(tree.name);
  for (const Tree& arg : tree.args) find_assigned(arg, names);
}

bool contains(const Tree& tree, const std::string& op) {
  return tree.op == op || std::any_of(tree.args.begin(), tree.args.end(),
                                      [&](const Tree& arg) { return contains(arg, op); });
}

class Translator {
 public:
  Translator(const Function& function, Precision precision) : values_(precision) {
    for (const Input& input : function.inputs) {
      element_.names.push_back(code().fresh_name(input.name));
      Term* term =
          code().input(c_type(input.type), element_.names.back(), input.role != Role::vector);
      variables_[input.name] = values_.stored(input.type, term);
    }
    index_ = code().input("uint", "index", false);
  }

  Element run(const Tree& body, bool can_hurry) && {
    if (contains(body, "loop")) code().statement("int steps = 0;");
    Value result = invoke(body, variables_);
    if (result.type > Type::real) throw Error(ErrorKind::internal, "A kernel returns no number.");
    if (result.term->hint.empty()) result.term->hint = "value";
    if (can_hurry && result.type == Type::real) {
      Term* careful = code().input("int", "careful", false);
      values_.make_optional_notes(result.term, careful);
      result.na = values_.both(careful, result.na);
    }
    values_.deliver_notes();
    code().statement("return $0;", {values_.sealed(result)});

    const Listing listing = code().print();
    element_.type = result.type;
    element_.cost = values_.cost;
    element_.notes = values_.notes;
    element_.hoisted = listing.hoisted;
    element_.definition = std::string("SG_FN ") + c_type(result.type) + " element(";
    for (const Term* term : listing.crossing) {
      element_.arguments.push_back(term->text);
      element_.definition += "const " + term->type + " " + term->text + ", ";
    }
    element_.definition += "int* notes) {\n" + listing.body + "}\n";
    return std::move(element_);
  }

 private:
  struct Frame {
    Block* entry = nullptr;
    Term* undecided = nullptr;  // a cell: some condition was NA, so the result is
    std::string label;
    std::vector<Exit> returns;
    std::vector<Exit>* loop_exits = nullptr;
    Term* loop_finished = nullptr;
  };

  Code& code() { return values_.code; }

  template <typename Body>
  auto within(Block* block, Body body) {
    struct Restore {
      Code& code;
      Block* block;
      ~Restore() { code.current = block; }
    } const restore{code(), std::exchange(code().current, block)};
    return body();
  }

  Outcome evaluate(const Tree& tree) {
    const std::string& op = tree.op;
    if (op == "constant") return values_.constant(tree.type, tree.value);
    if (op == "name") return lookup(variables_, tree.name);
    if (op == "<-") return assign(tree);
    if (op == "{") return sequence(tree);
    if (op == "if") return conditional(tree);
    if (op == "&&" || op == "||") return short_circuit(tree);
    if (op == "loop") return loop(tree);
    if (op == "break" || op == "next") return leave_iteration(op == "break");
    if (op == "return") return leave_function(tree);
    if (op == "call") return call(tree);
    std::vector<Value> args;
    for (const Tree& arg : tree.args) {
      const Outcome value = evaluate(arg);
      if (!value) return value;
      args.push_back(*value);
    }
    return op == "stream" ? stream(args) : apply(values_, tree, args);
  }

  // A variable that this path has not set is NA.
  Value lookup(const Variables& variables, const std::string& name) {
    const auto found = variables.find(name);
    return found == variables.end() ? values_.missing() : found->second;
  }

  Outcome assign(const Tree& tree) {
    const Outcome value = evaluate(tree.args.at(0));
    if (!value) return value;
    if (value->term->hint.empty()) value->term->hint = tree.name;
    return variables_[tree.name] = *value;
  }

  Outcome sequence(const Tree& tree) {
    Outcome last = values_.missing();
    for (auto step = tree.args.begin(); last && step != tree.args.end(); ++step) {
      last = evaluate(*step);
    }
    return last;
  }

  Value stream(const std::vector<Value>& keys) {
    element_.random = true;
    // The origin is a multiple of 64. Saying so shows the compiler what partners have in common.
    Term* base = code().pure("uint", "($0 + ($1 & ~32u)) & ~32u", {origin(0), index_});
    Term* low = code().pure("uint", "$0 | ($1 & 32u)", {base, index_});
    Term* high = code().pure("uint", "$0 + ($1 < $2 ? 1u : 0u)", {origin(1), base, origin(0)});
    Term* state = code().cell("sg_rng", "stream");
    code().store(state, code().pure("sg_rng", "sg_rng_start($0, $1, $2, $3)",
                                    {keys.at(0).term, keys.at(1).term, low, high}));
    return values_.stored(Type::stream, state);
  }

  Term* origin(std::size_t word) {
    Term*& term = origin_[word];
    if (term == nullptr) {
      term = code().input("uint", word == 0 ? "sg_origin_low" : "sg_origin_high", true);
    }
    return term;
  }

  // R stops at a condition that is NA. One element must not stop the others, so it gives NA.
  void give_up_if(Term* condition) {
    if (condition != values_.no()) code().statement("$0 |= $1;", {undecided(), condition});
  }

  Term* undecided() {
    if (frame_.undecided == nullptr) {
      within(frame_.entry, [&] {
        frame_.undecided = code().cell("int", "undecided");
        code().store(frame_.undecided, values_.no());
      });
    }
    return frame_.undecided;
  }

  Exit exit_here(Variables variables) { return {code().reserve(), std::move(variables)}; }

  void store(const Exit& exit, const std::string& name, Type type, Term* cell) {
    within(exit.place, [&] {
      code().store(cell, values_.sealed(values_.as(type, lookup(exit.variables, name))));
    });
  }

  Value read(const std::string& name, Type type, Term* cell) {
    Term* now = code().pinned(c_type(type), "$0", {cell});
    now->hint = name;
    return values_.stored(type, now);
  }

  static Types widest_types(const std::vector<Exit>& exits) {
    Types types;
    for (const Exit& exit : exits) {
      for (const auto& [name, value] : exit.variables)
        types[name] = std::max(types[name], value.type);
    }
    return types;
  }

  // The variables after `exits` have met. `condition`, if given, chose between two of them.
  Variables meet(Block* before, const std::vector<Exit>& exits, Term* condition) {
    Variables met;
    for (const auto& [name, type] : widest_types(exits)) {
      const Value first = lookup(exits.front().variables, name);
      const Value last = lookup(exits.back().variables, name);
      const auto outer = variables_.find(name);
      const auto is_outer = [&](const Value& value) {
        return outer != variables_.end() && value.term == outer->second.term &&
               value.na == outer->second.na && value.type == outer->second.type;
      };
      const auto is_uniform = [](const Value& value) {
        return value.term->uniform && value.na->uniform;
      };
      if (condition != nullptr && is_outer(first) && is_outer(last)) {
        met[name] = first;
      } else if (condition != nullptr && (exits.size() == 1 || condition->uniform) &&
                 is_uniform(first) && is_uniform(last)) {
        Term* if_true = values_.sealed(values_.as(type, first));
        Term* if_false = values_.sealed(values_.as(type, last));
        met[name] = values_.stored(type, values_.select(condition, if_true, if_false));
      } else {
        const std::string& hint = name;
        const char* spelling = c_type(type);
        Term* cell = within(before, [&] { return code().cell(spelling, hint); });
        for (const Exit& exit : exits) store(exit, name, type, cell);
        met[name] = values_.stored(type, cell);
      }
    }
    return met;
  }

  template <typename IfTrue, typename IfFalse>
  Outcome branch(Term* condition, IfTrue if_true, IfFalse if_false) {
    if (condition == values_.yes()) return if_true();
    if (condition == values_.no()) return if_false();
    Block* before = code().reserve();
    const Variables outer = variables_;
    std::vector<Exit> exits;
    const auto arm = [&](Block* block, auto body) {
      within(block, [&] {
        if (const Outcome value = body()) {
          variables_[its_value] = *value;
          exits.push_back(exit_here(variables_));
        }
      });
      variables_ = outer;
    };
    arm(code().open("if ($0)", {condition}), if_true);
    arm(code().open("else"), if_false);
    if (exits.empty()) return std::nullopt;
    variables_ = meet(before, exits, condition);
    return variables_.extract(its_value).mapped();
  }

  Outcome conditional(const Tree& tree) {
    const Outcome test = evaluate(tree.args.at(0));
    if (!test) return test;
    give_up_if(values_.is_missing(*test));
    return branch(
        values_.is_true(*test), [&] { return evaluate(tree.args.at(1)); },
        [&] { return tree.args.size() > 2 ? evaluate(tree.args[2]) : values_.missing(); });
  }

  Outcome short_circuit(const Tree& tree) {
    const Outcome left = evaluate(tree.args.at(0));
    if (!left) return left;
    const bool is_or = tree.op == "||";
    return branch(
        is_or ? values_.is_true(*left) : values_.is_false(*left),
        [&]() -> Outcome { return values_.constant(Type::logical, is_or ? 1 : 0); },
        [&]() -> Outcome {
          const Outcome right = evaluate(tree.args.at(1));
          if (!right) return right;
          Tree whole;
          whole.op = is_or ? "|" : "&";
          return apply(values_, whole, {*left, *right});
        });
  }

  Outcome leave_iteration(bool for_good) {
    if (frame_.loop_exits == nullptr)
      throw Error(ErrorKind::internal, "There is no loop to leave.");
    frame_.loop_exits->push_back(exit_here(variables_));
    if (for_good) code().store(frame_.loop_finished, values_.yes());
    code().statement(for_good ? "break;" : "continue;");
    return std::nullopt;
  }

  // One pass over a loop's body, given the types of the variables that it changes.
  std::vector<Exit> iteration(const Tree& tree, Term* times, const Types& types, Cells& cells) {
    std::vector<Exit> exits;
    for (const auto& [name, type] : types) cells[name] = code().cell(c_type(type), name);
    exits.push_back(exit_here(variables_));
    Term* finished = code().cell("int", "finished");
    code().store(finished, values_.no());
    Term* turn = code().cell("int", "turn");
    // Once one element has hit the bound the call fails, so the others need not run on.
    const std::string header =
        "for ($0 = 0; steps <= " + std::to_string(static_cast<int>(tree.value)) +
        " && !(*notes & SG_R_LOOP_BOUND); ++$0)";
    auto* const outer_exits = std::exchange(frame_.loop_exits, &exits);
    Term* const outer_finished = std::exchange(frame_.loop_finished, finished);
    within(code().open(header, {turn}), [&] {
      const bool counted = times != nullptr;
      Block* over = counted ? code().open("if ($0 || $1 >= $2)", {undecided(), turn, times})
                            : code().open("if ($0)", {undecided()});
      within(over, [&] {
        code().store(finished, values_.yes());
        code().statement("break;");
      });
      if (counted) {
        variables_[tree.name] = {Type::integer, code().pinned("int", "$0", {turn}), values_.no()};
      }
      code().statement("++steps;");
      for (const auto& [name, type] : types) variables_[name] = read(name, type, cells[name]);
      if (evaluate(tree.args.at(0))) exits.push_back(exit_here(variables_));
    });
    frame_.loop_exits = outer_exits;
    frame_.loop_finished = outer_finished;
    Term* cut = code().pinned("int", "sg_r_loops_are_cut()", {});
    values_.note(Note::loop_bound, values_.either(values_.negated(finished), cut));
    return exits;
  }

  // A variable has the widest type that any iteration gives it, so the body is written again
  // until no type grows.
  Outcome loop(const Tree& tree) {
    Term* times = nullptr;
    if (tree.args.size() > 1) {
      const Outcome given = evaluate(tree.args[1]);
      if (!given) return given;
      const Value count = values_.as(Type::integer, *given);
      give_up_if(count.na);
      times = values_.sealed(count);
    }
    values_.cost += loop_cost;
    std::set<std::string> changed;
    find_assigned(tree.args.at(0), changed);
    const Variables outer = variables_;
    Types& types = loop_types_[&tree];
    for (const std::string& name : changed) {
      types[name] = std::max(types[name], lookup(outer, name).type);
    }
    const std::size_t returns = frame_.returns.size();
    Block* place = code().reserve();
    for (bool grew = true; grew;) {
      Block* attempt = within(place, [&] {
        place->statements.clear();
        return code().reserve();
      });
      frame_.returns.resize(returns);
      Cells cells;
      const auto exits = within(attempt, [&] { return iteration(tree, times, types, cells); });
      variables_ = outer;
      grew = false;
      for (const auto& [name, type] : widest_types(exits)) {
        if (changed.count(name) == 0 || type <= types[name]) continue;
        types[name] = type;
        grew = true;
      }
      if (grew) continue;
      for (const auto& [name, type] : types) {
        for (const Exit& exit : exits) store(exit, name, type, cells[name]);
        variables_[name] = values_.stored(type, cells[name]);
      }
    }
    return values_.missing();
  }

  Outcome leave_function(const Tree& tree) {
    if (const Outcome value = evaluate(tree.args.at(0))) {
      frame_.returns.push_back(exit_here({{its_value, *value}}));
      code().statement("goto " + frame_.label + ";");
    }
    return std::nullopt;
  }

  Outcome call(const Tree& tree) {
    Variables inner;
    for (const auto& [name, value] : variables_) {
      if (name.rfind('^', 0) == 0) inner[name] = value;
    }
    for (std::size_t i = 1; i < tree.args.size(); ++i) {
      const Outcome value = evaluate(tree.args[i].args.at(0));
      if (!value) return value;
      inner[tree.args[i].name] = *value;
    }
    return invoke(tree.args.at(0), std::move(inner));
  }

  static bool returns_early(const Tree& tree) {
    if (tree.op == "return") return true;
    const auto first = tree.args.begin() + (tree.op == "call" ? 1 : 0);
    return std::any_of(first, tree.args.end(), returns_early);
  }

  // Functions are written in place, so that what they do with scalars is hoisted too.
  Value invoke(const Tree& body, Variables inner) {
    Variables outer = std::exchange(variables_, std::move(inner));
    Frame caller = std::exchange(frame_, Frame());
    frame_.entry = code().reserve();
    Outcome result;
    if (returns_early(body)) {
      frame_.label = code().fresh_name("returned");
      within(code().open("/* left by goto " + frame_.label + " */"), [&] {
        if (const Outcome last = evaluate(body)) {
          frame_.returns.push_back(exit_here({{its_value, *last}}));
        }
      });
      code().statement(frame_.label + ":;");
      result = lookup(meet(frame_.entry, frame_.returns, nullptr), its_value);
    } else {
      result = evaluate(body);
    }
    Value value = result.value_or(values_.missing());
    if (frame_.undecided != nullptr) {
      Term* na = values_.as(value.type, values_.missing()).term;
      value =
          values_.stored(value.type, values_.select(frame_.undecided, na, values_.sealed(value)));
    }
    frame_ = std::move(caller);
    variables_ = std::move(outer);
    return value;
  }

  Values values_;
  Element element_;
  Variables variables_;
  Frame frame_;
  std::map<const Tree*, Types> loop_types_;
  Term* index_ = nullptr;
  Term* origin_[2] = {};
};

}  // namespace

Element write_element(const Function& function, Precision precision, bool can_hurry) {
  return Translator(function, precision).run(function.body, can_hurry);
}

}  // namespace strictgpu::expression
