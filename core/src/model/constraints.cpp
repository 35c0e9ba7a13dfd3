#include "model/constraints.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/format.h>

#include "model/new_interaction.hpp"
#include "system/arguments.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

std::pair<std::uint32_t, std::uint32_t> members_of(const HeldDistance& held) {
  return {held.first, held.second};
}

/// Calls visit(members) for each group that a constraint names.
void for_each_held(const auto& groups, const Constraint& constraint, const System& system,
                   const auto& visit) {
  std::vector<bool> is_held(groups.type_names.size());
  for (const std::size_t type : on_groups(constraint.groups, constraint.type, system).group_types)
    is_held[type] = true;
  for (std::size_t k = 0; k < groups.members.size(); ++k) {
    if (is_held[groups.types[k]]) visit(groups.members[k]);
  }
}

class DistanceList {
 public:
  DistanceList(const System& system, std::vector<std::int64_t> ids) : system_(system), ids_(std::move(ids)) {
    const Groups<2>& own = system_.constraints;
    const std::vector<double> lengths = constraint_lengths(system_);
    const double longest = 0.49 * least_width(system_.box);
    for (std::size_t k = 0; k < own.members.size(); ++k) {
      const auto [a, b] = own.members[k];
      const double length = lengths[own.types[k]];
      if (length >= longest)
        throw InputError(fmt::format("the system holds particles {} and {} at {}, which spans half the box",
                                     ids_[a], ids_[b], length));
      add(a, b, length);
    }
    merge();
    own_ = std::exchange(held_, {});
  }

  /// Adds the system's own distances. One that a constraint holds too takes the constraint's length, since a
  /// file may have rounded it.
  std::vector<HeldDistance> with_own() && {
    for (const HeldDistance& own : own_) {
      const HeldDistance* const named = find(held_, own.first, own.second);
      if (named == nullptr) {
        added_.push_back(own);
      } else if (std::abs(named->length - own.length) > 1e-6 * own.length) {
        throw InputError(fmt::format(
            R"(constraints: particles {} and {} would be held at {:.10g}, and the system holds them at {:.10g}; )"
            R"("ignore": ["constraints"] leaves out those of its file)",
            ids_[own.first], ids_[own.second], named->length, own.length));
      }
    }
    merge();
    return std::move(held_);
  }

  void add_bonds(const Constraint& constraint) {
    check_positive("length", constraint.value);
    if (constraint.value >= 0.49 * least_width(system_.box))
      throw ArgumentError("length", fmt::format("{} spans half the box", constraint.value));
    for_each_held(system_.bonds, constraint, system_,
                  [&](const auto& bond) { add(bond[0], bond[1], constraint.value); });
    merge();
  }

  void add_angles(const Constraint& constraint) {
    if (!(constraint.value > 0 && constraint.value < 0.995 * std::numbers::pi))
      throw ArgumentError(
          "angle",
          fmt::format(
              "{} is not between 0 and pi. It is in radians, and a straight molecule must be rigid instead",
              constraint.value));
    for_each_held(system_.angles, constraint, system_, [&](const auto& angle) {
      const double a = length_of(angle[1], angle[0]), c = length_of(angle[1], angle[2]);
      add(angle[0], angle[2], std::sqrt(a * a + c * c - 2 * a * c * std::cos(constraint.value)));
    });
    merge();
  }

 private:
  static const HeldDistance* find(const std::vector<HeldDistance>& list, std::uint32_t a, std::uint32_t b) {
    const auto found =
        std::ranges::equal_range(list, std::pair{std::min(a, b), std::max(a, b)}, {}, members_of);
    return found.empty() ? nullptr : &found[0];
  }

  void add(std::uint32_t a, std::uint32_t b, double length) {
    added_.push_back({std::min(a, b), std::max(a, b), length});
  }

  [[nodiscard]] double length_of(std::uint32_t a, std::uint32_t b) const {
    const HeldDistance* found = find(held_, a, b);
    if (found == nullptr) found = find(own_, a, b);
    if (found == nullptr)
      throw ArgumentError(
          "angles",
          fmt::format("an angle's two bonds must be held too, and that of particles {} and {} is not",
                      ids_[a], ids_[b]));
    return found->length;
  }

  void merge() {
    held_.insert(held_.end(), added_.begin(), added_.end());
    added_.clear();
    std::ranges::stable_sort(held_, {}, members_of);
    const auto is_repeated = [&](const HeldDistance& a, const HeldDistance& b) {
      if (members_of(a) == members_of(b) && std::abs(a.length - b.length) > 1e-9 * a.length)
        throw InputError(fmt::format("particles {} and {} would be held at both {:.10g} and {:.10g}",
                                     ids_[a.first], ids_[a.second], a.length, b.length));
      return members_of(a) == members_of(b);
    };
    held_.erase(std::ranges::unique(held_, is_repeated).begin(), held_.end());
  }

  const System& system_;
  std::vector<std::int64_t> ids_;
  std::vector<HeldDistance> held_, own_, added_;
};

}  // namespace

std::vector<HeldDistance> held_distances(const std::vector<Constraint>& constraints, const Model& model) {
  return held_distances(constraints, *model.system, model.share.joined(model.system->ids));
}

std::vector<HeldDistance> held_distances(const std::vector<Constraint>& constraints, const System& system,
                                         std::vector<std::int64_t> ids) {
  DistanceList list(system, std::move(ids));
  for (const bool of_bonds : {true, false}) {
    for (std::size_t k = 0; k < constraints.size(); ++k) {
      const Constraint& constraint = constraints[k];
      if ((constraint.groups == Bonded::bonds) != of_bonds) continue;
      try {
        if (!of_bonds && constraint.groups != Bonded::angles)
          throw InputError("only bonds and angles can be held");
        of_bonds ? list.add_bonds(constraint) : list.add_angles(constraint);
      } catch (const ArgumentError& error) {
        throw InputError(fmt::format("constraints[{}].{}", k, error.what()));
      } catch (const InputError& error) {
        throw InputError(fmt::format("constraints[{}]: {}", k, error.what()));
      }
    }
  }
  return std::move(list).with_own();
}

void require_masses(const Model& model, std::size_t first) {
  const System& system = *model.system;
  for (std::size_t i = first; i < system.masses.size(); ++i) {
    if (!has_mass(system.masses[i]) && !is_in_any(model.rigid, i))
      throw InputError(
          fmt::format("particle {}: its mass must be positive, unless it is in a rigid body", system.ids[i]));
  }
}

}  // namespace forcelink
