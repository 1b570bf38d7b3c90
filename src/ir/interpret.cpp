#include "ir/interpret.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

namespace strictgpu::ir {
namespace {

using Numbers = std::vector<double>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

double number(bool holds) { return holds ? 1 : 0; }
bool holds(double x) { return !std::isnan(x) && x != 0; }
bool fits_integer(double x) { return std::fabs(x) < -kIntegerNa; }
bool is_fraction(double x) {
  return std::fabs(x - std::rint(x)) > 1e-7 * std::max(1.0, std::fabs(x));
}

bool any_missing(const Numbers& x) {
  return std::any_of(x.begin(), x.end(), [](double one) { return std::isnan(one); });
}

bool compare(std::string_view relation, double a, double b) {
  if (relation == "!=") return a != b;
  return (relation[0] == '<' && a < b) || (relation[0] == '>' && a > b) ||
         (relation.back() == '=' && a == b);
}

class Interpreter {
 public:
  Interpreter(const Graph& graph, const std::vector<Numbers>& inputs, std::size_t index,
              const Library& library, bool checked)
      : graph_(graph),
        inputs_(inputs),
        index_(static_cast<double>(index)),
        library_(library),
        checked_(checked),
        ends_(ends_of(graph)),
        values_(graph.size()),
        parts_(graph.size()) {}

  Evaluation run() {
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      quiet_ = node.quiet;
      Numbers x;
      for (const Id operand : node.operands) x.push_back(values_[operand]);
      if (!has_value(node.code())) {
        id = control(id, x);
      } else if (node.code() == Code::library) {
        values_[id] = library(id, x);
      } else if (!is_pure(node.code())) {
        values_[id] = pinned(id, x);
      } else {
        values_[id] = graph_.lowered || node.code() >= Code::both ? as_c(id, x) : as_r(node, x);
      }
    }
    return evaluation_;
  }

 private:
  void raise_if(bool condition, Flag flag) {
    evaluation_.status |= condition && !quiet_ ? bit_of(flag) : 0;
  }

  void put_out(Type type, double value) {
    evaluation_.outputs.push_back(type != Type::real && value == kIntegerNa ? real_na() : value);
  }

  // The stream at an offset of some draws.
  Numbers nth_stream(Id draws, double offset) const {
    Numbers stream = parts_[draws];
    stream.back() += (offset + 1) * 0x1p20;
    return stream;
  }

  // Returns the node behind which to go on.
  Id control(Id id, const Numbers& x) {
    const Node& node = graph_[id];
    switch (node.code()) {
      case Code::branch:
        if (x[0] != 0) return id;
        for (Id at = id;; ++at) {
          if (graph_[at].code() == Code::otherwise && graph_[at].region == id) return at;
        }
      case Code::loop:
        return begin_turn(id, x, 0);
      case Code::repeat:
        return begin_turn(node.region, x, values_[node.region] + 1);
      case Code::exit:
        parts_[node.region] = x;
        return ends_.at(node.region);
      case Code::step:
        ++steps_;
        return id;
      case Code::store:
        parts_[node.operands[0]].at(static_cast<std::size_t>(x[1])) = x[2];
        return id;
      case Code::reseed:
        parts_[node.operands[0]] = parts_[node.operands[1]];
        ++parts_[node.operands[1]].back();
        return id;
      case Code::raise:
        raise_if(x[0] != 0, static_cast<Flag>(node.slot()));
        return id;
      case Code::output:
        if (const Node* results = results_of(graph_)) {
          const auto room = static_cast<std::size_t>(results - graph_.nodes.data());
          for (const double value : parts_[room]) put_out(results->type, value);
        } else {
          put_out(node.type, x[0]);
        }
        return id;
      default:
        return id;
    }
  }

  Id begin_turn(Id loop, const Numbers& slots, double turn) {
    parts_[loop] = slots;
    values_[loop] = turn;
    raise_if(!graph_[loop].is_counted() && steps_ > graph_[loop].value, Flag::loop_bound);
    return (evaluation_.status & bit_of(Flag::loop_bound)) != 0 ? ends_.at(loop) : loop;
  }

  double element(const Node& input, std::size_t at) const {
    const double given = inputs_.at(input.slot()).at(at);
    return graph_.lowered && input.type != Type::real && std::isnan(given) ? kIntegerNa : given;
  }

  double table_size(const Node& node) const {
    return static_cast<double>(inputs_.at(graph_[node.operands[0]].slot()).size());
  }

  double pinned(Id id, const Numbers& x) {
    const Node& node = graph_[id];
    switch (node.code()) {
      case Code::input:
        return element(node, static_cast<std::size_t>(index_) % inputs_.at(node.slot()).size());
      case Code::index:
        return index_;
      case Code::checked:
        return number(checked_);
      case Code::stream:
        parts_[id] = {x[0], x[1], index_, 0};
        return 0;
      case Code::draw: {
        const bool is_nth = graph_[node.operands[0]].type == Type::draws;
        Numbers args = is_nth ? nth_stream(node.operands[0], x[1]) : parts_[node.operands[0]];
        if (!is_nth) ++parts_[node.operands[0]].back();
        const Numbers rest = unprepared(node, x);
        args.insert(args.end(), rest.begin() + (is_nth ? 2 : 1), rest.end());
        const double value = call(node, args);
        raise_if(!graph_.lowered && std::isnan(value), Flag::invalid_draw);
        return value;
      }
      case Code::place:
        return index_ + 1;
      case Code::array:
        parts_[id].assign(node.slot(), kNan);
        return 0;
      case Code::fetch:
        if (const Node& from = graph_[node.operands[0]]; from.code() == Code::input) {
          return element(from, static_cast<std::size_t>(x[1]));
        }
        return parts_[node.operands[0]].at(static_cast<std::size_t>(x[1]));
      case Code::pick: {
        Numbers args = parts_[id] = nth_stream(node.operands[0], x[1]);
        if (node.type == Type::stream) return 0;
        args.push_back(x[2]);
        return call(node, args);
      }
      case Code::turn:
        return values_[node.region];
      case Code::carried:
      case Code::result:
        return parts_[node.region].at(node.slot());
      default:
        return 0;
    }
  }

  // The operands, with prepared parameters spread out again.
  Numbers unprepared(const Node& node, const Numbers& x) const {
    Numbers args;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool is_prepared = graph_[node.operands[i]].type >= Type::parameters;
      const Numbers own = is_prepared ? parts_[node.operands[i]] : Numbers{x[i]};
      args.insert(args.end(), own.begin(), own.end());
    }
    return args;
  }

  // As on a GPU, a NaN's payload is lost.
  double call(const Node& node, Numbers args) const {
    for (double& arg : args) arg = std::isnan(arg) ? kNan : arg;
    const double value = library_(node.op->name + (node.family ? node.family->name : ""), args);
    return std::isnan(value) ? kNan : value;
  }

  // A jet stands for its operands, as prepared parameters do.
  double library(Id id, const Numbers& x) {
    parts_[id] = x;
    return graph_[id].type == Type::jet ? 0 : call(graph_[id], unprepared(graph_[id], x));
  }

  double with_na_rule(const Node& node, double value, const Numbers& x) {
    if (!std::isnan(value)) return value;
    raise_if(node.op->nan == Nan::warns && !any_missing(x), Flag::nan);
    return std::any_of(x.begin(), x.end(), is_real_na) ? real_na() : value;
  }

  double r_function(const Node& node, const Numbers& x) {
    if (node.type == Type::real) return with_na_rule(node, call(node, x), x);
    if (any_missing(x)) return real_na();
    const double value = call(node, x);
    raise_if(!fits_integer(value) && node.op->integer.failure == Failure::warns, Flag::overflow);
    return fits_integer(value) ? value + 0.0 : real_na();
  }

  double r_distribution(const Node& node, Numbers x) {
    const bool is_density = node.op->name[0] == 'd';
    const auto flags = x.end() - (is_density ? 1 : 2);
    std::transform(flags, x.end(), flags, [](double flag) { return number(flag != 0); });
    const double value = with_na_rule(node, call(node, x), x);
    raise_if(is_density && node.family->discrete && !std::isnan(value) && is_fraction(x[0]),
             Flag::non_integer);
    return value;
  }

  double r_convert(Type type, double x) {
    if (type == Type::real) return x;
    if (std::isnan(x)) return real_na();
    if (type == Type::logical) return number(x != 0);
    raise_if(!fits_integer(x), Flag::overflow);
    return fits_integer(x) ? std::trunc(x) + 0.0 : real_na();
  }

  static double r_extreme(const Node& node, const Numbers& x) {
    if (holds(x[2]) ? std::isnan(x[0]) : std::isnan(x[1])) return x[1];
    return compare(std::string_view(node.op->name) == "pmin" ? "<" : ">", x[1], x[0]) ? x[1] : x[0];
  }

  double as_r(const Node& node, const Numbers& x) {
    const auto unless_missing = [&](bool value) {
      return any_missing(x) && !node.quiet ? real_na() : number(value);
    };
    const bool is_logical = !x.empty() && graph_[node.operands[0]].type == Type::logical;
    switch (node.code()) {
      case Code::function:
        return r_function(node, x);
      case Code::distribution:
        return r_distribution(node, x);
      case Code::compare:
        return unless_missing(compare(node.op->name, x[0], x[1]));
      case Code::logical_not:
        return unless_missing(x[0] == 0);
      case Code::logical_and:
        return x[0] == 0 || x[1] == 0 ? 0 : unless_missing(true);
      case Code::logical_or:
        return holds(x[0]) || holds(x[1]) ? 1 : unless_missing(false);
      case Code::logical_xor:
        return unless_missing(holds(x[0]) != holds(x[1]));
      case Code::if_else:
        return std::isnan(x[0]) ? real_na() : x[x[0] != 0 ? 1 : 2];
      case Code::extreme:
        return r_extreme(node, x);
      case Code::convert:
        return r_convert(node.type, x[0]);
      case Code::is_na:
      case Code::missing:
        return number(std::isnan(x[0]));
      case Code::is_nan:
        return number(std::isnan(x[0]) && !is_real_na(x[0]));
      case Code::is_finite:
        return number(std::isfinite(x[0]));
      case Code::is_infinite:
        return number(std::isinf(x[0]));
      case Code::is_true:
        return number(is_logical && holds(x[0]));
      case Code::is_false:
        return number(is_logical && x[0] == 0);
      case Code::holds:
        return number(holds(x[0]));
      case Code::fails:
        return number(x[0] == 0);
      case Code::load:
        if (!(x[1] >= 1 && x[1] <= table_size(node))) return real_na();
        return element(graph_[node.operands[0]], static_cast<std::size_t>(x[1] - 1));
      case Code::unless:
        return x[0] != 0 ? real_na() : x[1];
      default:
        return node.value;
    }
  }

  double as_c(Id id, const Numbers& x) {
    const Node& node = graph_[id];
    const auto bits = [&](std::size_t i) { return static_cast<std::int32_t>(x[i]); };
    const auto whole = [](double value) {
      return fits_integer(value) ? std::trunc(value) + 0.0 : kIntegerNa;
    };
    switch (node.code()) {
      case Code::function:
        return node.type == Type::real ? call(node, x) : whole(call(node, x));
      case Code::distribution:
        return call(node, unprepared(node, x));
      case Code::compare:
        return number(compare(node.op->name, x[0], x[1]));
      case Code::both:
        return bits(0) & bits(1);
      case Code::either:
        return bits(0) | bits(1);
      case Code::negate:
        return number(x[0] == 0);
      case Code::select:
        return x[x[0] != 0 ? 1 : 2];
      case Code::nan_bits:
        return number(std::isnan(x[0]));
      case Code::na_bits:
        return number(is_real_na(x[0]));
      case Code::finite_bits:
        return number(std::isfinite(x[0]));
      case Code::infinite_bits:
        return number(std::isinf(x[0]));
      case Code::fraction:
        return number(is_fraction(x[0]));
      case Code::to_real:
        return x[0];
      case Code::to_integer:
        return whole(x[0]);
      case Code::load:
        return element(graph_[node.operands[0]], static_cast<std::size_t>(x[1]));
      case Code::size:
        return table_size(node);
      case Code::prepare:
        parts_[id] = x;
        return 0;
      default:
        return node.value;
    }
  }

  const Graph& graph_;
  const std::vector<Numbers>& inputs_;
  const double index_;
  const Library& library_;
  const bool checked_;
  const std::map<Id, Id> ends_;
  Numbers values_;              // a loop's is its turn
  std::vector<Numbers> parts_;  // of a region's slots, a stream, an array, or prepared parameters
  double steps_ = 0;
  bool quiet_ = false;
  Evaluation evaluation_;
};

}  // namespace

Evaluation interpret(const Graph& graph, const std::vector<Numbers>& inputs, std::size_t index,
                     const Library& library, bool checked) {
  return Interpreter(graph, inputs, index, library, checked).run();
}

}  // namespace strictgpu::ir
