// Large products of matrices, by cuBLAS, which is opened at the first.
#pragma once

#include "core/backend.h"
#include "cuda/api.h"

namespace strictgpu::cuda {

// Queues it on `stream`, in the current context, which is the device's. False if there is no
// cuBLAS.
bool multiply(const Device& device, StreamId stream, const Product& product, Address left,
              Address right, Address result);

}  // namespace strictgpu::cuda
