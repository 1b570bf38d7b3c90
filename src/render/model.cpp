#include "render/model.h"

#include <algorithm>
#include <set>
#include <string>

#include "render/element.h"
#include "render/model_patterns.h"
#include "render/text.h"

namespace strictgpu::render {
namespace {

using schedule::Predictor;
using schedule::Use;
using std::to_string;

std::string column_at(std::size_t column) {
  return "design[" + to_string(column) + " * (size_t)stride + i]";
}

class RowsWriter {
 public:
  RowsWriter(const schedule::Model& model, const schedule::ModelPlan& plan)
      : model_(model), plan_(plan), element_(render_element(plan.row)) {}

  Kernel run() && {
    const bool may_stop = plan_.row.traits.loops;
    Blanks blanks = {
        {"element", element_.definition},
        {"parameters", parameters()},
        {"hoisted", constants() + element_.hoisted},
        {"size", to_string(schedule::kRowGroup)},
        {"block", to_string(plan_.block)},
        {"words", to_string(plan_.words)},
        {"predictors", predictors()},
        {"call", call()},
        {"stopped", std::string("(real)(") + (may_stop ? "(status & SG_R_LOOP_BOUND) | " : "") +
                        "sg_r_loops_are_cut())"}};
    for (std::size_t k = 0; k < plan_.uses.size(); ++k) {
      const std::string out = "out" + to_string(k);
      const std::string length = is_blocked() ? "[" + to_string(plan_.block) + "]" : "";
      blanks["declarations"] += filled("    real @x@@n@;\n", {{"x", out}, {"n", length}});
      blanks["uses"] += use(plan_.uses[k], out);
    }
    const std::string body = is_blocked() ? blocked_rows : grouped_rows;
    return {"r_model", filled(rows_head + body, blanks), plan_.row.traits};
  }

 private:
  bool is_blocked() const { return plan_.block > 0; }

  bool is_predictor(std::size_t input) const {
    return std::any_of(model_.predictors.begin(), model_.predictors.end(),
                       [&](const Predictor& one) { return one.input == input; });
  }

  std::string parameters() const {
    std::string text;
    for (std::size_t k = 0; k < model_.factors; ++k) {
      text += ",\n    __global const int* levels" + to_string(k);
    }
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) {
      if (!is_predictor(i)) text += ",\n    " + parameter_for(model_.inputs[i], element_.inputs[i]);
    }
    return text;
  }

  // The predictor without its dense columns. Levels count from 1.
  static std::string start_of(const Predictor& predictor) {
    std::string text = "coefficients[" + to_string(predictor.coefficient) + "]";
    if (predictor.offset) text += " + " + column_at(*predictor.offset);
    for (const schedule::Lookup& lookup : predictor.lookups) {
      text += filled(" + coefficients[@at@ + (size_t)levels@k@[i]]",
                     {{"at", to_string(lookup.coefficient - 1)}, {"k", to_string(lookup.factor)}});
      if (lookup.column) text += " * " + column_at(*lookup.column);
    }
    return text;
  }

  Blanks blanks_of(const Predictor& predictor) const {
    return {{"x", element_.inputs[predictor.input]},
            {"start", start_of(predictor)},
            {"block", to_string(plan_.block)},
            {"held", "columns" + to_string(predictor.first_column)},
            {"column", to_string(predictor.first_column)},
            {"columns", to_string(predictor.columns)},
            {"slope", to_string(predictor.coefficient + 1)}};
  }

  std::string constants() const {
    std::string text;
    for (const Predictor& one : model_.predictors) {
      if (one.is_constant()) text += filled("  const real @x@ = @start@;\n", blanks_of(one));
    }
    return text;
  }

  // Predictors with the same first column have the same columns.
  std::string predictors() const {
    std::string text;
    std::set<std::size_t> held;
    for (const Use& use : plan_.uses) {
      if (!use.against || is_blocked()) continue;
      const Predictor& one = model_.predictors[*use.against];
      if (held.insert(one.first_column).second) text += filled(held_columns, blanks_of(one));
    }
    for (const Predictor& one : model_.predictors) {
      if (one.is_constant()) continue;
      std::string pattern = is_blocked() ? block_start : "    real @x@ = @start@;\n";
      if (one.columns > 0) {
        pattern += is_blocked()                       ? block_terms
                   : held.count(one.first_column) > 0 ? held_terms
                                                      : passing_terms;
      }
      if (one.columns > 0 && plan_.reads_ahead) pattern += next_rows;
      text += filled(pattern, blanks_of(one));
    }
    return text;
  }

  std::string call() const {
    const std::string row = is_blocked() ? "[row]" : "";
    std::string text = "element(";
    for (std::size_t i = 0; i < plan_.row.arguments.size(); ++i) {
      const ir::Node& node = plan_.row.graph[plan_.row.arguments[i]];
      text += element_.arguments[i];
      if (schedule::is_load(node)) text += is_predictor(node.slot()) ? row : "[i]";
      text += ", ";
    }
    for (std::size_t k = 1; k < plan_.uses.size(); ++k) {
      text += filled("&out@k@@row@, ", {{"k", to_string(k)}, {"row", row}});
    }
    return text + "&status)";
  }

  std::string use(const Use& use, const std::string& out) const {
    Blanks blanks = use.against ? blanks_of(model_.predictors[*use.against]) : Blanks();
    blanks["out"] = out;
    std::string pattern;
    if (use.sum) {
      blanks.insert({{"sum", to_string(*use.sum)}, {"next", to_string(*use.sum + 1)}});
      pattern += is_blocked() ? "    state[@sum@] += sg_r_block_sum(@out@, rows);\n"
                              : "    sums[@sum@] += @out@;\n";
    }
    if (use.against) pattern += is_blocked() ? block_sums : held_sums;
    if (use.slot) {
      blanks["slot"] = to_string(*use.slot);
      pattern +=
          is_blocked() ? block_store : "    stored[@slot@ * (size_t)room + (i - first)] = @out@;\n";
    }
    return filled(pattern, blanks);
  }

  const schedule::Model& model_;
  const schedule::ModelPlan& plan_;
  const Element element_;
};

}  // namespace

Kernel render_rows(const schedule::Model& model, const schedule::ModelPlan& plan) {
  return RowsWriter(model, plan).run();
}

Kernel render_products(bool grouped) {
  const schedule::Tiling tiling = schedule::tiling(grouped);
  Blanks blanks = {{"side", to_string(tiling.side)},
                   {"runs", to_string(tiling.runs)},
                   {"record", to_string(tiling.record())},
                   {"columns", to_string(3 + 2 * tiling.tiles)},
                   {"items", to_string(schedule::kTileItems)},
                   {"slab", to_string(schedule::kSlabRows)},
                   {"id", grouped ? "get_group_id(0)" : "get_global_id(0)"}};
  blanks["row"] = filled(tile_row, blanks);
  schedule::Traits traits;
  // So that a whole team fits on a unit.
  if (grouped) traits.registers = 65536 / (tiling.tiles * schedule::kTileItems) / 8 * 8;
  const std::string body = grouped ? grouped_products : blocked_products;
  return {"r_products", filled(products_head + body, blanks), traits};
}

Kernel render_runs() { return {"r_runs", runs_kernel, {}}; }

}  // namespace strictgpu::render
