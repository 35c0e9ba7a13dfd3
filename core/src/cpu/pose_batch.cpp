#include "cpu/pose_batch.hpp"

#include <algorithm>
#include <utility>

namespace forcelink::cpu {
namespace {

// Each of these calls add(cell, pose, link) for what particle i meets.

template <int size, class Real>
void find_groups(const Pass<Real>& pass, const Term& term, std::uint32_t i, const auto& add) {
  const Frame<Real>& frame = pass.particles.frame;
  const std::span<const std::uint32_t> words =
      pass.plan.links_of(term.scope).of(pass.particles.labels.ranks[i]);
  const Fraction own = frame.position(i);
  for (std::size_t first = 0; first < words.size(); first += size) {
    const LinkTag tag{words[first + size - 1]};
    if (term.interactions[term.place_of(tag.cell())] == Term::none) continue;
    std::array<std::uint32_t, size - 1> others{};
    for (int k = 0; k + 1 < size; ++k) others[k] = pass.indices[words[first + k]];
    add(tag.cell(), bonded_pose<size, true>(frame, pass.metric, own, others.data(), tag.place()),
        &words[first]);
  }
}

template <class Real>
void find_wall(const Pass<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t i, const auto& add) {
  const std::size_t cell = pass.particles.frame.sites[i].particle_class;
  const Real cutoff_squared = ready.cutoffs_squared[ready.term.place_of(cell)];
  const Pose<Real> pose =
      ready.term.surface.pose(pass.metric.place(pass.particles.frame.position(i)), cutoff_squared);
  if (pose.coordinate < cutoff_squared) add(cell, pose, nullptr);
}

template <class Real>
void find_pairs(const Pass<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t i, const auto& add) {
  const Frame<Real>& frame = pass.particles.frame;
  const std::uint32_t* ranks = pass.particles.labels.ranks;
  const LinkTable& exclusions = pass.plan.exclusions();
  for (std::uint32_t j = 0; j < pass.plan.classes.size(); ++j) {
    const std::size_t cell =
        frame.sites[i].particle_class * pass.plan.class_count + frame.sites[j].particle_class;
    const Pose<Real> pose =
        pair_pose(pass.metric.template separation<true>(frame.position(i), frame.position(j)), j);
    if (j == i || !(pose.coordinate < ready.cutoffs_squared[ready.term.place_of(cell)])) continue;
    if (exclusions.empty() || std::ranges::count(exclusions.of(ranks[i]), ranks[j]) == 0)
      add(cell, pose, nullptr);
  }
}

}  // namespace

template <class Real>
void PoseBatch<Real>::run(const Pass<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t first,
                          std::uint32_t end, bool with_energy, const Use& use) {
  const Term& term = ready.term;
  int count = 0;
  const auto flush = [&] {
    evaluate(pass, ready, count, with_energy);
    use(std::span(encounters_).first(std::exchange(count, 0)));
  };
  for (std::uint32_t i = first; i < end; ++i) {
    const auto add = [&](std::size_t cell, const Pose<Real>& pose, const std::uint32_t* link) {
      encounters_[count] = {i, term.place_of(cell), pose, link, {}};
      if (++count == capacity) flush();
    };
    if (term.scope == Scope::pair) find_pairs(pass, ready, i, add);
    if (term.scope == Scope::wall) find_wall(pass, ready, i, add);
    if (term.scope == Scope::bond) find_groups<2>(pass, term, i, add);
    if (term.scope == Scope::angle) find_groups<3>(pass, term, i, add);
    if (term.scope == Scope::dihedral) find_groups<4>(pass, term, i, add);
  }
  if (count > 0) flush();
}

template <class Real>
void PoseBatch<Real>::evaluate(const Pass<Real>& pass, const HostTermIn<Real>& ready, int count,
                               bool with_energy) {
  const Term& term = ready.term;
  const Needs needs = term.force->needs();
  const int padded = (count + lanes - 1) / lanes * lanes;
  for (int k = 0; k < padded; ++k) {
    const Encounter<Real>& at = encounters_[std::min(k, count - 1)];
    places_[k] = static_cast<std::int32_t>(at.place);
    batch_[k][FORCELINK_PAIR_R_SQUARED] = at.pose.coordinate;
    if (needs != 0) {
      set_pair_inputs<true>(batch_[k], needs, pass.particles, at.particle, at.pose.other, at.pose.direction,
                            term.noise_keys[at.place], pass.now);
    }
  }
  with_energy |= term.has_switch;
  batch_.evaluate(ready, pass.instruction_set, padded, places_.data(), with_energy);
  const auto& energies = batch_.outputs[FORCELINK_PAIR_ENERGY];
  for (int k = 0; k < count; ++k) {
    Encounter<Real>& at = encounters_[k];
    at.value = {with_energy ? energies[k] : 0, batch_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k]};
    if (term.has_switch) at.value = ready.tapers[at.place](at.value, at.pose.coordinate);
  }
  if (!with_energy || !term.has_shift) return;
  for (int k = 0; k < padded; ++k) batch_[k][FORCELINK_PAIR_R_SQUARED] = ready.cutoffs_squared[places_[k]];
  batch_.evaluate(ready, pass.instruction_set, padded, places_.data(), true);
  for (int k = 0; k < count; ++k)
    encounters_[k].value.energy -= term.shifted[places_[k]] != 0 ? energies[k] : 0;
}

template class PoseBatch<float>;
template class PoseBatch<double>;

}  // namespace forcelink::cpu
