// Just enough understanding of C++ tokens, with macros unexpanded, to tell arithmetic from
// declarations. A wrong guess costs an operation its place or stops the build; it changes no
// result.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "source/lexer.h"

namespace strictgpu::explain {

struct Place {
  std::string file;
  std::uint32_t line = 0, column = 0;
};

class Reading {
 public:
  // `text` must outlive it.
  explicit Reading(std::string_view text);

  std::size_t size() const { return tokens_.size(); }
  const source::Token& operator[](std::size_t i) const { return tokens_[i]; }
  std::string_view text(std::size_t i) const { return i < size() ? tokens_[i].text : ""; }
  const Place& place(std::size_t i) const { return places_[i]; }  // by the #line directives

  // The token that comes before this one in its macro or in the code, or size().
  std::size_t before(std::size_t i) const { return contexts_[i].before; }
  // It is in the code, or in the body of a macro.
  bool is_code(std::size_t i) const { return contexts_[i].is_code; }
  // It is in a macro that the preprocessor itself evaluates.
  bool is_for_preprocessor(std::size_t i) const { return tested_.count(contexts_[i].macro) > 0; }
  bool ends_macro(std::size_t i) const {
    return !contexts_[i].macro.empty() && (i + 1 == size() || tokens_[i + 1].starts_line);
  }
  bool is_binary(std::size_t i) const;
  bool is_declared_here(std::size_t i) const;
  bool is_macro(std::string_view name) const { return macros_.count(name) > 0; }
  bool is_own_function(std::string_view name) const { return functions_.count(name) > 0; }

 private:
  struct Context {
    std::size_t before = 0, opener = 0;  // the second of a ")"
    bool is_code = false;
    std::string_view macro;
  };

  void find_places(std::string_view whole);
  void find_contexts();
  void find_types();
  void find_typedef_names(std::size_t start);
  void find_tested_macros();
  bool is_type(std::size_t i) const;
  bool ends_operand(std::size_t i) const;

  std::vector<source::Token> tokens_;
  std::vector<Place> places_;
  std::vector<Context> contexts_;
  std::set<std::string_view> types_, macros_, tested_, functions_;
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

}  // namespace strictgpu::explain
