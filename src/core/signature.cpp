#include "core/signature.h"

#include "core/error.h"

namespace strictgpu {

std::string type_text(const Parameter& parameter) {
  std::string text = parameter.read_only ? "const " : "";
  if (parameter.passing == Passing::local) text += "local ";
  text += parameter.problem.empty() ? parameter.layout.name : "other";
  return parameter.passing == Passing::value ? text : text + '*';
}

void require_suppliable(const std::string& kernel, const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    if (parameter.problem.empty()) continue;
    throw Error(ErrorKind::unsupported, "The parameter `" + parameter.name + "` of " + kernel +
                                            "() is declared `" + parameter.spelling +
                                            "`, which R cannot supply: " + parameter.problem + ".");
  }
}

}  // namespace strictgpu
