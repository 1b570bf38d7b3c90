#include "vector/sort.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "core/pace.h"
#include "vector/job.h"

namespace strictgpu::vector {
namespace {

using std::to_string;

unsigned key_bits(const Value& x) {
  return 8 * static_cast<unsigned>(size_of(storage_of(x.type, x.precision)));
}

// The passes of one sort, each by a byte, and the counts that they need.
class Passes {
 public:
  Passes(Job& job, std::size_t count, render::Blanks blanks)
      : job_(job),
        count_(count),
        tile_(kGroupSize * job.depth()),
        share_(job.is_grouped() ? divided_up(count, divided_up(job.filling(), 3) * tile_) * tile_
                                : std::max(job.run_length(), divided_up(count, 8192))),
        parts_(divided_up(count, share_)),
        counts_(job.array(ScalarType::u32, 256 * (parts_ + 2))),
        tiles_(job.array(ScalarType::u32, job.is_grouped() ? 256 * divided_up(count, tile_) : 1)) {
    blanks["depth"] = to_string(job.depth());
    moving_ = job.step(job.form("sort"), blanks);
    counting_ = job.is_grouped() ? job.step("count_groups", blanks) : moving_;
    offsets_ = job.step("offsets", {});
  }

  // `at` has the positions that go with `from`; without it they are 1, 2 and so on.
  void run(const Array& from, const Array* at, const Array& to, const Array& to_at,
           unsigned shift) {
    std::vector<Given> given = {to,
                                to_at,
                                from,
                                at != nullptr ? *at : to_at,
                                at != nullptr,
                                *counts_,
                                *tiles_,
                                count_,
                                share_,
                                parts_,
                                shift,
                                false};
    const double done = (shift + 8) / 72.0;
    launch(counting_, given, parts_, done);
    const std::size_t together = job_.is_grouped() ? 32 : 1;
    for (const int stage : {0, 1}) {
      job_.launch(offsets_, {*counts_, parts_, stage}, 256 / together, together);
    }
    given.back() = true;
    launch(moving_, given, job_.is_grouped() ? divided_up(count_, tile_) : parts_, done);
    // Waiting costs a GPU time, so it is left alone until it has had a piece's worth of work.
    moved_ += static_cast<double>(count_);
    if (job_.info().is_cpu() || moved_ >= job_.budget(kMoveCost)) {
      moved_ = 0;
      job_.wait(done);
    }
  }

 private:
  // A CPU takes seconds over a long vector, so there an interrupt may come between some parts.
  void launch(const Step& step, const std::vector<Given>& given, std::size_t groups, double done) {
    const std::size_t piece = 4 * kCostlyGroup * cpu_threads(job_.info());
    if (job_.is_grouped() || !job_.info().is_cpu() || count_ <= kUncut || groups <= piece) {
      return job_.launch(step, given, groups);
    }
    for (std::size_t first = 0; first < groups; first += piece) {
      job_.launch_items(step, given, {first, std::min(piece, groups - first)});
      job_.wait(done);
    }
  }

  static constexpr std::size_t kUncut = std::size_t{1} << 23;
  static constexpr double kMoveCost = 256;

  Job& job_;
  const std::size_t count_, tile_, share_, parts_;
  const std::unique_ptr<Array> counts_, tiles_;
  Step counting_, moving_, offsets_;
  double moved_ = 0;  // elements since the last wait
};

struct Survey {
  std::uint64_t differs;  // the bits in which any keys do
  std::size_t missing;

  bool needs(unsigned shift) const { return (differs >> shift & 255) != 0; }
};

// With `words`, those get 32 bits of each key from `shift` on, in the order of `at`.
Survey survey(Job& job, const SortKey& key, bool na_last, const Array& words, bool stores,
              const Array* at = nullptr, unsigned shift = 0) {
  const Value& x = *key.values;
  render::Blanks blanks = type_blank(x.type);
  blanks["stores"] = to_string(stores);
  const Step step = job.step("keys", blanks);
  const std::size_t piece = job.info().is_cpu() ? cpu_threads(job.info()) << 21 : x.length;
  for (std::size_t first = 0; first < x.length; first += piece) {
    if (first > 0) job.wait((shift + 8) / 72.0);
    const std::size_t end = std::min(first + piece, x.length);
    job.launch_each(step,
                    {job.flags(), words, end, *x.array, at != nullptr ? *at : words, at != nullptr,
                     shift, key.decreasing, na_last, first},
                    end - first);
  }
  const auto flags = job.take_flags();
  return {std::uint64_t{flags[2]} << 32 | flags[1], flags[3]};
}

// The way back from sg_r_key_real() and sg_r_key_int(), with missing values last.
double value_of_key(std::uint64_t key, const Value& x) {
  if (x.type != Type::real) return static_cast<double>(key) + 1 + ir::kIntegerNa;
  const std::uint64_t middle = std::uint64_t{1} << (key_bits(x) - 1);
  const std::uint64_t size = key < middle ? middle - key : key - middle;
  const auto word = static_cast<std::uint32_t>(size);
  double wide = 0;
  float narrow = 0;
  std::memcpy(&wide, &size, sizeof wide);
  std::memcpy(&narrow, &word, sizeof narrow);
  return (key < middle ? -1 : 1) * (key_bits(x) == 64 ? wide : static_cast<double>(narrow));
}

// What is known of the key at a rank: its first bits, and its rank among the keys that have them.
struct Target {
  std::uint64_t prefix;
  std::size_t rank;
};

constexpr unsigned kBinBits = 12;
constexpr std::size_t kMostTargets = 32;

// Finds the keys of at most kMostTargets, some bits at a pass.
void narrow(Job& job, const Value& x, Source& source, std::vector<Target>& targets) {
  const Step step = job.step(job.form("select"), {}, {&source});
  const auto bins = job.array(ScalarType::u32, std::size_t{1} << kBinBits);
  const auto listed = job.array(ScalarType::u32, 2 * kMostTargets);
  const std::size_t share = job.info().cuts_loops() ? 1024 : 4 * job.run_length();
  const std::size_t groups =
      job.is_grouped() ? std::min(job.filling(), divided_up(x.length, std::size_t{8} * kGroupSize))
                       : divided_up(x.length, share);
  for (unsigned left = key_bits(x); left > 0;) {
    std::vector<std::uint64_t> prefixes;
    std::vector<double> words;
    for (const Target& target : targets) {
      if (!prefixes.empty() && prefixes.back() == target.prefix) continue;
      prefixes.push_back(target.prefix);
      words.push_back(static_cast<double>(target.prefix & 0xFFFFFFFFU));
      words.push_back(static_cast<double>(target.prefix >> 32));
    }
    unsigned bits = std::min(left, kBinBits);
    while (prefixes.size() << bits > bins->length) --bits;
    left -= bits;
    job.write(words, *listed);
    job.clear(*bins);
    job.launch(step, {job.flags(), *bins, *listed, prefixes.size(), left, bits, x.length, share},
               groups);
    const std::vector<double> counts = job.read(*bins, bins->length);
    for (Target& target : targets) {
      const auto which =
          std::find(prefixes.begin(), prefixes.end(), target.prefix) - prefixes.begin();
      const std::size_t first = static_cast<std::size_t>(which) << bits;
      std::size_t bin = 0;
      for (; static_cast<double>(target.rank) >= counts.at(first + bin); ++bin) {
        target.rank -= static_cast<std::size_t>(counts[first + bin]);
      }
      target.prefix = target.prefix << bits | bin;
    }
    job.wait(1 - left / 64.0);
  }
  job.take_flags();
}

}  // namespace

Sorted sort(const SortKey& key, bool na_last, Services& services) {
  Value& x = *key.values;
  force(x, services);
  Sorted result{key.values};
  if (x.length == 0) return result;
  Job::run(x, services, [&](Job& job) {
    const auto none = job.array(ScalarType::i32, 1);
    const Survey found = survey(job, key, na_last, *none, false);
    render::Blanks blanks = type_blank(x.type);
    blanks.insert(
        {{"carries", "0"}, {"falls", to_string(key.decreasing)}, {"last", to_string(na_last)}});
    Passes passes(job, x.length, blanks);
    std::shared_ptr<Value> sorted, spare;
    for (unsigned shift = 0; shift < key_bits(x); shift += 8) {
      if (!found.needs(shift)) continue;
      if (spare == nullptr) spare = job.value(x.type, x.length);
      passes.run(sorted != nullptr ? *sorted->array : *x.array, nullptr, *spare->array, *none,
                 shift);
      std::swap(sorted, spare);
    }
    job.wait();
    result = {sorted != nullptr ? sorted : key.values, found.missing};
  });
  return result;
}

Sorted order(const std::vector<SortKey>& keys, bool na_last, Services& services) {
  const Value& first = *keys.at(0).values;
  for (const SortKey& key : keys) force(*key.values, services);
  Sorted result;
  if (first.length == 0) return result;
  Job::run(first, services, [&](Job& job) {
    Passes passes(job, first.length,
                  {{"T", "int"}, {"carries", "1"}, {"falls", "0"}, {"last", "0"}});
    auto words = job.array(ScalarType::i32, first.length);
    auto spare_words = job.array(ScalarType::i32, first.length);
    std::shared_ptr<Value> at, spare;
    const auto listed = [&] { return at != nullptr ? at->array.get() : nullptr; };
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
      for (unsigned word = 0; word < key_bits(*key->values); word += 32) {
        const Survey found = survey(job, *key, na_last, *words, true, listed(), word);
        result.missing = found.missing;
        for (unsigned shift = 0; shift < 32; shift += 8) {
          if (!found.needs(word + shift)) continue;
          if (spare == nullptr) spare = job.value(Type::integer, first.length);
          passes.run(*words, listed(), *spare_words, *spare->array, shift);
          std::swap(words, spare_words);
          std::swap(at, spare);
        }
      }
    }
    job.wait();
    result.value = at;
  });
  return result;
}

std::vector<double> select(Value& x, const std::vector<std::size_t>& ranks, Services& services) {
  check_length(x.length);
  Source source(cheap(x, services));
  std::vector<double> values;
  Job::run(x, services, [&](Job& job) {
    for (std::size_t first = 0; first < ranks.size(); first += kMostTargets) {
      std::vector<Target> targets;
      for (std::size_t k = first; k < std::min(first + kMostTargets, ranks.size()); ++k) {
        targets.push_back({0, ranks[k]});
      }
      narrow(job, x, source, targets);
      for (const Target& target : targets) values.push_back(value_of_key(target.prefix, x));
    }
  });
  return values;
}

}  // namespace strictgpu::vector
