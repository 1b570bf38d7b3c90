// Kernel text as tokens, for R code that rewrites it.
#include "r_glue.h"
#include "source/lexer.h"

using namespace strictgpu;

// `tokens`, and the `gaps` of space and comments before each. The last token is empty.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tokens(const std::string& text) {
  return glue::guarded([&] {
    const std::vector<source::Token> found = source::lex(text);
    Rcpp::CharacterVector tokens(found.size() + 1), gaps(found.size() + 1);
    std::size_t end = 0;
    R_xlen_t at = 0;
    for (const source::Token& token : found) {
      gaps[at] = Rcpp::String(text.substr(end, token.offset - end), CE_UTF8);
      tokens[at++] = Rcpp::String(source::spelling(token), CE_UTF8);
      end = token.offset + token.text.size();
    }
    gaps[at] = Rcpp::String(text.substr(end), CE_UTF8);
    return Rcpp::List::create(Rcpp::Named("tokens") = tokens, Rcpp::Named("gaps") = gaps);
  });
}
