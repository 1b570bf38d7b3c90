#include <cmath>
#include <locale>
#include <sstream>

#include "ir/graph.h"

namespace strictgpu::ir {
namespace {

void print_detail(std::ostream& out, const Graph& graph, const Node& node) {
  static constexpr const char* roles[] = {"vector", "scalar", "set", "table", "cycled"};
  static constexpr const char* flags[] = {"nan", "non_integer", "loop_bound", "overflow",
                                          "invalid_draw"};
  if (speaks_of_region(node.code())) out << " @" << node.region;
  switch (node.code()) {
    case Code::constant:
      if (std::isnan(node.value)) {
        out << (is_real_na(node.value) ? " NA" : " NaN");
      } else {
        out << ' ' << node.value;
      }
      break;
    case Code::input:
      out << ' ' << roles[static_cast<int>(graph.inputs[node.slot()].role)];
      break;
    case Code::raise:
      out << ' ' << flags[node.slot()];
      break;
    case Code::seed:
    case Code::derivative:
      for (const unsigned number : node.by.numbers) out << " d" << number;
      break;
    case Code::carried:
    case Code::result:
    case Code::origin:
    case Code::array:
      out << '[' << node.slot() << ']';
      break;
    default:
      if (node.family != nullptr) out << ' ' << node.family->name;
  }
}

}  // namespace

std::string print(const Graph& graph) {
  static constexpr const char* types[] = {"logical", "integer",   "real",       "key", "stream",
                                          "draws",   "condition", "parameters", "jet"};
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(15);
  std::size_t depth = 0;
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const Code code = node.code();
    if (code == Code::otherwise || code == Code::end) --depth;
    out << std::string(2 * depth, ' ');
    if (opens_region(code)) out << '@' << id << ": ";
    if (has_value(code)) out << '%' << id << ": " << types[static_cast<int>(node.type)] << " = ";
    out << node.op->name;
    print_detail(out, graph, node);
    for (const Id operand : node.operands) out << " %" << operand;
    if (!node.name.empty() || node.position.line > 0) out << "  #";
    if (!node.name.empty()) out << ' ' << node.name;
    if (node.position.line > 0) out << " at " << node.position.line << ':' << node.position.column;
    out << '\n';
    if (opens_region(code) || code == Code::otherwise) ++depth;
  }
  return out.str();
}

}  // namespace strictgpu::ir
