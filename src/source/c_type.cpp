#include "source/c_type.h"

#include <algorithm>
#include <array>
#include <utility>

#include "source/vocabulary.h"

namespace strictgpu::source {
namespace {

using Kind = CType::Kind;

std::size_t rounded_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

CType encoded(const char* name, ScalarType stored, Encoding encoding) {
  CType type = scalar_type(stored);
  type.name = name;
  type.encoding = encoding;
  return type;
}

// OpenCL aligns a vector to its size, and gives three lanes the room of four. CUDA packs three.
CType vector_of(CType lane, std::size_t lanes, Dialect dialect) {
  lane.kind = Kind::vector;
  lane.name += std::to_string(lanes);
  lane.count = lanes;
  if (dialect == Dialect::opencl) {
    lane.alignment = lane.size *= lanes == 3 ? 4 : lanes;
  } else {
    lane.size *= lanes;
    if (lanes != 3) lane.alignment = std::min<std::size_t>(lane.size, 16);
  }
  return lane;
}

// One kernel seeds these and others draw from them, so R only has to carry their bytes.
std::optional<CType> curand_state(std::string_view name) {
  if (name.size() > 2 && name.substr(name.size() - 2) == "_t") name.remove_suffix(2);
  CType state = scalar_type(ScalarType::u8);
  state.kind = Kind::bytes;
  state.name = "struct " + std::string(name);
  state.size = name == "curandState" || name == "curandStateXORWOW" || name == "curandStateMRG32k3a"
                   ? 48
               : name == "curandStatePhilox4_32_10" ? 64
                                                    : 0;
  return state.size == 0 ? std::nullopt : std::optional(state);
}

std::optional<CType> cuda_type(std::string_view name) {
  constexpr Dialect cuda = Dialect::cuda;
  if (name == "cuComplex" || name == "cuFloatComplex" || name == "cufftComplex")
    return builtin_type("float2", cuda);
  if (name == "cuDoubleComplex" || name == "cufftDoubleComplex")
    return builtin_type("double2", cuda);
  if (name == "cufftReal") return scalar_type(ScalarType::f32);
  if (name == "cufftDoubleReal") return scalar_type(ScalarType::f64);
  if (name == "clock_t") return scalar_type(sizeof(long) == 4 ? ScalarType::i32 : ScalarType::i64);
  if (name == "true_type" || name == "false_type" || name == "bool_constant" ||
      name == "integral_constant") {
    CType empty;
    empty.kind = Kind::record;
    empty.name = "struct " + std::string(name);
    empty.size = 1;
    return empty;
  }
  if (std::optional<CType> state = curand_state(name)) return state;
  if (name == "dim3") return builtin_type("uint3", cuda);
  if (name == "cudaTextureObject_t" || name == "cudaSurfaceObject_t") {
    return refused_type("strictgpu has no textures or surfaces");
  }
  const bool has_lanes = name.back() >= '1' && name.back() <= '4';
  const std::string_view stem = name.substr(0, name.size() - (has_lanes ? 1 : 0));
  std::optional<CType> lane;
  if (stem == "half" || stem == "__half") lane = encoded("half", ScalarType::u16, Encoding::half);
  if (stem == "nv_bfloat16" || stem == "__nv_bfloat16") {
    lane = encoded("bfloat16", ScalarType::u16, Encoding::bfloat16);
  }
  if (!has_lanes) return lane;
  for (std::uint8_t i = 0; i <= static_cast<std::uint8_t>(ScalarType::f64); ++i) {
    if (stem == name_of(static_cast<ScalarType>(i))) lane = scalar_type(static_cast<ScalarType>(i));
  }
  // CUDA's long is the host's, which has 32 bits on Windows.
  if (sizeof(long) == 4 && stem == "long") lane = scalar_type(ScalarType::i32);
  if (sizeof(long) == 4 && stem == "ulong") lane = scalar_type(ScalarType::u32);
  if (stem == "longlong") lane = scalar_type(ScalarType::i64);
  if (stem == "ulonglong") lane = scalar_type(ScalarType::u64);
  if (!lane) return lane;
  return vector_of(*lane, static_cast<std::size_t>(name.back() - '0'), cuda);
}

std::string problem_of(const Declared& member, const std::string& record) {
  const CType* type = member.type;
  while (type->kind == Kind::array && type->problem.empty()) type = type->inner;
  const std::string subject =
      (member.name.empty() ? "a member" : "the member `" + member.name + "`") + " of " + record;
  if (type->kind == Kind::pointer) return subject + " is a pointer";
  if (type->kind == Kind::bytes)
    return subject + " is " + type->name + ", which has no members in R";
  const std::string& problem = type->problem.empty() ? member.packing.problem : type->problem;
  return problem.empty() ? problem : problem + ", in " + subject;
}

void add_fields(const CType& type, Field field, std::vector<Field>& fields) {
  const auto repeat = [&](std::size_t step) {
    std::vector<std::size_t> offsets;
    for (const std::size_t first : field.offsets) {
      for (std::size_t i = 0; i < type.count; ++i) offsets.push_back(first + i * step);
    }
    field.offsets = std::move(offsets);
  };
  if (type.kind == Kind::array) {
    repeat(type.inner->size);
    add_fields(*type.inner, std::move(field), fields);
  } else if (type.kind == Kind::record) {
    for (const Member& member : type.members) {
      Field inner = field;
      inner.path.push_back(member.name);
      for (std::size_t& offset : inner.offsets) offset += member.offset;
      add_fields(*member.type, std::move(inner), fields);
    }
  } else {
    repeat(size_of(type.scalar));
    field.type = type.scalar;
    field.encoding = type.encoding;
    fields.push_back(std::move(field));
  }
}

}  // namespace

CType scalar_type(ScalarType scalar) {
  CType type;
  type.kind = Kind::scalar;
  type.name = name_of(scalar);
  type.scalar = scalar;
  type.size = type.alignment = size_of(scalar);
  return type;
}

CType refused_type(std::string problem) {
  CType type;
  type.kind = Kind::record;
  type.problem = std::move(problem);
  return type;
}

std::optional<CType> builtin_type(std::string_view name, Dialect dialect) {
  if (dialect == Dialect::cuda) {
    if (std::optional<CType> type = cuda_type(name)) return type;
  }
  if (name == "bool") return encoded("bool", ScalarType::u8, Encoding::boolean);
  const Meaning& meaning = meaning_of(name, dialect);
  if (meaning.role != Role::type) return std::nullopt;
  const Type& known = meaning.type;
  if (known.kind == Type::Kind::record) {
    return refused_type(meaning.need == &Needs::images ? "strictgpu has no images or samplers"
                                                       : "only a driver can make one");
  }
  CType type = known.kind == Type::Kind::f16 ? encoded("half", ScalarType::u16, Encoding::half)
                                             : scalar_type(known.scalar);
  if (known.kind == Type::Kind::nothing) {
    type = scalar_type(ScalarType::u8);
    type.kind = Kind::bytes;
    type.name = "void";
  }
  return known.lanes > 1 ? vector_of(type, known.lanes, dialect) : type;
}

CType array_of(const CType& element, std::size_t count) {
  CType type;
  type.kind = Kind::array;
  type.inner = &element;
  type.count = count;
  type.alignment = element.alignment;
  type.weight = element.weight + 1;
  if (count > kLargestType / std::max<std::size_t>(element.size, 1) ||
      type.weight > kHeaviestType) {
    type.problem = "an array is larger than the limit of 16 MiB";
  } else {
    type.size = count * element.size;
  }
  return type;
}

void lay_out(CType& record, const std::vector<Declared>& members, const Packing& packing,
             Dialect dialect) {
  record.members.clear();
  record.size = 0;
  record.weight = 1;
  record.alignment = std::max<std::size_t>(packing.least, 1);
  for (const Declared& member : members) {
    record.problem = problem_of(member, record.name.empty() ? "a struct" : record.name);
    if (!record.problem.empty()) return;
    std::size_t alignment = packing.packed || member.packing.packed ? 1 : member.type->alignment;
    alignment = std::max(alignment, member.packing.least);
    if (packing.most != 0) alignment = std::min(alignment, packing.most);
    const std::size_t offset = rounded_up(record.size, alignment);
    if (member.name.empty()) {
      for (const Member& inner : member.type->members) {
        record.members.push_back({inner.name, offset + inner.offset, inner.type});
      }
    } else {
      record.members.push_back({member.name, offset, member.type});
    }
    record.size = offset + member.type->size;
    record.alignment = std::max(record.alignment, alignment);
    record.weight += member.type->weight;
    if (record.size > kLargestType || record.weight > kHeaviestType) {
      record.problem =
          "a struct is past the limit of 16 MiB or " + std::to_string(kHeaviestType) + " members";
      return;
    }
  }
  if (record.size == 0 && dialect == Dialect::cuda) record.size = 1;
  record.size = rounded_up(record.size, record.alignment);
  record.problem = record.size == 0 ? "a struct is empty" : packing.problem;
}

Layout layout_of(const CType& type) {
  using Form = Layout::Form;
  Layout layout;
  layout.form = type.kind == Kind::record   ? Form::record
                : type.kind == Kind::vector ? Form::vector
                : type.kind == Kind::bytes  ? Form::bytes
                                            : Form::scalar;
  layout.name = type.name;
  layout.size = type.size;
  Field whole;
  whole.offsets = {0};
  add_fields(type, std::move(whole), layout.fields);
  return layout;
}

}  // namespace strictgpu::source
