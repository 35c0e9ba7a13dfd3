"""Reruns, signals, failures and other programs take no finished work away."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest
from program import PROGRAM, call, flags_for

import forcelink

CPU = flags_for("cpu")
ALL = ["all", "all"]
CRYSTAL = {"lattice": "fcc", "cells": [3, 3, 3], "density": 0.8, "temperature": 1}
LIQUID = {
    "system": CRYSTAL,
    "interactions": [{"force": "lj", "between": ALL, "cutoff": 2, "params": {"epsilon": 1, "sigma": 1}}],
    "integrator": {"kind": "nve", "dt": 0.005},
    "steps": 40,
}
LOG = {"log": {"file": "log.csv", "every": 10}}
FRAMES = {"trajectory": {"file": "frames.gsd", "every": 20}}
CHECKPOINT = {"checkpoint": {"file": "state.ckpt"}}
FINAL = {"final": {"file": "end.data"}}
STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU]


def write(output, config=LIQUID, **changes):
    Path("sim.json").write_text(json.dumps(config | changes | {"output": output}))


def run(*flags, status=0):
    return call("run", "sim.json", *CPU, *flags, status=status).stderr


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir() if file.name != "sim.json"}


def table(file="log.csv"):
    return np.genfromtxt(file, delimiter=",", names=True, ndmin=1)


def frame_steps():
    with gsd.hoomd.open("frames.gsd") as frames:
        return [frame.configuration.step for frame in frames]


def lines_logged():
    try:
        return Path("log.csv").read_text().count("\n")
    except FileNotFoundError:  # also just after a run has tried whether it can make the file
        return 0


def await_rows(count=3):
    deadline = time.monotonic() + 60
    while lines_logged() <= count:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def start():
    """Starts a run that would go on for hours. The test runner's own ignored signals are not passed on."""
    started = []

    def start(*command, ignored=(), **keys):
        def set_signals():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)

        command = command or (PROGRAM, "run", "sim.json", "--steps=1e9", *CPU)
        started.append(
            subprocess.Popen(command, preexec_fn=set_signals, stderr=subprocess.PIPE, text=True, **keys)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def assert_resumes_exactly():
    steps = f"--steps={int(table()['step'][-1]) + 30}"
    run("--resume", steps)
    resumed = files()
    run("--overwrite", steps)
    assert files() == resumed


def test_a_rerun_moves_all_outputs_aside_together_and_replaces_no_backup():
    more = {
        "rdf": {"file": "g.csv", "every": 10},
        "msd": {"file": "msd", "every": 10},
        "report": {"file": "r.html"},
    }
    write(LOG | FRAMES | FINAL | more)
    assert "aside" not in run()
    first = files()
    Path("g.old1.csv").write_text("mine")
    assert "log.csv to log.old2.csv" in run("--steps=20")
    second = {name: content for name, content in files().items() if name in first}
    run("--steps=0")
    expected = {"g.old1.csv": b"mine"}
    for tag, earlier in [(".old2", first), (".old3", second)]:
        expected |= {Path(name).stem + tag + Path(name).suffix: content for name, content in earlier.items()}
    assert {name: content for name, content in files().items() if name not in first} == expected
    run("--overwrite")
    assert files().keys() == first.keys() | expected.keys()
    assert files()["log.csv"] == first["log.csv"]


def test_a_refused_rerun_moves_nothing():
    write(LOG | FINAL)
    run()
    before = files()
    run('--set=output.trajectory={"file": "frames.dcd", "every": 1}', status=2)
    assert files() == before


def test_a_rerun_goes_on_writing_through_links():
    Path("scratch").mkdir()
    for name in ("log.csv", "end.data"):
        Path(name).symlink_to(f"scratch/{name}")
    write(LOG | FINAL)
    run()
    run()
    assert Path("log.csv").is_symlink() and Path("end.data").is_symlink()
    assert sorted(os.listdir("scratch")) == ["end.data", "end.old1.data", "log.csv", "log.old1.csv"]


def test_a_resumed_run_replaces_only_its_own_final_state():
    write(CHECKPOINT | FINAL)
    run("--steps=10")
    assert "aside" not in run("--resume", "--steps=20")
    Path("other.data").write_text("mine")
    run("--resume", "--set=output.final.file=other.data")
    assert Path("other.old1.data").read_text() == "mine"


def test_python_simulations_keep_each_others_files(caplog):
    first, second = (forcelink.Simulation(LIQUID | {"output": FINAL}, device="cpu") for _ in range(2))
    ends = []
    for simulation, steps in [(first, 1), (first, 1), (second, 5), (first, 1)]:
        simulation.run(steps)
        ends.append(Path("end.data").read_bytes())
    assert files() == {"end.old1.data": ends[1], "end.old2.data": ends[2], "end.data": ends[3]}
    assert "end.old1.data" in caplog.text


def test_a_plot_keeps_the_file_that_had_its_name():
    write({})
    Path("lj.svg").write_text("mine")
    for _ in range(2):
        call("check", "sim.json", "--plot", "lj.svg", *CPU)
    assert files().keys() == {"lj.svg", "lj.old1.svg"} and files()["lj.old1.svg"] == b"mine"


@pytest.mark.parametrize("number", STOP_SIGNALS, ids=lambda number: number.name)
def test_a_signal_stops_the_run_in_good_order_though_nobody_reads_stderr(start, number):
    write(LOG | FRAMES | CHECKPOINT)
    process = start()
    await_rows()
    process.stderr.close()
    process.send_signal(number)
    assert process.wait(60) == 128 + number
    assert_resumes_exactly()


def test_an_ignored_signal_stays_ignored(start):
    write(LOG | CHECKPOINT)
    process = start(ignored=[signal.SIGHUP])
    await_rows()
    process.send_signal(signal.SIGHUP)
    time.sleep(0.1)
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM


def test_a_signal_that_repeats_by_itself_does_not_cut_the_saving_short(start):
    os.mkfifo("log.csv")  # the run waits to open it
    write(LOG | FRAMES | CHECKPOINT)
    process = start()
    while process.poll() is None and not Path("frames.gsd").exists():
        time.sleep(0.005)
    for number in (signal.SIGXCPU, signal.SIGXCPU, signal.SIGTERM):
        process.send_signal(number)
        time.sleep(0.15)
    assert process.poll() is None
    Path("log.csv").read_text()
    assert process.wait(60) == 128 + signal.SIGXCPU and Path("state.ckpt").exists()


def test_a_stopped_run_with_no_checkpoint_keeps_its_state_beside_the_final_one(start):
    write(LOG | FINAL)
    process = start()
    await_rows()
    process.terminate()
    assert "end.stopped1.ckpt" in process.communicate(timeout=60)[1]
    write(LOG | FINAL | {"checkpoint": {"file": "end.stopped1.ckpt"}})
    assert_resumes_exactly()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_python_writes_its_checkpoint_before_a_signal_ends_it(start, number):
    write(LOG | CHECKPOINT)
    script = "import forcelink; forcelink.Simulation('sim.json', device='cpu').run(1e9)"
    process = start(sys.executable, "-c", script)
    await_rows()
    process.send_signal(number)
    assert process.wait(60) == -number
    assert_resumes_exactly()


def test_python_leaves_a_programs_own_signal_handlers_alone():
    seen = []
    before = signal.getsignal(signal.SIGTERM)
    previous = signal.signal(signal.SIGUSR1, lambda *_: seen.append(1))
    try:
        physics = forcelink.Simulation(LIQUID, device="cpu")
        assert physics.run(callback=lambda _: signal.raise_signal(signal.SIGUSR1), every=20).step == 40
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert seen == [1, 1] and signal.getsignal(signal.SIGTERM) is before


def test_a_closed_log_pipe_stops_the_run_with_a_checkpoint(start):
    write({"log": {"file": "/dev/stdout", "every": 1}} | CHECKPOINT)
    process = start(stdout=subprocess.PIPE)
    for _ in range(3):
        process.stdout.readline()
    process.stdout.close()
    assert process.wait(60) == 1
    said = process.stderr.read()
    assert "/dev/stdout: cannot write the file: Broken pipe" in said
    step = int(re.search(r"stopped at step (\d+)", said)[1])
    assert "5 steps" in run("--resume", f"--steps={step + 5}")


def test_a_failed_step_keeps_the_last_good_one_beside_the_checkpoint(device):
    # Two particles fly apart at unit speed, and their force is undefined past r = 1.555.
    Path("pair.xyz").write_text(
        '2\nLattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:velo:R:3\n'
        "A 1 1 1 0 0 0\nA 2 1 1 1 0 0\n"
    )
    config = {
        "system": {"file": "pair.xyz"},
        "interactions": [{"energy_formula": "1e-9*sqrt(1.555 - r)", "between": ALL, "cutoff": 3}],
        "integrator": {"kind": "nve", "dt": 0.01},
        "steps": 100,
    }
    write({"checkpoint": {"file": "state.ckpt", "every": 20}}, config)
    flags = ("run", "sim.json", *flags_for(device))
    said = call(*flags, status=1).stderr
    step = int(re.search(r"the last good step, (\d+), is in state.failed1.ckpt", said)[1])
    assert step in (55, 56)  # whose positions the step before made
    kept = files()
    assert "at step 40" in call(*flags, "--resume", status=1).stderr
    assert files() == kept | {"state.failed2.ckpt": files()["state.failed2.ckpt"]}
    assert "cannot be resumed" in run("--resume", "--set=output.checkpoint.file=state.failed1.ckpt", status=2)

    mended = forcelink.Simulation(
        {"system": {"file": "state.failed1.ckpt"}, "integrator": config["integrator"]}
    )
    mended.run(10)
    assert mended.positions[:, 0] == pytest.approx([1, 2.1 + step / 100], abs=1e-5)


@pytest.mark.parametrize("name", ["log.csv", "frames.gsd", "msd.csv"])
def test_a_removed_output_is_an_error_and_is_written_again(start, name):
    write(LOG | FRAMES | CHECKPOINT | {"msd": {"file": "msd.csv", "every": 10}})
    process = start()
    await_rows()
    os.remove(name)
    assert f"{name} was removed" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert_resumes_exactly()


def run_with_meddling(meddle, step):
    physics = forcelink.Simulation(LIQUID | {"output": LOG | FINAL}, device="cpu")
    with pytest.raises(forcelink.Error) as caught:
        physics.run(callback=lambda now: now.step == step and meddle())
    return str(caught.value)


def test_a_log_that_is_replaced_at_the_last_step_is_saved_beside_the_new_file():
    Path("mine").write_text("mine")
    assert "log.recovered1.csv" in run_with_meddling(lambda: os.replace("mine", "log.csv"), 40)
    assert list(table("log.recovered1.csv")["step"]) == [0, 10, 20, 30, 40]
    assert Path("log.csv").read_text() == "mine" and Path("end.data").exists()


def test_a_log_that_is_emptied_is_an_error():
    assert "log.csv was changed" in run_with_meddling(lambda: os.truncate("log.csv", 0), 10)


@pytest.mark.parametrize("output", [{"log": {"file": "log.csv", "every": 1}}, FRAMES, CHECKPOINT, FINAL])
def test_the_limit_on_a_files_size_names_the_file(output):
    write(output)
    done = subprocess.run(
        [PROGRAM, "run", "sim.json", *CPU],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    (name,) = (entry["file"] for entry in output.values())
    assert done.returncode == 1 and f"forcelink: {name}: cannot write the file: File too large" in done.stderr
    assert name != "log.csv" or Path(name).read_text().endswith("\n")


def test_a_run_removes_the_temporary_file_of_one_that_was_killed():
    write(FINAL)
    # With its default action, SIGXFSZ kills the process in the middle of the final state.
    script = """import forcelink, resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
forcelink.Simulation("sim.json", device="cpu").run()"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGXFSZ
    run("--set=output.final.file=other.data")
    assert any(name.endswith(".tmp") for name in files())
    run()
    assert files().keys() == {"end.data", "other.data"}


FIRE = {"kind": "fire", "dt": 0.005, "force_tolerance": 0.01}
ROUGH = LIQUID | {"system": {"lattice": "fcc", "cells": [3, 3, 3], "density": 0.9, "jitter": 0.1}}
SPARSE = {"log": {"file": "log.csv", "every": 1000}, "trajectory": {"file": "frames.gsd", "every": 1000}}


def test_a_minimum_is_logged_and_printed(device):
    write(SPARSE, ROUGH, integrator=FIRE, steps=999)
    said = call("run", "sim.json", *flags_for(device)).stderr
    step, energy = re.search(r"converged at step (\d+), at the potential energy (\S+)", said).groups()
    assert list(table()["step"]) == frame_steps() == [0, int(step)]
    assert table()["potential_energy"][-1] == float(energy)
    shells = (4 / 0.9) ** (1 / 3) * np.sqrt([0.5, 1])  # of the perfect crystal, within the cutoff
    assert float(energy) == pytest.approx(108 * 2 * np.dot([12, 6], shells**-12 - shells**-6), rel=1e-5)


def test_each_minimisation_has_one_last_row_however_the_run_is_broken():
    stages = [{"steps": 7, "integrator": FIRE}, {"steps": 5}, {"steps": 9, "integrator": FIRE}]
    write(SPARSE | CHECKPOINT, {key: value for key, value in ROUGH.items() if key != "steps"}, stages=stages)
    run()
    assert list(table()["step"]) == frame_steps() == [0, 7, 21]
    unbroken = files()
    run("--overwrite", "--steps=3")
    assert list(table()["step"]) == [0, 3]
    for steps in (7, 7, 12, 15, 21, 21):
        run("--resume", f"--steps={steps}")
    assert files() == unbroken

    physics = forcelink.Simulation("sim.json", device="cpu")
    physics.run(7, overwrite=True)
    physics.run(0)
    run("--resume")
    assert files() == unbroken


def test_the_last_step_of_any_run_is_printed():
    write(LOG, steps=25)
    energy = re.search(r"at step 25: potential energy (\S+),", run())[1]
    assert float(energy) == pytest.approx(forcelink.Simulation(LIQUID, device="cpu").run(25).potential_energy)


@pytest.mark.parametrize("kind", ["brownian", "langevin"])
def test_the_msd_of_one_particle_in_a_bath_is_its_displacement(kind, device):
    config = {
        "system": {"random": 1, "lengths": [40, 40, 40]},
        "integrator": {"kind": kind, "dt": 0.01, "temperature": 1, "damping": 1},
        "output": {"msd": {"file": "msd.csv", "every": 50}},
    }
    physics = forcelink.Simulation(config, device=device)
    origin = physics.state().unwrapped_positions()
    physics.run(100)
    squared = np.sum((physics.state().unwrapped_positions() - origin) ** 2)
    assert squared > 0.01 and table("msd.csv")["msd_all"][-1] == pytest.approx(squared)


def test_the_msd_leaves_out_the_drift_of_just_the_stages_that_conserve_momentum():
    push = {"force": "constant_force", "on": "all", "params": {"fx": 2, "fy": 0, "fz": 0}}
    config = {
        "system": forcelink.System([9, 9, 9], [[1, 1, 1], [5, 5, 5]], velocities=[[1, 0, 0]] * 2),
        "integrator": {"kind": "nve", "dt": 0.1},
        "stages": [{"steps": 10, "name": "coast"}, {"steps": 10, "interactions": [push]}, {"steps": 10}],
        "output": {"msd": {"file": "msd.csv", "every": 10, "stage": "coast"}},
    }
    forcelink.Simulation(config, device="cpu", precision="double").run()
    # The push moves both by v t + a t^2 / 2 = 2.
    assert table("msd.csv")["msd_all"] == pytest.approx([0, 0, 4, 4], abs=1e-9)
