// The C code of one element's work, while it is being written. It shares repeated terms, drops
// unused ones, and sets apart those that are the same for every element.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace strictgpu::expression {

struct Block;

// A C value. In `form`, $0, $1 and so on stand for the operands.
struct Term {
  enum class Kind : std::uint8_t {
    literal,
    input,
    pure,    // may be computed anywhere after its operands
    pinned,  // must be computed where it stands
    cell,    // a variable; its operands are all that is ever stored in it
  };
  Kind kind = Kind::pure;
  std::string type;
  std::string form;
  std::vector<Term*> operands;
  bool uniform = false;     // the same for every element
  bool constant = false;    // made of literals alone
  std::string hint;         // the R name of its value, if it has one
  bool passes_nan = false;  // is NaN, or holds one, if an operand is
  int alternatives = 1;     // how many conditions it joins with "|"
  Block* block = nullptr;
  std::size_t position = 0;  // among the block's statements

  // Filled in by Code::print().
  int uses = 0;
  bool crosses = false;  // is computed outside the element's function and used inside
  std::string text;
  bool compound = false;  // `text` needs parentheses to be an operand
};

struct Statement {
  std::string form;  // with a body: the text before its brace; empty: the body is spliced in
  std::vector<Term*> operands;
  Block* body = nullptr;
  Term* subject = nullptr;  // defined here, or, with a form, stored to; dropped if it is unused
};

struct Block {
  Block* parent = nullptr;
  std::size_t position = 0;  // among the parent's statements
  std::vector<Statement> statements;
};

struct Listing {
  std::string hoisted;                // statements to run once, before the elements
  std::string body;                   // statements to run for each element
  std::vector<const Term*> crossing;  // what `body` needs of the inputs and of `hoisted`
};

// Owns every term and block that it returns.
class Code {
 public:
  Code() : current(&root_) {}
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;

  Term* literal(const std::string& type, const std::string& text);
  Term* input(const std::string& type, const std::string& name, bool uniform);
  Term* pure(const std::string& type, const std::string& form, std::vector<Term*> operands);
  Term* pinned(const std::string& type, const std::string& form, std::vector<Term*> operands);
  Term* cell(const std::string& type, const std::string& hint);
  void store(Term* cell, Term* value);
  void statement(const std::string& form, std::vector<Term*> operands = {});
  // Adds `form { }` to the current block and returns the inside.
  Block* open(const std::string& form, std::vector<Term*> operands = {});
  // A place in the current block, to be filled later.
  Block* reserve() { return open(""); }

  // A C name like `hint` that is no keyword, no builtin and not yet taken.
  std::string fresh_name(const std::string& hint);

  // Call it once, when all is written.
  Listing print();

  Block* current;

 private:
  Term* add(Term::Kind kind, const std::string& type, const std::string& form,
            std::vector<Term*> operands);
  bool in_scope(const Term* term) const;
  void count_uses(const Block& block, std::vector<Term*>& newly_used);
  std::string define(Term& term);
  std::string print(const Block& block, const std::string& indent);

  std::deque<Term> terms_;
  std::deque<Block> blocks_;
  Block root_;
  Block hoisted_;
  std::map<std::pair<std::string, std::vector<Term*>>, Term*> known_;
  std::set<std::string> names_;
  int temporaries_ = 0;
};

// Letters, digits and single underscores.
std::string plain_name(const std::string& name);

}  // namespace strictgpu::expression
