// A run that is resumed from its checkpoint is the run that was never stopped.
#include <cmath>
#include <thread>

#include "io/study.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* liquid = R"({
  "system": {"lattice": "fcc", "cells": [3, 3, 3], "density": 0.7, "temperature": 1.2},
  "interactions": [{"force": "lj", "between": ["all", "all"], "cutoff": 2, "params": {"epsilon": 1, "sigma": 1}}],
  "integrator": {"kind": "langevin", "dt": 0.004, "temperature": {"from": 1.2, "to": 1}, "damping": 0.5},
  "steps": 1000,
  "output": {
    "log": {"file": "log.csv", "every": 30, "add": ["energies", "pressure_tensor", "box"]},
    "trajectory": {"file": "out.gsd", "every": 70},
    "rdf": {"file": "rdf.csv", "every": 90},
    "msd": {"file": "msd.csv", "every": 40},
    "final": {"file": "end.data"},
    "checkpoint": {"file": "state.ckpt"}
  }
})";

const Overrides in_stages = {"steps=null", "output.trajectory.file=out.xyz", "output.msd.stage=squeeze",
                             R"(stages=[
  {"steps": 500, "integrator": {"kind": "fire", "dt": 0.004, "force_tolerance": 0.5},
   "interactions": [{"force": "harmonic_trap", "on": "all", "params": {"k": 1, "x0": 2, "y0": 2, "z0": 2}}]},
  {"name": "squeeze", "steps": 100, "thermalize": 1, "box": {"scale": 0.95},
   "interactions": [{"force": "gaussian", "between": ["all", "all"], "cutoff": 2,
                     "params": {"epsilon": {"from": 0, "to": 1}, "sigma": 0.5}}]},
  {"steps": 200, "integrator": {"kind": "nvt", "dt": 0.004, "temperature": 1, "tau": 0.2}}])"};

void expect_same_files(const Study& a, const Study& b) {
  for (const auto& entry : std::filesystem::directory_iterator(a.folder.path())) {
    const std::string name = entry.path().filename();
    if (name == "state.ckpt") continue;
    EXPECT_TRUE(a.read(name) == b.read(name)) << name;
  }
}

void expect_exact_restart(const Options& options, const Overrides& overrides) {
  const Study unbroken(liquid, options), broken(liquid, options);
  unbroken.job(overrides).run();
  broken.job(overrides).run(500);
  EXPECT_EQ(broken.resumed(overrides).run().step, 1000);
  expect_same_files(unbroken, broken);
}

FORCELINK_SUITE_ON_EVERY_TARGET(Restart);

TEST_P(Restart, IsExactWithLangevin) { expect_exact_restart(options(), {}); }

TEST_P(Restart, IsExactWithDpd) {
  expect_exact_restart(options(), {"system.density=3", R"(integrator={"kind": "nve", "dt": 0.02})",
                                   R"(interactions=[{"force": "dpd", "between": ["all", "all"], "cutoff": 1,
                                                     "params": {"a": 25, "gamma": 4.5, "temperature": 1}}])"});
}

TEST_P(Restart, IsExactWithNpt) {
  expect_exact_restart(options(), {R"(integrator={"kind": "npt", "dt": 0.004, "temperature": 1.2, "tau": 0.5,
                                                  "pressure": {"from": 1, "to": 2}, "tau_p": 2})"});
}

TEST_P(Restart, IsExactWithinAndBetweenStages) {
  const Study unbroken(liquid, options()), broken(liquid, options());
  const std::uint64_t minimised = unbroken.job(in_stages).run().step - 300;
  ASSERT_THAT(minimised, AllOf(::testing::Gt(5), ::testing::Lt(500)));
  broken.job(in_stages).run(5);
  for (const std::uint64_t steps : {0, 33, 100, 211}) broken.resumed(in_stages).run(minimised + steps);
  broken.resumed(in_stages).run();
  expect_same_files(unbroken, broken);
}

TEST_P(Restart, HowOftenAnythingIsWrittenLeavesTheTrajectoryAlone) {
  const Study sparse(liquid, options()), busy(liquid, options());
  Overrides none = in_stages, all = in_stages;
  none.emplace_back(R"(output={"final": {"file": "end.data"}})");
  all.insert(all.end(),
             {"output.log.every=1", "output.checkpoint.every=53", "output.report.file=report.html"});
  sparse.job(none).run();
  busy.job(all).run();
  expect_same_files(sparse, busy);
}

TEST_P(Restart, GoesOnInTheOtherPrecisionOrOnTheCpuAndBack) {
  const Study study(liquid, options());
  const Observables saved = study.job().run(100);
  Job other(study.path("sim.json"),
            {.device = "cpu", .precision = mixed() ? Precision::full : Precision::mixed, .threads = 1});
  other.resume();
  const double single_precision = 1e-4 * std::abs(saved.potential_energy);
  EXPECT_NEAR(other.simulation().observe().total_energy(), saved.total_energy(), single_precision);
  const Observables later = other.run(200);
  Job back = study.resumed();
  EXPECT_NEAR(back.simulation().observe().total_energy(), later.total_energy(), single_precision);
  EXPECT_NEAR(back.run(300).time, 1.2, 1e-12);
  EXPECT_EQ(study.columns("log.csv")["step"].size(), 11);
}

TEST(Checkpoint, WhatAKillLeftAfterItIsDropped) {
  for (const std::string trajectory : {"out.gsd", "out.xyz"}) {
    const Overrides overrides = {"output.trajectory.file=" + trajectory};
    const Study unbroken(liquid), killed(liquid);
    unbroken.job(overrides).run(400);
    killed.job(overrides).run(100);
    const std::string checkpoint = killed.read("state.ckpt");
    killed.resumed(overrides).run(600);
    killed.folder.write("state.ckpt", checkpoint);
    for (const std::string& file : {std::string("log.csv"), std::string("msd.csv"), trajectory})
      std::filesystem::resize_file(killed.path(file), std::filesystem::file_size(killed.path(file)) - 9);
    killed.resumed(overrides).run(400);
    expect_same_files(unbroken, killed);
  }
}

TEST(Checkpoint, ResumingAFinishedRunChangesNothing) {
  const Study once(liquid), twice(liquid);
  once.job({"steps=100"}).run(150);
  twice.job({"steps=100"}).run(150);
  EXPECT_EQ(twice.resumed({"steps=100"}).run().step, 150);
  expect_same_files(once, twice);
}

TEST(Checkpoint, AnotherThreadCanStopARun) {
  const Study stopped(liquid), unbroken(liquid);
  Job job = stopped.job();
  std::thread stopper([&] { job.request_stop(); });
  const std::uint64_t step = job.run(UINT64_MAX).step;
  stopper.join();
  EXPECT_TRUE(job.was_stopped());
  EXPECT_FALSE(std::filesystem::exists(stopped.path("end.data")));
  stopped.resumed().run(step + 100);
  unbroken.job().run(step + 100);
  expect_same_files(unbroken, stopped);
}

TEST(Checkpoint, StartsANewRunWhoseNoiseFollowsItsSeed) {
  const Study study(liquid);
  const Observables saved = study.job().run(100);
  const auto kinetic_energy = [&](const std::string& seed) {
    Job job = study.job({R"(system={"file": "state.ckpt"})", "output=null", "seed=" + seed});
    EXPECT_NEAR(job.run(0).kinetic_energy, saved.kinetic_energy, 1e-9);
    return job.run(10).kinetic_energy;
  };
  EXPECT_EQ(kinetic_energy("2"), kinetic_energy("2"));
  EXPECT_GT(std::abs(kinetic_energy("2") - kinetic_energy("3")), 1e-3);
}

TEST(Checkpoint, ANewRunLeavesItAloneUnlessAllowed) {
  const Study study(liquid), copy(liquid);
  study.job().run(100);
  copy.job().run(100);
  Job again = study.job();
  EXPECT_THAT(message_of([&] { again.run(); }), HasSubstr("state.ckpt exists"));
  expect_same_files(study, copy);
  again.allow_overwrite();
  again.run(30);
  EXPECT_EQ(study.resumed().simulation().step(), 30);
}

TEST(Checkpoint, ADamagedOneIsRefusedWithTheCause) {
  const Study study(liquid);
  study.job().run(0);
  const std::string good = study.read("state.ckpt");
  const auto refusal = [&](const std::string& bytes) {
    study.folder.write("state.ckpt", bytes);
    return message_of([&] { return study.resumed(); });
  };
  const auto flipped = [&](std::size_t at) {
    return std::string(good).replace(at, 1, 1, static_cast<char>(good[at] ^ 2));
  };
  EXPECT_THAT(refusal(""), HasSubstr("state.ckpt: this is not a forcelink checkpoint"));
  EXPECT_THAT(refusal(good.substr(0, 14)), HasSubstr("damaged"));
  EXPECT_THAT(refusal(good.substr(0, good.size() - 1)), HasSubstr("damaged"));
  EXPECT_THAT(refusal(flipped(12)), HasSubstr("version 1, not 3"));
  for (std::size_t at = 16; at < good.size(); at += good.size() / 9)
    EXPECT_THAT(refusal(flipped(at)), HasSubstr("damaged"));
}

TEST(Checkpoint, ThatOfAnotherConfigIsRefusedWithTheDifference) {
  const Study study(liquid);
  study.job({"interactions[0].params.epsilon=2"}).run(100);
  const auto refusal = [&](Overrides overrides) {
    overrides.insert(overrides.begin(), "interactions[0].params.epsilon=2");
    return message_of([&] { study.resumed(overrides).run(200); });
  };
  EXPECT_THAT(message_of([&] { return study.resumed(); }),
              HasSubstr("interactions[0].params.epsilon: was 2, and is now 1"));
  EXPECT_THAT(refusal({"seed=2"}), HasSubstr("seed: was left out, and is now 2"));
  EXPECT_THAT(refusal({"steps=2000"}), HasSubstr("steps: was 1000"));  // it would bend the ramp
  EXPECT_THAT(refusal({"output.rdf.bins=10"}), HasSubstr("output.rdf: it has begun with another"));
  EXPECT_THAT(refusal({"output.log.add=[]"}), HasSubstr("other columns"));
  EXPECT_THAT(refusal({"output.checkpoint=null"}), HasSubstr("nothing to resume from"));
}

TEST(Checkpoint, ThatOfOtherParticlesIsRefused) {
  const Study study(liquid);
  System system = make_lattice({.cells = {3, 3, 3}, .density = 0.7});
  write_system(study.path("start.xyz"), Simulation(system, {.device = "cpu"}).state());
  study.job({R"(system={"file": "start.xyz"})"}).run(0);
  system.masses.assign(system.positions.size(), 2);
  write_system(study.path("start.xyz"), Simulation(system, {.device = "cpu"}).state());
  EXPECT_THAT(message_of([&] { return study.resumed({R"(system={"file": "start.xyz"})"}); }),
              HasSubstr("particle 1 had the mass 1, and now has 2"));
}

TEST(Checkpoint, AConfigMayGainStepsAndStages) {
  const Study study(liquid);
  const auto with = [](const std::string& stages) {
    return Overrides{"steps=null",      "integrator.temperature=1",       "output.rdf=null",
                     "output.msd=null", "output.report.file=report.html", "stages=" + stages};
  };
  study.job(with(R"([{"steps": 20}])")).run();
  EXPECT_EQ(study.resumed(with(R"([{"steps": 50}, {"steps": 10}])")).run().step, 60);
  EXPECT_THAT(study.columns("log.csv")["step"], ::testing::ElementsAre(0, 30, 60));
}

TEST(Checkpoint, NeverGoesOnInAnotherRunsLog) {
  const Study study(liquid);
  study.job().run(100);
  const std::string other = study.read("log.csv").replace(400, 1, "x");
  study.folder.write("log.csv", other);
  study.folder.write("notes.csv", "notes");
  EXPECT_THAT(message_of([&] { study.resumed().run(); }), HasSubstr("log.csv is not as it was"));
  EXPECT_THAT(message_of([&] { study.resumed({"output.log.file=notes.csv"}).run(); }),
              HasSubstr("notes.csv exists"));
  study.resumed({"output.log.file=more.csv"}).run(150);
  EXPECT_THAT(study.columns("more.csv")["step"], ::testing::ElementsAre(120, 150));
  EXPECT_EQ(study.read("log.csv"), other);
}

TEST(Checkpoint, NeverGoesOnInAnotherRunsTrajectory) {
  for (const std::string name : {"out.gsd", "out.xyz"}) {
    const Study study(liquid), other(liquid);
    const std::string trajectory = "output.trajectory.file=" + name;
    study.job({trajectory}).run(100);
    other.job({trajectory, "integrator.damping=0.6"}).run(300);
    study.folder.write(name, other.read(name));
    EXPECT_THAT(message_of([&] { study.resumed({trajectory}).run(); }),
                AllOf(HasSubstr("output.trajectory.file: "), HasSubstr("is of another run")));
    EXPECT_TRUE(study.read(name) == other.read(name));
  }
}

TEST(Checkpoint, ARefusedResumeCutsNoFile) {
  for (const char* const damaged : {"log.csv", "msd.csv", "out.gsd"}) {
    const Study study(liquid), copy(liquid);
    study.job().run(100);
    const std::string checkpoint = study.read("state.ckpt");
    study.resumed().run(300);
    study.folder.write("state.ckpt", checkpoint);
    study.folder.write(damaged, "other");
    std::filesystem::copy(study.folder.path(), copy.folder.path(),
                          std::filesystem::copy_options::overwrite_existing);
    EXPECT_THAT(message_of([&] { study.resumed().run(); }), HasSubstr(damaged));
    expect_same_files(copy, study);
  }
}

TEST(Checkpoint, ASecondRunIsRefusedWhileTheFirstHasTheFiles) {
  const Study study(liquid);
  study.job().run(100);
  study.resumed().run(200, [&](const Progress& /*progress*/) {
    EXPECT_THAT(message_of([&] { study.resumed().run(); }),
                HasSubstr("output.log.file: another run is writing"));
    EXPECT_THAT(
        message_of([&] { study.resumed({R"(output={"checkpoint": {"file": "state.ckpt"}})"}).run(); }),
        HasSubstr("output.checkpoint.file: another run is writing"));
  });
  EXPECT_EQ(study.resumed().run(300).step, 300);
  EXPECT_FALSE(std::filesystem::exists(study.path(".state.ckpt.lock")));
}

TEST(Checkpoint, KeepsTheStagesBeforeOneThatIsRefused) {
  // Only the run shows that the box, 5.36 wide at first, gets too small for the second stage's cutoff:
  // the limit on images is for one of 56.3 at first.
  const Overrides refused = {"steps=null", "output.report.file=report.html", R"(stages=[
      {"steps": 200, "integrator": {"kind": "npt", "dt": 0.004, "temperature": 1, "tau": 0.5,
                                    "pressure": 8, "tau_p": 1}},
      {"steps": 100, "interactions": [{"energy_formula": "0*r", "between": ["all", "all"], "cutoff": 56}]}])"};
  Overrides mended = refused;
  mended.emplace_back("stages[1].interactions[0].cutoff=2");
  const Study study(liquid), unbroken(liquid);
  EXPECT_THAT(message_of([&] { study.job(refused).run(); }), HasSubstr("stages[1].interactions[0]"));
  EXPECT_THAT(study.read("report.html"), HasSubstr("ended early"));
  Job job = study.resumed(mended);
  EXPECT_EQ(job.simulation().step(), 200);
  job.run();
  unbroken.job(mended).run();
  std::filesystem::remove(unbroken.path("report.html"));
  expect_same_files(unbroken, study);
}

TEST(Checkpoint, StepsMayBecomeStagesAndTheAnalysesGoOn) {
  const Study study(liquid), unbroken(liquid);
  const std::string steady = "integrator.temperature=1";
  const Overrides staged = {steady, "steps=null", R"(stages=[{"steps": 100, "name": "a"}, {"steps": 100}])"};
  study.job({steady, "steps=100"}).run();
  study.resumed(staged).run(150);
  EXPECT_EQ(study.resumed(staged).run().step, 200);
  EXPECT_THAT(study.messages,
              AllOf(HasSubstr("output.rdf has begun in"), HasSubstr("output.msd has begun in")));

  Overrides named = staged;
  named.insert(named.end(), {"output.rdf.stage=a", "output.msd.stage=a"});
  unbroken.job(named).run();
  expect_same_files(unbroken, study);
}

}  // namespace
}  // namespace forcelink::testing
