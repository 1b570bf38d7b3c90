#include "vector/margins.h"

#include <algorithm>
#include <string>

#include "vector/job.h"

namespace strictgpu::vector {
namespace {

using std::to_string;

// Beyond this, a float's error term has errors of its own.
constexpr std::size_t kLongestShare = std::size_t{1} << 17;
// A part has at least this many elements, so its state is small beside them.
constexpr std::size_t kShortestShare = 64;
constexpr std::size_t kMostStates = std::size_t{1} << 19;
constexpr std::size_t kMerged = 32;

class Margin {
 public:
  Margin(Job& job, const Value& x, std::size_t rows, bool across,
         const schedule::Reduction& reduction)
      : job_(job),
        source_(x, true, rows),
        reduction_(reduction),
        rows_(rows),
        across_(across),
        all_(across ? rows : x.length / rows),
        length_(x.length / all_),
        width_(job.info().cuts_loops() ? 16
               : across                ? 256
                                       : 64) {
    // Where nothing is loaded, arithmetic is all the cost.
    source_.may_be_quick = job.is_grouped() && x.precision == Precision::f64 &&
                           source_.fusion.first_with(Role::vector) == nullptr;
    const double fitting = job.budget(source_.fusion.cost()) / static_cast<double>(length_);
    batch_ = std::clamp(static_cast<std::size_t>(fitting), std::size_t{1}, all_);
    batch_ = divided_up(all_, divided_up(all_, batch_));
    parts_ = suited_parts();
    if (parts_ > 1) batch_ = std::min(batch_, divided_up(kMostStates, parts_));
  }

  // Calls `finished` behind the launches of each batch, with its size.
  void run(const Array& output, Summary summary, bool na_rm,
           const std::function<void(std::size_t)>& finished) {
    const bool leaves_states = parts_ > 1 || summary == Summary::state;
    pairs = job_.array(job_.real(), leaves_states ? 2 * batch_ * parts_ : 1);
    counts = job_.array(ScalarType::u32, pairs->length);
    const Step fold = job_.step(job_.form("margin"),
                                {{"across", to_string(across_)},
                                 {"width", to_string(width_)},
                                 {"depth", source_.fusion.cost() > 90 ? "1"
                                           : source_.may_be_quick     ? "8"
                                                                      : "4"}},
                                {&source_}, &reduction_);
    for (std::size_t first = 0; first < all_; first += batch_) {
      const std::size_t kept = std::min(batch_, all_ - first);
      const auto given = [&](std::size_t parts, std::size_t left, std::size_t last) {
        const Summary what = left == 1 ? summary : Summary::state;
        return std::vector<Given>{
            job_.flags(),           output, *pairs, *counts, first, kept, length_, parts,
            static_cast<int>(what), na_rm,  last};
      };
      job_.launch(fold, given(parts_, parts_, rows_),
                  job_.is_grouped() ? divided_up(kept * parts_, kGroupSize)
                                    : divided_up(kept, across_ ? width_ : 1) * parts_);
      for (std::size_t parts = parts_; parts > 1; parts = divided_up(parts, kMerged)) {
        const std::size_t fewer = divided_up(parts, kMerged);
        job_.launch_each(job_.step("margin_merge", {}, {}, &reduction_), given(parts, fewer, fewer),
                         kept * fewer);
      }
      finished(kept);
      if (first + kept < all_)
        job_.wait(static_cast<double>(first + kept) / static_cast<double>(all_));
    }
  }

  std::unique_ptr<Array> pairs, counts;

 private:
  std::size_t suited_parts() const {
    const std::size_t most = std::max<std::size_t>(length_ / kShortestShare, 1);
    if (job_.is_grouped()) {
      // Down a column, a warp should read neighbours.
      const std::size_t wanted =
          std::max<std::size_t>(job_.filling() * kGroupSize / batch_, across_ ? 1 : 32);
      return std::max(std::min(wanted, most), divided_up(length_, kLongestShare));
    }
    const std::size_t run = job_.run_length();
    if (!across_) return divided_up(length_, run);
    const std::size_t share = job_.info().cuts_loops() ? run / 2 : kLongestShare;
    return std::max(std::min(divided_up(16, divided_up(batch_, width_)), most),
                    divided_up(length_, share));
  }

  Job& job_;
  Source source_;
  const schedule::Reduction& reduction_;
  const std::size_t rows_;
  const bool across_;
  const std::size_t all_, length_;  // how many results there are, and of how many elements each
  const std::size_t width_;         // of a CPU's lanes
  std::size_t batch_, parts_;
};

}  // namespace

Checked margin(const Value& x, std::size_t rows, bool across, Summary summary, bool na_rm,
               Services& services) {
  Checked result{allocate(*x.device, x.precision, Type::real, across ? rows : x.length / rows)};
  Job::run(x, services, [&](Job& job) {
    const auto& reduction =
        schedule::reduction_named(summary == Summary::greatest ? "range" : "sum");
    Margin margin(job, x, rows, across, reduction);
    margin.run(*result.value->array, summary, na_rm, [](std::size_t) {});
    result.irregular = (job.take_flags()[0] & kNotFinite) != 0;
  });
  return result;
}

schedule::Totals margin_totals(const Value& x, std::size_t rows,
                               const schedule::Reduction& reduction, Services& services) {
  schedule::Totals totals;
  Job::run(x, services, [&](Job& job) {
    totals = {reduction.a, reduction.b};
    const auto none = job.array(job.real(), 1);
    Margin margin(job, x, rows, rows < x.length / rows, reduction);
    margin.run(*none, Summary::state, false, [&](std::size_t kept) {
      const std::vector<double> pairs = job.read(*margin.pairs, 2 * kept);
      const std::vector<double> counts = job.read(*margin.counts, 2 * kept);
      for (std::size_t k = 0; k < kept; ++k) {
        reduction.join(totals, pairs[2 * k], pairs[2 * k + 1], false);
        totals.status |= static_cast<unsigned>(counts[2 * k]);
        totals.missing += static_cast<std::size_t>(counts[2 * k + 1]);
      }
    });
    job.take_flags();
  });
  return totals;
}

}  // namespace strictgpu::vector
