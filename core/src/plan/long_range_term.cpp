#include "plan/long_range_term.hpp"

#include <fmt/format.h>

#include "plan/split_law.hpp"
#include "system/attributes.hpp"

namespace forcelink {

LongRangeTerm long_range_term(const Term& term, const Interaction& interaction, const Classes& classes,
                              const Model& model) {
  const auto refuse = [&](const std::string& problem) {
    throw InputError(fmt::format("interactions[{}] ({}): long_range: {}", term.first_interaction(),
                                 interaction.description(), problem));
  };
  const Potential& some = *term.potentials[term.potential_indices[term.some_cell]];
  LongRangeTerm found{.accuracy = std::get<LongRange>(interaction.ending).accuracy,
                      .attribute = some.long_range.value().attribute};

  const double alpha = 3 / term.cutoffs[term.some_cell];
  for (const auto& potential : term.potentials) {
    if (potential->long_range.value().attribute != found.attribute ||
        SplitLaw(*potential).spectrum(alpha, alpha) != SplitLaw(some).spectrum(alpha, alpha))
      refuse(
          "between two types it must be the same law but for their weights, so this parameter cannot go by "
          "type");
  }
  for (const std::int32_t cell : term.own_cells)
    found.factors.push_back(
        cell == Term::none ? 0 : term.potentials[term.potential_indices[cell]]->long_range.value().factor);

  const System& system = *model.system;
  const std::vector<double> values =
      found.attribute.empty() ? std::vector(system.ids.size(), 1.0) : values_of(system, found.attribute);
  if (values.empty()) refuse("its weight is " + missing_attribute(system, found.attribute));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double weight = found.factors[classes.of_particle()[i]] * values[i];
    found.weights += {weight != 0 ? 1.0 : 0, weight, std::abs(weight), weight * weight};
  }
  found.weights = model.share.sum(found.weights);
  if (!std::isfinite(found.weights.squares)) refuse("a weight is not finite");
  return found;
}

}  // namespace forcelink
