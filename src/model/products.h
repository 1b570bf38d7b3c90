// The sums of one stored derivative against the columns of one or two predictors: X' W Z.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "model/states.h"
#include "schedule/model.h"

namespace strictgpu::model {

class Products {
 public:
  // `kernel` is from render_products().
  Products(const schedule::Model& model, const schedule::Use& use, const Executable& kernel,
           bool grouped, const Poll& poll);

  std::size_t slot() const { return slot_; }
  std::size_t cells() const { return tiles_.size() * tiling_.side * tiling_.side; }

  // `rows` has the kernel's arguments as far as `start`, for `count` rows. Cell (a, b) is added to
  // sums[a + b * side], by the two columns' coefficients.
  void add(const Launch& rows, std::size_t count, States& states, std::vector<double>& sums,
           std::size_t side) const;

 private:
  // Columns and their coefficients. The column -1 is of ones, and the coefficient -1 is none.
  using Run = std::vector<std::pair<int, long>>;

  std::vector<Run> runs_of(const schedule::Predictor* predictor) const;
  std::vector<int> form_teams(std::size_t most_tiles);
  void join(std::size_t first_tile, std::size_t tiles, const std::vector<double>& states,
            std::vector<double>& sums, std::size_t side) const;

  const Executable& kernel_;
  bool grouped_;
  schedule::Tiling tiling_;
  std::size_t slot_;
  std::vector<std::pair<Run, Run>> tiles_;
  std::vector<std::size_t> first_tile_;  // of each team, and then the number of tiles
  std::size_t largest_team_ = 1;
  std::unique_ptr<Array> teams_;  // see render_products()
};

}  // namespace strictgpu::model
