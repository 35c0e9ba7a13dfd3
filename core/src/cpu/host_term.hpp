#pragma once

#include <cstddef>
#include <vector>

#include "plan/force_plan.hpp"

namespace forcelink {

/// A term's potentials, made ready to run on the CPU: with the host's own copies of their arrays, and the
/// host's own objects.
class HostTerm {
 public:
  /// Throws an InputError if a constructor of the author's does.
  explicit HostTerm(const Term& of_term);
  HostTerm(HostTerm&&) = default;

  const Term& term;
  /// Its inputs cost so little that it is evaluated for whole rows of a list, in range or not.
  const bool is_plain_pair = term.is_plain_pair();
  const bool has_one_cutoff = term.cutoffs.empty() || term.has_one_cutoff();
  const bool has_one_factor = !term.long_range || term.long_range->has_one_factor();
  const std::vector<std::uint32_t> partner_masks = term.partner_masks();

  /// Takes up the potentials that the term has now.
  void refresh();

  /// By cell.
  [[nodiscard]] const void* potentials() const { return table_.data(); }

 private:
  struct Instance {
    Instance(const Potential& pattern, const Term& term);
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    Potential potential;
    std::string label;  ///< names the force if its constructor or destructor crashes
    forcelink_lifetime_function* lifetime;
  };

  std::vector<std::unique_ptr<Instance>> instances_;
  std::vector<std::byte> table_;
};

/// With the tables that depend on the precision, by cell.
template <class Real> struct HostTermIn : HostTerm {
  explicit HostTermIn(const Term& of_term)
      : HostTerm(of_term),
        cutoffs_squared(of_term.cutoffs_squared<Real>()),
        switches(of_term.switches<Real>()) {}

  /// For a pair within the cutoff. The energy there counts only if it is shifted.
  [[nodiscard]] Truncation<Real> truncation(std::size_t place, Real energy_at_cutoff) const {
    return {.has_switch = term.has_switch,
            .switching = term.has_switch ? switches[place] : SwitchingFunction<Real>{},
            .energy_at_cutoff = term.shifted[place] != 0 ? energy_at_cutoff : 0};
  }

  std::vector<Real> cutoffs_squared;
  std::vector<SwitchingFunction<Real>> switches;
};

}  // namespace forcelink
