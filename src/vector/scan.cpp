#include "vector/scan.h"

#include <algorithm>
#include <string>

#include "vector/job.h"

namespace strictgpu::vector {

Checked scan(Value& x, Scan kind, Services& services) {
  const Type type = x.type == Type::real || kind == Scan::product ? Type::real : Type::integer;
  Checked result{allocate(*x.device, x.precision, type, x.length)};
  if (x.length == 0) return result;
  Source source(cheap(x, services), type == Type::real);
  Job::run(x, services, [&](Job& job) {
    const Step step = job.step(
        job.form("scan"),
        {{"kind", std::to_string(static_cast<int>(kind))}, {"depth", std::to_string(job.depth())}},
        {&source});
    const std::size_t tile = kGroupSize * job.depth();
    // Over a longer run, a float's error term would have errors of its own.
    const std::size_t share = job.is_grouped()
                                  ? divided_up(x.length, job.filling() * tile) * tile
                                  : std::max<std::size_t>(divided_up(x.length, 32768), 4096);
    const std::size_t parts = divided_up(x.length, share);
    const auto pairs = job.array(result.value->array->type, 2 * parts);
    const auto powers = job.array(ScalarType::i32, parts);
    for (const int stage : {0, 1, 2}) {
      if (stage == 1 && job.is_grouped()) continue;
      job.launch(step, {job.flags(), *result.value->array, *pairs, *powers, x.length, share, stage},
                 stage == 1 ? 1 : parts);
      if (stage == 0 && job.info().is_cpu()) job.wait(0.5);
    }
    result.irregular = (job.take_flags()[0] & kNotFinite) != 0;
  });
  return result;
}

}  // namespace strictgpu::vector
