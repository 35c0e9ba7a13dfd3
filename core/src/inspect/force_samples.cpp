#include "inspect/force_samples.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cpu/batch.hpp"
#include "physics/neighborhood.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

// Checkpoints hold these samples, so the choice of inputs must not change.
constexpr int sample_bins = 16, rows_in_bin = 256;  // enough to meet every row of a usual table
constexpr std::size_t most_sampled_parts = 4;

/// The inputs of one stage of a potential, row by row. The coordinate sweeps its range, and the rest is
/// random.
class SampleRows {
 public:
  SampleRows(const Interaction& interaction, const Potential& potential, const Cutoff& cutoff,
             const Routine& routine, const System& system)
      : interaction_(interaction),
        ranges_(potential.ranges),
        cutoff_(cutoff),
        routine_(routine),
        system_(system),
        sizes_(values_of(system, cutoff.attribute)) {
    // One particle of each type comes first, so that a rare type is met too.
    std::vector<std::uint8_t> lacks = interaction.meets_type;
    for (std::size_t i = 0; i < system.ids.size(); ++i) {
      if (system.types[i] < lacks.size() && std::exchange(lacks[system.types[i]], 0) != 0)
        particles_.push_back(i);
    }
    for (std::size_t i = 0, end = 2 * particles_.size() + 16;
         i < system.ids.size() && particles_.size() < end; ++i) {
      if (system.types[i] < lacks.size() && interaction.meets_type[system.types[i]] != 0)
        particles_.push_back(i);
    }
    for (const Routine::Slot& slot : routine.inputs) attributes_.push_back(picked(slot.name));
  }

  [[nodiscard]] bool empty() const { return particles_.empty(); }

  void fill(const auto& in, int row) const {
    const RandomBits bits = philox(0, {std::uint32_t(row), 0, 0, 0});
    const std::size_t i = bits.a % particles_.size();
    const std::size_t j = bits.b % particles_.size();
    const Triple<double> normal = normal_noise<double>(1, 0, row);
    const Triple<double> velocity = as_triple(system_.velocities[particles_[i]]);
    const double along = (row + 0.5) / (sample_bins * rows_in_bin);
    const bool is_field = interaction_.scope == Scope::field;
    if (is_field) {
      set_vector(in, FORCELINK_FIELD_POSITION,
                 as_triple(system_.box.origin) +
                     edges(system_.box).times({along, bits.c * 0x1p-32, bits.d * 0x1p-32}));
      set_vector(in, FORCELINK_FIELD_VELOCITY, velocity);
      in[FORCELINK_FIELD_MASS] = system_.masses[particles_[i]];
      in[FORCELINK_FIELD_CHARGE] = system_.charges[particles_[i]];
    } else {
      const double value = coordinate(along, particles_[i], particles_[j]);
      in[FORCELINK_PAIR_R_SQUARED] = member_count(interaction_.scope) > 2 ? value : value * value;
      set_vector(in, FORCELINK_PAIR_SEPARATION, normal * (value / norm(normal)));
      set_vector(in, FORCELINK_PAIR_VELOCITY, velocity - as_triple(system_.velocities[particles_[j]]));
      in[FORCELINK_PAIR_CHARGE_I] = system_.charges[particles_[i]];
      in[FORCELINK_PAIR_CHARGE_J] = system_.charges[particles_[j]];
      in[FORCELINK_PAIR_NOISE] = bits.c * 0x1p-31 - 1;
    }
    int slot = is_field ? int{FORCELINK_FIELD_INPUTS} : int{FORCELINK_PAIR_INPUTS};
    const auto [x, y, z] = system_.box.periodic;
    const Placement place{.edges = edges(system_.box), .open = Triple<bool>{!x, !y, !z}.as<std::uint32_t>()};
    for (std::uint32_t k = 0, edge_inputs = 0; k < attributes_.size(); ++k) {
      const forcelink_role role = routine_.inputs[k].role;
      const auto range = std::ranges::find(ranges_, routine_.inputs[k].name, &Potential::Range::attribute);
      if (range != ranges_.end() && std::isfinite(range->high - range->low)) {
        in[slot++] = range->low + along * (range->high - range->low);
        continue;
      }
      if (role == FORCELINK_HISTORY) {
        in[slot++] = 1e-3 * coordinate(along, particles_[i], particles_[j]) * component(normal, k % 3);
        continue;
      }
      in[slot++] = role == FORCELINK_NORMAL  ? normal.x
                   : role == FORCELINK_EDGES ? edges_input(place, edge_inputs++)
                                             : attributes_[k][role == FORCELINK_OF_J ? j : i];
    }
  }

 private:
  /// Of the chosen particles; 0 if there is no such attribute.
  [[nodiscard]] std::vector<double> picked(const std::string& name) const {
    const std::vector<double> all = values_of(system_, name);
    const std::size_t axis = std::ranges::find(velocity_names, name) - velocity_names.begin();
    std::vector<double> values;
    for (const std::size_t i : particles_)
      values.push_back(axis < 3 ? system_.velocities[i][axis] : all.empty() ? 0 : all[i]);
    return values;
  }

  [[nodiscard]] double coordinate(double along, std::size_t i, std::size_t j) const {
    if (interaction_.scope == Scope::angle) return along * std::numbers::pi;
    if (interaction_.scope == Scope::dihedral) return (2 * along - 1) * std::numbers::pi;
    double end = cutoff_.distance.value_or(INFINITY);
    if (!sizes_.empty()) end = std::min(end, cutoff_.times * (sizes_[i] + sizes_[j]) / 2);
    if (!std::isfinite(end)) return total_edge_length(system_.box) * std::pow(1e-6, 1 - along);
    // The first quarter is for a cutoff that is far longer than the range of the force.
    return along < 0.25 ? end * 1e-2 * std::pow(1e-7, 1 - 4 * along) : end * (along - 0.25) / 0.75;
  }

  const Interaction& interaction_;
  const std::vector<Potential::Range>& ranges_;  ///< these attributes sweep their whole range
  const Cutoff& cutoff_;
  const Routine& routine_;
  const System& system_;
  std::vector<double> sizes_;
  std::vector<std::size_t> particles_;
  std::vector<std::vector<double>> attributes_;
};

/// Appends the sum of each output and of its size, for each bin.
void add_samples(std::vector<double>& samples, const HostTerm& ready, forcelink_stage stage,
                 const SampleRows& rows, double time) {
  const bool is_field = ready.term.scope == Scope::field;
  const std::size_t outputs = (is_field ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS}) +
                              ready.term.force->routine(stage)->outputs.size();
  const auto batch =
      std::make_unique<WiredBatch<double, FORCELINK_PAIR_INPUTS, FORCELINK_FIELD_OUTPUTS, rows_in_bin>>();
  for (int bin = 0; bin < sample_bins; ++bin) {
    for (int k = 0; k < rows_in_bin; ++k) {
      (*batch)[k][is_field ? int{FORCELINK_FIELD_TIME} : int{FORCELINK_PAIR_TIME}] = time;
      rows.fill((*batch)[k], bin * rows_in_bin + k);
    }
    batch->evaluate(ready, FORCELINK_CPU_BASELINE, time, rows_in_bin, nullptr, true, stage);
    for (std::size_t slot = 0; slot < outputs; ++slot) {
      double sum = 0;
      double size = 0;
      for (const double value : std::span(batch->outputs[slot]).first(rows_in_bin)) {
        if (!(std::abs(value) < 1e300)) continue;
        sum += value;
        size += std::abs(value);
      }
      samples.insert(samples.end(), {sum, size});
    }
  }
}

/// Likewise for the energies of particles with two neighbours.
void add_neighborhood_samples(std::vector<double>& samples, const HostTerm& ready, const SampleRows& rows,
                              std::size_t listed) {
  const std::uint32_t width = neighbor_row_width(std::uint32_t(listed));
  std::vector<double> around(std::size_t{3} * width);
  for (int bin = 0; bin < sample_bins; ++bin) {
    double sum = 0, size = 0;
    for (int row = bin * rows_in_bin; row < (bin + 1) * rows_in_bin; ++row) {
      const int of_place[] = {row, row, sample_bins * rows_in_bin - 1 - row / 2};
      for (std::size_t place = 0; place < 3; ++place) {
        std::array<double, FORCELINK_PAIR_INPUTS + max_listed_inputs> pair{};
        rows.fill(pair.data(), of_place[place]);
        double* const to = &around[place * width];
        if (place > 0) std::copy_n(&pair[FORCELINK_PAIR_SEPARATION], 3, to + FORCELINK_NEIGHBOR_OFFSET);
        if (place > 0) to[FORCELINK_NEIGHBOR_DISTANCE] = std::sqrt(pair[FORCELINK_PAIR_R_SQUARED]);
        std::copy_n(&pair[FORCELINK_PAIR_INPUTS], listed, to + FORCELINK_NEIGHBOR_INPUTS);
      }
      std::array<double, 6> gradients{};
      const double energy =
          evaluate_neighborhood(ready, FORCELINK_CPU_BASELINE, around.data(), 2, gradients.data());
      if (std::abs(energy) < 1e300) sum += energy, size += std::abs(energy);
    }
    samples.insert(samples.end(), {sum, size});
  }
}

}  // namespace

std::vector<double> sample_force(const Interaction& interaction, const System& particles,
                                 const Clock& clock) {
  std::vector<double> samples;
  const std::size_t stride = interaction.parts.size() / most_sampled_parts + 1;
  for (std::size_t k = 0; k < interaction.parts.size(); k += stride) {
    const Interaction::Part& part = interaction.parts[k];
    const Term term{.scope = interaction.scope,
                    .force = interaction.force,
                    .precision = Precision::full,
                    .potentials = {interaction.potential_at(part, Precision::full, clock.dt, clock.step)},
                    .interactions = {0},
                    .cutoffs = {0},
                    .potential_indices = {0}};
    const HostTerm ready(term);
    // The part's own cutoff may be rounded to the run's precision, which a resumed run need not share.
    const Cutoff cutoff =
        interaction.has_cutoff() ? interaction.cutoff_with(part, *term.potentials[0]) : Cutoff();
    for (const forcelink_stage stage : {FORCELINK_STAGE_FORCE, FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
      const std::optional<Routine>& routine = interaction.force->routine(stage);
      if (!routine) continue;
      const SampleRows rows(interaction, *term.potentials[0], cutoff, *routine, particles);
      if (!rows.empty()) add_samples(samples, ready, stage, rows, clock.now().time);
    }
    if (const std::optional<Routine>& routine = interaction.force->routine(FORCELINK_STAGE_NEIGHBORHOOD)) {
      const SampleRows rows(interaction, *term.potentials[0], cutoff, *routine, particles);
      if (!rows.empty()) add_neighborhood_samples(samples, ready, rows, routine->inputs.size());
    }
  }
  return samples;
}

std::vector<double> ForceSamples::of(const Interaction& interaction, const System& particles,
                                     const Clock& clock) {
  const bool depends_on_state =
      interaction.parts.empty() || !interaction.has_cutoff() || !interaction.force->is_plain() ||
      reach_of(interaction.parts[0].cutoff) != Reach::fixed || !interaction.ramps().empty() ||
      (interaction.force->needs() & (need_velocity | need_time)) != 0;
  if (depends_on_state) return sample_force(interaction, particles, clock);
  const auto [entry, is_new] = by_potential_.try_emplace(interaction.parts[0].potential);
  if (is_new) entry->second = sample_force(interaction, particles, clock);
  return entry->second;
}

void ForceSamples::forget_old_potentials() {
  std::erase_if(by_potential_, [](const auto& entry) { return entry.first.expired(); });
}

bool is_same_force(const std::vector<double>& then, const std::vector<double>& now, const Force& force) {
  if (then.size() != now.size()) return false;
  const double tolerance = force.uses_float() ? 1e-4 : 1e-6;
  for (std::size_t k = 0; k < now.size(); k += 2) {
    const double allowed = tolerance * std::max(then[k + 1], now[k + 1]);
    if (!(std::abs(then[k] - now[k]) <= allowed && std::abs(then[k + 1] - now[k + 1]) <= allowed))
      return false;
  }
  return true;
}

}  // namespace forcelink
