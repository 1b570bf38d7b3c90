#include "source/plan.h"

#include <algorithm>

namespace strictgpu::source {
namespace {

Users users_of(Width width) {
  return width == Width::f32 ? kSingle : width >= Width::generic ? kGeneric : kDouble;
}

bool is_fixed(Width width) { return width == Width::f32 || width == Width::f64; }

// The width that the text has as a whole, and whether its kernels (or functions) agree on it.
std::pair<Width, bool> prevailing_width(const Outline& outline) {
  for (const int rank : {0, 1, 2}) {
    std::optional<Width> first;
    for (Index i = 0; i < outline.items().size(); ++i) {
      const Item& item = outline.items()[i];
      if (item.width == Width::unknown || !outline.is_device_code(i)) continue;
      if ((rank < 2 && item.body == kNone) || (rank == 0 && !item.is_kernel)) continue;
      if (item.width == Width::templated) return {Width::unknown, false};
      if (first && *first != item.width) return {*first, rank == 2};
      first = item.width;
    }
    if (first) return {*first, true};
  }
  return {Width::unknown, true};
}

class Planner {
 public:
  Planner(const Unit& unit, const Outline& outline, std::optional<Precision> precision)
      : unit_(unit), outline_(outline), items_(outline.items()), precision_(precision) {
    plan_.users.resize(items_.size());
    plan_.unsure.resize(items_.size());
    plan_.idle.resize(items_.size());
  }

  Plan for_kernel(Index kernel) {
    plan_.compiling = true;
    // With no floating type in it, a kernel is compiled with `real` as double.
    const Width width = items_[kernel].width;
    spread({kernel}, width == Width::unknown ? Width::f64 : width);
    return finish({kernel});
  }

  Plan for_text(bool shares_headers) {
    const auto [prevailing, agreed] = prevailing_width(outline_);
    const Width usual = agreed ? prevailing : Width::unknown;
    // Kernels first; then the device code that none of them uses.
    for (const bool kernels : {true, false}) {
      std::vector<std::vector<Index>> roots(static_cast<std::size_t>(Width::templated) + 1);
      for (Index i = 0; i < items_.size(); ++i) {
        const Item& item = items_[i];
        const bool is_kernel = item.is_kernel && item.body != kNone;
        if (kernels ? !is_kernel : plan_.users[i] != 0 || !outline_.is_device_code(i)) continue;
        plan_.idle[i] = !kernels && item.name == kNone;
        const bool is_shared =
            shares_headers && unit_.spots[unit_.words[item.begin].site].inclusion != 0;
        const bool is_own = item.width != Width::unknown &&
                            (is_kernel || is_shared || item.width >= Width::generic || !agreed ||
                             is_apart(i) || (prevailing == Width::generic && item.body != kNone));
        roots[static_cast<std::size_t>(is_own ? item.width : usual)].push_back(i);
      }
      settled_ = plan_.users;
      for (std::size_t i = 0; i < roots.size(); ++i) {
        if (kernels) {
          spread(roots[i], static_cast<Width>(i));
        } else {
          for (const Index root : roots[i]) assign(root, static_cast<Width>(i));
        }
      }
      // In CUDA C++, constants and types are device code only by being used there.
      if (kernels || unit_.dialect != Dialect::cuda) continue;
      settled_ = plan_.users;
      for (std::size_t i = 0; i < roots.size(); ++i) spread(roots[i], static_cast<Width>(i));
    }
    for (Index i = 0; i < items_.size(); ++i) {
      if (plan_.users[i] != 0 && outline_.has_twin(i)) plan_.users[i] = users_of(items_[i].width);
    }
    return finish(outline_.kernels());
  }

 private:
  // One of a pair of overloads, or a specialisation, is never right in the other precision.
  bool is_apart(Index item) const {
    return outline_.has_twin(item) || (items_[item].is_specialised && is_fixed(items_[item].width));
  }

  void assign(Index index, Width width) {
    const Item& item = items_[index];
    // What a template calls has a precision of its own, unless it is a template too.
    if (width == Width::templated && item.width != Width::templated) width = item.width;
    if (width == Width::unknown) plan_.unsure[index] = !precision_;
    if (width < Width::generic && precision_) {
      width = *precision_ == Precision::f32 ? Width::f32 : Width::f64;
    }
    // Doubles are declared; so code that declares none is held to single precision.
    plan_.users[index] |= width == Width::unknown ? kSingle : users_of(width);
  }

  void spread(const std::vector<Index>& roots, Width width) {
    if (roots.empty()) return;
    const Precision own = width == Width::f64 ? Precision::f64 : Precision::f32;
    const std::vector<bool> reached =
        outline_.reach(roots, width >= Width::generic ? unit_.precision : precision_.value_or(own));
    for (Index i = 0; i < items_.size(); ++i) {
      if (reached[i] && (settled_.empty() || settled_[i] == 0)) assign(i, width);
    }
  }

  Plan finish(const std::vector<Index>& kernels) {
    for (Index i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      if (plan_.users[i] != 0 && item.is_specialised && is_fixed(item.width)) {
        plan_.users[i] = users_of(item.width);
      }
    }
    const Width other = precision_ == Precision::f32 ? Width::f64 : Width::f32;
    plan_.converts = precision_ && !kernels.empty() &&
                     std::all_of(kernels.begin(), kernels.end(),
                                 [&](Index kernel) { return items_[kernel].width == other; });
    // An image's pixels are floats, whatever the kernel is.
    for (Index i = 0; plan_.converts && i < unit_.size; ++i) {
      if (unit_.meaning(i).need == &Needs::images) plan_.converts = false;
    }
    return std::move(plan_);
  }

  const Unit& unit_;
  const Outline& outline_;
  const std::vector<Item>& items_;
  std::optional<Precision> precision_;
  std::vector<Users> settled_;  // by an earlier step
  Plan plan_;
};

}  // namespace

Plan make_plan(const Unit& unit, const Outline& outline, std::optional<Precision> precision,
               Index kernel, bool shares_headers) {
  Planner planner(unit, outline, precision);
  return kernel == kNone ? planner.for_text(shares_headers) : planner.for_kernel(kernel);
}

}  // namespace strictgpu::source
