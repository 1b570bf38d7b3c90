#include "vector/groups.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "vector/job.h"
#include "vector/reduce.h"

namespace strictgpu::vector {
namespace {

constexpr int kPowerBias = 2048;

bool has_wide_atomics(const DeviceInfo& info) {
  return info.can.toolchain != Toolchain::opencl ||
         info.extensions.find("cl_khr_int64_base_atomics") != std::string::npos;
}

// A power of two that is likely to be above the values, by the first of them.
int top_of(Value& x, Services& services) {
  if (x.type != Type::real) return 32;
  Value sample{x.device,
               x.precision,
               x.type,
               std::min<std::size_t>(x.length, 65536),
               nullptr,
               true,
               Operation::identity(),
               {{x.type, Role::vector, 0, {std::shared_ptr<Value>(), &x}}}};
  const auto ends = reduce(sample, schedule::reduction_named("range"), 1, services).at(0);
  const double size = std::max(-ends.a, ends.b);
  return size > 0 ? std::min(std::ilogb(size), 1022) + 2 : 0;
}

class Groups {
 public:
  Groups(Job& job, Value& x, const Value& codes, int least, std::size_t slots)
      : job_(job),
        codes_(codes),
        least_(least),
        counts_(x.type == Type::logical),
        slots_(slots),
        // A limb holds 2^31 digits, and the limbs' offsets are words.
        is_exact_(job.is_grouped() && has_wide_atomics(job.info()) &&
                  codes.length <= std::numeric_limits<int>::max() && slots < std::size_t{1} << 29),
        source_(is_exact_ ? cheap(x, job.services) : x),
        top_(is_exact_ ? top_of(x, job.services) : 0),
        room_(job.depth() > 8 ? 1280 : 768) {
    const std::size_t most = job.info().is_cpu() ? 64 : 64 * job.info().compute_units;
    if (!is_exact_)
      parts_ =
          std::clamp<std::size_t>(codes.length / std::max<std::size_t>(32 * slots, 4096), 1, most);
    pairs_ = job.array(job.real(), 2 * parts_ * slots);
    marks_ = job.array(ScalarType::u32, parts_ * slots);
    if (!is_exact_) return;
    copies_ = std::clamp<std::size_t>(65536 / slots, 1, 16);
    limbs_ = job.array(ScalarType::u64, 4 * copies_ * slots);
    job.clear(*limbs_);
  }

  // Returns the first flag.
  unsigned sum_column(std::size_t column, const Value& sums, const Value& present, bool na_rm) {
    const std::size_t offset = column * codes_.length;
    const Step joining = job_.step("group_sums", type_blank(sums.type));
    const auto join = [&] {
      job_.launch_each(joining,
                       {job_.flags(), *sums.array, *present.array, *pairs_, *marks_, slots_, parts_,
                        column * slots_, na_rm},
                       slots_);
      return job_.take_flags();
    };
    job_.clear(*pairs_);
    job_.clear(*marks_);
    if (!is_exact_) {
      add_in_tables(offset);
      return join()[0];
    }
    const auto round = [&](int top) {
      add_digits(offset, top, false);
      job_.launch_each(job_.step("group_limbs", {}),
                       {*pairs_, *marks_, *limbs_, slots_, copies_, top}, slots_);
      return join();
    };
    // Most data fits the first 128 bits. Each later round takes those below.
    auto flags = round(top_);
    const int highest = static_cast<int>(flags[2]) - kPowerBias;
    if (flags[2] > 0) {
      // The guess was too low.
      job_.clear(*pairs_);
      flags = round(top_ = highest);
    }
    while (flags[1] > 0) flags = round(static_cast<int>(flags[1]) - kPowerBias);
    if ((flags[0] & kGroupAbsent) == 0 || slots_ <= room_) return flags[0];
    add_digits(offset, top_, true);
    return join()[0];
  }

 private:
  void add_in_tables(std::size_t offset) {
    const Step step = job_.step("group_tables", {{"counts", std::to_string(counts_)}}, {&source_});
    const std::size_t count = codes_.length;
    const auto fitting = static_cast<std::size_t>(job_.budget(source_.fusion.cost())) / parts_ + 1;
    const std::size_t share =
        std::min(divided_up(count, parts_), job_.info().cuts_loops() ? job_.run_length() : fitting);
    for (std::size_t first = 0; first < count; first += share * parts_) {
      if (first > 0) job_.wait(static_cast<double>(first) / static_cast<double>(count));
      job_.launch(step,
                  {job_.flags(), *pairs_, *marks_, *codes_.array, least_, slots_, offset, first,
                   count, share},
                  parts_, 1);
    }
  }

  void add_digits(std::size_t offset, int top, bool only_marks) {
    const bool is_near = slots_ <= room_;
    std::size_t spread = is_near || only_marks ? 1 : 0;
    while (is_near && spread < 32 && 2 * spread * slots_ <= room_) spread *= 2;
    const Step step = job_.step(is_near ? "group_near" : "group_far",
                                {{"room", std::to_string(room_)}}, {&source_});
    job_.launch(step,
                {job_.flags(), *limbs_, *marks_, *codes_.array, least_, slots_, offset,
                 codes_.length, copies_, top, spread},
                std::min(job_.filling(), divided_up(codes_.length, std::size_t{16} * kGroupSize)));
  }

  Job& job_;
  const Value& codes_;
  const int least_;
  const bool counts_;
  const std::size_t slots_;
  const bool is_exact_;
  Source source_;
  int top_;
  const std::size_t room_;  // for slots in local memory
  std::size_t parts_ = 1, copies_ = 1;
  std::unique_ptr<Array> pairs_, marks_, limbs_;
};

}  // namespace

GroupSums group_sums(Value& x, Value& codes, int least, std::size_t slots, bool na_rm,
                     Services& services) {
  check_length(x.length);
  force(codes, services);
  const std::size_t columns = x.length / codes.length;
  const Type type = std::max(x.type, Type::integer);
  GroupSums result{{allocate(*x.device, x.precision, type, slots * columns)},
                   allocate(*x.device, x.precision, Type::logical, slots)};
  unsigned flags = 0;
  Job::run(x, services, [&](Job& job) {
    Groups groups(job, x, codes, least, slots);
    for (std::size_t column = 0; column < columns; ++column) {
      if (column > 0) job.wait(static_cast<double>(column) / static_cast<double>(columns));
      flags |= groups.sum_column(column, *result.sums.value, *result.present, na_rm);
    }
  });
  result.sums.irregular = (flags & kNotFinite) != 0;
  if ((flags & kGroupAbsent) == 0) result.present.reset();
  return result;
}

}  // namespace strictgpu::vector
