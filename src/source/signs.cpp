#include "source/signs.h"

#include <algorithm>

#include "source/vocabulary.h"

namespace strictgpu::source {
namespace {

// Whether a string runs on over lines, as only those of R and Python can.
bool opens_long_string(const Tokens& tokens, std::size_t i) {
  const std::string_view text = tokens[i].text;
  const bool is_quoted =
      tokens[i].kind == TokenKind::string || tokens[i].kind == TokenKind::character;
  return is_quoted && text.front() != 'R' && text.front() != 'u' &&
         (text.size() == 1 || text.back() != text.front()) &&
         is_any(text_at(tokens, i - 1), {"-", "=", "(", "r", "\"\"", "''"});
}

// The length of the string that `text` begins with, in R or Python.
std::size_t script_string(std::string_view text, bool is_r) {
  const std::string triple(3, text.front());
  const std::size_t quotes = !is_r && text.substr(0, 3) == triple ? 3 : 1;
  for (std::size_t at = quotes; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.compare(at, quotes, triple, 0, quotes) == 0) return at + quotes;
  }
  return text.size();
}

// The same for what follows the r of R's r"--(...)--". Zero if it is no such string.
std::size_t raw_string(std::string_view text) {
  const std::size_t open = text.find_first_not_of('-', 1);
  const std::size_t kind = open < text.size() ? std::string_view("([{").find(text[open]) : 3;
  if (kind >= 3) return 0;
  const std::string closer = ")]}"[kind] + std::string(open - 1, '-') + text.front();
  const std::size_t found = text.find(closer, open + 1);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string extension_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] != '.' ? "" : lower_case(path.substr(dot + 1));
}

FileKind kind_of(std::string_view path) {
  const std::string extension = extension_of(path);
  if (is_any(extension, {"cl", "ocl", "opencl", "clh"})) return FileKind::opencl;
  if (is_any(extension, {"cu", "cuh"})) return FileKind::cuda;
  if (is_any(extension, {"c", "cc", "cpp", "cxx", "c++", "hip"})) return FileKind::host;
  if (is_any(extension, {"h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tpp"})) {
    return FileKind::header;
  }
  if (is_any(extension, {"r", "py"})) return FileKind::script;
  if (is_any(extension, {"rmd", "rmarkdown", "qmd", "rnw"})) return FileKind::document;
  return FileKind::unknown;
}

bool mentions_kernel(std::string_view text) {
  for (const std::string_view word :
       {"__kernel", "__global", "__local", "__constant", "__device__", "__shared__",
        "get_global_id", "get_local_id", "threadIdx", "blockIdx"}) {
    if (text.find(word) != std::string_view::npos) return true;
  }
  // In strings, quotes and escapes may stand between the two words.
  constexpr std::string_view kWord = "kernel";
  for (std::size_t at = text.find(kWord); at != std::string_view::npos;
       at = text.find(kWord, at + 1)) {
    const std::size_t next = text.find_first_not_of(" \t\r\n\"',\\nt", at + kWord.size());
    if (next < text.size() && is_any(text.substr(next, 4), {"void", "__at"})) return true;
  }
  return false;
}

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

std::string_view text_at(const Tokens& tokens, std::size_t i) {
  return i < tokens.size() ? tokens[i].text : std::string_view();
}

bool is_name(const Tokens& tokens, std::size_t i) {
  return i < tokens.size() && tokens[i].kind == TokenKind::identifier;
}

bool starts_kernel(const Tokens& tokens, std::size_t i) {
  const std::string_view next = text_at(tokens, i + 1);
  if (tokens[i].text == "kernel") return is_any(next, {"void", "__attribute__"});
  return is_any(tokens[i].text, {"__kernel", "__global__"}) &&
         (is_any(next, {"void", "static", "inline"}) || (next.empty() && !is_name(tokens, i - 1)) ||
          next.substr(0, 2) == "__" || text_at(tokens, i - 1) == "void" ||
          text_at(tokens, i + 2) == "void" || text_at(tokens, i + 2) == "(");
}

bool is_device_word(const Tokens& tokens, std::size_t i) {
  return starts_kernel(tokens, i) ||
         is_any(tokens[i].text,
                {"__global", "__local", "__constant", "get_global_id", "get_local_id", "__device__",
                 "__shared__", "__constant__", "threadIdx", "blockIdx"});
}

bool is_sure_device_word(const Tokens& tokens, std::size_t i) {
  if (is_any(text_at(tokens, i - 1), {"define", "ifdef", "ifndef", "undef"})) return false;
  return starts_kernel(tokens, i) || is_any(tokens[i].text, {"__global__", "__device__"}) ||
         (tokens[i].text == "__global" && is_name(tokens, i + 1));
}

bool is_host_word(const Tokens& tokens, std::size_t i) {
  const std::string_view text = tokens[i].text;
  if (!is_name(tokens, i)) return text == "<<<" || (text == "<<" && text_at(tokens, i + 1) == "<");
  if (text == "include" && text_at(tokens, i + 1) == "<") {
    const std::string stem(text_at(tokens, i + 2));
    return is_system_header(stem + ".h") || is_any(stem, {"CL", "OpenCL", "thrust"}) ||
           text_at(tokens, i + 3) == ">";
  }
  if (text == "std") return text_at(tokens, i + 1) == "::";
  if (text_at(tokens, i + 1) != "(") return false;
  const auto is_call_of = [&](std::string_view api) {
    return text.size() > api.size() + 3 && text.substr(0, api.size()) == api &&
           text[api.size()] >= 'A' && text[api.size()] <= 'Z';
  };
  return is_call_of("cuda") || is_call_of("cl") || is_any(text, {"main", "malloc", "fprintf"});
}

bool starts_as_script(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size() && !is_device_word(tokens, i); ++i) {
    if (opens_long_string(tokens, i) ||
        (tokens[i].text == "<" && text_at(tokens, i + 1) == "-" && tokens[i].spaced &&
         !tokens[i + 1].spaced && i + 2 < tokens.size() &&
         tokens[i + 2].kind == TokenKind::string)) {
      return true;
    }
  }
  return false;
}

void lex_script(std::string_view text, std::size_t begin, bool is_r, Tokens& tokens) {
  for (std::size_t at = begin; at < text.size();) {
    const std::size_t stop = std::min(text.find_first_of("#\"'`\n", at), text.size());
    const std::size_t before = tokens.size();
    for (Token token : lex(text.substr(at, stop - at))) {
      token.offset += at;
      tokens.push_back(token);
    }
    at = stop + 1;
    if (stop == text.size() || text[stop] == '\n') continue;
    const bool may_be_raw = is_r && tokens.size() > before && text[stop] != '#' &&
                            is_any(tokens.back().text, {"r", "R"}) &&
                            tokens.back().offset + 1 == stop;
    const std::size_t raw = may_be_raw ? raw_string(text.substr(stop)) : 0;
    if (raw > 0) tokens.pop_back();
    Token& token = tokens.emplace_back();
    token.kind = text[stop] == '#'   ? TokenKind::comment
                 : text[stop] == '`' ? TokenKind::identifier
                                     : TokenKind::string;
    token.offset = raw > 0 ? stop - 1 : stop;
    at = raw > 0             ? stop + raw
         : text[stop] == '#' ? std::min(text.find('\n', stop), text.size())
                             : stop + script_string(text.substr(stop), is_r);
    token.text = text.substr(token.offset, at - token.offset);
  }
}

bool is_placeholder(const Tokens& tokens, std::size_t i) {
  if (tokens[i].text == "{")
    return is_name(tokens, i + 1) && text_at(tokens, i + 2) == "}" &&
           (is_name(tokens, i + 3) || text_at(tokens, i + 3) == "*");
  return tokens[i].text == "%" && i + 1 < tokens.size() && !tokens[i + 1].spaced &&
         (text_at(tokens, i + 1) == "s" ||
          (text_at(tokens, i + 1) == "(" && text_at(tokens, i + 4) == "s"));
}

bool is_code(const Tokens& tokens) {
  const auto is_shader_word = [](const Tokens& all, std::size_t i) {
    return all[i].text.substr(0, 3) == "gl_" || (i == 1 && all[i].text == "version");
  };
  const auto is_sign = [](const Tokens& all, std::size_t i) {
    if (all[i].text == "#" && all[i].starts_line) {
      return is_any(text_at(all, i + 1), {"define", "undef", "if", "ifdef", "ifndef", "elif",
                                          "else", "endif", "pragma"});
    }
    return starts_kernel(all, i) || (all[i].text == ")" && text_at(all, i + 1) == "{");
  };
  if (tokens.empty() || has(tokens, is_shader_word)) return false;
  return has(tokens, is_sign) || (tokens.size() > 2 && tokens.back().text == ";") ||
         (is_device_word(tokens, 0) && tokens.size() > 1) ||
         (is_any(tokens[0].text, {"inline", "void", "float", "double", "static"}) &&
          has(tokens, [](const Tokens& all, std::size_t i) { return all[i].text == "("; }));
}

}  // namespace strictgpu::source
