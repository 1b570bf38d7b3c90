// How one pass over a model's rows goes. Nothing here touches a device, or writes text.
//
// A row's log-likelihood depends on the coefficients only through a few linear predictors. So it is
// differentiated by those, and each derivative is then summed against the predictor's columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/function.h"
#include "schedule/plan.h"

namespace strictgpu::schedule {

// A coefficient for each level of a factor, times a column if there is one.
struct Lookup {
  std::size_t factor = 0;
  std::optional<std::size_t> column;
  std::size_t coefficient = 0;  // of the first level
};

// Columns are those of the model's design, and coefficients those of one vector.
struct Predictor {
  std::size_t input = 0;        // of the row's function
  std::size_t coefficient = 0;  // the intercept's, which may be held at 0. The columns' follow it
  bool has_intercept = false;
  std::size_t first_column = 0, columns = 0;
  std::optional<std::size_t> offset;  // a column
  std::vector<Lookup> lookups;

  bool is_constant() const { return columns == 0 && !offset && lookups.empty(); }
};

struct Model {
  const ir::Function* row = nullptr;
  std::vector<ir::Input> inputs;  // one for each parameter, and then the weights if there are any
  std::vector<Predictor> predictors;
  std::size_t factors = 0;
};

// Every pass has the value too.
enum class Asked : std::uint8_t { gradient, hessian, row_gradients, row_hessians };

// What becomes of one derivative.
struct Use {
  std::vector<unsigned> by;         // the predictors; none for the value
  std::optional<std::size_t> sum;   // where in a state it is summed
  std::optional<unsigned> against;  // the predictor whose columns' sums follow that one
  std::optional<std::size_t> slot;  // where it is stored for each row, for another kernel
};

// A state begins with the value in two parts and whether a loop met its bound.
constexpr std::size_t kValueWords = 3;

// The items in a work-group of a pass.
constexpr unsigned kRowGroup = 128;

struct ModelPlan {
  Plan row;
  std::vector<Use> uses;  // one for each of its outputs
  std::size_t words = kValueWords;
  std::size_t slots = 0;
  unsigned block = 0;  // the rows that a CPU takes at once; 0 where work-groups read side by side
};

ModelPlan plan_model(const Model& model, Asked asked, Precision precision, unsigned block);

// The products X' W X are summed in tiles of this many columns by as many.
constexpr unsigned tile_side(bool grouped) { return grouped ? 8 : 4; }

// In a work-group of that kernel, so many items share a tile, and there are at most so many tiles.
constexpr unsigned kTileItems = 32, kTilesInGroup = 12;

}  // namespace strictgpu::schedule
