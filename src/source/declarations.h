// Reads declarations, and keeps the names that are in scope. It never fails: what it does not
// understand has an unknown type.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "source/unit.h"

namespace strictgpu::source {

struct Specifiers {
  Type type;
  Index type_word = kNone;
  std::vector<Index> defines;  // the tags and enumerators that they bring in
  bool is_typedef = false;
  bool is_kernel = false;
  bool is_template = false;
  bool is_auto = false;
};

struct Declarator {
  Type type;                 // of a function, what it returns
  Index name = kNone;        // a word
  Index parameters = kNone;  // the "(" of a function
  Index begin = 0;           // of a parameter, its words
  Index end = 0;
  Index type_word = kNone;
};

struct Binding {
  enum class Sort : std::uint8_t { none, type, value, function };

  Sort sort = Sort::none;
  Type type;
  Index signature = kNone;  // of a function that is not overloaded; see parameter_types()
};

class Declarations {
 public:
  explicit Declarations(const Unit& unit);

  bool starts_type(Index at) const;
  // Also true for "a b", where `a` must be a type that we have not heard of.
  bool starts_declaration(Index at) const;

  // Whether the name has no definition here, but has been used to declare something.
  bool is_foreign_type(Index word) const {
    return find(word).sort == Binding::Sort::none &&
           foreign_types_.count(unit_.words[word].symbol) != 0;
  }

  // Each reads from `at`, no further than `end`, and moves `at` past what it read.
  Specifiers specifiers(Index& at, Index end);
  Declarator declarator(Index& at, Index end, const Specifiers& specifiers) const;
  std::vector<Declarator> parameters(Index open);
  // Reads `using name = type`. Gives the name's word, or kNone for any other `using`.
  Index alias(Index& at, Index end);

  // The index of the next "," or ";" outside brackets, or `end`.
  Index separator(Index at, Index end) const;
  // The index past the template arguments that open at `at`; `at` if they never close.
  Index past_angles(Index at, Index end) const;

  void declare(const Declarator& declarator, const Specifiers& specifiers);
  const Binding& find(Index word) const;
  Type member(const Type& record, Index word) const;
  // Each gives bits, by bit_of(): of a type or its members; of the types among some words; and of
  // the members, in any record, that have this word for a name.
  std::uint8_t precisions_in(const Type& type) const;
  std::uint8_t precisions_among(Index begin, Index end) const;
  std::uint8_t precisions_of_member(Index word) const;
  const std::vector<Type>& parameter_types(const Binding& function) const {
    return signatures_[function.signature];
  }

  // Names that are declared after mark() are forgotten by restore().
  std::size_t mark() const { return shadowed_.size(); }
  void restore(std::size_t mark);

  // The functions defined inside records, each with its "{", since this was last called.
  std::vector<std::pair<Declarator, Index>> take_methods() { return std::exchange(methods_, {}); }

 private:
  void bind(Symbol symbol, const Binding& binding);
  bool read_type_name(Index& at, Index end, Specifiers& result);
  void read_integer_type(Index& at, Index end, Specifiers& result) const;
  void read_tagged(Index& at, Index end, Specifiers& result);
  void read_members(Index open, std::uint32_t record, Specifiers& outer);
  void read_template(Index& at, Index end);
  Index past_attributes(Index at, Index end) const;

  const Unit& unit_;
  std::vector<Binding> bindings_;  // by symbol
  std::vector<std::pair<Symbol, Binding>> shadowed_;
  std::map<Symbol, std::uint32_t> tags_;
  std::set<Symbol> foreign_types_;
  std::map<std::pair<std::uint32_t, Symbol>, Type> members_;
  std::map<std::uint32_t, std::uint8_t> record_precisions_;
  std::map<Symbol, std::uint8_t> member_precisions_;
  std::vector<std::vector<Type>> signatures_;
  std::vector<std::pair<Declarator, Index>> methods_;
  std::uint32_t records_ = 0;
};

}  // namespace strictgpu::source
