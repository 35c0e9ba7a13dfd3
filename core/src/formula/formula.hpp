// A force written as text, parsed and differentiated. This is all that the rest of the core sees of formulas.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <forcelink/abi.h>
#include <forcelink/forces.hpp>

#include "formula/field_program.hpp"
#include "formula/listed_input.hpp"
#include "formula/zeros.hpp"
#include "physics/bytecode.hpp"
#include "physics/potential_inputs.hpp"

namespace forcelink::formula {

/// The potential of a formula is an array of numbers at the run's precision: its *constants*. They are the
/// parts of the formula that are the same for every pair, worked out once, in double precision. Those of a
/// field stay in double precision.
class Compiled {
 public:
  /// Throws an ArgumentError for "energy_formula", "force_formula" or "params".
  Compiled(const Formula& text, forcelink_kind kind, const std::vector<std::string>& parameter_names);

  [[nodiscard]] Needs needs() const;
  [[nodiscard]] bool has_energy() const;

  [[nodiscard]] bool uses_cutoff() const;

  [[nodiscard]] const std::vector<ListedInput>& listed_inputs() const;

  /// Whether it is sure to be the same with the two particles swapped.
  [[nodiscard]] bool is_symmetric() const;

  /// At least 1 and at most bytecode::max_constants. `values` are in the order of the parameter names.
  [[nodiscard]] std::size_t constant_count() const;
  [[nodiscard]] std::vector<double> constants(const std::vector<double>& values, double cutoff,
                                              double dt) const;

  /// Of a pair formula, for the same arguments.
  [[nodiscard]] Zeros zeros(const std::vector<double>& values, double cutoff, double dt) const;

  /// Its instructions, for bytecode::run, at most bytecode::max_instructions. A field has none.
  [[nodiscard]] const std::vector<bytecode::Instruction>& program(bool with_energy) const;

  /// What a field has in place of bytecode.
  [[nodiscard]] const FieldProgram& field_program(bool with_energy) const;

  /// CUDA source that defines `name` as a forcelink_device_pair_f32 or _f64, or a forcelink_device_field_f64.
  /// It goes inside namespace forcelink, after "physics/bytecode.hpp", and holds no text of the formula or of
  /// a parameter's name.
  [[nodiscard]] std::string device_source(const std::string& name, int precision) const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace forcelink::formula
