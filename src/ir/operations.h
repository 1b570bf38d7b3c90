// The table of all that a node can do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace strictgpu::ir {

// The first three are in R's order of coercion. A key is half of a random stream's key, a condition
// is 0 or 1 and never NA, and parameters are a family's, prepared for use. A jet is what the kernel
// library knows of a tail's derivatives. Draws are the random numbers of one local vector.
enum class Type : std::uint8_t {
  logical,
  integer,
  real,
  key,
  stream,
  draws,
  condition,
  parameters,
  jet
};

// Operations with one code differ only by their rows. `value` is the node's.
enum class Code : std::uint8_t {
  constant,  // `value`

  // Pure, with R's meaning. Operands are coerced as R would. As far as is_false, R has them by
  // name.
  function,      // of reals, or of integers if its row allows and all operands are
  compare,       // < and its kin
  logical_not,   // !
  logical_and,   // &
  logical_or,    // |
  logical_xor,   // xor()
  if_else,       // ifelse()
  extreme,       // pmin() or pmax() of two values, with na.rm
  convert,       // as.logical(), as.integer() or as.double()
  is_na,         // is.na()
  is_nan,        // is.nan()
  is_finite,     // is.finite()
  is_infinite,   // is.infinite()
  is_true,       // isTRUE()
  is_false,      // isFALSE()
  distribution,  // d, p or q: x, the parameters (once lowered, prepared as one), the flags
  missing,       // the condition that a value is NA or NaN
  holds,         // the condition that it is TRUE as a logical
  fails,         // the condition that it is FALSE as a logical
  unless,        // NA if a condition holds, and otherwise the second operand
  load,     // of a table, at a position from 1; NA outside it. Once lowered: from 0, and inside it
  library,  // a function of the kernel library's, of reals; it knows no NA and raises no flag

  // Pure, and gone once passes::differentiate() has run.
  seed,        // its operand, as the variable of a direction
  derivative,  // of its operand, by one or two directions. Unless `value` is 1, it is NaN where the
               // operand is, and warns where it alone is
  like,        // the value of the first operand, with the derivatives of the second

  // Pure, with C's meaning. Once lowered, `function`, `compare` and `distribution` are too.
  both,
  either,
  negate,
  select,
  nan_bits,
  na_bits,
  finite_bits,
  infinite_bits,
  fraction,
  to_real,
  to_integer,
  size,  // of a table
  prepare,

  // Values that stay where they stand.
  input,    // number `value`
  index,    // of the element, within its launch
  origin,   // word `value` of the position of index 0 in the whole vector
  checked,  // whether the caller wants NA told from NaN, and every flag; see lower_na()
  stream,   // the random numbers of this element, under two keys
  draw,   // the next from a stream, or that at an offset of some draws; with a family's parameters
  place,  // of the element in a gpu_vector, from 1
  array,  // room for `value` values, each undefined until it is stored
  fetch,  // from an array or a table, at an offset inside it
  draws,  // room for the key of a vector's random numbers
  pick,   // from some draws, at an offset: a stream of its own, or an offset below a size
  turn,   // of a loop, from 0
  carried,  // slot `value` of a loop, at the start of a turn
  result,   // slot `value` of a region that has ended

  // No value.
  block,      // opens a region
  branch,     // opens a region of two arms, of which a condition chooses the first
  loop,       // opens a region, with its slots' first values. It ends with Flag::loop_bound once an
              // element's loops have taken more than `value` steps, unless that is 0
  otherwise,  // begins the second arm
  end,        // closes a region; control never runs into it
  exit,       // goes behind a region that encloses it, with a value for each slot
  repeat,     // begins the next turn of the innermost loop, with a value for each slot
  step,       // counts against the loops' bound
  store,      // in an array, at an offset inside it
  reseed,     // gives some draws their key, from a stream
  raise,      // sets the Flag `value` if a condition holds
  output,     // the next of the element's values
};

constexpr bool is_pure(Code code) { return code <= Code::prepare; }
constexpr bool has_value(Code code) { return code < Code::block; }
constexpr bool opens_region(Code code) { return code >= Code::block && code <= Code::loop; }

constexpr bool speaks_of_region(Code code) {
  return (code >= Code::turn && code <= Code::result) ||
         (code >= Code::otherwise && code <= Code::repeat);
}

// What a function of reals does about NaN. In each case NA in gives NA, if the result is a NaN.
enum class Nan : std::uint8_t {
  passes,   // a NaN in is a NaN out
  warns,    // the same, and a NaN from numbers is "NaNs produced"
  may_drop  // a NaN in can give a number, as NA^0 does
};

// What a function of integers does where it has no answer.
enum class Failure : std::uint8_t { never, quiet, warns };

constexpr int kAnyArity = -1;

struct Operation {
  const char* name;  // R's, unless R has no such function
  int arity;
  Code code;
  std::optional<Type> type = {};  // unless it follows from the operands

  // In the kernel language, which the preludes fit to each dialect. $0 is the first operand, and so
  // is #0, where a driver may not be shown that it is a constant 0.
  const char* spelling = nullptr;
  double cost = 0;  // very roughly, in arithmetic operations
  Nan nan = Nan::passes;
  // Its Rule, in R, of the operands `x` and `y` and the operation's `value`. Empty for a step.
  const char* derivatives = "";

  struct {
    const char* spelling = nullptr;
    Failure failure = Failure::never;
    double cost = 2;
  } integer = {};
};

const std::vector<Operation>& operations();

// The first row with that code.
const Operation& operation(Code code);

// Throws if there is none.
const Operation& operation(std::string_view name, std::size_t arity);

}  // namespace strictgpu::ir
