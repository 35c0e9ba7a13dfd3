"""A run is killed, or its disk fails it. Resumed, it leaves the same bytes as one that was not.

$KILLS is the number of kills for each study on each device.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from program import FROZEN, PROGRAM, call, flags_for

KILLS = int(os.environ.get("KILLS", 4))

# With the melt and the grains, these have each kind of state that a checkpoint keeps. Each reads a file.
STUDIES = {"molecules": "bent.data", "network": "soft.sw", "pouring": "blade.stl"}
NAMES = ["melt", "grains", *STUDIES]

# So much output that many a kill lands in the middle of a write.
BUSY = [
    "--set=output.log.every=1",
    "--set=output.trajectory.every=3",
    "--set=output.checkpoint.every=20",
]


class Study:
    def __init__(self, folder, name, target="cpu-mixed"):
        self.folder, self.name = folder, name
        steps = 240 if name in STUDIES else 600
        self.run = ["run", folder / "sim.json", f"--steps={steps}", *BUSY, *flags_for(target)]
        for _ in range(2):  # the first may have kernels to link
            self.clear()
            start = time.monotonic()
            call(*self.run)
        self.seconds = time.monotonic() - start
        self.unbroken = self.files()
        self.clear()

    def clear(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        (config,) = FROZEN.glob(f"*/configs/{self.name}.json")
        shutil.copy(config, self.folder / "sim.json")
        if self.name in STUDIES:
            shutil.copy(config.parent / STUDIES[self.name], self.folder)

    def files(self):
        """The report has timings."""
        return {file.name: file.read_bytes() for file in self.folder.iterdir() if file.name != "report.html"}

    def has_checkpoint(self):
        return (self.folder / "state.ckpt").exists()

    def assert_recovers(self):
        if self.has_checkpoint():
            call(*self.run, "--resume")
        else:
            assert "again without --resume" in call(*self.run, "--resume", status=2).stderr
            call(*self.run, "--overwrite")
        for rescued in self.folder.glob("state.failed*.ckpt"):
            rescued.unlink()
        files = self.files()
        assert [name for name in files | self.unbroken if files.get(name) != self.unbroken.get(name)] == []


@pytest.mark.parametrize("target", ["cpu-mixed", "gpu-mixed"])
@pytest.mark.parametrize("name", NAMES)
def test_a_run_is_killed_at_random_moments(tmp_path, name, target):
    study = Study(tmp_path / "study", name, target)
    moments = random.Random(1)
    resumed = early = 0
    while resumed < KILLS:
        study.clear()
        process = subprocess.Popen([PROGRAM, *study.run], stderr=subprocess.DEVNULL)
        time.sleep(moments.uniform(0, study.seconds))
        process.kill()
        assert process.wait() in (0, -signal.SIGKILL)
        if process.returncode == 0:
            continue
        resumed += study.has_checkpoint()
        early += not study.has_checkpoint()
        study.seconds *= 1 if study.has_checkpoint() else 1.05  # the machine may have become slower
        study.assert_recovers()
    print(f"{resumed} kills after the first checkpoint, and {early} before it")


METADYNAMICS = r"""
import os, sys, forcelink
simulation = forcelink.Simulation({
    "system": {"lattice": "sc", "cells": [3, 3, 3], "density": 1, "temperature": 1},
    "integrator": {"kind": "nve", "dt": 0.005},
    "output": {"checkpoint": {"file": "state.ckpt"}}}, device="cpu", precision="double", threads=1)
script = "d: DISTANCE ATOMS=1,2\nMETAD ARG=d SIGMA=0.1 HEIGHT=1 PACE=5"
with forcelink.Plumed(simulation, script, restart="resume" in sys.argv):
    if "resume" in sys.argv:
        simulation.resume()
    if "kill" in sys.argv:
        simulation.run(20)
        os.kill(os.getpid(), 9)
    print(simulation.run(40 - simulation.step).potential_energy)
"""


def test_plumeds_hills_outlast_a_kill(tmp_path):
    pytest.importorskip("forcelink")
    pytest.importorskip("plumed")
    if "PLUMED_KERNEL" not in os.environ:
        pytest.skip("PLUMED_KERNEL is not set")

    def run(part):
        command = [sys.executable, "-c", METADYNAMICS, part]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    unbroken = float(run("all").stdout)
    for file in tmp_path.iterdir():
        file.unlink()
    assert run("kill").returncode == -signal.SIGKILL
    assert float(run("resume").stdout) == pytest.approx(unbroken, rel=1e-9)


def unshared(*flags):
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", *flags, "true"], capture_output=True).returncode
    ):
        pytest.skip("this machine allows no user namespaces")
    return ["unshare", *flags]


@pytest.mark.parametrize("name", NAMES)
def test_the_disk_fills(tmp_path, name):
    small_disk = unshared("--map-root-user", "--mount")
    study = Study(tmp_path / "study", name)
    script = """cp -a study/. kept && mount -t tmpfs -o size=$0 none study && cp -a kept/. study || exit 77
                "$@"; status=$?; cp -a study/. kept; exit $status"""
    needed = sum(map(len, study.unbroken.values()))
    for share in (0.3, 0.6, 0.9) if name in STUDIES else (0.3, 0.45, 0.6, 0.75, 0.9):
        study.clear()
        command = [*small_disk, "sh", "-c", script, str(int(share * needed)), PROGRAM, *study.run]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        if done.returncode == 77:
            pytest.skip(done.stderr)
        assert done.returncode == 1
        assert str(study.folder) in done.stderr and "No space left on device" in done.stderr
        (tmp_path / "kept").replace(shutil.rmtree(study.folder) or study.folder)
        assert study.has_checkpoint()
        study.assert_recovers()


def test_the_folder_stops_being_writable(tmp_path):
    no_privileges = unshared("--user") if os.getuid() == 0 else []
    study = Study(tmp_path / "study", "melt")
    call(*study.run[:2], "--steps=40", *study.run[3:])
    study.folder.chmod(0o555)
    done = subprocess.run([*no_privileges, PROGRAM, *study.run, "--resume"], capture_output=True, text=True)
    assert done.returncode == 2
    assert str(study.folder) in done.stderr and "Permission denied" in done.stderr

    study.folder.chmod(0o755)
    os.mkfifo(tmp_path / "pipe")
    more = ["--set=output.msd=null", f"--set=output.log.file={tmp_path / 'pipe'}", "--steps=1e9", "--resume"]
    command = [*no_privileges, PROGRAM, *study.run[:2], *study.run[3:], *more]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process,
        open(tmp_path / "pipe") as log,
    ):
        log.readline()  # so the run has begun
        study.folder.chmod(0o555)
        log.read()
        assert process.wait() == 1
        assert "state.ckpt: cannot write the file: Permission denied" in process.stderr.read()
    study.folder.chmod(0o755)
    call("eval", study.run[1], '--set=system={"file": "state.ckpt"}', "--device=cpu")


@pytest.mark.parametrize(("quota", "threads"), [("50000 100000", 1), ("max 100000", None)])
def test_threads_keep_to_a_containers_quota(monkeypatch, quota, threads):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    script = 'mount -t tmpfs none /sys/fs/cgroup && echo "$0" >/sys/fs/cgroup/cpu.max || exit 77; exec "$@"'
    private = [*unshared("--map-root-user", "--mount"), "sh", "-c", script, quota]
    done = subprocess.run(
        [*private, PROGRAM, "eval", FROZEN / "v1/configs/melt.json", "--device=cpu"],
        capture_output=True,
        text=True,
    )
    if done.returncode == 77:
        pytest.skip(done.stderr)
    assert f"cpu ({threads or len(os.sched_getaffinity(0))} thread" in done.stderr


def test_a_checkpoint_is_damaged_anywhere(tmp_path):
    study = Study(tmp_path / "study", "grains")
    call(*study.run[:2], "--steps=40", *study.run[3:])
    checkpoint = study.folder / "state.ckpt"
    whole = checkpoint.read_bytes()
    places = random.Random(2)
    for place in [0, 12, 16, len(whole) - 1, *places.sample(range(len(whole)), 8)]:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]):
            checkpoint.write_bytes(damaged)
            before = study.files()
            assert "state.ckpt: " in call(*study.run, "--resume", status=2).stderr
            assert study.files() == before
    checkpoint.write_bytes(whole)
    study.assert_recovers()
