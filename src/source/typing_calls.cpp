#include <algorithm>

#include "source/typer.h"

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;
using Sort = Binding::Sort;

bool takes_floating(const Meaning& function, std::size_t argument) {
  return (function.floating_arguments >> std::min<std::size_t>(argument, 7) & 1) != 0;
}

}  // namespace

Typer::Typed Typer::call(Index function, const std::vector<Typed>& arguments) {
  const Binding& binding = declarations_.find(function);
  const Meaning& meaning = unit_.meaning(function);
  Typed result;
  if (binding.sort == Sort::function) {
    result.type = binding.type;
    // Which overload or instance is called depends on all of the arguments.
    if (binding.signature == kNone || binding.type.kind <= Kind::nothing) {
      const bool is_overloaded = binding.signature == kNone;
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (is_overloaded || (i < declarations_.parameter_types(binding).size() &&
                              declarations_.parameter_types(binding)[i].kind == Kind::unknown)) {
          carry_intent(result, arguments[i], function);
        }
      }
      if (is_overloaded) return result;
    }
    const std::vector<Type>& types = declarations_.parameter_types(binding);
    for (std::size_t i = 0; i < std::min(types.size(), arguments.size()); ++i) {
      store(arguments[i], types[i]);
    }
    return result;
  }
  if (meaning.role == Role::math || meaning.role == Role::numeric) {
    result = overloaded_call(function, arguments);
  } else if (meaning.role == Role::function) {
    result.type = meaning.type;
    if (result.type.generic) {
      result.type.kind = unit_.precision == Precision::f32 ? Kind::f32 : Kind::f64;
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (takes_floating(meaning, i)) {
        feed(arguments[i]);
      } else if (meaning.floating_arguments == 0 && result.type.is_floating()) {
        feed(arguments[i], true);  // a conversion
      }
    }
  }
  // These have one signature, so their arguments are converted.
  if (meaning.role == Role::function || meaning.has_precision) {
    for (const Typed& argument : arguments) seal(argument.begin, argument.end, Fate::settled);
  }
  weigh_call(function, arguments, result);
  if (meaning.role == Role::none) result.type.holds |= declarations_.precisions_of_member(function);
  return result;
}

Typer::Typed Typer::overloaded_call(Index function, const std::vector<Typed>& arguments) {
  const Meaning& meaning = unit_.meaning(function);
  const bool is_math = meaning.role == Role::math;
  const bool is_cuda = unit_.dialect == Dialect::cuda;
  Typed result;
  result.type.kind = Kind::integer;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (takes_floating(meaning, i)) result.type = common_type(result.type, arguments[i].type);
  }
  if (!is_math && !result.type.is_floating()) return result;

  const bool all_integers = result.type.is(Kind::integer);
  const bool narrows = is_math && result.type.is(Kind::f32) && result.type.suspect != kNone;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!takes_floating(meaning, i)) continue;
    const Typed& argument = arguments[i];
    feed(argument);
    if (meaning.has_precision) continue;  // it is no overload, and has a finding of its own
    if (narrows) blame(argument.type);
    if (!is_cuda && result.type.is(Kind::f64) && result.type.lanes == 1 &&
        argument.type.suspect != kNone) {
      notes_.ambiguous.push_back(argument.type.suspect);
    }
    // OpenCL C converts an integer to the type of the other arguments; C++ makes them all double.
    if (is_math && argument.type.is(Kind::integer) && (is_cuda || all_integers)) {
      const Index slash = argument.first_quotient == kNone
                              ? kNone
                              : quotients_[argument.first_quotient].division.slash;
      notes_.integer_arguments.push_back({function, argument.begin, argument.end, slash});
    }
  }
  if (!is_math) return result;
  if (meaning.has_precision || meaning.type.is(Kind::integer)) result.type = meaning.type;
  if (!result.type.is_floating() && !meaning.type.is(Kind::integer)) {
    result.type = type_of(Kind::floating);
  }
  result.type.suspect = kNone;
  return result;
}

}  // namespace strictgpu::source
