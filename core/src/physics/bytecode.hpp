// The interpreter of formulas, for both devices.
//
// It is an accumulator machine. A GPU cannot index its registers, so the machine's own registers live in
// local memory; the accumulator does not, and most results go straight from it into the next instruction.
#pragma once

#include "physics/operations.hpp"

// Goes before a statement that is run for each pair k. g++ does not vectorise a loop that it has unrolled.
#if defined(__CUDA_ARCH__)
#define FORCELINK_EACH_PAIR _Pragma("unroll") for (int k = 0; k < width; ++k)
#elif defined(__clang__) || defined(__CUDACC__)
#define FORCELINK_EACH_PAIR for (int k = 0; k < width; ++k)
#else
#define FORCELINK_EACH_PAIR _Pragma("GCC ivdep") _Pragma("GCC unroll 1") for (int k = 0; k < width; ++k)
#endif

namespace forcelink::bytecode {

inline constexpr unsigned max_constants = 255;
inline constexpr unsigned max_instructions = 512;  ///< with the end marker
inline constexpr unsigned max_registers = 64;

/// A program starts with r squared and 1/r in these registers, and with 1/r in the accumulator. That of an
/// angle ignores them.
inline constexpr unsigned r_squared_register = 1, inverse_r_register = 2;

/// Flags for a binary operation, which without them is `accumulator OP register`.
enum Form : unsigned { with_constant = 1, reversed = 2 };

FORCELINK_SHARED constexpr unsigned code_of(Operation operation, unsigned form = 0) {
  return static_cast<unsigned>(operation) << 2 | form;
}

/// What one instruction can do to the accumulator, in the order that it happens. A field that is 0 is
/// skipped, so registers and constants are numbered from 1. On a GPU, skipping a field takes 2 to 9 machine
/// instructions and dispatching on a code takes about 25, which is why the commonest operations have fields
/// of their own.
enum class Field : unsigned {
  load,     ///< from this register
  code,     ///< of any operation. At Operation::end, the accumulator is force_over_r.
  operand,  ///< of that operation. At Operation::end, the register of the energy, if there is one.
  square,   ///< a flag
  times_register,
  times_constant,
  plus_constant,
  plus_register,
  store  ///< in this register
};

struct Instruction {
  uint64_t bits;

  [[nodiscard]] FORCELINK_SHARED constexpr bool has(Field field) const {
    return (word(field) & mask(field) << shift(field) % 32) != 0;
  }
  FORCELINK_SHARED constexpr unsigned operator[](Field field) const {
    return word(field) >> shift(field) % 32 & mask(field);
  }

  /// The field must still be 0.
  FORCELINK_SHARED constexpr void set(Field field, unsigned value) {
    bits |= uint64_t{value} << shift(field);
  }

 private:
  // Each field has a byte, but for `square`, which is the top bit of the byte of `store`.
  static FORCELINK_SHARED constexpr unsigned shift(Field field) {
    if (field == Field::square) return 63;
    return 8 * (static_cast<unsigned>(field) - (field > Field::square ? 1 : 0));
  }
  static FORCELINK_SHARED constexpr unsigned mask(Field field) {
    return field == Field::square ? 1 : field == Field::store ? 127 : 255;
  }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t word(Field field) const {
    return static_cast<uint32_t>(shift(field) < 32 ? bits : bits >> 32);
  }
};

static_assert(code_of(Operation::end) < 256 && max_constants < 256 && max_registers < 128);
static_assert(code_of(Operation::multiply) == 0,
              "The code that means none must be one that a field replaces");

/// One value for each pair, aligned for the widest loads.
template <class Real, int width> struct alignas(width * sizeof(Real) % 64 == 0 ? 64 : 16) Row {
  Real at[width];
};

/// The state of a program as it runs for `width` pairs.
template <class Real, int width, class Input, class Constant> struct Machine {
  using Values = Row<Real, width>;

  Input& input;
  Constant& constant;
  Values* registers;
  Values value{};  ///< the accumulator

  [[nodiscard]] FORCELINK_SHARED Real constant_at(unsigned number, int k) const {
    return constant(static_cast<int>(number) - 1, k);
  }

  template <Operation operation> FORCELINK_SHARED void combine(const Values& other) {
    FORCELINK_EACH_PAIR value.at[k] = apply<operation>(value.at[k], other.at[k]);
  }

  template <Operation operation> FORCELINK_SHARED void combine_constant(unsigned number) {
    FORCELINK_EACH_PAIR value.at[k] = apply<operation>(value.at[k], constant_at(number, k));
  }

  template <Operation operation> FORCELINK_SHARED void transform() {
    FORCELINK_EACH_PAIR value.at[k] = apply<operation>(value.at[k]);
  }

  template <Operation operation> FORCELINK_SHARED void read() {
    FORCELINK_EACH_PAIR value.at[k] = read_input<operation>([&](int slot) { return input(slot, k); });
  }

#ifndef __CUDACC__
  /// On a CPU a small whole power is much quicker by multiplication. Each pair's result follows from its own
  /// exponent alone, so both sides of a pair agree.
  void raise_to(const Values& exponents) {
    constexpr int not_whole = 64, negative = 128;  // flags, above the bits of an exponent
    Row<int, width> codes;
    int in_any = 0, in_all = -1;
    FORCELINK_EACH_PAIR {
      const Real n = exponents.at[k], size = ::fabs(n);
      const int whole = int(size < not_whole ? size : 0);
      codes.at[k] = Real(whole) == size ? whole | (n < 0 ? negative : 0) : not_whole;
      in_any |= codes.at[k];
      in_all &= codes.at[k];
    }
    Values square = value;
    if ((in_any & not_whole) != 0) combine<Operation::pow>(exponents);
    if ((in_all & not_whole) != 0) return;
    FORCELINK_EACH_PAIR value.at[k] = codes.at[k] == not_whole ? value.at[k]
                                      : (codes.at[k] & 1) != 0 ? square.at[k]
                                                               : 1;
    for (int bit = 2; bit <= in_any % not_whole; bit *= 2) {
      FORCELINK_EACH_PAIR {
        square.at[k] *= square.at[k];
        value.at[k] *= (codes.at[k] & bit) != 0 ? square.at[k] : 1;
      }
    }
    if ((in_any & negative) == 0) return;
    FORCELINK_EACH_PAIR value.at[k] = (codes.at[k] & negative) != 0 ? 1 / value.at[k] : value.at[k];
  }
#endif

  /// Fetching the operand apart from the operation keeps the code small.
  FORCELINK_SHARED void run_binary(Operation operation, unsigned form, unsigned operand) {
    Values other;
    if (form & with_constant) {
      FORCELINK_EACH_PAIR other.at[k] = constant_at(operand, k);
    } else {
      FORCELINK_EACH_PAIR other.at[k] = registers[operand].at[k];
    }
    if (form & reversed) {
      FORCELINK_EACH_PAIR {
        const Real first = other.at[k];
        other.at[k] = value.at[k];
        value.at[k] = first;
      }
    }
#ifndef __CUDACC__
    if (operation == Operation::pow) return raise_to(other);
#endif
#define FORCELINK_CASE(name) \
  case Operation::name:      \
    return combine<Operation::name>(other);
    switch (operation) {
      FORCELINK_BINARY_OPERATIONS(FORCELINK_CASE)
      default:
        return;
    }
#undef FORCELINK_CASE
  }

  FORCELINK_SHARED void run_code(unsigned code, unsigned operand) {
    const auto operation = static_cast<Operation>(code >> 2);
    if (operand_count(operation) == 2) return run_binary(operation, code, operand);
#define FORCELINK_UNARY_CASE(name) \
  case Operation::name:            \
    return transform<Operation::name>();
#define FORCELINK_INPUT_CASE(name) \
  case Operation::name:            \
    return read<Operation::name>();
    switch (operation) {
      FORCELINK_UNARY_OPERATIONS(FORCELINK_UNARY_CASE)
      FORCELINK_INPUT_OPERATIONS(FORCELINK_INPUT_CASE)
      default:
        FORCELINK_EACH_PAIR value.at[k] = constant_at(operand, k);
    }
#undef FORCELINK_INPUT_CASE
#undef FORCELINK_UNARY_CASE
  }

  FORCELINK_SHARED void store(unsigned number) { FORCELINK_EACH_PAIR registers[number].at[k] = value.at[k]; }

  FORCELINK_SHARED void start() {
    read<Operation::r_squared>();
    store(r_squared_register);
    transform<Operation::rsqrt>();
    store(inverse_r_register);
  }

  /// False at the end marker.
  FORCELINK_SHARED bool execute(Instruction now) {
    if (now.has(Field::load)) {
      FORCELINK_EACH_PAIR value.at[k] = registers[now[Field::load]].at[k];
    }
    if (now.has(Field::code)) {
      if (now[Field::code] == code_of(Operation::end)) return false;
      run_code(now[Field::code], now[Field::operand]);
    }
    if (now.has(Field::square)) transform<Operation::square>();
    if (now.has(Field::times_register)) combine<Operation::multiply>(registers[now[Field::times_register]]);
    if (now.has(Field::times_constant)) combine_constant<Operation::multiply>(now[Field::times_constant]);
    if (now.has(Field::plus_constant)) combine_constant<Operation::add>(now[Field::plus_constant]);
    if (now.has(Field::plus_register)) combine<Operation::add>(registers[now[Field::plus_register]]);
    if (now.has(Field::store)) store(now[Field::store]);
    return true;
  }
};

/// Evaluates `width` pairs, decoding each instruction once. `input(slot, k)` is an input of the ABI for pair
/// k, and `constant(index, k)` a constant of its potential. The energy is 0 if the program has none.
template <class Real, int width, class Input, class Constant>
FORCELINK_SHARED void run(const Instruction* program, Input&& input, Constant&& constant, Real* energy,
                          Real* force_over_r) {
  Row<Real, width> registers[max_registers + 1];
  Machine<Real, width, Input, Constant> machine{input, constant, registers};
  machine.start();
  Instruction now = *program;
  while (machine.execute(now)) now = *++program;

  const unsigned energy_register = now[Field::operand];
  FORCELINK_EACH_PAIR force_over_r[k] = machine.value.at[k];
  FORCELINK_EACH_PAIR energy[k] = energy_register == 0 ? Real(0) : registers[energy_register].at[k];
}

}  // namespace forcelink::bytecode

#undef FORCELINK_EACH_PAIR
