#include "plan/column_plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::array stages = {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE, FORCELINK_STAGE_NEIGHBORHOOD,
                               FORCELINK_STAGE_FORCE};

std::optional<std::uint32_t> index_in(const auto& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(std::uint32_t(found - names.begin()));
}

bool reads_any(const Force& force, const auto& names) {
  return std::ranges::any_of(stages, [&](forcelink_stage stage) {
    const std::optional<Routine>& routine = force.routine(stage);
    return routine && std::ranges::any_of(routine->inputs, [&](const Routine::Slot& slot) {
             return index_in(names, slot.name).has_value();
           });
  });
}

class Planner {
 public:
  Planner(const Model& model, std::vector<Term>& terms)
      : model_(model), system_(*model.system), terms_(terms) {}

  ColumnPlan run(std::uint32_t meshes) {
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      if (terms_[k].force->has_early_pass()) plan_.early_terms.push_back(k);
      if (!terms_[k].force->has_neighborhood()) continue;
      terms_[k].neighborhood_table = std::uint32_t(plan_.neighborhood_terms.size());
      plan_.neighborhood_terms.push_back(k);
    }
    std::ranges::sort(plan_.early_terms, {}, [&](std::size_t k) { return terms_[k].first_interaction(); });
    for (const std::size_t k : plan_.early_terms) note_writes(terms_[k]);
    plan_.layout.integrated = std::uint32_t(plan_.moving.size());
    plan_.labels = plan_.moving;
    add_rotation();
    for (Term& term : terms_) {
      for (const forcelink_stage stage : stages) wire(term, stage);
      add_ranges(term);
      check_derived_force(term);
      if (term.long_range) wire_weight(term, *term.long_range);
    }

    ColumnLayout& layout = plan_.layout;
    layout.sorted_labels = std::uint32_t(plan_.labels.size());
    layout.labels = layout.sorted_labels + (layout.rotates() ? 6 : 0);
    for (Term& term : terms_) {
      if (term.wirings[FORCELINK_STAGE_UPDATE].exists && term.force->info().has_energy)
        term.energy_column = layout.labels++;
    }
    if (meshes > 0 || model_.is_held()) {
      layout.is_split = true;
      layout.stored = layout.labels;
      layout.meshes = meshes;
      layout.labels = layout.mesh_energy(meshes);
    }
    for (const auto* names : {&plan_.moving, &plan_.labels}) {
      for (const std::string& name : *names) check_range(name);
    }
    return plan_;
  }

 private:
  /// When an attribute gets its value for this step.
  struct Writer {
    const Term* term;
    forcelink_stage first_stage;
    bool by_rate;
  };

  [[noreturn]] void refuse(const Term& term, const std::string& problem) const {
    throw InputError(fmt::format("interactions[{}] ({}) {}", term.first_interaction(),
                                 model_.interactions[term.first_interaction()].description(), problem));
  }

  void note_writes(const Term& term) {
    for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
      const Routine routine = term.force->routine(stage).value_or(Routine());
      for (const auto& [role, name] : routine.outputs) {
        if (is_built_in(name) || index_in(orientation_names, name) || index_in(spin_names, name) ||
            index_in(inertia_names, name))
          refuse(term, fmt::format("writes {}, which only the engine can change", quote(name)));
        const bool by_rate = role == FORCELINK_RATE;
        const auto [entry, is_new] = writers_.try_emplace(name, Writer{&term, stage, by_rate});
        if (entry->second.term != &term)
          refuse(term, fmt::format("writes {}, and so does interactions[{}]", quote(name),
                                   entry->second.term->first_interaction()));
        if (entry->second.by_rate != by_rate)
          refuse(term, fmt::format("gives {} both a value and a rate", quote(name)));
        if (!is_new) continue;
        plan_.written.push_back(name);
        if (by_rate) plan_.moving.push_back(name);
        if (by_rate && !system_.attributes.contains(name))
          refuse(term, fmt::format("gives the rate of {}, so the particles need that attribute to start from",
                                   quote(name)));
      }
    }
  }

  void add_rotation() {
    const auto rotating =
        std::ranges::find_if(terms_, [](const Term& term) { return needs_rotation(*term.force); });
    if (rotating == terms_.end()) return;
    if (!model_.rigid.empty())
      refuse(*rotating, "makes single particles turn, which does not go with rigid bodies");
    std::array<std::vector<double>, 3> moments;
    for (std::size_t k = 0; k < 3; ++k) moments.at(k) = values_of(system_, inertia_names.at(k));
    if (moments[0].empty())
      refuse(
          *rotating,
          R"(makes particles turn, so they need the attribute "diameter", or "inertia" if they are not spheres)");
    for (std::size_t i = 0; system_.box.dimensions == 3 && i < system_.ids.size(); ++i) {
      std::array sorted = {moments[0][i], moments[1][i], moments[2][i]};
      std::ranges::sort(sorted);
      if (sorted[0] == 0 && sorted[1] > 0 && sorted[1] != sorted[2])
        throw InputError(fmt::format(
            "particle {}: one of its moments of inertia is 0, as for a rod, so the other two must be equal",
            system_.ids[i]));
    }
    const bool has_orientation =
        system_.attributes.contains(orientation_names[0]) ||
        model_.share.any(moments[0] != moments[1] || moments[1] != moments[2]) ||
        std::ranges::any_of(terms_, [](const Term& term) { return reads_orientation(*term.force); });
    plan_.layout.rotation = has_orientation ? Rotation::orientation : Rotation::spin;
    // The moments stay as they are now, so a later stage or a resumed run must not derive them again.
    if (writers_.contains(diameter_name))
      plan_.written.insert(plan_.written.end(), inertia_names.begin(), inertia_names.end());
    plan_.labels.insert(plan_.labels.end(), inertia_names.begin(), inertia_names.end());
    plan_.moving.insert(plan_.moving.end(), spin_names.begin(), spin_names.end());
    if (has_orientation)
      plan_.moving.insert(plan_.moving.end(), orientation_names.begin(), orientation_names.end());
  }

  std::uint32_t label(const std::string& name) {
    if (!index_in(plan_.labels, name)) plan_.labels.push_back(name);
    return index_in(plan_.labels, name).value_or(0);
  }

  /// Whether all that is written of an attribute, or for its own update all that is summed, is there by then.
  static bool is_ready(const Writer& writer, const Term& term, forcelink_stage stage) {
    if (stage == FORCELINK_STAGE_FORCE || stage == FORCELINK_STAGE_NEIGHBORHOOD) return true;
    if (writer.term != &term) return writer.term->first_interaction() < term.first_interaction();
    return stage == FORCELINK_STAGE_UPDATE && (writer.first_stage == FORCELINK_STAGE_SUM || writer.by_rate);
  }

  Wire source(const Term& term, forcelink_stage stage, forcelink_role role, const std::string& name) {
    if (name == "mass") return {role, Store::mass};
    if (name == "charge") return {role, Store::charge, 0, 1};
    if (name == "type" && system_.type_names.size() == 1) return {role, Store::zero, label(name)};
    if (const auto axis = index_in(velocity_names, name)) return {role, Store::velocity, *axis};
    if (const auto axis = index_in(spin_names, name)) return {role, Store::spin, plan_.layout.spin() + *axis};
    if (const auto part = index_in(orientation_names, name))
      return {role, Store::moving, plan_.layout.orientation() + *part, *part == 0 ? 1.0F : 0.0F};
    if (const auto found = writers_.find(name); found != writers_.end()) {
      const Writer& writer = found->second;
      if (is_ready(writer, term, stage)) return {role, Store::label, label(name)};
      if (writer.by_rate) return {role, Store::moving, label(name)};
      refuse(term, fmt::format("reads {} before interactions[{}] has written it. Sums and updates run in the "
                               "order of the interactions",
                               quote(name), writer.term->first_interaction()));
    }
    if (!index_in(plan_.labels, name) && values_of(system_, name).empty())
      refuse(term, "reads " + missing_attribute(system_, name));
    return {role, Store::label, label(name)};
  }

  void wire_weight(const Term& term, LongRangeTerm& long_range) {
    const std::string& name = long_range.attribute;
    if (name.empty()) return;
    long_range.wire = source(term, FORCELINK_STAGE_FORCE, FORCELINK_OF_J, name);
    if (plan_.changes(name) || long_range.wire.store == Store::velocity)
      refuse(term, fmt::format("has {} for its long-range weight, which must not change during a run",
                               quote(name)));
  }

  void wire(Term& term, forcelink_stage stage) {
    const std::optional<Routine>& routine = term.force->routine(stage);
    Wiring& wiring = term.wirings.at(stage);
    if (term.reach == Reach::scaled &&
        (stage == FORCELINK_STAGE_FORCE || (stage == FORCELINK_STAGE_SUM && routine)))
      wiring.scale = source(term, stage, FORCELINK_OF_I, term.scale);
    if (stage == FORCELINK_STAGE_FORCE && writers_.contains(term.scale)) watch_scale(term);
    if (!routine) return;
    wiring.exists = true;
    const auto unnamed = [](const std::vector<Wire>& earlier, forcelink_role role) {
      return Wire{role, {}, std::uint32_t(std::ranges::count(earlier, role, &Wire::role))};
    };
    for (const auto& [role, name] : routine->inputs)
      wiring.inputs.push_back(name.empty() ? unnamed(wiring.inputs, role) : source(term, stage, role, name));
    for (const auto& [role, name] : routine->outputs)
      wiring.outputs.push_back(name.empty() ? unnamed(wiring.outputs, role)
                                            : Wire{role, Store::label, label(name)});
    for (const auto* wires : {&wiring.inputs, &wiring.outputs})
      plan_.layout.history_size =
          std::max(plan_.layout.history_size, unnamed(*wires, FORCELINK_HISTORY).index);
  }

  /// A derived force leaves out how a sum changes with the positions, so it would not conserve energy.
  void check_derived_force(const Term& term) const {
    if (term.code() == nullptr || (term.code()->flags & FORCELINK_HOLDS_SUMS_FIXED) == 0) return;
    std::set<std::string> summed;
    const auto add_values = [&](const Routine& routine) {
      for (const auto& [role, name] : routine.outputs) {
        if (role == FORCELINK_VALUE) summed.insert(name);
      }
    };
    const auto first_summed = [&](const Routine& routine) {
      return std::ranges::find_if(routine.inputs,
                                  [&](const Routine::Slot& slot) { return summed.contains(slot.name); });
    };
    add_values(term.force->routine(FORCELINK_STAGE_SUM).value_or(Routine()));
    const Routine update = term.force->routine(FORCELINK_STAGE_UPDATE).value_or(Routine());
    if (first_summed(update) != update.inputs.end()) add_values(update);
    const Routine force = term.force->routine(FORCELINK_STAGE_FORCE).value_or(Routine());
    if (const auto slot = first_summed(force); slot != force.inputs.end()) {
      refuse(term,
             fmt::format("has an energy that reads {}, which follows from its sum over neighbours. The force "
                         "cannot be derived through a sum, so write force() as well",
                         quote(slot->name)));
    }
  }

  void add_ranges(Term& term) {
    for (const std::int32_t cell : std::set(term.own_cells.begin(), term.own_cells.end())) {
      if (cell == Term::none) continue;
      for (const Potential::Range& range : term.potentials[term.potential_indices[cell]]->ranges) {
        if (!writers_.contains(range.attribute))
          refuse(term, fmt::format("expects a range of {}, which no force writes", quote(range.attribute)));
        term.ranges.push_back({cell, label(range.attribute), range.low, range.high});
      }
    }
  }

  void watch_scale(Term& term) const {
    for (std::size_t cell = 0; cell < term.cutoffs.size(); ++cell) {
      if (term.interactions[cell] == Term::none) continue;
      if (const Cutoff& given = model_.interactions[term.interactions[cell]].cutoff;
          !given.distance && !given.per_pair)
        refuse(term, fmt::format(
                         R"(has a cutoff that follows {}, which changes, so its "cutoff" must give a bound)",
                         quote(term.scale)));
      const double largest = term.bounds[cell] / (2 * term.cutoffs[cell]);
      term.largest_scale = std::min(term.largest_scale.value_or(largest), largest);
    }
  }

  void check_range(const std::string& name) const {
    const std::vector<double> values = values_of(system_, name);
    // A tiny component of a vector may as well be 0.
    const bool may_vanish =
        index_in(spin_names, name) || index_in(orientation_names, name) || index_in(plan_.written, name);
    const bool is_label = name == "id" || name == "molecule";
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double value = values[i];
      if (is_label ? std::abs(value) > (model_.precision == Precision::mixed ? 0x1p24 : 0x1p53)
                   : !fits(value, model_.precision) && !(may_vanish && std::abs(value) < 1))
        throw InputError(
            fmt::format("particle {}: its {}, {}, {}", system_.ids[i], name, value, beyond_precision));
    }
  }

  const Model& model_;
  const System& system_;
  std::vector<Term>& terms_;
  ColumnPlan plan_;
  std::map<std::string, Writer> writers_;
};

}  // namespace

bool needs_rotation(const Force& force) {
  return force.gives(FORCELINK_TORQUE) || reads_any(force, spin_names) || reads_orientation(force);
}

bool reads_orientation(const Force& force) { return reads_any(force, orientation_names); }

ColumnPlan plan_columns(const Model& model, std::vector<Term>& terms, std::uint32_t meshes) {
  return Planner(model, terms).run(meshes);
}

}  // namespace forcelink
