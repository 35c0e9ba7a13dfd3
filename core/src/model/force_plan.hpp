// Interactions, arranged so that one pass over the neighbours serves them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "model/interaction.hpp"

namespace forcelink {

inline constexpr std::size_t max_classes = 1024;
inline constexpr std::size_t max_terms = 32;

/// One force, with a table of the interactions that use it and do not overlap. The table has a cell for each
/// ordered pair of classes (for a field, each class), or one cell if a single interaction covers everything.
struct Term {
  static constexpr std::int32_t none = -1;

  std::shared_ptr<const Force> force;
  Precision precision = Precision::mixed;  ///< of the run
  std::vector<std::shared_ptr<const Law>> laws;

  // By cell:
  std::vector<std::int32_t> interactions;  ///< which one acts there, or `none`
  std::vector<double> cutoffs;             ///< 0 where none acts
  std::vector<std::uint8_t> shifted;
  std::vector<std::uint64_t> noise_keys;
  std::vector<std::uint32_t> law_indices;  ///< where none acts, that of `some_cell`

  std::size_t some_cell = 0;  ///< a cell where an interaction acts
  bool has_shift = false;     ///< in any cell

  [[nodiscard]] const forcelink_force* code() const { return force->code(precision); }
  [[nodiscard]] std::size_t law_size() const { return laws[0]->bytes.size(); }
  [[nodiscard]] bool is_uniform() const { return interactions.size() == 1; }
  [[nodiscard]] double longest_cutoff() const;
  [[nodiscard]] bool has_one_cutoff() const;

  /// A few roundings short, so that a law never finds its r past the cutoff: think of pow(1 - r /
  /// cutoff, 2.5).
  template <class Real> [[nodiscard]] std::vector<Real> cutoffs_squared() const {
    const bool single = sizeof(Real) == 4 || force->uses_float();
    const double inside = 1 - 16 * (single ? 0x1p-23 : 0x1p-52);
    std::vector<Real> squares;
    for (const double cutoff : cutoffs) squares.push_back(static_cast<Real>(cutoff * cutoff * inside));
    return squares;
  }
};

struct ForcePlan {
  /// A class is all the particles that are in the same ones of the sets that interactions name.
  std::vector<std::uint32_t> classes;  ///< of each particle, in order of id
  std::uint32_t class_count = 1;
  std::vector<Term> pairs, fields;

  /// For each ordered pair of classes, the longest cutoff between them, or 0.
  [[nodiscard]] std::vector<double> cutoffs() const;
};

/// Throws an InputError if the interactions pass a limit.
ForcePlan plan_forces(const std::vector<Interaction>& interactions, std::size_t particle_count,
                      Precision precision, std::uint64_t seed);

/// The interaction alone, acting on everything.
ForcePlan plan_alone(Interaction interaction, Precision precision);

}  // namespace forcelink
