// The layouts of a kernel's parameters, and R's numbers as bytes.
#include <array>
#include <cstring>

#include "core/narrow.h"
#include "r_objects.h"

using namespace strictgpu;
using Rcpp::Named;

namespace {

constexpr std::array kEncodings{"", "bool", "half", "bfloat16"};
constexpr std::array kForms{"scalar", "vector", "struct", "bytes"};
constexpr std::array kPassings{"value", "global", "local"};

template <typename Names, typename Enum>
const char* name_in(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

std::optional<Encoding> narrow_encoding(const std::string& type) {
  if (type == "half") return Encoding::half;
  if (type == "bfloat16") return Encoding::bfloat16;
  return std::nullopt;
}

Rcpp::List list_of(const Field& field) {
  const char* type =
      field.encoding == Encoding::plain ? name_of(field.type) : name_in(kEncodings, field.encoding);
  return Rcpp::List::create(
      Named("path") = field.path, Named("type") = type,
      Named("bytes") = static_cast<int>(size_of(field.type)),
      Named("offsets") = std::vector<double>(field.offsets.begin(), field.offsets.end()));
}

// R may fail to allocate, and must not then jump over C++.
Rcpp::RObject new_raw(std::size_t bytes) {
  return Rcpp::unwindProtect([&] { return Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(bytes)); });
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_layouts(SEXP program) {
  return glue::guarded([&] {
    Rcpp::List layouts;
    for (const Parameter& each : glue::program_of(program).parameters) {
      const Layout& layout = each.layout;
      Rcpp::List fields(layout.fields.size());
      R_xlen_t i = 0;
      for (const Field& field : layout.fields) fields[i++] = list_of(field);
      layouts.push_back(Rcpp::List::create(
          Named("name") = each.name, Named("type") = layout.name,
          Named("passing") = name_in(kPassings, each.passing), Named("read_only") = each.read_only,
          Named("form") = name_in(kForms, layout.form),
          Named("size") = static_cast<double>(layout.size), Named("lanes") = int{each.lanes},
          Named("is_plain") = each.type.has_value(), Named("fields") = fields));
    }
    return layouts;
  });
}

// The bytes of `x` as values of `type`. Errors call it `name`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_encode(SEXP x, const std::string& type, const std::string& name) {
  return glue::guarded([&] {
    const HostVector from = glue::borrow(x, name);
    const std::optional<Encoding> narrow = narrow_encoding(type);
    const ScalarType stored = narrow ? ScalarType::u16 : type_named(type);
    Rcpp::RObject bytes = new_raw(from.length * size_of(stored));
    auto* to = reinterpret_cast<std::byte*>(RAW(bytes));
    if (!narrow) pack(from, 0, from.length, stored, to);
    for (std::size_t i = 0; narrow && i < from.length; ++i) {
      double value = 0;
      pack(from, i, 1, ScalarType::f64, reinterpret_cast<std::byte*>(&value));
      const std::uint16_t bits = narrowed(value, *narrow);
      std::memcpy(to + i * sizeof bits, &bits, sizeof bits);
    }
    return bytes;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_decode(const Rcpp::RawVector& bytes, const std::string& type) {
  return glue::guarded([&] {
    const std::optional<Encoding> narrow = narrow_encoding(type);
    const ScalarType stored = narrow ? ScalarType::u16 : type_named(type);
    const std::size_t count = static_cast<std::size_t>(bytes.size()) / size_of(stored);
    const auto* from = reinterpret_cast<const std::byte*>(RAW(bytes));
    Rcpp::RObject values = glue::new_vector(narrow ? ScalarType::f64 : stored, count);
    if (!narrow && count > 0) unpack(from, stored, count, glue::borrow(values, "result"), 0);
    for (std::size_t i = 0; narrow && i < count; ++i) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, from + i * sizeof bits, sizeof bits);
      REAL(values)[i] = widened(bits, *narrow);
    }
    return values;
  });
}

// A buffer of uchar, as a raw vector.
// [[Rcpp::export(rng = false)]]
SEXP cpp_download_bytes(SEXP buffer) {
  return glue::guarded([&] {
    const Array& array = glue::array_of(buffer);
    if (array.type != ScalarType::u8) throw Error(ErrorKind::internal, "This buffer is not bytes.");
    glue::LongCall call;
    Rcpp::RObject bytes = new_raw(array.length);
    download(array, 0, glue::borrow(bytes, "result"), call.poll());
    call.end();
    return bytes;
  });
}
