// The two sources of a starting system: data files and lattices.
#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <forcelink/error.hpp>
#include <forcelink/system.hpp>

#include "support/files.hpp"

namespace forcelink {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

// Atoms is on line 15, and its rows on 17 to 19.
constexpr const char* tidy = R"(Three particles

3 atoms
2 atom types

-1 9 xlo xhi
0 8 ylo yhi
2 9 zlo zhi

Masses

1 1.5
2 4

Atoms # atomic

1 1 0.5 1 3
2 2 2 2.5 4
3 1 7 6 5.25
)";

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  EXPECT_THAT(text, HasSubstr(old_part));
  for (auto at = text.find(old_part); at != std::string::npos;
       at = text.find(old_part, at + new_part.size())) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

std::string with_atoms(const std::string& section) {
  const std::string text = tidy;
  return text.substr(0, text.find("Atoms")) + section;
}

System read_text(const std::string& text) {
  return read_system(testing::TemporaryFolder().write("in.data", text));
}

void expect_refused(const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { read_text(text); }, ThrowsMessage<InputError>(HasSubstr("in.data:" + message)));
}

void expect_tidy(const System& system) {
  EXPECT_EQ(system.box.origin, (Vector{-1, 0, 2}));
  EXPECT_EQ(system.box.edges, Box::rectangular({10, 8, 7}).edges);
  EXPECT_THAT(system.positions, ElementsAre(Vector{0.5, 1, 3}, Vector{2, 2.5, 4}, Vector{7, 6, 5.25}));
  EXPECT_THAT(system.types, ElementsAre(0, 1, 0));
  EXPECT_THAT(system.masses, ElementsAre(1.5, 4, 1.5));
}

TEST(LammpsData, ReadsTheAtomicStyle) {
  const System system = read_text(tidy);
  expect_tidy(system);
  EXPECT_THAT(system.ids, ElementsAre(1, 2, 3));
  EXPECT_THAT(system.type_names, ElementsAre("1", "2"));
  EXPECT_THAT(system.charges, Each(0));
  EXPECT_THAT(system.velocities, Each(Vector{}));
}

TEST(LammpsData, ReadsTheChargeStyle) {
  const System system =
      read_text(with_atoms("Atoms # charge/kk\n\n1 1 1 0.5 1 3\n2 2 2 2 2.5 4\n3 1 1 7 6 5.25\n"));
  expect_tidy(system);
  EXPECT_THAT(system.charges, ElementsAre(1, 2, 1));
}

TEST(LammpsData, ReadsTheTilt) {
  const Box box = read_text(replaced(tidy, "zhi\n", "zhi\n1.5 -2 0.25 xy xz yz\n")).box;
  EXPECT_EQ((Vector{box.edges[1][0], box.edges[2][0], box.edges[2][1]}), (Vector{1.5, -2, 0.25}));
}

TEST(LammpsData, ReadsTheSameHoweverItWasTypedOrSaved) {
  expect_tidy(read_text(replaced(tidy, "\n", "\r\n")));
  expect_tidy(read_text(replaced(tidy, " ", " \t")));
  expect_tidy(read_text(replaced(tidy, "\n", " # a remark\n\n  ")));
  expect_tidy(read_text(replaced(tidy, "\n\n", "\n")));
  expect_tidy(read_text(replaced(tidy, "Three particles", "\xEF\xBB\xBF")));
  expect_tidy(read_text(replaced(tidy, "Three particles", "70 atoms")));
  expect_tidy(read_text(replaced(tidy, "5.25\n", "5.25")));
  expect_tidy(read_text(replaced(tidy, "1 1 0.5 1 3", "+1 +1 +.5 1. 0.3E+01")));
  expect_tidy(read_text(replaced(tidy, "1 1.5\n2 4", "2 4\n1 1.5")));
}

TEST(LammpsData, TakesSectionsInAnyOrder) {
  const std::string masses = "Masses\n\n1 1.5\n2 4\n";
  expect_tidy(read_text(replaced(tidy, masses, "") + masses));
}

TEST(LammpsData, IgnoresCoefficientsAndEmptyTopology) {
  const std::string text = replaced(tidy, "3 atoms\n", "3 atoms\n0 bonds\n1 bond types\n");
  expect_tidy(
      read_text(replaced(text, "Masses", "PairIJ Coeffs # lj/cut\n\n1 1 1 1\n1 2 1 1\n2 2 1 1\n\nMasses") +
                "\nBond Coeffs\n\n1 30 1.5\n\nBonds\n"));
}

TEST(LammpsData, SortsByIdAndMatchesVelocitiesById) {
  const System system =
      read_text(with_atoms("Atoms\n\n9000000000 1 7 6 5.25\n4 1 0.5 1 3\n70 2 2 2.5 4\n\nVelocities\n\n70 0 "
                           "2 0\n9000000000 0 0 3\n4 1 0 0\n"));
  expect_tidy(system);
  EXPECT_THAT(system.ids, ElementsAre(4, 70, 9'000'000'000));
  EXPECT_THAT(system.velocities, ElementsAre(Vector{1, 0, 0}, Vector{0, 2, 0}, Vector{0, 0, 3}));
}

TEST(LammpsData, ImageFlagsLeavePositionsAsWritten) {
  expect_tidy(read_text(with_atoms("Atoms\n\n1 1 0.5 1 3 0 -2 1\n2 2 2 2.5 4 0 0 0\n3 1 7 6 5.25 5 0 0\n")));
}

TEST(LammpsData, TypeLabelsBecomeNames) {
  const std::string text =
      replaced(tidy, "Masses\n\n1 1.5", "Atom Type Labels\n\n2 Cl-\n1 Na+\n\nMasses\n\nNa+ 1.5");
  const System system = read_text(replaced(text, "2 2 2 2.5", "2 Cl- 2 2.5"));
  expect_tidy(system);
  EXPECT_THAT(system.type_names, ElementsAre("Na+", "Cl-"));
  expect_refused(replaced(text, "2 Cl-", "2 Na+"), "13: two atom types have the label \"Na+\"");
  expect_refused(replaced(text, "2 Cl-", "2 1"), "12: the label \"1\"");
}

TEST(LammpsData, SixColumnsAreChargesIfTheyCannotBeTypes) {
  const System system =
      read_text(with_atoms("Atoms # ions\n\n1 1 1 0.5 1 3\n2 2 2 2 2.5 4\n3 1 -3 7 6 5.25\n"));
  expect_tidy(system);
  EXPECT_THAT(system.charges, ElementsAre(1, 2, -3));
}

TEST(LammpsData, RefusesColumnsThatReadTwoWays) {
  expect_refused(with_atoms("Atoms\n\n1 1 1 0.5 1 3\n2 2 2 2 2.5 4\n3 1 1 7 6 5.25\n"),
                 "15: the atom style is ambiguous");
}

TEST(LammpsData, RefusesWhatIsNotSupported) {
  expect_refused(replaced(tidy, "atomic", "sphere"), "15: atom style \"sphere\" is not supported");
  expect_refused(replaced(tidy, "atomic", "bond"), "15: an atom style with molecules");
  expect_refused(with_atoms("Atoms\n\n1 7 1 0.5 1 3\n2 7 2 2 2.5 4\n3 8 1 7 6 5.25\n"),
                 "15: an atom style with molecules");
  expect_refused(replaced(tidy, "3 atoms\n", "3 atoms\n2 bonds\n"), "4: bonds are not supported");
  expect_refused(std::string(tidy) + "\nBonds\n\n1 1 1 2\n", "23: a Bonds section is not supported");
  expect_refused(replaced(tidy, "-1 9 xlo xhi", "9 0 0 avec"), "6: a general triclinic box is not supported");
  for (const char* const name : {"a.xyz", "a.extxyz", "a.gsd"}) {
    EXPECT_THAT([&] { read_system(name); }, ThrowsMessage<InputError>(HasSubstr("format is not supported")));
  }
}

TEST(LammpsData, RefusesBadValuesAtTheirLine) {
  for (const std::string value : {"nan", "-inf", "1e999", "2,5", "2.5x", "+-2"}) {
    expect_refused(replaced(tidy, "2.5", value), "18: y must be a finite number, not \"" + value + '"');
  }
  expect_refused(replaced(tidy, "2 2 2 2.5", "2 3 2 2.5"), "18: atom type \"3\"");
  expect_refused(replaced(tidy, "2 2 2 2.5", "0 2 2 2.5"), "18: the atom id must be 1 or more");
  expect_refused(replaced(tidy, "2 2 2 2.5", "2.5 2 2 2.5"), "18: the atom id must be a 64-bit integer");
  expect_refused(replaced(tidy, "2 4\n\n", "2 0\n\n"), "13: the mass must be positive");
  expect_refused(replaced(tidy, "0 8 ylo", "8 8 ylo"), "7: yhi - ylo must be positive");
  expect_refused(replaced(tidy, "2.5 4", "2.5 4 0 0 0"), "18: expected 5 columns");
}

TEST(LammpsData, RefusesWhatIsGivenTwice) {
  expect_refused(replaced(tidy, "3 1 7", "1 1 7"), "19: duplicate atom id 1; it is also on line 17");
  expect_refused(replaced(tidy, "2 4\n\n", "1 4\n\n"), "13: atom type 1 has a mass already");
  expect_refused(replaced(tidy, "3 atoms\n", "3 atoms\n3 atoms\n"), "4: the header gives \"atoms\" twice");
  expect_refused(std::string(tidy) + "Masses\n", "20: a second \"Masses\" section");
}

TEST(LammpsData, RefusesAVelocityOfNoAtom) {
  expect_refused(std::string(tidy) + "Velocities\n\n1 0 0 0\n7 0 0 0\n3 0 0 0\n", "23: no atom has the id 7");
}

TEST(LammpsData, RefusesCountsThatDisagreeWithTheHeader) {
  expect_refused(replaced(tidy, "3 atoms", "2 atoms"),
                 "19: the header counts 2 atoms, but the Atoms section has more");
  expect_refused(replaced(tidy, "3 atoms", "4 atoms"),
                 "19: the header counts 4 atoms, but the file ends after 3 rows");
  expect_refused(replaced(tidy, "2 4\n\n", "\n"), "14: the header counts 2 atom types, but the section ends");
}

TEST(LammpsData, RefusesMissingParts) {
  expect_refused("", "1: the file is empty");
  expect_refused(replaced(tidy, "Masses\n\n1 1.5\n2 4\n", ""), "15: the file ends with no Masses section");
  expect_refused(with_atoms(""), "14: the file ends with no Atoms section");
  expect_refused(replaced(tidy, "2 9 zlo zhi", ""), "10: the header ends here with no \"zlo zhi\" line");
  expect_refused(replaced(tidy, "Three particles\n\n", ""), "8: the header ends here with no \"atoms\" line");
}

TEST(LammpsData, RefusesAFileCutAnywhereBeforeItsLastNumber) {
  const std::string text = tidy;
  for (std::size_t size = 0; size <= text.find("5.25"); ++size) {
    EXPECT_THROW(read_text(text.substr(0, size)), InputError) << size << " bytes";
  }
  EXPECT_THAT([&] { read_text(replaced(tidy, " 5.25\n", "")); },
              ThrowsMessage<InputError>(HasSubstr("truncated")));
}

TEST(LammpsData, SuggestsTheNearestKeyword) {
  expect_refused(replaced(tidy, "Masses", "Mases"),
                 R"(10: unknown section "Mases"; the nearest name is "Masses")");
  EXPECT_THAT([] { read_text(replaced(tidy, "atom types", "atomtypes")); },
              ThrowsMessage<InputError>(HasSubstr("1 number and then \"atom types\"")));
}

TEST(LammpsData, AllocatesNothingOnTheHeadersWord) {
  expect_refused(replaced(tidy, "3 atoms", "2000000001 atoms"), "3: 2000000001 atoms are too many");
  expect_refused(replaced(tidy, "3 atoms", "2000000000 atoms"), "19: the header counts 2000000000 atoms");
  expect_refused(replaced(tidy, "2 atom types", "2000000000 atom types"), "15: the header counts 2000000000");
}

TEST(LammpsData, RefusesAnEndlessLine) {
  expect_refused(std::string(2'000'000, 'x'), "1: the line is longer than the limit");
}

TEST(LammpsData, SaysWhyAFileCannotBeRead) {
  const testing::TemporaryFolder folder;
  EXPECT_THAT([&] { read_system(folder.path() / "gone.data"); },
              ThrowsMessage<InputError>(HasSubstr("gone.data: cannot read the file: No such file")));
  EXPECT_THAT([&] { read_system(folder.path()); }, ThrowsMessage<InputError>(HasSubstr("Is a directory")));
}

/// The distance from the first particle to each other, by the nearest image, in rising order.
std::vector<double> distances_from_first(const System& system) {
  std::vector<double> distances;
  for (std::size_t other = 1; other < system.positions.size(); ++other) {
    const auto along = [&](std::size_t axis) {
      return std::remainder(system.positions[other][axis] - system.positions[0][axis],
                            system.box.edges[axis][axis]);
    };
    distances.push_back(std::hypot(along(0), along(1), along(2)));
  }
  std::ranges::sort(distances);
  return distances;
}

void expect_lattice(const std::string& kind, std::size_t per_cell, std::size_t neighbours, double over_side) {
  SCOPED_TRACE(kind);
  const System system = make_lattice({.kind = kind, .cells = {3, 4, 5}, .density = 0.7});
  ASSERT_EQ(system.positions.size(), 60 * per_cell);
  EXPECT_EQ(system.box.origin, Vector{});
  EXPECT_THAT(system.velocities, Each(Vector{}));
  constexpr double rounding = 1e-13;
  EXPECT_NEAR(static_cast<double>(system.positions.size()) / system.box.volume(), 0.7, rounding);
  const std::vector<double> distances = distances_from_first(system);
  const double nearest = over_side * system.box.edges[0][0] / 3;
  EXPECT_NEAR(distances[0], nearest, rounding);
  EXPECT_NEAR(distances[neighbours - 1], nearest, rounding);
  EXPECT_GT(distances[neighbours], 1.1 * nearest);
}

TEST(Lattice, HasTheDensityAndTheTextbookNeighbours) {
  expect_lattice("sc", 1, 6, 1);
  expect_lattice("bcc", 2, 8, std::sqrt(0.75));
  expect_lattice("fcc", 4, 12, std::sqrt(0.5));
}

TEST(Lattice, VelocitiesAreGaussianAtExactlyTheTemperatureWithNoMomentum) {
  const System system = make_lattice({.cells = {10, 10, 10}, .density = 1, .temperature = 1.7});
  Vector momentum{};
  double squares = 0;
  double fourth_powers = 0;
  for (const Vector& velocity : system.velocities) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      momentum[axis] += velocity[axis];
      squares += std::pow(velocity[axis], 2);
      fourth_powers += std::pow(velocity[axis], 4);
    }
  }
  constexpr double components = 12'000;
  constexpr double rounding = components * std::numeric_limits<double>::epsilon();
  EXPECT_THAT(momentum, Each(DoubleNear(0, rounding)));
  EXPECT_NEAR(squares / (components - 3), 1.7, rounding);
  const double kurtosis = components * fourth_powers / (squares * squares);
  EXPECT_NEAR(kurtosis, 3, 4 * std::sqrt(24 / components));  // four standard errors
}

TEST(Lattice, TheSeedDecidesTheVelocities) {
  const auto velocities = [](std::uint64_t seed) {
    return make_lattice({.cells = {2, 2, 2}, .density = 1, .temperature = 1, .seed = seed}).velocities;
  };
  EXPECT_EQ(velocities(5), velocities(5));
  EXPECT_NE(velocities(5), velocities(6));
}

void expect_bad_lattice(const Lattice& lattice, const std::string& message) {
  EXPECT_THAT([&] { make_lattice(lattice); }, ThrowsMessage<ArgumentError>(StartsWith(message)));
}

TEST(Lattice, NamesTheKeyAtFault) {
  expect_bad_lattice({.kind = "hcp", .cells = {1, 1, 1}, .density = 1}, "lattice: unknown lattice \"hcp\"");
  expect_bad_lattice({.cells = {1, 0, 1}, .density = 1}, "cells: ");
  for (const double density : {0.0, -1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    expect_bad_lattice({.cells = {1, 1, 1}, .density = density}, "density: ");
  }
  expect_bad_lattice({.cells = {1, 1, 1}, .density = 1, .temperature = -1}, "temperature: ");
  expect_bad_lattice({.kind = "sc", .cells = {1, 1, 1}, .density = 1, .temperature = 1}, "temperature: ");
}

TEST(Lattice, RefusesTooManyParticlesEvenIfTheCountOverflows) {
  expect_bad_lattice({.cells = {1000, 1000, 501}, .density = 1},
                     "cells: 1000 x 1000 x 501 cells hold too many");
  expect_bad_lattice({.cells = {1, 1, (std::uint64_t{1} << 62) + 1}, .density = 1}, "cells: ");
}

}  // namespace
}  // namespace forcelink
