#include "source/entry.h"

namespace strictgpu::source {
namespace {

std::string call_of(const Kernel& kernel) {
  std::string call = "sg_user::" + kernel.cxx_name + "(";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string name = "sg_argument" + std::to_string(i);
    const Passing passing = kernel.parameters[i].passing;
    call += i > 0 ? ", " : "";
    call += passing == Passing::value    ? name
            : passing == Passing::global ? "sg_pointer{" + name + "}"
                                         : "sg_pointer{sg_shared + " + name + "}";
  }
  return call + ");";
}

}  // namespace

std::string entry_types(const Kernel& kernel) {
  std::string text;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    std::string type = parameter.passing == Passing::global  ? "void*"
                       : parameter.passing == Passing::local ? "size_t"
                                                             : name_of(parameter.type.value());
    if (type == "long") type = "sg_long";
    text += "typedef " + type + " sg_type" + std::to_string(i) + ";\n";
  }
  return text;
}

std::string host_entry(const Kernel& kernel) {
  std::string text =
      "SG_EXPORT void sg_entry(const unsigned long long* sg_arguments, const sg_range* sg_items,\n"
      "                        size_t sg_begin, size_t sg_end) {\n";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string number = std::to_string(i);
    text.append("  sg_type").append(number).append(" sg_argument").append(number).append(";\n");
    text.append("  __builtin_memcpy(&sg_argument").append(number).append(", sg_arguments + ");
    text.append(number).append(", sizeof(sg_type").append(number).append("));\n");
  }
  return text + "  sg_run(sg_items, sg_begin, sg_end, [=] { " + call_of(kernel) + " });\n}\n";
}

std::string cuda_entry(const Kernel& kernel, const Target& target) {
  std::string text =
      "extern __shared__ __align__(16) char sg_shared[];\n"
      "extern \"C\" __global__ void sg_entry(";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    text += "sg_type" + std::to_string(i) + " sg_argument" + std::to_string(i) + ", ";
  }
  text += "size_t sg_first_item, size_t sg_items, unsigned sg_dimensions) {\n";
  if (!target.generated) {
    text +=
        "  if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) {\n"
        "    sg_launch = {sg_first_item, sg_dimensions};\n"
        "  }\n"
        "  __syncthreads();\n"
        "  if (get_global_id(0) - sg_first_item >= sg_items) return;\n";
  }
  return text + "  " + call_of(kernel) + "\n}\n";
}

}  // namespace strictgpu::source
