#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "physics/events.hpp"
#include "physics/internal_coordinates.hpp"
#include "physics/sums.hpp"
#include "physics/surface.hpp"
#include "physics/tally.hpp"
#include "plugins/force.hpp"

namespace forcelink {

/// Where the slots of one stage of a force come from and go.
struct Wiring {
  bool exists = false;
  std::vector<Wire> inputs, outputs;
  Wire scale{};  ///< of the cutoff, under Reach::scaled

  void for_each_input(const auto& visit) const {
    for (int slot = 0; slot < std::ssize(inputs); ++slot) visit(slot, inputs[slot]);
  }
  void for_each_output(const auto& visit) const {
    for (int slot = 0; slot < std::ssize(outputs); ++slot) visit(slot, outputs[slot]);
  }
};

/// What a term has that is summed on a mesh. It serves one interaction.
struct LongRangeTerm {
  std::uint32_t mesh;  ///< its place among the plan's
  double accuracy;
  /// A particle's weight is the factor of its class, times any attribute.
  std::vector<double> factors;
  std::string attribute;
  Wire wire{};
  /// Over all particles.
  struct Weights {
    double count, total, total_size, squares;  ///< the count is of those that are not 0
    Weights& operator+=(const Weights& other) { return add_sums(numbers_of(*this), other), *this; }
  } weights{};

  [[nodiscard]] bool has_one_factor() const { return std::ranges::min(factors) == std::ranges::max(factors); }
};

/// One force, with a table of the interactions that use it and do not overlap. The table has a cell for each
/// ordered pair of classes; for a field, each class; for walls, each class of each wall; for bonded groups,
/// each of their types. It has one cell if a single potential covers everything.
struct Term {
  static constexpr std::int32_t none = -1;

  Scope scope = Scope::pair;
  std::shared_ptr<const Force> force;
  Precision precision = Precision::mixed;  ///< of its potentials: the run's, or double if they read the time
  std::vector<Surface> surfaces;           ///< of its walls
  Reach reach = Reach::fixed;
  std::string scale;  ///< the attribute, under Reach::scaled
  std::vector<std::shared_ptr<const Potential>> potentials;

  // By cell:
  std::vector<std::int32_t> interactions;  ///< which one acts there, or `none`
  std::vector<double> cutoffs;  ///< 0 where none acts; under Reach::scaled, over the sum of the two values
  std::vector<double> bounds;   ///< that no cutoff passes
  std::vector<double> switch_starts;  ///< the cutoff, where there is no switch
  std::vector<std::uint8_t> shifted;
  std::vector<std::uint64_t> noise_keys;
  std::vector<std::uint32_t> potential_indices;  ///< where none acts, that of `some_cell`

  /// By class: the cell whose potential updates its particles, or `none` if they take no part. Empty if it is
  /// bonded.
  std::vector<std::int32_t> own_cells;

  std::size_t some_cell = 0;                   ///< a cell where an interaction acts
  bool has_shift = false, has_switch = false;  ///< in any cell
  bool is_ramped = false;

  std::array<double, pair_levels> bonded_weights{};
  bool has_weighted_pairs = false;  ///< it acts on some of the pairs that lists leave out
  std::optional<LongRangeTerm> long_range;
  std::optional<EventTest> event;  ///< if it is the test of one, and no force

  std::array<Wiring, FORCELINK_STAGES> wirings;
  std::optional<std::uint32_t> energy_column;  ///< the label that its update's energy goes to
  std::optional<std::uint32_t> neighborhood_table;
  std::vector<ExpectedRange> ranges;
  std::optional<double> largest_scale;  ///< if `scale` changes during a run

  [[nodiscard]] const forcelink_force* code() const { return force->code(precision); }
  [[nodiscard]] std::size_t potential_size() const { return potentials[0]->bytes.size(); }
  [[nodiscard]] bool is_uniform() const { return interactions.size() == 1; }
  [[nodiscard]] bool has_one_cutoff() const { return std::ranges::min(cutoffs) == std::ranges::max(cutoffs); }
  [[nodiscard]] bool has_history() const { return force->gives(FORCELINK_HISTORY); }

  /// As for for_each_contact().
  [[nodiscard]] bool has_general_walls() const {
    return std::ranges::any_of(surfaces,
                               [](const Surface& wall) { return !wall.is_smooth() || wall.pose != no_pose; });
  }
  /// Whether it reads a velocity or a spin.
  [[nodiscard]] bool reads_motion() const {
    const auto is_motion = [](const Wire& wire) {
      return wire.store == Store::velocity || wire.store == Store::spin;
    };
    return (force->needs() & need_velocity) != 0 || std::ranges::any_of(wirings, [&](const Wiring& wiring) {
             return std::ranges::any_of(wiring.inputs, is_motion);
           });
  }

  /// Whether it reads another particle's velocity or mass.
  [[nodiscard]] bool reads_others_motion() const {
    const auto is_such = [](const Wire& wire) {
      return wire.role == FORCELINK_OF_J && (wire.store == Store::velocity || wire.store == Store::mass);
    };
    if (long_range && long_range->wire.store == Store::mass) return true;
    return scope != Scope::field &&
           ((force->needs() & need_velocity) != 0 || std::ranges::any_of(wirings, [&](const Wiring& wiring) {
              return std::ranges::any_of(wiring.inputs, is_such) ||
                     (reach == Reach::scaled && is_such({FORCELINK_OF_J, wiring.scale.store}));
            }));
  }

  /// Whether it needs nothing but the numbered slots and the cutoff of its cell.
  [[nodiscard]] bool is_plain() const {
    const bool has_plain_weights = !long_range || long_range->attribute.empty() ||
                                   (long_range->attribute == "charge" && (force->needs() & need_charge) != 0);
    return force->is_plain() && reach == Reach::fixed && has_plain_weights && !event;
  }

  /// Whether it is a pair force that reads no more than distances, charges and the time.
  [[nodiscard]] bool is_plain_pair() const {
    return scope == Scope::pair && is_plain() && (force->needs() & ~Needs{need_charge | need_time}) == 0;
  }

  /// The lowest of its interactions.
  [[nodiscard]] std::int32_t first_interaction() const { return interactions[some_cell]; }

  /// Where a cell is in the tables.
  [[nodiscard]] std::size_t place_of(std::size_t cell) const { return is_uniform() ? 0 : cell; }

  /// A few roundings short, so that a potential never finds its r past the cutoff: think of
  /// pow(1 - r / cutoff, 2.5).
  template <class Real> [[nodiscard]] std::vector<Real> cutoffs_squared() const {
    const bool single = sizeof(Real) == 4 || force->uses_float();
    const double inside = 1 - 16 * (single ? 0x1p-23 : 0x1p-52);
    std::vector<Real> squares;
    squares.reserve(cutoffs.size());
    for (const double cutoff : cutoffs) squares.push_back(static_cast<Real>(cutoff * cutoff * inside));
    return squares;
  }

  /// If it has one cutoff wherever it acts, but does not act everywhere: a word for each class, with a bit
  /// for each class that it acts with. The bits repeat after the least power of two that holds them.
  /// Otherwise empty.
  [[nodiscard]] std::vector<std::uint32_t> partner_masks() const {
    const std::size_t classes = own_cells.size();
    if (scope != Scope::pair || reach != Reach::fixed || has_one_cutoff() || classes > 32) return {};
    std::vector<std::uint32_t> masks(classes);
    for (std::size_t cell = 0; cell < cutoffs.size(); ++cell) {
      if (interactions[cell] == none) continue;
      if (cutoffs[cell] != cutoffs[some_cell]) return {};
      for (std::size_t bit = cell % classes; bit < 32; bit += std::bit_ceil(classes))
        masks[cell / classes] |= 1U << bit;
    }
    return masks;
  }

  /// Empty if it has no switch.
  template <class Real> [[nodiscard]] std::vector<SwitchingFunction<Real>> switches() const {
    std::vector<SwitchingFunction<Real>> result;
    for (std::size_t cell = 0; has_switch && cell < cutoffs.size(); ++cell) {
      const double width = cutoffs[cell] - switch_starts[cell];
      result.push_back({Real(switch_starts[cell]), Real(width > 0 ? 1 / width : 0)});
    }
    return result;
  }
};

}  // namespace forcelink
