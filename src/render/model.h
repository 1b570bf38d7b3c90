// The kernels of a model. Each leaves states in `output` from `at` on, which the host adds up in
// order.
#pragma once

#include "render/kernel.h"
#include "schedule/model.h"

namespace strictgpu::render {

// (output, at, end, first, design, stride, coefficients, stored, room, share, factors...,
// inputs...)
//
// Goes through the rows from `first` to `end`, and leaves a state for each work-group, or for each
// work item and its `share` of rows. Column j begins at design[j * stride], and slot k of the first
// row is stored[k * room]. The inputs are those that are no predictors, and tables have their
// sizes.
Kernel render_rows(const schedule::Model& model, const schedule::ModelPlan& plan);

// (output, at, count, first, design, stride, stored, start, table, first_team, teams, tiles, share)
//
// Sums the products of two columns and of what is stored from `start` on, over `count` rows. A
// state is a tile's sums over a `share` of the rows, and the `tiles` of one share follow each
// other.
//
// A team's record in `table` has its first tile and its numbers of tiles and of runs; then two runs
// for each tile; and then each run's columns, where -1 stands for ones.
Kernel render_products(bool grouped);

// (output, at, count, first, design, stride, stored, start, bounds, first_run, order, ordered,
// column)
//
// Sums what is stored, times a column unless that is -1, over `count` runs of rows. Run k takes the
// rows from bounds[k] to bounds[k + 1]; or, if `ordered`, the rows that `order` has there.
Kernel render_runs();

}  // namespace strictgpu::render
