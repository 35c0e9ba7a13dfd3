// Interactions, arranged so that one pass over the particles serves them all.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "model/links.hpp"
#include "model/model.hpp"
#include "physics/integrator.hpp"

namespace forcelink {

inline constexpr std::size_t max_classes = 1024;
inline constexpr std::size_t max_terms = 32;

/// One force, with a table of the interactions that use it and do not overlap. The table has a cell for each
/// ordered pair of classes; for a field or a wall, each class; for bonded groups, each of their types. It has
/// one cell if a single law covers everything.
struct Term {
  static constexpr std::int32_t none = -1;

  Scope scope = Scope::pair;
  std::shared_ptr<const Force> force;
  Precision precision = Precision::mixed;  ///< of the run
  Surface surface{};
  std::vector<std::shared_ptr<const Law>> laws;

  // By cell:
  std::vector<std::int32_t> interactions;  ///< which one acts there, or `none`
  std::vector<double> cutoffs;             ///< 0 where none acts
  std::vector<double> switch_starts;       ///< the cutoff, where there is no switch
  std::vector<std::uint8_t> shifted;
  std::vector<std::uint64_t> noise_keys;
  std::vector<std::uint32_t> law_indices;  ///< where none acts, that of `some_cell`

  std::size_t some_cell = 0;                   ///< a cell where an interaction acts
  bool has_shift = false, has_switch = false;  ///< in any cell
  bool is_ramped = false;

  [[nodiscard]] const forcelink_force* code() const { return force->code(precision); }
  [[nodiscard]] std::size_t law_size() const { return laws[0]->bytes.size(); }
  [[nodiscard]] bool is_uniform() const { return interactions.size() == 1; }
  [[nodiscard]] double longest_cutoff() const;
  [[nodiscard]] bool has_one_cutoff() const;

  /// Where a cell is in the tables.
  [[nodiscard]] std::size_t place_of(std::size_t cell) const { return is_uniform() ? 0 : cell; }

  /// A few roundings short, so that a law never finds its r past the cutoff: think of pow(1 - r /
  /// cutoff, 2.5).
  template <class Real> [[nodiscard]] std::vector<Real> cutoffs_squared() const {
    const bool single = sizeof(Real) == 4 || force->uses_float();
    const double inside = 1 - 16 * (single ? 0x1p-23 : 0x1p-52);
    std::vector<Real> squares;
    squares.reserve(cutoffs.size());
    for (const double cutoff : cutoffs) squares.push_back(static_cast<Real>(cutoff * cutoff * inside));
    return squares;
  }

  /// Empty if it has no switch.
  template <class Real> [[nodiscard]] std::vector<Taper<Real>> tapers() const {
    std::vector<Taper<Real>> result;
    for (std::size_t cell = 0; has_switch && cell < cutoffs.size(); ++cell) {
      const double width = cutoffs[cell] - switch_starts[cell];
      result.push_back({Real(switch_starts[cell]), Real(width > 0 ? 1 / width : 0)});
    }
    return result;
  }
};

class ForcePlan {
 public:
  /// Throws an InputError if the interactions pass a limit.
  explicit ForcePlan(const Model& model);

  /// Brings the laws to a step of their ramps. Returns whether any has changed. Throws an InputError if a
  /// force refuses its parameters there.
  bool follow_ramps(std::uint64_t step);

  /// For each ordered pair of classes, the longest cutoff between them, or 0.
  [[nodiscard]] std::vector<double> cutoffs() const;

  [[nodiscard]] bool has(Scope scope) const;
  [[nodiscard]] const LinkTable& links_of(Scope bonded) const { return links.at(member_count(bonded) - 1); }
  [[nodiscard]] const LinkTable& exclusions() const { return links[0]; }
  [[nodiscard]] bool has_links() const;

  /// A class is all the particles that are in the same ones of the sets that the model names.
  std::vector<std::uint32_t> classes;  ///< of each particle, in order of id
  std::uint32_t class_count = 1;
  std::vector<Role> roles;         ///< by class
  std::vector<Term> terms;         ///< in order of scope
  std::array<LinkTable, 4> links;  ///< in order of width

 private:
  struct RampedLaw {
    std::size_t term, law, index, part;
    std::shared_ptr<const Interaction> interaction;
    std::vector<Ramp> ramps;
    std::uint64_t step;  ///< that the law is for
  };

  void add_terms(const Model& model, const std::vector<std::size_t>& examples);
  void add_links(const Model& model);

  std::vector<RampedLaw> ramped_;
  double dt_;
};

/// The first part of an interaction alone, acting on everything, as it is at the clock's step.
ForcePlan plan_alone(Interaction interaction, Precision precision, const Clock& clock);

}  // namespace forcelink
