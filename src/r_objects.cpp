#include "r_objects.h"

#include <chrono>
#include <cmath>
#include <cstdlib>

#include "core/system.h"

namespace strictgpu::glue {
namespace {

SEXP program_tag() { return Rf_install("strictgpu_program"); }
SEXP array_tag() { return Rf_install("strictgpu_array"); }

// Objects know whether they are in a forked child, and then leave the driver alone.
template <typename T>
void finalize(SEXP pointer) {
  delete static_cast<T*>(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
}

template <typename T>
SEXP wrap_owned(std::unique_ptr<T> object, SEXP tag) {
  const Rcpp::Shield<SEXP> pointer(R_MakeExternalPtr(nullptr, tag, R_NilValue));
  R_RegisterCFinalizerEx(pointer, finalize<T>, FALSE);
  R_SetExternalPtrAddr(pointer, object.release());
  return pointer;
}

void check_tag(SEXP pointer, SEXP tag, const std::string& what) {
  if (TYPEOF(pointer) != EXTPTRSXP || R_ExternalPtrTag(pointer) != tag) {
    throw Error(ErrorKind::argument, "This is not a strictgpu " + what + ".");
  }
}

void* address_of(SEXP pointer, SEXP tag, const char* what) {
  check_tag(pointer, tag, what);
  void* address = R_ExternalPtrAddr(pointer);
  if (address != nullptr) return address;
  throw Error(ErrorKind::state,
              std::string("This ") + what + " was freed, or belongs to another R process.");
}

Rcpp::Function package_function(const char* name) {
  return {name, Rcpp::Environment::namespace_env("strictgpu")};
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::size_t threads_allowed() {
  static SEXP name = Rf_install("strictgpu.threads");
  SEXP option = Rf_GetOption1(name);
  std::size_t threads = processor_count();
  if (option != R_NilValue) {
    const bool number = (TYPEOF(option) == REALSXP || TYPEOF(option) == INTSXP);
    const double wanted = number && Rf_xlength(option) == 1 ? Rf_asReal(option) : 0;
    if (!(wanted >= 1) || wanted != std::trunc(wanted)) {
      throw Error(ErrorKind::argument,
                  "The option `strictgpu.threads` must be a whole number of at least 1.");
    }
    threads = static_cast<std::size_t>(std::min(wanted, static_cast<double>(threads)));
  }
  const auto is_set = [](const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
  };
  const bool checking = is_set("_R_CHECK_PACKAGE_NAME_") || is_set("_R_CHECK_LIMIT_CORES_");
  return checking ? std::min<std::size_t>(threads, 2) : threads;
}

}  // namespace

SEXP own(std::unique_ptr<Executable> program) {
  return wrap_owned(std::move(program), program_tag());
}
SEXP own(std::unique_ptr<Array> array) { return wrap_owned(std::move(array), array_tag()); }

Executable& program_of(SEXP pointer) {
  return *static_cast<Executable*>(address_of(pointer, program_tag(), "program"));
}

const Array& array_of(SEXP pointer) {
  return *static_cast<const Array*>(address_of(pointer, array_tag(), "buffer"));
}

void free_array(SEXP pointer) {
  check_tag(pointer, array_tag(), "buffer");
  if (R_ExternalPtrProtected(pointer) == R_NilValue) finalize<Array>(pointer);
}

std::unique_ptr<Array> take_array(SEXP pointer) {
  void* address = address_of(pointer, array_tag(), "buffer");
  if (R_ExternalPtrProtected(pointer) != R_NilValue) {
    throw Error(ErrorKind::internal, "A borrowed buffer cannot be taken over.");
  }
  R_ClearExternalPtr(pointer);
  return std::unique_ptr<Array>(static_cast<Array*>(address));
}

SEXP lend(const Array& array, SEXP owner) {
  return R_MakeExternalPtr(const_cast<Array*>(&array), array_tag(), owner);
}

SEXP end_loan(SEXP pointer) {
  check_tag(pointer, array_tag(), "buffer");
  SEXP owner = R_ExternalPtrProtected(pointer);
  if (owner != R_NilValue) R_ClearExternalPtr(pointer);
  return owner;
}

HostVector borrow(SEXP vector, std::string_view name) {
  const int type = TYPEOF(vector);
  if ((type != REALSXP && type != INTSXP && type != LGLSXP && type != RAWSXP) ||
      Rf_inherits(vector, "factor") || Rf_inherits(vector, "integer64")) {
    throw Error(ErrorKind::argument,
                "`" + std::string(name) + "` must be a double, integer or logical vector.");
  }
  const void* data = nullptr;
  if (ALTREP(vector)) {
    // Expanding a compact vector allocates, and so may fail with an R error.
    Rcpp::unwindProtect([&] {
      data = DATAPTR_RO(vector);
      return R_NilValue;
    });
  } else {
    data = DATAPTR_RO(vector);
  }
  const ScalarType element = type == REALSXP  ? ScalarType::f64
                             : type == RAWSXP ? ScalarType::u8
                                              : ScalarType::i32;
  return {const_cast<void*>(data), element, static_cast<std::size_t>(Rf_xlength(vector)), name};
}

std::vector<Operand> operands_of(SEXP list) {
  if (TYPEOF(list) != VECSXP) throw Error(ErrorKind::internal, "The arguments must be a list.");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  std::vector<Operand> operands(static_cast<std::size_t>(Rf_xlength(list)));
  R_xlen_t i = 0;
  for (Operand& operand : operands) {
    SEXP value = VECTOR_ELT(list, i);
    if (TYPEOF(value) == EXTPTRSXP) {
      operand.array = &array_of(value);
    } else {
      operand.host = borrow(value, names == R_NilValue ? "argument" : CHAR(STRING_ELT(names, i)));
    }
    ++i;
  }
  return operands;
}

Rcpp::RObject new_vector(ScalarType type, std::size_t length) {
  struct Request {
    SEXPTYPE type;
    R_xlen_t length;
  } request{host_type_for(type) == ScalarType::i32 ? SEXPTYPE{INTSXP} : SEXPTYPE{REALSXP},
            static_cast<R_xlen_t>(length)};
  const auto allocate = [](void* data) {
    return Rf_allocVector(static_cast<Request*>(data)->type, static_cast<Request*>(data)->length);
  };
  // Catching R's error costs microseconds, which only a large vector can spare.
  if (length < (std::size_t{1} << 19))
    return Rcpp::unwindProtect([&] { return allocate(&request); });
  const Rcpp::RObject vector = Rcpp::unwindProtect([&] {
    return R_tryCatchError(
        allocate, &request, [](SEXP, void*) { return R_NilValue; }, nullptr);
  });
  if (vector.isNULL()) throw std::bad_alloc();
  const HostVector fresh = borrow(vector, "result");
  advise_huge_pages(fresh.data, length * size_of(fresh.type));
  return vector;
}

std::size_t length_of(double length) {
  if (!(length >= 0 && length <= 0x1p52)) {
    throw Error(ErrorKind::argument, "A length must be a number from 0 to 2^52.");
  }
  return static_cast<std::size_t>(length);
}

LongCall::LongCall() : began_(now()), polled_(began_) {
  set_thread_limit(threads_allowed());
  set_collector(R_gc);
}

Poll LongCall::poll() {
  return [this](double fraction) {
    constexpr double kBetweenPolls = 0.05;
    constexpr double kBeforeProgress = 2;
    const double time = now();
    if (time - polled_ < kBetweenPolls) return;
    polled_ = time;
    try {
      Rcpp::checkUserInterrupt();
      if (time - began_ < kBeforeProgress) return;
      shown_ = true;
      package_function("show_progress")(fraction);
    } catch (...) {
      end();
      throw;
    }
  };
}

void LongCall::end() {
  if (std::exchange(shown_, false)) package_function("show_progress")(R_NilValue);
}

void warn_of(Status status, SEXP counts) {
  if (status != 0) package_function("warn_of_status")(static_cast<int>(status), counts);
}

}  // namespace strictgpu::glue
