// Spares a package's files from reading every branch of a shared header again. A file rereads a
// branch only if no file has read it, or if it could change the code that this file adds.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "source/branches.h"
#include "source/plan.h"

namespace strictgpu::source {

class Novelty {
 public:
  // For each of the unit's tests: whether its other outcome has nothing new to show.
  std::vector<bool> stale_tests(const Unit& unit, const Outline& outline, const Plan& plan);

  // These bracket the readings of one file. Readings of each kind are kept apart, as they vary
  // other macros, or give no findings. Unless it `minds_headers`, only the file's own code counts.
  void begin(Freedom freedom, bool is_silent, bool minds_headers);
  void end(const Branches& branches);

 private:
  using Names = std::set<std::string_view>;

  // From an #if to its #endif.
  struct Group {
    Span span;
    Names asked;    // by its conditions
    Names defined;  // in any arm
    bool includes = false;
  };
  struct Header {
    std::vector<Group> groups;
    std::map<std::uint32_t, std::size_t> group_at;  // by the offset of an #if or #elif
    std::map<std::string_view, Names> macros;       // the names in each one's bodies
  };
  using Function = std::tuple<std::string, std::uint32_t, Users>;  // a file, an offset, and its use
  struct Known {
    std::set<Branches::Outcome> outcomes;
    std::set<Function> functions;
  };

  const Header& header(const TextFile& file);
  std::map<const TextFile*, std::vector<Span>> fresh_code(const Unit& unit, const Outline& outline,
                                                          const Plan& plan);

  std::map<const TextFile*, Header> headers_;  // the shelf keeps the files
  std::map<std::pair<Freedom, bool>, Known> known_;
  std::pair<Freedom, bool> kind_{Freedom::none, false};
  bool minds_headers_ = true;
  std::set<Function> pending_;
};

}  // namespace strictgpu::source
