#include "expression/emit.h"

#include <algorithm>
#include <map>
#include <vector>

#include "expression/code.h"
#include "expression/values.h"

namespace strictgpu::expression {
namespace {

// An element that costs more is not written out several times: it would only slow the compiler.
constexpr double long_function = 90;

// In each template, @name@ is a blank.
using Blanks = std::map<std::string, std::string>;

constexpr const char* map_template = R"(@element@
__kernel void @name@(__global @T@* output, const unsigned int count,
    const unsigned int sg_first@parameters@) {
@hoisted@  int notes = @first_notes@;
@loop@@report@}
)";

constexpr const char* plain_loop = R"(  SG_EACH(i, sg_first, count) {
    output[i] = @call@;
  }
)";

// A cheap function is bound by memory's latency, so a GPU thread loads several elements at once.
constexpr const char* tiled_loop = R"(#if SG_GPU
  SG_EACH_TILE(tile, sg_first, count, @depth@u) {
@tile_loads@    SG_IN_TILE(k, @depth@u) {
      const uint i = tile + k * SG_TILE_STEP;
      if (i < count) output[i] = @tile_call@;
    }
  }
#else
@loop@#endif
)";

// A long function is written once, so a GPU thread loads the next element while it works on this.
constexpr const char* prefetching_loop = R"(#if SG_GPU
  const uint start = min(sg_first + (uint)get_global_id(0), count - 1u);
@first_loads@  SG_EACH(i, sg_first, count) {
    const uint next = min(i + (uint)get_global_size(0), count - 1u);
@next_loads@    output[i] = @prefetched_call@;
  }
#else
@loop@#endif
)";

constexpr const char* first_load = "  @X@ @x@next = @x@[start];\n";

constexpr const char* next_load = R"(    const @X@ @x@now = @x@next;
    @x@next = @x@[next];
)";

// Partners share the work of their normal random numbers: see sg_next_shared_normal().
constexpr const char* paired_loop = R"(#if SG_GPU
  SG_EACH(pair, sg_first / 2u, (count + 63u) / 64u * 32u) {
    const uint i = (pair & ~31u) << 1 | (pair & 31u);
    if (i >= count) break;
    const @T@ first = @call@;
    const @T@ second = @partner_call@;
    output[i] = first;
    if (i + 32u < count) output[i + 32u] = second;
  }
#else
@loop@#endif
)";

constexpr const char* tile_load = R"(    @X@ @x@tile[@depth@];
    SG_IN_TILE(k, @depth@u) @x@tile[k] = @x@[min(tile + k * SG_TILE_STEP, count - 1u)];
)";

constexpr const char* reduction_head = R"(@element@
__kernel void @name@(__global @word@* output, const unsigned int count,
    const unsigned int sg_first, const unsigned int sg_sets,
    const unsigned int sg_parts, const unsigned int sg_first_state@parameters@) {
  const uint state = sg_first_state + (uint)@state@;
  const uint part = state / sg_sets;
  const uint total = count - sg_first;
@hoisted@)";

// All of a tile's loads are issued before any is used: a sum is bound by memory's latency.
constexpr const char* groups_template = R"(  __local @T@ group_a[@size@];
  __local @T@ group_b[@size@];
  __local int group_notes[@size@];
  const uint item = (uint)get_local_id(0);
  const uint tiles = total / @tile@u;
  @T@ a = @a@;
  @T@ b = @b@;
  int notes = 0;
  for (uint tile = part; tile < tiles; tile += sg_parts) {
    const uint i = sg_first + tile * @tile@u + item;
@tile_body@  }
  for (uint k = tiles * @tile@u + part * @size@u + item; k < total; k += sg_parts * @size@u) {
    const uint i = sg_first + k;
    const @T@ value = @call@;
    @stem@_add(&a, &b, &notes, value);
  }
  for (uint reach = @size@u / 2u; reach > 0u; reach /= 2u) {
    if (item >= reach && item < 2u * reach) {
      group_a[item] = a;
      group_b[item] = b;
      group_notes[item] = notes;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < reach) {
      @stem@_merge(&a, &b, group_a[item + reach], group_b[item + reach]);
      notes = sg_r_merge_notes(notes, group_notes[item + reach]);
    }
  }
  if (item == 0u) {
    output[3u * state] = sg_r_word_@T@(a);
    output[3u * state + 1u] = sg_r_word_@T@(b);
    output[3u * state + 2u] = sg_r_word_int(notes);
  }
}
)";

// A sum of reals first hurries: it adds without looking. Only if that gives no finite number is it
// done again with care, which tells NA, NaN and the infinities apart.
constexpr const char* hurried_tile_template = R"(    real high = a;
    real low = b;
@additions@    if (sg_is_finite(high)) {
      a = high;
      b = low;
      continue;
    }
#pragma unroll 1
    for (uint k = i; k < i + @tile@u; k += @size@u) {
      const real value = @again@;
      sg_r_sum_real_add(&a, &b, &notes, value);
    }
)";

constexpr const char* lanes_template = R"(  const uint share = (total - 1u) / sg_parts + 1u;
  const uint begin = sg_first + (part * share < total ? part * share : total);
  const uint end = count - begin < share ? count : begin + share;
  @T@ a[@lanes@];
  @T@ b[@lanes@];
  int lane_notes[@lanes@];
@passes@  output[3u * state] = sg_r_word_@T@(a[0]);
  output[3u * state + 1u] = sg_r_word_@T@(b[0]);
  output[3u * state + 2u] = sg_r_word_int(lane_notes[0]);
}
)";

// The lanes are independent, so the inner loop is elementwise and vectorises.
constexpr const char* pass_template = R"(  for (uint lane = 0u; lane < @lanes@u; ++lane) {
    a[lane] = @a@;
    b[lane] = @b@;
    lane_notes[lane] = 0;
  }
  for (uint i = begin, width = 0u; i < end; i += width) {
    width = end - i < @lanes@u ? end - i : @lanes@u;
    for (uint lane = 0u; lane < width; ++lane) {
      @T@ lane_a = a[lane];
      @T@ lane_b = b[lane];
      int notes = lane_notes[lane];
      const @T@ value = @lane_call@;
      @add@;
      a[lane] = lane_a;
      b[lane] = lane_b;
      lane_notes[lane] = notes;
    }
  }
  for (uint lane = 1u; lane < @lanes@u; ++lane) {
    @stem@_merge(&a[0], &b[0], a[lane], b[lane]);
    lane_notes[0] = sg_r_merge_notes(lane_notes[0], lane_notes[lane]);
  }
)";

std::string filled(const std::string& pattern, const Blanks& blanks) {
  std::string text;
  std::size_t done = 0;
  for (std::size_t at = pattern.find('@'); at != std::string::npos; at = pattern.find('@', done)) {
    const std::size_t end = pattern.find('@', at + 1);
    text.append(pattern, done, at - done).append(blanks.at(pattern.substr(at + 1, end - at - 1)));
    done = end + 1;
  }
  return text.append(pattern, done);
}

class Writer {
 public:
  Writer(const Function& function, Precision precision, bool can_hurry = false)
      : element(write_element(function, precision, can_hurry)), function_(function) {
    blanks = {{"element", element.definition},
              {"name", "r_" + plain_name(function.name)},
              {"T", c_type(element.type)},
              {"hoisted", ""},
              {"parameters", ""},
              {"call", call("i", "@x@[i]")}};
    if (element.random) {
      add_parameter("const unsigned int sg_origin_low, const unsigned int sg_origin_high");
    }
  }

  void add_parameter(const std::string& text) { blanks["parameters"] += ",\n    " + text; }

  void add_inputs() {
    for (std::size_t i = 0; i < function_.inputs.size(); ++i) {
      const Input& input = function_.inputs[i];
      const Blanks own = {{"T", c_type(input.type)}, {"x", element.names[i]}};
      if (input.role == Role::set) {
        add_parameter(filled("__global const @T@* @x@sets", own));
        blanks["hoisted"] += filled("  const @T@ @x@ = @x@sets[state % sg_sets];\n", own);
      } else {
        const bool vector = input.role == Role::vector;
        add_parameter(filled(vector ? "__global const @T@* @x@" : "const @T@ @x@", own));
      }
    }
    blanks["hoisted"] += element.hoisted;
  }

  // The vector input that the element's `argument` is, if any.
  const Input* vector_input(const std::string& argument) const {
    const auto found = std::find(element.names.begin(), element.names.end(), argument);
    if (found == element.names.end()) return nullptr;
    const Input& input = function_.inputs[static_cast<std::size_t>(found - element.names.begin())];
    return input.role == Role::vector ? &input : nullptr;
  }

  // `read` gives the value of the vector @x@ at `index`.
  std::string call(const std::string& index, const std::string& read, bool careful = true) const {
    std::string text = "element(";
    for (const std::string& argument : element.arguments) {
      text += argument == "index"                 ? "(uint)(" + index + ")"
              : argument == "careful"             ? std::string(careful ? "1" : "0")
              : vector_input(argument) != nullptr ? filled(read, {{"x", argument}})
                                                  : argument;
      text += ", ";
    }
    return text + "&notes)";
  }

  Emitted finish(const std::string& pattern) const {
    return {blanks.at("name"), filled(pattern, blanks),      element.type,
            element.cost,      element.cost > long_function, element.cost >= loop_cost};
  }

  const Element element;
  Blanks blanks;

 private:
  const Function& function_;
};

// `pattern`, once for each vector input.
std::string for_each_vector(const Writer& writer, const std::string& pattern, Blanks blanks) {
  std::string text;
  for (const std::string& argument : writer.element.arguments) {
    const Input* input = writer.vector_input(argument);
    if (input == nullptr) continue;
    blanks["x"] = argument;
    blanks["X"] = c_type(input->type);
    text += filled(pattern, blanks);
  }
  return text;
}

std::string tile_body(const Writer& writer, unsigned depth, bool hurries) {
  std::string loads;
  std::string sums;
  for (unsigned k = 0; k < depth; ++k) {
    Blanks own = {{"k", std::to_string(k)},
                  {"offset", std::to_string(k * group_size)},
                  {"T", writer.blanks.at("T")},
                  {"stem", writer.blanks.at("stem")}};
    loads += for_each_vector(writer, "    const @X@ @x@at@k@ = (@x@ + i)[@offset@];\n", own);
    own["call"] = writer.call("i + " + own["offset"] + "u", "@x@at" + own["k"], !hurries);
    sums += filled(hurries ? "    sg_r_two_sum(&high, &low, @call@);\n"
                           : "    @stem@_add(&a, &b, &notes, @call@);\n",
                   own);
  }
  if (!hurries) return loads + sums;
  Blanks blanks = writer.blanks;
  blanks["additions"] = sums;
  blanks["again"] = writer.call("k", "@x@[k]");
  return loads + filled(hurried_tile_template, blanks);
}

std::string lane_passes(const Writer& writer, bool hurries) {
  Blanks blanks = writer.blanks;
  blanks["lane_call"] = writer.call("i + lane", "(@x@ + i)[lane]");
  blanks["add"] = blanks["stem"] + "_add(&lane_a, &lane_b, &notes, value)";
  std::string careful = filled(pass_template, blanks);
  if (!hurries) return careful;
  blanks["lane_call"] = writer.call("i + lane", "(@x@ + i)[lane]", false);
  blanks["add"] = "sg_r_two_sum(&lane_a, &lane_b, value)";
  return filled(pass_template, blanks) + "  if (!sg_is_finite(a[0])) {\n" + careful + "  }\n";
}

// As many loads as keep memory busy.
unsigned tile_depth(const Element& element, Precision precision) {
  if (element.cost > long_function) return 1;
  if (element.cost > 30) return 4;
  return precision == Precision::f32 ? 16 : 8;
}

std::string map_loop(const Writer& writer) {
  Blanks own = writer.blanks;
  own["loop"] = filled(plain_loop, own);
  const bool is_long = writer.element.cost > long_function;
  if (writer.element.random && !is_long) {
    // Past the end the last element's inputs are used again, so that they can add no note.
    own["partner_call"] = writer.call("i | 32u", "@x@[min(i + 32u, count - 1u)]");
    return filled(paired_loop, own);
  }
  own["first_loads"] = for_each_vector(writer, first_load, own);
  if (own["first_loads"].empty()) return own["loop"];
  if (is_long) {
    own["next_loads"] = for_each_vector(writer, next_load, own);
    own["prefetched_call"] = writer.call("i", "@x@now");
    return filled(prefetching_loop, own);
  }
  own["depth"] = std::to_string(tile_depth(writer.element, Precision::f64));
  own["tile_loads"] = for_each_vector(writer, tile_load, own);
  own["tile_call"] = writer.call("i", "@x@tile[k]");
  return filled(tiled_loop, own);
}

}  // namespace

Emitted emit_map(const Function& function, Precision precision) {
  Writer writer(function, precision);
  const unsigned notes = writer.element.notes;
  if (notes != 0) writer.add_parameter("__global int* sg_status");
  writer.add_inputs();
  const bool loops = (notes & static_cast<unsigned>(Note::loop_bound)) != 0;
  writer.blanks["first_notes"] = loops ? "sg_status[2] != 0 ? SG_R_LOOP_BOUND : 0" : "0";
  std::string& report = writer.blanks["report"];
  for (unsigned bit = 0; bit < 4; ++bit) {
    if ((notes >> bit & 1U) == 0) continue;
    report +=
        filled("  if (notes & @note@) sg_status[@bit@] = 1;\n",
               {{"note", name_of(static_cast<Note>(1U << bit))}, {"bit", std::to_string(bit)}});
  }
  writer.blanks["loop"] = map_loop(writer);
  return writer.finish(map_template);
}

Emitted emit_reduction(const Function& function, Precision precision, Reduction reduction,
                       Layout layout) {
  const bool sum = reduction == Reduction::sum;
  Writer writer(function, precision, sum);
  writer.add_inputs();
  Blanks& blanks = writer.blanks;
  const bool real = writer.element.type == Type::real;
  const bool hurries = sum && real && writer.element.cost <= long_function;
  const std::string zero = real ? real_literal(0, precision) : "0";
  const std::string greatest = real ? "SG_INF" : "SG_R_INT_MAX";
  blanks["stem"] = (sum ? "sg_r_sum_" : "sg_r_range_") + blanks["T"];
  blanks["a"] = sum ? zero : greatest;
  blanks["b"] = sum ? zero : "-" + greatest;
  blanks["word"] = precision == Precision::f32 ? "uint" : "ulong";
  if (layout == Layout::lanes) {
    blanks["state"] = "get_global_id(0)";
    blanks["lanes"] = writer.element.cost > 500 ? "1" : "64";
    blanks["passes"] = lane_passes(writer, hurries);
    return writer.finish(std::string(reduction_head) + lanes_template);
  }
  const unsigned depth = tile_depth(writer.element, precision);
  blanks["state"] = "get_group_id(0)";
  blanks["size"] = std::to_string(group_size);
  blanks["tile"] = std::to_string(depth * group_size);
  blanks["tile_body"] = tile_body(writer, depth, hurries);
  return writer.finish(std::string(reduction_head) + groups_template);
}

}  // namespace strictgpu::expression
