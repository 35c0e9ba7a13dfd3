#include "cpu/coordinate_batch.hpp"

#include <algorithm>
#include <utility>

#include "cpu/pair_walk.hpp"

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
void find_groups(const PassArguments<Real>& pass, const Term& term, std::uint32_t i,
                 SymmetricTensor* equal_share, const auto& add) {
  const Frame<Real>& frame = pass.particles.frame;
  const std::span<const std::uint32_t> words =
      (*pass.plan.groups)[group_kind(term.scope)].of(pass.particles.labels.ordinals[i]);
  const Fraction own = frame.position(i);
  for (std::size_t first = 0; first < words.size(); first += size) {
    const GroupWord group{words[first + size - 1]};
    if (term.interactions[term.place_of(group.type())] == Term::none) continue;
    std::array<std::uint32_t, size - 1> others{};
    for (int k = 0; k + 1 < size; ++k) others[k] = pass.indices[words[first + k]];
    add(group.type(),
        bonded_coordinate<size, true>(frame, pass.metric, own, others.data(), group.member(), equal_share), 0,
        &words[first]);
  }
}

/// `contact` gets that of each before add() is called for it.
template <class Real>
void find_walls(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t i,
                WallContact<Real>& contact, const auto& add) {
  const Triple<double> position = pass.metric.place(pass.particles.frame.position(i));
  std::size_t cell = pass.particles.frame.packed_positions[i].particle_class;
  for (const Surface& surface : ready.term.surfaces) {
    const Real cutoff_squared =
        cutoff_squared_of(pass, ready, ready.term.wirings[FORCELINK_STAGE_FORCE], cell, i, the_wall);
    const auto visit = [&](const WallContact<Real>& found) {
      contact = found;
      add(cell, found.coordinate, cutoff_squared, nullptr);
    };
    if (surface.is_smooth() && surface.pose == no_pose) {
      for_each_contact<false>(surface, pass.particles, i, position, pass.metric, pass.now, cutoff_squared,
                              visit);
    } else {
      for_each_contact<true>(surface, pass.particles, i, position, pass.metric, pass.now, cutoff_squared,
                             visit);
    }
    cell += pass.plan.class_count;
  }
}

/// `shift` gets that of each pair before add() is called for it.
template <class Real>
void find_pairs(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, const Wiring& wiring,
                std::uint32_t i, std::optional<std::span<const std::uint32_t>> rows,
                Triple<std::int32_t>& shift, const auto& add) {
  const PackedPosition<Real>* const packed = pass.particles.frame.packed_positions;
  const std::size_t first_cell = packed[i].particle_class * pass.plan.class_count;
  for_each_pair_of(
      pass, i, ready.term.reach == Reach::unlimited ? std::nullopt : rows,
      [&](std::uint32_t j, const Triple<Real>& separation, const Triple<std::int32_t>& its_shift) {
        const std::size_t cell = first_cell + packed[j].particle_class;
        const Real cutoff_squared = cutoff_squared_of(pass, ready, wiring, cell, i, j);
        shift = its_shift;
        if (dot(separation, separation) < cutoff_squared)
          add(cell, pair_coordinate(separation, j), cutoff_squared, nullptr);
      });
}

/// Copies the elements whose `keep` is -1, and not 0, from the first array of each pair to the second.
/// Returns how many there are.
template <class... T>
int compress([[maybe_unused]] InstructionSet set, const std::int32_t* keep, int count,
             std::pair<const T*, T*>... columns) {
#ifdef __x86_64__
  if constexpr (((sizeof(T) == 4) && ...)) {
    if (set != FORCELINK_CPU_BASELINE) return avx2::compress(keep, count, columns...);
  }
#endif
  int kept = 0;
  for (int k = 0; k < count; kept -= keep[k++]) ((columns.second[kept] = columns.first[k]), ...);
  return kept;
}

/// Sets out[k] to what the wire reads of particle indices[k].
template <class Real>
void gather(const PassArguments<Real>& pass, const Wire& wire, const std::uint32_t* indices, int count,
            Real* out) {
  const auto from = [&](Store store) {  // with a constant for the store, so that the loop has no test
    const Particles<Real> particles = pass.particles;
    const Instant now = pass.now;
    const Wire fixed{wire.role, store, wire.index};
    FORCELINK_VECTOR_LOOP
    for (int k = 0; k < count; ++k) out[k] = read(fixed, particles, indices[k], now);
  };
  if (wire.store == Store::label) return from(Store::label);
  if (wire.store == Store::spin) return from(Store::spin);
  if (wire.store == Store::velocity) return from(Store::velocity);
  if (wire.store == Store::zero) return from(Store::zero);
  from(wire.store);
}

}  // namespace

template <class Real>
void CoordinateBatch<Real>::start(const PassArguments<Real>& pass, std::uint32_t first, std::uint32_t end,
                                  std::optional<std::span<const std::uint32_t>> rows) {
  pass_ = &pass;
  first_ = first;
  end_ = end;
  rows_ = rows;
  if (rows) pairs_.start(pass, first);
  const std::uint32_t history_size = pass.particles.layout.history_size;
  for (std::uint32_t i = first; history_size > 0 && i < end; ++i)
    contacts_[i % lanes] = pass.particles.contacts(i, pass.next_contacts, history_size);
}

/// Makes encounters of those pairs in some rows that are within their cutoffs, and returns how many.
template <class Real>
int CoordinateBatch<Real>::take_listed_pairs(const HostTermIn<Real>& ready, const Wiring& wiring,
                                             std::span<const std::uint32_t> rows) {
  const PassArguments<Real>& pass = *pass_;
  pairs_.find(pass, rows, rows.data() + rows.size());
  const bool is_uniform = ready.term.is_uniform();
  const Real* cutoffs_squared = ready.cutoffs_squared.data();
  alignas(64) Column<Real> limits;
  if (is_uniform) {
    std::fill_n(limits.begin(), pairs_.count, cutoffs_squared[0]);
  } else {
    pairs_.for_each([&](int k, int /*lane*/) { limits[k] = cutoffs_squared[pairs_.cells[k]]; });
  }
  if (ready.term.reach == Reach::scaled) {
    alignas(64) Column<Real> own, others;
    gather(pass, wiring.scale, pairs_.particle.data(), lanes, own.data());
    gather(pass, wiring.scale, pairs_.neighbors, pairs_.count, others.data());
    pairs_.for_each(
        [&](int k, int lane) { limits[k] = scaled_cutoff_squared(limits[k], own[lane], others[k]); });
  }

  const auto own_lanes = int(end_ - first_);
  alignas(64) Column<std::int32_t> acts, numbers, kept;
  pairs_.for_each([&](int k, int lane) {
    acts[k] = -(int{pairs_.r_squared[k] < limits[k]} & int{lane < own_lanes});
    numbers[k] = k;
  });
  const auto column = []<class T>(const T* from, Column<T>& to) { return std::pair(from, to.data()); };
  const int count = compress(pass.instruction_set, acts.data(), pairs_.count, column(numbers.data(), kept),
                             column(pairs_.neighbors, others_), column(pairs_.r_squared.data(), values_),
                             column(pairs_.x.data(), directions_.x), column(pairs_.y.data(), directions_.y),
                             column(pairs_.z.data(), directions_.z));
  const std::uint32_t first = first_;
  FORCELINK_VECTOR_LOOP
  for (int n = 0; n < count; ++n) {
    particles_[n] = first + std::uint32_t(kept[n]) % lanes;
    levers_.set(n, pair_coordinate(directions_[n], 0).lever);
    places_[n] = 0;
  }
  for (int n = 0; !is_uniform && n < count; ++n) places_[n] = pairs_.cells[kept[n]];
  for (int n = 0; ready.term.has_shift && n < count; ++n) cutoffs_squared_[n] = limits[kept[n]];
  return count;
}

template <class Real>
void CoordinateBatch<Real>::run(const HostTermIn<Real>& ready, forcelink_stage stage, bool with_energy,
                                const Use& use) {
  const Term& term = ready.term;
  const Wiring& wiring = term.wirings[stage];
  if (term.has_weighted_pairs) run_weighted(ready, with_energy, use);
  int count = 0;
  const auto flush = [&] {
    if (count == 0) return;
    evaluate(ready, stage, count, with_energy);
    use(std::exchange(count, 0));
  };
  if (const auto rows = rows_;
      term.scope == Scope::pair && rows && term.reach != Reach::unlimited && !pass_->metric.has_images()) {
    for (std::size_t first = 0; first < rows->size(); first += capacity) {
      const auto some = rows->subspan(first, std::min<std::size_t>(capacity, rows->size() - first));
      run_with(pass_->instruction_set, [&] { count = take_listed_pairs(ready, wiring, some); });
      flush();
    }
    return;
  }
  SymmetricTensor equal_share{};
  Triple<std::int32_t> shift{};
  WallContact<Real> contact{};
  for (std::uint32_t i = first_; i < end_; ++i) {
    const auto add = [&](std::size_t cell, const InternalCoordinate<Real>& coordinate, Real cutoff_squared,
                         const std::uint32_t* entry) {
      particles_[count] = i;
      others_[count] = coordinate.other;
      places_[count] = static_cast<std::int32_t>(term.place_of(cell));
      values_[count] = coordinate.value;
      directions_.set(count, coordinate.direction);
      levers_.set(count, coordinate.lever);
      cutoffs_squared_[count] = cutoff_squared;
      entries_[count] = entry;
      shifts_[count] = shift;
      if (term.scope == Scope::wall) wall_contacts_[count] = contact;
      if (with_energy) equal_shares_[count] = equal_share;
      if (++count == capacity) flush();
    };
    if (term.scope == Scope::pair) find_pairs(*pass_, ready, wiring, i, rows_, shift, add);
    if (term.scope == Scope::wall) find_walls(*pass_, ready, i, contact, add);
    if (term.scope == Scope::bond) find_groups<2>(*pass_, term, i, nullptr, add);
    if (term.scope == Scope::angle)
      find_groups<3>(*pass_, term, i, with_energy ? &equal_share : nullptr, add);
    if (term.scope == Scope::dihedral)
      find_groups<4>(*pass_, term, i, with_energy ? &equal_share : nullptr, add);
  }
  flush();
}

template <class Real>
void CoordinateBatch<Real>::run_weighted(const HostTermIn<Real>& ready, bool with_energy, const Use& use) {
  const PassArguments<Real>& pass = *pass_;
  const Term& term = ready.term;
  const Frame<Real>& frame = pass.particles.frame;
  int count = 0;
  const auto flush = [&] {
    are_weighted_ = true;
    if (count > 0) evaluate(ready, FORCELINK_STAGE_FORCE, count, with_energy);
    are_weighted_ = false;
    use(std::exchange(count, 0));
  };
  for (std::uint32_t i = first_; i < end_; ++i) {
    const std::span<const std::uint32_t> words =
        (*pass.plan.groups)[GroupKind::weighted_pair].of(pass.particles.labels.ordinals[i]);
    for (std::size_t k = 0; k < words.size(); k += 2) {
      const std::uint32_t j = pass.indices[words[k]];
      const std::size_t cell = frame.packed_positions[i].particle_class * pass.plan.class_count +
                               frame.packed_positions[j].particle_class;
      if (term.interactions[term.place_of(cell)] == Term::none) continue;
      const auto coordinate =
          pair_coordinate(pass.metric.template separation<true>(frame.position(i), frame.position(j)), j);
      const Real limit = cutoff_squared_of(pass, ready, term.wirings[FORCELINK_STAGE_FORCE], cell, i, j);
      factors_[count] = factor_of_law(Real(term.bonded_weights.at(GroupWord{words[k + 1]}.type())),
                                      coordinate.value < limit, term.long_range.has_value());
      if (factors_[count] == 0 && !term.long_range) continue;
      particles_[count] = i, others_[count] = j, places_[count] = std::int32_t(term.place_of(cell));
      values_[count] = coordinate.value, cutoffs_squared_[count] = limit, shifts_[count] = {};
      directions_.set(count, coordinate.direction), levers_.set(count, coordinate.lever);
      if (++count == capacity) flush();
    }
  }
  flush();
}

/// Takes the smooth part from a long-range law, which has no shift, switch or vector.
template <class Real> void CoordinateBatch<Real>::weigh_outputs(const HostTermIn<Real>& ready, int count) {
  const LongRangeTerm& long_range = ready.term.long_range.value();
  for (int k = 0; k < count; ++k) {
    Real &energy = batch_.outputs[FORCELINK_PAIR_ENERGY][k],
         &force = batch_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k];
    const Real factor = are_weighted_ ? factors_[k] : 1;
    PotentialValue<Real> value =
        factor != 0 ? PotentialValue<Real>{energy * factor, force * factor} : PotentialValue<Real>{};
    if (pass_->smooth_parts != nullptr && (!are_weighted_ || values_[k] < cutoffs_squared_[k])) {
      const SmoothPart<Real>& smooth = pass_->smooth_parts[long_range.mesh];
      const auto weight = [&](std::uint32_t i) {
        return pass_->weight_of(long_range, ready.has_one_factor, i);
      };
      value = smooth.taken_from(value, values_[k], weight(particles_[k]) * weight(others_[k]), smooth.terms);
    }
    energy = value.energy, force = value.force;
  }
}

template <class Real>
void CoordinateBatch<Real>::evaluate(const HostTermIn<Real>& ready, forcelink_stage stage, int count,
                                     bool with_energy) {
  const Term& term = ready.term;
  const PassArguments<Real>& pass = *pass_;
  const int padded = (count + lanes - 1) / lanes * lanes;
  const auto pad = [&](auto&... columns) {
    (std::fill(&columns[count], &columns[padded], columns[count - 1]), ...);
  };
  pad(particles_, others_, places_, values_, cutoffs_squared_, directions_.x, directions_.y, directions_.z);
  run_with(pass.instruction_set, [&] { set_inputs(term, term.wirings[stage], padded); });
  if (term.scope == Scope::wall ? pass.now.around.poses != nullptr : pass.now.around.shear_rate != 0)
    add_carried(term, term.wirings[stage], count);
  const bool has_history = stage == FORCELINK_STAGE_FORCE && term.has_history();
  if (has_history) read_histories(term, term.wirings[stage], count);

  with_energy |= term.has_switch || term.long_range.has_value();
  const auto evaluate_at = [&](const Column<Real>& coordinates) {
    batch_.evaluate(ready, pass.instruction_set, pass.now.time, padded, places_.data(), with_energy, stage,
                    coordinates.data());
  };
  if (stage == FORCELINK_STAGE_FORCE && with_energy && term.has_shift) {
    evaluate_at(cutoffs_squared_);
    std::copy_n(batch_.outputs[FORCELINK_PAIR_ENERGY].begin(), count, energies_at_cutoff_.begin());
  }
  evaluate_at(values_);
  if (term.long_range) weigh_outputs(ready, count);
  if (stage == FORCELINK_STAGE_FORCE) take_outputs(ready, count, with_energy);
  for (int k = 0; are_weighted_ && !term.long_range && k < count; ++k) {
    forces_.set(k, forces_[k] * factors_[k]);
    energies_[k] *= with_energy ? factors_[k] : 0;
  }
  if (has_history) write_histories(term, count);
}

/// A history is left at 0.
template <class Real>
void CoordinateBatch<Real>::set_inputs(const Term& term, const Wiring& wiring, int count) {
  const Particles<Real> particles = pass_->particles;  // copies can stay in registers
  const Instant now = pass_->now;
  const std::uint64_t* noise_keys = term.noise_keys.data();
  const bool at_wall = term.scope == Scope::wall;
  const auto set_numbered = [&]<bool maybe_wall>(Needs needs) {
    FORCELINK_VECTOR_LOOP
    for (int k = 0; k < count; ++k)
      set_pair_inputs(batch_[k], needs, pair_member(needs, particles, particles_[k]),
                      pair_member<maybe_wall>(needs, particles, others_[k]), directions_[k],
                      noise_keys[places_[k]], now);
  };
  // One kind at a time, so that each loop can be vectorised.
  const Needs needs = term.force->needs();
  const Needs apart = at_wall ? 0 : needs & (need_noise | need_velocity);
  if ((apart & need_noise) != 0) set_numbered.template operator()<false>(need_noise);
  if ((apart & need_velocity) != 0) set_numbered.template operator()<false>(need_velocity);
  if (needs != apart) set_numbered.template operator()<true>(needs & ~apart);

  for (int k = 0; (needs & need_noise) != 0 && has_images(term) && k < count; ++k)
    set_pair_inputs(batch_[k], need_noise, pair_member(need_noise, particles, particles_[k]),
                    pair_member(need_noise, particles, others_[k]), directions_[k], noise_keys[places_[k]],
                    now, shifts_[k]);
  wiring.for_each_input([&](int slot, const Wire wire) {
    Real* const column = batch_.inputs[FORCELINK_PAIR_INPUTS + slot].data();
    const auto* const same = std::find(wiring.inputs.data(), &wiring.inputs[slot], wire);
    if (same != &wiring.inputs[slot]) {  // the energy and the force may each list it
      std::copy_n(batch_.inputs[FORCELINK_PAIR_INPUTS + (same - wiring.inputs.data())].begin(), count,
                  column);
    } else if (wire.role == FORCELINK_OF_I || (wire.role == FORCELINK_OF_J && !at_wall)) {
      gather(*pass_, wire, (wire.role == FORCELINK_OF_I ? particles_ : others_).data(), count, column);
    } else if (wire.role == FORCELINK_HISTORY) {
      std::fill_n(column, count, Real(0));
    } else {
      for (int k = 0; k < count; ++k)
        column[k] = listed_input<Real>(wire, {particles_[k], others_[k], at_wall}, particles, now);
    }
  });
}

template <class Real>
void CoordinateBatch<Real>::add_carried(const Term& term, const Wiring& wiring, int count) {
  if (!term.reads_motion()) return;
  const Needs needs = term.force->needs();
  for (int k = 0; k < count; ++k) {
    const Carried<Real> carried = term.scope == Scope::wall
                                      ? Carried<Real>{{}, wall_contacts_[k].velocity, wall_contacts_[k].spin}
                                      : Carried<Real>::by_flow(directions_[k], pass_->now);
    carried.add_to_numbered(batch_[k], needs);
    wiring.for_each_input([&](int slot, const Wire& wire) {
      batch_[k][FORCELINK_PAIR_INPUTS + slot] += carried.for_listed(wire, pass_->particles.layout);
    });
  }
}

template <class Real>
void CoordinateBatch<Real>::read_histories(const Term& term, const Wiring& wiring, int count) {
  Column<const ContactCell<Real>*> histories;
  for (int k = 0; k < count; ++k)
    histories[k] =
        contacts_[lane(k)].find(partner_of(pass_->particles, others_[k], term.scope == Scope::wall),
                                term.interactions[places_[k]], image_of(term, k));
  wiring.for_each_input([&](int slot, const Wire wire) {
    for (int k = 0; wire.role == FORCELINK_HISTORY && k < count; ++k)
      batch_[k][FORCELINK_PAIR_INPUTS + slot] =
          listed_input<Real>(wire, {.history = histories[k]}, pass_->particles, pass_->now);
  });
}

template <class Real> void CoordinateBatch<Real>::write_histories(const Term& term, int count) {
  for (int k = 0; k < count; ++k) {
    const std::uint32_t partner = partner_of(pass_->particles, others_[k], term.scope == Scope::wall);
    store_history(contacts_[lane(k)].append(partner, term.interactions[places_[k]], image_of(term, k)),
                  pass_->particles.layout.history_size, term.wirings[FORCELINK_STAGE_FORCE],
                  [&](int slot) { return output(slot, k); });
  }
}

template <class Real>
void CoordinateBatch<Real>::take_outputs(const HostTermIn<Real>& ready, int count, bool with_energy) {
  const Term& term = ready.term;
  term.wirings[FORCELINK_STAGE_FORCE].for_each_output([&](int slot, const Wire& wire) {
    if (wire.role != FORCELINK_FORCE && wire.role != FORCELINK_TORQUE) return;
    auto& to = wire.role == FORCELINK_FORCE ? forces_ : torques_;
    std::copy_n(batch_.outputs[FORCELINK_PAIR_OUTPUTS + slot].begin(), count,
                (wire.index == 0   ? to.x
                 : wire.index == 1 ? to.y
                                   : to.z)
                    .begin());
  });
  const bool gives_vector = term.force->gives(FORCELINK_FORCE);
  const Scope scope = term.scope;
  const auto& outputs = batch_.outputs;
  if (!with_energy) {
    FORCELINK_VECTOR_LOOP
    for (int k = 0; k < count; ++k)
      forces_.set(k, contribution_of<Real>(scope, coordinate(k), {0, outputs[FORCELINK_PAIR_FORCE_OVER_R][k]},
                                           {}, gives_vector, forces_[k])
                         .force);
    return;
  }
  for (int k = 0; k < count; ++k) {
    const Contribution<Real> found = contribution_of<Real>(
        scope, coordinate(k), {outputs[FORCELINK_PAIR_ENERGY][k], outputs[FORCELINK_PAIR_FORCE_OVER_R][k]},
        ready.truncation(places_[k], energies_at_cutoff_[k]), gives_vector, forces_[k]);
    forces_.set(k, found.force);
    energies_[k] = found.energy;
  }
}

template class CoordinateBatch<float>;
template class CoordinateBatch<double>;

}  // namespace forcelink::cpu
