#pragma once

#include <array>
#include <functional>
#include <span>

#include "cpu/pair_rows.hpp"

namespace forcelink::cpu {

/// Evaluates potentials for just those *encounters* that happen, many at a time. An encounter is one particle
/// in a pair, at a wall or in a bonded group. It serves all such forces but the plain pair forces.
template <class Real> class CoordinateBatch {
 public:
  /// Is given the number of encounters that the batch holds.
  using Use = std::function<void(int)>;

  /// Turns to the particles from `first` to `end`, which are of one block. `rows` are the whole block's
  /// neighbours. Without them every other particle is tried, which is fit only for a diagnosis.
  void start(const PassArguments<Real>& pass, std::uint32_t first, std::uint32_t end,
             std::optional<std::span<const std::uint32_t>> rows);

  /// Hands `use` all their encounters. The stage is a force's or a sum's.
  void run(const HostTermIn<Real>& ready, forcelink_stage stage, bool with_energy, const Use& use);
  /// Only those of them that are weighted pairs.
  void run_weighted(const HostTermIn<Real>& ready, bool with_energy, const Use& use);

  // Of encounter k, while `use` has it:
  [[nodiscard]] int lane(int k) const { return int(particles_[k] % lanes); }
  [[nodiscard]] std::size_t place(int k) const { return places_[k]; }  ///< in the term's tables
  [[nodiscard]] InternalCoordinate<Real> coordinate(int k) const {
    return {values_[k], directions_[k], levers_[k], others_[k]};
  }
  [[nodiscard]] const std::uint32_t* entry(int k) const {
    return entries_[k];
  }  ///< of a group, in its GroupList
  [[nodiscard]] Real output(int slot, int k) const {
    return batch_.outputs[FORCELINK_PAIR_OUTPUTS + slot][k];
  }

  // Likewise, for a force:
  [[nodiscard]] Triple<Real> force(int k) const { return forces_[k]; }
  [[nodiscard]] Triple<Real> torque(int k) const { return torques_[k]; }
  [[nodiscard]] Contribution<Real> contribution(int k) const {
    return {forces_[k], levers_[k], energies_[k]};
  }

  /// -dU/dr.
  [[nodiscard]] double radial_force(int k) const {
    return batch_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k] * std::sqrt(double{values_[k]});
  }
  [[nodiscard]] const WallContact<Real>& wall_contact(int k) const { return wall_contacts_[k]; }
  /// Of an angle or a dihedral, with the energy; see bonded_coordinate().
  void add_equal_share(int k, SymmetricTensor& virial) const {
    virial.add(equal_shares_[k], batch_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k]);
  }

  /// Comes after all forces. Returns false if a particle's contacts did not fit.
  [[nodiscard]] bool close_contacts(int lane) const { return contacts_[lane].close(); }

 private:
  static constexpr int capacity = PairRows<Real>::capacity;
  template <class T> using Column = std::array<T, capacity + lanes>;

  [[nodiscard]] bool has_images(const Term& term) const {
    return term.scope == Scope::pair && pass_->metric.has_images();
  }
  [[nodiscard]] ContactImage image_of(const Term& term, int k) const {
    if (term.scope == Scope::wall) return wall_contacts_[k].image;
    return has_images(term) ? contact_image(pass_->particles, particles_[k], others_[k], shifts_[k])
                            : ContactImage();
  }

  int take_listed_pairs(const HostTermIn<Real>& ready, const Wiring& wiring,
                        std::span<const std::uint32_t> rows);
  void evaluate(const HostTermIn<Real>& ready, forcelink_stage stage, int count, bool with_energy);
  void set_inputs(const Term& term, const Wiring& wiring, int count);
  void add_carried(const Term& term, const Wiring& wiring, int count);
  void read_histories(const Term& term, const Wiring& wiring, int count);
  void take_outputs(const HostTermIn<Real>& ready, int count, bool with_energy);
  void weigh_outputs(const HostTermIn<Real>& ready, int count);
  void write_histories(const Term& term, int count);

  const PassArguments<Real>* pass_ = nullptr;
  std::uint32_t first_ = 0, end_ = 0;
  std::optional<std::span<const std::uint32_t>> rows_;
  std::array<ContactRow<Real>, lanes> contacts_;
  PairRows<Real> pairs_;

  // By encounter:
  alignas(64) Column<std::uint32_t> particles_, others_;
  alignas(64) Column<std::int32_t> places_;
  alignas(64) Column<Real> values_, cutoffs_squared_, energies_at_cutoff_;
  Vectors<Real, capacity + lanes> directions_, levers_, forces_, torques_;
  Column<double> energies_;
  bool are_weighted_ = false;
  Column<Real> factors_;  ///< of the law, if the pairs are weighted
  Column<SymmetricTensor> equal_shares_;
  Column<const std::uint32_t*> entries_;
  Column<WallContact<Real>> wall_contacts_;
  Column<Triple<std::int32_t>> shifts_{};
  WiredBatch<Real, FORCELINK_PAIR_INPUTS, FORCELINK_PAIR_OUTPUTS, capacity> batch_;
};

}  // namespace forcelink::cpu
