// The files that forces read, as people save them and at their limits. io/routes_test.cpp has each table's
// rules.
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <forcelink/error.hpp>

#include "support/files.hpp"
#include "support/saving.hpp"
#include "text/number_file.hpp"
#include "text/table_file.hpp"

namespace forcelink {
namespace {

TableRows read_table_file(const std::filesystem::path& file, const std::string& keyword,
                          Units units = Units::lj) {
  return TableFile(file, units).section(keyword);
}

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Each holds the numbers 1, 0.001, 2, 3, -40, 5.
class ForceFile : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string text() {
    if (GetParam() == "CSV") return "# UNITS: metal\nr, energy, force\n1, 1.0D-3, 2\n3, -0.4d+2, 5\n";
    if (GetParam() == "table")
      return "# DATE: 2025-01-01 UNITS: metal\nPAIR\nN 2\n\n1 1 1.0D-3 2\n2 3 -0.4d+2 5\n";
    return "UNITS: metal, 3 lines of remarks\n\n7 # 8\n1 Cu\n1.0D-3 2 3\n-0.4d+2\n5\n";
  }

  [[nodiscard]] std::filesystem::path save(const std::string& bytes) const {
    return folder_.write("été 2/forces à 1.5." + GetParam(), bytes);
  }

  static std::vector<double> numbers_in(const std::filesystem::path& file, Units units = Units::metal) {
    if (GetParam() != "setfl") {
      const auto [r, energy, force] = read_table_file(file, "", units);
      EXPECT_EQ(r.size(), 2);
      return {r[0], energy[0], force[0], r[1], energy[1], force[1]};
    }
    NumberFile in(file, units);
    for (int remark = 0; remark < 3; ++remark) in.skip_line();
    std::vector<double> numbers = {in.next()};
    in.skip_line();
    while (numbers.size() < 6) numbers.push_back(in.next());
    return numbers;
  }

  static void expect_refusal(const std::filesystem::path& file, const std::string& message,
                             Units units = Units::metal) {
    EXPECT_THAT([&] { numbers_in(file, units); },
                ThrowsMessage<InputError>(HasSubstr(file.string() + message)));
  }

 private:
  testing::TemporaryFolder folder_;
};

TEST_P(ForceFile, ReadsTheSameHoweverItWasSaved) {
  auto ways = testing::ways_to_save(text(), 3);
  ways["clean"] = text();
  for (const auto& [way, saved] : ways) {
    SCOPED_TRACE(way);
    EXPECT_THAT(numbers_in(save(saved)), ElementsAre(1, 0.001, 2, 3, -40, 5));
  }
}

TEST_P(ForceFile, Utf16IsNamed) {
  for (const auto& [way, saved] : testing::in_utf16(text()))
    expect_refusal(save(saved), ":1: the file is in UTF-16");
}

TEST_P(ForceFile, OtherUnitsAreRefused) {
  expect_refusal(save(text()), R"(:1: the file has the units "metal" and the run "real")", Units::real);
}

TEST_P(ForceFile, ItsSizeAndItsLinesAreBounded) {
  expect_refusal(save("\n" + std::string((1 << 20) + 1, '1')), ":2: the line is longer than the limit");
  const std::filesystem::path file = save(text());
  std::filesystem::resize_file(file, (1 << 30) + 1);  // takes no room on the disk
  expect_refusal(file, ": the file is larger than the limit");
}

INSTANTIATE_TEST_SUITE_P(Formats, ForceFile, ::testing::Values("CSV", "table", "setfl"),
                         [](const auto& format) { return format.param; });

TEST(TableRows, AreBoundedAndFinite) {
  const auto expect = [](const std::string& name, const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { read_table_file(testing::TemporaryFolder().write(name, text), ""); },
                ThrowsMessage<InputError>(HasSubstr(name + message)));
  };
  expect("t.table", "A\nN 1000000000000\n", ":2: 1000000000000 rows are too many");
  expect("t.table", "A\nN 3 RSQ 1e200 2e200\n1 1 0 0\n2 2 0 0\n3 3 0 0\n", ":4: r must be finite");
  expect("t.table", "A\nN 2\n1 1 1,250 0\n2 2 0 0\n", ":3: the energy must be a finite number");
  expect("t.csv", std::string(10'001, '\n') + "1,0,0\n2,0,0\n", ":10001: found no row");
  std::string rows;
  for (int r = 0; r <= 1'000'000; ++r) rows += std::to_string(r) + ";0;0\n";
  expect("t.csv", rows, ":1000001: the table has more than the limit of 1000000 rows");
}

TEST(TableRows, EndAtTheSectionThatIsWantedAsInLammps) {
  const testing::TemporaryFolder folder;
  const auto file = folder.write("t.table", "# UNITS: unknown\nA\nN 2\n1 1 0 0\n2 2 0 0\nB\nN 9\n");
  EXPECT_THAT(read_table_file(file, "A").r, ElementsAre(1, 2));
}

// The file is read in blocks of about 2 MiB. The padding moves each byte of a line onto their boundary.
TEST(NumberFile, CountsLinesAcrossItsBlocks) {
  const testing::TemporaryFolder folder;
  std::string lines;
  for (int line = 0; line < 500'000; ++line) lines += "12\r\r\n";
  for (std::size_t padding = 0; padding < 5; ++padding) {
    NumberFile in(folder.write("numbers", std::string(padding, ' ') + lines + "x"));
    double sum = 0;
    for (int line = 0; line < 500'000; ++line) sum += in.next();
    EXPECT_EQ(sum, 6e6);
    EXPECT_THAT([&] { in.next(); },
                ThrowsMessage<InputError>(HasSubstr(":500001: a finite number should stand here")));
    EXPECT_THAT([&] { in.next(); },
                ThrowsMessage<InputError>(HasSubstr("ends where a number should follow")));
  }
}

}  // namespace
}  // namespace forcelink
