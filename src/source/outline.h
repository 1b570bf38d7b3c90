// The top level of a text: its definitions, which are kernels, and what each kernel reaches.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/declarations.h"

namespace strictgpu::source {

// The precision that a piece of code asks for. Generic code is written over `real` or `numeric`,
// and templated code over a type parameter.
enum class Width : std::uint8_t { unknown, f32, f64, generic, templated };

Width width_of(const Type& type);

// One declaration or definition; in a fragment, perhaps a statement.
struct Item {
  Index begin = 0;
  Index end = 0;
  Index body = kNone;  // the "{" of a function
  Index name = kNone;  // the word that names a function
  Index open = kNone;  // the "(" of a function
  std::vector<Symbol> defines;
  std::vector<Declarator> parameters;
  Index scope = kNone;           // its namespace
  Index type_parameter = kNone;  // the word that names the type of a template's numbers
  Width width = Width::unknown;
  bool is_kernel = false;
  bool is_template = false;
  bool is_specialised = false;  // for a type that it names, as in Shared<double>
  bool is_operator = false;
  bool hides_builtin = false;  // an OpenCL kernel with the name of one
};

class Outline {
 public:
  explicit Outline(const Unit& unit);

  const std::vector<Item>& items() const { return items_; }
  const std::vector<Index>& kernels() const { return kernels_; }  // definitions only
  bool defines(std::string_view name) const;
  bool defines(Symbol symbol) const { return !definers_[symbol].empty(); }

  // A function's name with its namespaces: "a::b::f".
  std::string qualified_name(const Item& item) const;

  // The kernel called `name`, or the only one if `name` is empty. Throws Error otherwise.
  // `instance` is that name, with any arguments of a template.
  Index choose(const std::string& instance) const;

  // For each item: is it used by the `roots`? Of overloads, those in `precision` are taken.
  std::vector<bool> reach(const std::vector<Index>& roots, Precision precision) const;
  // For each item: might the compiler need it for this kernel?
  std::vector<bool> needed(Index kernel) const;

  // Whether one macro call wrote the end of the first item and the start of the second.
  bool shares_macro_call(Index first, Index second) const;

  // A call that leads back to itself, in what the kernel calls; or kNone.
  Index find_recursion(Index kernel) const;
  // False for what a .cu file has for the host, as far as the item itself shows.
  bool is_device_code(Index index) const;

  // Whether this function is overloaded for float and for double.
  bool has_twin(Index index) const;

  // Whether the text names the types for this template, and they are all float or double.
  bool has_floating_instances(Index index) const;

  // Whether the word is `real` or `numeric` used as a type, whoever defined it.
  bool is_real(Index word) const;

 private:
  void split();
  void find_instances();
  Index end_of_item(Index at) const;
  void describe(Item& item);
  void join_class(Item& item) const;
  void describe_function(Item& item, const Specifiers& specifiers, const Declarator& function,
                         Index at);
  Width width_of_function(const Item& item, const Type& result) const;
  Width width_of_words(const Item& item) const;
  void settle_template(Item& item, Width hint) const;
  Width hint_of(const Item& item, const std::vector<Width>& hints) const;

  const Unit& unit_;
  Declarations declarations_;
  std::vector<Item> items_;
  std::vector<Index> kernels_;
  std::vector<std::vector<Index>> definers_;  // by symbol
  std::vector<std::uint8_t> instances_;       // by symbol: bit 0 for f<float>, bit 1 for f<other>
  std::vector<bool> twins_;                   // by symbol
  std::vector<std::pair<Index, Index>> scopes_;  // the word that names each, and its parent
  Symbol real_;
  Symbol numeric_;
};

}  // namespace strictgpu::source
