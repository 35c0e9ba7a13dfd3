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

inline constexpr unsigned max_constants = 256;
inline constexpr unsigned max_instructions = 1024;  ///< with the end marker
inline constexpr unsigned max_registers = 64;

/// Registers are numbered from 1.
inline constexpr unsigned no_register = 0;

/// Flags for a binary operation, which without them is `accumulator OP register`.
enum Form : unsigned { with_constant = 1, reversed = 2 };

FORCELINK_SHARED constexpr unsigned code_of(Operation operation, unsigned form = 0) {
  return static_cast<unsigned>(operation) << 2 | form;
}

/// Loads the accumulator from a register, applies an operation to it, and stores it in a register. The load
/// and the store are optional. At Operation::end, the accumulator is force_over_r and the operand is the
/// register of the energy, if there is one.
struct Instruction {
  uint32_t bits;

  static FORCELINK_SHARED constexpr Instruction make(unsigned load, unsigned code, unsigned operand,
                                                     unsigned store) {
    return {code | load << 8 | store << 16 | operand << 24};
  }

  [[nodiscard]] FORCELINK_SHARED constexpr unsigned code() const { return bits & 255; }
  [[nodiscard]] FORCELINK_SHARED constexpr Operation operation() const { return Operation(code() >> 2); }
  [[nodiscard]] FORCELINK_SHARED constexpr unsigned load() const { return bits >> 8 & 255; }
  [[nodiscard]] FORCELINK_SHARED constexpr unsigned store() const { return bits >> 16 & 255; }
  [[nodiscard]] FORCELINK_SHARED constexpr unsigned operand() const { return bits >> 24; }
};

static_assert(code_of(Operation::end) < 256 && max_constants <= 256 && max_registers < 256);

/// One value for each pair, aligned for the widest loads.
template <class Real, int width> struct alignas(width * sizeof(Real) % 64 == 0 ? 64 : 16) Row {
  Real at[width];
};

template <Operation operation, class Real, int width>
FORCELINK_SHARED void apply_to_row(Row<Real, width>& a, const Row<Real, width>& b) {
  FORCELINK_EACH_PAIR a.at[k] = apply<operation>(a.at[k], b.at[k]);
}

/// Any binary operation in any form. Fetching the operand apart from the operation keeps the code small.
template <class Real, int width, class Constant>
FORCELINK_SHARED void run_binary(Instruction instruction, Row<Real, width>& value,
                                 const Row<Real, width>* registers, Constant&& constant) {
  Row<Real, width> other;
  if (instruction.code() & with_constant) {
    FORCELINK_EACH_PAIR other.at[k] = constant(static_cast<int>(instruction.operand()), k);
  } else {
    FORCELINK_EACH_PAIR other.at[k] = registers[instruction.operand()].at[k];
  }
  if (instruction.code() & reversed) {
    FORCELINK_EACH_PAIR {
      const Real first = other.at[k];
      other.at[k] = value.at[k];
      value.at[k] = first;
    }
  }
  switch (instruction.operation()) {
#define FORCELINK_CASE(name) \
  case Operation::name:      \
    return apply_to_row<Operation::name>(value, other);
    FORCELINK_BINARY_OPERATIONS(FORCELINK_CASE)
#undef FORCELINK_CASE
    default:
      return;
  }
}

/// Evaluates `width` pairs, decoding each instruction once. `input(slot, k)` is an input of the ABI for pair
/// k, and `constant(index, k)` a constant of its law. The energy is 0 if the program has none.
template <class Real, int width, class Input, class Constant>
FORCELINK_SHARED void run(const Instruction* program, Input&& input, Constant&& constant, Real* energy,
                          Real* force_over_r) {
  Row<Real, width> registers[max_registers + 1];
  Row<Real, width> value{};
  for (;; ++program) {
    const Instruction instruction = *program;
    const auto operand = static_cast<int>(instruction.operand());
    if (instruction.load() != no_register) {
      FORCELINK_EACH_PAIR value.at[k] = registers[instruction.load()].at[k];
    }

#define FORCELINK_CASE(name, form, ...)            \
  case code_of(Operation::name, form):             \
    FORCELINK_EACH_PAIR value.at[k] = __VA_ARGS__; \
    break;
#define FORCELINK_BINARY_CASE(name, form, a, b) FORCELINK_CASE(name, form, apply<Operation::name, Real>(a, b))
#define FORCELINK_UNARY_CASE(name) FORCELINK_CASE(name, 0, apply<Operation::name>(value.at[k]))
#define FORCELINK_INPUT_CASE(name) \
  FORCELINK_CASE(name, 0, read_input<Operation::name>([&](int slot) { return input(slot, k); }))
    switch (instruction.code()) {
      FORCELINK_BINARY_CASE(multiply, 0, value.at[k], registers[operand].at[k])
      FORCELINK_BINARY_CASE(multiply, with_constant, value.at[k], constant(operand, k))
      FORCELINK_BINARY_CASE(add, 0, value.at[k], registers[operand].at[k])
      FORCELINK_BINARY_CASE(add, with_constant, value.at[k], constant(operand, k))
      FORCELINK_BINARY_CASE(subtract, 0, value.at[k], registers[operand].at[k])
      FORCELINK_BINARY_CASE(subtract, reversed, registers[operand].at[k], value.at[k])
      FORCELINK_BINARY_CASE(subtract, reversed | with_constant, constant(operand, k), value.at[k])
      FORCELINK_UNARY_OPERATIONS(FORCELINK_UNARY_CASE)
      FORCELINK_INPUT_OPERATIONS(FORCELINK_INPUT_CASE)
      FORCELINK_CASE(constant, 0, constant(operand, k))
      case code_of(Operation::end):
        FORCELINK_EACH_PAIR force_over_r[k] = value.at[k];
        FORCELINK_EACH_PAIR energy[k] = operand == no_register ? Real(0) : registers[operand].at[k];
        return;
      default:
        run_binary(instruction, value, registers, constant);
    }
#undef FORCELINK_INPUT_CASE
#undef FORCELINK_UNARY_CASE
#undef FORCELINK_BINARY_CASE
#undef FORCELINK_CASE

    if (instruction.store() != no_register) {
      FORCELINK_EACH_PAIR registers[instruction.store()].at[k] = value.at[k];
    }
  }
}

}  // namespace forcelink::bytecode

#undef FORCELINK_EACH_PAIR
