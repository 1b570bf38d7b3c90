// Running programs, and moving vectors to and from devices.
#include <cmath>

#include "core/registry.h"
#include "r_objects.h"

using namespace strictgpu;

namespace {

ScalarType output_type(const Executable& program) {
  if (!program.elementwise) throw Error(ErrorKind::internal, "The kernel is not elementwise.");
  return program.parameters[0].type.value();
}

}  // namespace

// Runs (T* output, count, ...) over `n` elements. `args` has an R vector or a buffer for each
// other parameter. Gives an R vector.
// [[Rcpp::export(rng = false)]]
SEXP cpp_map(SEXP program, SEXP args, double n) {
  return glue::guarded([&] {
    Executable& kernel = glue::program_of(program);
    glue::LongCall call;
    Rcpp::RObject result = glue::new_vector(output_type(kernel), glue::length_of(n));
    const Status status = run_elementwise(kernel, glue::operands_of(args),
                                          glue::borrow(result, "output"), call.poll());
    call.end();
    glue::warn_of(status);
    return result;
  });
}

// The same, giving a buffer.
// [[Rcpp::export(rng = false)]]
SEXP cpp_map_resident(SEXP program, SEXP args, double n) {
  return glue::guarded([&] {
    Executable& kernel = glue::program_of(program);
    glue::LongCall call;
    auto output = std::make_unique<Array>(*kernel.device, output_type(kernel), glue::length_of(n));
    const Status status = run_elementwise(kernel, glue::operands_of(args), *output, call.poll());
    Rcpp::RObject result = glue::own(std::move(output));
    call.end();
    glue::warn_of(status);
    return result;
  });
}

// Runs any kernel. `args` has a buffer for each pointer, and a number for each other parameter.
// An empty `local` leaves the group size to the backend. `offsets`, if given, has for each argument
// the bytes of its buffer to pass over, and NA for a null pointer.
// [[Rcpp::export(rng = false)]]
void cpp_launch(SEXP program, SEXP args, const std::vector<double>& global,
                const std::vector<double>& local, double shared = 0, SEXP offsets = R_NilValue) {
  glue::guarded([&] {
    Range range;
    range.dimensions = static_cast<unsigned>(global.size());
    if (!local.empty()) range.local = {1, 1, 1};
    for (std::size_t d = 0; d < global.size(); ++d) {
      range.global.at(d) = glue::length_of(global[d]);
      if (!local.empty()) range.local.at(d) = glue::length_of(local.at(d));
    }
    std::vector<Operand> operands = glue::operands_of(args);
    if (offsets != R_NilValue) {
      const auto bytes = Rcpp::as<std::vector<double>>(offsets);
      for (std::size_t i = 0; i < operands.size(); ++i) {
        operands[i].is_null = std::isnan(bytes.at(i));
        if (!operands[i].is_null) operands[i].offset = glue::length_of(bytes[i]);
      }
    }
    glue::LongCall call;
    const Status status = run_general(glue::program_of(program), operands, range, call.poll(),
                                      glue::length_of(shared));
    call.end();
    glue::warn_of(status);
  });
}

// A buffer of `n` values of `type` ("float", "int", ...), with undefined contents.
// [[Rcpp::export(rng = false)]]
SEXP cpp_allocate(const std::string& device, const std::string& type, double n) {
  return glue::guarded([&] {
    const glue::LongCall call;
    return glue::own(
        std::make_unique<Array>(device_with_id(device), type_named(type), glue::length_of(n)));
  });
}

// A buffer that holds `x`, recycled to length `n`. Errors call it `name`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_upload(const std::string& device, SEXP x, const std::string& type, double n,
                const std::string& name = "x") {
  return glue::guarded([&] {
    const HostVector from = glue::borrow(x, name);
    if (from.length == 0 && n > 0) throw Error(ErrorKind::argument, "`" + name + "` is empty.");
    glue::LongCall call;
    auto array =
        std::make_unique<Array>(device_with_id(device), type_named(type), glue::length_of(n));
    upload(from, *array, call.poll());
    call.end();
    return glue::own(std::move(array));
  });
}

// `n` elements from position `first`, counted from 0; all the rest if `n` is negative.
// [[Rcpp::export(rng = false)]]
SEXP cpp_download(SEXP buffer, double first = 0, double n = -1) {
  return glue::guarded([&] {
    const Array& array = glue::array_of(buffer);
    const std::size_t begin = glue::length_of(first);
    const std::size_t count = n < 0 ? array.length - begin : glue::length_of(n);
    if (begin > array.length || count > array.length - begin) {
      throw Error(ErrorKind::internal, "The elements asked for lie outside the buffer.");
    }
    glue::LongCall call;
    Rcpp::RObject result = glue::new_vector(array.type, count);
    download(array, begin, glue::borrow(result, "result"), call.poll());
    call.end();
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_duplicate(SEXP buffer) {
  return glue::guarded([&] { return glue::own(duplicate(glue::array_of(buffer))); });
}

// [[Rcpp::export(rng = false)]]
void cpp_free(SEXP buffer) {
  glue::guarded([&] { glue::free_array(buffer); });
}

// False for a pointer that was freed or serialised.
// [[Rcpp::export(rng = false)]]
bool cpp_is_alive(SEXP pointer) {
  return TYPEOF(pointer) == EXTPTRSXP && R_ExternalPtrAddr(pointer) != nullptr;
}

// In bytes, but for the number of buffers.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_memory_use(const std::string& device) {
  return glue::guarded([&] {
    const MemoryUse use = memory_use(device_with_id(device));
    return Rcpp::NumericVector::create(Rcpp::Named("in_use") = static_cast<double>(use.in_use),
                                       Rcpp::Named("pooled") = static_cast<double>(use.pooled),
                                       Rcpp::Named("peak") = static_cast<double>(use.peak),
                                       Rcpp::Named("buffers") = static_cast<double>(use.arrays));
  });
}

// Gives pooled buffers and staging back to the drivers, and counts the handles still alive.
// [[Rcpp::export(rng = false)]]
int cpp_release_idle() {
  for (Device* device : open_devices()) {
    trim_pool(*device);
    release_slots(*device);
  }
  return Handle::live;
}
