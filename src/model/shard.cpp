#include "model/shard.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/pace.h"
#include "model/states.h"
#include "render/model.h"
#include "vector/narrow.h"

namespace strictgpu::model {
namespace {

using schedule::divided_up;
using schedule::kRowGroup;
using schedule::kTileItems;
using schedule::kValueWords;
using schedule::Predictor;
using schedule::Use;

// What is stored for each row takes at most one of this many parts of the data's bytes, or else
// this many rows.
constexpr std::size_t kScratchParts = 24;
constexpr std::size_t kLeastChunk = 1 << 16;

// The rows of a CPU's work item.
constexpr std::size_t kItemRows = 4096;

// Columns are aligned, but not so that they all fall on the same lines of a cache.
std::size_t stride_for(std::size_t rows) { return (divided_up(rows, 32) | 1) * 32; }

// A driver may end long loops: see DeviceInfo::cuts_loops().
unsigned block_for(const DeviceInfo& info) {
  return info.cuts_loops() || !info.is_cpu() ? 16 : 512;
}

std::size_t item_rows(const schedule::ModelPlan& plan) {
  return plan.block > 16 ? kItemRows : plan.block;
}

// However many groups fit on a unit, few are left over. Each leaves a state, so those of a
// short launch, or with long states, are few.
std::size_t groups_for(const DeviceInfo& info, std::size_t words, std::size_t tiles) {
  return info.compute_units * (words > 16 ? 6 : tiles < 256 * info.compute_units ? 5 : 30);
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

// A launch cannot be interrupted, so a piece takes about a tenth of a second at most.
void Shard::cut(Pass& pass) const {
  const DeviceInfo& info = device().info;
  const std::size_t size = size_of(design_->type);
  const std::size_t columns = design_->length / stride_;
  std::size_t products = 0;
  for (const Products& one : pass.products) products += one.cells() / 2;
  const double cost = pass.kernel.traits.cost + static_cast<double>(8 * columns + products);
  const double budget = info.is_cpu() ? 0x1p29 : 0x1p29 * static_cast<double>(info.compute_units);
  std::size_t chunk = pass.piece =
      static_cast<std::size_t>(std::clamp(budget / cost, 1024.0, 0x1p28));
  if (pass.plan.slots > 0) {
    chunk =
        std::min(chunk, std::max(bytes_ / (kScratchParts * pass.plan.slots * size), kLeastChunk));
  }
  if (!pass.grouped) {
    chunk = std::min(chunk, Slot::kBytes / (pass.plan.words * size) * item_rows(pass.plan));
    if (!pass.products.empty()) chunk = std::min(chunk, kLeastChunk);
  }
  const std::size_t even = divided_up(rows_, divided_up(rows_, chunk));
  pass.chunk = std::min(chunk, divided_up(even, kRowGroup) * kRowGroup);
}

Shard::Pass Shard::make_pass(Asked asked, bool careful, bool grouped, vector::Services& services) {
  Pass pass;
  pass.asked = asked;
  pass.grouped = grouped;
  pass.plan =
      plan_model(model_, asked, place_.precision, grouped ? 0 : block_for(device().info), careful);
  render::Kernel kernel = render::render_rows(model_, pass.plan);
  const std::string key = "model " + std::to_string(std::hash<std::string>()(kernel.text)) + " " +
                          std::to_string(kernel.text.size());
  pass.kernel = services.build(place_, key, [&] { return kernel; });
  if (grouped) vector::require_group(pass.kernel, kRowGroup);
  for (const Use& use : pass.plan.uses) {
    if (asked > Asked::hessian || use.by.empty() || use.sum) continue;
    pass.products_kernel = services.build(place_, grouped ? "products g" : "products l",
                                          [&] { return render::render_products(grouped); });
    if (grouped) vector::require_group(pass.products_kernel, kTileItems);
    pass.products.emplace_back(model_, use, *pass.products_kernel.kernel, grouped, services.poll);
  }
  cut(pass);
  if (asked == Asked::gradient && !factors_.empty()) {
    pass.runs_kernel = services.build(place_, "runs", render::render_runs);
    if (grouped) vector::require_group(pass.runs_kernel, kTileItems);
    for (const auto& levels : factors_) pass.runs.emplace_back(*levels, pass.chunk, services.poll);
  }
  return pass;
}

void Shard::prepare(Asked asked, bool careful, std::size_t coefficients,
                    vector::Services& services) {
  device().require_reachable();
  const std::pair key(asked, careful);
  if (passes_.count(key) == 0) {
    const auto make = [&](bool grouped) { return make_pass(asked, careful, grouped, services); };
    passes_.emplace(key, vector::grouped_if_allowed(grouped_, make));
  }
  pass_ = &passes_.at(key);
  const ScalarType real = design_->type;
  coefficients_ = std::make_unique<Array>(device(), real, coefficients);
  stored_ = std::make_unique<Array>(device(), real, pass_->plan.slots * pass_->chunk + 1);
  states_ = std::make_unique<States>(device(), real);
}

void Shard::run(const HostVector& coefficients, Totals& totals, const Poll& poll) {
  const Pass& pass = *pass_;
  const Poll unseen = [](double) {};
  upload(coefficients, *coefficients_, unseen);
  for (std::size_t first = 0, polled = 0; first < rows_; first += pass.chunk) {
    const Chunk chunk{first, std::min(pass.chunk, rows_ - first)};
    if (first + chunk.count - polled > pass.piece) {
      states_->flush();
      poll(static_cast<double>(polled = first) / static_cast<double>(rows_));
    }
    sum_rows(pass, chunk, totals);
    for (const Products& products : pass.products) {
      products.add(over_stored(*pass.products_kernel.kernel, chunk.count, chunk, products.slot()),
                   chunk.count, *states_, totals.sums, totals.side);
    }
    if (pass.asked == Asked::gradient) sum_levels(pass, chunk, totals);
    for (std::size_t k = 0; pass.asked > Asked::hessian && k < pass.plan.slots; ++k) {
      states_->flush();
      download(*stored_, k * pass.chunk,
               {totals.rows + k * rows_ + first, ScalarType::f64, chunk.count, {}}, unseen);
    }
  }
  states_->flush();
  coefficients_.reset();
  stored_.reset();
  states_.reset();
}

void Shard::sum_rows(const Pass& pass, Chunk chunk, Totals& totals) {
  const std::size_t words = pass.plan.words;
  const std::size_t share = pass.grouped ? kRowGroup : item_rows(pass.plan);
  std::size_t parts = divided_up(chunk.count, share);
  if (pass.grouped) {
    parts = std::min({parts, groups_for(device().info, words, parts), states_->room() / words});
  }
  Launch launch(*pass.kernel.kernel);
  launch.with(chunk.first + chunk.count).with(chunk.first).with(*design_).with(stride_);
  launch.with(*coefficients_).with(*stored_).with(pass.chunk).with(share);
  for (const auto& levels : factors_) launch.with(*levels);
  for (const vector::Input& input : inputs_) {
    if (input.array != nullptr) launch.with(*input.array);
    if (input.role != ir::Role::vector) launch.with(input.scalar);
  }
  states_->add(launch, parts, pass.grouped ? kRowGroup : 1, parts * words,
               [this, &pass, &totals](const auto& states) { join_rows(pass, states, totals); });
}

void Shard::join_rows(const Pass& pass, const std::vector<double>& states, Totals& totals) const {
  std::vector<double> sums(pass.plan.words);
  for (std::size_t at = 0; at < states.size(); at += sums.size()) {
    totals.add_value(states[at], states[at + 1]);
    for (std::size_t k = kValueWords - 1; k < sums.size(); ++k) sums[k] += states[at + k];
  }
  if (sums[kValueWords - 1] != 0) vector::Services().gather(bit_of(ir::Flag::loop_bound), device());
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

Launch Shard::over_stored(const Executable& kernel, std::size_t count, Chunk chunk,
                          std::size_t slot) const {
  Launch launch(kernel);
  launch.with(count).with(chunk.first).with(*design_).with(stride_).with(*stored_);
  launch.with(slot * pass_->chunk);
  return launch;
}

void Shard::sum_levels(const Pass& pass, Chunk chunk, Totals& totals) {
  for (const Use& use : pass.plan.uses) {
    if (use.by.empty()) continue;
    for (const schedule::Lookup& lookup : model_.predictors[use.by[0]].lookups) {
      const Runs& runs = pass.runs[lookup.factor];
      const std::size_t end = runs.first_run[chunk.first / pass.chunk + 1];
      for (std::size_t first = runs.first_run[chunk.first / pass.chunk]; first < end;
           first += states_->room()) {
        const std::size_t count = std::min(end - first, states_->room());
        Launch launch = over_stored(*pass.runs_kernel.kernel, count, chunk, use.slot.value_or(0));
        launch.with(*runs.bounds).with(first);
        launch.with(runs.order ? *runs.order : *runs.bounds).with(runs.order ? 1.0 : 0.0);
        launch.with(lookup.column ? static_cast<double>(*lookup.column) : -1.0);
        const auto join = [first, &lookup, &runs, &totals](const std::vector<double>& sums) {
          for (std::size_t k = 0; k < sums.size(); ++k) {
            totals.sums[lookup.coefficient + runs.level[first + k]] += sums[k];
          }
        };
        states_->add(launch, divided_up(count, kTileItems), pass.grouped ? kTileItems : 1, count,
                     join);
      }
    }
  }
}

}  // namespace strictgpu::model
