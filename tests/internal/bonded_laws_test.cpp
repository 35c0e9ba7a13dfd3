// Calls the potentials of bonds, angles and dihedrals as the engine does, with no geometry.

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "plugins/force_registry.hpp"
#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;

constexpr double now = 0.5;

ForcePointer find(const ForceChoice& choice) {
  static ForceRegistry registry({built_plugins()});
  return registry.find(choice, FORCELINK_KIND_PAIR, {});
}

/// Output 1 for input 0, with no energy asked for, as in most steps. Charges are 1.
template <class Real> double output(const std::string& name, const Parameters& params, double input) {
  constexpr Precision precision = sizeof(Real) == 4 ? Precision::mixed : Precision::full;
  const ForcePointer force = find(name);
  Potential potential = force->prepare(params, {precision});
  for (const Potential::Block& block : potential.blocks) {
    const void* address = block.data.data();
    std::memcpy(&potential.bytes[block.pointer_offset], &address, sizeof address);
  }
  using Column = std::array<Real, FORCELINK_BATCH_MULTIPLE>;
  std::array<Column, FORCELINK_PAIR_INPUTS> columns{};
  std::array<const void*, FORCELINK_PAIR_INPUTS> inputs{};
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    columns[slot].fill(static_cast<Real>(slot == 0 ? input : slot == FORCELINK_PAIR_TIME ? now : 1));
    inputs[slot] = columns[slot].data();
  }
  Column result{};
  const std::array<void*, FORCELINK_PAIR_OUTPUTS> outputs = {nullptr, result.data()};
  force->evaluate({sizeof(forcelink_batch), FORCELINK_BATCH_MULTIPLE, potential.bytes.data(), nullptr,
                   inputs.data(), outputs.data()},
                  precision, FORCELINK_CPU_BASELINE);
  return result[0];
}

/// NaN is expected as NaN.
void expect_output(const std::string& name, const Parameters& params, double input, double expected) {
  SCOPED_TRACE(name + " at " + std::to_string(input));
  const double scale = 1 + std::abs(std::isnan(expected) ? 0 : expected);
  EXPECT_THAT(output<float>(name, params, input), ::testing::NanSensitiveDoubleNear(expected, 1e-5 * scale));
  EXPECT_THAT(output<double>(name, params, input),
              ::testing::NanSensitiveDoubleNear(expected, 1e-13 * scale));
}

TEST(BondedLaws, EachHasItsKind) {
  EXPECT_EQ(find("fene")->info().kind, "bond");
  EXPECT_EQ(find("harmonic_angle")->info().kind, "angle");
  EXPECT_EQ(find("periodic_dihedral")->info().kind, "dihedral");
  EXPECT_EQ(find("tether")->needs(), need_charge);
  EXPECT_EQ(find("motor")->needs(), need_time);

  ForceRegistry registry({});
  const ForcePointer on_angles = registry.find(Formula{"t"}, FORCELINK_KIND_ANGLE, {});
  EXPECT_EQ(registry.find(Formula{"t"}, FORCELINK_KIND_ANGLE, {}), on_angles);
  EXPECT_EQ(registry.find(Formula{"t"}, FORCELINK_KIND_BOND, {})->info().kind, "bond");
  EXPECT_TRUE(registry.find("spring", FORCELINK_KIND_BOND, {})->is_pair());
}

TEST(BondedLaws, TheTorqueIsMinusTheSlope) {
  for (const double theta : {0.0, 1.0, pi}) {
    expect_output("harmonic_angle", {{"k", 3}, {"theta0", 2}}, theta, -3 * (theta - 2));
    expect_output("cosine_angle", {{"k", 3}}, theta, 3 * std::sin(theta));
    expect_output("bend_by_hand", {{"factor", 2}}, theta, 2 * std::sin(theta));
  }
  for (const double phi : {-pi, -1.0, 0.0, 2.0}) {
    expect_output("periodic_dihedral", {{"k", 2}, {"n", 3}, {"phi0", 0.4}}, phi, 6 * std::sin(3 * phi - 0.4));
    expect_output("motor", {}, phi, std::sin(phi - now));
  }
}

TEST(BondedLaws, ABondPastItsLimitHasNoForce) {
  for (int tenths = 1; tenths <= 100; ++tenths) {
    const double r0 = tenths / 10.0;
    const Parameters params = {{"k", 30}, {"r0", r0}};
    expect_output("fene", params, 0.9 * r0 * r0, -300);
    expect_output("fene", params, r0 * r0, NAN);
    expect_output("fene", params, 4 * r0 * r0, NAN);
  }
  expect_output("tether", {}, 0.5, -8);
  expect_output("tether", {}, 1.1, NAN);
}

TEST(BondedLaws, ALammpsBondTableServesWithinItsRows) {
  const TemporaryFolder folder;
  const Parameters params = {
      {"file",
       folder.write("bond.table", "SPRING\nN 3 FP 0 0 EQ 2\n\n1 1 1 2\n2 2 0 0\n3 3 1 -2\n").string()}};
  expect_output("table", params, 2.5 * 2.5, -1 / 2.5);
  expect_output("table", params, 0.99, NAN);
  expect_output("table", params, 9.01, NAN);
}

TEST(BondedLaws, RefuseWhatWouldBeSilentlyWrong) {
  const auto refusal = [](const char* name, const Parameters& params) {
    return message_of([&] { output<double>(name, params, 1); });
  };
  EXPECT_THAT(refusal("dpd", {{"a", 1}, {"gamma", 1}, {"temperature", 1}}),
              HasSubstr("cannot serve as a bond"));
  EXPECT_THAT(refusal("fene", {{"k", 1}, {"r0", -1}}), HasSubstr("r0 must be positive"));
  EXPECT_THAT(refusal("harmonic_angle", {{"k", 1}, {"theta0", 109.5}}), HasSubstr("radians"));
  EXPECT_THAT(refusal("periodic_dihedral", {{"k", 1}, {"n", 2}, {"phi0", 180}}), HasSubstr("radians"));
  EXPECT_THAT(refusal("periodic_dihedral", {{"k", 1}, {"n", 1.5}, {"phi0", 0}}),
              HasSubstr("n = 1.5 must be a whole number"));
}

}  // namespace
}  // namespace forcelink::testing
