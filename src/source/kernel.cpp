#include "source/kernel.h"

#include <algorithm>
#include <array>
#include <set>

#include "source/branches.h"
#include "source/flatten.h"
#include "source/headers.h"
#include "source/host_code.h"
#include "source/instance.h"
#include "source/outline.h"
#include "source/parameters.h"

namespace strictgpu::source {
namespace {

using Kind = Type::Kind;
using Edits = std::vector<std::vector<Edit>>;

// Stands in the text at the start of the body while offsets are still moving.
constexpr std::string_view kBodyMark = "/*\x01sg_body\x01*/";

// Words that C++ reserves, or that CUDA defines, and that OpenCL C leaves to the user.
constexpr std::array<std::string_view, 49> kCxxWords{
    "alignas",      "alignof",   "and",      "and_eq",     "bitand",      "bitor",    "catch",
    "class",        "compl",     "concept",  "const_cast", "constexpr",   "decltype", "delete",
    "dynamic_cast", "explicit",  "export",   "friend",     "main",        "mutable",  "namespace",
    "new",          "noexcept",  "not",      "not_eq",     "nullptr",     "operator", "or",
    "or_eq",        "protected", "public",   "requires",   "static_cast", "template", "this",
    "throw",        "try",       "typeid",   "typename",   "using",       "virtual",  "xor",
    "xor_eq",       "threadIdx", "blockIdx", "blockDim",   "gridDim",     "warpSize", "std"};

constexpr std::array<std::string_view, 6> kShortQualifiers{"kernel",   "global",  "local",
                                                           "constant", "private", "restrict"};

std::string cxx_spelling(std::string_view name) {
  const auto is_in = [&](const auto& words) {
    return std::find(words.begin(), words.end(), name) != words.end();
  };
  const char* prefix = is_in(kCxxWords) ? "sg_user_" : is_in(kShortQualifiers) ? "__" : "";
  return prefix + std::string(name);
}

// OpenCL's long has 64 bits. On Windows that of C++ has 32, and so has 1L.
constexpr bool kLongIsNarrow = sizeof(long) < sizeof(std::int64_t);

std::string widened(const Token& token) {
  std::string text(token.text);
  if (text == "long") return "long long";
  const std::size_t suffix = text.find_first_of("lL");
  const bool is_whole =
      text.find_first_of(text.find_first_of("xX") == 1 ? ".pP" : ".eE") == std::string::npos;
  if (token.kind == TokenKind::number && is_whole && suffix != std::string::npos &&
      suffix == text.find_last_of("lL")) {
    text.insert(suffix, 1, text[suffix]);
  }
  return text;
}

std::string with_cxx_names(const std::string& text) {
  std::vector<Edit> edits;
  bool verbatim = false;
  bool after_hash = false;
  for (const Token& token : lex(text)) {
    if (token.starts_line) verbatim = false;
    if (after_hash && (token.text == "pragma" || token.text == "include")) verbatim = true;
    after_hash = token.starts_line && token.text == "#";
    if (verbatim) continue;
    std::string name = kLongIsNarrow ? widened(token) : std::string(token.text);
    if (token.kind == TokenKind::identifier) name = cxx_spelling(name);
    if (name.size() == token.text.size()) continue;
    edits.push_back({static_cast<std::uint32_t>(token.offset),
                     static_cast<std::uint32_t>(token.text.size()), std::move(name)});
  }
  return edited(text, std::move(edits));
}

void mark_local_variables(const Unit& unit, const Item& item, Edits& edits) {
  for (Index i = item.body; i < item.end; ++i) {
    if (unit.role(i) != Role::local_word) continue;
    Index next = i + 1;
    while (unit.words[next].is_name() && unit.role(next) != Role::local_word) ++next;
    const Word& word = unit.words[i];
    const Word& after = unit.words[next];
    if (!after.is("[") && !after.is(";") && !after.is(",") && !after.is("=") &&
        unit.role(next - 1) != Role::attribute) {
      continue;
    }
    // A macro that is only this word may serve pointers elsewhere.
    const bool alone = unit.words[i - 1].site != word.site && unit.words[i + 1].site != word.site &&
                       unit.spots[word.site].last == word.site;
    const Spot& spot = unit.spots[alone ? word.site : word.spelled];
    if (spot.inclusion == kNone) continue;
    edits[spot.inclusion].push_back({spot.offset, spot.end - spot.offset, "SG_LOCAL_VARIABLE"});
  }
}

// C++ compilers ignore attributes that they do not know, unless one holds a type.
void drop_type_hint(const Unit& unit, const Item& item, Edits& edits) {
  for (Index i = item.begin; item.is_kernel && i < std::min(item.body, item.end); ++i) {
    if (unit.text(i) != "vec_type_hint" || !unit.words[i + 1].is("(")) continue;
    const Index end = unit.after[i + 1];
    if (unit.words[i].site == unit.words[i].spelled) blank(unit, i, end, edits);
  }
}

// A compiler notices a missing or surplus brace only in the code that follows the user's, and
// would blame that. This has it name the user's line.
std::string brace_complaint(const Unit& unit, const std::vector<Item>& items,
                            const std::vector<bool>& needed) {
  if (!unit.doubtful.empty()) return {};  // the compiler may see other braces than we do
  for (Index i = 0; i < items.size(); ++i) {
    if (!needed[i]) continue;
    const Item& item = items[i];
    std::int64_t depth = 0;
    for (Index word = item.begin; word < item.end; ++word) {
      depth += unit.words[word].is("{") ? 1 : unit.words[word].is("}") ? -1 : 0;
    }
    if (depth > 0 && item.body != kNone)
      return error_at(unit, item.body, "a brace in this body is never closed");
    if (depth < 0) return error_at(unit, item.end - 1, "this brace closes nothing");
  }
  return {};
}

std::optional<std::size_t> take_body_mark(std::string& text) {
  const std::size_t offset = text.find(kBodyMark);
  if (offset == std::string::npos) return std::nullopt;
  text.erase(offset, kBodyMark.size());
  return offset;
}

[[noreturn]] void refuse_varying(const Unit& unit, Index word) {
  unit.refuse(
      "A driver's macros decide a parameter's type. Give their values in `defines`, for the kernel",
      unit.words[word].site);
}

// What the compiler needs for a kernel, and for any specialisation of it.
std::vector<bool> needed_for(const Unit& unit, const Outline& outline, Index chosen,
                             bool is_instance) {
  const std::vector<Item>& items = outline.items();
  std::vector<bool> needed = outline.needed(chosen);
  if (unit.dialect != Dialect::cuda) return needed;
  std::vector<Index> roots{chosen};
  if (is_instance) roots.push_back(static_cast<Index>(items.size() - 1));
  for (const Index other : outline.kernels()) {
    const Index name = items[other].name;
    if (unit.text(name) != unit.text(items[chosen].name) || !unit.words[name + 1].is("<")) continue;
    const std::vector<bool> more = outline.needed(other);
    for (Index i = 0; i < items.size(); ++i) needed[i] = needed[i] || more[i];
    roots.push_back(other);
  }
  drop_host_code(unit, outline, roots, needed);
  return needed;
}

// `arguments` are those of a template, with their angles.
void write_texts(const Unit& unit, const Outline& outline, Index chosen,
                 const std::string& assertions, const std::string& arguments, Kernel& kernel) {
  const std::vector<Item>& items = outline.items();
  const std::vector<bool> needed = needed_for(unit, outline, chosen, !arguments.empty());
  Edits edits(unit.inclusions.size());
  for (Index i = 0; i < items.size(); ++i) {
    if (needed[i]) continue;
    const Index begin = items[i].begin;
    while (outline.shares_macro_call(i, i + 1)) ++i;
    blank(unit, begin, items[i].end, edits);
  }
  kernel.entry = kernel.name;
  const Word& name = unit.words[items[chosen].name];
  if (items[chosen].hides_builtin && name.site == name.spelled) {
    kernel.entry = "sg_user_" + kernel.name;
    const Spot& spot = unit.spots[name.site];
    edits[spot.inclusion].push_back({spot.offset, spot.end - spot.offset, kernel.entry});
  }
  if (!arguments.empty()) blank(unit, items.back().begin, items.back().end, edits);
  std::set<Symbol> used;
  std::set<Index> registers;  // a word that C++17 refuses, and that means nothing
  for (Index i = 0; i < items.size(); ++i) {
    for (Index word = items[i].begin; needed[i] && word < items[i].end; ++word) {
      used.insert(unit.words[word].symbol);
      const Index spot = unit.words[word].spelled;
      if (unit.written(spot) == "register") registers.insert(spot);
    }
  }
  for (const Index spot : registers) {
    edits[unit.spots[spot].inclusion].push_back({unit.spots[spot].offset, 8, std::string(8, ' ')});
  }
  if (unit.dialect == Dialect::cuda) drop_host_headers(unit, used, edits);
  const std::string complaint = brace_complaint(unit, items, needed);
  const Word& brace = unit.words[items[chosen].body];
  if (brace.site == brace.spelled) {
    const Spot& spot = unit.spots[brace.site];
    edits[spot.inclusion].push_back({spot.end, 0, std::string(kBodyMark) + assertions});
  } else if (!assertions.empty()) {
    refuse_varying(unit, items[chosen].name);
  }
  kernel.text = flatten(unit, edits) + complaint;
  if (unit.dialect == Dialect::cuda) {
    kernel.cxx_text = kernel.text;
    kernel.cxx_name = outline.qualified_name(items[chosen]) + arguments;
  } else {
    for (Index i = 0; i < items.size(); ++i) {
      if (!needed[i]) continue;
      mark_local_variables(unit, items[i], edits);
      drop_type_hint(unit, items[i], edits);
    }
    kernel.cxx_text = with_cxx_names(flatten(unit, std::move(edits))) + complaint;
    kernel.cxx_name = cxx_spelling(kernel.entry);
  }
  kernel.body_offset = take_body_mark(kernel.text);
  kernel.cxx_body_offset = take_body_mark(kernel.cxx_text);
}

void add_needs(const Unit& unit, const Outline& outline, const Item& item, Needs& needs) {
  const auto note = [&](std::string Needs::*need, Index word) {
    if ((needs.*need).empty()) needs.*need = unit.text(word);
  };
  for (Index i = item.begin; i < item.end; ++i) {
    const Word& word = unit.words[i];
    if (!word.is_name() || unit.is_member(i) || outline.defines(word.symbol)) continue;
    if (unit.precision == Precision::f64 && outline.is_real(i)) note(&Needs::fp64, i);
    const Meaning& meaning = unit.meaning(i);
    if (unit.dialect == Dialect::cuda && meaning.role == Role::extern_word) {
      for (Index next = i; next < item.end && !unit.words[next].is(";"); next = unit.skip(next)) {
        if (unit.role(next) == Role::local_word) {
          needs.local_memory = "extern __shared__";
        }
      }
    }
    if (meaning.need == nullptr) continue;
    if (meaning.role == Role::function && !unit.words[i + 1].is("(")) continue;
    // A pointer to half needs no extension.
    if (meaning.need == &Needs::fp16 && unit.words[i + 1].is("*")) continue;
    note(meaning.need, i);
    if (meaning.type.lanes > 1 && unit.dialect == Dialect::opencl) note(&Needs::vectors, i);
    if (meaning.need == &Needs::language_2 && unit.text(i).rfind("work_group_", 0) == 0) {
      note(&Needs::barriers, i);
    }
  }
}

// The parameters that get another type under some driver's macros.
std::set<std::string> varying_parameters(const Unit& unit, const Item& item,
                                         const ReadOptions& options) {
  std::set<std::string> names;
  Branches branches(Freedom::none);
  Shelf shelf(options);
  branches.learn(unit, {}, true);
  while (const std::optional<Assumptions> assumed = branches.next()) {
    const Unit other =
        preprocess(unit.inclusions[0].file, options, unit.precision, *assumed, shelf);
    branches.learn(other, *assumed, true);
    const Outline outline(other);
    for (const Index kernel : outline.kernels()) {
      const Item& same = outline.items()[kernel];
      if (other.text(same.name) != unit.text(item.name)) continue;
      for (std::size_t i = 0; i < std::min(item.parameters.size(), same.parameters.size()); ++i) {
        const Parameter ours = plain_parameter(unit, item.parameters[i]);
        const Parameter theirs = plain_parameter(other, same.parameters[i]);
        if (ours.name != theirs.name || ours.name.empty()) continue;
        if (!ours.type) {
          // The assertions on a struct know it by its name.
          const Index word = item.parameters[i].type_word;
          const Index other_word = same.parameters[i].type_word;
          if (word != kNone && other_word != kNone && !lacks_doubles(*assumed) &&
              unit.text(word) != other.text(other_word)) {
            refuse_varying(unit, item.name);
          }
          continue;
        }
        if (ours.type == theirs.type && ours.lanes == theirs.lanes) continue;
        // A device with no doubles refuses the kernel in any case.
        if (ours.type == ScalarType::f64 && lacks_doubles(*assumed)) continue;
        // An assertion can only tell sizes apart.
        if (theirs.type &&
            size_of(*ours.type) * ours.lanes == size_of(*theirs.type) * theirs.lanes &&
            is_floating(*ours.type) != is_floating(*theirs.type)) {
          refuse_varying(unit, item.name);
        }
        names.insert(ours.name);
      }
    }
  }
  return names;
}

// Data is converted to the types that were read here, so a compiler that sees others must refuse.
std::string type_assertions(const Kernel& kernel, const std::set<std::string>& varying) {
  std::string text;
  for (const Parameter& each : kernel.parameters) {
    if (!each.type || varying.count(each.name) == 0) continue;
    text.append(" typedef char the_type_of_").append(each.name);
    text.append("_depends_on_a_macro_of_the_driver_so_give_it_in_defines[sizeof(");
    text.append(each.passing == Passing::value ? "" : "*").append(each.name).append(") == ");
    text.append(std::to_string(each.layout.size)).append(" ? 1 : -1];");
  }
  return text;
}

// `instance` is the "<" of the template's arguments, or kNone.
Kernel describe(const Unit& unit, const Outline& outline, Index chosen, Index instance,
                const std::set<std::string>& varying) {
  const Precision precision = unit.precision;
  const Item& item = outline.items()[chosen];
  Kernel kernel;
  kernel.name = unit.text(item.name);
  kernel.dialect = unit.dialect;
  kernel.precision = precision;
  if (item.is_template != (instance != kNone)) {
    unit.refuse(kernel.name + (item.is_template
                                   ? "() is a template. Give its arguments in `name`, as in \"" +
                                         kernel.name + "<float>\". It is"
                                   : "() is not a template, but `name` has arguments. It is"),
                unit.words[item.name].site);
  }
  const Parameters parameters(unit, outline, chosen, instance);
  kernel.parameters = parameters.list();
  for (const Declarator& declared : item.parameters) {
    if (declared.type.kind == Kind::f64 && kernel.needs.fp64.empty()) {
      kernel.needs.fp64 = unit.text(declared.type_word);
    }
  }
  std::vector<Index> roots{chosen};
  std::string arguments;
  if (instance != kNone) {
    roots.push_back(static_cast<Index>(outline.items().size() - 1));
    for (Index i = instance; i + 1 < unit.after[instance - 2]; ++i) {
      arguments += (i > instance && unit.words[i].spaced ? " " : "") + unit.text(i);
    }
  }
  const std::vector<bool> reached = outline.reach(roots, precision);
  for (Index i = 0; i < reached.size(); ++i) {
    if (reached[i]) add_needs(unit, outline, outline.items()[i], kernel.needs);
  }
  const Index call = unit.dialect == Dialect::opencl ? outline.find_recursion(chosen) : kNone;
  if (call != kNone) kernel.needs.recursion = unit.text(call);
  kernel.declares_real = outline.defines("real");
  kernel.declares_numeric = outline.defines("numeric");
  write_texts(unit, outline, chosen, type_assertions(kernel, varying), arguments, kernel);
  if (unit.dialect == Dialect::cuda) {
    kernel.cxx_text = kernel.text += parameters.cxx_assertions(
        kernel.cxx_name, [](std::string_view name) { return std::string(name); });
  } else {
    kernel.text += parameters.opencl_assertions();
    kernel.cxx_text += parameters.cxx_assertions(kernel.cxx_name, cxx_spelling);
  }
  return kernel;
}

}  // namespace

Kernel read_kernel(std::string_view text, const std::string& name, const ReadOptions& options) {
  const std::size_t angle = name.find('<');
  const bool is_instance = angle != std::string::npos;
  const Unit unit = preprocess(is_instance ? with_instance(text, name) : text, options,
                               options.precision.value_or(Precision::f64));
  const Outline outline(unit);
  const Index chosen = outline.choose(name);
  const Item& item = outline.items()[chosen];
  const auto in_single = [&] {
    ReadOptions single = options;
    single.precision = Precision::f32;
    return read_kernel(text, name, single);
  };
  if (!options.precision && !is_instance && item.width == Width::f32) return in_single();
  Kernel kernel = describe(unit, outline, chosen, is_instance ? instance_in(unit) : kNone,
                           varying_parameters(unit, item, options));
  if (!options.precision && is_instance &&
      precision_of(kernel.parameters)
              .value_or(item.width == Width::f32 ? Precision::f32 : Precision::f64) ==
          Precision::f32) {
    return in_single();
  }
  // A kernel is found again by this name.
  if (is_instance || name.find("::") != std::string::npos) kernel.name = name;
  return kernel;
}

}  // namespace strictgpu::source
