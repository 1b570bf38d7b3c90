// Turns variables and R's control flow into SSA. What is yet to do waits on a list of tasks, and
// not on the C stack, so a function may be of any depth.
#include "ir/function.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "core/error.h"

namespace strictgpu::ir {
namespace {

using Variables = std::map<std::string, Id>;

// Empty when control has left by `return`, `break` or `next`.
using Outcome = std::optional<Id>;
using Then = std::function<void(Outcome)>;
// Writes some code, and then calls what it is given.
using Part = std::function<void(const Then&)>;

// Two variables that R code cannot name. The first takes a construct's value to where paths meet.
// The second says that a condition was NA: R would stop, but one element must not stop the others,
// so its function gives NA.
const char* const kValue = "";
const char* const kUndecided = "#undecided";

// A longer chain of `else if` is written flat, since compilers limit how deep braces nest.
constexpr std::size_t kLongestNestedChain = 16;

// Ends a path. It gets its operands when every path that it meets is known.
struct Exit {
  Id id;
  Variables variables;
};

struct Region {
  Id id = 0;
  Variables outer;
  std::vector<Exit> exits;
};

using SharedRegion = std::shared_ptr<Region>;

bool is_room(const Syntax& syntax) {
  return syntax.op == "array" || syntax.op == "results" || syntax.op == "draws";
}

class Builder {
 public:
  Builder(Graph& graph, const Function& function) : graph_(graph), body_(function.body) {}

  Id run(Variables arguments) {
    for (const Syntax& syntax : body_) {
      if (!is_room(syntax) || rooms_.count(syntax.name) > 0) continue;
      Node room{&operation(syntax.op, 0), Type::logical, {}, syntax.value};
      room.name = syntax.name;
      rooms_[syntax.name] = add(std::move(room));
    }
    Outcome result;
    invoke(0, std::move(arguments), [&](Outcome value) { result = value; });
    while (!tasks_.empty()) {
      const std::function<void()> task = std::move(tasks_.back());
      tasks_.pop_back();
      task();
    }
    return result.value_or(na_);
  }

  std::vector<Id> outputs;  // of a rule

 private:
  struct Frame {
    SharedRegion returns, loop;
  };

  // Runs `then` when all that `at` sets going is done.
  void evaluate(std::size_t at, Then then) {
    tasks_.emplace_back([this, then = std::move(then), position = position_] {
      position_ = position;
      then(outcome_);
    });
    tasks_.emplace_back([this, at] {
      if (body_[at].position.line > 0) position_ = body_[at].position;
      visit(body_[at], [this](Outcome outcome) { outcome_ = outcome; });
    });
  }

  // The same, but a path that has left goes straight to `done`.
  void with_value(std::size_t at, const Then& done, std::function<void(Id)> then) {
    evaluate(at,
             [done, then = std::move(then)](Outcome value) { value ? then(*value) : done(value); });
  }

  void with_values(const std::vector<std::size_t>& at, const Then& done,
                   std::function<void(const std::vector<Id>&)> then) {
    struct Progress {
      std::vector<Id> values;
      bool left = false;
    };
    const auto progress = std::make_shared<Progress>();
    tasks_.emplace_back([progress, done, then = std::move(then)] {
      progress->left ? done(std::nullopt) : then(progress->values);
    });
    for (auto next = at.rbegin(); next != at.rend(); ++next) {
      tasks_.emplace_back([this, progress, at = *next] {
        if (progress->left) return;
        evaluate(at, [progress](Outcome value) {
          progress->left = !value;
          if (value) progress->values.push_back(*value);
        });
      });
    }
  }

  Part part(std::size_t at) {
    return [this, at](const Then& then) { evaluate(at, then); };
  }

  static Part just(Id value) {
    return [value](const Then& then) { then(value); };
  }

  void visit(const Syntax& syntax, const Then& done) {
    const std::string& op = syntax.op;
    if (op == "constant") return done(constant(syntax.type, syntax.value));
    if (op == "name") return done(lookup(variables_, syntax.name));
    if (is_room(syntax)) return done(rooms_.at(syntax.name));
    if (op == "if") return conditional(syntax, done);
    if (op == "&&" || op == "||") return short_circuit(syntax, done);
    if (op == "loop") return loop(syntax, done);
    if (op == "call") return call(syntax, done);
    if (op == "derivative") return derivative(syntax, done);
    with_values(syntax.args, done, [this, &syntax, done](const std::vector<Id>& values) {
      done(apply(syntax, values));
    });
  }

  // What evaluates all its arguments, in order.
  Outcome apply(const Syntax& syntax, const std::vector<Id>& values) {
    const std::string& op = syntax.op;
    if (op == "{") return values.empty() ? na_ : values.back();
    if (op == "<-") {
      std::string& name = graph_.nodes[values.at(0)].name;
      if (name.empty() && graph_[values[0]].code() != Code::constant) name = syntax.name;
      return variables_[syntax.name] = values[0];
    }
    if (op == "return") {
      return leave(*frame_.returns, Code::exit,
                   {{kValue, values.at(0)}, {kUndecided, variables_[kUndecided]}});
    }
    if (op == "break" || op == "next") {
      if (frame_.loop == nullptr) throw Error(ErrorKind::internal, "There is no loop to leave.");
      return leave(*frame_.loop, op == "break" ? Code::exit : Code::repeat, variables_);
    }
    if (op == "outputs") {
      outputs = values;
      return na_;
    }
    const Id id = operate(op, values, syntax.family);
    if (!has_value(graph_[id].code())) return na_;
    graph_.nodes[id].rule = syntax.rule;
    graph_.nodes[id].quiet |= syntax.name == "quiet";
    if (op == "seed") graph_.nodes[id].by = {group_, {static_cast<unsigned>(syntax.value)}};
    return id;
  }

  void derivative(const Syntax& syntax, const Then& done) {
    const Id outer = std::exchange(group_, add(Code::constant));
    with_value(syntax.args.at(0), done, [this, &syntax, outer, done](Id value) {
      const Id id = add(Code::derivative, {value});
      Directions& by = graph_.nodes[id].by = {std::exchange(group_, outer), {0}};
      if (syntax.value > 0) by.numbers.push_back(static_cast<unsigned>(syntax.value) - 1);
      done(id);
    });
  }

  Id add(Node node) {
    node.position = position_;
    return graph_.add(std::move(node));
  }

  Id add(Code code, std::vector<Id> operands = {}, Id region = 0, double value = 0) {
    return add({&operation(code), Type::logical, std::move(operands), value, region});
  }

  Id constant(Type type, double value) {
    const bool is_na = type != Type::real && std::isnan(value);
    return add({&operation(Code::constant), type, {}, is_na ? real_na() : value});
  }

  std::optional<bool> known_truth(Id id) const {
    const Node& node = graph_[id];
    const bool known =
        node.code() == Code::constant && node.type == Type::logical && !std::isnan(node.value);
    return known ? std::optional(node.value != 0) : std::nullopt;
  }

  // Logic on constants is done here: an arm that it rules out has no say in a result's type.
  Id operate(const std::string& name, const std::vector<Id>& operands,
             std::shared_ptr<const Family> family = {}) {
    const Operation& op = operation(name, operands.size());
    const auto first = known_truth(operands.at(0));
    const auto last = known_truth(operands.back());
    const Code code = op.code;
    if (first && (code == Code::logical_not || code == Code::is_false)) return truth(!*first);
    if (first && code == Code::is_true) return truth(*first);
    if (code == Code::logical_and || code == Code::logical_or) {
      const bool settles = code == Code::logical_or;
      if (first == settles || last == settles) return truth(settles);
      if (first && last) return truth(!settles);
    }
    return add({&op, Type::logical, operands, 0, 0, std::move(family)});
  }

  Id truth(bool value) { return constant(Type::logical, value ? 1 : 0); }

  // A variable that this path has not set is NA.
  Id lookup(const Variables& variables, const std::string& name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? na_ : found->second;
  }

  void give_up_if_missing(Id value) {
    if (graph_[value].code() == Code::constant && !std::isnan(graph_[value].value)) return;
    const Id missing = add(Code::missing, {value});
    Id& undecided = variables_[kUndecided];
    undecided = undecided == no_ ? missing : add(Code::either, {undecided, missing});
  }

  SharedRegion open(Code code, std::vector<Id> operands = {}, double value = 0) {
    return std::make_shared<Region>(
        Region{add(code, std::move(operands), 0, value), variables_, {}});
  }

  Outcome leave(Region& region, Code how, Variables variables) {
    region.exits.push_back({add(how, {}, region.id), std::move(variables)});
    return std::nullopt;
  }

  // Ends a path at the end of `region`, unless it has left already.
  void arrive(Region& region, Outcome value) {
    if (!value) return;
    variables_[kValue] = *value;
    leave(region, Code::exit, variables_);
  }

  Id read_slot(Code code, const Region& region, std::size_t slot, const std::string& name) {
    const Id id = add(code, {}, region.id, static_cast<double>(slot));
    graph_.nodes[id].name = name;
    return id;
  }

  // Closes a block or a branch. Variables on which its exits differ get slots.
  Outcome meet(const Region& region) {
    add(Code::end, {}, region.id);
    if (region.exits.empty()) return std::nullopt;
    variables_.clear();
    for (const Exit& exit : region.exits) {
      variables_.insert(exit.variables.begin(), exit.variables.end());
    }
    std::size_t slots = 0;
    for (auto& variable : variables_) {
      const auto agrees = [&](const Exit& exit) {
        return lookup(exit.variables, variable.first) == variable.second;
      };
      const auto& exits = region.exits;
      if (variable.second < region.id && std::all_of(exits.begin(), exits.end(), agrees)) continue;
      for (const Exit& exit : exits) {
        graph_.nodes[exit.id].operands.push_back(lookup(exit.variables, variable.first));
      }
      variable.second = read_slot(Code::result, region, slots++, variable.first);
    }
    return variables_.extract(kValue).mapped();
  }

  // Runs `first` where `test` is `wanted`, and `second` elsewhere, as also where it is NA.
  void branch(Id test, bool wanted, const Part& first, const Part& second, const Then& done) {
    if (const auto known = known_truth(test)) return *known == wanted ? first(done) : second(done);
    const SharedRegion region =
        open(Code::branch, {add(wanted ? Code::holds : Code::fails, {test})});
    first([this, region, second, done](Outcome value) {
      arrive(*region, value);
      add(Code::otherwise, {}, region->id);
      variables_ = region->outer;
      second([this, region, done](Outcome other) {
        arrive(*region, other);
        done(meet(*region));
      });
    });
  }

  // The `if` that is all of the `else` of `syntax`, or null.
  const Syntax* next_in_chain(const Syntax& syntax) const {
    if (syntax.args.size() < 3) return nullptr;
    const Syntax* arm = &body_[syntax.args[2]];
    while (arm->op == "{" && arm->args.size() == 1) arm = &body_[arm->args[0]];
    return arm->op == "if" ? arm : nullptr;
  }

  Part else_of(const Syntax& syntax) {
    return syntax.args.size() > 2 ? part(syntax.args[2]) : just(na_);
  }

  void conditional(const Syntax& syntax, const Then& done) {
    const Syntax* last = &syntax;
    for (std::size_t i = 0; i < kLongestNestedChain && last != nullptr; ++i) {
      last = next_in_chain(*last);
    }
    if (last != nullptr) return flat_chain(syntax, open(Code::block), done);
    with_value(syntax.args.at(0), done, [this, &syntax, done](Id test) {
      give_up_if_missing(test);
      branch(test, true, part(syntax.args.at(1)), else_of(syntax), done);
    });
  }

  // Each arm leaves `block`, so the next test need not stand in an `else`.
  void flat_chain(const Syntax& syntax, const SharedRegion& block, const Then& done) {
    const Then close = [this, block, done](Outcome value) {
      arrive(*block, value);
      done(meet(*block));
    };
    const Part arm = [this, &syntax, block](const Then& then) {
      evaluate(syntax.args.at(1), [this, block, then](Outcome value) {
        arrive(*block, value);
        then(std::nullopt);
      });
    };
    with_value(syntax.args.at(0), close, [this, &syntax, block, done, close, arm](Id test) {
      give_up_if_missing(test);
      branch(test, true, arm, just(na_), [this, &syntax, block, done, close](Outcome goes_on) {
        const Syntax* next = next_in_chain(syntax);
        if (!goes_on) return close(goes_on);
        next != nullptr ? flat_chain(*next, block, done) : else_of(syntax)(close);
      });
    });
  }

  void short_circuit(const Syntax& syntax, const Then& done) {
    const bool is_or = syntax.op == "||";
    with_value(syntax.args.at(0), done, [this, &syntax, is_or, done](Id left) {
      const Part rest = [this, &syntax, is_or, left](const Then& then) {
        with_value(syntax.args.at(1), then, [this, is_or, left, then](Id right) {
          then(operate(is_or ? "|" : "&", {left, right}));
        });
      };
      branch(left, is_or, just(truth(is_or)), rest, done);
    });
  }

  // Calls `see` for all that the function itself runs of `at`, and not for the functions it calls.
  template <typename See>
  void for_own_syntax(std::size_t at, See see) const {
    for (std::vector<std::size_t> open = {at}; !open.empty();) {
      const Syntax& syntax = body_[open.back()];
      open.pop_back();
      see(syntax);
      for (std::size_t i = syntax.op == "call" ? 1 : 0; i < syntax.args.size(); ++i) {
        open.push_back(syntax.op == "call" ? body_[syntax.args[i]].args.at(0) : syntax.args[i]);
      }
    }
  }

  void loop(const Syntax& syntax, const Then& done) {
    if (syntax.args.size() == 1) return turns(syntax, std::nullopt, done);
    with_value(syntax.args[1], done, [this, &syntax, done](Id given) {
      const Id times = operate("as.integer", {given});
      give_up_if_missing(times);
      turns(syntax, times, done);
    });
  }

  void turns(const Syntax& syntax, Outcome times, const Then& done) {
    std::set<std::string> changed = {kUndecided};
    for_own_syntax(syntax.args.at(0), [&](const Syntax& part) {
      if (part.op == "<-") changed.insert(part.name);
    });
    const std::vector<std::string> names(changed.begin(), changed.end());
    const SharedRegion region = open(Code::loop, values_of(names, variables_), syntax.value);
    read_slots(Code::carried, *region, names);
    Id over = variables_[kUndecided];
    if (times) {
      const Id turn = variables_[syntax.name] = add(Code::turn, {}, region->id);
      over = add(Code::either, {over, add(Code::holds, {operate(">=", {turn, *times})})});
    }
    const Id test = add(Code::branch, {over});
    leave(*region, Code::exit, variables_);
    for (const Code code : {Code::otherwise, Code::exit, Code::end}) add(code, {}, test);
    if (!graph_[region->id].is_counted()) add(Code::step);
    const SharedRegion outer = std::exchange(frame_.loop, region);
    evaluate(syntax.args[0], [this, region, outer, names, done](Outcome reached) {
      if (reached) leave(*region, Code::repeat, variables_);
      add(Code::end, {}, region->id);
      for (const Exit& exit : region->exits) {
        graph_.nodes[exit.id].operands = values_of(names, exit.variables);
      }
      frame_.loop = outer;
      variables_ = region->outer;
      read_slots(Code::result, *region, names);
      done(na_);
    });
  }

  std::vector<Id> values_of(const std::vector<std::string>& names, const Variables& from) const {
    std::vector<Id> values;
    values.reserve(names.size());
    for (const std::string& name : names) values.push_back(lookup(from, name));
    return values;
  }

  void read_slots(Code code, const Region& region, const std::vector<std::string>& names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      variables_[names[i]] = read_slot(code, region, i, names[i]);
    }
  }

  void call(const Syntax& syntax, const Then& done) {
    std::vector<std::size_t> passed;
    for (std::size_t i = 1; i < syntax.args.size(); ++i) {
      passed.push_back(body_[syntax.args[i]].args.at(0));
    }
    with_values(passed, done, [this, &syntax, done](const std::vector<Id>& values) {
      Variables inner;
      for (const auto& [name, value] : variables_) {
        if (name.rfind('^', 0) == 0) inner[name] = value;
      }
      for (std::size_t i = 0; i < values.size(); ++i) {
        inner[body_[syntax.args[i + 1]].name] = values[i];
      }
      invoke(syntax.args.at(0), std::move(inner), done);
    });
  }

  void invoke(std::size_t at, Variables inner, const Then& done) {
    const Variables outer = std::exchange(variables_, std::move(inner));
    const Frame caller = std::exchange(frame_, Frame());
    variables_[kUndecided] = no_;
    for_own_syntax(at, [&](const Syntax& syntax) {
      if (syntax.op == "return" && frame_.returns == nullptr) frame_.returns = open(Code::block);
    });
    evaluate(at, [this, outer, caller, done](Outcome value) {
      if (frame_.returns != nullptr) {
        variables_ = {{kUndecided, variables_[kUndecided]}};
        arrive(*frame_.returns, value);
        value = meet(*frame_.returns);
      }
      const Id undecided = variables_[kUndecided];
      if (value && undecided != no_) value = add(Code::unless, {undecided, *value});
      frame_ = caller;
      for (const auto& [name, id] : std::exchange(variables_, outer)) {
        if (name.rfind("^^", 0) == 0) variables_[name] = id;
      }
      done(value.value_or(na_));
    });
  }

  Graph& graph_;
  const std::vector<Syntax>& body_;
  Position position_;
  const Id na_ = constant(Type::logical, real_na());
  const Id no_ = constant(Type::condition, 0);
  Variables variables_;
  Variables rooms_;
  Frame frame_;
  Id group_ = 0;  // of the derivative that is being written
  std::vector<std::function<void()>> tasks_;
  Outcome outcome_;  // of what was last evaluated
};

Variables named(const Function& function, const std::vector<Id>& arguments) {
  Variables variables;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    variables[function.parameters.at(i)] = arguments[i];
  }
  return variables;
}

}  // namespace

std::map<std::string, Id> add_rule(Graph& graph, const Rule& rule,
                                   const std::vector<Id>& arguments) {
  const Id first = graph.size();
  Builder builder(graph, rule.function);
  builder.run(named(rule.function, arguments));
  for (Id id = first; id < graph.size(); ++id) {
    graph.nodes[id].quiet = true;
    graph.nodes[id].name.clear();
  }
  Variables outputs;
  for (std::size_t i = 0; i < rule.outputs.size(); ++i) {
    outputs[rule.outputs[i]] = builder.outputs.at(i);
  }
  return outputs;
}

Id add_input(Graph& graph, Input input) {
  Node node{&operation(Code::input), input.type, {}, static_cast<double>(graph.inputs.size())};
  node.name = input.name;
  graph.inputs.push_back(std::move(input));
  return graph.add(std::move(node));
}

Id add_call(Graph& graph, const Function& function, const std::vector<Id>& arguments) {
  return Builder(graph, function).run(named(function, arguments));
}

void finish(Graph& graph, const std::vector<Id>& values) {
  for (const Id value : values) graph.add(Code::output, Type::logical, {value});
  infer_types(graph);
}

Graph graph_of(const Function& function, const std::vector<Input>& inputs) {
  Graph graph;
  graph.name = function.name;
  std::vector<Id> arguments;
  arguments.reserve(inputs.size());
  for (const Input& input : inputs) arguments.push_back(add_input(graph, input));
  finish(graph, {add_call(graph, function, arguments)});
  return graph;
}

}  // namespace strictgpu::ir
