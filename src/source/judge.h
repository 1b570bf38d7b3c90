// The inside of find_faults(): the rules are in rules.cpp, and what they share in judge.cpp.
#pragma once

#include <initializer_list>
#include <set>

#include "source/rules.h"
#include "source/stretches.h"
#include "source/typing.h"

namespace strictgpu::source {

class Judge {
 public:
  Judge(const Unit& unit, const Outline& outline, const Plan& plan);

  Judgement run();

 private:
  using Patches = std::vector<Patch>;

  // What depends on one spot, which a macro may repeat in many places.
  struct Uses {
    std::uint32_t count = 0;
    std::uint32_t feeding = 0;  // of a "/": how many of them are faults
    Users users = 0;
    bool pinned = false;  // some use is pasted, allowed or meant, so the spot must stay as it is
    bool judged = false;
    // The fates of its uses.
    bool is_computed = false;
    bool is_settled = false;
    bool is_compared = false;
    bool is_never_met = false;
  };

  static std::string join(std::initializer_list<std::string_view> parts);
  static std::string code(std::string_view text);
  static std::string write(std::string_view text);

  void count_uses();
  void note_use(Index item, Index word);
  bool is_templated(Index item) const;
  Rules allowed_at(Index index) const;
  bool visit(Index word);
  bool is_cast_at_once(Index word) const;
  bool has_several_types(Index index) const;
  bool is_generic(Index word) const;
  std::string_view alias(Index word) const;
  std::string cast(Index word) const;
  std::string typed(Index word, std::string_view digits) const;
  std::string typed_integer(Index word);
  Access access(Index spot) const;
  bool is_editable(Index spot) const;
  bool may_change(Index word) const;
  Patch insertion(Index index, bool after, std::string text) const;
  Patch replacement(Index index, std::string text) const;
  Patches replace(Index word, const std::string& text) const;
  Patches replace_or_cast_use(Index word, const std::string& text) const;
  bool is_open(Index word, Rule rule);
  void report(Index word, Rule rule, std::string problem, std::string cure, Patches patches = {},
              bool is_certain = false);

  Severity severity(Index word, Rule rule, bool is_certain) const;
  void judge_literal(Index word);
  void judge_name(Index word);
  void judge_type(Index word, std::string_view problem);
  void judge_constant(Index word);
  void judge_function(Index word);
  Patches as_division(Index word) const;
  void judge_float(Index word, bool is_ambiguous);
  void judge_division(const Division& division);
  void judge_argument(const IntegerArgument& argument);

  const Unit& unit_;
  const Outline& outline_;
  const Plan& plan_;
  const std::vector<Users>& users_;
  bool single_;
  Numbers numbers_;
  std::vector<bool> judged_;  // by item
  Notes notes_;
  std::vector<Stretch> stretches_;  // by word
  std::vector<Uses> uses_;          // by spot
  std::set<std::pair<Index, Index>> told_;
  std::set<Index> mended_slashes_;
  std::string_view real_;
  Index item_ = 0;
  std::vector<Fault> faults_;
  Judgement result_;
};

}  // namespace strictgpu::source
