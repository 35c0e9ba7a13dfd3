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

/// Splits the classes by each set in turn. Returns one particle of each class.
std::vector<std::size_t> classify(const std::vector<Interaction>& interactions, ForcePlan& plan) {
  std::vector<std::size_t> examples = {0};
  std::set<const ParticleSet*> seen;
  for (const Interaction& interaction : interactions) {
    for (const ParticleSet* set : {interaction.first.get(), interaction.second.get()}) {
      if (!seen.insert(set).second) continue;
      std::vector<std::int32_t> part_of(2 * examples.size(), -1);
      examples.clear();
      for (std::size_t i = 0; i < plan.classes.size(); ++i) {
        std::int32_t& part = part_of[2 * plan.classes[i] + (set->members[i] ? 1 : 0)];
        if (part < 0) {
          part = static_cast<std::int32_t>(examples.size());
          examples.push_back(i);
        }
        plan.classes[i] = part;
      }
      if (examples.size() > max_classes) {
        throw InputError(fmt::format(
            "the interactions' sets tell more than {} kinds of particle apart, which is the limit",
            max_classes));
      }
    }
  }
  plan.class_count = static_cast<std::uint32_t>(examples.size());
  return examples;
}

/// A pair that is in the sets both ways round has its cells listed twice, and still counts once.
std::vector<std::size_t> cells_of(const Interaction& interaction, const std::vector<std::size_t>& examples) {
  const auto classes_in = [&](const ParticleSet& set) {
    std::vector<std::size_t> classes;
    for (std::size_t c = 0; c < examples.size(); ++c) {
      if (set.members[examples[c]]) classes.push_back(c);
    }
    return classes;
  };
  std::vector<std::size_t> first = classes_in(*interaction.first);
  if (!interaction.force->is_pair()) return first;
  std::vector<std::size_t> cells;
  for (const std::size_t b : classes_in(*interaction.second)) {
    for (const std::size_t a : first)
      cells.insert(cells.end(), {a * examples.size() + b, b * examples.size() + a});
  }
  return cells;
}

/// The first term of this force that has these cells free, which may be a new one.
Term& term_with_room(std::vector<Term>& terms, const Interaction& interaction,
                     const std::vector<std::size_t>& cells, std::size_t cell_count) {
  for (Term& term : terms) {
    const auto is_free = [&](std::size_t cell) { return term.interactions[cell] == Term::none; };
    if (term.force == interaction.force && std::ranges::all_of(cells, is_free)) return term;
  }
  return terms.emplace_back(Term{.force = interaction.force,
                                 .interactions = std::vector(cell_count, Term::none),
                                 .some_cell = cells[0]});
}

void fill_tables(Term& term, const std::vector<Interaction>& interactions, std::uint64_t seed) {
  const std::int32_t some = term.interactions[term.some_cell];
  if (std::ranges::all_of(term.interactions, [&](std::int32_t index) { return index == some; })) {
    term.interactions = {some};
    term.some_cell = 0;
  }
  if (term.interactions.size() * interactions[some].law->bytes.size() > max_table_bytes) {
    throw InputError(
        fmt::format("the parameters of {} for all pairs of sets take more than the limit of {} MB",
                    term.force->title(), max_table_bytes >> 20));
  }
  std::map<std::int32_t, std::uint32_t> law_of;
  for (const std::int32_t index : term.interactions) {
    const std::int32_t source = index == Term::none ? some : index;
    term.cutoffs.push_back(index == Term::none ? 0 : interactions[index].cutoff);
    term.shifted.push_back(interactions[source].shift == Shift::yes ? 1 : 0);
    term.noise_keys.push_back(stream_key(seed, Purpose::pair_noise, source));
    const auto [entry, is_new] = law_of.emplace(source, term.laws.size());
    if (is_new) term.laws.push_back(interactions[source].law);
    term.law_indices.push_back(entry->second);
  }
  term.has_shift = std::ranges::max(term.shifted) != 0;
}

}  // namespace

double Term::longest_cutoff() const { return std::ranges::max(cutoffs); }

bool Term::has_one_cutoff() const { return std::ranges::min(cutoffs) == longest_cutoff(); }

std::vector<double> ForcePlan::cutoffs() const {
  std::vector<double> longest(std::size_t{class_count} * class_count);
  for (const Term& term : pairs) {
    for (std::size_t cell = 0; cell < longest.size(); ++cell) {
      longest[cell] = std::max(longest[cell], term.cutoffs[term.is_uniform() ? 0 : cell]);
    }
  }
  return longest;
}

ForcePlan plan_forces(const std::vector<Interaction>& interactions, std::size_t particle_count,
                      Precision precision, std::uint64_t seed) {
  ForcePlan plan{.classes = std::vector<std::uint32_t>(particle_count)};
  const std::vector<std::size_t> examples = classify(interactions, plan);

  for (std::int32_t index = 0; index < std::ssize(interactions); ++index) {
    const Interaction& interaction = interactions[index];
    const std::vector<std::size_t> cells = cells_of(interaction, examples);
    if (cells.empty()) continue;
    const bool is_pair = interaction.force->is_pair();
    Term& term = term_with_room(is_pair ? plan.pairs : plan.fields, interaction, cells,
                                examples.size() * (is_pair ? examples.size() : 1));
    term.precision = precision;
    for (const std::size_t cell : cells) term.interactions[cell] = index;
    if (plan.pairs.size() + plan.fields.size() > max_terms) {
      throw InputError(fmt::format(
          "interactions[{}] is past the limit of {} forces at once; entries of one force count as one "
          "where they act on different particles",
          index, max_terms));
    }
  }
  for (auto* terms : {&plan.pairs, &plan.fields}) {
    for (Term& term : *terms) fill_tables(term, interactions, seed);
  }
  return plan;
}

ForcePlan plan_alone(Interaction interaction, Precision precision) {
  interaction.first = interaction.second = std::make_shared<ParticleSet>(ParticleSet{"all", {true}});
  return plan_forces({interaction}, 1, precision, 0);
}

}  // namespace forcelink
