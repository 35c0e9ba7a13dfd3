// Reading LAMMPS data.
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

#include "support/files.hpp"

namespace forcelink {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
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

System read_text(const std::string& text, Units units = Units::lj) {
  return read_system(testing::TemporaryFolder().write("in.data", text), units);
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
  expect_tidy(read_text(replaced(tidy, " ", " \t")));
  expect_tidy(read_text(replaced(tidy, "\n", " # a remark\n\n  ")));
  expect_tidy(read_text(replaced(tidy, "\n\n", "\n")));
  expect_tidy(read_text(replaced(tidy, "Three particles", "\xEF\xBB\xBF")));
  expect_tidy(read_text(replaced(tidy, "Three particles", "70 atoms")));
  expect_tidy(read_text(replaced(tidy, "atomic\n\n", "atomic\nid type x y z\n")));
  expect_tidy(read_text(replaced(tidy, "Atoms # atomic", "Atoms#atomic")));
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
  const System system =
      read_text(with_atoms("Atoms\n\n1 1 0.5 1 3 0 -2 1\n2 2 2 2.5 4 0 0 0\n3 1 7 6 5.25 5 0 0\n"));
  expect_tidy(system);
  EXPECT_THAT(system.images, ElementsAre(Image{0, -2, 1}, Image{}, Image{5, 0, 0}));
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

TEST(LammpsData, ALabelMayHoldAHash) {
  const std::string text = replaced(tidy, "Masses", "Atom Type Labels\n\n1 C#N # nitrile\n2 C#C\n\nMasses");
  const System system = read_text(replaced(text, "2 2 2 2.5", "2 C#C 2 2.5"));
  expect_tidy(system);
  EXPECT_THAT(system.type_names, ElementsAre("C#N", "C#C"));
}

TEST(LammpsData, EveryIdMayBeZero) {
  const std::string text = with_atoms("Atoms\n\n0 1 0.5 1 3\n0 2 2 2.5 4\n0 1 7 6 5.25\n");
  expect_tidy(read_text(text));
  EXPECT_THAT(read_text(text).ids, ElementsAre(1, 2, 3));
  expect_refused(replaced(text, "0 2 2", "1 2 2"), "18: the first atom id is 0, but this one is not");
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

TEST(LammpsData, ReadsTheSphereStyleWithOrWithoutItsName) {
  const std::string rows = "\n\n2 2 0 7 2 2.5 4\n1 1 0.5 48 0.5 1 3\n3 1 2 3 7 6 5.25\n\n";
  const std::string velocities = "Velocities\n\n3 0 0 0 1 2 3\n1 0 0 0 4 5 6\n2 0 0 0 7 8 9\n\n";
  const std::vector orders = {"Atoms # sphere" + rows + velocities, velocities + "Atoms" + rows};
  for (const std::string& sections : orders) {
    const System system = read_text(with_atoms(sections));
    constexpr double pi = 3.141592653589793;
    EXPECT_THAT(system.masses, ElementsAre(::testing::DoubleEq(pi), 7, ::testing::DoubleEq(4 * pi)));
    EXPECT_THAT(system.attributes.at("diameter"), ElementsAre(0.5, 0, 2));
    EXPECT_THAT(system.attributes.at("spin_y"), ElementsAre(5, 8, 2));
  }
  expect_refused(with_atoms("Atoms # sphere" + replaced(rows, " 48 ", " 0 ")),
                 "18: the density must be positive");
  expect_refused(with_atoms(velocities + "Atoms\n\n1 1 0 0 3\n2 1 1 1 3\n3 1 2 2 3\n"),
                 "18: a row of Velocities has 7 columns");
}

/// Four atoms with gaps in their ids, whose rows have `columns` between the id and the position.
std::string molecule(const std::string& heading, const std::string& columns) {
  return "title\n4 atoms\n2 bonds\n1 angles\n1 dihedrals\n1 impropers\n2 atom types\n2 bond types\n1 angle "
         "types\n"
         "1 dihedral types\n1 improper types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n"
         "Bond Type Labels\n1 C-C\n2 C-H\nImproper Type Labels\n1 flat\n"
         "Bonds\n1 C-H 40 10\n2 1 10 2\n" +  // on lines 21 and 22
         heading +
         replaced("\n40 @ 4 4 4\n10 @ 2 2 2\n2 @ 1 1 1\n30 @ 3 3 3\n", "@", columns) +
         "Angles\n1 1 40 10 2\nDihedrals\n1 1 30 40 10 2\nImpropers\n1 flat 2 10 30 40\nMasses\n1 1\n2 12 # "
         "C\n";
}

TEST(LammpsData, ReadsMoleculesInEveryStyleNamedOrNot) {
  for (const std::string style : {"bond", "angle", "molecular", "", "full", "a remark"}) {
    SCOPED_TRACE(style);
    const bool is_full = style == "full" || style == "a remark";
    const System system = read_text(molecule("Atoms # " + style, is_full ? "1 2 -0.5" : "1 2"));
    EXPECT_THAT(system.molecules, Each(1));
    EXPECT_THAT(system.masses, Each(12));
    EXPECT_THAT(system.charges, Each(is_full ? -0.5 : 0));
    EXPECT_THAT(system.bonds.members, ElementsAre(ElementsAre(3, 1), ElementsAre(1, 0)));
    EXPECT_THAT(system.bonds.types, ElementsAre(1, 0));
    EXPECT_THAT(system.bonds.type_names, ElementsAre("C-C", "C-H"));
    EXPECT_THAT(system.angles.members, ElementsAre(ElementsAre(3, 1, 0)));
    EXPECT_THAT(system.dihedrals.members, ElementsAre(ElementsAre(2, 3, 1, 0)));
    EXPECT_THAT(system.impropers.members, ElementsAre(ElementsAre(0, 1, 2, 3)));
    EXPECT_THAT(system.impropers.type_names, ElementsAre("flat"));
  }
}

TEST(LammpsData, RefusesBadTopology) {
  const std::string text = molecule("Atoms", "1 2");
  expect_refused(replaced(text, "2 1 10 2", "2 1 10 3"), "22: no atom has the id 3");
  expect_refused(replaced(text, "2 1 10 2", "2 1 10 10"), "22: atom 10 is in this bond twice");
  expect_refused(replaced(text, "2 1 10 2", "2 3 10 2"), "22: bond type \"3\"");
  expect_refused(replaced(text, "2 1 10 2", "2 10 2"), "22: expected 4 columns");
  expect_refused(replaced(text, "2 bonds", "3 bonds"), "23: the header counts 3 bonds");
  expect_refused(replaced(text, "Angles\n1 1 40 10 2\n", ""), "34: the file ends with no Angles section");
  expect_refused(molecule("Atoms # charge", "1 2"), "23: the atom style charge has no molecules");
  expect_refused(std::string(tidy) + "\nBonds\n\n1 1 1 2\n", "23: the header counts 0 bonds");
}

TEST(LammpsData, ReadsAGeneralTriclinicBox) {
  const std::string text = replaced(tidy, "-1 9 xlo xhi\n0 8 ylo yhi\n2 9 zlo zhi",
                                    "9 1 2 avec\n-1 8 0 bvec\n3 0 7 cvec\n1 2 3 abc origin");
  const Box box = read_text(text).box;
  EXPECT_THAT(box.edges, ElementsAre(Vector{9, 1, 2}, Vector{-1, 8, 0}, Vector{3, 0, 7}));
  EXPECT_EQ(box.origin, (Vector{1, 2, 3}));
  expect_refused(replaced(text, "9 1 2 avec", "0 9 xlo xhi"),
                 "11: the header that ends here gives the box both");
  expect_refused(replaced(text, "-1 8 0 bvec", "9 1 2 bvec"),
                 "11: the edges in the header that ends here enclose no");
}

TEST(LammpsData, OnlyAFlatSystemMayLeaveOutItsDepth) {
  const std::string flat = with_atoms("Atoms\n\n1 1 0.5 1 0\n2 2 2 2.5 0\n3 1 7 6 0\n");
  EXPECT_EQ(read_text(replaced(flat, "2 9 zlo zhi", "")).box.origin, (Vector{-1, 0, -0.5}));
  expect_refused(replaced(tidy, "2 9 zlo zhi", ""), "17: z is not 0, but the header has no \"zlo zhi\"");
}

TEST(LammpsData, WithoutMassesTheyAreOneOrTheElements) {
  const std::string masses = "Masses\n\n1 1.5\n2 4\n";
  EXPECT_THAT(read_text(replaced(tidy, masses, "")).masses, Each(1));
  EXPECT_THAT(read_text(replaced(tidy, masses, "Atom Type Labels\n1 H\n2 O\n"), Units::real).masses,
              ElementsAre(1.008, 15.999, 1.008));
  EXPECT_THAT([&] { read_text(replaced(tidy, masses, ""), Units::real); },
              ThrowsMessage<InputError>(HasSubstr("the file has no masses")));
}

TEST(LammpsData, RefusesWhatIsNotSupported) {
  expect_refused(replaced(tidy, "atomic", "dipole"), "15: atom style \"dipole\" is not supported");
  expect_refused(replaced(tidy, "3 atoms\n", "3 atoms\n2 ellipsoids\n"), "4: ellipsoids are not supported");
  expect_refused("\x1F\x8B\x08", "1: the file is compressed");
}

TEST(LammpsData, RefusesBadValuesAtTheirLine) {
  for (const std::string value : {"nan", "-inf", "1e999", "2,5", "2.5x", "+-2"}) {
    expect_refused(replaced(tidy, "2.5", value), "18: y must be a finite number, not \"" + value + '"');
  }
  expect_refused(replaced(tidy, "2 2 2 2.5", "2 3 2 2.5"), "18: atom type \"3\"");
  expect_refused(replaced(tidy, "2 2 2 2.5", "0 2 2 2.5"), "18: the atom id must be 1 or more");
  expect_refused(replaced(tidy, "2 2 2 2.5", "2.5 2 2 2.5"), "18: the atom id must be a 64-bit integer");
  expect_refused(replaced(tidy, "2 4\n\n", "2 -4\n\n"), "13: the mass must be 0 or more");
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
  expect_refused(with_atoms(""), "14: the file ends with no Atoms section");
  expect_refused(replaced(tidy, "0 8 ylo yhi", ""), "10: the header ends here with no \"ylo yhi\" line");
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
  expect_refused(replaced(tidy, "2 atom types", "2000000000 atom types"),
                 "4: 2000000000 atom types are too many");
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

}  // namespace
}  // namespace forcelink
