#include "formula/formula.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <forcelink/error.hpp>

#include "formula/text.hpp"
#include "physics/kinds.hpp"

namespace forcelink::formula {
namespace {

using Values = std::map<std::string, double>;

constexpr double cutoff = 2.5, dt = 0.01, dv = -0.7, qi = 0.5, qj = -3, rnd = 1.25, now = 7;

Compiled compile(const Formula& text, const Values& parameters = {},
                 forcelink_kind kind = FORCELINK_KIND_PAIR) {
  std::vector<std::string> names;
  for (const auto& entry : parameters) names.push_back(entry.first);
  return {text, kind, names};
}

struct Result {
  double energy, force;
};

/// For an angle or a dihedral, `r` is the angle.
template <class Real = double>
Result evaluate(const Formula& text, double r, const Values& parameters = {},
                forcelink_kind kind = FORCELINK_KIND_PAIR) {
  const Compiled compiled = compile(text, parameters, kind);
  std::vector<double> values;
  for (const auto& entry : parameters) values.push_back(entry.second);
  const std::vector<double> constants = compiled.constants(values, cutoff, dt);
  const std::array<double, FORCELINK_PAIR_INPUTS> inputs = {
      is_angular(kind) ? r : r * r, 0.6 * r, 0, 0.8 * r, 0.6 * dv, 9, 0.8 * dv, qi, qj, rnd, now};
  Real energy[4];
  Real force_over_r[4];
  const auto run = [&](bool with_energy) {
    bytecode::run<Real, 4>(
        compiled.program(with_energy).data(),
        [&](int slot, int) { return static_cast<Real>(inputs.at(slot)); },
        [&](int index, int) { return static_cast<Real>(constants.at(index)); }, energy, force_over_r);
    return Result{energy[3], force_over_r[3] * (is_angular(kind) ? 1 : r)};
  };
  const Result without_energy = run(false);
  const Result result = run(true);
  EXPECT_EQ(without_energy.energy, 0);
  EXPECT_EQ(without_energy.force, result.force) << text.energy;
  return result;
}

double value(const std::string& text, double r = 2, const Values& parameters = {}) {
  return evaluate({.force = text}, r, parameters).force;
}

void expect_error(const Formula& text, const std::string& part, const Values& parameters = {},
                  forcelink_kind kind = FORCELINK_KIND_PAIR) {
  try {
    compile(text, parameters, kind);
    ADD_FAILURE() << "no error; expected " << part;
  } catch (const ArgumentError& error) {
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what() << "\nlacks " << part;
  }
}

/// `pattern` for each k from 1 to `count`, with k as {0} and k - 1 as {1}.
std::string repeat(const std::string& pattern, int count) {
  std::string text;
  for (int k = 1; k <= count; ++k) text += fmt::format(fmt::runtime(pattern), k, k - 1);
  return text;
}

TEST(Formula, MatchesTheLibraryAndFiniteDifferences) {
  using namespace std;
  const double a = 1.3;
  const vector<pair<string, function<double(double)>>> cases = {
      {"4*(r^-12-r^-6) - 0.3*exp(-(r-1.8)^2/0.08) + a",
       [&](double r) { return 4 * (pow(r, -12) - pow(r, -6)) - 0.3 * exp(-pow(r - 1.8, 2) / 0.08) + a; }},
      {"4*a*((a/r)^12 - (a/r)^6)", [&](double r) { return 4 * a * (pow(a / r, 12) - pow(a / r, 6)); }},
      {"sqrt(a*r) + log(r+a) - sqrt(r*r)", [&](double r) { return sqrt(a * r) + log(r + a) - r; }},
      {"sin(a*r) * cos(r) - tan(r/3)", [&](double r) { return sin(a * r) * cos(r) - tan(r / 3); }},
      {"asin(r/3) - 2*acos(r/4) + atan(a*r)",
       [&](double r) { return asin(r / 3) - 2 * acos(r / 4) + atan(a * r); }},
      {"sinh(r) / cosh(a*r) + tanh(r)", [&](double r) { return sinh(r) / cosh(a * r) + tanh(r); }},
      {"erf(r) + qi*qj*erfc(a*r)/r", [&](double r) { return erf(r) + qi * qj * erfc(a * r) / r; }},
      {"abs(r-a) + min(r, a)^3 + max(r^2, 2/r)",
       [&](double r) { return abs(r - a) + pow(min(r, a), 3) + max(r * r, 2 / r); }},
      {"r^a + a^r + pow(r+1, r) + (a/r)^2.5",
       [&](double r) { return pow(r, a) + pow(a, r) + pow(r + 1, r) + pow(a / r, 2.5); }},
      {"(r+a)^-3 + 1/(a*r^3) + r/r^-2 + (1-r)^5",
       [&](double r) { return pow(r + a, -3) + 1 / (a * pow(r, 3)) + pow(r, 3) + pow(1 - r, 5); }},
      {"r < a ? 3*r - 3*r^2 : -r - exp(r)",
       [&](double r) { return r < a ? 3 * r - 3 * r * r : -r - exp(r); }},
      {"a*r*r/2", [&](double r) { return a * r * r / 2; }},
      {"a", [&](double) { return a; }}};
  for (const auto& [text, truth] : cases) {
    for (const double r : {0.85, 1.1, 1.7, 2.3}) {
      SCOPED_TRACE(fmt::format("{} at {}", text, r));
      const double h = 1e-6;  // the central difference is then good to about 1e-9
      const double force = (truth(r - h) - truth(r + h)) / (2 * h);
      const Result exact = evaluate({text}, r, {{"a", a}});
      EXPECT_NEAR(exact.energy, truth(r), 1e-13 * (1 + abs(truth(r))));
      EXPECT_NEAR(exact.force, force, 1e-7 * (1 + abs(force)));
      EXPECT_NEAR(evaluate<float>({text}, r, {{"a", a}}).force, force, 2e-5 * (1 + abs(force)));
    }
  }
}

TEST(Formula, FollowsTheRulesOfPrecedence) {
  const Values cases = {{"-r^2", -4},          {"r^3^2", 512},
                        {"r^-3^2", 1. / 512},  {"r**3*2", 16},
                        {"8/r/2", 2},          {"1-r-3", -4},
                        {"1+r*3", 7},          {"--r", 2},
                        {"+.5e1*r", 10},       {"r+1 > 2", 1},
                        {"r >= 2", 1},         {"r > 2", 0},
                        {"r <= 1", 0},         {"r == 2", 1},
                        {"r != 2", 0},         {"!r + 1", 1},
                        {"r || 0 && 0", 1},    {"-r && 3", 1},
                        {"r < 1 || r > 3", 0}, {"r < 1 ? 5 : r < 3 ? 6 : 7", 6},
                        {"1 ? r : 3 + 4", 2},  {"x*y; y = x+1; x = r;", 6},
                        {"x = r^2; x*x", 16}};
  for (const auto& [text, expected] : cases) EXPECT_DOUBLE_EQ(value(text), expected) << text;
}

TEST(Formula, ReadsAndDeclaresItsInputs) {
  const Values cases = {{"dv", dv}, {"rnd", rnd}, {"qi", qi},         {"qj", qj},
                        {"t", now}, {"dt", dt},   {"cutoff", cutoff}, {"pi", std::numbers::pi}};
  for (const auto& [text, expected] : cases) EXPECT_DOUBLE_EQ(value(text), expected) << text;
  EXPECT_EQ(compile({"r*dt"}).needs(), 0U);
  EXPECT_EQ(compile({"qi*t", "dv*rnd"}).needs(), need_charge | need_time | need_velocity | need_noise);
  EXPECT_EQ(compile({"t*r"}, {{"t", 1}}).needs(), 0U);
  EXPECT_DOUBLE_EQ(value("pi*exp*exp(0)", 2, {{"pi", 3}, {"exp", 5}}), 15);
  EXPECT_EQ(compile({.force = "r"}).constant_count(), 1U);
}

TEST(Formula, WithBothTheForceIsNotDerived) {
  const Result result = evaluate({"a*r", "b*r"}, 2, {{"a", 3}, {"b", 5}});
  EXPECT_DOUBLE_EQ(result.energy, 6);
  EXPECT_DOUBLE_EQ(result.force, 10);
  EXPECT_FALSE(compile({.force = "r"}).has_energy());
}

TEST(Formula, IsFiniteWhereTheTruthIs) {
  for (const char* text :
       {"max(0, r-1)^2.5", "sqrt(max(0, r-1))", "max(r-1, 0)^0.3", "r > 1 ? log(r-1) : 0",
        "r <= 1 ? 0 : sqrt(r-1)", "exp(-1/max(0, r-1))", "max(0, r-1)^r", "acos(min(1, 1/r))"}) {
    for (const double r : {0.5, 1.0}) {
      const Result result = evaluate({text}, r);
      EXPECT_EQ(result.energy, 0) << text;
      EXPECT_EQ(result.force, 0) << text;
    }
  }
}

TEST(Formula, SinglePrecisionHoldsSiUnits) {
  const double epsilon = 1.65e-21, sigma = 3.4e-10;
  const Result result = evaluate<float>({"4*e*((s/r)^12 - (s/r)^6)"}, sigma, {{"e", epsilon}, {"s", sigma}});
  EXPECT_NEAR(result.force * sigma / epsilon, 24, 1e-3);
}

TEST(Formula, RecognisesSymmetryInTheCharges) {
  for (const char* text : {"r", "3*qi*exp(-r)*qj/r", "qi + r + qj", "max(qi, qj)*r", "qi^2*r*qj^2"}) {
    EXPECT_TRUE(compile({text}).is_symmetric()) << text;
  }
  for (const char* text : {"qi/r", "(qi - qj)*r", "qi/qj*r", "qi^qj", "qi^2*qj", "qi < qj"}) {
    EXPECT_FALSE(compile({text}).is_symmetric()) << text;
  }
}

TEST(Formula, ErrorsPointAtTheirColumn) {
  const std::map<std::string, std::string> cases = {
      {"4*(r - (1)",
       "energy_formula: column 3: this bracket is never closed; a ')' is missing\n  4*(r - (1)\n    ^"},
      {"r)", "column 2: this ')' closes no bracket"},
      {"r +", "column 4: expected a number, a name or '(', but the formula ends"},
      {"2r", "column 2: expected an operator, but found \"r\""},
      {"r $ 2", "column 3: unexpected character \"$\""},
      {"r \xe2\x88\x92 2", "column 3: this character is not ASCII"},
      {"1e999", "column 1: this number is outside"},
      {"1 < r < 2", "column 7: comparisons do not chain"},
      {"r ? 1", "column 6: expected the ':'"},
      {"1+sqr(r)", "column 3: unknown function \"sqr\"; the nearest is \"sqrt\""},
      {"min(r)", "column 1: \"min\" takes 2 arguments, not 1"},
      {"2*exp", "column 3: \"exp\" is a function"},
      {"r*dv", "column 3: an energy cannot depend on \"dv\""},
      {"rnd", "column 1: an energy cannot depend on \"rnd\""},
      {"x; x = y; y = x", "column 15: \"x\" is defined in terms of itself"},
      {"x; x = 1; x = 2", "column 11: \"x\" is defined twice"},
      {"r = 1; r", "column 1: \"r\" is built in"},
      {"r; x = nil", "column 8: unknown name \"nil\""},
      {"r; 2", "column 4: a second statement without a name"},
      {"x = r", "column 6: the formula has no value"},
      {" ", "column 2: the formula has no value"},
      {"", "the formula is empty"}};
  for (const auto& [text, message] : cases) expect_error({text}, message);
  expect_error({"r", "r*"}, "force_formula: column 3");
}

TEST(Formula, ChecksItsParameters) {
  expect_error({"r*sigam"},
               R"(column 3: unknown name "sigam", which is not in "params"; the nearest is "sigma")",
               {{"sigma", 1}});
  expect_error({"r*cutoff"},
               R"(params: no formula uses the parameter "cutof"; the nearest name in use is "cutoff")",
               {{"cutof", 1}});
  expect_error({"r; x = a"}, "params: no formula uses", {{"a", 1}});
  expect_error({"r"}, "params: \"r\" is built in", {{"r", 1}});
  expect_error({"a; a = r"}, "column 4: \"a\" is already a parameter", {{"a", 1}});
}

TEST(Formula, RefusesWhatIsBeyondItsLimits) {
  expect_error({"r" + std::string(max_length, ' ')}, "longer than 16384 characters");
  for (const char* opening : {"(", "-", "r^", "exp(", "r?1:"}) {
    expect_error({repeat(opening, 4000) + "r"}, "nested more than 200 deep");
  }
  expect_error({"x0=r;" + repeat("x{0}=x{1};", 1000) + "x1000"}, "nested more than 200 deep");
  expect_error({"x0=r;" + repeat("x{0}=x{1};", 300) + repeat("x{0}+", 300) + "0"},
               "nested more than 200 deep");
  expect_error({repeat("exp({0}*r)+", 300) + "0"}, "constants, and the limit is 255");
  expect_error({.force = "r" + repeat("/(r+1)", 2000)}, "instructions, and the limit is 512");
  expect_error({.force = "(" + repeat("sin({0}*r)+", 70) + "0)*" + repeat("sin({0}*r)*", 70) + "1"},
               "more than 64 registers");
}

TEST(Formula, RefusesAParameterThatIsNoName) {
  for (const char* name : {"", "a b", "2a"})
    expect_error({"r"}, "not a name that a formula can use", {{name, 1}});
}

TEST(Formula, TakesPowersOfAnySize) {
  EXPECT_EQ(value("r^1e300 + r^-4294967296 + r^(2^63)", 1), 3);
  // The degree of each of these overflows, and that of their product is NaN.
  const auto tower = [](const char* base) { return repeat("(", 104) + base + repeat(")^1024", 104); };
  expect_error({.force = "1/(" + tower("r") + "*" + tower("1/r") + ")"}, "the formula is too large");
}

TEST(Formula, ADihedralCanBeZeroOrNegative) {
  using std::cos, std::sin;
  const std::map<std::string, Result (*)(double)> potentials = {
      {"phi",
       [](double x) {
         return Result{x, -1};
       }},
      {"phi^2",
       [](double x) {
         return Result{x * x, -2 * x};
       }},
      {"phi^3",
       [](double x) {
         return Result{x * x * x, -3 * x * x};
       }},
      {"phi^n; n = 300*dt",
       [](double x) {
         return Result{x * x * x, -3 * x * x};
       }},
      {"2^phi",
       [](double x) {
         return Result{std::exp2(x), -std::log(2) * std::exp2(x)};
       }},
      {"abs(phi)",
       [](double x) {
         return Result{std::abs(x), x < 0 ? 1. : x > 0 ? -1. : 0.};
       }},
      {"sqrt(phi^2)",
       [](double x) {
         return Result{std::abs(x), x < 0 ? 1. : x > 0 ? -1. : 0.};
       }},
      {"1/(phi - 4)",
       [](double x) {
         return Result{1 / (x - 4), 1 / ((x - 4) * (x - 4))};
       }},
      {"t*cos(3*phi - 1)",
       [](double x) {
         return Result{now * cos(3 * x - 1), 3 * now * sin(3 * x - 1)};
       }},
      {"d^2/2; d = 2*atan(tan((phi - 3)/2))", [](double x) {
         const double d = std::remainder(x - 3, 2 * std::numbers::pi);
         return Result{d * d / 2, -d};
       }}};
  for (const auto& [text, potential] : potentials) {
    for (const double phi : {-std::numbers::pi, -0.7, 0.0, 1.3, std::numbers::pi}) {
      SCOPED_TRACE(fmt::format("{} at {}", text, phi));
      const Result full = evaluate({text}, phi, {}, FORCELINK_KIND_DIHEDRAL);
      EXPECT_NEAR(full.energy, potential(phi).energy, 1e-13);
      EXPECT_NEAR(full.force, potential(phi).force, 1e-13);
      EXPECT_NEAR(evaluate<float>({text}, phi, {}, FORCELINK_KIND_DIHEDRAL).force, potential(phi).force,
                  3e-5);
    }
  }
  EXPECT_EQ(evaluate({"1/phi"}, -2, {}, FORCELINK_KIND_DIHEDRAL).energy, -0.5);
}

TEST(Formula, TheForceOfAnAngleIsATorque) {
  EXPECT_EQ(evaluate({.force = "theta"}, 2, {}, FORCELINK_KIND_ANGLE).force, 2);
  EXPECT_EQ(evaluate({"k*(theta - 2)^2/2"}, 0, {{"k", 5}}, FORCELINK_KIND_ANGLE).force, 10);
  EXPECT_EQ(evaluate({"theta^1.5"}, 0, {}, FORCELINK_KIND_ANGLE).force, 0);
  const std::string source = compile({"cos(theta)"}, {}, FORCELINK_KIND_ANGLE).device_source("law_0", 32);
  EXPECT_NE(source.find("Operation::angle"), std::string::npos) << source;
  EXPECT_EQ(source.find("rsqrt"), std::string::npos) << source;
}

TEST(Formula, EachKindHasItsOwnNames) {
  for (const std::string name : {"r", "dv", "rnd", "qi", "qj"}) {
    const std::string problem = fmt::format("formulas have no \"{}\"; write this one in terms of ", name);
    expect_error({name}, "angle " + problem + "\"theta\"", {}, FORCELINK_KIND_ANGLE);
    expect_error({.force = name}, "dihedral " + problem + "\"phi\"", {}, FORCELINK_KIND_DIHEDRAL);
    EXPECT_EQ(evaluate({.force = name}, 2, {}, FORCELINK_KIND_BOND).force, value(name));
  }
  expect_error({"cos(theta)"}, "in terms of \"phi\"", {}, FORCELINK_KIND_DIHEDRAL);
  expect_error({"cos(phi)"}, "in terms of \"theta\"", {}, FORCELINK_KIND_ANGLE);
  expect_error({"cos(theta)"}, "in terms of \"r\"");
  for (const forcelink_kind kind : {FORCELINK_KIND_BOND, FORCELINK_KIND_ANGLE, FORCELINK_KIND_DIHEDRAL})
    expect_error({"cutoff"}, "formulas have no \"cutoff\"", {}, kind);

  expect_error({"theta"}, "cannot be a parameter", {{"theta", 1}}, FORCELINK_KIND_ANGLE);
  expect_error({"phi; phi = 1"}, "cannot be defined", {}, FORCELINK_KIND_DIHEDRAL);
  EXPECT_EQ(value("theta*phi; phi = r", 2, {{"theta", 3}}), 6);
}

TEST(Formula, ALogarithmHasNoSlopeWhereItHasNoValue) {
  const Compiled fene = compile({"-log(1 - r^2)"}, {}, FORCELINK_KIND_BOND);
  const std::vector<double> constants = fene.constants({}, 0, 0);
  const double r_squared[] = {0.25, 4};
  double energy[2];
  double force_over_r[2];
  bytecode::run<double, 2>(
      fene.program(false).data(), [&](int, int k) { return r_squared[k]; },
      [&](int index, int) { return constants.at(index); }, energy, force_over_r);
  EXPECT_DOUBLE_EQ(force_over_r[0], -2 / 0.75);
  EXPECT_TRUE(std::isnan(force_over_r[1]));
}

TEST(Formula, AcceptsLargeFormulas) {
  EXPECT_DOUBLE_EQ(value(repeat("(", max_nesting) + "r" + repeat(")", max_nesting)), 2);
  EXPECT_DOUBLE_EQ(value("r" + repeat("+r", 4000)), 8002);
  // Written out, this has 2^40 terms.
  EXPECT_TRUE(std::isfinite(evaluate({"x0=r;" + repeat("x{0}=sin(x{1})*x{1};", 40) + "x40"}, 2).force));

  Result sum{};
  for (int k = 1; k <= 40; ++k) {
    sum.energy += std::exp(-(2. - k) * (2 - k));
    sum.force += 2 * (2 - k) * std::exp(-(2. - k) * (2 - k));
  }
  const Result result = evaluate({repeat("exp(-(r-{0})^2)+", 40) + "0"}, 2);
  EXPECT_NEAR(result.energy, sum.energy, 1e-14);
  EXPECT_NEAR(result.force, sum.force, 1e-14);
}

TEST(Formula, SourceHoldsNoTextOfTheUser) {
  const Compiled compiled = compile({"zebra*okapi; okapi = exp(-1.2345*r)"}, {{"zebra", 1}});
  for (const int precision : {32, 64}) {
    const std::string source = compiled.device_source("law_0", precision);
    for (const char* text : {"zebra", "okapi", "1.2345"})
      EXPECT_EQ(source.find(text), std::string::npos) << source;
    EXPECT_EQ(source.find("double") == std::string::npos, precision == 32);
  }
}

TEST(Formula, WholePowersAreMultiplications) {
  const std::string source =
      compile({"4.0*pow(s/r, 12) - r^-(2*3) + (r-1)^3/s^1.5"}, {{"s", 1}}).device_source("law_0", 32);
  for (const char* text : {"pow", "divide", "::sqrt"})
    EXPECT_EQ(source.find(text), std::string::npos) << source;
}

TEST(Formula, ATypicalProgramIsShort) {
  EXPECT_LE(compile({"4*(r^-12-r^-6) - 0.3*exp(-(r-1.8)^2/0.08)"}).program(false).size(), 10U);
}

}  // namespace
}  // namespace forcelink::formula
