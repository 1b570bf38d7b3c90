// Operations: R's trees in, kernels out, and their application to vectors.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/registry.h"
#include "r_vector.h"

using strictgpu::Error;
using strictgpu::ErrorKind;
using strictgpu::Precision;
using strictgpu::expression::Emitted;
using strictgpu::expression::Role;
using strictgpu::expression::Tree;
using strictgpu::expression::Type;
using strictgpu::glue::guarded;
using strictgpu::vector::Built;
using strictgpu::vector::Operation;
using strictgpu::vector::Value;

namespace glue = strictgpu::glue;

namespace {

struct HeldOperation {
  std::shared_ptr<const Operation> operation;
  bool coerces;

  // What the R vector `x` is to the kernel, as the parameter `index`.
  Type type_at(std::size_t index, SEXP x) const {
    if (operation->parameters.at(index).rfind("^key", 0) == 0) return Type::key;
    return coerces ? Type::real : glue::type_of(x);
  }
};

const HeldOperation& operation_of(SEXP x, R_xlen_t arity) {
  const HeldOperation& held = *Rcpp::XPtr<HeldOperation>(x);
  if (held.operation->parameters.size() != static_cast<std::size_t>(arity)) {
    glue::signal(Error(ErrorKind::internal, "An operation got the wrong number of arguments."));
  }
  return held;
}

// `x` is list(op, name, value, args), as node() makes it.
Tree read_tree(SEXP x) {
  SEXP value = VECTOR_ELT(x, 2);
  SEXP args = VECTOR_ELT(x, 3);
  Tree tree{CHAR(STRING_ELT(VECTOR_ELT(x, 0), 0)),
            Rf_translateCharUTF8(STRING_ELT(VECTOR_ELT(x, 1), 0)),
            glue::type_of(value),
            Rf_asReal(value),
            {}};
  for (R_xlen_t i = 0; i < Rf_xlength(args); ++i)
    tree.args.push_back(read_tree(VECTOR_ELT(args, i)));
  return tree;
}

Rcpp::List as_list(const Emitted& emitted) {
  return Rcpp::List::create(
      Rcpp::Named("name") = emitted.name, Rcpp::Named("text") = emitted.text,
      Rcpp::Named("type") = static_cast<int>(emitted.type), Rcpp::Named("cost") = emitted.cost,
      Rcpp::Named("is_long") = emitted.is_long, Rcpp::Named("loops") = emitted.loops);
}

// R's recycling rule, unless `n` is given. Those marked in `skipped` take no part.
std::size_t common_length(SEXP args, SEXP n, const int* skipped = nullptr) {
  if (n != R_NilValue) return static_cast<std::size_t>(Rf_asReal(n));
  std::size_t longest = 1;
  for (R_xlen_t i = 0; i < Rf_xlength(args); ++i) {
    if (skipped != nullptr && skipped[i] != 0) continue;
    const std::size_t length = glue::vector_length(VECTOR_ELT(args, i));
    if (length == 0) return 0;
    longest = std::max(longest, length);
  }
  return longest;
}

// A single value is a scalar. But when all are single the first is not, so that the call can use
// the kernel of longer ones.
Role role_at(R_xlen_t index, SEXP x, std::size_t length, bool counted) {
  return Rf_xlength(x) != 1 || (index == 0 && length == 1 && !counted) ? Role::vector
                                                                       : Role::scalar;
}

strictgpu::expression::Function function_of(const HeldOperation& held, SEXP args,
                                            const std::vector<Role>& roles) {
  const Operation& operation = *held.operation;
  strictgpu::expression::Function function{operation.name, {}, operation.body};
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const Type type = held.type_at(i, VECTOR_ELT(args, static_cast<R_xlen_t>(i)));
    function.inputs.push_back({operation.parameters[i], type, roles[i]});
  }
  return function;
}

std::string argument_name(SEXP args, R_xlen_t index) {
  SEXP names = Rf_getAttrib(args, R_NamesSymbol);
  return names == R_NilValue ? "" : Rf_translateCharUTF8(STRING_ELT(names, index));
}

// The device and the precision that the `values` of the gpu_vectors in `args` must share.
void settle_place(Value& place, SEXP args, const std::vector<std::shared_ptr<Value>>& values,
                  SEXP precision, SEXP device) {
  bool has_precision = precision != R_NilValue;
  if (has_precision) place.precision = strictgpu::precision_named(CHAR(STRING_ELT(precision, 0)));
  if (device != R_NilValue) place.device = &strictgpu::device_with_id(CHAR(STRING_ELT(device, 0)));
  for (R_xlen_t i = 0; i < Rf_xlength(args); ++i) {
    const auto& value = values[static_cast<std::size_t>(i)];
    if (value == nullptr) continue;
    if (place.device == nullptr) place.device = value->device;
    if (!std::exchange(has_precision, true)) place.precision = value->precision;
    glue::check_place(*value, place, argument_name(args, i));
  }
  if (place.device == nullptr) {
    throw Error(ErrorKind::argument, "At least one argument must be a gpu_vector.");
  }
}

// That of the first argument that has one and is as long as the result; dimensions before names.
Rcpp::RObject result_shape(SEXP args, std::size_t length) {
  Rcpp::RObject found;
  for (R_xlen_t i = 0; i < Rf_xlength(args); ++i) {
    if (glue::vector_length(VECTOR_ELT(args, i)) != length) continue;
    const Rcpp::RObject shape = glue::shape_of(VECTOR_ELT(args, i));
    if (shape.isNULL()) continue;
    if (Rcpp::List(shape).containsElementNamed("dim")) return shape;
    if (found.isNULL()) found = shape;
  }
  return found;
}

// The arguments whose other attributes a numeric result takes, as in R: the first has the last
// word. Those of another class are left, since the class is.
std::vector<SEXP> attribute_models(SEXP args, const Value& result) {
  std::vector<SEXP> models;
  for (R_xlen_t i = Rf_xlength(args); result.type != Type::logical && i-- > 0;) {
    SEXP x = VECTOR_ELT(args, i);
    const bool plain = Rf_isObject(x) == FALSE || Rf_inherits(x, "gpu_vector") == TRUE;
    if (plain && glue::vector_length(x) == result.length) models.push_back(x);
  }
  return models;
}

// The package's environment of that name, which is preserved until it is replaced.
SEXP generated = nullptr;

}  // namespace

// Called at each load: this library outlives a namespace that is unloaded.
// [[Rcpp::export(rng = false)]]
void cpp_set_generated(SEXP environment) {
  R_PreserveObject(environment);
  if (generated != nullptr) R_ReleaseObject(generated);
  generated = environment;
}

Built glue::build_generated(const Value& where, const std::string& key,
                            const std::function<Emitted()>& emit) {
  const char* precision = name_of(where.precision);
  const std::string name = where.device->info.id + " " + precision + " " + key;
  Rcpp::RObject entry = Rcpp::Environment(generated).get(name);
  if (entry.isNULL()) {
    entry = glue::call_package("build_generated", name, as_list(emit()), precision,
                               where.device->info.id);
  }
  return {&glue::program_of(VECTOR_ELT(entry, 0)),
          static_cast<Type>(Rf_asInteger(VECTOR_ELT(entry, 1))), Rf_asReal(VECTOR_ELT(entry, 2)),
          std::make_shared<Rcpp::RObject>(entry)};
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_operation(std::string name, Rcpp::CharacterVector parameters, SEXP tree, bool coerces) {
  return guarded([&] {
    std::vector<std::string> names;
    for (SEXP parameter : parameters) names.emplace_back(Rf_translateCharUTF8(parameter));
    auto operation =
        std::make_shared<const Operation>(std::move(name), std::move(names), read_tree(tree));
    return Rcpp::XPtr<HeldOperation>(new HeldOperation{std::move(operation), coerces});
  });
}

// The kernel for arguments of the types in `args`, of which those in `vectors` are vectors.
// `reduction` is "", "sum" or "range".
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_emit(SEXP operation, SEXP args, Rcpp::LogicalVector vectors, std::string precision,
                    std::string reduction = "", bool grouped = false) {
  namespace expression = strictgpu::expression;
  return guarded([&] {
    std::vector<Role> roles;
    for (const int is_vector : vectors)
      roles.push_back(is_vector != 0 ? Role::vector : Role::scalar);
    const auto function = function_of(operation_of(operation, Rf_xlength(args)), args, roles);
    const Precision real = strictgpu::precision_named(precision);
    if (reduction.empty()) return as_list(emit_map(function, real));
    return as_list(emit_reduction(
        function, real,
        reduction == "sum" ? expression::Reduction::sum : expression::Reduction::range,
        grouped ? expression::Layout::groups : expression::Layout::lanes));
  });
}

// R vectors in, an R vector out. With `like_stats`, it has all the attributes of the first
// argument of its length, unless `n` is given; otherwise just names and dimensions.
// [[Rcpp::export(rng = false)]]
SEXP cpp_apply(SEXP operation, SEXP args, SEXP n, std::string precision, std::string device,
               bool like_stats) {
  const HeldOperation& held = operation_of(operation, Rf_xlength(args));
  const auto apply = [&](strictgpu::vector::Services& services) -> Rcpp::RObject {
    const std::size_t length = common_length(args, n);
    Value where;
    where.device = &strictgpu::device_with_id(device);
    where.precision = strictgpu::precision_named(precision);

    std::string key = held.operation->id + ":";
    std::vector<Type> types;
    std::vector<Role> roles;
    std::vector<strictgpu::Operand> operands;
    for (R_xlen_t i = 0; i < Rf_xlength(args); ++i) {
      SEXP x = VECTOR_ELT(args, i);
      types.push_back(held.type_at(types.size(), x));
      roles.push_back(role_at(i, x, length, n != R_NilValue));
      operands.push_back({glue::borrow(x, held.operation->parameters[operands.size()]), nullptr});
      key += static_cast<char>((roles.back() == Role::vector ? 'A' : 'a') +
                               static_cast<int>(types.back()));
    }
    if (length == 0) return Rf_allocVector(glue::r_type(held.operation->result(types).type), 0);

    const Built built = services.build(
        where, key, [&] { return emit_map(function_of(held, args, roles), where.precision); });
    Rcpp::RObject result = glue::new_result(built.type, length);
    services.note(
        run_elementwise(*built.kernel, operands, glue::borrow(result, "the result"), services.poll),
        *where.device);

    if (!like_stats) {
      const Rcpp::List shape(result_shape(args, length));
      for (const char* name : {"dim", "dimnames", "names"}) {
        if (shape.containsElementNamed(name)) result.attr(name) = shape[name];
      }
    }
    for (R_xlen_t i = 0; like_stats && n == R_NilValue && i < Rf_xlength(args); ++i) {
      if (glue::vector_length(VECTOR_ELT(args, i)) != length) continue;
      SHALLOW_DUPLICATE_ATTRIB(result, VECTOR_ELT(args, i));
      break;
    }
    return result;
  };
  return glue::with_services(apply, held.operation->name, args);
}

// A pending gpu_vector. Arguments marked in `sets` have a value for each parameter set; the result
// can then only be reduced.
// [[Rcpp::export(rng = false)]]
SEXP cpp_defer(SEXP operation, SEXP args, SEXP n, SEXP precision, SEXP device, SEXP sets) {
  return glue::with_services([&](strictgpu::vector::Services& services) {
    const HeldOperation& held = operation_of(operation, Rf_xlength(args));
    const int* is_set = sets == R_NilValue ? nullptr : LOGICAL(sets);
    std::vector<std::shared_ptr<Value>> values;
    for (R_xlen_t i = 0; i < Rf_xlength(args); ++i) {
      values.push_back(glue::device_value(VECTOR_ELT(args, i)));
    }
    Value shape;
    settle_place(shape, args, values, precision, device);
    shape.length = common_length(args, n, is_set);
    glue::check_length(shape.length);
    shape.operation = held.operation;
    for (R_xlen_t i = 0; i < Rf_xlength(args); ++i) {
      SEXP x = VECTOR_ELT(args, i);
      const bool set = is_set != nullptr && is_set[i] != 0;
      auto value = values[static_cast<std::size_t>(i)];
      if (value == nullptr && Rf_xlength(x) == 1 && !set) {
        glue::borrow(x, "x");  // where reading it is an error, that comes here, as an exception
        shape.inputs.push_back(
            {held.type_at(shape.inputs.size(), x), Role::scalar, Rf_asReal(x), nullptr});
        continue;
      }
      if (value == nullptr)
        value = glue::uploaded(x, *shape.device, shape.precision, services.poll);
      shape.inputs.push_back(
          {value->type, set ? Role::set : Role::vector, 0, value, value->array.get()});
    }
    const Rcpp::RObject attributes = result_shape(args, shape.length);
    const auto result = defer(std::move(shape), services);
    return glue::new_gpu_vector(result, attributes, attribute_models(args, *result));
  });
}
