#include "source/embedded.h"

#include <algorithm>

#include "source/chunks.h"

namespace strictgpu::source {
namespace {

// What stands between two strings: nothing but the means to join them, a newline, or a value.
std::string_view filling(const Tokens& tokens, std::size_t begin, std::size_t end) {
  std::string_view result;
  for (std::size_t i = begin; i < end; ++i) {
    if (is_any(tokens[i].text, {"if", "for", "while", "switch"})) {
      i = past_brackets(tokens, i + 1) - 1;
    } else if (tokens[i].text == "endl") {
      if (result.empty()) result = "\n";
    } else if (is_name(tokens, i) && tokens[i].text != "std" &&
               (i == begin || is_any(tokens[i - 1].text, {"(", "+", "<<", "+="}))) {
      return kHole;
    }
  }
  return result;
}

class Joiner {
 public:
  Joiner(const Tokens& host, bool is_r, Guest& found) : host_(host), is_r_(is_r), found_(found) {}

  // A piece that is not code by itself still belongs to code that the last one left unfinished.
  void offer(const Piece& piece, const Tokens& tokens) {
    const bool is_known = has(tokens, starts_kernel);
    const bool continues =
        last_ != nullptr && is_unfinished_ &&
        (is_r_ ? !is_known && piece.text.find_first_of(";{}") != std::string::npos
               : !leaves_function(piece));
    if (!continues && !is_known && !is_code(tokens)) {
      is_unfinished_ = false;
      return;
    }
    if (last_ != nullptr) {
      const std::string_view between =
          continues && !is_r_ ? filling(host_, last_->end, piece.first) : "\n";
      found_.has_holes |= between == kHole;
      code_.add(between, last_->closer, false);
    }
    if (!continues) depth_ = 0;
    found_.has_holes |= piece.has_holes;
    code_.text += piece.text;
    code_.origins.insert(code_.origins.end(), piece.origins.begin(), piece.origins.end());
    last_ = &piece;
    follow(tokens, piece.text, continues);
  }

  Decoded take() {
    if (last_ != nullptr) code_.add("\n", last_->closer, false);
    return std::move(code_);
  }

 private:
  // A closing brace in the first column ends the host's function or array.
  bool leaves_function(const Piece& piece) const {
    for (std::size_t i = last_->end; i < piece.first; ++i) {
      if (host_[i].text == "}" && host_[i].starts_line && host_[i].offset > 0 &&
          *(host_[i].text.data() - 1) == '\n') {
        return true;
      }
    }
    return false;
  }

  void follow(const Tokens& tokens, std::string_view text, bool continues) {
    bool in_directive = continues && in_directive_;
    for (const Token& token : tokens) {
      if (token.starts_line && (token.line > 1 || !in_directive)) in_directive = token.text == "#";
      if (in_directive) continue;
      depth_ += token.text == "{" ? 1 : token.text == "}" && depth_ > 0 ? -1 : 0;
      is_unfinished_ = depth_ > 0 || !is_any(token.text, {"}", ";"});
    }
    const std::size_t last = tokens.empty() ? 0 : tokens.back().offset;
    const bool was_in_directive = in_directive_;
    in_directive_ = in_directive && text.find('\n', last) == std::string_view::npos;
    if (in_directive || was_in_directive) is_unfinished_ = in_directive_ || depth_ > 0;
  }

  const Tokens& host_;
  bool is_r_;
  Guest& found_;
  Decoded code_;
  const Piece* last_ = nullptr;
  int depth_ = 0;
  bool is_unfinished_ = false;
  bool in_directive_ = false;
};

// sprintf()'s %.8f would read as a literal.
bool hide_formats(std::string& text) {
  const Tokens tokens = lex(text);
  bool found = false;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.kind != TokenKind::number || token.spaced || tokens[i - 1].text != "%" ||
        token.continued || token.text.find('.') == std::string_view::npos) {
      continue;
    }
    std::fill_n(text.begin() + static_cast<std::ptrdiff_t>(tokens[i - 1].offset),
                token.text.size() + 1, 'x');
    found = true;
  }
  return found;
}

// For each piece, whether it is CUDA C++. One that does not show goes with the next kernel, unless
// it is the rest of the last.
std::vector<bool> dialects_of(const std::vector<Piece>& pieces, const std::vector<Tokens>& words) {
  std::vector<bool> is_cuda(pieces.size());
  std::size_t settled = 0;
  bool last = false;
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto is_cuda_word = [](const Tokens& all, std::size_t at) {
      return is_any(all[at].text, {"__global__", "__device__"});
    };
    const bool is_cuda_piece = has(words[i], is_cuda_word);
    const bool shows = is_cuda_piece || has(words[i], starts_kernel);
    if (shows) {
      last = is_cuda_piece && pieces[i].text.find("__kernel") == std::string::npos;
      depth = 0;
    }
    for (; (shows || depth > 0) && settled <= i; ++settled) is_cuda[settled] = last;
    for (const Token& word : words[i]) {
      if (settled > i)
        depth += is_any(word.text, {"(", "{"}) ? 1 : is_any(word.text, {")", "}"}) ? -1 : 0;
    }
  }
  for (; settled < pieces.size(); ++settled) is_cuda[settled] = last;
  return is_cuda;
}

void add_strings(const File& host, const Tokens& tokens, const std::vector<Piece>& pieces,
                 bool is_r, Embedded& found) {
  std::vector<Tokens> words;
  words.reserve(pieces.size());
  for (const Piece& piece : pieces) words.push_back(lex(piece.text));
  // A file that is one string, for a host program to #include, needs no other sign.
  const bool is_one_string = !found.is_document && pieces.size() == 1 && pieces[0].first == 0 &&
                             pieces[0].end + 1 >= tokens.size() && !is_r && is_code(words[0]);
  const bool has_code = std::any_of(words.begin(), words.end(), [&](const Tokens& each) {
    return found.has_own_device_code ? has(each, starts_kernel) && each.size() > 3
                                     : has(each, is_device_word) && is_code(each);
  });
  if (!has_code && !is_one_string) return;
  const std::vector<bool> is_cuda = dialects_of(pieces, words);
  for (const bool cuda : {false, true}) {
    Guest guest;
    Joiner joiner(tokens, is_r, guest);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (is_cuda[i] == cuda) joiner.offer(pieces[i], words[i]);
    }
    Decoded code = joiner.take();
    if (code.text.empty()) continue;
    guest.has_holes |= hide_formats(code.text) || has(lex(code.text), is_placeholder);
    guest.code = std::make_shared<const TextFile>(host, std::move(code.text),
                                                  std::move(code.origins), false);
    found.guests.push_back(std::move(guest));
  }
}

// Adds the tokens of C++ from `begin` to the end of `text`. Comments are among them.
void lex_host(std::string_view text, std::size_t begin, Tokens& tokens) {
  Lexer lexer(text.substr(begin));
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    token.offset += begin;
    tokens.push_back(token);
  }
}

void take_comments(const TextFile& host, Tokens& tokens, Permits& permits) {
  const auto is_comment = [](const Token& token) { return token.kind == TokenKind::comment; };
  for (const Token& token : tokens) {
    if (!is_comment(token) || !Permits::is_permit(token.text)) continue;
    const std::uint32_t line = host.written_excerpt(static_cast<std::uint32_t>(token.offset)).line;
    permits.add(token.text, line, line);
  }
  tokens.erase(std::remove_if(tokens.begin(), tokens.end(), is_comment), tokens.end());
}

Embedded find_in_document(const File& host) {
  Embedded found;
  found.is_document = true;
  const std::string_view text = host->written();
  Tokens script;
  Tokens compiled;
  for (Chunk& chunk : chunks_of(text, extension_of(host->path()) == "rnw")) {
    if (chunk.is_allowed || chunk.code.text.empty()) continue;
    if (chunk.engine == "r") {
      lex_script(text.substr(0, chunk.end), chunk.begin, true, script);
    } else if (is_any(chunk.engine, {"rcpp", "cpp11", "c", "cc", "cpp"})) {
      lex_host(text.substr(0, chunk.end), chunk.begin, compiled);
    } else if (is_any(chunk.engine, {"opencl", "cuda"})) {
      chunk.code.add("\n", chunk.end - 1, false);
      found.guests.push_back({std::make_shared<const TextFile>(host, std::move(chunk.code.text),
                                                               std::move(chunk.code.origins), true),
                              false, chunk.precision});
    }
  }
  take_comments(*host, script, found.permits);
  take_comments(*host, compiled, found.permits);
  Tokens rest;
  add_strings(host, script, pieces_of_r(script), true, found);
  add_strings(host, compiled, pieces_of(text, compiled, rest), false, found);
  return found;
}

}  // namespace

Embedded find_embedded(const File& host) {
  const FileKind kind = kind_of(host->path());
  if (kind == FileKind::document) return find_in_document(host);
  Embedded found;
  const std::string_view text = host->written();
  const std::string extension = extension_of(host->path());
  Tokens tokens;
  if (kind != FileKind::script) lex_host(text, 0, tokens);
  take_comments(*host, tokens, found.permits);
  const bool is_script =
      kind == FileKind::script || (kind == FileKind::unknown && starts_as_script(tokens));
  const bool is_r = extension == "r" ||
                    (is_script && extension != "py" && text.find("<-") != std::string_view::npos);
  if (is_script) {
    tokens.clear();
    found.permits = {};
    lex_script(text, 0, is_r, tokens);
    take_comments(*host, tokens, found.permits);
  }
  Tokens rest;
  const std::vector<Piece> pieces = is_r ? pieces_of_r(tokens) : pieces_of(text, tokens, rest);
  const bool has_host_words = kind != FileKind::opencl && has(rest, is_host_word);
  found.is_host_program = is_script || kind == FileKind::cuda || kind == FileKind::host ||
                          extension == "hpp" || has_host_words;
  found.has_own_device_code = !is_script && has(rest, is_device_word);
  found.is_surely_device = !is_script && has(rest, is_sure_device_word);
  add_strings(host, tokens, pieces, is_r, found);
  return found;
}

}  // namespace strictgpu::source
