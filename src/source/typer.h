// The inside of follow_types(): statements are in typing.cpp, expressions in
// typing_expressions.cpp, calls in typing_calls.cpp, what the author meant in typing_intent.cpp,
// and what becomes of constants in typing_fates.cpp.
#pragma once

#include <optional>
#include <vector>

#include "source/typing.h"

namespace strictgpu::source {

bool fits_float(std::optional<double> x);

class Typer {
 public:
  Typer(const Unit& unit, Numbers& numbers, Notes& notes)
      : unit_(unit),
        numbers_(numbers),
        notes_(notes),
        declarations_(unit),
        other_(unit.precision == Precision::f32 ? Type::Kind::f64 : Type::Kind::f32) {}

  void read(const Item& item, Index index, bool wanted);

 private:
  struct Typed {
    Type type;
    Index begin = 0;
    Index end = 0;
    Index lone = kNone;  // the literal or constant, if that is all but for signs and brackets
    std::optional<double> constant;
    // The integer divisions that it rests on, as a list through `quotients_`.
    Index first_quotient = kNone;
    Index last_quotient = kNone;
    bool counts = false;  // an integer variable was made a double on the way
    // It is a double only for a constant factor, such as pi: floats would do as well.
    bool scales = false;
    double factor = 1;  // of a product that is no constant: that of its constants
  };
  struct Quotient {
    Division division;
    Index next = kNone;
  };

  static Type type_of(Type::Kind kind);
  static Type common_type(const Type& a, const Type& b);

  const Word& word() const { return unit_.words[at_ < end_ ? at_ : unit_.size]; }
  bool accept(std::string_view punctuator);
  void descend();
  void excuse(Index begin, Index end);

  void statements(Index begin, Index end);
  void statement();
  Index end_of_loop(Index open) const;
  void declaration();
  Specifiers specifiers();
  void function(const Declarator& declared, Index body, bool widens_buffers);
  bool reads_pixel() const;
  void initializer(const Type& type);

  Typed expression();
  Typed assignment();
  Typed binary(int lowest);
  Typed unary();
  Typed prefixed();
  Typed primary();
  Typed literal();
  Typed name();
  Typed postfix(Typed value);
  std::vector<Typed> bracketed();
  std::optional<Type> cast_type();
  Typed cast(const Type& type);
  Typed converted(const Type& type, const std::vector<Typed>& operands);
  Typed call(Index function, const std::vector<Typed>& arguments);
  Typed overloaded_call(Index function, const std::vector<Typed>& arguments);
  Typed operate(Index sign, const Typed& left, const Typed& right);
  Typed merge(const Typed& left, const Typed& right);

  // It is not plain in `a += value`.
  void store(const Typed& value, const Type& target, bool is_plain = true);
  void feed(const Typed& value, bool constants_only = false);
  void blame(const Type& type);
  void join_quotients(Typed& to, const Typed& from);

  void seal(Index begin, Index end, Fate fate);
  void seal_comparison(Index sign, const Typed& left, const Typed& right);

  void keep(Index begin, Index end);
  bool is_chosen(const Type& type) const;
  bool is_chosen(const Typed& value) const;
  void carry_intent(Typed& result, const Typed& operand, Index begin);
  void choose(Typed& value, Index begin);
  void weigh_arithmetic(const Word& sign, const Typed& left, const Typed& right, Typed& result);
  void keep_if_stored(const Typed& value, const Type& target);
  void keep_if_cast(const Typed& operand, const Type& target);
  void weigh_call(Index function, const std::vector<Typed>& arguments, Typed& result);
  bool read_instance(Index name, Typed& value);

  const Unit& unit_;
  Numbers& numbers_;
  Notes& notes_;
  Declarations declarations_;
  Type::Kind other_;         // the precision that is not being judged
  std::uint8_t chosen_ = 0;  // the bits of Type::holds that may stand for it in this item
  std::vector<Quotient> quotients_;
  Index at_ = 0;
  Index end_ = 0;
  Index item_ = 0;
  bool wanted_ = false;
  bool widens_buffers_ = false;  // this is a kernel with a double output
  Type result_;                  // of the function being read
  std::size_t depth_ = 0;
};

}  // namespace strictgpu::source
