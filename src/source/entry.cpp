#include "source/entry.h"

namespace strictgpu::source {
namespace {

bool has_own_type(const Parameter& parameter) {
  return parameter.passing == Passing::value &&
         (parameter.is_whole() || parameter.layout.is_checked);
}

// Names the types that only the user's text can spell, by deducing them from the kernel.
std::string own_types(const Kernel& kernel) {
  std::string names, declared, text;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    names += (i > 0 ? ", sg_t" : "sg_t") + std::to_string(i);
    declared += (i > 0 ? ", class sg_t" : "class sg_t") + std::to_string(i);
  }
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (!has_own_type(kernel.parameters[i])) continue;
    const std::string number = std::to_string(i);
    text.append("template <").append(declared).append("> sg_t").append(number).append(" sg_pick");
    text.append(number).append("(void (*)(").append(names).append("));\ntypedef decltype(sg_pick");
    text.append(number).append("(sg_user::").append(kernel.cxx_name).append(")) sg_own");
    text.append(number).append(";\n");
    if (!kernel.parameters[i].is_whole()) continue;
    text.append("struct sg_type").append(number).append(" { alignas(sg_own").append(number);
    text.append(") unsigned char sg_bytes[sizeof(sg_own").append(number).append(")]; };\n");
  }
  return text;
}

std::string argument_of(const Parameter& parameter, const std::string& number) {
  std::string name = "sg_argument" + number;
  if (parameter.passing == Passing::global) return "sg_pointer{" + name + "}";
  if (parameter.passing == Passing::local) return "sg_pointer{sg_shared + " + name + "}";
  if (parameter.is_whole()) return "*(const sg_own" + number + "*)" + name + ".sg_bytes";
  return has_own_type(parameter) ? "(sg_own" + number + ")" + name : name;
}

std::string call_of(const Kernel& kernel) {
  std::string call = "sg_user::" + kernel.cxx_name + "(";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    call += (i > 0 ? ", " : "") + argument_of(kernel.parameters[i], std::to_string(i));
  }
  return call + ");";
}

}  // namespace

std::string entry_types(const Kernel& kernel) {
  std::string text;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.is_whole()) continue;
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
      own_types(kernel) +
      "SG_EXPORT void sg_entry(const unsigned long long* sg_arguments, const sg_range* sg_items,\n"
      "                        size_t sg_begin, size_t sg_end) {\n";
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string number = std::to_string(i);
    text.append("  sg_type").append(number).append(" sg_argument").append(number).append(";\n");
    text.append("  __builtin_memcpy(&sg_argument").append(number).append(", ");
    // The queue passes a struct or a vector by its address.
    text.append(kernel.parameters[i].is_whole() ? "(const void*)sg_arguments[" : "&sg_arguments[");
    text.append(number).append("], sizeof(sg_type").append(number).append("));\n");
  }
  return text + "  sg_run(sg_items, sg_begin, sg_end, [=] { " + call_of(kernel) + " });\n}\n";
}

std::string cuda_entry(const Kernel& kernel, const Target& target) {
  std::string text = own_types(kernel) +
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
