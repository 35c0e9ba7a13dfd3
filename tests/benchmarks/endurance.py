"""Watches memory over one long run, and over many short ones in one process."""

import argparse
import csv
import ctypes
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PARTICLES = 4000
LJ = {"force": "lj", "params": {"epsilon": 1, "sigma": 1}}
PAIRS = {"between": ["all", "all"], "cutoff": 2.5, "shift": True}
LIQUID = {
    "system": {"lattice": "fcc", "cells": [10, 10, 10], "density": 0.8442, "temperature": 1.44},
    "interactions": [{**LJ, **PAIRS}],
    "integrator": {"kind": "nve", "dt": 0.005},
}


def memory(process, device):
    """In KiB, with the number of threads and of open files."""
    status = Path(f"/proc/{process}/status").read_text()
    found = {key: int(re.search(rf"{key}:\s*(\d+)", status)[1]) for key in ("VmRSS", "Threads")}
    found["files"] = len(list(Path(f"/proc/{process}/fd").iterdir()))
    if device != "cpu":
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        found["GPU"] = 1024 * int(subprocess.check_output(query).split()[0])
    return found


def long_run(build, device, precision, steps, folder):
    every = steps // 1000
    output = {
        "log": {"file": "log.csv", "every": every},
        "trajectory": {"file": "frames.gsd", "every": 10 * every},
        "checkpoint": {"file": "state.ckpt", "every": 10 * every},
        "rdf": {"file": "rdf.csv", "every": 10 * every},
        "msd": {"file": "msd.csv", "every": every},
        "report": {"file": "report.html"},
    }
    (folder / "sim.json").write_text(json.dumps({**LIQUID, "steps": steps, "output": output}))
    flags = ["--device", device, "--precision", precision]
    process = subprocess.Popen([build / "bin/forcelink", "run", folder / "sim.json", *flags])
    log = folder / "log.csv"
    for rows in (100, 300, 500, 700, 950):
        while process.poll() is None and not (log.exists() and log.read_text().count("\n") > rows):
            time.sleep(0.05)
        print(f"step {rows * every}: {memory(process.pid, device)}", flush=True)
    assert process.wait() == 0

    rows = list(csv.DictReader(log.read_text().splitlines()))[1:]  # the first is of the crystal
    energies = [float(row["total_energy"]) / PARTICLES for row in rows]
    slope = statistics.linear_regression([int(row["step"]) for row in rows], energies).slope
    print(
        f"energy per particle: {energies[0]:.6f} to {energies[-1]:.6f}; by a fit, {slope * steps:+.2e} in all"
    )
    print(f"temperature: {rows[0]['temperature']} to {rows[-1]['temperature']}")


def many_runs(build, device, precision, count):
    library = ctypes.CDLL(str(build / "lib/libforcelink.so"))
    library.forcelink_last_error.restype = ctypes.c_char_p
    laws = [LJ, {"energy_formula": "4*(r^-12 - r^-6)"}]
    for made in range(1, count + 1):
        config = json.dumps({**LIQUID, "interactions": [{**laws[made % 2], **PAIRS}]}).encode()
        handle = ctypes.c_void_p()
        failed = library.forcelink_create_from_text(
            config, b"", device.encode(), precision.encode(), b"", ctypes.byref(handle)
        )
        assert not (
            failed or library.forcelink_simulate(handle, ctypes.c_int64(10))
        ), library.forcelink_last_error()
        library.forcelink_destroy(handle)
        if made in (count // 10, count // 2, count):
            print(f"after {made} simulations: {memory('self', device)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("device")
    parser.add_argument("--precision", default="mixed")
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--simulations", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        long_run(args.build.resolve(), args.device, args.precision, args.steps, Path(folder))
    many_runs(args.build.resolve(), args.device, args.precision, args.simulations)
