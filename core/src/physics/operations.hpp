// What each operation of a formula means, for constants on the host, for bytecode and for fused code alike.
#pragma once

#include "physics/portable.hpp"

// Each list calls X(name) for its operations. Those with one operand share a name with their C function.
// clang-format off
#define FORCELINK_BINARY_OPERATIONS(X) \
  X(multiply) X(add) X(subtract) X(divide) X(pow) X(min) X(max) \
  X(less) X(less_equal) X(equal) X(not_equal) X(when) X(unless)
#define FORCELINK_LIBRARY_OPERATIONS(X) \
  X(sqrt) X(exp) X(log) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc)
#define FORCELINK_UNARY_OPERATIONS(X) X(square) X(rsqrt) X(abs) FORCELINK_LIBRARY_OPERATIONS(X)
#define FORCELINK_INPUT_OPERATIONS(X) X(r_squared) X(r_times_dv) X(charge_i) X(charge_j) X(noise) X(time) X(angle) \
  X(first_i) X(first_j) X(second_i) X(second_j) X(third_i) X(third_j) X(fourth_i) X(fourth_j)
// clang-format on

namespace forcelink::bytecode {

enum class Operation : unsigned char {
#define FORCELINK_ENUMERATE(name) name,
  // clang-format off
  FORCELINK_BINARY_OPERATIONS(FORCELINK_ENUMERATE)
  FORCELINK_UNARY_OPERATIONS(FORCELINK_ENUMERATE)
  FORCELINK_INPUT_OPERATIONS(FORCELINK_ENUMERATE)
  field_input,  ///< any input of a field, which is never bytecode
  constant,  ///< a value from outside: the same for every pair
  end
// clang-format on
#undef FORCELINK_ENUMERATE
};

FORCELINK_SHARED constexpr int operand_count(Operation operation) {
  return operation < Operation::square ? 2 : operation < Operation::r_squared ? 1 : 0;
}

/// The last input operations are a formula's attributes, of either particle.
inline constexpr int max_attributes = 4;

/// Its place among the listed inputs, or a negative number.
FORCELINK_SHARED constexpr int listed_slot(Operation operation) {
  return operation <= Operation::fourth_j ? int(operation) - int(Operation::first_i) : -1;
}

template <class Real> FORCELINK_SHARED bool is_nan(Real x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <Operation operation, class Real> FORCELINK_SHARED Real apply(Real a, Real b) {
  static_assert(operand_count(operation) == 2);
  if constexpr (operation == Operation::multiply) return a * b;
  if constexpr (operation == Operation::add) return a + b;
  if constexpr (operation == Operation::subtract) return a - b;
  if constexpr (operation == Operation::divide) return a / b;
  if constexpr (operation == Operation::pow && sizeof(Real) == 4) return ::powf(a, b);
  if constexpr (operation == Operation::pow && sizeof(Real) == 8) return ::pow(a, b);
  // Unlike fmin and fmax, these pass on a NaN, which the engine has to see.
  if constexpr (operation == Operation::min) return a < b || is_nan(a) ? a : b;
  if constexpr (operation == Operation::max) return a > b || is_nan(a) ? a : b;
  if constexpr (operation == Operation::less) return a < b ? Real(1) : Real(0);
  if constexpr (operation == Operation::less_equal) return a <= b ? Real(1) : Real(0);
  if constexpr (operation == Operation::equal) return a == b ? Real(1) : Real(0);
  if constexpr (operation == Operation::not_equal) return a != b ? Real(1) : Real(0);
  // `c ? x : y` is when(c, x) + unless(c, y). A product with 0 would keep the NaN of the branch not taken.
  if constexpr (operation == Operation::when) return a != 0 ? b : Real(0);
  if constexpr (operation == Operation::unless) return a != 0 ? Real(0) : b;
}

template <Operation operation, class Real> FORCELINK_SHARED Real apply(Real a) {
  static_assert(operand_count(operation) == 1);
  if constexpr (operation == Operation::square) return a * a;
#ifdef __CUDA_ARCH__
  if constexpr (operation == Operation::exp && sizeof(Real) == 4) return __expf(a);  // as the SDK's exp does
#endif
#define FORCELINK_CALL(name, function)                                                      \
  if constexpr (operation == Operation::name && sizeof(Real) == 4) return ::function##f(a); \
  if constexpr (operation == Operation::name && sizeof(Real) == 8) return ::function(a);
#define FORCELINK_CALL_NAMESAKE(name) FORCELINK_CALL(name, name)
  FORCELINK_LIBRARY_OPERATIONS(FORCELINK_CALL_NAMESAKE)
  FORCELINK_CALL(abs, fabs)
#ifdef __CUDA_ARCH__
  FORCELINK_CALL(rsqrt, rsqrt)
#else
  if constexpr (operation == Operation::rsqrt) return 1 / apply<Operation::sqrt>(a);
#endif
#undef FORCELINK_CALL_NAMESAKE
#undef FORCELINK_CALL
}

/// `at(slot)` is the ABI's input of that number. Every slot is a literal, so the inputs can stay in
/// registers.
template <Operation operation, class At> FORCELINK_SHARED auto read_input(At&& at) {
  if constexpr (operation == Operation::r_squared) return at(FORCELINK_PAIR_R_SQUARED);
  if constexpr (operation == Operation::r_times_dv) {
    return at(FORCELINK_PAIR_SEPARATION) * at(FORCELINK_PAIR_VELOCITY) +
           at(FORCELINK_PAIR_SEPARATION + 1) * at(FORCELINK_PAIR_VELOCITY + 1) +
           at(FORCELINK_PAIR_SEPARATION + 2) * at(FORCELINK_PAIR_VELOCITY + 2);
  }
  if constexpr (operation == Operation::charge_i) return at(FORCELINK_PAIR_CHARGE_I);
  if constexpr (operation == Operation::charge_j) return at(FORCELINK_PAIR_CHARGE_J);
  if constexpr (operation == Operation::noise) return at(FORCELINK_PAIR_NOISE);
  if constexpr (operation == Operation::time) return at(FORCELINK_PAIR_TIME);
  if constexpr (operation == Operation::angle) return at(FORCELINK_ANGLE);
  if constexpr (listed_slot(operation) >= 0) return at(FORCELINK_PAIR_INPUTS + listed_slot(operation));
}

}  // namespace forcelink::bytecode
