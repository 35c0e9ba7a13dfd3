#include "cpu/coordinate_batch.hpp"

#include <algorithm>
#include <utility>

namespace forcelink::cpu {
namespace {

template <class Real>
Real cutoff_squared_of(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, const Wiring& wiring,
                       std::size_t cell, std::uint32_t i, std::uint32_t j) {
  const Real entry = ready.cutoffs_squared[ready.term.place_of(cell)];
  if (ready.term.reach != Reach::scaled) return entry;
  return scaled_cutoff_squared(entry, wiring.scale, pass.particles, i, j, j == the_wall, pass.now);
}

// Each of these calls add(cell, coordinate, cutoff_squared, entry) for what particle i meets.

template <int size, class Real>
void find_groups(const PassArguments<Real>& pass, const Term& term, std::uint32_t i, const auto& add) {
  const Frame<Real>& frame = pass.particles.frame;
  const std::span<const std::uint32_t> words =
      (*pass.plan.groups)[group_kind(term.scope)].of(pass.particles.labels.ordinals[i]);
  const Fraction own = frame.position(i);
  for (std::size_t first = 0; first < words.size(); first += size) {
    const GroupWord group{words[first + size - 1]};
    if (term.interactions[term.place_of(group.type())] == Term::none) continue;
    std::array<std::uint32_t, size - 1> others{};
    for (int k = 0; k + 1 < size; ++k) others[k] = pass.indices[words[first + k]];
    add(group.type(), bonded_coordinate<size, true>(frame, pass.metric, own, others.data(), group.member()),
        0, &words[first]);
  }
}

template <class Real>
void find_walls(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t i,
                const auto& add) {
  const Triple<double> position = pass.metric.place(pass.particles.frame.position(i));
  std::size_t cell = pass.particles.frame.packed_positions[i].particle_class;
  for (const Surface& surface : ready.term.surfaces) {
    const Real cutoff_squared =
        cutoff_squared_of(pass, ready, ready.term.wirings[FORCELINK_STAGE_FORCE], cell, i, the_wall);
    const InternalCoordinate<Real> coordinate =
        surface.coordinate(surface.nearest_image(position, pass.metric), cutoff_squared);
    if (coordinate.value < cutoff_squared) add(cell, coordinate, cutoff_squared, nullptr);
    cell += pass.plan.class_count;
  }
}

}  // namespace

template <class Real>
void CoordinateBatch<Real>::start(const PassArguments<Real>& pass, std::uint32_t first, std::uint32_t end,
                                  std::optional<std::span<const std::uint32_t>> rows) {
  pass_ = &pass;
  first_ = first;
  end_ = end;
  rows_ = rows;
  const std::uint32_t history_size = pass.particles.layout.history_size;
  for (std::uint32_t i = first; history_size > 0 && i < end; ++i)
    contacts_[i % lanes] = pass.particles.contacts(i, pass.next_contacts, history_size);
}

template <class Real>
void CoordinateBatch<Real>::find_pairs(const HostTermIn<Real>& ready, const Wiring& wiring, std::uint32_t i,
                                       const auto& add) const {
  const PassArguments<Real>& pass = *pass_;
  const Frame<Real>& frame = pass.particles.frame;
  const PackedPosition<Real> packed = frame.packed_positions[i];
  const auto meet = [&](std::uint32_t j, const Triple<Real>& separation) {
    const std::size_t cell =
        packed.particle_class * pass.plan.class_count + frame.packed_positions[j].particle_class;
    const Real cutoff_squared = cutoff_squared_of(pass, ready, wiring, cell, i, j);
    if (dot(separation, separation) < cutoff_squared)
      add(cell, pair_coordinate(separation, j), cutoff_squared, nullptr);
  };
  const Fraction own = frame.position(i);
  const auto finely_from = [&](std::uint32_t j) {
    return pass.metric.template separation<true>(own, frame.position(j));
  };
  if (rows_ && ready.term.reach != Reach::unlimited) {
    const std::span<const std::uint32_t> rows = *rows_;
    for (std::size_t k = i % lanes; k < rows.size() && rows[k] != i; k += lanes)
      meet(rows[k], pass.plan.fine_separations
                        ? finely_from(rows[k])
                        : pass.metric.template separation<true>(packed, frame.packed_positions[rows[k]]));
    return;
  }
  const std::uint32_t* ordinals = pass.particles.labels.ordinals;
  const GroupList& exclusions = pass.plan.exclusions();
  for (std::uint32_t j = 0; j < pass.count; ++j) {
    if (j != i && (exclusions.empty() || std::ranges::count(exclusions.of(ordinals[i]), ordinals[j]) == 0))
      meet(j, finely_from(j));
  }
}

template <class Real>
void CoordinateBatch<Real>::run(const HostTermIn<Real>& ready, forcelink_stage stage, bool with_energy,
                                const Use& use) {
  const Term& term = ready.term;
  int count = 0;
  const auto flush = [&] {
    evaluate(ready, stage, count, with_energy);
    use(std::span(encounters_).first(std::exchange(count, 0)));
  };
  for (std::uint32_t i = first_; i < end_; ++i) {
    const auto add = [&](std::size_t cell, const InternalCoordinate<Real>& coordinate, Real cutoff_squared,
                         const std::uint32_t* entry) {
      Encounter<Real>& at = encounters_[count];
      at.particle = i;
      at.place = term.place_of(cell);
      at.coordinate = coordinate;
      at.cutoff_squared = cutoff_squared;
      at.entry = entry;
      if (++count == capacity) flush();
    };
    if (term.scope == Scope::pair) find_pairs(ready, term.wirings[stage], i, add);
    if (term.scope == Scope::wall) find_walls(*pass_, ready, i, add);
    if (term.scope == Scope::bond) find_groups<2>(*pass_, term, i, add);
    if (term.scope == Scope::angle) find_groups<3>(*pass_, term, i, add);
    if (term.scope == Scope::dihedral) find_groups<4>(*pass_, term, i, add);
  }
  if (count > 0) flush();
}

template <class Real>
void CoordinateBatch<Real>::set_inputs(const Term& term, const Wiring& wiring, int count, int padded) {
  const Particles<Real>& particles = pass_->particles;
  const Instant now = pass_->now;
  const Needs needs = term.force->needs();
  const bool at_wall = term.scope == Scope::wall;
  const bool has_history = std::ranges::count(wiring.inputs, FORCELINK_HISTORY, &Wire::role) > 0;
  for (int k = 0; k < padded; ++k) {
    const Encounter<Real>& at = encounters_[std::min(k, count - 1)];
    places_[k] = static_cast<std::int32_t>(at.place);
    if (needs != 0)
      set_pair_inputs<true>(batch_[k], needs, particles, at.particle, at.coordinate.other,
                            at.coordinate.direction, term.noise_keys[at.place], now);
    parties_[k] = {at.particle, at.coordinate.other, at_wall};
    if (has_history && k < count)
      parties_[k].history = contacts_[at.particle % lanes].find(
          partner_of(particles, at.coordinate.other, at_wall), term.interactions[at.place]);
  }
  wiring.for_each_input([&](int slot, const Wire wire) {
    for (int k = 0; k < padded; ++k)
      batch_[k][FORCELINK_PAIR_INPUTS + slot] = listed_input(wire, parties_[k], particles, now);
  });
}

template <class Real>
void CoordinateBatch<Real>::take_outputs(const HostTermIn<Real>& ready, int count, bool with_energy) {
  const Term& term = ready.term;
  const Wiring& wiring = term.wirings[FORCELINK_STAGE_FORCE];
  const bool gives_vector = term.force->gives(FORCELINK_FORCE);
  const bool has_history = term.has_history();
  for (int k = 0; k < count; ++k) {
    Encounter<Real>& at = encounters_[k];
    const auto listed = [&](int slot) { return output(slot, k); };
    const Truncation<Real> truncation{
        .has_switch = term.has_switch,
        .switching = term.has_switch ? ready.switches[at.place] : SwitchingFunction<Real>{},
        .energy_at_cutoff = with_energy && term.shifted[at.place] != 0 ? energies_at_cutoff_[k] : 0};
    const PotentialValue<Real> value{with_energy ? batch_.outputs[FORCELINK_PAIR_ENERGY][k] : 0,
                                     batch_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k]};
    at.contribution = contribution_of(term.scope, at.coordinate, value, truncation, gives_vector,
                                      listed_vector<Real>(wiring, FORCELINK_FORCE, listed));
    at.torque = listed_vector<Real>(wiring, FORCELINK_TORQUE, listed);
    if (!has_history) continue;
    const std::uint32_t partner =
        partner_of(pass_->particles, at.coordinate.other, term.scope == Scope::wall);
    store_history(contacts_[at.particle % lanes].append(partner, term.interactions[at.place]),
                  pass_->particles.layout.history_size, wiring, listed);
  }
}

template <class Real>
void CoordinateBatch<Real>::evaluate(const HostTermIn<Real>& ready, forcelink_stage stage, int count,
                                     bool with_energy) {
  const Term& term = ready.term;
  const int padded = (count + lanes - 1) / lanes * lanes;
  set_inputs(term, term.wirings[stage], count, padded);
  with_energy |= term.has_switch;
  const auto evaluate_at = [&](const auto& coordinate_of) {
    for (int k = 0; k < padded; ++k)
      batch_[k][FORCELINK_PAIR_R_SQUARED] = coordinate_of(encounters_[std::min(k, count - 1)]);
    batch_.evaluate(ready, pass_->instruction_set, pass_->now.time, padded, places_.data(), with_energy,
                    stage);
  };
  if (stage == FORCELINK_STAGE_FORCE && with_energy && term.has_shift) {
    evaluate_at([](const Encounter<Real>& at) { return at.cutoff_squared; });
    std::copy_n(batch_.outputs[FORCELINK_PAIR_ENERGY].begin(), count, energies_at_cutoff_.begin());
  }
  evaluate_at([](const Encounter<Real>& at) { return at.coordinate.value; });
  if (stage == FORCELINK_STAGE_FORCE) take_outputs(ready, count, with_energy);
}

template class CoordinateBatch<float>;
template class CoordinateBatch<double>;

}  // namespace forcelink::cpu
