// What stands for float and double in a kernel that gpu_explain() runs. Each operation is done as
// the kernel would do it, and is told to src/explain/tape.cpp, which works out its shadow.
// src/explain/instrument.cpp writes the marks that say where each operation stands.

namespace sg_shadow {

// The start of Op in src/explain/node.h.
// clang-format off
enum op {
  add, subtract, multiply, divide, negate, widen, narrow, minimum, maximum, scale, sine, cosine,
  stepped, smooth, density, probability, quantile
};
// clang-format on

// Numbers go to and fro as boxes (see node.h), or as themselves if they are exact.
struct hooks {
  size_t unit, item;
  bool stop;
  double (*record)(int op, int site, bool single, double value, double a, double b, double c);
  double (*value)(double x);                   // what the kernel computed
  double (*ideal)(double x, bool complement);  // its shadow, or 1 less that
  bool (*compare)(int relation, double a, double b, bool outcome, bool single);
  bool (*diverges)(double x);  // says that x's shadow decides otherwise; true if that is to hold
  int (*place)(const char* file, int line);
};

static thread_local size_t element = ~(size_t)0;

#undef SG_EACH
#define SG_EACH(i, first, count)                             \
  for (size_t i = get_global_id(0) == 0 ? (first) : (count); \
       sg_shadow::element = i < (count) ? i : ~(size_t)0, i < (count); ++i)

// Null while the kernel's constants are being made, before any launch.
static __attribute__((noinline)) hooks* tape() {
  static hooks* found;
  if (sg_launch.observe == nullptr) return nullptr;
  const double none[3] = {};
  if (found == nullptr) found = (hooks*)(size_t)sg_launch.observe("(tape)", none, 0, 0);
  found->unit = found->item = 0;
  for (int d = 2; d >= 0; --d) {
    found->item = found->item * sg_launch.global[d] + sg_id[d];
    found->unit =
        found->unit * (sg_launch.global[d] / sg_launch.local[d]) + sg_id[d] / sg_launch.local[d];
  }
  if (element != ~(size_t)0) found->unit = found->item = element;
  if (found->stop) __builtin_trap();
  return found;
}

template <bool>
struct only {};
template <>
struct only<true> {
  typedef int type;
};
#define SG_ONLY(...) typename sg_shadow::only<(__VA_ARGS__)>::type = 0

template <typename A, typename B>
constexpr bool same = false;
template <typename A>
constexpr bool same<A, A> = true;

template <typename T, bool Arm = false>
struct number;

template <typename T>
constexpr bool is_number = false;
template <typename T, bool Arm>
constexpr bool is_number<number<T, Arm>> = true;
template <typename T>
constexpr bool is_pointer = false;
template <typename T>
constexpr bool is_pointer<T*> = true;
template <typename T>
constexpr bool is_native = same<T, float> || same<T, double>;
template <typename T>
constexpr bool is_real = is_native<T> || is_number<T>;
template <typename T>
constexpr bool is_whole = !is_native<T> && !is_pointer<T> && !__is_class(T) && !__is_union(T) &&
                          !same<T, decltype(nullptr)> && !same<T, long double>;
template <typename T>
constexpr bool is_scalar = is_real<T> || is_whole<T>;

// A box, or the thing itself.
template <typename T>
constexpr auto held(T x) {
  if constexpr (is_number<T>) {
    return x.sg_bits;
  } else {
    return x;
  }
}

template <typename T>
constexpr auto value(T x) {
  if constexpr (is_number<T>) {
    if (x.sg_bits == x.sg_bits || __builtin_is_constant_evaluated()) return x.sg_bits;
    return tape() ? (decltype(x.sg_bits))tape()->value(x.sg_bits) : x.sg_bits;
  } else {
    return x;
  }
}

template <typename T>
auto ideal(T x) {
  if constexpr (is_number<T>) {
    if (x.sg_bits == x.sg_bits || !tape()) return x.sg_bits;
    return (decltype(x.sg_bits))tape()->ideal(x.sg_bits, false);
  } else {
    return x;
  }
}

template <typename T>
constexpr T recorded(int op, int site, T result, double a, double b = 0, double c = 0) {
  if (__builtin_is_constant_evaluated() || !tape()) return result;
  return (T)tape()->record(op, site, sizeof(T) == 4, result, a, b, c);
}

template <typename T, typename From>
constexpr bool may_round = is_whole<From> && sizeof(From) >= 4 && sizeof(T) == 4;

// The box of x as a T.
template <typename T, typename From>
constexpr T converted(From x, int site = 0) {
  if constexpr (is_number<From> && !same<T, decltype(held(x))>) {
    return recorded(sizeof(T) == 4 ? narrow : widen, site, (T)value(x), held(x));
  } else if constexpr (may_round<T, From>) {
    return (double)(T)x == (double)x ? (T)x : recorded(narrow, site, (T)x, (double)x);
  } else {
    return (T)held(x);
  }
}

constexpr int place(const char* file, int line) {
  return __builtin_is_constant_evaluated() || !tape() ? 0 : tape()->place(file, line);
}

// An Arm is an arm of `?:`. It converts to no integer and to no narrower Arm, so that the two arms
// have one common type.
template <typename T, bool Arm>
struct number {
  T sg_bits;

  number() = default;
  template <typename From, SG_ONLY(is_scalar<From> && !is_number<From>)>
  constexpr number(From x, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : sg_bits(converted<T>(
            x, may_round<T, From> && (double)(T)x != (double)x ? place(file, line) : 0)) {}
  template <typename U, bool Other, SG_ONLY(sizeof(U) <= sizeof(T))>
  constexpr number(number<U, Other> x) : sg_bits(converted<T>(x)) {}
  template <typename U, bool Other, SG_ONLY(sizeof(U) > sizeof(T) && !Arm)>
  constexpr number(number<U, Other> x, const char* file = __builtin_FILE(),
                   int line = __builtin_LINE())
      : sg_bits(converted<T>(x, place(file, line))) {}

  template <typename To>
  constexpr To sg_whole() const {
    if constexpr (same<To, bool>) {
      return *this != 0;
    } else {
      const To whole = (To)value(*this);
      if (__builtin_is_constant_evaluated() || (To)ideal(*this) == whole) return whole;
      return tape()->diverges(sg_bits) ? (To)ideal(*this) : whole;
    }
  }
  template <typename To, SG_ONLY(is_whole<To> && !Arm)>
  constexpr operator To() const {
    return sg_whole<To>();
  }
  template <typename To, SG_ONLY(is_whole<To>&& Arm), typename = void>
  constexpr explicit operator To() const {
    return sg_whole<To>();
  }

  constexpr bool operator!() const { return *this == 0; }
  constexpr number<T> operator+() const { return sg_bits; }
  constexpr number<T> operator-() const {
    return sg_bits == sg_bits ? -sg_bits : recorded(negate, 0, -value(*this), sg_bits);
  }
  constexpr number& operator++() { return *this = *this + 1; }
  constexpr number& operator--() { return *this = *this - 1; }
  constexpr number operator++(int) {
    const number before = *this;
    return ++*this, before;
  }
  constexpr number operator--(int) {
    const number before = *this;
    return --*this, before;
  }
};

typedef number<float> f32;
typedef number<double> f64;

// `a + b` is written `a + at{site} + b`, which keeps its precedence and needs no parser.
template <typename T>
struct left {
  T operand;
  int site;
  template <typename To, SG_ONLY(is_scalar<To>)>
  constexpr operator To() const {
    return operand;
  }
};

// `a += b` is written `a += at{site} += b`. The right side of an assignment is evaluated first.
static thread_local int assignment_site;

struct at {
  int site;
};

#define SG_ARITHMETIC(sign, code)                                                      \
  template <typename A, typename B, SG_ONLY(is_scalar<B> || is_pointer<B>)>            \
  constexpr auto operator sign(left<A> a, B b) {                                       \
    if constexpr (is_real<A> || is_real<B>) {                                          \
      typedef decltype(held(a.operand) sign held(b)) T;                                \
      const T result = value(a.operand) sign value(b);                                 \
      return number<T>(recorded(code, a.site, result, converted<T>(a.operand, a.site), \
                                converted<T>(b, a.site)));                             \
    } else {                                                                           \
      return a.operand sign b;                                                         \
    }                                                                                  \
  }                                                                                    \
  template <typename A>                                                                \
  constexpr auto operator sign(A a, at place) {                                        \
    if constexpr (is_scalar<A>) {                                                      \
      return left<A>{a, place.site};                                                   \
    } else {                                                                           \
      return a;                                                                        \
    }                                                                                  \
  }                                                                                    \
  template <typename A, typename B,                                                    \
            SG_ONLY(is_scalar<A>&& is_scalar<B> && (is_number<A> || is_number<B>))>    \
  constexpr auto operator sign(A a, B b) {                                             \
    return left<A>{a, 0} sign b;                                                       \
  }                                                                                    \
  template <typename B>                                                                \
  constexpr B operator sign##=(at place, B b) {                                        \
    if (!__builtin_is_constant_evaluated()) assignment_site = place.site;              \
    return b;                                                                          \
  }                                                                                    \
  template <typename A, typename B,                                                    \
            SG_ONLY(is_scalar<B> && (is_number<A> || (is_whole<A> && is_number<B>)))>  \
  constexpr A& operator sign##=(A& a, B b) {                                           \
    int site = __builtin_is_constant_evaluated() ? 0 : assignment_site;                \
    if constexpr (is_number<A>) {                                                      \
      return a = converted<decltype(held(a))>(left<A>{a, site} sign b, site);          \
    } else {                                                                           \
      return a = left<A>{a, site} sign b;                                              \
    }                                                                                  \
  }
SG_ARITHMETIC(+, add)
SG_ARITHMETIC(-, subtract)
SG_ARITHMETIC(*, multiply)
SG_ARITHMETIC(/, divide)
#undef SG_ARITHMETIC

// A relation has a bit for each order in which it holds: less, equal, greater and unordered.
#define SG_RELATION(sign, relation)                                                    \
  template <typename A, typename B,                                                    \
            SG_ONLY(is_scalar<A>&& is_scalar<B> && (is_number<A> || is_number<B>))>    \
  constexpr bool operator sign(A a, B b) {                                             \
    typedef decltype(held(a) + held(b)) T;                                             \
    const bool outcome = value(a) sign value(b);                                       \
    if (__builtin_is_constant_evaluated() || !tape()) return outcome;                  \
    return tape()->compare(relation, (T)held(a), (T)held(b), outcome, sizeof(T) == 4); \
  }
SG_RELATION(<, 1)
SG_RELATION(<=, 3)
SG_RELATION(==, 2)
SG_RELATION(>=, 6)
SG_RELATION(>, 4)
SG_RELATION(!=, 13)
#undef SG_RELATION

// `c ? a : b` is written `c ? arm{} = a : arm{} = b`.
struct arm {
  template <typename T>
  constexpr auto operator=(T x) const {
    if constexpr (is_real<T>) {
      return number<decltype(held(x)), true>(held(x));
    } else {
      return x;
    }
  }
};

// CUDA's vectors.
#define SG_VECTORS(name, T)                                             \
  struct alignas(2 * sizeof(T)) name##2 {                               \
    T x, y;                                                             \
  };                                                                    \
  struct name##3 {                                                      \
    T x, y, z;                                                          \
  };                                                                    \
  struct alignas(16) name##4 {                                          \
    T x, y, z, w;                                                       \
  };                                                                    \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
SG_VECTORS(float, f32)
SG_VECTORS(double, f64)
#undef SG_VECTORS

}  // namespace sg_shadow
