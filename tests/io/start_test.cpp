// Generated starting states, against closed forms and plain sums over all pairs.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>
#include <string>

#include "start_checks.hpp"

namespace forcelink::starts {
namespace {

using starts::expect_refused;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;

void expect_refused(const Lattice& lattice, const std::string& message) {
  expect_refused([&] { make_lattice(lattice); }, message);
}
void expect_refused(const Packing& packing, const std::string& message) {
  expect_refused([&] { make_packing(packing); }, message);
}
void expect_refused(const Chains& chains, const std::string& message) {
  expect_refused([&] { make_chains(chains); }, message);
}

void expect_lattice(Lattice lattice, std::size_t count, std::size_t neighbours, double over_side) {
  SCOPED_TRACE(lattice.kind);
  lattice.density = 0.7;
  const System system = make_lattice(lattice);
  ASSERT_EQ(system.positions.size(), count);
  EXPECT_EQ(system.box.origin, Vector{});
  EXPECT_THAT(system.velocities, Each(Vector{}));
  EXPECT_NEAR(static_cast<double>(count) / system.box.volume(), 0.7, placing_error);
  std::vector<double> distances;
  for (std::size_t other = 1; other < count; ++other) distances.push_back(nearest_distance(system, 0, other));
  std::ranges::sort(distances);
  const double nearest = over_side * system.box.edges[0][0] / 3;
  EXPECT_NEAR(distances[0], nearest, placing_error);
  EXPECT_NEAR(distances[neighbours - 1], nearest, placing_error);
  EXPECT_GT(distances[neighbours], 1.1 * nearest);
}

TEST(Lattice, HasTheDensityAndTheTextbookNeighbours) {
  expect_lattice({"sc", {3, 4, 5}}, 60, 6, 1);
  expect_lattice({"bcc", {3, 4, 5}}, 120, 8, std::sqrt(0.75));
  expect_lattice({"fcc", {3, 4, 5}}, 240, 12, std::sqrt(0.5));
  expect_lattice({"square", {3, 4}}, 12, 4, 1);
  expect_lattice({"hex", {3, 4}}, 24, 6, 1);
}

TEST(Lattice, IsCentredAlongAnOpenAxis) {
  const System system = make_lattice({.cells = {2, 2, 3}, .density = 4, .periodic = {true, true, false}});
  expect_between(system, 0, 0, 1.5, 0);
  expect_between(system, 2, 0.25, 2.75, 0);
}

TEST(Lattice, NamesTheKeyAtFault) {
  expect_refused(Lattice{.cells = {2, 2, 2}, .density = 1, .jitter = 1e308}, "jitter: 1e+308 is more than");
  expect_refused(Lattice{"dhcp", {1, 1, 1}, 1}, "lattice: unknown lattice \"dhcp\"");
  expect_refused(Lattice{"fcc", {1, 0, 1}, 1}, "cells: ");
  expect_refused(Lattice{"hex", {2, 2, 2}, 1}, "cells: there is no third axis");
  for (const double density : {0.0, -1.0, std::nan(""), std::numeric_limits<double>::infinity()})
    expect_refused(Lattice{"fcc", {1, 1, 1}, density}, "density: ");
  expect_refused(Lattice{"fcc", {1, 1, 1}, 1, -1}, "temperature: ");
  expect_refused(Lattice{"sc", {1, 1, 1}, 1, 1}, "temperature: ");
}

TEST(Lattice, RefusesTooManyParticlesEvenIfTheCountOverflows) {
  expect_refused(Lattice{"sc", {10'000, 10'000, 10'000}, 1},
                 "cells: 10000 x 10000 x 10000 cells hold too many");
  expect_refused(Lattice{"fcc", {1000, 1000, 501}, 1}, "cells: 1000 x 1000 x 501 cells hold too many");
  expect_refused(Lattice{"fcc", {1, 1, (std::uint64_t{1} << 62) + 1}, 1}, "cells: ");
}

Lattice mixture(const std::vector<ParticleType>& types) { return {"sc", {10, 10, 10}, 1, 0, 1, types}; }

std::vector<int> type_counts(const System& system) {
  std::vector<int> counts(system.type_names.size());
  for (const std::uint32_t type : system.types) ++counts.at(type);
  return counts;
}

TEST(Mixture, HasExactCounts) {
  EXPECT_THAT(type_counts(make_lattice(mixture({{"A", 0.8}, {"B", 0.2}}))), ElementsAre(800, 200));
  EXPECT_THAT(type_counts(make_lattice(mixture({{"A"}, {"B"}, {"C"}}))), ElementsAre(334, 333, 333));
  EXPECT_THAT(type_counts(make_lattice(mixture({{"A"}, {"B", 0.0127}, {"C", 0}}))), ElementsAre(987, 13, 0));
  EXPECT_THAT(type_counts(make_packing({100, {.density = 1}, 0, {{"A", 0.29}, {"B"}}})), ElementsAre(29, 71));
}

TEST(Mixture, IsWellMixedAndCarriesMassesAndCharges) {
  const System system = make_lattice(mixture({{"Na", 0.5, 23, 1}, {"Cl", 0.5, 35, -1}}));
  EXPECT_THAT(system.type_names, ElementsAre("Na", "Cl"));
  int runs = 1;
  for (std::size_t i = 0; i < 1000; ++i) {
    EXPECT_EQ(system.masses[i], system.types[i] == 0 ? 23 : 35);
    EXPECT_EQ(system.charges[i], system.types[i] == 0 ? 1 : -1);
    if (i > 0 && system.types[i] != system.types[i - 1]) ++runs;
  }
  EXPECT_NEAR(runs, 501, 4 * std::sqrt(250));  // the Wald-Wolfowitz test, at four standard errors
}

TEST(Mixture, NamesTheKeyAtFault) {
  expect_refused(mixture({{"A", 0.7}, {"B", 0.2}}), "types: the fractions add up to 0.9");
  expect_refused(mixture({{"A", 80}, {"B"}}), "types: the fractions add up to 80");
  expect_refused(mixture({{"A", -0.1}, {"B"}}), "types[0].fraction: ");
  expect_refused(mixture({{"A"}, {"A"}}), "types[1].name: two types");
  expect_refused(mixture({{"all"}}), "types[0].name: ");
  expect_refused(mixture({{"A", 1, -1}}), "types[0].mass: ");
  expect_refused(mixture(std::vector<ParticleType>(1025)), "types: too many types: the limit is 1024");
}

/// The sum of m^a v^b over the particles, for each axis.
Vector moment(const System& system, double mass_power, int velocity_power) {
  Vector sum{};
  for (std::size_t i = 0; i < system.masses.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      sum[axis] +=
          std::pow(system.masses[i], mass_power) * std::pow(system.velocities[i][axis], velocity_power);
  }
  return sum;
}

double total(const Vector& v) { return v[0] + v[1] + v[2]; }

TEST(Velocities, AreMaxwellsAtExactlyTheTemperatureWithNoMomentum) {
  const System system =
      make_lattice({"fcc", {10, 10, 10}, 1, 1.7, 1, {{"light"}, {.name = "heavy", .mass = 9}}});
  constexpr double components = 12'000;
  EXPECT_THAT(moment(system, 1, 1), Each(DoubleNear(0, placing_error)));
  const double squares = total(moment(system, 1, 2));
  EXPECT_NEAR(squares / (components - 3), 1.7, placing_error);
  // At four standard errors: the kurtosis of v sqrt(m), and equal shares of energy for both masses.
  EXPECT_NEAR(components * total(moment(system, 2, 4)) / (squares * squares), 3,
              4 * std::sqrt(24 / components));
  EXPECT_NEAR(total(moment(system, 2, 2)) / squares, 5, 4 * 4 * std::sqrt(2 / components));
}

TEST(Velocities, StayInThePlaneInTwoDimensions) {
  const System system = make_lattice({"hex", {5, 5}, 1, 2, 1, {{.name = "A", .mass = 3}}});
  EXPECT_THAT(along(system.velocities, 2), Each(0));
  EXPECT_NEAR(total(moment(system, 1, 2)) / (2 * 50 - 2), 2, placing_error);
}

TEST(Velocities, OfArgonAreTheSameInAllUnits) {
  const auto speed = [](Units units, double mass) {
    System system = make_lattice(mixture({{.name = "Ar", .mass = mass}}));
    system.units = units;
    draw_velocities(system, 300, 1);
    return std::sqrt(total(moment(system, 0, 2)) / 999);
  };
  const double metres_per_second = std::sqrt(3 * 8.314462618 * 300 / 0.039948);  // sqrt(3RT/M)
  EXPECT_NEAR(speed(Units::real, 39.948) * 1e5, metres_per_second, 1e-6);
  EXPECT_NEAR(speed(Units::metal, 39.948) * 1e2, metres_per_second, 1e-6);
  EXPECT_NEAR(speed(Units::si, 0.039948 / 6.02214076e23), metres_per_second, 1e-6);
}

TEST(Masses, DefaultToTheAtomicWeightOutsideReducedUnits) {
  const Lattice copper = mixture({{"Cu"}});
  EXPECT_THAT(make_lattice(copper, Units::metal).masses, ::testing::Each(63.546));
  System system = make_lattice(copper);
  EXPECT_THAT(completed(system).masses, ::testing::Each(1));
  system.units = Units::real;
  EXPECT_THAT(completed(system).masses, ::testing::Each(63.546));
  EXPECT_THROW(make_lattice(mixture({{"Cu"}, {"bead"}}), Units::metal), InputError);
}

TEST(Velocities, DependOnTheSeedAndTheStream) {
  const auto velocities = [](std::uint64_t seed, std::uint32_t stream) {
    System system = make_lattice({"fcc", {2, 2, 2}, 1});
    draw_velocities(system, 1, seed, stream);
    return system.velocities;
  };
  EXPECT_EQ(velocities(5, 0), make_lattice({"fcc", {2, 2, 2}, 1, 1, 5}).velocities);
  EXPECT_NE(velocities(5, 0), velocities(6, 0));
  EXPECT_NE(velocities(5, 0), velocities(5, 1));
}

double least_distance(const System& system) {
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < system.positions.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) least = std::min(least, nearest_distance(system, i, j));
  }
  return least;
}

TEST(Packing, KeepsTheLeastDistanceInBoxesOfAnyShape) {
  for (const Space& space : {Space{.density = 0.66}, Space{.density = 0.66, .dimensions = 2},
                             Space{.lengths = Vector{1.5, 2.5, 300}}, Space{.density = 0.1}}) {
    const System system = make_packing({500, space, 1});
    ASSERT_EQ(system.positions.size(), 500U);
    EXPECT_NEAR(500 / system.box.volume(), space.density.value_or(500 / 1125.0), placing_error);
    EXPECT_NEAR(least_distance(system), 1.02, 0.02);
  }
}

TEST(Packing, WithNoLeastDistanceIsAnIdealGas) {
  const System system = make_packing({8000, {.lengths = Vector{10, 10, 10}}});
  std::vector<double> counts(1000);
  for (const auto& [x, y, z] : system.positions)
    ++counts.at(static_cast<std::size_t>(100 * std::floor(z) + 10 * std::floor(y) + std::floor(x)));
  double chi_squared = 0;
  for (const double count : counts) chi_squared += (count - 8) * (count - 8) / 8;
  EXPECT_NEAR(chi_squared, 999, 4 * std::sqrt(2 * 999));
  EXPECT_NE(make_packing({.count = 1, .space = {.density = 1}, .seed = 2}).positions,
            make_packing({.count = 1, .space = {.density = 1}, .seed = 3}).positions);
}

TEST(Packing, KeepsClearOfOpenFaces) {
  Packing packing{300, {.lengths = Vector{10, 10, 6}, .periodic = {true, true, false}}, 0.9};
  expect_between(make_packing(packing), 0, 0, 10, 0.3);
  expect_between(make_packing(packing), 2, 0.9, 5.1, 0.1);
  packing.space.margin = 0.2;
  expect_between(make_packing(packing), 2, 0.2, 5.8, 0.1);
}

TEST(Packing, SaysWhyItCannotBeDone) {
  expect_refused(Packing{1'000'000'000, {.density = 1}, 1},
                 "min_distance: spheres of diameter 1 would fill 52.4%");
  // These would fill 28%, but no two points inside the margin are more than 0.96 apart.
  expect_refused(Packing{2, {.lengths = Vector{1.55, 1.55, 1.55}, .periodic = {}, .margin = 0.5}, 1},
                 "min_distance: there was room for only 1 of the 2");
  expect_refused(Packing{2, {.lengths = Vector{0.5, 9, 9}}, 1},
                 "min_distance: 1 is more than the box's length");
  expect_refused(Packing{2, {.lengths = Vector{9, 9, 2}, .periodic = {true, true, false}}, 1}, "margin: ");
  expect_refused(Packing{2, {.lengths = Vector{9, -9, 9}}}, "lengths[1]: ");
  expect_refused(Packing{2, {.density = 1, .lengths = Vector{9, 9, 9}}}, "density: ");
  expect_refused(Packing{max_particles + 1, {.density = 1}}, "random: 2000000001 particles are too many");
}

/// Bonds whose directions have the mean cosine `c` with the last, and no other memory, as in Flory's freely
/// rotating chain.
void expect_walk(double min_second_distance, int dimensions, double c) {
  constexpr std::size_t count = 2000, bonds = 20;
  constexpr double b = 0.97, n = bonds;
  const System system = make_chains(
      {{{count, {{"A", bonds + 1}}, b, min_second_distance}}, {.density = 30, .dimensions = dimensions}});
  EXPECT_THAT(spans(system, system.bonds, unwrapped_distance), Each(DoubleNear(b, placing_error)));
  expect_between(system, 0, 0, system.box.edges[0][0], 0.1);
  if (dimensions == 2) expect_between(system, 2, 0, 0, 0);

  double mean_square = 0, least_second = 2 * b;
  for (std::size_t first = 0; first < system.positions.size(); first += bonds + 1) {
    mean_square += std::pow(unwrapped_distance(system, first, first + bonds), 2) / count;
    for (std::size_t i = first; i + 2 <= first + bonds; ++i)
      least_second = std::min(least_second, unwrapped_distance(system, i, i + 2));
  }
  EXPECT_NEAR(least_second, min_second_distance + 0.02, 0.02 + placing_error);
  const double expected = b * b * (n * (1 + c) / (1 - c) - 2 * c * (1 - std::pow(c, n)) / std::pow(1 - c, 2));
  // Four standard errors of a Gaussian chain.
  EXPECT_NEAR(mean_square / expected, 1, 4 * std::sqrt(2.0 / dimensions / count));
}

TEST(Chains, HaveTheMeanSquaredSizeOfARandomWalk) {
  expect_walk(0, 3, 0);
  expect_walk(0, 2, 0);
  expect_walk(1.02, 3, std::pow(1.02 / 0.97, 2) / 4);
  expect_walk(0.97 * std::numbers::sqrt2, 2, 2 / std::numbers::pi);  // turns of up to a right angle
}

TEST(Chains, OfSeveralKindsShareABox) {
  const System system = make_chains(
      {{{.count = 2, .blocks = {{"head", 1}, {"tail", 3}}, .angles = "stiff", .dihedrals = "twist"},
        {.count = 1, .blocks = {{"tail", 2}}, .bond_length = 0.5, .bonds = "short", .angles = "none"},
        {.count = 2, .blocks = {{"water"}}}},
       {.lengths = Vector{5, 6, 7}},
       {{.name = "tail", .mass = 2, .charge = -1}}});
  using Pair = std::array<std::uint32_t, 2>;
  using Three = std::array<std::uint32_t, 3>;
  using Four = std::array<std::uint32_t, 4>;
  EXPECT_THAT(system.type_names, ElementsAre("tail", "head", "water"));
  EXPECT_EQ(system.types, (std::vector<std::uint32_t>{1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 2, 2}));
  EXPECT_EQ(system.masses, (std::vector<double>{1, 2, 2, 2, 1, 2, 2, 2, 2, 2, 1, 1}));
  EXPECT_EQ(system.molecules, (std::vector<std::int64_t>{1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5}));
  EXPECT_EQ(system.bonds.members,
            (std::vector<Pair>{{0, 1}, {1, 2}, {2, 3}, {4, 5}, {5, 6}, {6, 7}, {8, 9}}));
  EXPECT_EQ(system.bonds.types, (std::vector<std::uint32_t>{0, 0, 0, 0, 0, 0, 1}));
  EXPECT_THAT(system.bonds.type_names, ElementsAre("1", "short"));
  EXPECT_NEAR(nearest_distance(system, 8, 9), 0.5, placing_error);
  EXPECT_EQ(system.angles.members, (std::vector<Three>{{0, 1, 2}, {1, 2, 3}, {4, 5, 6}, {5, 6, 7}}));
  EXPECT_THAT(system.angles.type_names, ElementsAre("stiff"));
  EXPECT_EQ(system.dihedrals.members, (std::vector<Four>{{0, 1, 2, 3}, {4, 5, 6, 7}}));
}

TEST(Chains, StayBetweenOpenFacesEvenWhenStiff) {
  const System system = make_chains(
      {{{10, {{"A", 300}}, 1, 1.98}}, {.lengths = Vector{20, 20, 12}, .periodic = {true, true, false}}});
  expect_between(system, 2, 1, 11, 0.1);
  EXPECT_THAT(spans(system, system.bonds, unwrapped_distance), Each(DoubleNear(1, placing_error)));
}

TEST(Chains, HaveALimitOfTypes) {
  Chains beads{.space = {.density = 0.01}}, bonds = beads;
  for (int k = 0; k <= 1024; ++k) {
    beads.kinds.push_back({.count = 1, .blocks = {{std::to_string(k)}}});
    bonds.kinds.push_back({.count = 1, .blocks = {{"A", 2}}, .bonds = std::to_string(k)});
  }
  expect_refused(beads, "chains: too many types");
  expect_refused(bonds, "chains: too many types");
}

TEST(Chains, OfWhichThereAreNoneCostNothing) {
  EXPECT_EQ(make_chains({{{0, {{"A", UINT64_MAX}}}, {2, {{"A", 3}}}}, {.density = 0.1}}).positions.size(),
            6U);
}

TEST(Chains, NameTheKeyAtFault) {
  const Space space{.lengths = Vector{5, 5, 5}};
  expect_refused(Chains{{}, space}, "chains: there must be at least 1");
  expect_refused(Chains{{{1, {}}}, space}, "chains[0].blocks: ");
  expect_refused(Chains{{{1, {{"A", 2}}, 0}}, space}, "chains[0].bond_length: ");
  expect_refused(Chains{{{1, {{"A", 2}}, 2.5}}, space}, "chains: bonds of length 2.5 need a box");
  expect_refused(Chains{{{1, {{"A", 3}}, 1, 2.1}}, space}, "chains[0].min_second_distance: ");
  expect_refused(Chains{{{1, {{"A"}}}}, space, {{"a"}}}, "types[0].name: no block has the type \"a\"");
  expect_refused(Chains{{{1, {{"A"}}}}, space, {{"A", 1}}}, "types[0].fraction: ");
  expect_refused(Chains{{{1, {{"A", 3}}, 1e-20}}, space}, "chains[0].bond_length: 1e-20 would be lost");
  expect_refused(Chains{{{1, {{"A", 1'000'000}}, 1, 2}}, {.lengths = space.lengths, .periodic = {}}},
                 "chains[0]: it does not fit");
  expect_refused(Chains{{{1, {{"A", UINT64_MAX}, {"B", 2}}}}, space}, "chains: too many particles");
  expect_refused(Chains{{{std::uint64_t{1} << 63, {{"A", 2}}}}, space}, "chains: too many particles");
  expect_refused(Chains{{{15'000'000, {{"A", 100}}}}, space}, "chains: 1485000000 bonds are too many");
}

}  // namespace
}  // namespace forcelink::starts
