// A field's formula in the form that the CPU runs. Bytecode has one result beside the energy, but a field has
// three, which share most of their work.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <forcelink/abi.h>

#include "physics/operations.hpp"

namespace forcelink::formula {

struct Potential;

/// Each step computes one value, which later steps name by the step's index.
struct FieldProgram {
  static constexpr std::size_t max_steps = 4096;

  struct Step {
    bytecode::Operation operation;
    /// Earlier steps, as many as the operation has operands. For an input, `a` is its slot, and for a
    /// constant its index in the potential.
    std::uint32_t a = 0, b = 0;
  };

  std::vector<Step> steps;
  std::array<std::uint32_t, FORCELINK_FIELD_OUTPUTS> outputs{};  ///< the step that gives each slot
};

/// The potential must have an energy. Without `with_energy`, the program gives only the force.
FieldProgram write_field_program(const Potential& potential, bool with_energy);

}  // namespace forcelink::formula
