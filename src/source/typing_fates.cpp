// Tells a constant that the compiler settles, as in `s = 0.0`, from one that is computed with.
#include <cmath>
#include <limits>

#include "source/typer.h"

namespace strictgpu::source {
namespace {

// Longer expressions keep the graver fate, so that nothing long is read many times.
constexpr Index kLongest = 256;

}  // namespace

bool fits_float(std::optional<double> x) {
  return x && std::fabs(*x) <= static_cast<double>(std::numeric_limits<float>::max()) &&
         static_cast<double>(static_cast<float>(*x)) == *x;
}

// Gives the fate to a value that is all constants, or to those arms of a choice that are.
void Typer::seal(Index begin, Index end, Fate fate) {
  if (begin >= end || end - begin > kLongest) return;
  while (unit_.words[begin].is("(") && unit_.after[begin] == end && begin + 2 < end) {
    ++begin;
    --end;
  }
  Index question = kNone;
  Index open_choices = 0;
  for (Index i = begin; i < end; i = unit_.skip(i)) {
    if (unit_.words[i].is("?") && open_choices++ == 0) question = i;
    if (unit_.words[i].is(":") && open_choices > 0 && --open_choices == 0) {
      seal(question + 1, i, fate);
      seal(i + 1, end, fate);
      return;
    }
  }
  for (Index i = begin; i < end; ++i) {
    if (unit_.words[i].is_name() && !unit_.meaning(i).has_precision) return;
    if (unit_.words[i].is_name() && unit_.role(i) != Role::constant && unit_.role(i) != Role::type)
      return;
  }
  for (Index i = begin; i < end; ++i) {
    if (notes_.fates[i] == Fate::computed) notes_.fates[i] = fate;
  }
}

void Typer::seal_comparison(Index sign, const Typed& left, const Typed& right) {
  const Word& word = unit_.words[sign];
  const bool equates = word.is("==") || word.is("!=");
  if (!equates && !word.is("<") && !word.is(">") && !word.is("<=") && !word.is(">=")) return;
  const auto fate = [&](const Typed& own, const Typed& other) {
    if (fits_float(own.constant)) return Fate::settled;
    const bool is_known = own.constant || own.scales;
    return equates && is_known && own.type.is(Type::Kind::f64) && other.type.is(Type::Kind::f32)
               ? Fate::never_met
               : Fate::compared;
  };
  seal(left.begin, sign, fate(left, right));
  seal(sign + 1, at_, fate(right, left));
}

}  // namespace strictgpu::source
