// Directives: conditionals, includes and definitions. Faults in them are left to the compiler.
#include <algorithm>
#include <set>

#include "source/branches.h"
#include "source/condition.h"
#include "source/macros.h"
#include "source/open_macros.h"
#include "source/signs.h"
#include "source/source_limits.h"
#include "source/unit.h"

namespace strictgpu::source {
namespace {

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

// A name that some compilers define and others do not.
bool is_reserved(std::string_view name) {
  return starts_with(name, "_") || starts_with(name, "cl_") || starts_with(name, "cles_") ||
         starts_with(name, "CL_") || starts_with(name, "FP_") || starts_with(name, "SG_") ||
         starts_with(name, "M_");
}

class Preprocessor {
 public:
  Preprocessor(Unit& unit, const ReadOptions& options, const Assumptions& assumed, Shelf& shelf)
      : unit_(unit), options_(options), assumed_(assumed), shelf_(shelf), expander_(unit, [this] {
          return next_word();
        }) {}

  void run(std::shared_ptr<const TextFile> file) {
    predefine();
    const std::size_t room = std::max(file->text().size() / 2, shelf_.last_size);
    unit_.words.reserve(room);
    unit_.spots.reserve(room);
    enter(std::move(file), kNone);
    for (Word word = expander_.next(); word.kind != TokenKind::end; word = expander_.next()) {
      unit_.words.push_back(word);
    }
    for (const char* name : {"SG_DOUBLE", "SG_R"}) {
      if (expander_.was_used(unit_.symbols.find(name))) unit_.depends_on_precision = true;
    }
    shelf_.last_size = unit_.spots.size() + unit_.spots.size() / 8;
    finish(unit_);
  }

 private:
  struct Conditional {
    Index spot = 0;
    bool reading = false;
    bool settled = false;  // no later branch will be read
    bool doubtful = false;
    Index test = kNone;      // the last that was made on the way here
    bool is_tested = false;  // that test is this conditional's latest
  };
  struct Reader {
    const Token* ahead = nullptr;
    Index inclusion = 0;
    std::vector<Conditional> conditionals;
  };

  Inclusion& inclusion() { return unit_.inclusions[readers_.back().inclusion]; }

  bool reading() const {
    const auto& conditionals = readers_.back().conditionals;
    return conditionals.empty() || conditionals.back().reading;
  }

  void note_flaw(const std::string& what, Index spot, bool hides_code = true) {
    if (!unit_.flaw.empty() && (unit_.flaw_hides_code || !hides_code)) return;
    unit_.flaw = what + unit_.show(spot);
    unit_.flaw_hides_code = hides_code;
  }

  Symbol symbol_of(const Token& token) {
    const std::string joined = token.continued ? spelling(token) : std::string();
    const std::string_view text = token.continued ? joined : token.text;
    return token.kind == TokenKind::punctuator ? op(text) : unit_.symbols.intern(text);
  }

  Word word_of(const Token& token, Index inclusion) {
    const auto spot = static_cast<Index>(unit_.spots.size());
    const auto offset = static_cast<std::uint32_t>(token.offset);
    unit_.spots.push_back(
        {offset, offset + static_cast<std::uint32_t>(token.text.size()), inclusion, spot});
    expander_.spend_tokens(1, spot);
    return {symbol_of(token), spot, spot, token.kind, token.spaced};
  }

  void define(const std::string& definition, bool stays_open) {
    std::vector<Word> line;
    for (const Token& token : lex(definition)) line.push_back(word_of(token, kNone));
    macros_.define(line, stays_open);
  }

  void predefine() {
    for (const std::string& definition : predefined_macros(unit_.dialect, unit_.precision)) {
      define(definition, is_driver_macro(Lexer(definition).next().text, unit_.dialect));
    }
    for (const auto& [name, value] : assumed_) {
      macros_.assume_undefined(unit_.symbols.intern(name));
      if (value) define(name + " " + std::to_string(*value), true);
    }
    for (const auto& [name, value] : options_.defines) {
      define(std::string(name).append(" ").append(value), false);
      unit_.macros.push_back(unit_.symbols.find(name));
    }
  }

  void enter(std::shared_ptr<const TextFile> file, Index spot) {
    expander_.spend_bytes(file->text().size(), spot);
    const auto index = static_cast<Index>(unit_.inclusions.size());
    readers_.push_back({file->lexed().tokens.data(), index, {}});
    unit_.inclusions.emplace_back().file = std::move(file);
  }

  const Token& take() { return *readers_.back().ahead++; }

  Word next_word() {
    while (!readers_.empty()) {
      const Token& token = take();
      Reader& reader = readers_.back();
      if (token.kind == TokenKind::end) {
        if (const std::optional<Token>& comment = inclusion().file->lexed().open_comment) {
          note_flaw("A comment is never closed", word_of(*comment, reader.inclusion).site);
        }
        if (!reader.conditionals.empty()) {
          note_flaw("A conditional has no #endif", reader.conditionals.back().spot);
        }
        readers_.pop_back();
      } else if (token.starts_line && token.text == "#") {
        directive(token);
      } else if (reading()) {
        return word_of(token, reader.inclusion);
      } else if (token.kind == TokenKind::identifier) {
        note_skipped(token, reader);
      }
    }
    return {};
  }

  void note_skipped(const Token& name, const Reader& reader) {
    if (reader.conditionals.back().doubtful) unit_.doubtful.push_back(symbol_of(name));
    if (name.text != "__kernel" && name.text != "__global__" &&
        (name.text != "kernel" || reader.ahead->text != "void")) {
      return;
    }
    const auto skipping = std::find_if(reader.conditionals.begin(), reader.conditionals.end(),
                                       [](const Conditional& each) { return !each.reading; });
    if (skipping->is_tested) unit_.tests[skipping->test].hides_kernel = true;
  }

  Index last_test() const {
    for (auto reader = readers_.rbegin(); reader != readers_.rend(); ++reader) {
      if (!reader->conditionals.empty()) return reader->conditionals.back().test;
    }
    return kNone;
  }

  // Whether the macro is being defined for want of a definition, as a guard or a default is.
  bool is_default(Symbol name) {
    const std::vector<Conditional>& open = readers_.back().conditionals;
    if (open.empty() || !open.back().is_tested) return false;
    Test& test = unit_.tests[open.back().test];
    const bool is_only_name = test.values.size() == 1 && test.values.begin()->first == name;
    if (!is_only_name || test.values.begin()->second) return false;
    test.is_default = true;
    return true;
  }

  void directive(const Token& hash) {
    const Index file = readers_.back().inclusion;
    const Index spot = word_of(hash, file).site;
    std::vector<Word> line;
    while (!readers_.back().ahead->starts_line) line.push_back(word_of(take(), file));
    const Span span{unit_.spots[spot].offset, unit_.spots.back().end};
    const auto says = [&](std::size_t i, std::string_view text) {
      return i < line.size() && line[i].is_name() && unit_.symbols.name(line[i].symbol) == text;
    };
    if (!says(0, "pragma") || says(2, "EXTENSION")) inclusion().directives.push_back(span);
    if (line.empty() || !line[0].is_name()) return;
    const std::string_view name = unit_.symbols.name(line[0].symbol);
    line.erase(line.begin());

    const bool was_reading = reading();
    if (starts_with(name, "if") || starts_with(name, "el") || name == "endif") {
      conditional(name, line, spot);
      if (was_reading && !reading()) inclusion().skipped.push_back({span.end, UINT32_MAX});
      if (!was_reading && reading()) inclusion().skipped.back().end = span.offset;
    } else if (!was_reading) {
      if (!readers_.back().conditionals.back().doubtful) return;
      for (const Word& word : line) {
        if (word.is_name()) unit_.doubtful.push_back(word.symbol);
      }
    } else if (!line.empty()) {
      obey(name, line, span);
    }
  }

  void obey(std::string_view name, const std::vector<Word>& line, Span span) {
    if (name == "define") {
      if (line[0].is_name()) macros_.define(line, is_default(line[0].symbol));
      unit_.macros.push_back(line[0].symbol);
    } else if (name == "undef") {
      macros_.undefine(line[0].symbol);
    } else if (name == "include") {
      include(line, span);
    } else if (name == "pragma" && unit_.symbols.text(line[0].symbol) == "once") {
      once_.insert(inclusion().file->text());
      inclusion().replaced.emplace_back(span, kNone);
    } else if (name == "error") {
      ++unit_.errors;
      note_flaw("An #error is reached (is something missing from `defines`?)", line[0].site, false);
    }
  }

  void conditional(std::string_view name, const std::vector<Word>& line, Index spot) {
    std::vector<Conditional>& open = readers_.back().conditionals;
    if (starts_with(name, "if")) {
      if (open.size() == limits::kNesting) {
        unit_.refuse(
            "Conditionals nest deeper than the limit of " + std::to_string(limits::kNesting), spot);
      }
      open.push_back({spot, false, !reading(), !reading() && open.back().doubtful, last_test()});
    } else if (open.empty()) {
      note_flaw("There is no #if for the #" + std::string(name), spot);
      return;
    } else if (name == "endif") {
      open.pop_back();
      return;
    }
    Conditional& current = open.back();
    current.reading = !current.settled && (name == "else" || holds(name, line, spot));
    if (!current.settled) {
      current.doubtful |= std::any_of(line.begin(), line.end(), [&](const Word& word) {
        return word.is_name() && is_reserved(unit_.symbols.name(word.symbol));
      });
    }
    current.settled |= current.reading;
  }

  std::vector<Word> answer_questions(const std::vector<Word>& line, Index spot) {
    std::vector<Word> words;
    for (std::size_t i = 0; i < line.size(); ++i) {
      Word& word = words.emplace_back(line[i]);
      const std::string text = unit_.symbols.text(word.symbol);
      const std::size_t bracket = i + 2 < line.size() && line[i + 1].is("(") ? 1 : 0;
      if ((text != "defined" && text != "__has_include") || i + 1 == line.size()) continue;
      const Word& operand = line[i + 1 + bracket];
      if (text != "defined" && (operand.kind != TokenKind::string || operand.painted)) continue;
      word = text == "defined"
                 ? macros_.whether_defined(operand)
                 : macros_.flag(word, find(header_of({operand}), true, spot) != nullptr);
      i += 1 + 2 * bracket;
    }
    return words;
  }

  bool holds(std::string_view name, const std::vector<Word>& line, Index spot) {
    Test test;
    if (name == "if" || name == "elif") {
      const std::vector<Word> words = answer_questions(line, spot);
      test.words = answer_questions(macros_.expand(words), spot);
    } else if (line.empty() || !line[0].is_name()) {
      return false;
    } else {
      test.words = {macros_.whether_defined(line[0])};
      if (name.find("ndef") != std::string_view::npos) {
        test.words.insert(test.words.begin(), {op("!"), spot, spot, TokenKind::punctuator});
      }
    }
    test.values = macros_.values_in(test.words);
    const std::optional<bool> value = evaluate_condition(unit_, test.words, test.values);
    if (!value) note_flaw("A condition cannot be evaluated", spot);
    Conditional& current = readers_.back().conditionals.back();
    current.is_tested = value && !test.values.empty();
    if (!current.is_tested) return value.value_or(false);
    test.spot = spot;
    test.holds = value.value_or(false);
    test.after = std::exchange(current.test, static_cast<Index>(unit_.tests.size()));
    return unit_.tests.emplace_back(std::move(test)).holds;
  }

  // The name between the quotes or the angle brackets.
  std::string header_of(const std::vector<Word>& line) const {
    std::string text = unit_.symbols.text(line[0].symbol);
    if (line[0].kind == TokenKind::string) return text.substr(1, text.size() - 2);
    text.clear();
    for (std::size_t i = 1; i < line.size() && !line[i].is(">") && text.size() < 4096; ++i) {
      text += (i > 1 && line[i].spaced ? " " : "") + unit_.symbols.text(line[i].symbol);
    }
    return text;
  }

  std::shared_ptr<const TextFile> find(const std::string& header, bool quoted, Index spot) {
    if (readers_.size() > limits::kIncludeDepth || ++includes_ > limits::kIncludes) {
      unit_.refuse("Includes pass the limit of " + std::to_string(limits::kIncludeDepth) +
                       " deep or " + std::to_string(limits::kIncludes) + " in all",
                   spot);
    }
    return shelf_.find(header, quoted, inclusion().file->path());
  }

  void include(const std::vector<Word>& written, Span span) {
    const std::vector<Word> line = written[0].is_name() ? expander_.expand(written) : written;
    const bool quoted = !line.empty() && line[0].kind == TokenKind::string;
    if (line.empty() || (!quoted && !line[0].is("<"))) return;
    const Index spot = written[0].site;
    const std::string header = header_of(line);
    std::shared_ptr<const TextFile> file = find(header, quoted, spot);
    if (!file) {
      if (quoted && unit_.missing.empty() && !is_system_header(header)) {
        unit_.missing = "strictgpu could not find the file that is included" + unit_.show(spot) +
                        "\nName its folder in `include`.";
      }
      return;
    }
    // By content, as one file has many paths.
    if (once_.count(file->text()) != 0) {
      expander_.spend_bytes(file->text().size() / 64, spot);
      inclusion().replaced.emplace_back(span, kNone);
      return;
    }
    inclusion().replaced.emplace_back(span, static_cast<Index>(unit_.inclusions.size()));
    enter(std::move(file), spot);
  }

  Unit& unit_;
  const ReadOptions& options_;
  const Assumptions& assumed_;
  Shelf& shelf_;
  Expander expander_;
  OpenMacros macros_{unit_, expander_};
  std::vector<Reader> readers_;
  std::set<std::string_view> once_;
  std::size_t includes_ = 0;
};

// Whether the words are those of the other dialect, and not of the one that they were read in.
bool is_other_dialect(const Unit& unit, Dialect other) {
  std::vector<bool> foreign(unit.symbols.size());
  for (Symbol symbol = 1; symbol < foreign.size(); ++symbol) {
    foreign[symbol] = meaning_of(unit.symbols.name(symbol), other).shows_dialect;
  }
  bool found = false;
  for (Index i = 0; i < unit.size; ++i) {
    if (!unit.words[i].is_name()) continue;
    if (unit.is_kernel_keyword(i)) return false;
    const bool is_kernel = unit.symbols.name(unit.words[i].symbol) == "kernel";
    found = found || (foreign[unit.words[i].symbol] && (!is_kernel || unit.words[i + 1].is_name()));
  }
  return found;
}

}  // namespace

std::shared_ptr<const TextFile> text_file(std::string_view text, const ReadOptions& options) {
  if (text.size() > limits::kBytes) {
    Unit().refuse("It passes the size limit of " + std::to_string(limits::kBytes >> 20U) + " MiB",
                  kNone);
  }
  return std::make_shared<const TextFile>(options.path, std::string(text));
}

Unit preprocess(std::string_view text, const ReadOptions& options, Precision precision) {
  Shelf shelf(options);
  return preprocess(text_file(text, options), options, precision, {}, shelf);
}

Unit preprocess(const std::shared_ptr<const TextFile>& file, const ReadOptions& options,
                Precision precision, const Assumptions& assumed, Shelf& shelf) {
  const std::string_view text = file->text();
  const auto read_as = [&](Dialect dialect) {
    Unit unit;
    unit.dialect = dialect;
    unit.precision = precision;
    Preprocessor(unit, options, assumed, shelf).run(file);
    return unit;
  };
  // The guess only saves time: the words decide, and they may come from a macro or an include.
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  const bool is_cu = kind_of(file->path()) == FileKind::cuda && !file->is_embedded();
  if (is_cu && !has("__kernel") && !has("kernel void")) return read_as(Dialect::cuda);
  const bool cuda = (has("__global__") || has("__device__")) && !has("__kernel");
  const Dialect other = cuda ? Dialect::opencl : Dialect::cuda;
  Unit unit = read_as(cuda ? Dialect::cuda : Dialect::opencl);
  if (is_other_dialect(unit, other)) unit = read_as(other);
  return unit;
}

}  // namespace strictgpu::source
