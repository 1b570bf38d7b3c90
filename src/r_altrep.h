// What a gpu_vector is to R: a double, integer or logical vector whose values are on a device.
#pragma once

#include <memory>

#include "r_glue.h"
#include "vector/lazy.h"

namespace strictgpu::glue {

// A vector with no attributes, which owns a share of `value`.
SEXP new_device_vector(std::shared_ptr<vector::Value> value);

// The value behind `x`, or null unless `x` is a gpu_vector whose values a device holds. R's own
// functions pass the class on to vectors that they compute, and those give null too. A vector that
// was read from a file goes to its device here, and one that was freed throws.
std::shared_ptr<vector::Value> device_value(SEXP x);

// The same, but it throws where that gives null.
std::shared_ptr<vector::Value> value_of(SEXP x);

// The length of any vector. It touches no device, and throws for one that was freed.
std::size_t vector_length(SEXP x);

}  // namespace strictgpu::glue
