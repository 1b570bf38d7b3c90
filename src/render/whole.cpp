#include "render/whole.h"

#include <algorithm>
#include <map>

#include "render/element.h"
#include "render/whole_groups.h"
#include "render/whole_margins.h"
#include "render/whole_moves.h"
#include "render/whole_products.h"
#include "render/whole_scans.h"
#include "render/whole_sorts.h"

namespace strictgpu::render {
namespace {

using ir::Code;
using passes::Checks;

std::string pattern_of(const std::string& name) {
  using Text = std::string;
  static const std::map<Text, Text> patterns = {
      {"block", block_kernel},
      {"compact_lanes", Text(compact_head) + compact_lanes},
      {"compact_groups", Text(compact_head) + compact_groups},
      {"assign", assign_kernel},
      {"search", search_kernel},
      {"ranks", ranks_kernel},
      {"scan_lanes", Text(scan_head) + scan_lanes},
      {"scan_groups", Text(scan_head) + scan_groups},
      {"keys", keys_kernel},
      {"offsets", offsets_kernel},
      {"sort_lanes", Text(sort_head) + sort_lanes},
      {"count_groups", Text(sort_head) + count_groups},
      {"sort_groups", Text(sort_head) + sort_groups},
      {"select_lanes", Text(select_head) + select_lanes},
      {"select_groups", Text(select_head) + select_groups},
      {"margin_merge", Text(margin_head) + margin_merge},
      {"margin_lanes", Text(margin_head) + margin_start + margin_lanes},
      {"margin_groups", Text(margin_head) + margin_start + margin_groups},
      {"apply", apply_kernel},
      {"cross", cross_kernel},
      {"group_tables", group_tables},
      {"group_near", Text(limbs_head) + group_near},
      {"group_far", Text(limbs_head) + group_far},
      {"group_limbs", group_limbs},
      {"group_sums", group_sums},
  };
  return patterns.at(name);
}

std::string call_of(const schedule::Plan& plan, const Element& element, const Reading& reading,
                    const std::string& prefix, bool checked) {
  std::string text = prefix + "element(";
  for (std::size_t k = 0; k < plan.arguments.size(); ++k) {
    const ir::Node& node = plan.graph[plan.arguments[k]];
    const std::string& name = element.arguments[k];
    if (node.code() == Code::index) {
      text += "(uint)i";
    } else if (node.code() == Code::checked) {
      text += checked ? "1" : "0";
    } else if (!schedule::is_load(node)) {
      text += name;
    } else if (plan.graph.inputs[node.slot()].role == ir::Role::vector) {
      text += name + "[i]";
    } else {
      const Along along = reading.along.at(node.slot());
      text += along == Along::neither ? cycled_read(name, "i")
                                      : name + (along == Along::rows ? "[row]" : "[column]");
    }
    text += ", ";
  }
  return text + (plan.is_quick ? "powers, &status)" : "&status)");
}

void add_reduction(Blanks& blanks, const schedule::Reduction& reduction, Precision precision) {
  const Blanks state = {
      {"T", "real"},         {"a", "a"}, {"b", "b"}, {"value", "value"}, {"other_a", "other_a"},
      {"other_b", "other_b"}};
  const bool is_rough = reduction.add_unchecked != nullptr;
  blanks["first_a"] = literal(ir::Type::real, reduction.a, precision);
  blanks["first_b"] = literal(ir::Type::real, reduction.b, precision);
  blanks["add"] = filled(reduction.add, state);
  blanks["merge"] = filled(reduction.merge, state);
  blanks["is_rough"] = is_rough ? "1" : "0";
  blanks["rough_add"] = filled(is_rough ? reduction.add_unchecked : reduction.add, state);
}

}  // namespace

Kernel render_whole(const std::string& name, Blanks blanks, const std::vector<Reading>& readings,
                    Precision precision, const schedule::Reduction* reduction) {
  Kernel kernel{"r_" + name, "", {}};
  std::string elements, parameters, hoisted;
  for (const Reading& reading : readings) {
    const std::string prefix = &reading == readings.data() ? "" : "other_";
    const bool is_rough = reduction != nullptr && reduction->add_unchecked != nullptr;
    const schedule::Plan plan = schedule::plan_element(reading.graph, precision,
                                                       !is_rough              ? Checks::always
                                                       : reading.may_be_quick ? Checks::quick
                                                                              : Checks::optional);
    blanks["is_quick"] = plan.is_quick ? "1" : "0";
    const Element element = render_element(plan, prefix);
    for (std::size_t i = 0; i < element.inputs.size(); ++i) {
      parameters += ",\n    " + parameter_for(plan.graph.inputs[i], element.inputs[i]);
    }
    if (plan.random) elements += "#define sg_origin_low 0u\n#define sg_origin_high 0u\n";
    elements += element.definition;
    hoisted += element.hoisted;
    blanks[prefix + "T"] = c_type(plan.traits.type);
    blanks[prefix + "value"] = call_of(plan, element, reading, prefix, true);
    blanks[prefix + "rough_value"] = call_of(plan, element, reading, prefix, false);
  }
  if (reduction != nullptr) add_reduction(blanks, *reduction, precision);
  if (blanks.count("T") > 0) {
    const bool is_real = blanks["T"] == "real";
    blanks.insert({{"is_real", is_real ? "1" : "0"},
                   {"NA", is_real ? "sg_na()" : "SG_R_NA_INT"},
                   {"Key", is_real ? "sg_bits" : "uint"}});
  }
  blanks.insert({{"name", kernel.name},
                 {"element", elements},
                 {"parameters", parameters},
                 {"hoisted", hoisted + "  int status = 0;\n"}});
  kernel.text = filled(pattern_of(name), blanks);
  return kernel;
}

}  // namespace strictgpu::render
