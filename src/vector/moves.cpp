#include "vector/moves.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "vector/job.h"

namespace strictgpu::vector {

using std::to_string;

std::shared_ptr<Value> block(Value& x, const Axis& rows, const Axis& columns, Services& services) {
  const Array& from = force(x, services);
  auto result = allocate(*x.device, x.precision, x.type, rows.count * columns.count);
  if (result->length == 0) return result;
  Job::run(x, services, [&](Job& job) {
    render::Blanks blanks = type_blank(x.type);
    blanks.insert({{"is_flat", to_string(columns.count == 1)},
                   {"row_listed", to_string(rows.list != nullptr)},
                   {"column_listed", to_string(columns.list != nullptr)}});
    const auto none = job.array(ScalarType::i32, 1);
    std::vector<Given> given = {*result->array, result->length, from, rows.count};
    for (const Axis* axis : {&rows, &columns}) {
      const Array& list = axis->list != nullptr ? force(*axis->list, services) : *none;
      given.insert(given.end(), {list, axis->first, axis->step, axis->stride});
    }
    job.launch_each(job.step("block", blanks), given, result->length);
    job.wait();
  });
  return result;
}

std::shared_ptr<Value> compact(Value* x, Value& mask, Services& services) {
  check_length(mask.length);
  const Type type = x != nullptr ? x->type : Type::integer;
  auto result = allocate(*mask.device, mask.precision, type, 0);
  if (mask.length == 0) return result;
  if (x != nullptr) force(*x, services);
  Source source(cheap(mask, services));
  Job::run(mask, services, [&](Job& job) {
    const std::size_t together = job.is_grouped() ? kGroupSize / 32 : 1;
    const std::size_t share = job.is_grouped()
                                  ? divided_up(mask.length, job.filling() * together * 256) * 256
                                  : job.run_length();
    const std::size_t groups = divided_up(mask.length, share * together);
    const std::size_t parts = groups * together;
    const auto counts = job.array(ScalarType::u32, parts + 1);
    const auto launch = [&](bool stores) {
      const Step step = job.step(job.form("compact"),
                                 {{"X", render::c_type(type)},
                                  {"X_NA", type == Type::real ? "sg_na()" : "SG_R_NA_INT"},
                                  {"positions", to_string(x == nullptr)},
                                  {"stores", to_string(stores && job.is_grouped())}},
                                 {&source});
      const Array& from = x != nullptr ? *x->array : *result->array;
      job.launch(
          step,
          {job.flags(), *result->array, *counts, from, from.length, mask.length, share, stores},
          groups);
    };
    launch(false);
    std::vector<double> starts = job.read(*counts, parts);
    starts.insert(starts.begin(), 0);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    result = job.value(type, static_cast<std::size_t>(starts.back()));
    job.write(starts, *counts);
    if (result->length > 0) launch(true);
    job.take_flags();
  });
  return result;
}

std::shared_ptr<Value> assign(Value& x, Value& at, Value& values, Services& services) {
  for (Value* input : {&x, &at, &values}) force(*input, services);
  auto result = allocate(*x.device, x.precision, x.type, x.length);
  Job::run(x, services, [&](Job& job) {
    const auto lasts = job.array(ScalarType::i32, x.length);
    job.clear(*lasts);
    for (const bool stores : {false, true}) {
      const Step step =
          job.step("assign", {{"T", render::c_type(x.type)}, {"stores", to_string(stores)}});
      const std::size_t count = stores ? x.length : at.length;
      job.launch_each(
          step, {*result->array, count, *x.array, *lasts, *at.array, *values.array, values.length},
          count);
    }
    job.wait();
  });
  return result;
}

std::shared_ptr<Value> search(Value& x, Value& edges, bool below, Services& services) {
  for (Value* input : {&x, &edges}) force(*input, services);
  auto result = allocate(*x.device, x.precision, Type::integer, x.length);
  Job::run(x, services, [&](Job& job) {
    job.launch_each(job.step("search", type_blank(x.type)),
                    {*result->array, x.length, *x.array, *edges.array, edges.length, below},
                    x.length);
    job.wait();
  });
  return result;
}

std::shared_ptr<Value> ranks(Value& x, Value& order, Ties ties, Services& services) {
  for (Value* input : {&x, &order}) force(*input, services);
  const Type type = ties == Ties::mean ? Type::real : Type::integer;
  auto result = allocate(*x.device, x.precision, type, x.length);
  Job::run(x, services, [&](Job& job) {
    render::Blanks blanks = type_blank(x.type);
    blanks.insert({{"R", render::c_type(type)}, {"is_mean", to_string(ties == Ties::mean)}});
    job.launch_each(job.step("ranks", blanks),
                    {*result->array, x.length, *x.array, *order.array, static_cast<int>(ties)},
                    x.length);
    job.wait();
  });
  return result;
}

}  // namespace strictgpu::vector
