#include "plan/force_plan.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/philox.hpp"
#include "plan/classes.hpp"
#include "plan/end_pairs.hpp"
#include "plan/long_range_term.hpp"
#include "plan/variable_plan.hpp"
#include "system/attributes.hpp"

namespace forcelink {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 28;

/// A pair that is in the sets both ways round has its cells listed twice, and still counts once.
std::vector<std::size_t> cells_of(const Interaction& interaction, const Interaction::Part& part,
                                  const Classes& all) {
  if (interaction.is_bonded())
    return part.group_type ? std::vector{*part.group_type} : interaction.group_types;
  const auto classes_in = [&](const SetPointer& set, const SetPointer& type) {
    std::vector<std::size_t> classes = all.of_set.at((type ? type : set).get());
    if (type) std::erase_if(classes, [&](std::size_t c) { return !all.is_in(set, c); });
    return classes;
  };
  if (interaction.scope != Scope::pair) return classes_in(interaction.first, nullptr);
  std::vector<std::size_t> cells;
  const auto add_pairs = [&](const SetPointer& first_type, const SetPointer& second_type) {
    const std::vector<std::size_t> first = classes_in(interaction.first, first_type);
    for (const std::size_t b : classes_in(interaction.second, second_type)) {
      for (const std::size_t a : first) {
        cells.push_back(a * all.count + b);
        if (!interaction.one_way) cells.push_back(b * all.count + a);
      }
    }
  };
  add_pairs(part.first_type, part.second_type);
  if (part.first_type != part.second_type) add_pairs(part.second_type, part.first_type);
  return cells;
}

/// Which potential acts in a cell.
struct Origin {
  std::int32_t interaction = Term::none;
  std::size_t part = 0;

  auto operator<=>(const Origin&) const = default;
};

/// A term before it has its tables.
struct Draft {
  const Interaction* first;
  std::vector<Origin> cells;
  std::size_t some_cell;
  std::vector<Surface> surfaces;
};

/// Adds a part of an interaction to the first draft of its force that has these cells free, or to a new one.
/// A wall brings cells of its own.
void add_to_drafts(std::vector<Draft>& drafts, const Interaction& interaction, Origin origin,
                   const std::vector<std::size_t>& cells, std::size_t cell_count) {
  const Cutoff& mine = interaction.parts[0].cutoff;
  const bool is_wall = interaction.scope == Scope::wall;
  const auto is_alike = [&](const Interaction& other) {
    return &other == &interaction ||
           (other.bonded_weights == interaction.bonded_weights && !other.event && !interaction.event &&
            !other.is_long_range() && !interaction.is_long_range() && !interaction.force->has_neighborhood());
  };
  const auto found = std::ranges::find_if(drafts, [&](const Draft& draft) {
    const Cutoff& theirs = draft.first->parts[0].cutoff;
    const auto is_free = [&](std::size_t cell) { return draft.cells[cell].interaction == Term::none; };
    return draft.first->scope == interaction.scope && draft.first->force == interaction.force &&
           reach_of(theirs) == reach_of(mine) && theirs.attribute == mine.attribute &&
           is_alike(*draft.first) && (is_wall || std::ranges::all_of(cells, is_free));
  });
  Draft& draft = found != drafts.end() ? *found : drafts.emplace_back(Draft{&interaction, {}, cells[0]});
  const std::size_t first = is_wall ? draft.cells.size() : 0;
  if (is_wall) draft.surfaces.push_back(interaction.surface);
  draft.cells.resize(first + cell_count);
  for (const std::size_t cell : cells) draft.cells[first + cell] = origin;
}

std::vector<Draft> draft_terms(const Model& model, const Classes& all) {
  std::vector<Draft> drafts;
  const std::size_t bond_cells = first_end_cell(model, model.interactions.size());
  for (std::int32_t index = 0; index < std::ssize(model.interactions); ++index) {
    const Interaction& interaction = model.interactions[index];
    const std::size_t cell_count = interaction.scope == Scope::bond ? bond_cells
                                   : interaction.is_bonded()
                                       ? group_type_count(*model.system, interaction.scope)
                                   : interaction.scope == Scope::pair ? all.count * all.count
                                                                      : all.count;
    for (std::size_t part = 0; part < interaction.parts.size(); ++part) {
      const std::vector<std::size_t> cells = interaction.is_on_ends
                                                 ? std::vector{first_end_cell(model, index) + part}
                                                 : cells_of(interaction, interaction.parts[part], all);
      if (!cells.empty()) add_to_drafts(drafts, interaction, {index, part}, cells, cell_count);
    }
    if (drafts.size() > max_terms) {
      throw InputError(fmt::format(
          "interactions[{}] is past the limit of {} forces at once; entries of one force count as one "
          "where they act on different particles, or at walls",
          index, max_terms));
    }
  }
  std::ranges::stable_sort(drafts, {}, [](const Draft& draft) { return draft.first->scope; });
  return drafts;
}

/// `origins` gets the origin of each of the term's potentials.
Term fill_tables(Draft draft, const Model& model, std::vector<Origin>& origins) {
  const Origin some = draft.cells[draft.some_cell];
  if (std::ranges::count(draft.cells, some) == std::ssize(draft.cells)) {
    draft.cells = {some};
    draft.some_cell = 0;
  }
  // In single precision the time would stand still after some millions of steps.
  const bool reads_time = (draft.first->force->needs() & need_time) != 0;
  Term term{.scope = draft.first->scope,
            .force = draft.first->force,
            .precision = reads_time ? Precision::full : model.precision,
            .surfaces = draft.surfaces,
            .reach = reach_of(draft.first->parts[0].cutoff),
            .scale = draft.first->parts[0].cutoff.attribute,
            .some_cell = draft.some_cell};
  term.event = draft.first->event;
  if (draft.cells.size() * draft.first->parts[0].potential->bytes.size() > max_table_bytes) {
    throw InputError(
        fmt::format("the parameters of {} for all pairs of sets take more than the limit of {} MB",
                    term.force->title(), max_table_bytes >> 20));
  }
  std::map<Origin, std::uint32_t> potential_of;
  std::vector<double> bounds;  // by potential
  for (const Origin& cell : draft.cells) {
    const bool acts = cell.interaction != Term::none;
    const Origin origin = acts ? cell : some;
    const Interaction& interaction = model.interactions[origin.interaction];
    const auto* switching = std::get_if<Switch>(&interaction.ending);
    term.interactions.push_back(cell.interaction);
    const Interaction::Part& part = interaction.parts[origin.part];
    const auto [entry, is_new] = potential_of.emplace(origin, term.potentials.size());
    if (is_new) {
      term.potentials.push_back(
          term.precision == model.precision
              ? part.potential
              : interaction.potential_at(part, term.precision, model.clock.dt, model.clock.step));
      origins.push_back(origin);
      bounds.push_back(interaction.longest_cutoff(part, *model.system, model.share));
    }
    term.bounds.push_back(acts ? bounds[entry->second] : 0);
    term.cutoffs.push_back(acts && term.reach == Reach::scaled ? part.cutoff.times / 2 : term.bounds.back());
    term.switch_starts.push_back(acts && switching != nullptr ? switching->start : term.cutoffs.back());
    term.shifted.push_back(interaction.is_shifted() ? 1 : 0);
    term.has_switch |= switching != nullptr;
    term.has_shift |= interaction.is_shifted();
    term.noise_keys.push_back(stream_key(model.noise_seed(), Purpose::pair_noise, origin.interaction));
    term.potential_indices.push_back(entry->second);
  }
  return term;
}

/// For pairs, the cell between two of the class, or else the first of its row where the term acts. For a
/// field or walls, the class's first cell where the term acts.
std::int32_t own_cell(const Term& term, std::size_t of_class, std::size_t class_count) {
  const auto acts = [&](std::size_t cell) { return term.interactions[cell] != Term::none; };
  if (term.is_uniform()) return 0;
  if (term.scope != Scope::pair) {
    for (std::size_t cell = of_class; cell < term.interactions.size(); cell += class_count) {
      if (acts(cell)) return std::int32_t(cell);
    }
    return Term::none;
  }
  const std::size_t row = of_class * class_count;
  if (acts(row + of_class)) return std::int32_t(row + of_class);
  for (std::size_t cell = row; cell < row + class_count; ++cell) {
    if (acts(cell)) return std::int32_t(cell);
  }
  return Term::none;
}

std::shared_ptr<const GroupTable> groups_of(const Model& model, std::shared_ptr<const GroupTable> known,
                                            bool types_may_differ) {
  if (known && !(types_may_differ && ends_go_by_particle_type(model))) return known;
  return std::make_shared<GroupTable>(with_end_pairs(GroupTable(model), model));
}

std::shared_ptr<const Model> with_event_tests(const Model& model) {
  if (model.driving.events.empty()) return {std::shared_ptr<void>(), &model};
  const auto copy = std::make_shared<Model>(model);
  for (const auto& event : model.driving.events) copy->interactions.push_back(event.test);
  return copy;
}

}  // namespace

ForcePlan::ForcePlan(const Model& model) : ForcePlan(model, nullptr, nullptr) {}

ForcePlan::ForcePlan(const Model& model, std::shared_ptr<const Classes> known_classes,
                     std::shared_ptr<const GroupTable> known_groups)
    : ForcePlan(with_event_tests(model), std::move(known_classes), std::move(known_groups)) {}

ForcePlan::ForcePlan(const std::shared_ptr<const Model>& with_tests,
                     // NOLINTNEXTLINE(performance-unnecessary-value-param): two members need it
                     std::shared_ptr<const Classes> known_classes,
                     std::shared_ptr<const GroupTable> known_groups)
    : particle_count(with_tests->particle_count()),
      classes(known_classes ? known_classes : std::make_shared<Classes>(classify(*with_tests))),
      class_count(static_cast<std::uint32_t>(classes->count)),
      groups(groups_of(*with_tests, std::move(known_groups), !known_classes)),
      external_forces(with_tests->external_forces),
      dt_(with_tests->clock.dt) {
  const Model& model = *with_tests;
  for (std::size_t c = 0; c < class_count; ++c) {
    const auto holds = [&](const SetPointer& set) { return classes->is_in(set, c); };
    roles.push_back(std::ranges::any_of(model.frozen, holds)            ? Role::frozen
                    : std::ranges::any_of(model.unthermostatted, holds) ? Role::unthermostatted
                                                                        : Role::thermostatted);
  }
  has_one_way_ = std::ranges::any_of(model.interactions, &Interaction::one_way);
  add_terms(model);
  columns = plan_columns(model, terms, mesh_count);
  find_cutoffs(model);
  driving = DrivingPlan(model, *this);
  if (!exclusions().empty() && std::ranges::count(terms, Reach::unlimited, &Term::reach) > 0)
    throw InputError("a force with no cutoff acts on every pair, so nothing can be excluded");
}

void ForcePlan::add_terms(const Model& model) {
  std::map<std::size_t, std::shared_ptr<const Interaction>> copies;
  for (Draft& draft : draft_terms(model, *classes)) {
    std::vector<Origin> origins;
    Term& term = terms.emplace_back(fill_tables(std::move(draft), model, origins));
    for (std::size_t c = 0; !is_bonded(term.scope) && c < class_count; ++c)
      term.own_cells.push_back(own_cell(term, c, class_count));
    if (term.scope == Scope::pair && !term.event) add_weights(term, model);

    for (std::size_t potential = 0; potential < origins.size(); ++potential) {
      const auto index = static_cast<std::size_t>(origins[potential].interaction);
      const Interaction& interaction = model.interactions[index];
      if (interaction.ramps().empty()) continue;
      if (!copies.contains(index)) copies[index] = std::make_shared<Interaction>(interaction);
      ramped_.push_back({terms.size() - 1, potential, index, origins[potential].part, copies[index],
                         interaction.ramps(), model.clock.step});
      term.potentials[potential] = interaction.potential_at(interaction.parts[origins[potential].part],
                                                            term.precision, dt_, model.clock.step);
      term.is_ramped = true;
    }
  }
}

void ForcePlan::add_weights(Term& term, const Model& model) {
  const Interaction& interaction = model.interactions[term.first_interaction()];
  const auto refuse = [&](const std::string& problem) {
    throw InputError(fmt::format("interactions[{}] ({}): {}", term.first_interaction(),
                                 interaction.description(), problem));
  };
  if (interaction.is_long_range()) {
    if (mesh_count == max_meshes)
      refuse(fmt::format("it is past the limit of {} long-range interactions", max_meshes));
    term.long_range = long_range_term(term, interaction, *classes, model);
    term.long_range->mesh = mesh_count;
    if (term.long_range->weights.count == 0) term.long_range.reset();
    mesh_count += term.long_range ? 1 : 0;
  }
  term.bonded_weights = weights_by_level(interaction, model);
  for (std::size_t level = 0; level < pair_levels && !(*groups)[GroupKind::weighted_pair].empty(); ++level)
    term.has_weighted_pairs |=
        groups->is_excluded.at(level) && (term.long_range || term.bonded_weights.at(level) != 0);
  if (term.has_weighted_pairs &&
      (term.force->is_many_body() || term.has_history() || term.force->gives(FORCELINK_TORQUE)))
    refuse(
        R"(it has a sum, a neighbourhood, a history or a torque, so it must leave out all the pairs that any "bonded_weights" or "exclude" scale)");
}

bool ForcePlan::follow_ramps(std::uint64_t step) {
  // Nothing changes until every potential has been made.
  std::vector<std::pair<RampedPotential*, std::shared_ptr<const Potential>>> changes;
  for (RampedPotential& ramped : ramped_) {
    if (std::ranges::all_of(ramped.ramps,
                            [&](const Ramp& ramp) { return ramp.at(step) == ramp.at(ramped.step); }))
      continue;
    const Term& term = terms[ramped.term];
    const auto size_of = [](const Potential::Block& block) { return block.data.size(); };
    try {
      auto potential =
          ramped.interaction->potential_at(ramped.interaction->parts[ramped.part], term.precision, dt_, step);
      if (!std::ranges::equal(potential->blocks, term.potentials[ramped.potential]->blocks, {}, size_of,
                              size_of))
        throw InputError("a ramp cannot change the size of a force's arrays");
      if (potential->cutoff != term.potentials[ramped.potential]->cutoff)
        throw InputError("a ramp cannot change a force's cutoff");
      changes.emplace_back(&ramped, std::move(potential));
    } catch (const InputError& error) {
      throw InputError(fmt::format("step {}: interactions[{}]: {}", step, ramped.index, error.what()));
    }
  }
  for (auto& [ramped, potential] : changes) {
    terms[ramped->term].potentials[ramped->potential] = std::move(potential);
    ramped->step = step;
  }
  return !changes.empty();
}

/// Whether the term's potential for a pair of classes is known to be 0 throughout the run.
bool ForcePlan::is_zero(const Term& term, std::size_t cell) const {
  if (term.is_ramped || term.force->is_many_body() || term.has_history()) return false;
  const Potential& potential = *term.potentials[term.potential_indices[term.place_of(cell)]];
  return potential.is_zero || std::ranges::any_of(potential.zero_without, [&](const std::string& name) {
           const auto found = classes->lacks.find(name);
           return found != classes->lacks.end() &&
                  (found->second[cell / class_count] || found->second[cell % class_count]);
         });
}

void ForcePlan::find_cutoffs(const Model& model) {
  std::vector<double> with_zeros(std::size_t{class_count} * class_count);
  cutoffs.assign(std::size_t{class_count} * class_count, 0);
  for (const Term& term : terms) {
    if (term.scope != Scope::pair || term.reach == Reach::unlimited) continue;
    const bool is_known = term.reach == Reach::scaled && !term.largest_scale;
    std::vector<double> largest(class_count);
    const std::vector<double> sizes = is_known ? values_of(*model.system, term.scale) : std::vector<double>();
    for (std::size_t i = 0; i < sizes.size(); ++i)
      largest[class_of(i)] = std::max(largest[class_of(i)], sizes[i]);
    largest = model.share.max(largest);
    for (std::size_t cell = 0; cell < cutoffs.size(); ++cell) {
      const std::size_t place = term.place_of(cell);
      const double scaled = term.cutoffs[place] * (largest[cell / class_count] + largest[cell % class_count]);
      const double cutoff = is_known ? scaled : term.bounds[place];
      with_zeros[cell] = std::max(with_zeros[cell], cutoff);
      if (!is_zero(term, cell)) cutoffs[cell] = std::max(cutoffs[cell], cutoff);
    }
  }
  if (!lists_pairs()) cutoffs = with_zeros;  // the passes of a pair term read a list
}

void ForcePlan::choose_separations(Precision precision, double neighbor_distance) {
  constexpr double most_ratio = 64;  // which keeps the error near the rounding of a float
  double shortest = neighbor_distance;
  const auto consider = [&](double cutoff) { shortest = cutoff > 0 ? std::min(shortest, cutoff) : shortest; };
  std::ranges::for_each(cutoffs, consider);
  for (const Term& term : terms) {
    if (term.scope == Scope::pair) std::ranges::for_each(term.bounds, consider);
  }
  fine_separations = precision == Precision::mixed && std::ranges::max(cutoffs) > most_ratio * shortest;
}

bool ForcePlan::suits_tiles() const {
  return !fine_separations && std::ranges::all_of(terms, [](const Term& term) {
    return term.scope != Scope::pair || term.is_plain_pair();
  });
}

bool ForcePlan::conserves_momentum() const {
  const auto conserves = [](const auto& external) { return external->momentum == Momentum::conserved; };
  return !has_one_way_ && driving.conserves_momentum && (!biases || biases->conserves_momentum()) &&
         std::ranges::all_of(external_forces, conserves) && std::ranges::all_of(terms, [](const Term& term) {
           const bool is_outside = term.scope == Scope::field || term.scope == Scope::wall;
           const formula::Compiled* formula = term.force->formula();
           const bool is_reciprocal =
               formula != nullptr ? formula->is_symmetric() : term.force->is_reciprocal();
           return !term.wirings[FORCELINK_STAGE_FORCE].exists || term.event || (!is_outside && is_reciprocal);
         });
}

bool ForcePlan::has(Scope scope) const { return std::ranges::count(terms, scope, &Term::scope) > 0; }

ForcePlan plan_alone(Interaction interaction, Precision precision, const Clock& clock) {
  System four{.ids = {1, 2, 3, 4},
              .masses = {1, 1, 1, 1},
              .charges = {1, 1, 1, 1},
              .types = {0, 0, 0, 0},
              .molecules = {0, 0, 0, 0},
              .attributes = {{diameter_name, {1, 1, 1, 1}}},
              .bonds = {{{0, 1}}, {0}, {"1"}},
              .angles = {{{0, 1, 2}}, {0}, {"1"}},
              .dihedrals = {{{0, 1, 2, 3}}, {0}, {"1"}}};
  interaction = interaction.only(0).prepared(precision, clock.dt, clock.step);
  const auto everyone = [](const SetPointer& set) {
    return set ? std::make_shared<ParticleSet>(ParticleSet{set->name, std::vector(4, true)}) : nullptr;
  };
  Interaction::Part& part = interaction.parts[0];
  for (SetPointer* set : {&interaction.first, &interaction.second, &part.first_type, &part.second_type})
    *set = everyone(*set);
  if (interaction.is_long_range() || interaction.has_tail()) interaction.ending = Shift::no;
  interaction.bonded_weights.reset();
  interaction.mesh = nullptr;
  interaction.group_types = {0};
  interaction.is_on_ends = false;
  if (part.group_type) part.group_type = 0;
  for (const forcelink_stage stage :
       {FORCELINK_STAGE_FORCE, FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE, FORCELINK_STAGE_NEIGHBORHOOD}) {
    const Routine routine = interaction.force->routine(stage).value_or(Routine());
    for (const auto* slots : {&routine.inputs, &routine.outputs}) {
      for (const Routine::Slot& slot : *slots) four.attributes.try_emplace(slot.name, 4, 1.0);
    }
  }
  if (!part.cutoff.attribute.empty()) {
    interaction.cutoff.distance = part.cutoff.distance = part.cutoff.times;
    four.attributes[part.cutoff.attribute].assign(4, 1.0);
  }
  return ForcePlan({.system = std::make_shared<System>(four),
                    .precision = precision,
                    .interactions = {interaction},
                    .clock = clock});
}

}  // namespace forcelink
