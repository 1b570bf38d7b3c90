#include "explain/instrument.h"

#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include "core/error.h"
#include "explain/calls.h"
#include "explain/reading.h"

namespace strictgpu::explain {
namespace {

// A token, by its line and its text.
using Key = std::tuple<std::string, std::uint32_t, std::string_view>;

Key key_of(const Reading& reading, std::size_t i) {
  return {reading.place(i).file, reading.place(i).line, reading.text(i)};
}

class Marker {
 public:
  Marker(std::string_view text, std::string_view original, bool generated)
      : text_(text), code_(text), generated_(generated) {
    const Reading user(original);
    for (std::size_t i = 0; i < user.size(); ++i) {
      columns_[key_of(user, i)].push_back(user.place(i).column);
    }
  }

  Instrumented run() && {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      earlier_ = seen_[key_of(code_, i)]++;
      const bool is_pasted = code_.text(i - 1) == "##" || code_.text(i + 1) == "##";
      if (!code_.is_code(i) || is_pasted) continue;
      if (code_[i].kind == source::TokenKind::identifier) {
        mark_name(i);
      } else if (!code_.is_for_preprocessor(i)) {
        mark_operator(i);
      }
    }
    made_.text.append(text_.substr(copied_));
    return std::move(made_);
  }

 private:
  void replace(std::size_t first, std::size_t last, const std::string& with) {
    made_.text.append(text_.substr(copied_, code_[first].offset - copied_)).append(with);
    copied_ = code_[last].offset + code_[last].text.size();
  }

  std::string site(std::size_t i) {
    if (generated_) {
      const std::size_t from = code_[i - 1].offset + code_[i - 1].text.size();
      const std::string space(text_.substr(from, code_[i].offset - from));
      const std::size_t mark = space.find("/*@");
      if (mark == std::string::npos) return "0";
      return std::to_string(std::strtol(space.c_str() + mark + 3, nullptr, 10));
    }
    const Place& place = code_.place(i);
    if (place.file.empty()) return "0";  // in one of `defines`
    // Making the text fit for C++ has moved tokens along their lines.
    const std::vector<std::uint32_t>& columns = columns_[key_of(code_, i)];
    const std::uint32_t column = earlier_ < columns.size() ? columns[earlier_] : place.column;
    made_.sites.push_back({place.file, place.line, column, std::string(code_.text(i))});
    return std::to_string(made_.sites.size());
  }

  void mark_operator(std::size_t i) {
    const std::string sign(code_.text(i));
    if (is_one_of(sign, {"(", "["})) open_.push_back(0);
    if (is_one_of(sign, {")", "]"}) && open_.size() > 1) open_.pop_back();
    if (sign == "?" || (sign == ":" && open_.back() > 0)) {
      open_.back() += sign == "?" ? 1 : -1;
      // A null pointer must stay a literal.
      const bool is_null = is_one_of(code_.text(i + 1), {"0", "NULL"}) &&
                           (is_one_of(code_.text(i + 2), {":", ";", ")", ","}));
      if (!is_null) replace(i, i, sign + " sg_shadow::arm{} = ");
    } else if (is_one_of(sign, {"+", "-", "*", "/", "+=", "-=", "*=", "/="}) &&
               code_.is_binary(i) && code_.text(i + 1) != "{") {
      replace(i, i, sign + " sg_shadow::at{" + site(i) + "} " + sign + " ");
    }
  }

  void mark_name(std::size_t i) {
    const std::string name(code_.text(i));
    if (is_one_of(code_.text(code_.before(i)), {".", "->"}) || code_.is_macro(name)) return;
    if (name == "float") return replace(i, i, "sg_shadow::f32");
    if (name == "double") return replace(i, i, "sg_shadow::f64");
    if (name == "sg_real") return replace(i, i, "sg_shadow::number<sg_real>");
    if (name == "volatile") return replace(i, i, "");  // a class's operators would refuse it
    const std::string stem = name.substr(name.rfind("make_", 0) == 0 ? 5 : 0);
    if (is_one_of(stem, {"float2", "float3", "float4", "double2", "double3", "double4"})) {
      if (!code_.is_own_function(name)) replace(i, i, "sg_shadow::" + name);
    } else if (name == "plus") {
      mark_plus(i);
    } else if (code_.text(i + 1) == "(" || is_alias(i)) {
      mark_call(i);
    }
  }

  // The sums of cg::reduce() are made in the prelude, which has no marks.
  void mark_plus(std::size_t i) {
    if (is_one_of(code_.text(i - 1), {"struct", "class"})) has_own_plus_ = true;
    if (has_own_plus_ || code_.is_own_function("plus")) return;
    if (code_.text(i + 1) != "<" || code_.text(i + 3) != ">") return;
    const std::size_t first = code_.text(i - 1) == "::" ? i - 2 : i;
    if (code_.text(first - 1) != "::") replace(first, i + 1, "sg_shadow::plus<" + site(i) + ", ");
  }

  // As in "#define EXP native_exp".
  bool is_alias(std::size_t i) const {
    return code_.ends_macro(i) && code_.before(i) == code_.size() && code_.text(i - 2) == "define";
  }

  void mark_call(std::size_t i) {
    std::string name(code_.text(i));
    std::optional<Treatment> treatment = treatment_of(name);
    if (!treatment || code_.is_declared_here(i) || name.rfind("sg_type_of", 0) == 0) return;
    if (code_.is_own_function(name)) {
      if (treatment->way != "function") return;
      treatment->way = "overloaded";
    }
    std::size_t first = i;
    if (code_.text(i - 1) == "::") {
      const bool is_named =
          i >= 2 && code_[i - 2].kind == source::TokenKind::identifier && !code_[i - 1].spaced;
      if (is_named && code_.text(i - 2) != "std") return;
      first = i - (is_named ? 2 : 1);
      name.insert(0, is_named ? "std::" : "::");
    }
    replace(first, i,
            "SG_SHADOWED(" + std::string(treatment->way) + ", " + site(i) + ", " +
                std::to_string(static_cast<int>(treatment->op)) + ", " + name + ")");
  }

  const std::string_view text_;
  const Reading code_;
  const bool generated_;
  std::map<Key, std::vector<std::uint32_t>> columns_;
  std::map<Key, std::size_t> seen_;
  std::size_t earlier_ = 0;   // how many like the present token precede it on its line
  std::vector<int> open_{0};  // for each open bracket, the "?" in it that have no ":" yet
  std::size_t copied_ = 0;
  bool has_own_plus_ = false;
  Instrumented made_;
};

// The entry point names a kernel that is a template, as "sg_kernel = &scale<float>;".
void shadow_template_arguments(std::string& entry) {
  const std::size_t begin = entry.find("sg_kernel = &");
  if (begin == std::string::npos) return;
  const std::size_t size = entry.find(';', begin) - begin;
  entry.replace(begin, size, Marker(entry.substr(begin, size), {}, false).run().text);
}

}  // namespace

Instrumented instrument(const std::string& program, const std::string& original,
                        const std::string& header, bool generated) {
  const std::size_t prelude = program.find("\nnamespace sg {");
  std::size_t begin = program.find("\n#line 1 \"<code>\"\n");
  const std::size_t end = program.find("\n#line 1 \"<strictgpu>\"\n", begin);
  if (end == std::string::npos || prelude > begin) {
    throw Error(ErrorKind::internal, "The kernel's own text was not found in its program.");
  }
  // The user's `defines`, and the types `real` and `numeric`, stand just before it.
  while (true) {
    const std::size_t previous = program.rfind('\n', begin - 1);
    const auto starts = [&](std::string_view with) {
      return program.compare(previous + 1, with.size(), with) == 0;
    };
    const bool is_define =
        starts("#define ") &&
        program.compare(program.rfind('\n', previous - 1) + 1, 7, "#undef ") == 0;
    if (!is_define && !starts("#undef ") && !starts("typedef sg_real ")) break;
    begin = previous;
  }
  Instrumented made =
      Marker(std::string_view(program).substr(begin, end - begin), original, generated).run();
  std::string entry = program.substr(end);
  shadow_template_arguments(entry);
  made.text = program.substr(0, prelude) + "\n" + header +
              program.substr(prelude, begin - prelude) + made.text + entry;
  return made;
}

}  // namespace strictgpu::explain
