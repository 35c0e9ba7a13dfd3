// Random series of edits and steps, for a soft, charged mixture with bonds, angles and exclusions.

#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include <forcelink/forcelink.hpp>

namespace forcelink::testing {

/// All that a fresh simulation needs beside the state. Its forces are soft, so any arrangement is stable.
struct SoftMixture {
  double epsilon = 2;
  std::vector<std::string> frozen;
  Integrator integrator = Nve{0.01};

  static System first_state(std::size_t cells) {
    System system = make_lattice({"fcc", {cells, cells, cells}, 0.9, 1});
    system.type_names = {"A", "B"};
    system.types.clear();
    system.charges.clear();
    system.masses.clear();
    for (std::uint32_t i = 0; i < system.positions.size(); ++i) {
      system.types.push_back(i % 3 == 0 ? 1 : 0);
      system.charges.push_back(i % 2 == 0 ? 0.5 : -0.5);
      system.masses.push_back(1 + i % 3);
      if (i % 4 == 0) system.bonds.members.insert(system.bonds.members.end(), {{i, i + 1}, {i + 1, i + 2}});
      if (i % 8 == 0) system.angles.members.push_back({i, i + 1, i + 2});
    }
    return system;
  }

  [[nodiscard]] Parameters repulsion() const { return {{"epsilon", epsilon}, {"sigma", 0.5}}; }

  void give_to(Simulation& physics) const {
    physics.add_interaction("all", "all", "gaussian", 1.6, repulsion(), Shift::yes);
    physics.add_interaction("A", "B", Formula{"qi*qj*(1 - r/1.4)^2"}, 1.4);
    physics.add_bonded(Bonded::bonds, "all", "spring", {{"k", 8}, {"r0", 1}});
    physics.add_bonded(Bonded::angles, "all", "cosine_angle", {{"k", 1}});
    physics.set_exclusions({.one_two = true});
    physics.set_integrator(integrator);
    physics.set_frozen(frozen);
  }
};

class RandomEdits {
 public:
  static constexpr int kinds = 14;

  RandomEdits(Simulation& physics, SoftMixture& settings, unsigned seed)
      : physics_(physics), settings_(settings), bits_(seed) {}

  /// Makes one edit, or some steps, and returns its kind.
  int make_one() {
    const int kind = int(below(kinds));
    make(kind);
    return kind;
  }

  void make(int kind) {
    System now = physics_.state();
    const std::size_t i = below(now.ids.size());
    switch (kind) {
      case 0:
        return add_dimers(now, below(8) == 0 ? 170 : 1);  // the first number fills the arrays
      case 1:
        return physics_.remove_particles({now.ids[i], now.ids[below(now.ids.size())], now.ids.back()});
      case 2:
        return add_bond(now, i);
      case 3: {
        const auto [a, b] = now.bonds.members[below(now.bonds.members.size())];
        return physics_.remove_groups(Bonded::bonds, {{now.ids[b], now.ids[a]}});
      }
      case 4:
        for (std::size_t k = i % 7; k < now.ids.size(); k += 7) now.types[k] = 1 - now.types[k];
        return physics_.set_types(now.types);
      case 5:
        for (double& charge : now.charges) charge = uniform(-1, 1);
        return physics_.set_charges(now.charges);
      case 6:
        for (double& mass : now.masses) mass = uniform(1, 3);
        return physics_.set_masses(now.masses);
      case 7:
        for (std::size_t k = 0; k < 3; ++k) now.box.edges[k][k] *= uniform(0.95, 1.07);
        return physics_.set_box(now.box);
      case 8:
        settings_.epsilon = uniform(1, 3);
        return physics_.set_params(0, {{"epsilon", settings_.epsilon}});
      case 9:
        for (Vector& position : now.positions) position[i % 3] += uniform(-0.2, 0.2);
        return physics_.set_positions(now.positions);
      case 10:
        for (Image& image : now.images) image[i % 3] = int(below(5)) - 2;
        return physics_.set_images(now.images);
      case 11:
        settings_.integrator =
            std::array<Integrator, 3>{Nve{0.01}, Langevin{0.008, 1, 0.5}, Nvt{0.012, 1, 0.3}}[below(3)];
        return physics_.set_integrator(settings_.integrator);
      case 12:
        if (snapshot_) physics_.restore(*snapshot_);
        snapshot_ = snapshot_ ? std::nullopt : std::optional(physics_.snapshot());
        return;
      default:
        settings_.frozen = below(3) == 0 ? std::vector<std::string>{"B"} : std::vector<std::string>{};
        return physics_.set_frozen(settings_.frozen);
    }
  }

  /// Often none, so that edits follow each other too.
  void make_some_steps() { physics_.simulate(std::array{0, 0, 1, 2, 25}[below(5)]); }

 private:
  std::size_t below(std::size_t end) { return bits_() % end; }
  double uniform(double low, double high) { return low + (high - low) * double(bits_() >> 11) * 0x1p-53; }

  void add_dimers(const System& now, std::uint32_t count) {
    System added{.type_names = {"B", "A"}};
    for (std::uint32_t k = 0; k < count; ++k) {
      const Vector at{uniform(-20, 20), uniform(-20, 20), uniform(-20, 20)};
      added.positions.insert(added.positions.end(), {at, {at[0] + 0.9, at[1], at[2]}});
      added.velocities.insert(added.velocities.end(), {{0.3, 0, -1}, {0, 1, 0}});
      added.charges.insert(added.charges.end(), {0.2, -0.7});
      added.types.insert(added.types.end(), {0, 1});
      if (now.ids.size() % 2 == 0) added.bonds.members.push_back({2 * k, 2 * k + 1});
    }
    physics_.add_particles(added);
  }

  /// To a near particle that is not its partner yet.
  void add_bond(const System& now, std::size_t i) {
    for (std::uint32_t j = 0; j < now.ids.size(); ++j) {
      const auto joins = [&](const auto& bond) {
        return std::minmax(bond[0], bond[1]) == std::minmax(j, std::uint32_t(i));
      };
      const Vector &a = now.positions[i], &b = now.positions[j];
      if (j == i || std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) > 1.4 ||
          std::ranges::any_of(now.bonds.members, joins))
        continue;
      return physics_.add_groups(Bonded::bonds, {{now.ids[i], now.ids[j]}}, below(2) == 0 ? "1" : "new");
    }
  }

  Simulation& physics_;
  SoftMixture& settings_;
  std::mt19937_64 bits_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace forcelink::testing
