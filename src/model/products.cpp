#include "model/products.h"

#include <algorithm>

namespace strictgpu::model {
namespace {

using schedule::divided_up;
using schedule::kTileItems;

// The rows of a CPU's work item, which stay in the cache for the next tile.
constexpr std::size_t kTileRows = 1024;

}  // namespace

// The ones come last, so that predictors with the same columns have the same runs.
std::vector<Products::Run> Products::runs_of(const schedule::Predictor* predictor) const {
  Run all;
  for (std::size_t j = 0; predictor != nullptr && j < predictor->columns; ++j) {
    all.emplace_back(predictor->first_column + j, predictor->coefficient + 1 + j);
  }
  if (predictor == nullptr) all.emplace_back(-1, 0);
  if (predictor != nullptr && predictor->has_intercept)
    all.emplace_back(-1, predictor->coefficient);
  std::vector<Run> runs(divided_up(all.size(), tiling_.side), Run(tiling_.side, {-1, -1}));
  for (std::size_t j = 0; j < all.size(); ++j) runs[j / tiling_.side][j % tiling_.side] = all[j];
  return runs;
}

Products::Products(const schedule::Model& model, const schedule::Use& use, const Executable& kernel,
                   bool grouped, const Poll& poll)
    : kernel_(kernel),
      grouped_(grouped),
      tiling_(schedule::tiling(grouped)),
      slot_(use.slot.value_or(0)) {
  const std::vector<Run> left = runs_of(&model.predictors[use.by[0]]);
  const std::vector<Run> right =
      runs_of(use.by.size() > 1 ? &model.predictors[use.by[1]] : nullptr);
  const bool is_square = use.by.size() > 1 && use.by[0] == use.by[1];
  // In bands of four, so that tiles that follow each other share most of their columns.
  for (std::size_t band = 0; band < left.size(); band += 4) {
    for (std::size_t b = 0; b < right.size(); ++b) {
      for (std::size_t a = band; a < std::min(band + 4, left.size()); ++a) {
        if (!is_square || a <= b) tiles_.emplace_back(left[a], right[b]);
      }
    }
  }
  std::vector<int> table =
      form_teams(std::clamp<std::size_t>(kernel.program->max_group / kTileItems, 1, tiling_.tiles));
  table.push_back(0);  // no array is empty
  teams_ = std::make_unique<Array>(*kernel.device, ScalarType::i32, table.size());
  upload({table.data(), ScalarType::i32, table.size(), "tiles"}, *teams_, poll);
}

std::vector<int> Products::form_teams(std::size_t most_tiles) {
  std::vector<int> table;
  for (std::size_t next = 0; next < tiles_.size();) {
    const std::size_t first = next;
    std::vector<std::vector<int>> runs;
    std::vector<int> pairs;
    const auto place_of = [&](const Run& run) {
      std::vector<int> columns;
      for (const auto& column : run) columns.push_back(column.first);
      const auto at = std::find(runs.begin(), runs.end(), columns) - runs.begin();
      if (static_cast<std::size_t>(at) == runs.size()) runs.push_back(columns);
      return static_cast<int>(at);
    };
    for (; next < tiles_.size() && next - first < most_tiles && runs.size() + 2 <= tiling_.runs;
         ++next) {
      pairs.insert(pairs.end(), {place_of(tiles_[next].first), place_of(tiles_[next].second)});
    }
    const std::size_t end = table.size() + tiling_.record();
    for (const std::size_t number : {first, next - first, runs.size()})
      table.push_back(static_cast<int>(number));
    pairs.resize(std::size_t{2} * tiling_.tiles);
    table.insert(table.end(), pairs.begin(), pairs.end());
    for (const auto& columns : runs) table.insert(table.end(), columns.begin(), columns.end());
    table.resize(end);
    first_tile_.push_back(first);
    largest_team_ = std::max(largest_team_, next - first);
  }
  first_tile_.push_back(tiles_.size());
  return table;
}

void Products::add(const Launch& rows, std::size_t count, States& states, std::vector<double>& sums,
                   std::size_t side) const {
  const std::size_t cells = std::size_t{tiling_.side} * tiling_.side;
  // Small teams leave a unit room for several parts.
  const std::size_t wanted = kernel_.device->info.compute_units * (tiling_.tiles / largest_team_);
  const std::size_t most = std::min(wanted, states.room() / (largest_team_ * cells));
  const std::size_t share =
      grouped_ ? divided_up(count, most * schedule::kSlabRows) * schedule::kSlabRows : kTileRows;
  const std::size_t parts = divided_up(count, share);
  const std::size_t batch = states.room() / (parts * largest_team_ * cells);
  for (std::size_t first = 0; first + 1 < first_tile_.size(); first += batch) {
    const std::size_t teams = std::min(batch, first_tile_.size() - 1 - first);
    const std::size_t first_tile = first_tile_[first];
    const std::size_t tiles = first_tile_[first + teams] - first_tile;
    Launch launch(kernel_);
    launch.operands = rows.operands;
    launch.with(*teams_).with(first).with(teams).with(tiles).with(share);
    states.add(launch, parts * teams, grouped_ ? largest_team_ * kTileItems : 1,
               parts * tiles * cells, [this, first_tile, tiles, &sums, side](const auto& left) {
                 join(first_tile, tiles, left, sums, side);
               });
  }
}

void Products::join(std::size_t first_tile, std::size_t tiles, const std::vector<double>& states,
                    std::vector<double>& sums, std::size_t side) const {
  std::vector<double> cells(tiles * tiling_.side * tiling_.side);
  for (std::size_t at = 0; at < states.size(); at += cells.size()) {
    for (std::size_t cell = 0; cell < cells.size(); ++cell) cells[cell] += states[at + cell];
  }
  const double* cell = cells.data();
  for (std::size_t tile = first_tile; tile < first_tile + tiles; ++tile) {
    for (const auto& a : tiles_[tile].first) {
      for (const auto& b : tiles_[tile].second) {
        const double sum = *cell++;
        if (a.second < 0 || b.second < 0) continue;
        sums[static_cast<std::size_t>(a.second) + static_cast<std::size_t>(b.second) * side] += sum;
      }
    }
  }
}

}  // namespace strictgpu::model
