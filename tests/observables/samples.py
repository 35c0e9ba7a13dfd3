"""Systems and helpers that the tests of observables share."""

import json
from pathlib import Path

import numpy as np

import forcelink

ALL = ["all", "all"]
LJ = {"force": "lj", "between": ALL, "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
TYPES = [{"name": "A", "fraction": 0.7}, {"name": "B", "mass": 3}]
CRYSTAL = {"lattice": "fcc", "cells": [4, 4, 5], "density": 0.8, "temperature": 2, "types": TYPES}
LIQUID = {"system": CRYSTAL, "interactions": [LJ], "integrator": {"kind": "nve", "dt": 0.004}}


def melted(device, precision="double", **keys):
    simulation = forcelink.Simulation(LIQUID | keys, device=device, precision=precision)
    simulation.run(150)
    return simulation


def separations(system):
    """From j to i at the nearest image, and their lengths, with none from a particle to itself."""
    fractions = (system.positions[:, None] - system.positions) @ np.linalg.inv(system.box.edges)
    d = (fractions - np.rint(fractions) * system.box.periodic) @ system.box.edges
    r = np.linalg.norm(d, axis=2)
    np.fill_diagonal(r, np.inf)
    return d, r


def table(file):
    return np.genfromtxt(file, delimiter=",", names=True)


def write(folder, config):
    Path(folder).mkdir(exist_ok=True)
    file = Path(folder, "sim.json")
    file.write_text(json.dumps(config))
    return file
