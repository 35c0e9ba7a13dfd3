"""Small driven systems, and meshes for their walls."""

import struct
from pathlib import Path

import numpy as np

import forcelink

ALL = ["all", "all"]
WCA = {
    "force": "lj",
    "between": ALL,
    "cutoff": 2 ** (1 / 6),
    "shift": True,
    "params": {"epsilon": 1, "sigma": 1},
}
GLASS = {"young": 1e5, "poisson": 0.3, "restitution": 0.3, "friction": 0.5}
GRAVITY = {"force": "weight", "on": "all", "params": {"gx": 0, "gy": 0, "gz": -1}}
SPRINGS = {"force": "spring", "bonds": "all", "params": {"k": 100, "r0": 1}}


def fluid(cells=6, density=0.7, temperature=1, **keys):
    return {"lattice": "sc", "cells": [cells] * 3, "density": density, "temperature": temperature, **keys}


def loose(positions, **keys):
    """Particles in an open box."""
    return forcelink.System(forcelink.Box(np.eye(3) * 10, periodic=(False,) * 3), positions, **keys)


def simulate(system, *interactions, device="cpu", precision="double", dt=0.004, **keys):
    config = {"system": system, "interactions": list(interactions), "integrator": {"kind": "nve", "dt": dt}}
    return forcelink.Simulation(config | keys, device=device, precision=precision, threads=1)


def grain_wall(**wall):
    return {"force": "hertz_mindlin", "on": "all", "wall": wall, "params": GLASS}


def triangles_of(grid):
    """Of a surface whose points are in rows and columns."""
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.concatenate([np.stack(corners, 2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def revolved(section, sides):
    """The triangles of a line of (radius, z) that is turned about z."""
    turn = np.exp(2j * np.pi * (np.arange(sides + 1) % sides) / sides)
    return triangles_of(np.array([[(r * at.real, r * at.imag, z) for at in turn] for r, z in section]))


def write_stl(name, triangles, title=b""):
    rows = b"".join(struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for corners in np.asarray(triangles))
    Path(name).write_bytes(title.ljust(80) + struct.pack("<I", len(triangles)) + rows)
    return {"file": str(Path(name).absolute())}


def as_text(triangles):
    facets = (
        "facet normal 0 0 0\nouter loop\n"
        + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
        + "endloop\nendfacet\n"
        for corners in triangles
    )
    return "solid part\n" + "".join(facets) + "endsolid part\n"


def assert_resumes_exactly(config, device, stop):
    """Runs a config whole, and in two parts."""
    output = {
        "log": {"file": "log.csv", "every": 10},
        "trajectory": {"file": "frames.xyz", "every": 50},
        "checkpoint": {"file": "run.chk"},
    }
    found = []
    for folder in Path("whole"), Path("parts"):
        folder.mkdir()
        own = config | {
            "output": {key: entry | {"file": str(folder / entry["file"])} for key, entry in output.items()}
        }
        simulation = forcelink.Simulation(own, device=device, threads=1 if found else 2)
        if found:
            simulation.run(stop)
            simulation = forcelink.Simulation(own, device=device, threads=1)
            simulation.resume()
        simulation.run()
        found.append([(folder / name).read_text() for name in ("log.csv", "frames.xyz")])
    assert found[0] == found[1]
    return simulation
