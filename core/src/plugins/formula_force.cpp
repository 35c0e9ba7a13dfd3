// This comes first, so that the interpreter's calls of maths functions can be vectorised.
#include <forcelink/sdk/vector_libm.hpp>

#include "plugins/formula_force.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/kinds.hpp"
#include "plugins/instruction_set.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

template <class Real> Potential potential_of(const std::vector<double>& constants) {
  Potential potential{std::vector<std::byte>(constants.size() * sizeof(Real))};
  for (std::size_t k = 0; k < constants.size(); ++k) {
    const auto rounded = static_cast<Real>(constants[k]);
    if (std::isnormal(constants[k]) && !std::isnormal(rounded)) {
      throw ArgumentError(
          "params",
          fmt::format("a part of the formula comes to {:g}, which is out of the range of single precision: "
                      "use other units, or double precision",
                      constants[k]));
    }
    std::memcpy(&potential.bytes[k * sizeof rounded], &rounded, sizeof rounded);
  }
  return potential;
}

/// Interprets the `width` pairs from `first` on.
template <class Real, int width>
void interpret(const formula::Compiled& formula, const forcelink_batch& batch, std::size_t first) {
  const auto* potentials = static_cast<const Real*>(batch.laws);
  const auto input = [&](int slot, int k) { return static_cast<const Real*>(batch.inputs[slot])[first + k]; };
  auto* energy = static_cast<Real*>(batch.outputs[FORCELINK_PAIR_ENERGY]);
  Real unwanted[width];
  const auto run = [&](const auto& constant) {
    bytecode::run<Real, width>(formula.program(energy != nullptr).data(), input, constant,
                               energy != nullptr ? energy + first : unwanted,
                               static_cast<Real*>(batch.outputs[FORCELINK_PAIR_FORCE_OVER_R]) + first);
  };
  if (batch.law_index == nullptr) {
    run([&](int index, int /*k*/) { return potentials[index]; });
  } else {
    const auto stride = static_cast<int>(formula.constant_count());
    run([&](int index, int k) { return potentials[batch.law_index[first + k] * stride + index]; });
  }
}

template <class Real>
void interpret_all(const formula::Compiled& formula, const forcelink_batch& batch,
                   forcelink_instruction_set set) {
  constexpr int wide = 4 * FORCELINK_BATCH_MULTIPLE;
  run_with(set, [&] {
    std::size_t first = 0;
    for (; first + wide <= batch.count; first += wide) interpret<Real, wide>(formula, batch, first);
    for (; first < batch.count; first += FORCELINK_BATCH_MULTIPLE)
      interpret<Real, FORCELINK_BATCH_MULTIPLE>(formula, batch, first);
  });
}

/// One value of a field's formula for each of some particles.
using FieldValues = bytecode::Row<double, FORCELINK_BATCH_MULTIPLE>;

/// `values` holds the results of the earlier steps.
FieldValues compute_step(const formula::FieldProgram::Step& step, const FieldValues* values) {
  using bytecode::Operation;
  FieldValues result{};
  const double* const a = values[step.a].at;
  const double* const b = values[step.b].at;
#define FORCELINK_CASE(name, ...)                                   \
  case Operation::name:                                             \
    for (int k = 0; k < FORCELINK_BATCH_MULTIPLE; ++k)              \
      result.at[k] = bytecode::apply<Operation::name>(__VA_ARGS__); \
    break;
#define FORCELINK_BINARY_CASE(name) FORCELINK_CASE(name, a[k], b[k])
#define FORCELINK_UNARY_CASE(name) FORCELINK_CASE(name, a[k])
  switch (step.operation) {
    FORCELINK_BINARY_OPERATIONS(FORCELINK_BINARY_CASE)
    FORCELINK_UNARY_OPERATIONS(FORCELINK_UNARY_CASE)
    default:
      break;
  }
#undef FORCELINK_UNARY_CASE
#undef FORCELINK_BINARY_CASE
#undef FORCELINK_CASE
  return result;
}

void interpret_field(const formula::Compiled& formula, const forcelink_batch& batch,
                     forcelink_instruction_set set) {
  constexpr int width = FORCELINK_BATCH_MULTIPLE;
  const bool with_energy = batch.outputs[FORCELINK_FIELD_ENERGY] != nullptr;
  const formula::FieldProgram& program = formula.field_program(with_energy);
  const auto* potentials = static_cast<const double*>(batch.laws);
  const std::size_t stride = formula.constant_count();
  thread_local std::vector<FieldValues> storage;
  if (storage.size() < program.steps.size()) storage.resize(program.steps.size());
  FieldValues* const values = storage.data();
  run_with(set, [&] {
    for (std::size_t first = 0; first < batch.count; first += width) {
      FieldValues* result = values;
      for (const formula::FieldProgram::Step& step : program.steps) {
        if (step.operation == bytecode::Operation::field_input) {
          std::copy_n(static_cast<const double*>(batch.inputs[step.a]) + first, width, result->at);
        } else if (step.operation != bytecode::Operation::constant) {
          *result = compute_step(step, values);
        } else if (batch.law_index == nullptr) {
          std::fill_n(result->at, width, potentials[step.a]);
        } else {
          for (int k = 0; k < width; ++k)
            result->at[k] = potentials[batch.law_index[first + k] * stride + step.a];
        }
        ++result;
      }
      for (int slot = with_energy ? 0 : 1; slot < FORCELINK_FIELD_OUTPUTS; ++slot)
        std::copy_n(values[program.outputs[slot]].at, width,
                    static_cast<double*>(batch.outputs[slot]) + first);
    }
  });
}

}  // namespace

FormulaForce::FormulaForce(const Formula& text, forcelink_kind kind,
                           const std::vector<std::string>& parameter_names)
    : compiled_(text, kind, parameter_names),
      title_("the formula " + quote(text.force.empty() ? text.energy : text.force)) {
  kind_ = kind;
  info_ = {.kind = kind_name(kind), .has_energy = compiled_.has_energy(), .has_gpu_code = true};
  needs_ = compiled_.needs();
  Routine routine;
  for (const auto& [role, name] : compiled_.listed_inputs()) routine.inputs.push_back({role, name});
  routines_ = {routine};
}

Potential FormulaForce::prepare(const Parameters& params, const Circumstances& circumstances) const {
  if (compiled_.uses_cutoff() && circumstances.cutoff == 0)
    throw ArgumentError("cutoff", "the formula reads \"cutoff\", which must then be one number");
  std::vector<double> values;
  for (const auto& [name, value] : params) {
    const auto* number = std::get_if<double>(&value.content);
    if (number == nullptr || !std::isfinite(*number))
      throw ArgumentError("params", fmt::format("a formula takes a finite number for {}", quote(name)));
    values.push_back(*number);
  }
  const std::vector<double> constants = compiled_.constants(values, circumstances.cutoff, circumstances.dt);
  Potential potential = circumstances.precision == Precision::mixed && kind_ != FORCELINK_KIND_FIELD
                            ? potential_of<float>(constants)
                            : potential_of<double>(constants);
  if (is_pair()) {
    formula::Zeros zeros = compiled_.zeros(values, circumstances.cutoff, circumstances.dt);
    potential.is_zero = zeros.everywhere;
    potential.zero_without = std::move(zeros.without);
  }
  return potential;
}

void FormulaForce::evaluate(const forcelink_batch& batch, Precision precision,
                            forcelink_instruction_set set) const {
  if (kind_ == FORCELINK_KIND_FIELD) return interpret_field(compiled_, batch, set);
  precision == Precision::mixed ? interpret_all<float>(compiled_, batch, set)
                                : interpret_all<double>(compiled_, batch, set);
}

}  // namespace forcelink
