#include "model/force_plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/philox.hpp"

namespace forcelink {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 28;

std::vector<const ParticleSet*> named_sets(const Model& model) {
  std::vector<const ParticleSet*> sets;
  std::set<const ParticleSet*> seen = {nullptr};
  const auto add = [&](const SetPointer& set) {
    if (seen.insert(set.get()).second) sets.push_back(set.get());
  };
  for (const Interaction& interaction : model.interactions) {
    add(interaction.first);
    add(interaction.second);
    for (const Interaction::Part& part : interaction.parts) {
      add(part.first_type);
      add(part.second_type);
    }
  }
  std::ranges::for_each(model.frozen, add);
  std::ranges::for_each(model.unthermostatted, add);
  return sets;
}

/// Splits the classes by each set in turn. Returns one particle of each class.
std::vector<std::size_t> classify(const Model& model, std::vector<std::uint32_t>& classes) {
  std::vector<std::size_t> examples = {0};
  for (const ParticleSet* set : named_sets(model)) {
    std::vector<std::int32_t> half_of(2 * examples.size(), -1);
    examples.clear();
    for (std::size_t i = 0; i < classes.size(); ++i) {
      std::int32_t& half = half_of[2 * classes[i] + (set->members[i] ? 1 : 0)];
      if (half < 0) {
        half = static_cast<std::int32_t>(examples.size());
        examples.push_back(i);
      }
      classes[i] = half;
    }
    if (examples.size() > max_classes)
      throw InputError(fmt::format(
          "the sets in use tell more than {} kinds of particle apart, which is the limit", max_classes));
  }
  return examples;
}

/// A pair that is in the sets both ways round has its cells listed twice, and still counts once.
std::vector<std::size_t> cells_of(const Interaction& interaction, const Interaction::Part& part,
                                  const std::vector<std::size_t>& examples) {
  if (interaction.is_bonded()) return interaction.group_types;
  const auto classes_in = [&](const SetPointer& set, const SetPointer& type) {
    std::vector<std::size_t> classes;
    for (std::size_t c = 0; c < examples.size(); ++c) {
      if (set->members[examples[c]] && (!type || type->members[examples[c]])) classes.push_back(c);
    }
    return classes;
  };
  if (interaction.scope != Scope::pair) return classes_in(interaction.first, nullptr);
  std::vector<std::size_t> cells;
  const auto add_pairs = [&](const SetPointer& first_type, const SetPointer& second_type) {
    const std::vector<std::size_t> first = classes_in(interaction.first, first_type);
    for (const std::size_t b : classes_in(interaction.second, second_type)) {
      for (const std::size_t a : first)
        cells.insert(cells.end(), {a * examples.size() + b, b * examples.size() + a});
    }
  };
  add_pairs(part.first_type, part.second_type);
  if (part.first_type != part.second_type) add_pairs(part.second_type, part.first_type);
  return cells;
}

/// Which law acts in a cell.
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
};

/// The first draft of this force that has these cells free, which may be a new one. Each wall has its own.
Draft& draft_with_room(std::vector<Draft>& drafts, const Interaction& interaction,
                       const std::vector<std::size_t>& cells, std::size_t cell_count) {
  for (Draft& draft : drafts) {
    const auto is_free = [&](std::size_t cell) { return draft.cells[cell].interaction == Term::none; };
    if (draft.first->scope == interaction.scope && interaction.scope != Scope::wall &&
        draft.first->force == interaction.force && std::ranges::all_of(cells, is_free)) {
      return draft;
    }
  }
  return drafts.emplace_back(Draft{&interaction, std::vector<Origin>(cell_count), cells[0]});
}

std::vector<Draft> draft_terms(const Model& model, const std::vector<std::size_t>& examples) {
  std::vector<Draft> drafts;
  for (std::int32_t index = 0; index < std::ssize(model.interactions); ++index) {
    const Interaction& interaction = model.interactions[index];
    const std::size_t cell_count = interaction.is_bonded()
                                       ? group_type_count(*model.system, interaction.scope)
                                   : interaction.scope == Scope::pair ? examples.size() * examples.size()
                                                                      : examples.size();
    for (std::size_t part = 0; part < interaction.parts.size(); ++part) {
      const std::vector<std::size_t> cells = cells_of(interaction, interaction.parts[part], examples);
      if (cells.empty()) continue;
      Draft& draft = draft_with_room(drafts, interaction, cells, cell_count);
      for (const std::size_t cell : cells) draft.cells[cell] = {index, part};
    }
    if (drafts.size() > max_terms) {
      throw InputError(fmt::format(
          "interactions[{}] is past the limit of {} forces at once; entries of one force count as one "
          "where they act on different particles",
          index, max_terms));
    }
  }
  std::ranges::stable_sort(drafts, {}, [](const Draft& draft) { return draft.first->scope; });
  return drafts;
}

/// `origins` gets the origin of each of the term's laws.
Term fill_tables(Draft draft, const Model& model, std::vector<Origin>& origins) {
  const Origin some = draft.cells[draft.some_cell];
  if (std::ranges::count(draft.cells, some) == std::ssize(draft.cells)) draft = {draft.first, {some}, 0};
  Term term{.scope = draft.first->scope,
            .force = draft.first->force,
            .precision = model.precision,
            .surface = draft.first->surface,
            .some_cell = draft.some_cell};
  if (draft.cells.size() * draft.first->parts[0].law->bytes.size() > max_table_bytes) {
    throw InputError(
        fmt::format("the parameters of {} for all pairs of sets take more than the limit of {} MB",
                    term.force->title(), max_table_bytes >> 20));
  }
  std::map<Origin, std::uint32_t> law_of;
  for (const Origin& cell : draft.cells) {
    const bool acts = cell.interaction != Term::none;
    const Origin origin = acts ? cell : some;
    const Interaction& interaction = model.interactions[origin.interaction];
    const auto* taper = std::get_if<Switch>(&interaction.ending);
    term.interactions.push_back(cell.interaction);
    term.cutoffs.push_back(acts ? interaction.cutoff : 0);
    term.switch_starts.push_back(acts && taper != nullptr ? taper->start : term.cutoffs.back());
    term.shifted.push_back(interaction.is_shifted() ? 1 : 0);
    term.has_switch |= taper != nullptr;
    term.has_shift |= interaction.is_shifted();
    term.noise_keys.push_back(stream_key(model.seed, Purpose::pair_noise, origin.interaction));
    const auto [entry, is_new] = law_of.emplace(origin, term.laws.size());
    if (is_new) {
      term.laws.push_back(interaction.parts[origin.part].law);
      origins.push_back(origin);
    }
    term.law_indices.push_back(entry->second);
  }
  return term;
}

}  // namespace

double Term::longest_cutoff() const { return std::ranges::max(cutoffs); }

bool Term::has_one_cutoff() const { return std::ranges::min(cutoffs) == longest_cutoff(); }

ForcePlan::ForcePlan(const Model& model) : classes(model.system->ids.size()), dt_(model.clock.dt) {
  const std::vector<std::size_t> examples = classify(model, classes);
  class_count = static_cast<std::uint32_t>(examples.size());
  for (const std::size_t example : examples) {
    roles.push_back(is_in_any(model.frozen, example)            ? Role::frozen
                    : is_in_any(model.unthermostatted, example) ? Role::unthermostatted
                                                                : Role::thermostatted);
  }
  add_terms(model, examples);
  add_links(model);
}

void ForcePlan::add_terms(const Model& model, const std::vector<std::size_t>& examples) {
  std::map<std::size_t, std::shared_ptr<const Interaction>> copies;
  for (Draft& draft : draft_terms(model, examples)) {
    std::vector<Origin> origins;
    Term& term = terms.emplace_back(fill_tables(std::move(draft), model, origins));
    for (std::size_t law = 0; law < origins.size(); ++law) {
      const auto index = static_cast<std::size_t>(origins[law].interaction);
      const Interaction& interaction = model.interactions[index];
      if (interaction.ramps().empty()) continue;
      if (!copies.contains(index)) copies[index] = std::make_shared<Interaction>(interaction);
      ramped_.push_back({terms.size() - 1, law, index, origins[law].part, copies[index], interaction.ramps(),
                         model.clock.step});
      term.laws[law] =
          interaction.law_at(interaction.parts[origins[law].part], model.precision, dt_, model.clock.step);
      term.is_ramped = true;
    }
  }
}

void ForcePlan::add_links(const Model& model) {
  if (has(Scope::pair)) links[0] = link_exclusions(*model.system, model.exclusions);
  for (const Scope scope : {Scope::bond, Scope::angle, Scope::dihedral}) {
    if (!has(scope)) continue;
    std::vector<bool> used(group_type_count(*model.system, scope));
    for (const Interaction& interaction : model.interactions) {
      if (interaction.scope != scope) continue;
      for (const std::size_t type : interaction.group_types) used[type] = true;
    }
    links.at(member_count(scope) - 1) = link_groups(*model.system, scope, used);
  }
}

bool ForcePlan::follow_ramps(std::uint64_t step) {
  // Nothing changes until every law has been made.
  std::vector<std::pair<RampedLaw*, std::shared_ptr<const Law>>> changes;
  for (RampedLaw& ramped : ramped_) {
    if (std::ranges::all_of(ramped.ramps,
                            [&](const Ramp& ramp) { return ramp.at(step) == ramp.at(ramped.step); }))
      continue;
    const Term& term = terms[ramped.term];
    const auto size_of = [](const Law::Block& block) { return block.data.size(); };
    try {
      auto law =
          ramped.interaction->law_at(ramped.interaction->parts[ramped.part], term.precision, dt_, step);
      if (!std::ranges::equal(law->blocks, term.laws[ramped.law]->blocks, {}, size_of, size_of))
        throw InputError("a ramp cannot change the size of a force's arrays");
      changes.emplace_back(&ramped, std::move(law));
    } catch (const InputError& error) {
      throw InputError(fmt::format("step {}: interactions[{}]: {}", step, ramped.index, error.what()));
    }
  }
  for (auto& [ramped, law] : changes) {
    terms[ramped->term].laws[ramped->law] = std::move(law);
    ramped->step = step;
  }
  return !changes.empty();
}

std::vector<double> ForcePlan::cutoffs() const {
  std::vector<double> longest(std::size_t{class_count} * class_count);
  for (const Term& term : terms) {
    for (std::size_t cell = 0; term.scope == Scope::pair && cell < longest.size(); ++cell)
      longest[cell] = std::max(longest[cell], term.cutoffs[term.place_of(cell)]);
  }
  return longest;
}

bool ForcePlan::has(Scope scope) const { return std::ranges::count(terms, scope, &Term::scope) > 0; }

bool ForcePlan::has_links() const { return !std::ranges::all_of(links, &LinkTable::empty); }

ForcePlan plan_alone(Interaction interaction, Precision precision, const Clock& clock) {
  const System four{.ids = {1, 2, 3, 4},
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
  interaction.group_types = {0};
  return ForcePlan({.system = std::make_shared<System>(four),
                    .precision = precision,
                    .interactions = {interaction},
                    .clock = clock});
}

}  // namespace forcelink
