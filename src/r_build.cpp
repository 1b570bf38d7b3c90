// What this binary was built with.
#include "config.h"
#include "r_glue.h"

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_build_info() {
  return Rcpp::List::create(Rcpp::Named("opencl") = STRICTGPU_WITH_OPENCL != 0,
                            Rcpp::Named("cuda") = STRICTGPU_WITH_CUDA != 0,
                            Rcpp::Named("nvrtc_folder") = STRICTGPU_NVRTC_FOLDER,
                            Rcpp::Named("compiler") = __VERSION__);
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_error_kinds() {
  return {strictgpu::error_kinds().begin(), strictgpu::error_kinds().end()};
}
