// Runs a graph one element at a time, in double precision. It is what a graph means: every pass is
// tested against it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace strictgpu::ir {

// Computes a function of reals by its name, such as "log" or "dnorm". A random one, such as
// "rnorm", is first given two keys, the element's index, and the number of earlier draws. For
// one of a vector's draws, that number also has its offset plus 1, times 2^20.
using Library = std::function<double(const std::string& name, const std::vector<double>& args)>;

struct Evaluation {
  std::vector<double> outputs;  // or the several results; NA of any type is real_na()
  unsigned status = 0;          // the bits of the flags that were raised
};

// Of the element `index`. Inputs that are no tables are recycled.
Evaluation interpret(const Graph& graph, const std::vector<std::vector<double>>& inputs,
                     std::size_t index, const Library& library, bool checked = true);

}  // namespace strictgpu::ir
