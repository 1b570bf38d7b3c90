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
  bool reads_ahead = false;  // whether a row is so much work that the next is asked for meanwhile
  unsigned block = 0;  // the rows that a CPU takes at once; 0 where work-groups read side by side
};

// Unless it is `careful`, a derivative that meets 0 times infinity is not finite; the caller must
// then ask again with care. Finite results are the same either way.
ModelPlan plan_model(const Model& model, Asked asked, Precision precision, unsigned block,
                     bool careful);

// The products X' W Z are summed in tiles, of one run of `side` columns by another. A work-group
// takes a team of so many `tiles` at most, which have at most so many `runs` between them.
struct Tiling {
  unsigned side, tiles, runs;

  // The numbers that describe a team; see render_products().
  unsigned record() const { return 3 + 2 * tiles + side * runs; }
};

constexpr Tiling tiling(bool grouped) { return grouped ? Tiling{8, 12, 8} : Tiling{4, 1, 2}; }

// So many items share a tile, and a team has so many rows in local memory at a time.
constexpr unsigned kTileItems = 32, kSlabRows = 2 * kTileItems;

}  // namespace strictgpu::schedule
