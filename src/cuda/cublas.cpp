#include "cuda/cublas.h"

#include <map>
#include <string>

namespace strictgpu::cuda {
namespace {

template <typename Real>
using Multiply = int(void* handle, int left_turned, int right_turned, int rows, int columns,
                     int inner, const Real* one, const Real* left, int left_stride,
                     const Real* right, int right_stride, const Real* zero, Real* result,
                     int stride);

struct Cublas {
  explicit Cublas(const std::vector<std::string>& candidates) : library(candidates) {
    is_loaded = library && library.bind("cublasCreate_v2", create) &&
                library.bind("cublasSetStream_v2", set_stream) &&
                library.bind("cublasSgemm_v2", floats) && library.bind("cublasDgemm_v2", doubles);
  }

  Library library;
  bool is_loaded = false;
  int (*create)(void** handle) = nullptr;
  int (*set_stream)(void* handle, StreamId stream) = nullptr;
  Multiply<float>* floats = nullptr;
  Multiply<double>* doubles = nullptr;
  std::map<const Device*, void*> handles;  // each lasts as long as its device
};

void check(const Device& device, const char* call, int status) {
  constexpr int kNoMemory = 3;
  if (status == 0) return;
  Error error = device.error(status == kNoMemory ? ErrorKind::memory : ErrorKind::driver,
                             std::string(call) + " returned " + std::to_string(status) +
                                 ". Set options(strictgpu.cublas = FALSE) to do without cuBLAS.");
  error.call = call;
  error.status = status;
  throw Error(error);
}

template <typename Real>
int call(Multiply<Real>* function, void* handle, const Product& product, Address left,
         Address right, Address result) {
  const Real one = 1, zero = 0;
  const auto rows = static_cast<int>(product.rows);
  const auto inner = static_cast<int>(product.inner);
  const auto columns = static_cast<int>(product.columns);
  return function(handle, product.left_turned ? 1 : 0, product.right_turned ? 1 : 0, rows, columns,
                  inner, &one, reinterpret_cast<const Real*>(left),
                  product.left_turned ? inner : rows, reinterpret_cast<const Real*>(right),
                  product.right_turned ? columns : inner, &zero, reinterpret_cast<Real*>(result),
                  rows);
}

}  // namespace

bool multiply(const Device& device, StreamId stream, const Product& product, Address left,
              Address right, Address result) {
  // Never closed: the library leaves exit handlers behind.
  static Cublas& cublas = *new Cublas(product.libraries);
  if (!cublas.is_loaded) return false;
  void*& handle = cublas.handles[&device];
  if (handle == nullptr) check(device, "cublasCreate", cublas.create(&handle));
  check(device, "cublasSetStream", cublas.set_stream(handle, stream));
  check(device, product.is_double ? "cublasDgemm" : "cublasSgemm",
        product.is_double ? call(cublas.doubles, handle, product, left, right, result)
                          : call(cublas.floats, handle, product, left, right, result));
  return true;
}

}  // namespace strictgpu::cuda
