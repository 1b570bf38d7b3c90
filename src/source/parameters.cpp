#include "source/parameters.h"

#include <algorithm>
#include <set>

namespace strictgpu::source {
namespace {

using Kind = CType::Kind;

// The type of a value, or of a buffer's elements. `stars` gets what leads there.
const CType& element_of(const CType& type, std::string& stars) {
  const CType* element = &type;
  if (type.kind == Kind::pointer) {
    do {
      element = element->inner;
      stars += '*';
    } while (element->kind == Kind::array);
  }
  return *element;
}

// A kernel that only ever indexes a pointer would fault on NULL, and might take R with it.
bool may_be_null(const Unit& unit, const Item& item, Index name) {
  bool is_used = false;
  for (Index i = item.body; name != kNone && i < item.end; ++i) {
    if (unit.words[i].symbol != unit.words[name].symbol || unit.is_member(i)) continue;
    is_used = true;
    const Word& next = unit.words[i + 1];
    if (!unit.words[i - 1].is("*") && !next.is("[") && !next.is("->") && !next.is("+")) return true;
  }
  return !is_used;
}

struct Claims {
  bool cxx = false;
  std::string type;  // as the compiler knows it
  Parameters::Spell spell;
  std::vector<std::string> sizes;   // which any compiler can check
  std::vector<std::string> others;  // which need C++ or Clang

  void add_number(const CType& number, const std::string& value) {
    if (number.encoding != Encoding::plain || number.is_enum) return;
    if (!cxx) {
      others.push_back("__builtin_types_compatible_p(__typeof__(" + value + " + 0), __typeof__((" +
                       name_of(number.scalar) + ")0 + 0))");
    } else if (size_of(number.scalar) > 1) {  // whether char has a sign is the platform's choice
      const bool has_sign = static_cast<int>(number.scalar) % 2 == 0;
      others.push_back("sg_plain<decltype(" + value + ")>::sg_sort() == " +
                       (is_floating(number.scalar) ? "2"
                        : has_sign                 ? "1"
                                                   : "0"));
    }
  }

  // Of an array, the first element stands for all.
  void add(const CType& part, const std::string& value, const std::string& path,
           std::size_t offset) {
    sizes.push_back("sizeof(" + value + ") == " + std::to_string(part.size));
    if (part.kind == Kind::scalar) add_number(part, value);
    if (part.kind == Kind::vector) add_number(part, value + ".x");
    if (part.kind == Kind::array) add(*part.inner, value + "[0]", path + "[0]", offset);
    for (const Member& member : part.members) {
      const std::string name = spell(member.name);
      const std::string inner = path.empty() ? name : std::string(path).append(".").append(name);
      others.push_back("SG_OFFSET_OF(" + type + ", " + inner +
                       ") == " + std::to_string(offset + member.offset));
      add(*member.type, std::string(value).append(".").append(name), inner, offset + member.offset);
    }
  }
};

std::string all_of(const std::vector<std::string>& claims) {
  std::string text = "1";
  for (const std::string& claim : claims) text += "\n    && " + claim;
  return text;
}

// NVRTC prints a backtick as "?".
std::string complaint(const Parameter& parameter) {
  return "\"the compiler lays out the parameter '" + parameter.name +
         "' otherwise than strictgpu read it. If a macro of the driver decides its type, give "
         "that in 'defines'\"";
}

constexpr const char* kCxxTools = R"(#if SG_CUDA
#define SG_OFFSET_OF(type, member) __INTADDR__(&((type*)0)->member)
#else
#define SG_OFFSET_OF(type, member) __builtin_offsetof(type, member)
#endif
template <int, typename> struct sg_nth;
template <typename sg_t, typename... sg_rest>
struct sg_nth<0, void (*)(sg_t, sg_rest...)> { typedef sg_t sg_type; };
template <int sg_n, typename sg_t, typename... sg_rest>
struct sg_nth<sg_n, void (*)(sg_t, sg_rest...)> : sg_nth<sg_n - 1, void (*)(sg_rest...)> {};
template <typename sg_t> struct sg_plain {
  typedef sg_t sg_type;
  static constexpr int sg_sort() { return (sg_t)0.5f != (sg_t)0 ? 2 : (sg_t)-1 < (sg_t)1 ? 1 : 0; }
};
template <typename sg_t> struct sg_plain<sg_t&> : sg_plain<sg_t> {};
)";

}  // namespace

Parameter plain_parameter(const Unit& unit, const Declarator& declared) {
  Parameter parameter;
  if (declared.name != kNone) parameter.name = unit.text(declared.name);
  for (Index i = declared.begin; i < declared.end; ++i) {
    if (i == declared.name) continue;
    if (i > declared.begin && unit.words[i].is_name()) parameter.spelling += ' ';
    parameter.spelling += unit.text(i);
  }
  const Type& type = declared.type;
  if (type.depth <= 1) {
    if (type.kind == Type::Kind::integer) parameter.type = type.scalar;
    if (type.kind == Type::Kind::f32) parameter.type = ScalarType::f32;
    if (type.kind == Type::Kind::f64) parameter.type = ScalarType::f64;
  }
  parameter.lanes = type.lanes;
  if (type.depth > 0) {
    parameter.passing = type.is_local ? Passing::local : Passing::global;
    parameter.read_only = type.is_const;
  }
  return parameter;
}

Parameters::Parameters(const Unit& unit, const Outline& outline, Index kernel, Index arguments)
    : unit_(unit), reader_(unit, outline, kernel, arguments) {
  const Item& item = outline.items()[kernel];
  for (const Declarator& declared : item.parameters) {
    Parameter& parameter = list_.emplace_back(plain_parameter(unit, declared));
    const CType& type = *types_.emplace_back(reader_.parameter(declared)).type;
    std::string stars;
    const CType& element = element_of(type, stars);
    parameter.may_be_null = may_be_null(unit, item, declared.name);
    // Declarations also knows typeof, and looks past a macro from a header that was not read.
    if (element.kind == Kind::unknown && parameter.type && parameter.lanes == 1) {
      parameter.layout = layout_of(scalar_type(*parameter.type));
      continue;
    }
    parameter.passing = type.kind != Kind::pointer ? Passing::value
                        : declared.type.is_local   ? Passing::local
                                                   : Passing::global;
    parameter.read_only = type.kind == Kind::pointer && type.inner_is_const;
    parameter.type.reset();
    parameter.problem =
        element.kind == Kind::pointer ? "it is a pointer to pointers" : element.problem;
    if (!parameter.problem.empty()) continue;

    Layout& layout = parameter.layout = layout_of(element);
    const bool is_numbers = element.kind == Kind::scalar || element.kind == Kind::vector;
    if (is_numbers && element.encoding == Encoding::boolean) {
      layout = layout_of(scalar_type(element.scalar));  // R gets integers back from a bool*
    }
    if (is_numbers && layout.fields[0].encoding == Encoding::plain) parameter.type = element.scalar;
    parameter.lanes = static_cast<std::uint8_t>(element.count);
    const bool is_cuda = unit.dialect == Dialect::cuda;
    layout.is_checked = element.kind == Kind::record || element.is_enum ||
                        (is_cuda && element.name != "void" &&
                         (arguments != kNone || !parameter.type || element.kind == Kind::vector));
  }
}

// The assertions are written in words that have been expanded, so the user's macros are ended.
std::string Parameters::after_text(const std::string& assertions) const {
  std::set<std::string_view> words;
  for (const Token& token : lex(assertions)) words.insert(token.text);
  std::string text = "#line 1 \"<strictgpu>\"\n";
  for (const Symbol macro : unit_.macros) {
    const std::string name = unit_.symbols.text(macro);
    if (macro < kPunctuator && words.erase(name) != 0) text += "#undef " + name + "\n";
  }
  return text + assertions;
}

std::string Parameters::opencl_assertions() const {
  std::string text;
  for (std::size_t i = 0; i < list_.size(); ++i) {
    if (!list_[i].layout.is_checked) continue;
    // The name may be that of a pointer or an array.
    std::string stars;
    const CType* element = types_[i].base;
    for (; element->inner != nullptr; element = element->inner) stars += '*';
    const std::string value = "(*" + stars + "(" + types_[i].base_name + "*)0)";
    Claims claims{false, "__typeof__" + value, [](auto name) { return std::string(name); }, {}, {}};
    claims.add(*element, value, "", 0);
    text += "#ifdef __clang__\n_Static_assert(" + all_of(claims.sizes) + " && " +
            all_of(claims.others) + ", " + complaint(list_[i]) +
            ");\n#else\ntypedef char strictgpu_misread_the_type_of_parameter_" +
            std::to_string(i + 1) + "[" + all_of(claims.sizes) + " ? 1 : -1];\n#endif\n";
  }
  if (text.empty()) return text;
  return after_text("#define SG_OFFSET_OF(type, member) __builtin_offsetof(type, member)\n" + text);
}

std::string Parameters::cxx_assertions(const std::string& function, const Spell& spell) const {
  std::string text;
  for (std::size_t i = 0; i < list_.size(); ++i) {
    if (!list_[i].layout.is_checked) continue;
    const std::string number = std::to_string(i);
    std::string stars;
    const CType& element = element_of(*types_[i].type, stars);
    std::string value = "(*";
    value.append(stars).append("(sg_parameter").append(number).append("*)0)");
    Claims claims{true, "sg_element" + number, spell, {}, {}};
    claims.add(element, value, "", 0);
    text.append("typedef sg_nth<").append(number).append(", decltype(&").append(function);
    text.append(")>::sg_type sg_parameter").append(number).append(";\n");
    text += "typedef sg_plain<decltype(" + value + ")>::sg_type " + claims.type +
            ";\nstatic_assert(" + all_of(claims.sizes) + " && " + all_of(claims.others) + ", " +
            complaint(list_[i]) + ");\n";
  }
  return text.empty() ? text : after_text(kCxxTools + text);
}

}  // namespace strictgpu::source
