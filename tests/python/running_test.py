"""Callbacks, threads, Ctrl-C and output."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from forcelink import InputError, Simulation

FOREVER = 10**12
OUTPUT = {"log": {"file": "log.csv", "every": 10}, "checkpoint": {"file": "state.ckpt", "every": 1000}}


def test_a_callback_comes_at_each_multiple_and_reading_changes_nothing(liquid, device):
    seen = {}
    watched = Simulation(liquid, device=device)
    watched.run(10)
    last = watched.run(callback=lambda now: seen.update({now.step: now.positions}), every=15)
    assert list(seen) == [15, 30, 45, 60]
    assert last == Simulation(liquid, device=device).run()
    assert np.array_equal(seen[60], watched.positions)


def test_a_callback_can_change_and_stop_the_run(liquid):
    def quench(now):
        now.velocities = np.zeros((len(now), 3))
        now.stop()

    physics = Simulation(liquid)
    last = physics.run(callback=quench, every=20)
    assert (last.step, last.kinetic_energy) == (20, 0)
    # A stop at the last step, or between runs, is not kept for the next run.
    assert physics.run(20, callback=quench, every=20).step == 40
    physics.stop()
    assert physics.run().step == 60


def test_a_callbacks_exception_leaves_a_checkpoint_that_resumes(liquid):
    liquid["output"] = OUTPUT
    last = Simulation(liquid).run()
    log = Path("log.csv").read_text()
    with pytest.raises(InputError, match="state.ckpt exists"):
        Simulation(liquid).run()
    with pytest.raises(ZeroDivisionError):
        Simulation(liquid).run(callback=lambda now: 1 / 0, every=25, overwrite=True)
    resumed = Simulation(liquid)
    resumed.resume()
    assert resumed.step == 25
    assert resumed.run() == last
    assert Path("log.csv").read_text() == log


def test_runs_in_parts_write_one_log(liquid):
    physics = Simulation(liquid | {"output": OUTPUT})
    for steps in (10, 0, 15, 15):
        physics.run(steps)
    assert list(np.genfromtxt("log.csv", delimiter=",", names=True)["step"]) == [0, 10, 20, 30, 40]


def test_a_run_cannot_be_nested(liquid):
    with pytest.raises(InputError, match="running already"):
        Simulation(liquid).run(callback=lambda now: now.run(1))


def test_ctrl_c_stops_a_run_that_can_then_go_on(liquid, device):
    physics = Simulation(liquid, device=device)
    physics.run(1)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        physics.run(FOREVER)
    total = physics.step + 5
    assert physics.run(5) == Simulation(liquid, device=device).run(total)


@pytest.mark.parametrize("has_mesh", [False, True])
def test_runs_on_threads_end_as_they_would_alone(liquid, device, has_mesh):
    """On a GPU, their kernels then go in graphs."""
    npt = {"kind": "npt", "dt": 0.004, "temperature": 1.5, "tau": 0.5, "pressure": 2, "tau_p": 1}
    config = liquid | {"integrator": npt}
    if has_mesh:
        mesh = {"force": "dispersion", "params": {"c6": 4, "c12": 4}, "long_range": {"accuracy": 1e-2}}
        config["interactions"] = [liquid["interactions"][0] | mesh]
    steps, count = (100, 4) if device == "cpu" else (5000, 8)
    runs = [Simulation(config, device=device, threads=1) for _ in range(count + 1)]

    def history(run):
        return list(run.record(steps, "pressure", every=50)["pressure"]), run.positions.tolist()

    alone = history(runs.pop())
    with ThreadPoolExecutor(count) as pool:
        assert list(pool.map(history, runs)) == [alone] * count


def test_other_threads_run_meanwhile_but_are_kept_out(liquid):
    physics = Simulation(liquid | {"output": OUTPUT})
    worker = threading.Thread(target=physics.run, args=(FOREVER,), daemon=True)
    worker.start()
    while worker.is_alive() and not Path("state.ckpt").exists():
        worker.join(0.01)
    with pytest.raises(InputError, match="another thread"):
        physics.observe()
    physics.stop()
    worker.join()
    assert physics.step >= 1000


def test_a_resume_needs_the_same_settings_from_the_start(liquid):
    def made(dt=0.002):
        physics = Simulation(liquid | {"output": OUTPUT})
        physics.set_integrator("nve", dt=dt)
        return physics

    last = made().run()
    made().run(25, overwrite=True)
    with pytest.raises(InputError, match=r'(?s)were:.*"dt":0.002.*are now:.*"dt":0.003'):
        made(0.003).resume()
    resumed = made()
    resumed.resume()
    assert resumed.run() == last
    resumed.set_integrator("nve", dt=0.001)
    resumed.run(1)
    with pytest.raises(InputError, match="at step 60"):
        made().resume()


def test_leave_to_overwrite_is_for_one_run(liquid):
    del liquid["steps"]
    Simulation(liquid | {"output": OUTPUT}).run(10)
    second = Simulation(liquid | {"output": OUTPUT})
    with pytest.raises(InputError, match='needs "steps"'):
        second.run(overwrite=True)
    with pytest.raises(InputError, match="overwrite=True"):
        second.run(10)


def test_a_log_that_another_has_written_meanwhile_is_refused(liquid):
    first, second = (Simulation(liquid | {"output": {"log": OUTPUT["log"]}}) for _ in range(2))
    first.run(50)
    second.run(10)
    with pytest.raises(InputError, match="log.csv has been changed"):
        first.run(10)


def test_a_forked_child_and_a_daemon_thread_end_well(liquid):
    script = f"""
import multiprocessing, threading, time, forcelink
def work(steps, **keys):
    return forcelink.Simulation({liquid}, device="cpu", threads=2).run(steps, **keys).step
work(5)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(work, [7]) == [7]
started = threading.Event()
keys = {{"callback": lambda now: started.set()}}
threading.Thread(target=work, args=[{FOREVER}], kwargs=keys, daemon=True).start()
started.wait()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
