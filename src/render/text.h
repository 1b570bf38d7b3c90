// Names, types and literals in the kernel language, and patterns with blanks.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/types.h"
#include "ir/graph.h"

namespace strictgpu::render {

using Blanks = std::map<std::string, std::string>;

// `pattern`, with each @name@ filled in.
std::string filled(const std::string& pattern, const Blanks& blanks);

const char* c_type(ir::Type type);
const char* name_of(ir::Flag flag);

// The shortest literal that reads back as `value` in `type`, rounded to `precision`.
std::string literal(ir::Type type, double value, Precision precision);

// Letters, digits and single underscores.
std::string plain_name(const std::string& name);

class Names {
 public:
  explicit Names(std::string prefix = "") : prefix_(std::move(prefix)) {}

  // A name like `hint`, which may be empty, that is no keyword, no builtin and not yet taken.
  std::string fresh(const std::string& hint);

 private:
  std::string prefix_;
  std::set<std::string> taken_;
  std::map<std::string, int> counts_;
};

}  // namespace strictgpu::render
