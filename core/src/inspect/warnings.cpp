#include "inspect/warnings.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "inspect/inspection.hpp"
#include "plan/column_plan.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Appends the inputs that a field lists: 1 for each attribute, and `image_shift` for the shift.
void add_listed_inputs(check::Row& row, const Force& force, const Triple<double>& image_shift) {
  std::uint32_t axis = 0;
  const Routine routine = force.routine(FORCELINK_STAGE_FORCE).value_or(Routine());
  for (const Routine::Slot& slot : routine.inputs)
    row.push_back(slot.role == FORCELINK_IMAGE_SHIFT ? component(image_shift, axis++) : 1);
}

/// A field sees wrapped positions. Returns the periodic axes across which its energy jumps.
std::string axes_with_a_jump(const Interaction& interaction, const Model& model) {
  const Box& box = model.system->box;
  std::vector<check::Row> rows;
  for (std::size_t k = 0; k < 3; ++k) {
    for (const double side : {0.0, 0.37, 1.0}) {
      Vector place = {0.41, 0.53, 0.47};
      place.at(k) = side;
      check::Row& row = rows.emplace_back(FORCELINK_FIELD_INPUTS);
      set_vector(row, FORCELINK_FIELD_POSITION, as_triple(box.origin) + edges(box).times(as_triple(place)));
      row[FORCELINK_FIELD_MASS] = row[FORCELINK_FIELD_CHARGE] = 1;
      row[FORCELINK_FIELD_TIME] = model.clock.now().time + 0.37;  // not 0, where a field may not yet be on
      Vector image{};
      image.at(k) = side == 0 ? 1 : 0;  // of a particle that has just left through the opposite face
      add_listed_inputs(row, *interaction.force, edges(box).times(as_triple(image)));
    }
  }
  const std::vector<check::Row> found =
      evaluate_on_cpu(plan_alone(interaction, model.precision, model.clock), FORCELINK_CPU_BASELINE, rows);
  std::string axes;
  for (std::size_t k = 0; k < 3; ++k) {
    const auto energy = [&](std::size_t sample) { return found[3 * k + sample][FORCELINK_FIELD_ENERGY]; };
    if (box.periodic.at(k) &&
        std::abs(energy(0) - energy(2)) > 1e-4 * (std::abs(energy(0)) + std::abs(energy(1))))
      axes += "xyz"[k];
  }
  return axes;
}

template <std::size_t size>
void note_idle_groups(const Groups<size>& groups, const char* kind, Scope scope, std::size_t first_type,
                      const Model& model, std::vector<std::string>& warnings) {
  std::set<std::size_t> idle(groups.types.begin(), groups.types.end());
  for (const Interaction& interaction : model.interactions) {
    if (interaction.scope != scope) continue;
    for (const std::size_t type : interaction.group_types) idle.erase(type - first_type);
  }
  for (const Constraint& constraint : model.constraints) {
    if (scope != (constraint.groups == Bonded::bonds ? Scope::bond : Scope::angle)) continue;
    std::erase_if(idle, [&](std::size_t type) {
      return constraint.type == "all" || constraint.type == groups.type_names[type];
    });
  }
  std::vector<std::string> names;
  names.reserve(idle.size());
  for (const std::size_t type : idle) names.push_back(quote(groups.type_names[type]));
  if (!names.empty())
    warnings.push_back(fmt::format("no force acts on the {} of type {}", kind, join_names(names)));
}

void note_idle_charges(const Model& model, const ForcePlan& plan, std::vector<std::string>& warnings) {
  const auto reads_charge = [](const Term& term) {
    return (term.force->needs() & need_charge) != 0 ||
           std::ranges::any_of(term.wirings, [](const Wiring& wiring) {
             return std::ranges::count(wiring.inputs, Store::charge, &Wire::store) > 0;
           });
  };
  if (!plan.terms.empty() && std::ranges::none_of(plan.terms, reads_charge) &&
      model.share.any(std::ranges::any_of(model.system->charges, [](double q) { return q != 0; })))
    warnings.emplace_back("the particles have charges, and no force reads them");
}

/// Only where some pair force acts: without any, the user has not overlooked a pair.
void note_idle_pairs(const Model& model, const ForcePlan& plan, std::vector<std::string>& warnings) {
  constexpr std::size_t most_named = 8;
  const System& system = *model.system;
  const std::size_t types = system.type_names.size();
  const std::size_t classes = plan.class_count;
  const auto is_everywhere = [](const Term& term) { return term.scope == Scope::pair && term.is_uniform(); };
  if (!plan.has(Scope::pair) || std::ranges::any_of(plan.terms, is_everywhere) || types > max_classes) return;
  std::vector<std::uint8_t> has_class(types * classes);
  std::vector<std::uint64_t> counts(types);
  for (std::size_t i = 0; i < system.types.size(); ++i) {
    has_class[system.types[i] * classes + plan.class_of(i)] = 1;
    ++counts[system.types[i]];
  }
  has_class = model.share.max(has_class);
  counts = model.share.sum(counts);
  std::vector<std::vector<std::size_t>> classes_of(types);
  for (std::size_t k = 0; k < has_class.size(); ++k) {
    if (has_class[k] != 0) classes_of[k / classes].push_back(k % classes);
  }
  const auto acts = [&](std::size_t a, std::size_t b) {
    return std::ranges::any_of(plan.terms, [&](const Term& term) {
      return term.scope == Scope::pair && !term.event &&
             (term.interactions[a * classes + b] != Term::none ||
              term.interactions[b * classes + a] != Term::none);
    });
  };
  const auto is_idle = [&](std::size_t first, std::size_t second) {
    bool moves = false;
    for (const std::size_t a : classes_of[first]) {
      for (const std::size_t b : classes_of[second]) {
        if (acts(a, b)) return false;
        moves = moves || plan.roles[a] != Role::frozen || plan.roles[b] != Role::frozen;
      }
    }
    return moves && (first != second || counts[first] > 1);
  };
  std::vector<std::string> named;
  std::size_t idle = 0;
  for (std::size_t first = 0; first < types; ++first) {
    for (std::size_t second = first; second < types; ++second) {
      if (is_idle(first, second) && ++idle <= most_named)
        named.push_back(quote(system.type_names[first]) + " and " + quote(system.type_names[second]));
    }
  }
  if (idle == 0) return;
  warnings.push_back(
      fmt::format("no pair force acts between the types {}{}", fmt::join(named, "; "),
                  idle > most_named ? fmt::format("; or {} more pairs", idle - most_named) : ""));
}

/// Entries add up, and a later one does not replace an earlier one as it would in LAMMPS.
void note_doubles(const Model& model, const ForcePlan& plan, std::vector<std::string>& warnings) {
  constexpr std::size_t most_named = 8;
  std::set<std::pair<std::int32_t, std::int32_t>> doubles;
  for (auto later = plan.terms.begin(); later != plan.terms.end(); ++later) {
    for (const Term& earlier : std::span(plan.terms.begin(), later)) {
      if (earlier.force != later->force || earlier.scope != later->scope || earlier.scope == Scope::wall ||
          earlier.event || later->event)
        continue;
      for (std::size_t cell = 0; cell < std::max(earlier.interactions.size(), later->interactions.size());
           ++cell) {
        const std::int32_t a = earlier.interactions[earlier.place_of(cell)];
        const std::int32_t b = later->interactions[later->place_of(cell)];
        if (a == Term::none || b == Term::none || a == b || doubles.size() == most_named) continue;
        // Dihedrals are often a sum of several cosines, and fields a sum of several pulls.
        const bool is_often_summed = earlier.scope == Scope::dihedral || earlier.scope == Scope::field;
        if (!is_often_summed ||
            earlier.potentials[earlier.potential_indices[earlier.place_of(cell)]]->bytes ==
                later->potentials[later->potential_indices[later->place_of(cell)]]->bytes)
          doubles.insert(std::minmax(a, b));
      }
    }
  }
  for (const auto& [a, b] : doubles) {
    warnings.push_back(fmt::format(
        "interactions[{}] ({}) acts again where interactions[{}] ({}) does, so the force counts twice there",
        b, model.interactions[b].description(), a, model.interactions[a].description()));
  }
}

}  // namespace

std::vector<std::string> warnings_about(const Interaction& interaction, const Model& model) {
  const Force& force = *interaction.force;
  std::vector<std::string> warnings;
  // A push that turns with the particle is a motor, and nobody expects an energy of that.
  const bool is_motor = interaction.scope == Scope::field && needs_rotation(force);
  if (!force.info().has_energy && force.routine(FORCELINK_STAGE_FORCE) && !is_motor && !interaction.event)
    warnings.emplace_back("gives only a force, and adds nothing to the energy");
  if (force.info().has_energy && reads_orientation(force) && !force.gives(FORCELINK_TORQUE))
    warnings.emplace_back(
        "reads orientations and has an energy, but gives no torque. One is derived from an energy that takes "
        "Orientations<T>");
  // A table often runs on past the cutoff that is wanted.
  for (const Interaction::Part& part : interaction.parts) {
    const Cutoff& own = part.potential->cutoff;
    if (!force.is_plain() && interaction.has_cutoff() && own.attribute.empty() && own.distance &&
        *own.distance * (1 - 1e-6) > part.cutoff.distance)
      warnings.push_back(
          fmt::format("reaches to {:.6g}, and is cut off at {:g}", *own.distance, *part.cutoff.distance));
  }
  std::set<std::string> own_warnings;
  for (const Interaction::Part& part : interaction.parts)
    own_warnings.insert(part.potential->warnings.begin(), part.potential->warnings.end());
  warnings.insert(warnings.end(), own_warnings.begin(), own_warnings.end());
  if (force.uses_float() && model.precision == Precision::full)
    warnings.emplace_back(
        "is written with float and stays in single precision; forcelink::real would follow the run's");
  if ((force.needs() & need_charge) != 0 &&
      model.share.all(std::ranges::all_of(model.system->charges, [](double q) { return q == 0; })))
    warnings.emplace_back("reads charges, and all of them are 0");
  const bool is_formula = force.formula() != nullptr;
  if (is_formula && !force.formula()->is_symmetric() && interaction.scope != Scope::wall)
    warnings.emplace_back(
        "may change when qi and qj are swapped, or other values of the two particles, and would then not "
        "conserve momentum");
  if (interaction.scope == Scope::field && (force.is_plain() || is_formula) && force.info().has_energy) {
    if (const std::string axes = axes_with_a_jump(interaction, model); !axes.empty())
      warnings.push_back(
          fmt::format("has an energy that jumps where the box is periodic ({}), so energy is not conserved "
                      "if particles cross there. It can {}",
                      axes,
                      is_formula ? "use the unwrapped position: xu, yu and zu"
                                 : "take forcelink::NearestImage or forcelink::Unwrap"));
  }
  for (std::string& warning : warnings) warning.insert(0, force.title() + " ");
  return warnings;
}

std::vector<std::string> warnings_about(const Model& model, const ForcePlan& plan) {
  const System& system = *model.system;
  std::vector<std::string> warnings;
  note_idle_charges(model, plan, warnings);
  note_idle_pairs(model, plan, warnings);
  note_doubles(model, plan, warnings);
  const auto is_unweighted = [](const Interaction& interaction) {
    return interaction.scope == Scope::pair && !interaction.bonded_weights;
  };
  // Bead-spring models, in reduced units, often exclude nothing. A force field in real units always does.
  if (!model.exclusions && system.units != Units::lj && system.units != Units::si &&
      std::ranges::any_of(model.interactions, is_unweighted) && plan.has(Scope::bond))
    warnings.emplace_back(
        R"(pair forces act between bonded particles too. LAMMPS leaves those out by default, as "exclude": ["1-2", "1-3", "1-4"] does; "exclude": [] keeps them)");
  note_idle_groups(system.bonds, "bonds", Scope::bond, 0, model, warnings);
  note_idle_groups(system.angles, "angles", Scope::angle, 0, model, warnings);
  note_idle_groups(system.dihedrals, "dihedrals", Scope::dihedral, 0, model, warnings);
  note_idle_groups(system.impropers, "impropers", Scope::dihedral, system.dihedrals.type_names.size(), model,
                   warnings);
  return warnings;
}

std::vector<std::string> warnings_about_ranges(const Model& model, const ForcePlan& plan,
                                               const Attributes& attributes) {
  std::vector<std::string> warnings;
  for (const Term& term : plan.terms) {
    for (const std::int32_t cell : std::set(term.own_cells.begin(), term.own_cells.end())) {
      if (cell == Term::none) continue;
      for (const Potential::Range& range : term.potentials[term.potential_indices[cell]]->ranges) {
        const std::vector<double>& values = attributes.at(range.attribute);
        bool has_left = false;
        for (std::size_t i = 0; i < values.size(); ++i)
          has_left |=
              term.own_cells[plan.class_of(i)] == cell && (values[i] < range.low || values[i] > range.high);
        if (model.share.any(has_left))
          warnings.push_back(
              fmt::format("step {}: {}: {}", model.clock.step, term.force->title(), range.text));
      }
    }
  }
  return warnings;
}

}  // namespace forcelink
