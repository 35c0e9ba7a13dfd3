#pragma once

#include <array>
#include <functional>
#include <span>

#include "cpu/batch.hpp"
#include "cpu/pass.hpp"

namespace forcelink::cpu {

/// A law's value for one particle, with the switch and the shift applied.
template <class Real> struct Encounter {
  std::uint32_t particle;
  std::size_t place;  ///< in the term's tables
  Pose<Real> pose;
  const std::uint32_t* link;  ///< of a bonded group, or null
  LawValue<Real> value;
};

/// Evaluates the laws of walls and bonded groups, many at a time.
template <class Real> class PoseBatch {
 public:
  using Use = std::function<void(std::span<const Encounter<Real>>)>;

  /// Hands `use` all encounters of the particles from `first` to `end`, in an order that the others do not
  /// affect. For a pair term it tries every other particle, which is fit only for a diagnosis.
  void run(const Pass<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t first, std::uint32_t end,
           bool with_energy, const Use& use);

 private:
  static constexpr int capacity = 4 * lanes;

  void evaluate(const Pass<Real>& pass, const HostTermIn<Real>& ready, int count, bool with_energy);

  std::array<Encounter<Real>, capacity> encounters_;
  std::array<std::int32_t, capacity> places_;
  PairBatch<Real, capacity> batch_;
};

}  // namespace forcelink::cpu
