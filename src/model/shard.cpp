#include "model/shard.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>

#include "core/pace.h"
#include "model/states.h"
#include "render/model.h"

namespace strictgpu::model {
namespace {

using schedule::kRowGroup;
using schedule::kTileItems;
using schedule::kValueWords;
using schedule::Predictor;
using schedule::Use;

// What is stored for each row takes at most this share of the data's bytes, or else this many rows.
constexpr double kScratchShare = 0.06;
constexpr std::size_t kLeastChunk = 1 << 16;

// The rows of a CPU's work item. A tile's stay in the cache for the next tile.
constexpr std::size_t kItemRows = 4096, kTileRows = 1024;

std::size_t divided_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

// Columns are aligned, but not so that they all fall on the same lines of a cache.
std::size_t stride_for(std::size_t rows) { return (divided_up(rows, 32) | 1) * 32; }

// A driver may end long loops: see DeviceInfo::cuts_loops().
unsigned block_for(const DeviceInfo& info) {
  return info.cuts_loops() || !info.is_cpu() ? 16 : 512;
}

std::size_t item_rows(const schedule::ModelPlan& plan) {
  return plan.block > 16 ? kItemRows : plan.block;
}

// However many groups fit on a unit, few are left over. Each leaves a state, so long ones are few.
std::size_t groups_for(const DeviceInfo& info, std::size_t words) {
  if (const char* x = std::getenv("SG_GROUPS")) return info.compute_units * std::atoi(x);
  return info.compute_units * (words > 16 ? 6 : 24);
}

}  // namespace

void Totals::add_value(double other_high, double other_low) {
  const double sum = high + other_high;
  const double part = sum - high;
  low += (high - (sum - part)) + (other_high - part) + other_low;
  high = sum;
}

Shard::Shard(std::shared_ptr<const vector::Operation> row, schedule::Model model, Rows rows,
             Device& device, Precision precision, bool grouped, const Poll& poll)
    : row_(std::move(row)),
      model_(std::move(model)),
      grouped_(grouped),
      rows_(rows.count),
      stride_(stride_for(rows.count)),
      inputs_(std::move(rows.inputs)) {
  model_.row = &row_->function;
  place_.device = &device;
  place_.precision = precision;
  const std::size_t columns = rows.columns.size();
  design_ = std::make_unique<Array>(device, real_type(precision), columns * stride_ + 1);
  for (std::size_t j = 0; j < columns; ++j) {
    upload(rows.columns[j], *design_, {j * stride_, rows_}, within(poll, {j, 1}, columns));
  }
  bytes_ = design_->bytes();
  for (const HostVector& levels : rows.factors) {
    const auto& array = factors_.emplace_back(std::make_unique<Array>(device, levels.type, rows_));
    upload(levels, *array, poll);
    bytes_ += array->bytes();
  }
  for (const vector::Input& input : inputs_) bytes_ += input.array ? input.array->bytes() : 0;
}

// A launch cannot be interrupted, so it takes about a tenth of a second at most.
std::size_t Shard::chunk_for(const Pass& pass) const {
  const DeviceInfo& info = device().info;
  const std::size_t size = size_of(design_->type);
  const std::size_t columns = design_->length / stride_;
  const double cost = pass.kernel.traits.cost + 8 * static_cast<double>(columns);
  double most = (info.is_cpu() ? 0x1p29 : 0x1p29 * static_cast<double>(info.compute_units)) / cost;
  if (pass.plan.slots > 0) {
    const double room = kScratchShare * static_cast<double>(bytes_ / (pass.plan.slots * size));
    most = std::min(most, std::max<double>(room, kLeastChunk));
  }
  std::size_t chunk = static_cast<std::size_t>(std::clamp(most, 1024.0, 0x1p28));
  if (!grouped_) {
    chunk = std::min(chunk, Slot::kBytes / (pass.plan.words * size) * item_rows(pass.plan));
    if (!pass.products.empty()) chunk = std::min(chunk, kLeastChunk);
  }
  const std::size_t even = divided_up(rows_, divided_up(rows_, chunk));
  return std::min(chunk, divided_up(even, kRowGroup) * kRowGroup);
}

Shard::Products Shard::make_products(const Use& use, const Poll& poll) const {
  const std::size_t side = schedule::tile_side(grouped_);
  // Each side's columns and their coefficients. The ones come last, so that tiles stay aligned.
  std::vector<std::pair<int, long>> sides[2];
  for (std::size_t s = 0; s < 2; ++s) {
    if (s < use.by.size()) {
      const Predictor& one = model_.predictors[use.by[s]];
      for (std::size_t j = 0; j < one.columns; ++j)
        sides[s].emplace_back(one.first_column + j, one.coefficient + 1 + j);
      if (one.has_intercept) sides[s].emplace_back(-1, one.coefficient);
    } else {
      sides[s].emplace_back(-1, 0);
    }
    sides[s].resize(divided_up(sides[s].size(), side) * side, {-1, -1});
  }
  const bool is_square = use.by.size() == 2 && use.by[0] == use.by[1];
  Products products{use.slot.value_or(0), nullptr, {}, use.by.size() == 1};
  std::vector<int> columns;
  for (std::size_t a = 0; a < sides[0].size(); a += side) {
    for (std::size_t b = is_square ? a : 0; b < sides[1].size(); b += side) {
      for (std::size_t j = 0; j < 2 * side; ++j) {
        const auto& [column, place] = j < side ? sides[0][a + j] : sides[1][b + j - side];
        columns.push_back(column);
        products.places.push_back(place);
      }
    }
  }
  products.columns = std::make_unique<Array>(device(), ScalarType::i32, columns.size() + 1);
  const HostVector numbers{columns.data(), ScalarType::i32, columns.size(), "columns"};
  upload(numbers, *products.columns, {0, columns.size()}, poll);
  return products;
}

Shard::Pass Shard::make_pass(Asked asked, vector::Services& services) {
  Pass pass;
  pass.plan = plan_model(model_, asked, place_.precision, grouped_ ? 0 : block_for(device().info));
  render::Kernel kernel = render::render_rows(model_, pass.plan);
  const std::string key = "model " + std::to_string(std::hash<std::string>()(kernel.text)) + " " +
                          std::to_string(kernel.text.size());
  pass.kernel = services.build(place_, key, [&] { return kernel; });
  for (const Use& use : pass.plan.uses) {
    if (asked > Asked::hessian || use.by.empty() || use.sum) continue;
    pass.products.push_back(make_products(use, services.poll));
    products_kernel_ = services.build(place_, grouped_ ? "products g" : "products l",
                                      [&] { return render::render_products(grouped_); });
  }
  pass.chunk = chunk_for(pass);
  if (asked == Asked::gradient && !factors_.empty()) {
    runs_kernel_ = services.build(place_, "runs", render::render_runs);
    runs_.clear();
    for (const auto& levels : factors_) runs_.emplace_back(*levels, pass.chunk, services.poll);
  }
  return pass;
}

void Shard::prepare(Asked asked, std::size_t coefficients, vector::Services& services) {
  device().require_reachable();
  if (passes_.count(asked) == 0) passes_.emplace(asked, make_pass(asked, services));
  const Pass& pass = passes_.at(asked);
  const ScalarType real = design_->type;
  coefficients_ = std::make_unique<Array>(device(), real, coefficients);
  stored_ = std::make_unique<Array>(device(), real, pass.plan.slots * pass.chunk + 1);
  states_ = std::make_unique<Array>(device(), real, Slot::kBytes / size_of(real));
}

void Shard::run(Asked asked, const HostVector& coefficients, Totals& totals, const Poll& poll) {
  const Pass& pass = passes_.at(asked);
  upload(coefficients, *coefficients_, poll);
  for (std::size_t first = 0; first < rows_; first += pass.chunk) {
    const Chunk chunk{first, std::min(pass.chunk, rows_ - first)};
    if (first > 0 && poll) poll(static_cast<double>(first) / static_cast<double>(rows_));
    sum_rows(pass, chunk, totals);
    for (const Products& products : pass.products) sum_products(pass, products, chunk, totals);
    if (asked == Asked::gradient) sum_levels(pass, chunk, totals);
    for (std::size_t k = 0; asked > Asked::hessian && k < pass.plan.slots; ++k) {
      download(*stored_, k * pass.chunk,
               {totals.rows + k * rows_ + first, ScalarType::f64, chunk.count, {}}, poll);
    }
  }
  for (auto* scratch : {&coefficients_, &stored_, &states_}) scratch->reset();
}

void Shard::sum_rows(const Pass& pass, Chunk chunk, Totals& totals) {
  const std::size_t words = pass.plan.words;
  const std::size_t share = grouped_ ? kRowGroup : item_rows(pass.plan);
  std::size_t parts = divided_up(chunk.count, share);
  if (grouped_)
    parts = std::min({parts, groups_for(device().info, words), states_->length / words});
  Launch launch(*pass.kernel.kernel, *states_);
  launch.with(chunk.first + chunk.count).with(chunk.first).with(*design_).with(stride_);
  launch.with(*coefficients_).with(*stored_).with(pass.chunk).with(share);
  for (const auto& levels : factors_) launch.with(*levels);
  for (const vector::Input& input : inputs_) {
    if (input.array != nullptr) launch.with(*input.array);
    if (input.role != ir::Role::vector) launch.with(input.scalar);
  }
  const std::vector<double> states = launch.run(parts, grouped_ ? kRowGroup : 1, parts * words);

  std::vector<double> sums(words);
  for (std::size_t part = 0; part < parts; ++part) {
    const double* state = &states[part * words];
    totals.add_value(state[0], state[1]);
    for (std::size_t k = kValueWords - 1; k < words; ++k) sums[k] += state[k];
  }
  if (sums[kValueWords - 1] != 0) {
    vector::Services().gather(bit_of(ir::Flag::loop_bound), device());
  }
  for (const Use& use : pass.plan.uses) {
    if (!use.sum) continue;
    const unsigned wide = use.against.value_or(use.by[0]);
    const Predictor& one = model_.predictors[wide];
    const Predictor& other = model_.predictors[use.by[0] == wide ? use.by.back() : use.by[0]];
    const std::size_t at =
        one.coefficient + (use.by.size() > 1 ? other.coefficient : 0) * totals.side;
    for (std::size_t j = 0; j <= one.columns; ++j) totals.sums[at + j] += sums[*use.sum + j];
  }
}

void Shard::sum_products(const Pass& pass, const Products& products, Chunk chunk, Totals& totals) {
  const Executable& kernel = *products_kernel_.kernel;
  const std::size_t side = schedule::tile_side(grouped_);
  const std::size_t cells = side * side;
  const std::size_t all_tiles = products.places.size() / (2 * side);
  const std::size_t room =
      std::min<std::size_t>(kernel.program->max_group / kTileItems, schedule::kTilesInGroup);
  // Few tiles leave a unit room for several parts.
  const std::size_t wanted = device().info.compute_units *
                             std::max<std::size_t>(room / std::max<std::size_t>(all_tiles, 1), 1);
  const std::size_t share =
      grouped_ ? divided_up(chunk.count, wanted * kTileItems) * kTileItems : kTileRows;
  const std::size_t parts = divided_up(chunk.count, share);
  const std::size_t batch = std::max<std::size_t>(states_->length / (parts * cells), 1);
  for (std::size_t first = 0; first < all_tiles; first += batch) {
    const std::size_t tiles = std::min(batch, all_tiles - first);
    const std::size_t teams = grouped_ ? divided_up(tiles, room) : tiles;
    Launch launch(kernel, *states_);
    launch.with(chunk.count).with(chunk.first).with(*design_).with(stride_).with(*stored_);
    launch.with(products.slot * pass.chunk).with(*products.columns).with(first).with(tiles);
    std::vector<double> states = launch.with(share).run(
        parts * teams, grouped_ ? divided_up(tiles, teams) * kTileItems : 1, parts * tiles * cells);
    for (std::size_t k = tiles * cells; k < states.size(); k += tiles * cells) {
      for (std::size_t cell = 0; cell < tiles * cells; ++cell) states[cell] += states[k + cell];
    }
    for (std::size_t cell = 0; cell < tiles * cells; ++cell) {
      const long* places = &products.places[(first + cell / cells) * 2 * side];
      const long a = places[cell % cells / side];
      const long b = places[side + cell % side];
      if (a < 0 || b < 0) continue;
      totals.sums[static_cast<std::size_t>(a) + static_cast<std::size_t>(b) * totals.side] +=
          states[cell];
    }
  }
}

void Shard::sum_levels(const Pass& pass, Chunk chunk, Totals& totals) {
  const std::size_t items = grouped_ ? kTileItems : 1;
  for (const Use& use : pass.plan.uses) {
    if (use.by.empty()) continue;
    for (const schedule::Lookup& lookup : model_.predictors[use.by[0]].lookups) {
      const Runs& runs = runs_[lookup.factor];
      const std::size_t end = runs.first_run[chunk.first / pass.chunk + 1];
      for (std::size_t first = runs.first_run[chunk.first / pass.chunk]; first < end;) {
        const std::size_t count = std::min(end - first, states_->length);
        Launch launch(*runs_kernel_.kernel, *states_);
        launch.with(count).with(chunk.first).with(*design_).with(stride_).with(*stored_);
        launch.with(use.slot.value_or(0) * pass.chunk).with(*runs.bounds).with(first);
        launch.with(runs.order ? *runs.order : *runs.bounds).with(runs.order ? 1.0 : 0.0);
        launch.with(lookup.column ? static_cast<double>(*lookup.column) : -1.0);
        for (const double sum : launch.run(divided_up(count, kTileItems), items, count)) {
          totals.sums[lookup.coefficient + runs.level[first++]] += sum;
        }
      }
    }
  }
}

}  // namespace strictgpu::model
