#include "vector/products.h"

#include <algorithm>

#include "vector/job.h"
#include "vector/margins.h"

namespace strictgpu::vector {
namespace {

using std::to_string;

// Up to this many rows or columns, a result is thin.
constexpr std::size_t kThin = 64;

struct Sizes {
  std::size_t rows, inner, columns;
};

render::Blanks lane_blanks(const Job& job, std::size_t width) {
  return {{"width", to_string(width)}, {"Index", job.is_grouped() ? "uint" : "size_t"}};
}

std::size_t lane_width(const Job& job) {
  return job.is_grouped() || job.info().cuts_loops() ? 1 : 64;
}

void apply(Job& job, Value& left, const Factor& right, Sizes sizes, const Array& product) {
  Source source(sizes.columns > 8 ? cheap(left, job.services) : left, true, sizes.rows);
  const Array& times = force(*right.values, job.services);
  const std::size_t width = lane_width(job);
  const std::size_t depth = sizes.columns == 1 ? 1 : sizes.columns <= 4 ? 4 : 8;
  render::Blanks blanks = lane_blanks(job, width);
  blanks["depth"] = to_string(depth);
  const Step step = job.step("apply", blanks, {&source});
  // Sums are taken in pieces, which keeps their errors small.
  const std::size_t piece = std::min<std::size_t>(sizes.inner, 1024);
  const double fitting = job.budget(source.fusion.cost()) / static_cast<double>(sizes.rows * piece);
  const std::size_t batch = depth * static_cast<std::size_t>(std::clamp(fitting, 1.0, 1024.0));
  for (std::size_t first = 0; first < sizes.columns; first += batch) {
    const std::size_t items =
        divided_up(sizes.rows, width) * divided_up(std::min(batch, sizes.columns - first), depth);
    for (std::size_t begin = 0; begin < sizes.inner; begin += piece) {
      job.launch(step,
                 {job.flags(), product, sizes.rows, sizes.columns, begin,
                  std::min(begin + piece, sizes.inner), times, right.turned ? sizes.columns : 1,
                  right.turned ? 1 : sizes.inner, first, items},
                 job.is_grouped() ? divided_up(items, kGroupSize) : items);
      if (piece < sizes.inner || batch < sizes.columns) {
        job.wait(static_cast<double>(first + 1) / static_cast<double>(sizes.columns));
      }
    }
  }
  job.take_flags();
}

// Leaves a product for each part of the rows.
std::shared_ptr<Value> cross(Job& job, Value& left, Value& right, Sizes sizes) {
  if (sizes.columns > 4) cheap(left, job.services);
  if (sizes.rows > 4) cheap(right, job.services);
  Source first(left, true, sizes.inner), second(right, true, sizes.inner);
  const std::size_t tiles = divided_up(sizes.rows, 4) * divided_up(sizes.columns, 4);
  // The parts' products are then at most a thirtieth of the larger matrix.
  const std::size_t shortest = 32 * std::min(sizes.rows, sizes.columns);
  std::size_t share = job.info().cuts_loops() ? 1024 : std::max<std::size_t>(shortest, 2048);
  if (job.is_grouped()) {
    const std::size_t wanted = divided_up(job.filling() * kGroupSize / 4, tiles * 32) * 32;
    share = std::max(shortest, std::min<std::size_t>(divided_up(sizes.inner, wanted), 16384));
  }
  std::size_t parts = divided_up(sizes.inner, share);
  if (job.is_grouped() && parts > 32) parts = divided_up(parts, 32) * 32;
  render::Blanks blanks = lane_blanks(job, lane_width(job));
  blanks["spread"] = to_string(job.is_grouped());
  const Step step = job.step("cross", blanks, {&first, &second});
  auto products = job.value(Type::real, sizes.rows * sizes.columns * parts);
  const std::size_t items = tiles * parts;
  const double cost = 16 + 4 * (first.fusion.cost() + second.fusion.cost());
  const auto fitting = static_cast<std::size_t>(job.budget(cost) / static_cast<double>(share));
  const std::size_t batch = divided_up(fitting + 1, kGroupSize) * kGroupSize;
  for (std::size_t done = 0; done < items; done += batch) {
    if (done > 0) job.wait(static_cast<double>(done) / static_cast<double>(items));
    job.launch(step,
               {job.flags(), *products->array, sizes.inner, sizes.rows, sizes.columns, parts, share,
                done, items},
               divided_up(std::min(batch, items - done), job.is_grouped() ? kGroupSize : 1));
  }
  job.take_flags();
  return products;
}

}  // namespace

std::shared_ptr<Value> multiply(const Factor& left, const Factor& right, std::size_t inner,
                                const std::vector<std::string>& libraries, Services& services) {
  const Value& place = *left.values;
  const Sizes sizes{place.length / inner, inner, right.values->length / inner};
  const auto room = [&] {
    return allocate(*place.device, place.precision, Type::real, sizes.rows * sizes.columns);
  };
  std::shared_ptr<Value> result;
  if (!libraries.empty() && std::min(sizes.rows, sizes.columns) > kThin) {
    result = room();
    const Product product{force(*left.values, services).buffer(),
                          force(*right.values, services).buffer(),
                          result->array->buffer(),
                          sizes.rows,
                          inner,
                          sizes.columns,
                          left.turned,
                          right.turned,
                          place.precision == Precision::f64,
                          libraries};
    bool done = false;
    with_slot(*place.device, [&](Slot& slot) { done = slot.queue().multiply(product); });
    if (done) return result;
    result.reset();
  }
  Job::run(place, services, [&](Job& job) {
    result = left.turned ? cross(job, *left.values, *right.values, sizes) : room();
    if (!left.turned) apply(job, *left.values, right, sizes, *result->array);
  });
  const std::size_t size = sizes.rows * sizes.columns;
  if (result->length == size) return result;
  return margin(*result, size, true, Summary::sum, false, services).value;
}

}  // namespace strictgpu::vector
