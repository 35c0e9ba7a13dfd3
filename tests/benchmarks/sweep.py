"""Usage: sweep.py DEVICE [RUNS]. Times one small liquid, and then many at once on threads."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import forcelink

CONFIG = {
    "system": {"lattice": "sc", "cells": [10, 10, 10], "density": 0.8442, "temperature": 1.44},
    "interactions": [
        {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
    ],
    "integrator": {"kind": "nvt", "dt": 0.005, "temperature": 1, "tau": 0.5},
}
device = sys.argv[1]
steps = 1000 if device == "cpu" else 50_000

for count in 1, int(sys.argv[2]) if sys.argv[2:] else 64:
    runs = [forcelink.Simulation(CONFIG, device=device, threads=1, seed=seed) for seed in range(count)]
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(lambda one: one.run(1000), runs))
        start = time.perf_counter()
        ends = list(pool.map(lambda one: one.run(steps), runs))
        seconds = time.perf_counter() - start
    energy = np.mean([end.potential_energy for end in ends]) / 1000
    assert abs(energy + 5.34) < 0.1, energy
    print(f"{count} runs: {count * steps / seconds / 1000:.1f} million particle-steps/s")
