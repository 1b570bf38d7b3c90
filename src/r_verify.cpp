// Measuring error for gpu_verify(). A `format` is "single", "double" or "whole".
#include <algorithm>
#include <string>
#include <vector>

#include "host/observer.h"
#include "r_glue.h"
#include "verify/error.h"

using namespace strictgpu;
using Numbers = Rcpp::NumericVector;

namespace {

verify::Format format_named(const std::string& name) {
  if (name == "whole") return verify::Format::whole;
  return name == "single" ? verify::Format::f32 : verify::Format::f64;
}

// Reads a vector that has `length` elements, or one that stands for them all.
class Column {
 public:
  Column(const Numbers& values, R_xlen_t length)
      : data_(values.begin()), stride_(values.size() == 1 ? 0 : 1) {
    if (stride_ == 1 && values.size() != length) {
      throw Error(ErrorKind::internal, "The vectors to compare differ in length.");
    }
  }
  double operator[](R_xlen_t i) const { return data_[i * stride_]; }

 private:
  const double* data_;
  R_xlen_t stride_;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_round_to(const Rcpp::NumericVector& x, const std::string& format) {
  const verify::Format to = format_named(format);
  Numbers result(Rcpp::no_init(x.size()));
  std::transform(x.begin(), x.end(), result.begin(),
                 [to](double value) { return verify::rounded(value, to); });
  return result;
}

// Gives `ulp`; `error`, in the first of `metrics`; and `within`, whether any of `limits` is met.
// `metrics` count from 1: scaled, ULP, relative, absolute.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_measure(const Rcpp::NumericVector& result, const Rcpp::NumericVector& expected,
                       const Rcpp::NumericVector& sensitivity, const std::string& format,
                       const std::vector<int>& metrics, const std::vector<double>& limits) {
  return glue::guarded([&] {
    const verify::Format in = format_named(format);
    const R_xlen_t n = result.size();
    const Column wanted(expected, n), slope(sensitivity, n);
    Numbers ulp(Rcpp::no_init(n)), error(Rcpp::no_init(n));
    Rcpp::LogicalVector within(Rcpp::no_init(n));
    for (R_xlen_t i = 0; i < n; ++i) {
      const verify::Errors errors = verify::measure(result[i], wanted[i], slope[i], in);
      const auto of = [&](int metric) {
        if (metric <= 2) return metric == 1 ? errors.scaled : errors.ulp;
        return metric == 3 ? errors.relative : errors.absolute;
      };
      bool met = false;
      for (std::size_t j = 0; j < metrics.size(); ++j) met = met || of(metrics[j]) <= limits.at(j);
      ulp[i] = errors.ulp;
      error[i] = of(metrics.at(0));
      within[i] = static_cast<int>(met);
    }
    return Rcpp::List::create(Rcpp::Named("ulp") = ulp, Rcpp::Named("error") = error,
                              Rcpp::Named("within") = within);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_sensitivity(const Rcpp::NumericVector& input,
                                    const Rcpp::NumericVector& below,
                                    const Rcpp::NumericVector& centre,
                                    const Rcpp::NumericVector& above, double step,
                                    const std::string& format) {
  return glue::guarded([&] {
    const verify::Format in = format_named(format);
    const R_xlen_t n = centre.size();
    const Column x(input, n), lower(below, n), upper(above, n);
    Numbers result(Rcpp::no_init(n));
    for (R_xlen_t i = 0; i < n; ++i) {
      result[i] = verify::sensitivity(x[i], {lower[i], centre[i], upper[i]}, step, in);
    }
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_is_double_bits(const Rcpp::NumericVector& result,
                                       const Rcpp::NumericVector& expected) {
  return glue::guarded([&] {
    const R_xlen_t n = result.size();
    const Column wanted(expected, n);
    Rcpp::LogicalVector matches(Rcpp::no_init(n));
    for (R_xlen_t i = 0; i < n; ++i) {
      matches[i] = static_cast<int>(verify::is_double_bits(result[i], wanted[i]));
    }
    return matches;
  });
}

// `answers` has the columns `name`, `a`, `b`, `c` and `value`.
// [[Rcpp::export(rng = false)]]
void cpp_start_observing(const Rcpp::List& answers, bool flush) {
  const auto names = Rcpp::as<std::vector<std::string>>(answers["name"]);
  const Numbers a = answers["a"], b = answers["b"], c = answers["c"], value = answers["value"];
  std::vector<host::Call> calls;
  calls.reserve(names.size());
  for (const std::string& name : names) {
    const std::size_t i = calls.size();
    calls.push_back({name, {a.at(i), b.at(i), c.at(i)}, value.at(i), 0});
  }
  host::start_observing(calls, flush);
}

// The calls that were made, with those columns and `item`, from 1. NULL if there were too many.
// [[Rcpp::export(rng = false)]]
SEXP cpp_stop_observing() {
  const auto calls = host::stop_observing();
  if (!calls) return R_NilValue;
  const auto column = [&](auto field) {
    std::vector<decltype(field(host::Call{}))> values(calls->size());
    std::transform(calls->begin(), calls->end(), values.begin(), field);
    return values;
  };
  using host::Call;
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("name") = column([](const Call& call) { return call.name; }),
      Named("a") = column([](const Call& call) { return call.arguments[0]; }),
      Named("b") = column([](const Call& call) { return call.arguments[1]; }),
      Named("c") = column([](const Call& call) { return call.arguments[2]; }),
      Named("value") = column([](const Call& call) { return call.value; }),
      Named("item") = column([](const Call& call) { return static_cast<double>(call.item + 1); }));
}
