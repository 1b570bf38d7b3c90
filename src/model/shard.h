// Some rows of a model on one device, and passes over them. No timing decides how work is cut, and
// states are added in order, so a sum has the same bits on every run.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "model/runs.h"
#include "schedule/model.h"
#include "vector/run.h"

namespace strictgpu::model {

using schedule::Asked;

// What passes add to.
struct Totals {
  double high = 0, low = 0;  // the value
  // A gradient has every coefficient. A Hessian has the first `side`, those of no levels; of
  // two cells that mirror each other, one may be left at 0.
  std::vector<double> sums;
  std::size_t side = 0;
  double* rows = nullptr;  // a column for each output, if they are asked for by row

  void add_value(double other_high, double other_low);
};

// The rows, as R has them.
struct Rows {
  std::size_t count = 0;
  std::vector<HostVector> columns;    // of the design
  std::vector<HostVector> factors;    // levels, from 1
  std::vector<vector::Input> inputs;  // those that are no predictors, already on the device
};

class Shard {
 public:
  // `place` gives the device and the precision. `grouped` says whether work-groups suit it.
  Shard(std::shared_ptr<const vector::Operation> row, schedule::Model model, Rows rows,
        Device& device, Precision precision, bool grouped, const Poll& poll);

  // All that a pass needs of R: its kernels, and room on the device. It must precede each run().
  void prepare(Asked asked, std::size_t coefficients, vector::Services& services);
  // May run on any thread. Throws if a loop met its bound.
  void run(Asked asked, const HostVector& coefficients, Totals& totals, const Poll& poll);

  Device& device() const { return *place_.device; }
  std::size_t rows() const { return rows_; }
  const schedule::Model& model() const { return model_; }
  const std::vector<schedule::Use>& uses(Asked asked) const { return passes_.at(asked).plan.uses; }

 private:
  // The sums of one stored derivative against the columns of one or two predictors.
  struct Products {
    std::size_t slot = 0;
    std::unique_ptr<Array> columns;  // see render_products()
    std::vector<long> places;        // the coefficient of each, or -1
    bool is_gradient = false;
  };

  struct Pass {
    schedule::ModelPlan plan;
    vector::Built kernel;
    std::size_t chunk = 0;  // the most rows in a launch
    std::vector<Products> products;
  };

  Pass make_pass(Asked asked, vector::Services& services);
  Products make_products(const schedule::Use& use, const Poll& poll) const;
  std::size_t chunk_for(const Pass& pass) const;
  void sum_rows(const Pass& pass, Chunk chunk, Totals& totals);
  void sum_products(const Pass& pass, const Products& products, Chunk chunk, Totals& totals);
  void sum_levels(const Pass& pass, Chunk chunk, Totals& totals);

  std::shared_ptr<const vector::Operation> row_;
  schedule::Model model_;
  vector::Value place_;
  bool grouped_;
  std::size_t rows_, stride_, bytes_ = 0;
  std::unique_ptr<Array> design_;
  std::vector<std::unique_ptr<Array>> factors_;
  std::vector<vector::Input> inputs_;
  std::vector<Runs> runs_;  // of each factor, in the chunks of a gradient
  std::map<Asked, Pass> passes_;
  vector::Built products_kernel_, runs_kernel_;
  // From prepare() to the end of run().
  std::unique_ptr<Array> coefficients_, stored_, states_;
};

}  // namespace strictgpu::model
