// Reads the types of a kernel's parameters exactly, where Declarations only follows precision.
// What it does not understand has a problem, and the compiler is made to confirm the rest.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "source/c_type.h"
#include "source/outline.h"

namespace strictgpu::source {

class TypeReader {
 public:
  // Reads what is declared before the kernel. `arguments` is the "<" of those of its template.
  TypeReader(const Unit& unit, const Outline& outline, Index kernel, Index arguments);

  struct Read {
    const CType* type = nullptr;
    const CType* base = nullptr;  // before the declarator's own pointers and arrays
    std::string base_name;        // how C names that: "Body", "struct Body"
  };
  Read parameter(const Declarator& declared);

 private:
  struct Words {
    Index at = 0;
    Index end = 0;
  };
  // What a name stands for: a type, a whole number or a template.
  struct Entity {
    const CType* type = nullptr;
    bool is_const = false;
    std::optional<std::int64_t> value;
    Words pattern;      // of a template, from its "<"
    std::string scope;  // likewise
    std::string name;
    std::vector<Words> specialisations;  // each from the "<" of its own parameters
  };
  struct Start {
    Entity entity;
    std::string name;
    Packing packing;
    bool is_typedef = false;
    bool is_static = false;
  };
  struct Body {
    std::vector<Declared> members;
    bool is_private = false;
  };

  // type_reader.cpp
  void statement(Words words, const std::string& scope, Body* body);
  void declarators(Words words, const Start& start, const std::string& scope, Body* body);
  Start specifiers(Words& words, const std::string& scope);
  Entity declarator(Words& words, Entity type, const std::string& scope, Declared& declared);
  Entity abstract_type(Words words, const std::string& scope);
  const CType* integer_type(Words& words);
  void tagged(Words& words, const std::string& scope, Start& start);
  void enumerators(Words words, const std::string& scope);
  void members(Index open, CType& record, Body& body);
  Index end_of_member(Words words, bool& is_function) const;
  void attributes(Words& words, const std::string& scope, Packing& packing);

  // type_names.cpp
  void bind(const std::string& scope, const std::string& name, const Entity& entity);
  const Entity* find(std::string scope, const std::string& name) const;
  Entity named(Words& words, const std::string& scope);
  std::vector<Words> angled(Words& words) const;
  void declare_template(Words words, const std::string& scope);
  Entity instantiate(const Entity& pattern, Words& words, const std::string& scope);
  std::optional<Entity> specialised(const Entity& pattern, Words given, const std::string& scope);
  bool is_same_argument(Words a, const std::string& a_scope, Words b, const std::string& b_scope);
  std::string bind_arguments(Words& parameters, Words& arguments, const std::string& inner,
                             const std::string& outer);
  std::optional<std::int64_t> constant(Words words, const std::string& scope);
  std::optional<std::int64_t> expression(Words& words, const std::string& scope, int lowest);
  std::optional<std::int64_t> operand(Words& words, const std::string& scope);
  void find_pack_pragmas();

  bool accept(Words& words, std::string_view punctuator) const;
  Index separator(Words words) const;
  CType* keep(CType type) { return &types_.emplace_back(std::move(type)); }
  std::string fresh_scope(const std::string& outer) {
    return outer + "#" + std::to_string(++scopes_) + "::";
  }

  const Unit& unit_;
  std::deque<CType> types_;
  std::map<std::string, Entity> names_;      // with their scopes, as "a::T"
  std::map<std::string, Entity> anywhere_;   // without their namespaces, for `using namespace`
  std::map<std::string, CType*> tags_;       // a record is filled in where it is defined
  std::map<Index, std::size_t> pack_after_;  // by spot: what #pragma pack allows from there on
  std::string kernel_scope_;
  std::size_t scopes_ = 0;
  std::size_t instances_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace strictgpu::source
