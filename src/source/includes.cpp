#include "source/includes.h"

#include <string_view>

#include "source/lexer.h"

namespace strictgpu::source {
namespace {

constexpr std::string_view kHostHeaders =
    " algorithm array assert.h cassert chrono cstdlib cstring ctime ctype.h errno.h fcntl.h fstream"
    " functional getopt.h iomanip iostream list map memory numeric omp.h pthread.h random set"
    " sstream stdarg.h stdbool.h stdexcept string string.h sys/stat.h sys/time.h sys/types.h thread"
    " time.h unistd.h unordered_map vector cublas.h cublas_v2.h cublasLt.h cuda_profiler_api.h"
    " cuda_runtime_api.h cufft.h curand.h cusolverDn.h cusparse.h R.h Rcpp.h Rdefines.h"
    " Rinternals.h Rmath.h ";

}  // namespace

std::string without_includes(const std::string& text, Toolchain toolchain) {
  std::string kept = text;
  const std::vector<Token> tokens = lex(text);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (!tokens[i].starts_line || tokens[i].text != "#" || tokens[i + 1].text != "include")
      continue;
    std::size_t end = i + 2;
    std::string name;
    for (; end < tokens.size() && !tokens[end].starts_line; ++end) name += tokens[end].text;
    if (name.size() < 3) continue;
    name.front() = name.back() = ' ';
    if (toolchain != Toolchain::cxx && kHostHeaders.find(name) == std::string_view::npos) continue;
    for (std::size_t at = tokens[i].offset;
         at < tokens[end - 1].offset + tokens[end - 1].text.size(); ++at) {
      if (kept[at] != '\n') kept[at] = ' ';
    }
  }
  return kept;
}

}  // namespace strictgpu::source
