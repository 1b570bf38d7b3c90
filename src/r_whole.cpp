// The algorithms on whole gpu_vectors. R has checked the arguments, and gives the results their
// shapes.
#include <string>
#include <vector>

#include "r_vector.h"
#include "vector/groups.h"
#include "vector/margins.h"
#include "vector/moves.h"
#include "vector/products.h"
#include "vector/scan.h"
#include "vector/sort.h"

namespace glue = strictgpu::glue;
namespace vector = strictgpu::vector;

using glue::length_of;
using glue::value_of;
using glue::with_services;
using Rcpp::Named;

namespace {

Rcpp::RObject bare(std::shared_ptr<vector::Value> value) {
  return value == nullptr ? R_NilValue : glue::new_gpu_vector(std::move(value), R_NilValue);
}

// `x`, which must be where `place` is.
std::shared_ptr<vector::Value> beside(SEXP x, SEXP place) {
  auto value = value_of(x);
  glue::check_place(*value, *value_of(place), "");
  return value;
}

Rcpp::List as_list(const vector::Checked& checked) {
  return Rcpp::List::create(Named("value") = bare(checked.value),
                            Named("irregular") = checked.irregular);
}

Rcpp::List as_list(const vector::Sorted& sorted) {
  return Rcpp::List::create(Named("value") = bare(sorted.value),
                            Named("missing") = static_cast<double>(sorted.missing));
}

vector::Axis axis_of(const Rcpp::List& axis, SEXP x) {
  SEXP list = axis["list"];
  return {list == R_NilValue ? nullptr : beside(list, x), length_of(axis["count"]),
          length_of(axis["first"]), Rcpp::as<int>(axis["step"]), length_of(axis["stride"])};
}

}  // namespace

// `x`, which is not empty, with `each` value repeated, and the whole up to `length`. Nothing runs.
// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_cycle(SEXP x, double each, double length) {
  return with_services([&](auto& services) {
    return bare(cycled(value_of(x), length_of(each), length_of(length), services));
  });
}

// The `count` results of each element of a pending vector, side by side.
// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_results(SEXP x, double count) {
  return with_services(
      [&](auto& services) { return bare(results(*value_of(x), length_of(count), services)); });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_block(SEXP x, Rcpp::List rows, Rcpp::List columns) {
  return with_services([&](auto& services) {
    return bare(block(*value_of(x), axis_of(rows, x), axis_of(columns, x), services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_compact(SEXP x, SEXP mask) {
  return with_services([&](auto& services) {
    return bare(
        compact(x == R_NilValue ? nullptr : beside(x, mask).get(), *value_of(mask), services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_assign(SEXP x, SEXP at, SEXP values) {
  return with_services([&](auto& services) {
    return bare(assign(*value_of(x), *beside(at, x), *beside(values, x), services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_search(SEXP x, SEXP edges, bool below) {
  return with_services([&](auto& services) {
    return bare(search(*value_of(x), *beside(edges, x), below, services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_ranks(SEXP x, SEXP order, int ties) {
  return with_services([&](auto& services) {
    return bare(ranks(*value_of(x), *value_of(order), static_cast<vector::Ties>(ties), services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_scan(SEXP x, int kind) {
  return with_services([&](auto& services) {
    return as_list(scan(*value_of(x), static_cast<vector::Scan>(kind), services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_sort(SEXP x, bool decreasing, bool na_last) {
  return with_services([&](auto& services) {
    return as_list(vector::sort({value_of(x), decreasing}, na_last, services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_order(Rcpp::List keys, std::vector<bool> decreasing, bool na_last) {
  return with_services([&](auto& services) {
    std::vector<vector::SortKey> all;
    for (SEXP key : keys) all.push_back({beside(key, keys[0]), decreasing.at(all.size())});
    return as_list(order(all, na_last, services));
  });
}

// `ranks` count from 1.
// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_select(SEXP x, std::vector<double> ranks) {
  return with_services([&](auto& services) {
    std::vector<std::size_t> offsets;
    offsets.reserve(ranks.size());
    for (const double rank : ranks) offsets.push_back(length_of(rank - 1));
    return Rcpp::wrap(vector::select(*value_of(x), offsets, services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_margin(SEXP x, double rows, bool across, int summary, bool na_rm) {
  return with_services([&](auto& services) {
    return as_list(margin(*value_of(x), length_of(rows), across,
                          static_cast<vector::Summary>(summary), na_rm, services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_multiply(SEXP left, SEXP right, std::vector<bool> turned, double inner,
                         std::vector<std::string> libraries) {
  return with_services([&](auto& services) {
    return bare(vector::multiply({value_of(left), turned.at(0)},
                                 {beside(right, left), turned.at(1)}, length_of(inner), libraries,
                                 services));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vector_group_sums(SEXP x, SEXP codes, int least, double slots, bool na_rm) {
  return with_services([&](auto& services) {
    const auto found =
        group_sums(*value_of(x), *beside(codes, x), least, length_of(slots), na_rm, services);
    Rcpp::List result = as_list(found.sums);
    result.push_back(bare(found.present), "present");
    return result;
  });
}
