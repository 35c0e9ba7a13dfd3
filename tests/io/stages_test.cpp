// Overrides, stages and ramps, and what is written of them.
#include <cmath>

#include "io/study.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using Numbers = std::vector<double>;

auto near(const Numbers& numbers) { return ::testing::Pointwise(DoubleNear(1e-9), numbers); }

/// 27 particles at rest, with 81 pairs at a distance of 5. A constant energy leaves them so.
constexpr const char* still = R"({
  "system": {"lattice": "sc", "cells": [3, 3, 3], "density": 0.008},
  "sets": {"first few": {"ids": [1, 2]}},
  "interactions": [{"energy_formula": "a/81", "between": ["A", "A"], "cutoff": 6, "params": {"a": 1}}],
  "integrator": {"kind": "nve", "dt": 0.5},
  "output": {"log": {"file": "log.csv", "every": 2, "add": ["energies", "box"]}}
})";

/// An entry whose energy in `still` is `a`.
std::string flat(const std::string& a) {
  return R"({"energy_formula": "a/81", "between": ["A", "A"], "cutoff": 6, "params": {"a": )" + a + "}}";
}

std::string refusal(const Study& study, const Overrides& overrides) {
  return message_of([&] { study.job(overrides).run(); });
}

TEST(Override, TakesThePathsThatErrorsPrint) {
  const Study study(still);
  const auto energy = [&](const Overrides& overrides) {
    return study.job(overrides).simulation().observe().potential_energy;
  };
  EXPECT_NEAR(energy({"interactions[0].params.a=2", "interactions[0].params.a=3"}), 3, 1e-12);
  EXPECT_NEAR(energy({"interactions[0].energy_formula=a*r/81"}), 5, 1e-12);
  EXPECT_EQ(energy({"interactions=null"}), 0);
  EXPECT_TRUE(study.job({R"(sets."first few".ids[1]=27)"}).simulation().members("first few").back());
  EXPECT_TRUE(study.job({R"(sets."a=b.c".ids=[27])"}).simulation().members("a=b.c").back());
}

TEST(Override, OneThatWouldDoNothingIsRefused) {
  const Study study(still);
  for (const char* const malformed : {"", "steps", "=1", "a..b=1", "interactions[=1", "interactions[-1]=1",
                                      "interactions[0]x=1", "\"steps=1", "\"steps\\"}) {
    EXPECT_THAT(refusal(study, {malformed}), HasSubstr("expected path=value")) << malformed;
  }
  EXPECT_THAT(refusal(study, {"interactions[1].cutoff=1"}), HasSubstr("interactions: there is no element 1"));
  EXPECT_THAT(refusal(study, {"interactions.cutoff=1"}),
              HasSubstr("interactions: the config has no object here"));
  EXPECT_THAT(refusal(study, {"output.lgo=null"}), HasSubstr(R"(output: there is no key "lgo")"));
  EXPECT_THAT(refusal(study, {"integrator.td=1"}), HasSubstr(R"(integrator: unknown key "td")"));
  EXPECT_THAT(refusal(study, {"steps=1,5"}), HasSubstr(R"(found the string "1,5")"));
}

TEST(Stages, StepsAndTimeRunOnAndEachRampStartsWithItsStage) {
  const Study study(still);
  study
      .job({R"(stages=[{"steps": 4, "interactions": [)" + flat(R"({"from": 0, "to": 8})") + R"(]},
                       {"steps": 2, "integrator": {"kind": "nve", "dt": 0.25}},
                       {"steps": 6, "interactions": [)" +
                flat(R"({"from": 10, "to": 2, "steps": 4})") + "]}]",
            "stages[2].interactions[0].name=fade"})
      .run();
  Columns log = study.columns("log.csv");
  EXPECT_THAT(log["step"], ElementsAre(0, 2, 4, 6, 8, 10, 12));
  EXPECT_THAT(log["time"], ElementsAre(0, 1, 2, 2.5, 3.5, 4.5, 5.5));
  EXPECT_THAT(log["energy_formula"], near({1, 1, 1, 1, 1, 1, 1}));
  EXPECT_THAT(log["energy_formula_2"], near({0, 4, 8, 0, 0, 0, 0}));
  EXPECT_THAT(log["energy_fade"], near({0, 0, 0, 0, 6, 2, 2}));
  EXPECT_THAT(log["potential_energy"], near({1, 5, 9, 1, 7, 3, 3}));
}

TEST(Stages, ARampThatAllShareStartsAgainInEachWithAWarning) {
  const Study study(still);
  study.job({R"(interactions[0].params.a={"from": 0, "to": 4})", R"(stages=[{"steps": 2}, {"steps": 4}])"})
      .run();
  EXPECT_THAT(study.columns("log.csv")["potential_energy"], near({0, 4, 2, 4}));
  EXPECT_THAT(study.messages, HasSubstr("starts again in each stage"));
}

TEST(Stages, ARampInTheConfigsIntegratorWarnsIfSeveralUseIt) {
  const Study study(still);
  const std::string ramp =
      R"(integrator={"kind": "langevin", "dt": 0.1, "damping": 1, "temperature": {"from": 2, "to": 1}})";
  study.job({ramp, R"(stages=[{"steps": 2}, {"steps": 2, "integrator": {"kind": "nve", "dt": 0.1}}])"}).run();
  EXPECT_THAT(study.messages, Not(HasSubstr("warning")));
  study.job({ramp, R"(stages=[{"steps": 2}, {"steps": 2}])"}).run();
  EXPECT_THAT(study.messages, HasSubstr(R"("integrator" starts again in each stage)"));
}

TEST(Stages, AnotherTotalNeverChangesARamp) {
  const Study study(still);
  const std::string ramp = R"(interactions[0].params.a={"from": 0, "to": 4})";
  study.job({ramp, "steps=4"}).run(2);
  EXPECT_THAT(study.columns("log.csv")["potential_energy"], near({0, 2}));
  study.job({ramp, "steps=4"}).run(6);
  EXPECT_THAT(study.columns("log.csv")["potential_energy"], near({0, 2, 4, 4}));
  EXPECT_THAT(message_of([&] { study.job({ramp}).run(6); }), HasSubstr(R"(a ramp needs "steps")"));
}

TEST(Stages, TheBoxReachesEachTargetFromWhereItIs) {
  const Study study(still);
  study
      .job({"interactions=[]", R"(stages=[{"steps": 4, "box": {"scale": 2}}, {"steps": 2},
           {"steps": 2, "box": {"lengths": [10, null, 90]}}, {"steps": 2, "box": {"density": 1}}])"})
      .run();
  Columns log = study.columns("log.csv");
  EXPECT_THAT(log["box_xx"], near({15, 22.5, 30, 30, 10, 1}));
  EXPECT_THAT(log["box_yy"], near({15, 22.5, 30, 30, 30, 3}));
  EXPECT_NEAR(log["volume"].back(), 27, 1e-9);
}

TEST(Stages, ThermalizeDrawsNewVelocitiesEachTime) {
  const Study study(still);
  Job job = study.job(
      {"interactions=[]", R"(stages=[{"steps": 2, "thermalize": 3}, {"steps": 2, "thermalize": 3}])"});
  EXPECT_NEAR(job.run(2).temperature, 3, 1e-9);
  const Vector first = job.simulation().state().velocities[0];
  EXPECT_NEAR(job.run().temperature, 3, 1e-9);
  EXPECT_GT(std::abs(job.simulation().state().velocities[0][0] - first[0]), 1e-6);
}

TEST(Stages, ALaterStagesFrozenSetMovesUntilThen) {
  const Study study(still);
  Job job = study.job({"system.temperature=2", R"(stages=[{"steps": 2},
      {"steps": 2, "integrator": {"kind": "nve", "dt": 0.1, "frozen": ["first few"]}}, {"steps": 2, "thermalize": 1}])"});
  const auto velocity_at = [&](std::uint64_t step) {
    job.run(step);
    return job.simulation().state().velocities[0];
  };
  EXPECT_THAT(velocity_at(2), Not(Each(0)));
  EXPECT_THAT(velocity_at(4), Each(0));
  EXPECT_THAT(velocity_at(6), Not(Each(0)));
}

TEST(Stages, AMinimisationEndsEarlyOrSaysThatItDidNot) {
  const Overrides minimise = {
      R"(interactions=[{"force": "harmonic_trap", "on": "all", "params": {"k": 1, "x0": 7, "y0": 7, "z0": 7}}])",
      R"(stages=[{"steps": 1e5, "integrator": {"kind": "fire", "dt": 0.1, "force_tolerance": 1e-6}}, {"steps": 3}])"};
  const Study study(still);
  const Observables last = study.job(minimise).run();
  EXPECT_LT(last.potential_energy, 27e-12);
  EXPECT_EQ(last.time, 1.5);
  EXPECT_THAT(study.messages, HasSubstr("converged at step " + std::to_string(last.step - 3)));

  EXPECT_EQ(study.job({minimise[0], minimise[1], "stages[0].steps=5", "integrator.dt=0.01"}).run().step, 8);
  EXPECT_THAT(study.messages, HasSubstr("warning: the minimisation ran out of steps at step 5"));
}

TEST(Stages, AMistakeInTheLastIsFoundBeforeTheFirstStep) {
  const Study study(still);
  const auto in_last = [&](const std::string& members) {
    return message_of(
        [&] { return study.job({R"(stages=[{"steps": 1e12}, {"steps": 1, )" + members + "}]"}); });
  };
  EXPECT_THAT(in_last(R"("interactions": [{"force": "jl", "on": "A"}])"),
              HasSubstr("stages[1].interactions[0].force: "));
  EXPECT_THAT(in_last(R"("integrator": {"kind": "nvt", "dt": 1, "temperature": 1, "tau": -1})"),
              HasSubstr("stages[1].integrator.tau: "));
  EXPECT_THAT(in_last(R"("integrator": {"kind": "nve", "dt": 1, "frozen": ["B"]})"),
              HasSubstr("stages[1].integrator.frozen: "));
  EXPECT_THAT(in_last(R"("box": {"scale": 2},
      "integrator": {"kind": "npt", "dt": 1, "temperature": 1, "tau": 1, "pressure": 1, "tau_p": 1})"),
              AllOf(HasSubstr("stages[1]"), HasSubstr("both a ramp and a pressure")));
  EXPECT_THAT(in_last(R"("box": {"scale": 0.005})"), AllOf(HasSubstr("stages[1].box"), HasSubstr("cutoff")));
}

TEST(Stages, ACutoffIsHeldToTheBoxOfItsOwnStage) {
  const Study study(still);
  const Overrides grow = {
      R"(stages=[{"steps": 2, "box": {"scale": 2}}, {"steps": 4, "interactions": [)" + flat("1") + "]}]",
      "stages[1].interactions[0].cutoff=12", "output.checkpoint.file=state.ckpt"};
  study.job(grow).run(4);
  EXPECT_NEAR(study.resumed(grow).run().potential_energy, 1, 1e-9);
  // The box of the first stage would have too many images within this one.
  EXPECT_NO_THROW(std::ignore = study.job({grow[0], "stages[1].interactions[0].cutoff=400", "output={}"}));
}

TEST(Stages, CheckCoversEveryStageAndBothEndsOfARamp) {
  const Study study(still);
  // The force is right only while a is 0.
  const CheckReport reports = study
                                  .job({R"(stages=[{"steps": 1}, {"steps": 1, "interactions": [
      {"energy_formula": "(1+a)*r^2", "force_formula": "-2*r", "between": ["A", "A"], "cutoff": 6,
       "params": {"a": {"from": 0, "to": 1}}}]}])"})
                                  .check();
  const auto has_failure = ::testing::Contains(::testing::Field(&Finding::verdict, Verdict::failed));
  ASSERT_EQ(reports.size(), 3);
  EXPECT_THAT(reports[0].description, StartsWith("interactions[0]: "));
  EXPECT_THAT(reports[1].findings, Not(has_failure));
  EXPECT_THAT(reports[2].description, StartsWith("stages[1].interactions[0], after its ramp: "));
  EXPECT_THAT(reports[2].findings, has_failure);
}

TEST(Output, TheLogAddsThePressureTensorAndQuotesNames) {
  const Study study(still);
  // Each of the 27 bonds along an axis has r F = -5 a, in a volume of 3375.
  study.job({"interactions[0].energy_formula=a*r", R"(output.log.add=["pressure_tensor"])"}).run(0);
  EXPECT_THAT(study.columns("log.csv")["pressure_yy"], near({-0.04}));
  EXPECT_THAT(study.columns("log.csv")["pressure_xz"], near({0}));
  study.job({R"(interactions[0].name=a,"b")"}).run(0);
  EXPECT_THAT(study.read("log.csv"), HasSubstr(",box_yz,\"energy_a,\"\"b\"\"\"\n"));
}

TEST(Output, AnalysesStartWithTheirStage) {
  const Study study(still);
  study
      .job({"interactions=[]", R"(stages=[{"steps": 3, "name": "rest"}, {"steps": 4, "thermalize": 2}])",
            R"(output.msd={"file": "msd.csv", "every": 2})",
            R"(output.rdf={"file": "rdf.csv", "every": 3, "range": 6, "bins": 3, "stage": "rest"})"})
      .run();
  // Free flight, with a mean squared speed of (3N - 3) T / N.
  const double speed_squared = 78 * 2.0 / 27;
  Columns msd = study.columns("msd.csv");
  EXPECT_THAT(msd["step"], ElementsAre(3, 5, 7));
  EXPECT_THAT(msd["time"], ElementsAre(0, 1, 2));
  EXPECT_THAT(msd["msd_all"], near({0, speed_squared, 4 * speed_squared}));

  study.job({"steps=4", R"(output.rdf={"file": "rdf.csv", "every": 2, "range": 6, "bins": 3})"}).run();
  Columns rdf = study.columns("rdf.csv");
  EXPECT_THAT(rdf["r"], near({1, 3, 5}));
  EXPECT_THAT(rdf["neighbors_all_all"], near({0, 0, 6}));
}

TEST(Output, TooManyCurvesAreRefused) {
  const Study study(still);
  const auto refusal = [&](std::string start, const char* entry, int count) {
    for (int k = 0; k < count; ++k) start += (k == 0 ? "[" : ",") + std::string(entry);
    return message_of([&] { return study.job({start + "]}"}); });
  };
  EXPECT_THAT(refusal(R"(output.msd={"file": "m.csv", "every": 1, "sets": )", R"("all")", 1001),
              HasSubstr("1001 curves are too many: the limit is 1000"));
  EXPECT_THAT(refusal(R"(output.rdf={"file": "g.csv", "every": 1, "bins": 100000, "pairs": )",
                      R"(["all", "all"])", 101),
              HasSubstr("101 curves are too many: the limit is 100"));
}

TEST(Output, TheReportNeedsNoOtherOutput) {
  const Study study(still);
  study.job({R"(stages=[{"steps": 200, "name": "<calm>"}])", R"(output={"report": {"file": "report.html"}})"})
      .run();
  EXPECT_THAT(study.read("report.html"),
              AllOf(HasSubstr("&lt;calm&gt;"), HasSubstr("g(r)"), HasSubstr("a/81")));
}

TEST(Output, NoneIsTouchedIfAnyCannotBeWritten) {
  const Study study(still);
  study.folder.write("log.csv", "older");
  std::filesystem::create_directory_symlink(".", study.path("here"));
  const auto with = [&](const std::string& output) {
    return refusal(study, {"steps=2", "output." + output});
  };
  EXPECT_THAT(with("final.file=here/log.csv"),
              HasSubstr("output.final.file: the final state would overwrite the log"));
  EXPECT_THAT(refusal(study, {"steps=2", "output.final.file=new", "output.report.file=here/new"}),
              HasSubstr("the report would overwrite the final state"));
  EXPECT_THAT(with("checkpoint.file=sim.json"), HasSubstr("would overwrite the config"));
  EXPECT_THAT(with("report.file=nowhere/report.html"),
              AllOf(HasSubstr("output.report.file: "), HasSubstr("No such file")));
  EXPECT_THAT(with("final.file=end.gz"), HasSubstr("does not write .gz files"));
  EXPECT_THAT(with("final.file=end.PDB"), HasSubstr("end.PDB: forcelink does not write .PDB files"));
  EXPECT_THAT(with("final.file=here"), HasSubstr("it is a folder"));
  EXPECT_THAT(with(R"(trajectory={"file": "out.dcd", "every": 1})"), HasSubstr("output.trajectory.file: "));
  EXPECT_THAT(with(R"(msd={"file": "msd.csv", "every": 1, "sets": ["B"]})"), HasSubstr("output.msd.sets: "));
  EXPECT_EQ(study.read("log.csv"), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(study.folder.path()), {}), 3);
}

TEST(Output, AWriteThatFailsLaterStopsTheRun) {
  const Study study(still);
  study.folder.write("disk/.keep", "");
  Job job = study.job({"steps=1e12", R"(output={"checkpoint": {"file": "disk/state.ckpt", "every": 10}})"});
  job.run(10);
  std::filesystem::remove_all(study.path("disk"));
  EXPECT_THAT(message_of<Error>([&] { job.run(); }), HasSubstr("state.ckpt: cannot write the file"));
}

TEST(Output, TheFinalStateHasItsStepAndTime) {
  const Study study(still);
  for (const std::string format : {"xyz", "gsd"}) {
    study.job({"steps=6", "output.final.file=end." + format}).run();
    Trajectory(study.path("frame." + format)).append(study.job().simulation().state(), 6, 3);
    EXPECT_TRUE(study.read("end." + format) == study.read("frame." + format)) << format;
  }
}

TEST(Output, AnRdfWithNoFrameGetsAWarning) {
  const auto messages = [](const Overrides& overrides, std::optional<std::uint64_t> steps = {}) {
    const Study study(still);
    study.job(overrides).run(steps);
    return study.messages;
  };
  const std::string rdf = R"(output.rdf={"file": "rdf.csv", "every": 4})";
  EXPECT_THAT(messages({rdf, R"(stages=[{"steps": 9}, {"steps": 3}])"}), HasSubstr("rdf.csv gets no rows"));
  EXPECT_THAT(messages({rdf}, 3), HasSubstr("rdf.csv gets no rows"));
  EXPECT_THAT(messages({rdf, "steps=9"}, 3), Not(HasSubstr("warning")));
  EXPECT_THAT(messages({rdf, "steps=3"}, 4), Not(HasSubstr("warning")));
}

TEST(Output, ASetThatCannotBeMeasuredIsRefusedBeforeTheFirstStep) {
  const Study study(still);
  const auto with = [&](const std::string& output) {
    return refusal(
        study, {R"(stages=[{"steps": 2}, {"steps": 2}])", "sets.none.ids=[]", "sets.one.ids=[1]", output});
  };
  EXPECT_THAT(with(R"(output.rdf={"file": "rdf.csv", "every": 1, "pairs": [["A", "none"]]})"),
              HasSubstr(R"(sim.json: output.rdf.pairs: the set "none" has no particles)"));
  EXPECT_THAT(with(R"(output.rdf={"file": "rdf.csv", "every": 1, "pairs": [["one", "one"]]})"),
              HasSubstr("sim.json: output.rdf: "));
  EXPECT_THAT(with(R"(output.msd={"file": "msd.csv", "every": 1, "sets": ["none"]})"),
              HasSubstr(R"(sim.json: output.msd.sets: the set "none" has no particles)"));
  EXPECT_FALSE(std::filesystem::exists(study.path("log.csv")));
}

TEST(Output, ARunThatFailsKeepsAndNamesTheFilesOfAnEarlierOne) {
  const Study study(still);
  for (const char* const file : {"end.xyz", "rdf.csv"}) study.folder.write(file, "older");
  Job job = study.job({"output.final.file=end.xyz", R"(output.rdf={"file": "rdf.csv", "every": 1})",
                       R"(stages=[{"steps": 2}, {"steps": 9, "interactions": [
      {"force": "constant_force", "on": "all", "params": {"fx": 1e30, "fy": 0, "fz": 0}}]}])"});
  job.allow_overwrite();
  EXPECT_THROW(job.run(), SimulationError);
  for (const std::string file : {"end.xyz", "rdf.csv"}) {
    EXPECT_EQ(study.read(file), "older");
    EXPECT_THAT(study.messages, HasSubstr(file + " was not written, and is still that of an earlier run"));
  }
}

TEST(Output, TheReportTellsLikeForcesApart) {
  const Study study(still);
  study
      .job({R"(stages=[{"steps": 1}, {"steps": 1, "name": "late", "interactions": [)" + flat("2") + "]}]",
            "stages[1].interactions[0].name=<twin>", "output.report.file=report.html"})
      .run();
  EXPECT_THAT(study.read("report.html"), AllOf(HasSubstr("<td>#1</td><td>all</td>"),
                                               HasSubstr("<td>&lt;twin&gt;</td><td>2. late</td>")));
}

}  // namespace
}  // namespace forcelink::testing
