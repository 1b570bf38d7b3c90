#include "source/headers.h"

#include <algorithm>
#include <string>

namespace strictgpu::source {
namespace {

constexpr std::string_view kCxxHeaders =
    " algorithm array atomic bitset cassert cctype cerrno chrono complex condition_variable csignal"
    " cstdarg cstdlib cstring ctime deque exception filesystem fstream functional future iomanip "
    "ios"
    " iostream istream iterator list map memory mutex new numeric optional ostream queue random"
    " regex set sstream stack stdexcept string string_view thread tuple typeinfo unordered_map"
    " unordered_set vector ";

// Of C, of systems, of R and of NVIDIA's libraries.
constexpr std::string_view kCHeaders =
    " assert.h ctype.h errno.h inttypes.h locale.h malloc.h memory.h signal.h stdarg.h stdbool.h"
    " string.h time.h dirent.h dlfcn.h error.h fcntl.h getopt.h glob.h sched.h libgen.h netdb.h "
    "pthread.h strings.h"
    " unistd.h windows.h mpi.h omp.h R.h Rcpp.h Rdefines.h Rinternals.h builtin_types.h cublas.h"
    " cublasLt.h cublas_v2.h cudaEGL.h cuda_gl_interop.h cuda_profiler_api.h cuda_runtime_api.h"
    " cudnn.h curand.h cusolverDn.h cusparse.h device_functions.h driver_types.h math_functions.h"
    " nccl.h nvml.h nvToolsExt.h vector_functions.h vector_types.h ";

bool is_among(std::string_view name, std::string_view names) {
  return names.find(" " + std::string(name) + " ") != std::string_view::npos;
}

std::string stand_in(const Unit& unit, const std::set<Symbol>& used, std::string_view header) {
  if (is_among(header, kCxxHeaders)) return "namespace std {}";  // `using namespace std` may follow
  if (header.rfind("cublas", 0) != 0) return {};
  // Kernels get these types by way of cuBLAS.
  const auto uses = [&](const char* name) { return used.count(unit.symbols.find(name)) != 0; };
  if (uses("__nv_bfloat16") || uses("nv_bfloat16")) return "#include <cuda_bf16.h>";
  if (uses("__half") || uses("half") || uses("half2")) return "#include <cuda_fp16.h>";
  return uses("cuComplex") || uses("cuDoubleComplex") ? "#include <cuComplex.h>" : "";
}

}  // namespace

bool is_host_header(std::string_view name) {
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos)
    return is_among(name, kCxxHeaders) || is_among(name, kCHeaders);
  return is_among(name.substr(0, slash),
                  " EGL GL GLES3 GLFW GLUT R_ext X11 arpa netinet nvtx3 sys thrust ");
}

void drop_host_headers(const Unit& unit, const std::set<Symbol>& used,
                       std::vector<std::vector<Edit>>& edits) {
  for (Index i = 0; i < unit.inclusions.size(); ++i) {
    const Inclusion& inclusion = unit.inclusions[i];
    for (const Span span : inclusion.directives) {
      const std::string_view line =
          std::string_view(inclusion.file->text()).substr(span.offset, span.end - span.offset);
      const std::size_t open = line.find_first_of("<\"");
      if (open == std::string_view::npos || line.find('\n') != std::string_view::npos) continue;
      const std::vector<Token> words = lex(line.substr(0, open));
      const std::string_view name = line.substr(open + 1, line.size() - open - 2);
      if (words.size() != 2 || words[1].text != "include" || !is_host_header(name)) continue;
      const bool is_users =
          std::any_of(inclusion.replaced.begin(), inclusion.replaced.end(),
                      [&](const auto& each) { return each.first.offset == span.offset; });
      if (is_users) continue;
      edits[i].push_back({span.offset, span.end - span.offset, stand_in(unit, used, name)});
    }
  }
}

}  // namespace strictgpu::source
