// The report: its history, its picture and the text of its page.
#include "report/report.hpp"

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "report/picture.hpp"

namespace forcelink {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// A simple cubic lattice of spacing 1. Every fourth row along x is of type 1.
System lattice(int cells, int dimensions = 3) {
  System system{.box = Box::rectangular({1.0 * cells, 1.0 * cells, 1.0 * cells}), .type_names = {"A", "B"}};
  system.box.dimensions = dimensions;
  for (int z = 0; z < (dimensions == 3 ? cells : 1); ++z) {
    for (int y = 0; y < cells; ++y) {
      for (int x = 0; x < cells; ++x) {
        system.positions.push_back({x + 0.5, y + 0.5, dimensions == 3 ? z + 0.5 : 0});
        system.types.push_back(y % 4 == 0 ? 1 : 0);
      }
    }
  }
  return system;
}

/// Over 100 steps, the temperature wavers between 1 and 1.1.
Report::Stage stage(const std::string& name, std::uint64_t first_step, double dt) {
  Report::Stage result{name, "nve"};
  for (std::uint64_t i = 0; i <= 100; ++i) {
    result.history.add({.step = first_step + i,
                        .time = dt * static_cast<double>(i),
                        .temperature = i % 2 == 0 ? 1 : 1.1,
                        .potential_energy = -5,
                        .volume = 1});
  }
  return result;
}

/// Without the picture's bytes, which could spell anything.
std::string text_of(const Report& report) {
  std::string page = render_report(report);
  const std::size_t start = page.find("base64,");
  return start == std::string::npos ? page : page.erase(start, page.find('\'', start) - start);
}

TEST(History, KeepsEvenlySpacedRowsAndBothEndsInBoundedMemory) {
  History history;
  for (std::uint64_t step = 0; step < 4100; ++step) {
    history.add({.step = step});
    const std::vector<History::Row>& rows = history.rows;
    ASSERT_LE(rows.size(), History::max_rows);
    ASSERT_GE(rows.size(), std::min(step + 1, History::max_rows / 2));
    ASSERT_EQ(rows.back().step, step);
    std::size_t even = 0;
    while (even + 1 < rows.size() && rows[even].step == even * rows[1].step) ++even;
    ASSERT_EQ(even + 1, rows.size()) << step;
    if (step > 1) {
      ASSERT_LE(step - rows[even - 1].step, rows[1].step);
    }
  }
}

TEST(Report, KeepsUsersNamesAsText) {
  const std::string name = "</title></pre><script>&'\xff\x01\xcf\x83";
  Report report{.title = name,
                .outcome = name,
                .stages = {stage(name, 0, 0), stage(name, 100, 0.1)},
                .rdfs = {{name, name, {{0.5, 1}, {1.5, 1}}}},
                .msds = {{name, {0, 1, 2}, {0, 1, 2}}},
                .system = lattice(4),
                .config = "{\r\n" + name,
                .overrides = {name},
                .forces = {{name, name}},
                .device = name,
                .precision = name};
  report.stages[0].integrator = report.system.type_names[1] = name;
  const std::string page = text_of(report);
  EXPECT_THAT(
      page,
      HasSubstr("<pre>{\n&lt;/title&gt;&lt;/pre&gt;&lt;script&gt;&amp;'&#xfffd;&#xfffd;\xcf\x83</pre>"));
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_EQ(page.find_first_of("\xff\x01\r"), std::string::npos);
  EXPECT_THAT(page, AllOf(Not(HasSubstr("href")), Not(HasSubstr("url(")), Not(HasSubstr("//"))));
}

TEST(Report, LeavesAHugeStartOffTheScaleAndPlotsMinimisationBySteps) {
  Report report{.stages = {stage("relax", 0, 0), stage("run", 100, 0.1)}};
  report.stages[0].history.rows[0].potential_energy = 1e18;
  for (int i = 0; i < 15; ++i) report.stages[1].history.rows[i].temperature = 3e9 / (i + 1);
  const std::string page = text_of(report);
  EXPECT_THAT(page, AllOf(HasSubstr("Minimisation, stage 1. relax"), HasSubstr("10¹⁸")));
  EXPECT_THAT(page, AllOf(HasSubstr("up to 3e+09 ε/k"), HasSubstr(">1.1</text>")));
  EXPECT_THAT(page, HasSubstr("left:0.00%;right:0.00%'><span>2. run<"));
}

TEST(Report, NamesItsUnitsAndShowsAVolumeOnlyIfItChanges) {
  Report report{.stages = {stage("", 0, 1e-15)}};
  report.system.units = Units::si;
  EXPECT_THAT(text_of(report),
              AllOf(HasSubstr("time (10⁻¹⁵ s)"), HasSubstr("pressure (Pa)"), Not(HasSubstr("Volume"))));
  report.system.units = Units::real;
  report.stages[0].history.rows.back().volume = 2;
  EXPECT_THAT(text_of(report), AllOf(HasSubstr("volume (Å³)"), HasSubstr("energy per particle (kcal/mol)")));
}

TEST(Report, GivesGrainsAKineticEnergyInPlaceOfATemperature) {
  Report report{.stages = {stage("", 0, 1e-5)}};
  report.system.units = Units::si;
  EXPECT_THAT(text_of(report), AllOf(HasSubstr("Temperature (K)"), Not(HasSubstr("Kinetic"))));
  report.stages[0].history.rows.back().temperature = 1e19;
  EXPECT_THAT(text_of(report),
              AllOf(HasSubstr("<h3>Kinetic energy<"), HasSubstr("Kinetic energy per particle (J)"),
                    Not(HasSubstr("emperature"))));
}

TEST(Report, SurvivesAnEmptyOrFailedRun) {
  EXPECT_THAT(text_of({}), HasSubstr("</html>"));
  Report report{.stages = {stage("", 0, 1), {}}, .system = lattice(1)};
  EXPECT_THAT(text_of(report), HasSubstr("<img"));
  report.system.positions[0][0] = NAN;
  report.stages[0].history.rows[5].temperature = NAN;
  report.stages[0].history.rows[6].pressure = INFINITY;
  EXPECT_THAT(text_of(report), AllOf(HasSubstr("<h3>Temperature"), Not(HasSubstr("<img")),
                                     Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
}

TEST(Report, StaysSmallForManyParticlesAndPoints) {
  Report report{.rdfs = {{"A", "A", std::vector<RadialBin>(100'000, {1, 1})}},
                .msds = {{"A", std::vector(1'000'000, 1.0), std::vector(1'000'000, 1.0)}},
                .system = lattice(40)};
  EXPECT_LT(text_of(report).size(), 50'000);
  EXPECT_LT(render_report(report).size(), 2'000'000);
}

TEST(Picture, ShowsAPlaneFromAboveInTheColoursOfTheLegend) {
  const System system = lattice(4, 2);
  const report::Appearance appearance(system);
  EXPECT_DOUBLE_EQ(appearance.types[0].radius, 0.5);
  const report::Bitmap bitmap = report::draw_picture(system, appearance);
  ASSERT_EQ(bitmap.pixels.size(), 1000 * 1000);
  for (const auto& [row, type] : {std::pair{800, 1}, {600, 0}, {200, 0}}) {
    for (int k = 0; k < 3; ++k)
      EXPECT_NEAR(bitmap.pixels[1000 * row + 200][k], appearance.types[type].color[k], 16);
  }
  EXPECT_EQ(bitmap.pixels[1000 * 500 + 500], (report::Color{255, 255, 255}));
}

TEST(Picture, DrawsEachParticleAsLargeAsItsDiameter) {
  System system = lattice(2, 2);
  system.attributes["diameter"] = {0.8, 0.2, 0.4, 0};
  const report::Bitmap bitmap = report::draw_picture(system, report::Appearance(system));
  const double scale = (1000 - 12) / 2.8;  // the box and the largest particle, within the margins
  const auto row = bitmap.pixels.begin() + std::lround(500 + scale / 2) * 1000;  // of the first two
  const auto coloured = [](const report::Color& color) { return color[0] > color[2] + 30; };
  EXPECT_NEAR(static_cast<double>(std::count_if(row, row + 500, coloured)), 0.8 * scale, 2);
  EXPECT_NEAR(static_cast<double>(std::count_if(row + 500, row + 1000, coloured)), 0.2 * scale, 2);
}

TEST(Picture, ThinsASolventAndTellsMoleculesOfOneTypeApart) {
  System system = lattice(4);
  EXPECT_FALSE(report::Appearance(system).types[0].solvent);
  system.bonds.members = {{2, 3}, {1, 2}, {16, 17}};
  EXPECT_TRUE(report::Appearance(system).types[0].solvent);
  EXPECT_FALSE(report::Appearance(system).types[1].solvent);

  std::ranges::fill(system.types, 0);
  const std::vector<report::Color> colors = report::Appearance(system).molecule_colors;
  EXPECT_EQ(colors.at(1), colors.at(3));
  EXPECT_NE(colors.at(1), colors.at(16));
}

}  // namespace
}  // namespace forcelink
