#include "expression/code.h"

#include <algorithm>
#include <array>
#include <utility>

namespace strictgpu::expression {
namespace {

// A term used once is written in place, unless that makes a line hard to read.
constexpr std::size_t longest_inlined = 56;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_call(const std::string& form) {
  return is_letter(form.front()) && form.find(' ') > form.find('(') && form.back() == ')';
}

// No form has more than ten operands, so one digit follows each "$".
Term& operand_at(const std::string& form, std::size_t at, const std::vector<Term*>& operands) {
  return *operands.at(static_cast<std::size_t>(form.at(at + 1) - '0'));
}

// Whether no operator stands beside the operand at `at`, so that it needs no parentheses.
bool stands_alone(const std::string& form, std::size_t at) {
  const auto follows = [&](const std::string& text) {
    return at >= text.size() && form.compare(at - text.size(), text.size(), text) == 0;
  };
  const std::array<const char*, 5> openings = {"(", ", ", " = ", " |= ", "return "};
  return std::any_of(openings.begin(), openings.end(), follows) &&
         form.find_first_of("),;", at) == at + 2;
}

std::string filled(const std::string& form, const std::vector<Term*>& operands) {
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    if (form[i] != '$') {
      text += form[i];
      continue;
    }
    const Term& term = operand_at(form, i, operands);
    text += term.compound && !stands_alone(form, i) ? "(" + term.text + ")" : term.text;
    ++i;
  }
  return text;
}

void use(Term& term, bool by_element, std::vector<Term*>& newly_used) {
  if (term.uses++ == 0) newly_used.push_back(&term);
  const bool outside = term.uniform || term.kind == Term::Kind::input;
  if (by_element && outside && term.kind != Term::Kind::literal) term.crosses = true;
}

void use_operands(const std::string& form, const std::vector<Term*>& operands, bool by_element,
                  std::vector<Term*>& newly_used) {
  for (std::size_t at = form.find('$'); at != std::string::npos; at = form.find('$', at + 1)) {
    use(operand_at(form, at, operands), by_element, newly_used);
  }
}

}  // namespace

std::string plain_name(const std::string& name) {
  std::string plain;
  for (const char c : name.substr(0, 40)) {
    if (is_letter(c) || is_digit(c)) {
      plain += c;
    } else if (!plain.empty() && plain.back() != '_') {
      plain += '_';
    }
  }
  if (!plain.empty() && plain.back() == '_') plain.pop_back();
  return plain;
}

// No keyword, builtin or macro of the three languages ends in one underscore.
std::string Code::fresh_name(const std::string& hint) {
  std::string stem = plain_name(hint);
  const std::string start = (stem + "_").substr(0, 3);
  if (stem.empty() || is_digit(stem.front()) || start == "sg_" || start == "SG_") stem = "v" + stem;
  std::string name = stem + "_";
  for (int n = 2; !names_.insert(name).second; ++n) name = stem + std::to_string(n) + "_";
  return name;
}

Term* Code::add(Term::Kind kind, const std::string& type, const std::string& form,
                std::vector<Term*> operands) {
  Term& term = terms_.emplace_back();
  term.kind = kind;
  term.type = type;
  term.form = form;
  term.operands = std::move(operands);
  return &term;
}

Term* Code::literal(const std::string& type, const std::string& text) {
  Term*& term = known_[{text, {}}];
  if (term == nullptr) {
    term = add(Term::Kind::literal, type, text, {});
    term->uniform = term->constant = true;
    term->text = text;
    term->compound = text.front() == '-';
  }
  return term;
}

Term* Code::input(const std::string& type, const std::string& name, bool uniform) {
  Term* term = add(Term::Kind::input, type, "", {});
  term->uniform = uniform;
  term->text = name;
  return term;
}

// A reserved block is filled late, when the blocks around it may have terms that come after it.
bool Code::in_scope(const Term* term) const {
  if (term->uniform || term->block == current) return true;
  const Block* block = current;
  while (block != nullptr && block->parent != term->block) block = block->parent;
  return block != nullptr && term->position < block->position;
}

Term* Code::pure(const std::string& type, const std::string& form, std::vector<Term*> operands) {
  Term*& term = known_[{form, operands}];
  if (term != nullptr && in_scope(term)) return term;
  term = add(Term::Kind::pure, type, form, std::move(operands));
  term->uniform = std::all_of(term->operands.begin(), term->operands.end(),
                              [](const Term* operand) { return operand->uniform; });
  term->constant = std::all_of(term->operands.begin(), term->operands.end(),
                               [](const Term* operand) { return operand->constant; });
  term->block = term->uniform ? &hoisted_ : current;
  term->position = term->block->statements.size();
  term->block->statements.push_back({"", {}, nullptr, term});
  return term;
}

Term* Code::pinned(const std::string& type, const std::string& form, std::vector<Term*> operands) {
  Term* term = add(Term::Kind::pinned, type, form, std::move(operands));
  current->statements.push_back({"", {}, nullptr, term});
  return term;
}

Term* Code::cell(const std::string& type, const std::string& hint) {
  Term* term = add(Term::Kind::cell, type, "", {});
  term->hint = hint;
  current->statements.push_back({"", {}, nullptr, term});
  return term;
}

void Code::store(Term* cell, Term* value) {
  cell->operands.push_back(value);
  current->statements.push_back({"$0 = $1;", {cell, value}, nullptr, cell});
}

void Code::statement(const std::string& form, std::vector<Term*> operands) {
  current->statements.push_back({form, std::move(operands), nullptr, nullptr});
}

Block* Code::open(const std::string& form, std::vector<Term*> operands) {
  Block& body = blocks_.emplace_back();
  body.parent = current;
  body.position = current->statements.size();
  current->statements.push_back({form, std::move(operands), &body, nullptr});
  return &body;
}

void Code::count_uses(const Block& block, std::vector<Term*>& newly_used) {
  for (const Statement& statement : block.statements) {
    if (statement.subject != nullptr) continue;
    use_operands(statement.form, statement.operands, true, newly_used);
    if (statement.body != nullptr) count_uses(*statement.body, newly_used);
  }
}

// Gives the term its text. Returns its declaration, or nothing if it is written in place.
std::string Code::define(Term& term) {
  const bool is_cell = term.kind == Term::Kind::cell;
  const std::string value = is_cell ? "" : filled(term.form, term.operands);
  if (term.kind == Term::Kind::pure && term.uses == 1 && !term.crosses && term.hint.empty() &&
      value.size() <= longest_inlined) {
    term.text = value;
    term.compound = !is_call(term.form);
    return "";
  }
  term.text = term.hint.empty() ? "t" + std::to_string(++temporaries_) : fresh_name(term.hint);
  if (is_cell) return term.type + " " + term.text + ";";
  return "const " + term.type + " " + term.text + " = " + value + ";";
}

std::string Code::print(const Block& block, const std::string& indent) {
  std::string text;
  for (const Statement& statement : block.statements) {
    if (statement.subject != nullptr && statement.subject->uses == 0) continue;
    if (statement.body != nullptr && statement.form.empty()) {
      text += print(*statement.body, indent);
      continue;
    }
    const std::string line = statement.form.empty() ? define(*statement.subject)
                                                    : filled(statement.form, statement.operands);
    if (statement.body == nullptr) {
      if (!line.empty()) text.append(indent).append(line).append("\n");
      continue;
    }
    const std::string inside = print(*statement.body, indent + "  ");
    if (line != "else") {
      text.append(indent).append(line).append(" {\n");
    } else if (inside.empty()) {
      continue;
    } else {
      text.back() = ' ';
      text += "else {\n";
    }
    text.append(inside).append(indent).append("}\n");
  }
  return text;
}

Listing Code::print() {
  std::vector<Term*> newly_used;
  count_uses(root_, newly_used);
  while (!newly_used.empty()) {
    const Term& term = *newly_used.back();
    newly_used.pop_back();
    if (term.kind == Term::Kind::cell) {
      for (Term* stored : term.operands) use(*stored, true, newly_used);
    } else {
      use_operands(term.form, term.operands, !term.uniform, newly_used);
    }
  }
  Listing listing;
  listing.hoisted = print(hoisted_, "  ");
  listing.body = print(root_, "  ");
  for (const Term& term : terms_) {
    if (term.crosses) listing.crossing.push_back(&term);
  }
  return listing;
}

}  // namespace strictgpu::expression
