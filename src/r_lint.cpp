// Kernel text: what it declares, and the literal check.
#include <algorithm>
#include <set>

#include "r_source.h"
#include "source/lexer.h"
#include "source/lint.h"

namespace strictgpu::glue {
namespace {

// Text from R is UTF-8 already.
Rcpp::String utf8(const std::string& text) { return {text, CE_UTF8}; }

std::optional<std::string> read_included(const std::string& path) {
  const Rcpp::Function read("read_included", Rcpp::Environment::namespace_env("strictgpu"));
  const Rcpp::RObject text = read(utf8(path));
  if (text.isNULL()) return std::nullopt;
  return Rcpp::as<std::string>(text);
}

Rcpp::List columns_of(const std::vector<source::Finding>& findings) {
  const auto count = static_cast<R_xlen_t>(findings.size());
  Rcpp::IntegerVector line(count), column(count);
  Rcpp::CharacterVector rule(count), message(count), cure(count), source(count), file(count);
  Rcpp::LogicalVector fixable(count);
  for (R_xlen_t i = 0; i < count; ++i) {
    const source::Finding& finding = findings[static_cast<std::size_t>(i)];
    const auto set = [&](SEXP strings, const std::string& text) {
      SET_STRING_ELT(strings, i, Rf_mkCharCE(text.c_str(), CE_UTF8));
    };
    line[i] = static_cast<int>(finding.place.line);
    column[i] = static_cast<int>(finding.place.column);
    fixable[i] = finding.fixable ? TRUE : FALSE;
    set(rule, finding.rule);
    set(message, finding.problem + ' ' + finding.cure);
    set(cure, finding.cure);
    set(source, finding.place.source + '\n' + finding.place.caret);
    set(file, finding.file);
    if (finding.file.empty()) file[i] = NA_STRING;
  }
  using Rcpp::Named;
  return Rcpp::List::create(Named("line") = line, Named("column") = column, Named("rule") = rule,
                            Named("message") = message, Named("cure") = cure,
                            Named("source") = source, Named("file") = file,
                            Named("fixable") = fixable);
}

}  // namespace

source::ReadOptions read_options(const Rcpp::List& options) {
  using Strings = std::vector<std::string>;
  source::ReadOptions result;
  const auto precision = Rcpp::as<std::string>(options["precision"]);
  if (!precision.empty()) result.precision = precision_named(precision);
  result.path = Rcpp::as<std::string>(options["path"]);
  result.include_folders = Rcpp::as<Strings>(options["include"]);
  const auto names = Rcpp::as<Strings>(options["names"]);
  const auto values = Rcpp::as<Strings>(options["values"]);
  for (std::size_t i = 0; i < names.size(); ++i)
    result.defines.emplace_back(names[i], values.at(i));
  result.read_file = read_included;
  return result;
}

}  // namespace strictgpu::glue

using namespace strictgpu;

// What read_kernel() makes of a text, with no device.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_read_kernel(const std::string& text, const std::string& name,
                           const Rcpp::List& options) {
  return glue::guarded([&] {
    const source::Kernel kernel = source::read_kernel(text, name, glue::read_options(options));
    std::vector<std::string> types, names;
    for (const Parameter& each : kernel.parameters) {
      types.push_back(type_text(each));
      names.push_back(each.name);
    }
    Rcpp::CharacterVector parameters = Rcpp::wrap(types);
    parameters.names() = names;
    const source::Needs& needs = kernel.needs;
    using Rcpp::Named;
    return Rcpp::List::create(
        Named("name") = glue::utf8(kernel.name),
        Named("dialect") = kernel.dialect == source::Dialect::cuda ? "cuda" : "opencl",
        Named("precision") = name_of(kernel.precision), Named("parameters") = parameters,
        Named("needs") = Rcpp::CharacterVector::create(
            Named("fp64") = needs.fp64, Named("fp16") = needs.fp16, Named("int64") = needs.int64,
            Named("vectors") = needs.vectors, Named("images") = needs.images,
            Named("barriers") = needs.barriers, Named("local_memory") = needs.local_memory,
            Named("geometry") = needs.geometry, Named("language_2") = needs.language_2,
            Named("recursion") = needs.recursion),
        Named("declares_real") = kernel.declares_real, Named("text") = glue::utf8(kernel.text),
        Named("body") =
            glue::utf8(kernel.text.substr(kernel.body_offset.value_or(kernel.text.size()))),
        Named("cxx_text") = glue::utf8(kernel.cxx_text),
        Named("cxx_name") = glue::utf8(kernel.cxx_name));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_lint(std::string text, const Rcpp::List& options,
                    const std::vector<std::string>& kernel, bool mend) {
  return glue::guarded([&] {
    source::LintOptions lint{glue::read_options(options), std::nullopt};
    if (!kernel.empty()) lint.kernel = kernel[0];  // else the whole text is judged
    const source::Verdict verdict = mend ? source::fix(text, lint) : source::lint(text, lint);
    const bool all_left = std::all_of(verdict.findings.begin(), verdict.findings.end(),
                                      [](const source::Finding& each) { return each.is_left; });
    return Rcpp::List::create(Rcpp::Named("text") = glue::utf8(mend ? text : ""),
                              Rcpp::Named("findings") = glue::columns_of(verdict.findings),
                              Rcpp::Named("missing") = glue::utf8(verdict.missing),
                              Rcpp::Named("unread") = glue::utf8(verdict.unread),
                              Rcpp::Named("has_device_code") = verdict.has_device_code,
                              Rcpp::Named("has_code") = verdict.has_code,
                              Rcpp::Named("all_left") = all_left);
  });
}

// The distinct names and operators in `texts`.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_words(const std::vector<std::string>& texts) {
  using strictgpu::source::TokenKind;
  std::set<std::string> words;
  for (const std::string& text : texts) {
    for (const auto& token : strictgpu::source::lex(text)) {
      if (token.kind == TokenKind::identifier || token.kind == TokenKind::punctuator) {
        words.insert(spelling(token));
      }
    }
  }
  return {words.begin(), words.end()};
}
