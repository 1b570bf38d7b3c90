// An R function as R/translate.R hands it over, and the way from it to a graph.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace strictgpu::ir {

// `op` is the name of an operation, or one of these:
//
//   constant      `value`, of `type`; any NaN is NA unless the type is real
//   name          the variable `name`
//   <-            gives its argument to the variable `name`
//   {  if  &&  ||  break  next  return     as in R
//   loop          runs its first argument, as often as its second says if it has one, with `name`
//                 counting from 0; `value` bounds the steps of one element in all its loops
//   call          runs its first argument with the variables that the others, all "<-", set, and
//                 with those of the caller whose names begin with "^"
struct Syntax {
  std::string op;
  std::string name;
  Type type = Type::real;
  double value = 0;
  std::shared_ptr<const Family> family;
  Position position;
  std::vector<std::size_t> args;  // places in Function::body
};

struct Function {
  std::string name;
  std::vector<std::string> parameters;
  std::vector<Syntax> body;  // the whole is the first
};

Id add_input(Graph& graph, Input input);

// Writes the function's work at the end of `graph`, and returns its value. Functions are always
// written in place, so that what they do with scalars is hoisted too. Types are left to finish().
Id add_call(Graph& graph, const Function& function, const std::vector<Id>& arguments);

// Makes `values` the graph's outputs, and infers its types.
void finish(Graph& graph, const std::vector<Id>& values);

// The function on inputs of its own, one for each parameter.
Graph graph_of(const Function& function, const std::vector<Input>& inputs);

}  // namespace strictgpu::ir
