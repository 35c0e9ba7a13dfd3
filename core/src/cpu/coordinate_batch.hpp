#pragma once

#include <array>
#include <functional>
#include <span>

#include "cpu/batch.hpp"
#include "cpu/pass_arguments.hpp"

namespace forcelink::cpu {

/// One particle in a pair, at a wall or in a bonded group.
template <class Real> struct Encounter {
  std::uint32_t particle;
  std::size_t place;  ///< in the term's tables
  InternalCoordinate<Real> coordinate;
  Real cutoff_squared;
  const std::uint32_t* entry;  ///< in the GroupList, or null
  Contribution<Real> contribution;
  Triple<Real> torque;
};

/// Evaluates potentials for a list of just those encounters that happen, many at a time. It serves walls,
/// bonded groups, and all pair forces but the plain ones.
template <class Real> class CoordinateBatch {
 public:
  using Use = std::function<void(std::span<const Encounter<Real>>)>;

  /// Turns to the particles from `first` to `end`, which are of one block. `rows` are its neighbours. Without
  /// them every other particle is tried, which is fit only for a diagnosis.
  void start(const PassArguments<Real>& pass, std::uint32_t first, std::uint32_t end,
             std::optional<std::span<const std::uint32_t>> rows);

  /// Hands `use` all their encounters, in an order that other particles do not affect. The stage is a force's
  /// or a sum's.
  void run(const HostTermIn<Real>& ready, forcelink_stage stage, bool with_energy, const Use& use);

  /// A listed output of the k-th encounter that `use` was handed.
  [[nodiscard]] Real output(int slot, std::size_t k) const {
    return batch_.outputs[FORCELINK_PAIR_OUTPUTS + slot][k];
  }

  /// Comes after all forces. Returns false if a particle's contacts did not fit.
  [[nodiscard]] bool close_contacts(int lane) const { return contacts_[lane].close(); }

 private:
  static constexpr int capacity = 4 * lanes;

  void find_pairs(const HostTermIn<Real>& ready, const Wiring& wiring, std::uint32_t i,
                  const auto& add) const;
  void set_inputs(const Term& term, const Wiring& wiring, int count, int padded);
  void evaluate(const HostTermIn<Real>& ready, forcelink_stage stage, int count, bool with_energy);
  void take_outputs(const HostTermIn<Real>& ready, int count, bool with_energy);

  const PassArguments<Real>* pass_ = nullptr;
  std::uint32_t first_ = 0, end_ = 0;
  std::optional<std::span<const std::uint32_t>> rows_;
  std::array<ContactRow<Real>, lanes> contacts_;
  std::array<Encounter<Real>, capacity> encounters_;
  std::array<Party<Real>, capacity> parties_;
  std::array<std::int32_t, capacity> places_;
  std::array<Real, capacity> energies_at_cutoff_;
  WiredBatch<Real, FORCELINK_PAIR_INPUTS, FORCELINK_PAIR_OUTPUTS, capacity> batch_;
};

}  // namespace forcelink::cpu
