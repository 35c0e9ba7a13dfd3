#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include <forcelink/abi.h>
#include <gmock/gmock.h>

#include "check/checker.hpp"

namespace forcelink::check {
namespace {

using std::abs, std::cos, std::exp, std::pow, std::sin, std::sqrt;
using std::numbers::pi;
using ::testing::HasSubstr, ::testing::Not;
using enum Verdict;

struct Values {
  double energy, force;
};

/// `potential(r, inputs)` is called with a float in `mixed`.
Subject pair_with_inputs(double cutoff, auto potential, bool uses_float = false) {
  Subject subject{
      .description = "law", .has_energy = true, .uses_float = uses_float, .cutoff = cutoff, .charges = {0}};
  subject.on_cpu = [=](const std::vector<Row>& inputs, Precision precision) {
    std::vector<Row> outputs;
    for (const Row& in : inputs) {
      EXPECT_EQ(in.size(), FORCELINK_PAIR_INPUTS);
      EXPECT_LT(sqrt(in[0]), cutoff * (1 - 2e-6));
      const auto evaluate = [&]<class T>(T r) {
        const Values values = potential(r, in);
        outputs.push_back({static_cast<T>(values.energy), static_cast<T>(values.force) / r});
      };
      uses_float || precision == Precision::mixed ? evaluate(sqrt(static_cast<float>(in[0])))
                                                  : evaluate(sqrt(in[0]));
    }
    return outputs;
  };
  return subject;
}

Subject pair(double cutoff, const auto& potential, bool uses_float = false) {
  return pair_with_inputs(
      cutoff, [=](auto r, const Row&) { return potential(r); }, uses_float);
}

/// For bonds that are now from 0.9 to 1.1 long.
Subject bond(auto potential) {
  Subject subject = pair(INFINITY, potential);
  subject.kind = FORCELINK_KIND_BOND;
  subject.cutoff = 0;
  subject.shortest_bond = 0.9;
  subject.longest_bond = 1.1;
  return subject;
}

Subject angular(forcelink_kind kind, auto potential) {
  Subject subject{.kind = kind, .has_energy = true, .charges = {0}};
  subject.on_cpu = [=](const std::vector<Row>& inputs, Precision precision) {
    std::vector<Row> outputs;
    for (const Row& in : inputs) {
      const double angle = in[FORCELINK_ANGLE];
      EXPECT_TRUE(angle <= pi && angle >= (kind == FORCELINK_KIND_ANGLE ? 0 : -pi)) << angle;
      const Values values =
          precision == Precision::mixed ? potential(static_cast<float>(angle)) : potential(angle);
      outputs.push_back({values.energy, values.force});
    }
    return outputs;
  };
  return subject;
}
Subject angle(auto potential) { return angular(FORCELINK_KIND_ANGLE, potential); }
Subject dihedral(auto potential) { return angular(FORCELINK_KIND_DIHEDRAL, potential); }

/// `potential(x, y, z)` gives the row of outputs.
Subject field(auto potential) {
  Subject subject{.kind = FORCELINK_KIND_FIELD,
                  .has_energy = true,
                  .box = {{-5, -5, -5}, {{{10, 0, 0}, {1, 10, 0}, {0, 0, 10}}}},
                  .charges = {0}};
  subject.on_cpu = [=](const std::vector<Row>& inputs, Precision) {
    std::vector<Row> outputs;
    for (const Row& in : inputs) {
      EXPECT_EQ(in.size(), FORCELINK_FIELD_INPUTS);
      outputs.push_back(potential(in[0], in[1], in[2]));
    }
    return outputs;
  };
  return subject;
}

const auto lj = [](auto r) {
  const auto s6 = 1 / (r * r * r * r * r * r);
  return Values{4 * s6 * (s6 - 1), 24 * s6 * (2 * s6 - 1) / r};
};
const auto wca = []<class T>(T r) {
  return r < T(1.122462048309373) ? Values{T(lj(r).energy) + 1, lj(r).force} : Values{};
};
const auto gaussian = [](auto r) { return Values{exp(-8 * r * r), 16 * r * exp(-8 * r * r)}; };
const auto buckingham = [](auto r) {
  const auto s6 = 1 / (r * r * r * r * r * r);
  return Values{4e5 * exp(-12 * r) - 3 * s6, 48e5 * exp(-12 * r) - 18 * s6 / r};
};

/// Lennard-Jones with `edit(r, values)` applied.
Subject edited_lj(const std::function<void(double, Values&)>& edit, bool uses_float = false) {
  const auto potential = [=](auto r) {
    Values values = lj(r);
    edit(r, values);
    return values;
  };
  return pair(2.5, potential, uses_float);
}

/// Catmull-Rom cubics through each column on its own, and no value below `from`.
Subject table(Values (*potential)(double), double from, int rows) {
  const double step = (2.5 - from) / rows;
  return pair(2.5, [=](double r) {
    if (r < from) return Values{NAN, NAN};
    const double row = std::floor((r - from) / step), t = (r - from) / step - row;
    const auto column = [&](double Values::*member) {
      const auto y = [&](int k) { return potential(from + (row + k) * step).*member; };
      return y(0) +
             t / 2 *
                 (y(1) - y(-1) +
                  t * (2 * y(-1) - 5 * y(0) + 4 * y(1) - y(2) + t * (3 * (y(0) - y(1)) + y(2) - y(-1))));
    };
    return Values{column(&Values::energy), column(&Values::force)};
  });
}

/// Gives the subject a GPU that rounds the distance and the results otherwise, and has no denormals.
Subject with_gpu(Subject subject) {
  subject.on_gpu = [cpu = subject](std::vector<Row> rows, Precision precision) {
    const bool single = cpu.uses_float || (!cpu.is_field() && precision == Precision::mixed);
    const double error = 1 + 4 * (single ? FLT_EPSILON : DBL_EPSILON);
    for (Row& row : rows) row[0] /= error;
    rows = cpu.on_cpu(rows, precision);
    for (Row& row : rows) {
      for (double& value : row) value = single && abs(value) < FLT_MIN ? 0 : value * error;
    }
    return rows;
  };
  return subject;
}

::testing::AssertionResult finds(const Subject& subject, const std::string& test, Verdict verdict,
                                 const std::string& words = "") {
  for (const Finding& finding : examine(subject).findings) {
    if (finding.test != test) continue;
    const bool right = finding.verdict == verdict && finding.detail.find(words) != std::string::npos;
    return ::testing::AssertionResult(right)
           << "verdict " << static_cast<int>(finding.verdict) << ": " << finding.detail;
  }
  return ::testing::AssertionFailure() << "no such finding";
}

::testing::AssertionResult is_right(const Subject& subject) {
  for (const Finding& finding : examine(with_gpu(subject)).findings) {
    const bool strict = finding.test == "derivative" || finding.test == "gpu";
    if (finding.verdict == failed || (strict && finding.verdict != passed)) {
      return ::testing::AssertionFailure() << finding.test << ": " << finding.detail;
    }
  }
  return ::testing::AssertionSuccess();
}

TEST(Check, ShiftedLennardJonesHasNoWarning) {
  Subject subject = with_gpu(pair(2.5, lj));
  subject.shifted = true;
  const InteractionReport report = examine(subject);
  EXPECT_EQ(report.findings.size(), 6);
  for (const Finding& finding : report.findings) EXPECT_EQ(finding.verdict, passed) << finding.detail;
  EXPECT_EQ(report.curve.back().energy, 0);
}

TEST(Check, PassesHardButRightLaws) {
  for (const bool uses_float : {false, true}) {
    SCOPED_TRACE(uses_float);
    const auto right = [&](double cutoff, auto potential) {
      return is_right(pair(cutoff, potential, uses_float));
    };
    EXPECT_TRUE(right(2.5, lj));
    EXPECT_TRUE(right(100, lj));
    EXPECT_TRUE(right(2.5, wca));
    EXPECT_TRUE(right(12, gaussian));
    EXPECT_TRUE(right(3, buckingham));
    EXPECT_TRUE(right(3, [](auto r) { return Values{pow(r, -50), 50 * pow(r, -51)}; }));
    EXPECT_TRUE(right(2, [](auto r) { return Values{abs(r - 1), r < 1 ? 1.0 : -1.0}; }));
    EXPECT_TRUE(right(2, [](auto r) { return r > 1 ? Values{(r - 1) * (r - 1), 2 * (1 - r)} : Values{}; }));
    EXPECT_TRUE(right(2, [](auto r) { return Values{std::cos(300 * r), 300 * std::sin(300 * r)}; }));
    EXPECT_TRUE(right(2, [](auto r) {
      return Values{std::log(1 + exp(20 - 40 * r)), 40 / (1 + exp(40 * r - 20))};
    }));
    EXPECT_FALSE(right(2, [](auto) { return Values{}; }));  // nothing was tested
    EXPECT_TRUE(right(2.5, [](auto r) { return Values{lj(r).energy + 1e4, lj(r).force}; }));
    EXPECT_TRUE(right(8.5e-10, []<class T>(T r) {
      const Values reduced = lj(r / T(3.4e-10));
      return Values{1.65e-21 * reduced.energy, 1.65e-21 / 3.4e-10 * reduced.force};
    }));
  }
  EXPECT_TRUE(is_right(edited_lj([](double, Values& v) { v.energy += 1e12; })));
  EXPECT_TRUE(is_right(pair(2, [](double r) {
    return Values{std::tanh(2e4 * (r - 1)), -2e4 * pow(std::cosh(2e4 * (r - 1)), -2)};
  })));
}

TEST(Check, PassesCubicTables) {
  for (const int rows : {200, 500, 1024, 5000}) {
    EXPECT_TRUE(is_right(table(lj, 0.7, rows))) << rows;
    EXPECT_TRUE(is_right(table(wca, 0.7, rows))) << rows;
    EXPECT_TRUE(is_right(table(gaussian, 0, rows))) << rows;
  }
}

TEST(Check, NamesAWrongSignOrFactor) {
  for (const bool uses_float : {false, true}) {
    const auto times = [&](double factor) {
      return edited_lj([=](double, Values& v) { v.force *= factor; }, uses_float);
    };
    EXPECT_TRUE(finds(times(-1), "derivative", failed, "the sign is wrong"));
    EXPECT_TRUE(finds(times(2), "derivative", failed, "the force is 2 times -dU/dr"));
    EXPECT_TRUE(finds(times(1.01), "derivative", failed, "1.01 times"));
    EXPECT_TRUE(finds(times(0), "derivative", failed, "missing"));
  }
}

TEST(Check, FindsAnErrorInOneBranchOrTerm) {
  const auto fails = [](auto edit, const char* words = "") {
    return finds(edited_lj(edit), "derivative", failed, words);
  };
  EXPECT_TRUE(fails([](double r, Values& v) { v.force *= r > 2 ? 1.01 : 1; }, "to 2.5"));
  EXPECT_TRUE(fails([](double r, Values& v) { v.force *= r < 0.1 ? 2 : 1; }, "2 times"));
  EXPECT_TRUE(fails([](double r, Values& v) { v.force *= abs(r - 1.5) < 0.002 ? -1 : 1; }, "r = 1."));
  EXPECT_TRUE(fails([](double r, Values& v) { v.energy += 1e-4 / r; }));
  EXPECT_TRUE(fails([](double r, Values& v) { v.energy += 1e-3 * exp(-25 * pow(r - 1.8, 2)); }));
  EXPECT_TRUE(fails([](double, Values& v) { v = {v.energy + 1e12, 1.01 * v.force}; }));
}

TEST(Check, WarnsOfAJumpInTheEnergy) {
  for (const bool uses_float : {false, true}) {
    const Subject step = edited_lj([](double r, Values& v) { v.energy += r > 1.7 ? 0.01 : 0; }, uses_float);
    EXPECT_TRUE(finds(step, "derivative", warning, "jumps by 0.01 at r = 1.7,"));
  }
}

TEST(Check, TriesChargesVelocityAndNoise) {
  const auto with = [](auto potential) {
    Subject subject = pair_with_inputs(2, potential);
    subject.needs = need_charge | need_velocity | need_noise;
    return subject;
  };
  const auto coulomb = [&](double factor) {
    return with([=](auto r, const Row& in) {
      const double product = in[FORCELINK_PAIR_CHARGE_I] * in[FORCELINK_PAIR_CHARGE_J];
      const double drag = in[FORCELINK_PAIR_VELOCITY] * in[FORCELINK_PAIR_SEPARATION];
      return Values{product / r, factor * product / (r * r) - drag + in[FORCELINK_PAIR_NOISE]};
    });
  };
  EXPECT_TRUE(is_right(coulomb(1)));
  EXPECT_TRUE(finds(coulomb(-1), "derivative", failed, "charges 1 and 1"));
  for (const int slot : {FORCELINK_PAIR_CHARGE_I, FORCELINK_PAIR_VELOCITY, FORCELINK_PAIR_SEPARATION}) {
    EXPECT_TRUE(finds(with([=](auto, const Row& in) {
                        return Values{0, in[slot]};
                      }),
                      "symmetry", failed, "from j"));
  }
}

TEST(Check, AllowsNonFiniteValuesInACoreOnly) {
  EXPECT_TRUE(finds(table(lj, 0.7, 500), "finite", warning, "below r = 0.7;"));
  EXPECT_TRUE(finds(pair(2, [](auto r) { return Values{sqrt(1 - r), 0}; }), "finite", failed, "to 2"));
  EXPECT_TRUE(finds(pair(2, [](auto) { return Values{0, NAN}; }), "finite", failed, "nowhere"));
  Subject subject = pair(2.5, lj);
  subject.failure_at_start = "particles 1 and 2 coincide";
  EXPECT_TRUE(finds(subject, "finite", failed, "coincide"));
}

TEST(Check, WarnsOfALargeJumpAtTheCutoff) {
  EXPECT_TRUE(finds(pair(2.5, lj), "cutoff", passed, "-0.0163"));
  EXPECT_TRUE(finds(pair(1.8, lj), "cutoff", warning, "shift"));
  Subject spring = pair(1, [](auto r) { return Values{0, -25 * r}; });
  spring.has_energy = false;
  EXPECT_TRUE(finds(spring, "cutoff", warning, "-25"));
  EXPECT_TRUE(finds(spring, "derivative", skipped));
}

TEST(Check, ReportsWhatSinglePrecisionLoses) {
  const auto steep = [](double d) {
    return pair(1, [=]<class T>(T r) { return Values{T(d) / pow(r, T(24)), 24 * T(d) / pow(r, T(25))}; });
  };
  EXPECT_TRUE(finds(steep(1e-30), "precision", warning, "overflows from r = 0.001 to 0.01"));
  EXPECT_TRUE(finds(steep(1), "precision", passed, "overflows below r = 0.03"));
  EXPECT_TRUE(finds(pair(1,
                         [](auto r) {
                           return Values{1e-50 * r, -1e-50};
                         }),
                    "precision", warning, "underflows"));
  EXPECT_TRUE(finds(pair(1,
                         [](auto r) {
                           return Values{(r + 100000) - 100000, -1};
                         }),
                    "precision", warning, "digits"));
  EXPECT_TRUE(finds(pair(12, gaussian), "precision", passed));
  EXPECT_TRUE(finds(pair(2.5, lj, true), "precision", warning, "float"));
}

TEST(Check, FailsAGpuThatDiffers) {
  Subject subject = pair(2.5, lj);
  EXPECT_TRUE(finds(subject, "gpu", skipped, "not on a GPU"));
  int calls = 0;
  const auto gpu_with = [&](double factor, Precision only) {
    const Subject other = edited_lj([=](double r, Values& v) { v.force *= r > 2 ? factor : 1; });
    subject.on_gpu = [&calls, other, only, cpu = subject.on_cpu](const std::vector<Row>& rows,
                                                                 Precision precision) {
      ++calls;
      return (precision == only ? other.on_cpu : cpu)(rows, precision);
    };
    return subject;
  };
  EXPECT_TRUE(finds(gpu_with(1.001, Precision::mixed), "gpu", failed, "in mixed"));
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(finds(gpu_with(NAN, Precision::mixed), "gpu", failed, "nan"));
  EXPECT_TRUE(finds(gpu_with(1.001, Precision::full), "gpu", failed, "in double"));
  EXPECT_TRUE(finds(gpu_with(1 + 1e-7, Precision::full), "gpu", warning, "only to single"));
}

TEST(Check, AllowsForAGpuWithoutDenormals) {
  const auto potential = [](bool flush) {
    return pair(1, [=]<class T>(T r) {
      const T power = pow(r, T(24));
      const T energy = T(1e-30) / (flush && sizeof(T) == 4 && power < FLT_MIN ? 0 : power);
      return Values{energy, 24 * energy / r};
    });
  };
  Subject subject = potential(false);
  subject.on_gpu = potential(true).on_cpu;
  EXPECT_TRUE(finds(subject, "gpu", warning, "range of float"));
}

TEST(Check, WarnsOfSpillsAndDoubleArithmetic) {
  EXPECT_EQ(judge_kernel({90, 40}).verdict, passed);
  for (const auto& [facts, words] : {std::pair(KernelFacts{.spill_bytes = 16}, "16 bytes spilled"),
                                     std::pair(KernelFacts{.double_instructions = 3}, "3 double")}) {
    EXPECT_EQ(judge_kernel(facts).verdict, warning);
    EXPECT_THAT(judge_kernel(facts).detail, ::testing::HasSubstr(words));
  }
}

TEST(Check, TestsFields) {
  const auto trap = [](double factor) {
    return field([=](double x, double y, double z) {
      return Row{(x * x + y * y + z * z) / 2, -x, -y, -factor * z};
    });
  };
  EXPECT_TRUE(is_right(trap(1)));
  EXPECT_TRUE(finds(trap(1), "symmetry", skipped));
  EXPECT_TRUE(finds(trap(1.01), "derivative", failed, "1.01 times"));
  EXPECT_TRUE(is_right(field([](double x, double y, double z) {
    const double r = std::hypot(x - 0.5, y, z);
    return Row{1 / r, (x - 0.5) / pow(r, 3), y / pow(r, 3), z / pow(r, 3)};
  })));
  const Subject root = field([](double, double, double z) { return Row{2 * sqrt(z), 0, 0, -1 / sqrt(z)}; });
  EXPECT_TRUE(finds(root, "finite", failed));
  EXPECT_EQ(examine(field([](double, double, double z) { return Row{z, 0, 0, -1}; })).axis, "z");
}

/// With k = 30 and r0 = 1.5. From r0 on, the force is multiplied by `past_limit`.
Subject fene(double factor, double past_limit = NAN) {
  return bond([=]<class T>(T r) {
    const T slack = 1 - r * r / T(2.25);
    return Values{-33.75 * std::log(slack), -30 * r / slack * (slack > 0 ? factor : past_limit)};
  });
}

TEST(Check, TestsBondsAroundTheirPresentLengths) {
  const auto spring = [](double factor) {
    return bond([=](auto r) { return Values{(r - 1) * (r - 1), 2 * (1 - r) * (r > 2 ? factor : 1)}; });
  };
  EXPECT_TRUE(is_right(spring(1)));
  EXPECT_TRUE(finds(spring(1), "derivative", passed, "from r = 0.225 to 2.2"));
  EXPECT_TRUE(finds(spring(1), "cutoff", skipped));
  EXPECT_TRUE(finds(spring(2), "derivative", failed, "to 2.2"));

  Subject without_bonds = spring(1);
  without_bonds.shortest_bond = without_bonds.longest_bond = 0;
  EXPECT_TRUE(is_right(without_bonds));
}

TEST(Check, AllowsABondALimitButNoGap) {
  for (const Finding& finding : examine(with_gpu(fene(1))).findings)
    EXPECT_LT(finding.verdict, warning) << finding.detail;
  EXPECT_TRUE(finds(fene(1), "finite", passed, "longer than r = 1.5 stops"));
  EXPECT_TRUE(finds(fene(-1), "derivative", failed, "the sign is wrong"));
  EXPECT_TRUE(finds(fene(2), "derivative", failed, "2 times -dU/dr"));
  EXPECT_TRUE(finds(fene(1, 1), "finite", warning, "the energy ends at r = 1.5 and the force does not"));
  EXPECT_NEAR(examine(fene(1)).curve.back().at, 1.44, 0.01);

  const auto defined_where = [](auto is_defined) {
    return bond([=](auto r) { return is_defined(r) ? Values{r, -1} : Values{NAN, NAN}; });
  };
  EXPECT_TRUE(
      finds(defined_where([](double r) { return r > 0.5 && r < 2; }), "finite", warning, "below r = 0.5;"));
  EXPECT_TRUE(
      finds(defined_where([](double r) { return r < 2 && abs(r - 1.4) > 0.1; }), "finite", failed, "to 1.4"));
}

TEST(Check, TestsAnglesFromZeroToPi) {
  const auto bend = [](double factor) {
    return angle([=](auto theta) { return Values{1 + cos(theta), factor * sin(theta)}; });
  };
  for (const Finding& finding : examine(with_gpu(bend(1))).findings)
    EXPECT_LT(finding.verdict, warning) << finding.detail;
  EXPECT_TRUE(finds(bend(1), "derivative", passed, "from theta = 0 to 3.142"));
  EXPECT_TRUE(finds(bend(-1), "derivative", failed, "the sign is wrong"));
  EXPECT_TRUE(finds(bend(2), "derivative", failed, "2 times -dU/dtheta"));
  EXPECT_EQ(examine(bend(1)).axis, "theta");

  // Restricted bending diverges at both ends, which must not hide a mistake between them.
  const auto restricted = [](double factor) {
    return angle([=](auto theta) {
      return Values{pow(sin(theta), -2), factor * 2 * cos(theta) * pow(sin(theta), -3)};
    });
  };
  EXPECT_TRUE(finds(restricted(1), "derivative", passed));
  EXPECT_TRUE(finds(restricted(1), "finite", warning, "at theta = 0 "));
  EXPECT_TRUE(finds(restricted(1.01), "derivative", failed, "1.01 times"));
  EXPECT_TRUE(finds(angle([](auto theta) {
                      return Values{sqrt(3 - theta), 0};
                    }),
                    "finite", failed, "to 3.142"));
}

TEST(Check, TestsDihedralsOnBothSidesOfZero) {
  const auto torsion = [](double if_negative) {
    return dihedral([=]<class T>(T phi) {
      const T x = 3 * phi - T(0.4);
      return Values{1 + cos(x), 3 * sin(x) * (phi < 0 ? if_negative : 1)};
    });
  };
  for (const Finding& finding : examine(with_gpu(torsion(1))).findings)
    EXPECT_LT(finding.verdict, warning) << finding.detail;
  EXPECT_TRUE(finds(torsion(-1), "derivative", failed, "from phi = -3.142 to 0:"));
  EXPECT_TRUE(finds(dihedral([](auto phi) {
                      return Values{sin(phi) / phi, 0};
                    }),
                    "finite", warning, "phi = 0 "));
}

TEST(Check, ADihedralMustBePeriodic) {
  const auto cosine = [](double n) {
    return dihedral([=](double phi) { return Values{1e6 + cos(n * phi - 1), n * sin(n * phi - 1)}; });
  };
  EXPECT_TRUE(finds(cosine(2), "periodic", passed));
  EXPECT_TRUE(finds(cosine(2.01), "periodic", failed, "the energy is"));
  const auto harmonic = [](double phi0) {
    return dihedral([=](double phi) { return Values{pow(phi - phi0, 2) / 2, phi0 - phi}; });
  };
  EXPECT_TRUE(finds(harmonic(0), "periodic", warning, "the force is 3.14159 at phi = -pi"));
  EXPECT_TRUE(finds(harmonic(pi), "periodic", failed, "and 0 at phi = pi"));
}

TEST(CheckPlot, ShowsTheWellAndNotTheCore) {
  const std::string svg = plot_svg({examine(pair(2.5, lj))});
  EXPECT_THAT(svg, HasSubstr(">-0.5<"));
  EXPECT_THAT(svg, Not(HasSubstr("e+")));
}

TEST(CheckPlot, KeepsDescriptionsAsText) {
  const std::string svg = plot_svg({{.description = "<b>&\x01\xff\xed\xa0\x80 \xcf\x83"}});
  EXPECT_THAT(svg, HasSubstr("&lt;b&gt;&amp;&#xfffd;&#xfffd;&#xfffd;&#xfffd;&#xfffd; \xcf\x83<"));
}

TEST(CheckPlot, DrawsEmptyFlatAndBrokenCurves) {
  const std::string svg =
      plot_svg({{.axis = "r"},
                {.axis = "x", .has_energy = true, .curve = {{0, 0, DBL_MAX}, {1, 0, -DBL_MAX}}},
                {.axis = "r", .curve = {{0, 0, 2}, {1, 0, 2}, {2, 0, NAN}, {3, 0, 2}, {4, 0, 2}}}});
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
  EXPECT_THAT(svg, Not(HasSubstr("inf")));
  EXPECT_THAT(svg, HasSubstr("L140.0 140.0M420.0 140.0L"));
  EXPECT_THAT(plot_svg({}), HasSubstr("</svg>"));
}

}  // namespace
}  // namespace forcelink::check
