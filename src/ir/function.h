// An R function as R/translate.R hands it over, and the way from it to a graph.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace strictgpu::ir {

// `op` is the name of an operation, which is quiet if `name` is "quiet", or one of these:
//
//   constant      `value`, of `type`; any NaN is NA unless the type is real
//   name          the variable `name`
//   <-            gives its argument to the variable `name`
//   {  if  &&  ||  break  next  return     as in R
//   loop          runs its first argument, as often as its second says if it has one, with `name`
//                 counting from 0; `value` bounds the steps of one element in all its loops, or
//                 is 0 for a loop that is sure to end
//   call          runs its first argument with the variables that the others, all "<-", set, and
//                 with those of the caller whose names begin with "^". Those that begin with "^^"
//                 come back, unless the function has a `return`
//   array  results  draws     the room called `name`, for `value` values; it is one for the whole
//                 function
//   derivative    of its argument, in which the "seed" of number `value` marks each variable: by
//                 the first alone if its own `value` is 0, by it twice if 1, and by both if 2
//   outputs       ends a rule
struct Syntax {
  std::string op;
  std::string name;
  Type type = Type::real;
  double value = 0;
  std::shared_ptr<const Family> family;
  std::shared_ptr<const Rule> rule;
  Position position;
  std::vector<std::size_t> args;  // places in Function::body
};

struct Function {
  std::string name;
  std::vector<std::string> parameters;
  std::vector<Syntax> body;  // the whole is the first
};

// An operation's derivatives, as a function of its operands and then its value. With operands
// counted from 1, its outputs may be
//
//   u1, u2, u3    a unit for each operand, which keeps the others in range; 1 if left out
//   shrink        divides every unit; 0 where the operation is constant
//   d1, d12 ...   the partial derivatives, times their operands' units; 0 if left out
//   r33           d33 by the reciprocal of the operand
//   same          in place of all those, a value with the same derivatives, by other operations
struct Rule {
  Function function;
  std::vector<std::string> outputs;
  // For each operand, why no derivative by it exists; or empty.
  std::vector<std::string> refusals;
};

// Writes a rule's work at the end of `graph`, and returns its outputs by name.
std::map<std::string, Id> add_rule(Graph& graph, const Rule& rule,
                                   const std::vector<Id>& arguments);

Id add_input(Graph& graph, Input input);

// Writes the function's work at the end of `graph`, and returns its value. Functions are always
// written in place, so that what they do with scalars is hoisted too. Types are left to finish().
Id add_call(Graph& graph, const Function& function, const std::vector<Id>& arguments);

// Makes `values` the graph's outputs, and infers its types.
void finish(Graph& graph, const std::vector<Id>& values);

// The function on inputs of its own, one for each parameter.
Graph graph_of(const Function& function, const std::vector<Input>& inputs);

}  // namespace strictgpu::ir
