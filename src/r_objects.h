// R's side of programs, arrays and vectors, for glue that runs kernels.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/launch.h"
#include "r_glue.h"

namespace strictgpu::glue {

// External pointers own their objects. The accessors check the type, and that it was not freed
// or lost to serialisation.
SEXP own(std::unique_ptr<Executable> program);
SEXP own(std::unique_ptr<Array> array);
Executable& program_of(SEXP pointer);
const Array& array_of(SEXP pointer);
// Frees the array now. Nothing happens if it is gone already.
void free_array(SEXP pointer);
// Takes the array away from its pointer.
std::unique_ptr<Array> take_array(SEXP pointer);
// A pointer to an array that belongs to `owner`, which it keeps alive. It cannot free the array.
SEXP lend(const Array& array, SEXP owner);
// Voids a pointer from lend(), and gives its owner.
SEXP end_loan(SEXP pointer);

// Borrows a double, integer, logical or raw vector. `name` must outlive the result.
HostVector borrow(SEXP vector, std::string_view name);

// One operand for each element of a list of R vectors and array pointers; its names are theirs.
std::vector<Operand> operands_of(SEXP list);

// A fresh R vector that can hold `length` values of `type`, with undefined contents.
Rcpp::RObject new_vector(ScalarType type, std::size_t length);

std::size_t length_of(double length);

// Lives for one call that may take long. It applies the option strictgpu.threads, and its poll
// sees interrupts and shows progress.
class LongCall {
 public:
  LongCall();
  LongCall(const LongCall&) = delete;
  LongCall& operator=(const LongCall&) = delete;

  Poll poll();
  // Takes the progress bar away, if there is one.
  void end();

 private:
  double began_, polled_;
  bool shown_ = false;
};

// Gives R's warnings for what a generated kernel reported.
// `counts`, if given, is the R vector in which to look for a count that is no integer.
void warn_of(Status status, SEXP counts = R_NilValue);

}  // namespace strictgpu::glue
