// The list of backends, and their devices as R sees them.
#include "config.h"
#include "core/registry.h"
#include "cuda/cuda.h"
#include "cuda/nvrtc.h"
#include "host/host.h"
#include "opencl/opencl.h"
#include "r_objects.h"

using namespace strictgpu;
using Rcpp::Named;

namespace {

// In the order in which they are tried.
constexpr Backend kBackends[] = {
    {"cuda", STRICTGPU_WITH_CUDA != 0, cuda::discover},
    {"opencl", STRICTGPU_WITH_OPENCL != 0, opencl::discover},
    {"host", true, host::discover},
};

const Backend& backend_named(const std::string& name) {
  for (const Backend& backend : kBackends) {
    if (name == backend.name) return backend;
  }
  throw Error(ErrorKind::argument, "There is no backend \"" + name + "\".");
}

Rcpp::String utf8(const std::string& text) { return {text, CE_UTF8}; }

Rcpp::List record_of(const DeviceInfo& info) {
  Rcpp::List record;
  const std::initializer_list<std::pair<const char*, const std::string&>> texts{
      {"id", info.id},
      {"platform", info.platform},
      {"name", info.name},
      {"vendor", info.vendor},
      {"driver", info.driver},
      {"version", info.version},
      {"type", info.type},
      {"profile", info.profile},
      {"platform_version", info.platform_version},
      {"language", info.language},
      {"compiler", info.compiler},
      {"capability", info.capability},
      {"extensions", info.extensions},
      {"problem", info.problem}};
  for (const auto& [name, text] : texts) record.push_back(utf8(text), name);
  const std::initializer_list<std::pair<const char*, bool>> flags{
      {"fp64", info.fp64},
      {"fp16", info.fp16},
      {"int64", info.int64},
      {"images", info.images},
      {"subnormals", info.subnormals},
      {"inf_nan", info.inf_nan},
      {"rounds_to_nearest", info.rounds_to_nearest},
      {"exact_divide", info.exact_divide},
      {"opencl_c", info.can.toolchain == Toolchain::opencl},
      {"cuda_cxx", info.can.toolchain == Toolchain::nvrtc},
      {"in_process", info.can.in_process},
      {"groups", info.can.groups}};
  for (const auto& [name, flag] : flags) record.push_back(flag, name);
  const std::initializer_list<std::pair<const char*, std::uint64_t>> sizes{
      {"memory", info.memory},
      {"max_buffer", info.max_buffer},
      {"local_memory", info.local_memory},
      {"compute_units", info.compute_units},
      {"max_group", info.max_group}};
  for (const auto& [name, size] : sizes) record.push_back(static_cast<double>(size), name);
  record.push_back(info.can.rank, "rank");
  return record;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_backend_names() {
  std::vector<std::string> names;
  for (const Backend& backend : kBackends) names.emplace_back(backend.name);
  return names;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_open_backend(const std::string& backend, Rcpp::Function nvrtc,
                            Rcpp::Function compiler, const std::string& scratch) {
  return glue::guarded([&] {
    const Settings settings{[&] { return Rcpp::as<std::vector<std::string>>(nvrtc()); },
                            [&] { return Rcpp::as<std::vector<std::string>>(compiler()); },
                            std::filesystem::u8path(scratch)};
    const BackendReport& report = open_backend(backend_named(backend), settings);
    Rcpp::List devices;
    for (const Device* device : report.devices) devices.push_back(record_of(device->info));
    return Rcpp::List::create(
        Named("built") = report.built, Named("loaded") = report.loaded,
        Named("reason") = utf8(report.reason), Named("library") = utf8(report.library),
        Named("empty_platforms") = report.empty_platforms, Named("devices") = devices);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_open_nvrtc(const std::vector<std::string>& candidates) {
  return glue::guarded([&] {
    const cuda::Nvrtc& nvrtc = cuda::nvrtc(candidates);
    return Rcpp::List::create(
        Named("loaded") = nvrtc.failure.empty(), Named("reason") = utf8(nvrtc.failure),
        Named("library") = utf8(nvrtc.path), Named("version") = nvrtc.version(),
        Named("architectures") = nvrtc.architectures);
  });
}

// What NVRTC would be asked to build for a card.
// [[Rcpp::export(rng = false)]]
std::string cpp_cuda_target(int architecture, const std::vector<int>& known) {
  return cuda::target_for(architecture, known);
}
