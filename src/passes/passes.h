// Graph to graph. Each keeps what ir::interpret() gives: the outputs and the status.
#pragma once

#include "ir/graph.h"

namespace strictgpu::passes {

// Replaces each `derivative` by the arithmetic that gives it, in forward mode. Throws if one does
// not exist. It runs first: nothing else, the interpreter included, knows a derivative.
ir::Graph differentiate(const ir::Graph& graph);

enum class Checks : std::uint8_t { always, optional, quick };

// Spells out R's coercions, NA and warnings in operations with C's meaning.
//
// Unless checks are made `always`, the element asks whether it is `checked`. If it is not, an
// output that is NaN may be the wrong one of NaN and NA, and may lack its flag: the caller must
// then call again. With `quick` it then also uses inst/kernels/r/quick.cl, and so may differ in its
// last places.
ir::Graph lower_na(const ir::Graph& graph, Checks checks = Checks::always);

// Works out conditions that are known, and shares repeated terms. The graph must be lowered.
ir::Graph simplify(const ir::Graph& graph);

// Moves to the front all that is the same for every element. The graph must be lowered.
ir::Graph hoist(const ir::Graph& graph);

// Drops the values, slots and branches that no output or flag needs. The graph must be lowered.
ir::Graph prune(const ir::Graph& graph);

inline ir::Graph all(const ir::Graph& graph, Checks checks = Checks::always) {
  return prune(hoist(simplify(lower_na(graph, checks))));
}

}  // namespace strictgpu::passes
