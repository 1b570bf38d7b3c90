// This works on the tokens as written, so that every branch of an #if and every macro is covered.
#include "source/local_variables.h"

#include <algorithm>
#include <map>
#include <optional>

#include "core/error.h"
#include "source/lexer.h"
#include "source/text_file.h"
#include "source/vocabulary.h"

namespace strictgpu::source {
namespace {

using Place = std::size_t;  // of a token

// The tokens of one declarator; the first also has the type.
struct Stretch {
  Place begin = 0, end = 0;
};

class Binder {
 public:
  Binder(const std::string& text, Dialect dialect)
      : text_(text), dialect_(dialect), tokens_(lex(text)) {
    std::optional<Place> directive;
    for (Place i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].starts_line) directive = is(i, "#") ? std::optional(i) : std::nullopt;
      directives_.push_back(directive);
    }
  }

  std::string bound() {
    const std::string_view keyword = dialect_ == Dialect::cuda ? "__shared__" : "SG_LOCAL_VARIABLE";
    for (Place i = 0; i < tokens_.size(); ++i) {
      if (!is_code(i)) continue;
      if (is(i, keyword) || aliases_.count(tokens_[i].text) > 0) bind(i, !is(i, keyword));
      if (dialect_ == Dialect::opencl && is(i, "__local")) require_pointers(i);
    }
    return edited(text_, std::move(edits_));
  }

 private:
  bool is(Place i, std::string_view text) const {
    return i < tokens_.size() && tokens_[i].text == text;
  }
  bool is_name(Place i) const { return tokens_[i].kind == TokenKind::identifier; }
  Role role(Place i) const { return meaning_of(tokens_[i].text, dialect_).role; }
  bool is_beside(Place i, Place other) const {
    return i < tokens_.size() && directives_[i] == directives_[other];
  }
  // Outside directives, or in the body of a macro.
  bool is_code(Place i) const {
    const std::optional<Place> hash = directives_[i];
    return !hash || (is(*hash + 1, "define") && i > *hash + 2);
  }
  int nesting(Place i) const {
    if (is(i, "(") || is(i, "[") || is(i, "{")) return 1;
    return is(i, ")") || is(i, "]") || is(i, "}") ? -1 : 0;
  }
  // Past this token, or all that it opens.
  Place skip(Place i) const {
    int depth = 0;
    do {
      depth += nesting(i++);
    } while (depth > 0 && i < tokens_.size());
    return i;
  }

  // The first of the words and attributes that lead up to the keyword.
  Place start_of(Place keyword) const {
    Place start = keyword;
    while (start > 0) {
      Place before = start - 1;
      if (is(before, ")")) {
        for (int depth = 0; before > 0 && (depth += nesting(before)) < 0;) --before;
        if (before == 0 || role(--before) != Role::attribute) break;
      }
      if (!is_beside(before, keyword) || !is_code(before)) break;
      if (!(is_name(before) || is(before, "*")) || role(before) == Role::control) break;
      start = before;
    }
    return start;
  }

  // Up to the semicolon, or the end of the macro. Empty if this is no declaration of variables.
  std::vector<Stretch> declarators(Place start) const {
    std::vector<Stretch> found{{start, start}};
    int angles = 0;
    bool has_value = false;
    Place i = start;
    for (; is_beside(i, start) && !is(i, ";"); i = skip(i)) {
      if (nesting(i) < 0 || (is(i, "{") && is(i - 1, ")"))) return {};
      has_value |= is(i, "=");
      if (!has_value) angles += is(i, "<") ? 1 : is(i, ">") ? -1 : is(i, ">>") ? -2 : 0;
      if (!is(i, ",") || angles != 0) continue;
      found.back().end = i;
      found.push_back({i + 1, i + 1});
    }
    found.back().end = i;
    return directives_[start] || is(i, ";") ? found : std::vector<Stretch>{};
  }

  // The declared name, which may be pasted from several tokens.
  std::optional<Stretch> name_in(Stretch declarator, bool has_type) const {
    std::optional<Stretch> name;
    for (Place i = declarator.begin; i < declarator.end && !is(i, "["); i = skip(i)) {
      if (is(i, "=")) return std::nullopt;
      if (role(i) == Role::attribute) {
        ++i;
      } else if (name && is(i, "##")) {
        name->end = ++i + 1;
      } else if (is(i, "(") || is(i, "::") || is(i, ">") || is(i, ">>") || is(i, "{") ||
                 role(i) == Role::int_modifier) {
        has_type = true;
        name.reset();
      } else if (is_name(i) && !is_specifier(i)) {
        has_type |= name.has_value();
        name = Stretch{i, i + 1};
      }
    }
    return has_type ? name : std::nullopt;
  }

  bool is_specifier(Place i) const {
    const Role own = role(i);
    return own == Role::qualifier || own == Role::const_word || own == Role::extern_word ||
           own == Role::local_word || is(i, "SG_LOCAL_VARIABLE");
  }

  bool has(Stretch stretch, std::string_view text) const {
    for (Place i = stretch.begin; i < stretch.end; ++i) {
      if (is(i, "[")) i = skip(i) - 1;
      if (is(i, text)) return true;
    }
    return false;
  }

  std::uint32_t begin_of(Place i) const { return static_cast<std::uint32_t>(tokens_[i].offset); }
  std::uint32_t end_of(Place i) const {
    return begin_of(i) + static_cast<std::uint32_t>(tokens_[i].text.size());
  }
  void replace(Place i, std::string with) {
    edits_.push_back({begin_of(i), end_of(i) - begin_of(i), std::move(with)});
  }

  // Makes a typedef of it. Local memory is aligned for anything, so requests for that are dropped.
  void make_type(Stretch whole, Place keyword, bool is_alias) {
    for (Place i = whole.begin; i < whole.end; i = skip(i)) {
      const bool aligns = is(i, "alignas") || is(i, "__align__");
      const Place end = aligns ? skip(i + 1) : i + 1;
      const bool goes = aligns || is(i, "static") || is(i, "extern") || is(i, "__device__") ||
                        (i == keyword && !is_alias);
      const std::string lead = i == whole.begin && !is_alias ? "typedef " : "";
      if (goes || !lead.empty()) replace(i, lead + std::string(goes ? "" : tokens_[i].text));
      for (Place rest = i + 1; rest < end; ++rest) replace(rest, "");
    }
  }

  // What cannot be read is left as it is, for the prelude's macro to stop the compiler.
  void bind(Place keyword, bool is_alias) {
    const std::vector<Stretch> all = declarators(start_of(keyword));
    if (all.empty()) return;
    const Stretch whole{all.front().begin, all.back().end};
    if (has(whole, "typedef")) refuse(whole);
    const bool is_dynamic = has(whole, "extern") || (is_alias && aliases_[tokens_[keyword].text]);
    const std::optional<Place> hash = directives_[keyword];
    std::vector<Stretch> names;
    for (const Stretch& each : all) {
      const std::optional<Stretch> name = name_in(each, !names.empty());
      // In OpenCL C, a later pointer is each item's own.
      if (!name || (dialect_ == Dialect::opencl && !names.empty() && has(each, "*"))) break;
      names.push_back(*name);
    }
    if (names.empty() && hash && all.size() == 1) {
      // A macro for the keyword. The names follow where it is used.
      aliases_[tokens_[*hash + 2].text] = is_dynamic;
      make_type(whole, keyword, is_alias);
    }
    if (names.size() < all.size()) return;

    make_type(whole, keyword, is_alias);
    const std::string prefix = hash ? "sg_type_of_##" : "sg_type_of_";
    std::string bindings;
    for (const Stretch& name : names) {
      std::string spelled;
      for (Place i = name.begin; i < name.end; ++i) spelled += tokens_[i].text;
      replace(name.begin, prefix + std::string(tokens_[name.begin].text));
      bindings.append(is_dynamic ? "; SG_BIND_DYNAMIC(" : "; SG_BIND_LOCAL(").append(spelled);
      bindings.append(", ").append(prefix).append(spelled).append(")");
    }
    edits_.push_back({end_of(whole.end - 1), 0, bindings});
  }

  // A __local that was not marked as a variable's must be that of pointers alone.
  void require_pointers(Place keyword) const {
    const std::vector<Stretch> all = declarators(start_of(keyword));
    if (all.empty() || !is(all.back().end, ";") || !is_beside(all.back().end, keyword)) return;
    if (std::all_of(all.begin(), all.end(), [&](Stretch each) { return has(each, "*"); })) return;
    refuse({all.front().begin, all.back().end});
  }

  [[noreturn]] void refuse(Stretch declaration) const {
    std::string text;
    for (Place i = declaration.begin; i < declaration.end && text.size() < 80; ++i) {
      if (tokens_[i].spaced && !text.empty()) text += ' ';
      text += is(i, "SG_LOCAL_VARIABLE") ? "__local" : tokens_[i].text;
    }
    throw Error(ErrorKind::unsupported,
                "The host cannot run the declaration `" + text +
                    "`. Declare each local or shared variable by itself, with no typedef.");
  }

  const std::string& text_;
  const Dialect dialect_;
  const std::vector<Token> tokens_;
  std::vector<std::optional<Place>> directives_;  // by token: the # that its line begins with
  std::map<std::string_view, bool> aliases_;      // whether each also says extern
  std::vector<Edit> edits_;
};

}  // namespace

std::string bind_local_variables(const std::string& text, Dialect dialect) {
  return Binder(text, dialect).bound();
}

}  // namespace strictgpu::source
