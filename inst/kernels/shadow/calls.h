// Calls of built-in and library functions in a shadowed kernel. `exp(x)` is written
// `SG_SHADOWED(function, site, op, exp)(x)`. The first argument names one of the ways below, and
// src/explain/calls.cpp has the table that chooses it. `f` is the function on plain numbers.

#define SG_SHADOWED(way, site, op, name) \
  sg_shadow::call<sg_shadow::way>(       \
      site, op, [](auto... sg_x) -> decltype(name(sg_x...)) { return name(sg_x...); })

namespace sg_shadow {

template <typename Way, typename F>
struct caller {
  int site, op;
  F f;
  template <typename... A>
  constexpr auto operator()(A... a) const {
    return Way::run(site, op, f, a...);
  }
};

template <typename Way, typename F>
constexpr caller<Way, F> call(int site, int op, F f) {
  return {site, op, f};
}

// An operation that has a shadow.
struct function {
  template <typename F, typename... A>
  static constexpr auto run(int site, int op, F f, A... a) {
    typedef decltype(f(value(a)...)) T;
    if constexpr (is_native<T>) {
      if (op == narrow) return number<T>(recorded(op, site, f(value(a)...), held(a)...));
      return number<T>(recorded(op, site, f(value(a)...), converted<T>(a, site)...));
    } else {
      return f(a...);
    }
  }
};

// The same, where the user has overloads of the name too.
struct overloaded {
  template <typename F, typename... A>
  static auto choose(int, int, int, F f, A... a) -> decltype(f(a...)) {
    return f(a...);
  }
  template <typename F, typename... A>
  static auto choose(long, int site, int op, F f, A... a) {
    return function::run(site, op, f, a...);
  }
  template <typename F, typename... A>
  static auto run(int site, int op, F f, A... a) {
    return choose(0, site, op, f, a...);
  }
};

// Of some arguments, the one whose shadow is furthest from it.
struct furthest {
  double box = 0, distance = -1;
  template <typename T>
  void see(T x) {
    if constexpr (is_real<T>) {
      const double is = value(x), should = ideal(x);
      const bool agrees = is == should || (is != is && should != should);
      double apart = agrees ? 0 : __builtin_fabs(is / should - 1);
      if (!(apart < 1)) apart = 1;
      if (held(x) != held(x) && apart == 0) apart = 1e-300;
      if (apart > distance) box = held(x), distance = apart;
    }
  }
  bool differs() const { return distance > 1e-300; }
};

template <typename... A>
furthest furthest_of(A... a) {
  furthest found;
  (found.see(a), ...);
  return found;
}

// Any function, taken to be accurate. If it gives no real number, or has an effect, then it is a
// decision like a branch.
struct primitive {
  template <typename F, typename... A>
  static auto run(int site, int op, F f, A... a) {
    typedef decltype(f(value(a)...)) T;
    const furthest worst = furthest_of(a...);
    if constexpr (is_native<T> && !(is_pointer<A> || ...)) {
      return number<T>(recorded(op, site, f(value(a)...), worst.box, f(ideal(a)...), NAN));
    } else {
      bool differs = worst.differs();
      if constexpr (!same<T, void> && is_whole<T> && !(is_pointer<A> || ...)) {
        differs = differs && f(value(a)...) != f(ideal(a)...);
      }
      return differs && tape()->diverges(worst.box) ? f(ideal(a)...) : f(value(a)...);
    }
  }
};

// The library's d, p and q functions. Their flags come last, and give what rounding would hide.
struct distribution {
  template <typename F, typename X, typename... A>
  static auto run(int site, int op, F f, X x, A... a) {
    typedef decltype(f(value(x), value(a)...)) T;
    const bool log = last(a...) != 0;
    T corrected = f(ideal(x), ideal(a)...);
    double logarithm = NAN;
    const T least = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022;
    if (log || !tape()) {
    } else if (op == quantile) {
      if (held(x) != held(x) && ideal(x) > 0.5f) {
        corrected = reflagged(f, true, 0, (T)tape()->ideal(held(x), true), a...);
      }
    } else if (op == probability && corrected > 0.5f) {
      logarithm = reflagged(f, true, 1, ideal(x), a...);
    } else if (corrected < least || corrected == (T)INFINITY) {
      logarithm = reflagged(f, false, 1, ideal(x), a...);
    }
    const T result = f(value(x), value(a)...);
    return number<T>(recorded(op, site, result, furthest_of(x, a...).box, corrected, logarithm));
  }

  template <typename A>
  static int last(A a) {
    return a;
  }
  template <typename A, typename... Rest>
  static int last(A, Rest... rest) {
    return last(rest...);
  }

  // `f` at the shadows, with that flag for the logarithm, and perhaps for the other tail.
  template <typename F, typename X, typename A, typename... Rest>
  static auto reflagged(F f, bool other_tail, int log, X x, A a, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
      return f(x, log);
    } else {
      auto given = ideal(a);
      if constexpr (sizeof...(Rest) == 1 && is_whole<A>) given = other_tail ? !given : given;
      return reflagged([=](X first, auto... later) { return f(first, given, later...); },
                       other_tail, log, x, rest...);
    }
  }
};

// Functions that the prelude defines by a formula, which is shadowed step by step.
#define SG_FORMULA(name, parameters, ...)                   \
  struct name {                                             \
    template <typename F, typename... A>                    \
    static constexpr auto run(int site, int, F f, A... a) { \
      if constexpr ((is_real<A> || ...)) {                  \
        return [=] parameters { __VA_ARGS__; }(a...);       \
      } else {                                              \
        return f(a...);                                     \
      }                                                     \
    }                                                       \
  };

// clang-format off
SG_FORMULA(identity, (auto x), return x)
SG_FORMULA(choose_first, (int c, auto x, auto y), return c ? arm{} = x : arm{} = y)
SG_FORMULA(choose_last, (auto x, auto y, long long c), return c ? arm{} = y : arm{} = x)
SG_FORMULA(multiply_add, (auto x, auto y, auto z), return x * at{site} * y + at{site} + z)
SG_FORMULA(reciprocal, (auto x), return 1 / at{site} / x)
SG_FORMULA(distance, (auto x, auto y), const auto d = x - at{site} - y; return d < 0 ? -d : d)
SG_FORMULA(mix, (auto x, auto y, auto t), return x + at{site} + (y - at{site} - x) * at{site} * t)
SG_FORMULA(clamp, (auto x, auto low, auto high),
  typedef decltype(f(value(x), value(low), value(high))) T;
  const T result = f(value(x), value(low), value(high));
  const T raised = f(value(x), value(low), (T)INFINITY);
  const T box = recorded(maximum, site, raised, converted<T>(x), converted<T>(low));
  return number<T>(recorded(minimum, site, result, box, converted<T>(high))))
SG_FORMULA(saturate, (auto x),
  const float box = recorded(maximum, site, __builtin_fmaxf(value(x), 0), converted<float>(x), 0);
  return f32(recorded(minimum, site, f(value(x)), box, 1)))
SG_FORMULA(split_exponent, (auto x, int* exponent),
  const auto fraction = f(value(x), exponent);
  return number<decltype(f(value(x), exponent))>(recorded(scale, site, fraction, held(x), -*exponent)))
SG_FORMULA(split_whole, (auto x, auto* whole),
  decltype(held(*whole)) is, should;
  const auto fraction = f(value(x), &is);
  f(ideal(x), &should);
  *whole = recorded(stepped, site, is, held(x), should, NAN);
  return number<decltype(is)>(recorded(subtract, site, fraction, held(x), held(*whole))))
SG_FORMULA(sine_and_cosine, (auto x, auto* first, auto*... second),
  decltype(held(*first)) s, c;
  if constexpr (sizeof...(second) == 0) {
    s = f(value(x), &c);
    *first = recorded(cosine, site, c, held(x));
    return number<decltype(s)>(recorded(sine, site, s, held(x)));
  } else {
    f(value(x), &s, &c);
    *first = recorded(sine, site, s, held(x));
    ((*second = recorded(cosine, site, c, held(x))), ...);
  })
// clang-format on
#undef SG_FORMULA

// Stands for cooperative_groups::plus.
template <int site, typename T>
struct plus {
  T operator()(T x, T y) const { return x + at{site} + y; }
};

// A shadowed kernel runs on one thread.
struct atomic_add {
  template <typename F, typename T, typename X>
  static T run(int site, int, F f, T* place, X x) {
    if constexpr (is_number<T>) {
      const T before = *place;
      *place = before + at{site} + T(converted<decltype(held(before))>(x, site));
      return before;
    } else {
      return f(place, x);
    }
  }
};

}  // namespace sg_shadow
