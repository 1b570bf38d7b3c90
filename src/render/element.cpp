#include "render/element.h"

#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "render/text.h"

namespace strictgpu::render {
namespace {

using ir::Code;
using ir::Id;
using ir::Node;

// A term used once is written in place, unless that makes a line hard to read.
constexpr std::size_t kLongestInPlace = 56;

bool is_blank(char c) { return c == '$' || c == '#'; }

// The row's spelling, for this node's type, family and number of operands.
std::string spelling_of(const Node& node) {
  const bool whole = node.code() == Code::function && node.type != ir::Type::real;
  std::string text = whole ? node.op->integer.spelling : node.op->spelling;
  if (node.family != nullptr) text.replace(text.find('@'), 1, node.family->name);
  if (const std::size_t at = text.find("$*"); at != std::string::npos) {
    std::string all = "$0";
    for (std::size_t i = 1; i < node.operands.size(); ++i) all += ", $" + std::to_string(i);
    text.replace(at, 2, all);
  }
  // A position with no column is a site of gpu_explain()'s, which a comment gives to the operator
  // or the call; see explain/instrument.h.
  if (node.position.line > 0 && node.position.column == 0 && node.type == ir::Type::real) {
    const bool is_infix = text.size() > 3 && is_blank(text[0]) && text[2] == ' ';
    text.insert(is_infix ? 3 : 0, "/*@" + std::to_string(node.position.line) + "*/");
  }
  return text;
}

// No keyword or operator stands outside its parentheses.
bool is_call(const std::string& spelling) {
  return spelling.find(' ') > spelling.find('(') && spelling.back() == ')';
}

class Renderer {
 public:
  Renderer(const schedule::Plan& plan, const std::string& prefix)
      : plan_(plan),
        graph_(plan.graph),
        arrivals_(arrivals_of(graph_)),
        terms_(graph_.size()),
        prefix_(prefix),
        names_(prefix) {
    for (const ir::Input& input : graph_.inputs)
      element_.inputs.push_back(names_.fresh(input.name));
    for (const Node& node : graph_.nodes) count_uses(node);
    for (const Id id : plan.arguments) terms_[id].uses += 2;
  }

  Element run() && {
    if (plan_.flags != 0) line("int raised = 0;");
    if (plan_.traits.loops) line("int steps = 0;");
    for (Id id = 0; id < graph_.size(); ++id) {
      has_value(graph_[id].code()) ? value(id) : statement(id);
    }
    for (std::size_t k = 1; k < outputs_.size(); ++k) {
      line("*output" + std::to_string(k) + " = " + outputs_[k] + ";");
    }
    // Were each flag set there at once, the caller's loop would not vectorise.
    if (plan_.flags != 0) line("*status |= raised;");
    line("return " + outputs_.at(0) + ";");
    std::string parameters;
    for (const Id id : plan_.arguments) {
      element_.arguments.push_back(terms_[id].text);
      const Node& node = graph_[id];
      const bool is_table =
          node.code() == Code::input && graph_.inputs[node.slot()].role == ir::Role::table;
      parameters += filled(is_table ? "__global const @T@* @x@, " : "const @T@ @x@, ",
                           {{"T", type_of(node)}, {"x", terms_[id].text}});
    }
    for (std::size_t k = 1; k < plan_.outputs.size(); ++k) {
      parameters += filled("@space@@T@* output@k@, ",
                           {{"space", plan_.shape == schedule::Shape::rows ? "" : "__global "},
                            {"T", c_type(plan_.outputs[k])},
                            {"k", std::to_string(k)}});
    }
    if (plan_.is_quick) parameters += "__local const real* powers, ";
    if (plan_.shape == schedule::Shape::several) {
      parameters += filled("__global @T@* results, ", {{"T", c_type(plan_.traits.type)}});
    }
    element_.definition = std::string("SG_FN ") + c_type(plan_.outputs.at(0)) + " " + prefix_ +
                          "element(" + parameters + "int* status) {\n" + body_ + "}\n";
    return std::move(element_);
  }

 private:
  struct Term {
    std::string text;
    bool compound = false;  // needs parentheses beside an operator
    int uses = 0;
  };

  struct Region {
    Id id;
    std::string marker = {};  // a block's label, once it is used; a loop's flag that it finished
    std::size_t second_arm = 0;
  };

  void count_uses(const Node& node) {
    if (node.code() == Code::result || node.code() == Code::carried) {
      slot_names_[{node.region, node.slot()}] = node.name;
    }
    if (node.op->spelling == nullptr) {
      for (const Id operand : node.operands) ++terms_[operand].uses;
      return;
    }
    const std::string spelling = spelling_of(node);
    for (std::size_t i = 0; i < spelling.size(); ++i) {
      if (is_blank(spelling[i])) ++terms_[operand_at(node, spelling, i)].uses;
    }
  }

  // No operation has more than ten operands, so one digit follows each blank.
  static Id operand_at(const Node& node, const std::string& spelling, std::size_t at) {
    return node.operands.at(static_cast<std::size_t>(spelling.at(at + 1) - '0'));
  }

  static std::string type_of(const Node& node) {
    return node.type == ir::Type::parameters ? node.family->structure : c_type(node.type);
  }

  bool may_be_constant_zero(const Node& node) const {
    if (node.code() != Code::constant) return node.varies == ir::Varies::never;
    return std::fabs(node.value) <= (plan_.precision == Precision::f32 ? 0x1p-150 : 0);
  }

  std::string spelled(const Node& node, const std::string& spelling) const {
    std::string text;
    for (std::size_t i = 0; i < spelling.size(); ++i) {
      if (!is_blank(spelling[i])) {
        text += spelling[i];
        continue;
      }
      const Id id = operand_at(node, spelling, i);
      const Term& term = terms_[id];
      const bool is_argument = i > 1 && (spelling[i - 1] == '(' || spelling[i - 2] == ',') &&
                               spelling.find_first_of("),", i) == i + 2;
      if (spelling[i++] == '#' && may_be_constant_zero(graph_[id])) {
        text += "sg_r_maybe_zero(" + term.text + ")";
      } else {
        text += term.compound && !is_argument ? "(" + term.text + ")" : term.text;
      }
    }
    return text;
  }

  void line(const std::string& text) {
    body_.append(2 * open_.size() + 2, ' ').append(text).append("\n");
  }

  void define(Id id, const std::string& value) {
    const Node& node = graph_[id];
    terms_[id].text = names_.fresh(node.name);
    const std::string text = (node.type == ir::Type::stream ? "" : "const ") + type_of(node) + " " +
                             terms_[id].text + " = " + value + ";";
    if (node.varies == ir::Varies::by_element) {
      line(text);
    } else {
      element_.hoisted += "  " + text + "\n";
    }
  }

  void declare_room(Id id) {
    const Node& node = graph_[id];
    if (&node == results_of(graph_)) {
      terms_[id].text = "results";
      return;
    }
    terms_[id].text = names_.fresh(node.name);
    line(type_of(node) + " " + terms_[id].text +
         (node.code() == Code::array ? "[" + std::to_string(node.slot()) + "];"
                                     : " = sg_r_no_draws();"));
  }

  void value(Id id) {
    const Node& node = graph_[id];
    Term& term = terms_[id];
    switch (node.code()) {
      case Code::constant:
        term.text = literal(node.type, node.value, plan_.precision);
        term.compound = term.text.front() == '-';
        return;
      case Code::input:
        term.text = element_.inputs[node.slot()];
        return;
      case Code::origin:
        term.text = node.slot() == 0 ? "sg_origin_low" : "sg_origin_high";
        return;
      case Code::index:
      case Code::checked:
        term.text = names_.fresh(node.op->name);
        return;
      case Code::array:
      case Code::draws:
        return declare_room(id);
      case Code::turn:
        term.text = terms_[node.region].text;
        return;
      case Code::result:
        term.text = slots_.at(node.region).at(node.slot());
        return;
      case Code::carried:
        return define(id, slots_.at(node.region).at(node.slot()));
      default:
        break;
    }
    const std::string spelling = spelling_of(node);
    const std::string text = spelled(node, spelling);
    if (!is_pure(node.code()) || term.uses > 1 || !node.name.empty() ||
        text.size() > kLongestInPlace) {
      return define(id, text);
    }
    term.text = text;
    term.compound = !is_call(spelling);
  }

  // Each slot is a variable in front of its region.
  void declare_slots(Id region) {
    const std::vector<Id>& arrivals = arrivals_.at(region);
    std::vector<std::string>& slots = slots_[region];
    if (arrivals.empty()) return;
    for (const Id operand : graph_[arrivals[0]].operands) {
      slots.push_back(names_.fresh(slot_names_[{region, slots.size()}]));
      const std::string start = arrivals[0] == region ? " = " + terms_[operand].text : "";
      line(type_of(graph_[operand]) + " " + slots.back() + start + ";");
    }
  }

  // Whether that loop is an innermost one whose turns share blocks of random numbers.
  bool draws_within(Id loop) const {
    bool draws = false;
    for (Id id = loop + 1; graph_[id].code() != Code::end || graph_[id].region != loop; ++id) {
      const std::string_view name = graph_[id].op->name;
      if (graph_[id].code() == Code::loop) return false;
      draws |= name == "nth" || name == "nth_resampled";
    }
    return draws;
  }

  void open(Id id) {
    const Node& node = graph_[id];
    declare_slots(id);
    Region region{id};
    if (node.code() == Code::loop) {
      region.marker = names_.fresh("finished");
      terms_[id].text = names_.fresh("turn");
      line("int " + region.marker + " = 0;");
      // Once one element has hit the bound the call fails, so the others need not run on.
      if (node.is_counted() && draws_within(id)) line("SG_R_BY_FOURS");
      line(filled(
          node.is_counted()
              ? "for (int @t@ = 0;; ++@t@) {"
              : "for (int @t@ = 0; steps <= @most@ && !(*status & SG_R_LOOP_BOUND); ++@t@) {",
          {{"t", terms_[id].text}, {"most", std::to_string(static_cast<int>(node.value))}}));
    } else {
      line(node.code() == Code::block ? "{" : "if (" + terms_[node.operands[0]].text + ") {");
    }
    open_.push_back(region);
  }

  void close() {
    const Region region = open_.back();
    open_.pop_back();
    const std::string_view empty_arm = " else {\n";
    if (region.second_arm == body_.size()) {
      body_.replace(body_.size() - empty_arm.size(), empty_arm.size(), "\n");
    } else {
      line("}");
    }
    if (graph_[region.id].code() == Code::loop) {
      line("sg_r_raise(&raised, SG_R_LOOP_BOUND, (!" + region.marker +
           ") | sg_r_loops_are_cut());");
    } else if (!region.marker.empty()) {
      line(region.marker + ":;");
    }
  }

  void leave(Id id) {
    const Node& node = graph_[id];
    for (std::size_t slot = 0; slot < node.operands.size(); ++slot) {
      const Node& given = graph_[node.operands[slot]];
      if (given.code() == Code::carried && given.region == node.region && given.slot() == slot)
        continue;
      line(slots_.at(node.region)[slot] + " = " + terms_[node.operands[slot]].text + ";");
    }
    auto target = open_.rbegin();
    while (target->id != node.region) ++target;
    const bool is_innermost = target == open_.rbegin();
    if (node.code() == Code::repeat) {
      if (!is_innermost) line("continue;");
    } else if (graph_[node.region].code() == Code::loop) {
      line(target->marker + " = 1;");
      line("break;");
    } else if (!is_innermost) {
      if (target->marker.empty()) target->marker = names_.fresh("done");
      line("goto " + target->marker + ";");
    }
  }

  void statement(Id id) {
    const Node& node = graph_[id];
    switch (node.code()) {
      case Code::otherwise:
        body_.append(2 * open_.size(), ' ').append("} else {\n");
        open_.back().second_arm = body_.size();
        return;
      case Code::end:
        return close();
      case Code::exit:
      case Code::repeat:
        return leave(id);
      case Code::step:
        return line("++steps;");
      case Code::store:
        return line(spelled(node, "$0[$1] = $2;"));
      case Code::reseed:
        return line(spelled(node, "sg_r_reseed(&$0, &$1);"));
      case Code::raise:
        return line(std::string("sg_r_raise(&raised, ") +
                    name_of(static_cast<ir::Flag>(node.slot())) + ", " +
                    terms_[node.operands[0]].text + ");");
      case Code::output:
        outputs_.push_back(terms_[node.operands[0]].text);
        return;
      default:
        return open(id);
    }
  }

  const schedule::Plan& plan_;
  const ir::Graph& graph_;
  const std::map<Id, std::vector<Id>> arrivals_;
  std::vector<Term> terms_;  // a loop's is its turn
  std::map<std::pair<Id, std::size_t>, std::string> slot_names_;
  std::map<Id, std::vector<std::string>> slots_;
  std::vector<Region> open_;
  std::vector<std::string> outputs_;
  const std::string prefix_;
  Names names_;
  std::string body_;
  Element element_;
};

}  // namespace

std::string parameter_for(const ir::Input& input, const std::string& name) {
  return filled(input.role == ir::Role::table ? "__global const @T@* @x@, const int @x@size"
                : input.role == ir::Role::cycled
                    ? "__global const @T@* @x@, const uint @x@size, const uint @x@each"
                : input.role == ir::Role::vector ? "__global const @T@* @x@"
                : input.role == ir::Role::set    ? "__global const @T@* @x@sets"
                                                 : "const @T@ @x@",
                {{"T", c_type(input.type)}, {"x", name}});
}

Element render_element(const schedule::Plan& plan, const std::string& prefix) {
  return Renderer(plan, prefix).run();
}

std::string cycled_read(const std::string& name, const std::string& index) {
  return filled("@x@[(uint)(@i@) / @x@each % @x@size]", {{"x", name}, {"i", index}});
}

}  // namespace strictgpu::render
