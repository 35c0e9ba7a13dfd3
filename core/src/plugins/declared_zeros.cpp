#include "plugins/declared_zeros.hpp"

#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr int samples = 8 * FORCELINK_BATCH_MULTIPLE;

/// A distance at which some output is a number other than 0, when one particle has 0 for `attribute`.
template <class Real>
std::optional<double> find_nonzero(const Force& force, const Routine& routine, const Potential& potential,
                                   double cutoff, const std::string& attribute, forcelink_role side) {
  using Column = std::array<Real, samples>;
  std::vector<Column> inputs(FORCELINK_PAIR_INPUTS + routine.inputs.size());
  std::vector<Column> outputs(FORCELINK_PAIR_OUTPUTS + routine.outputs.size());
  for (Column& column : inputs) column.fill(Real(0.75));
  for (int k = 0; k < samples; ++k) {
    const double r = cutoff * (k + 0.5) / samples;
    inputs[FORCELINK_PAIR_R_SQUARED][k] = Real(r * r);
    for (int axis = 0; axis < 3; ++axis)
      inputs[FORCELINK_PAIR_SEPARATION + axis][k] = Real(r / std::sqrt(3.0));
  }
  if (attribute == "charge")
    inputs[side == FORCELINK_OF_I ? FORCELINK_PAIR_CHARGE_I : FORCELINK_PAIR_CHARGE_J].fill(0);
  for (std::size_t slot = 0; slot < routine.inputs.size(); ++slot) {
    const auto& [role, name] = routine.inputs[slot];
    if (name == "type" || (role == side && name == attribute)) inputs[FORCELINK_PAIR_INPUTS + slot].fill(0);
  }

  std::vector<const void*> in;
  std::vector<void*> out;
  for (const Column& column : inputs) in.push_back(column.data());
  for (Column& column : outputs) out.push_back(column.data());
  force.evaluate({sizeof(forcelink_batch), samples, potential.bytes.data(), nullptr, in.data(), out.data(),
                  FORCELINK_STAGE_FORCE},
                 sizeof(Real) == 4 ? Precision::mixed : Precision::full, FORCELINK_CPU_BASELINE);
  for (int k = samples - 1; k >= 0; --k) {
    if (std::ranges::any_of(outputs, [&](const Column& column) { return std::abs(column[k]) > 0; }))
      return std::sqrt(inputs[FORCELINK_PAIR_R_SQUARED][k]);
  }
  return {};
}

}  // namespace

void check_declared_zeros(const Force& force, Potential& potential, const Circumstances& circumstances) {
  if (!potential.is_zero && potential.zero_without.empty()) return;
  const double cutoff =
      circumstances.cutoff > 0 ? circumstances.cutoff : potential.cutoff.distance.value_or(0);
  const std::optional<Routine>& routine = force.routine(FORCELINK_STAGE_FORCE);
  const bool has_object = force.code(circumstances.precision)->lifetime != nullptr;
  if (!force.is_pair() || !routine || has_object || !(cutoff > 0) || !std::isfinite(cutoff)) {
    potential.is_zero = false;
    potential.zero_without.clear();
    return;
  }
  const auto check = [&](const std::string& attribute, const std::string& where) {
    const auto find =
        circumstances.precision == Precision::mixed ? find_nonzero<float> : find_nonzero<double>;
    for (const forcelink_role side : {FORCELINK_OF_I, FORCELINK_OF_J}) {
      if (const auto r = find(force, *routine, potential, cutoff, attribute, side))
        throw ArgumentError("force", fmt::format("{} says that it is 0 {}, and at r = {:.6g} it is not",
                                                 force.title(), where, *r));
    }
  };
  if (potential.is_zero) check("", "everywhere");
  for (const std::string& attribute : potential.zero_without) check(attribute, "without " + quote(attribute));
}

}  // namespace forcelink
