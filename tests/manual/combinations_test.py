"""Every pair of features keeps the promises of both, or is refused at once, as the manual says."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import ROOT

import forcelink

ALL = ["all", "all"]
STEPS, DT, SPACING = 120, 0.004, 2.4
SHAPES = {"C": [[-0.4, 0, 0], [0.4, 0, 0]], "R": [[0, -0.4, 0], [0, 0.4, 0], [0, 0, 0.5]], "M": [[0, 0, 0]]}
CHARGES = {"C": [0.5, -0.5], "R": [0.3, 0.3, -0.6], "M": [0], "F": [0]}
THREE_BODY = "X X X 0.5 1 1.8 21 1.2 -0.333333333333 0.1 0.6 4 0 0\n"

FEATURES = {
    "npt": {
        "integrator": {"kind": "npt", "dt": DT, "temperature": 1, "tau": 0.5, "pressure": 0.5, "tau_p": 2}
    },
    "shear": {"shear_rate": 1.5},  # the box flips
    "constraints": {"constraints": [{"bonds": "C", "length": 0.8}]},
    "bodies": {"rigid": ["R"]},
    "Ewald sums": {
        "interactions": [
            {"force": "coulomb", "between": ALL, "cutoff": 3.5, "long_range": {"accuracy": 1e-6}}
        ]
    },
    "many-body": {
        "interactions": [
            {
                "force": "stillinger_weber",
                "between": ALL,
                "params": {"file": "three.sw", "elements": "X X X X"},
            }
        ]
    },
    "small cells": {"interactions": [{"energy_formula": "0.01*(1 - r/6)^2", "between": ALL, "cutoff": 6}]},
    "friction": {
        "interactions": [
            {
                "force": "hertz_mindlin",
                "between": ALL,
                "params": {"young": 100, "poisson": 0.3, "restitution": 0.5, "friction": 0.5},
            }
        ]
    },
    "thermostats": {
        "thermostats": [
            {
                "name": "hot",
                "kind": "langevin",
                "temperature": 5,
                "damping": 1,
                "region": {"max": [4, None, None]},
            }
        ]
    },
    "moving sets": {"movements": [{"on": "M", "velocity": [0, 0, 0.5]}]},
    "moving walls": {
        "interactions": [
            {
                "energy_formula": "20*(1 - r)^2/r",
                "on": "all",
                "cutoff": 1,
                "wall": {
                    "sphere": {"center": [4.8] * 3, "radius": 0.5, "side": "outside"},
                    "velocity": [1, 0, 0],
                },
            }
        ]
    },
    "sources": {
        "sources": [
            {
                "type": "F",
                "region": {"min": [2] * 3, "max": [8] * 3},
                "rate": 12.5,
                "every": 20,
                "min_distance": 1.1,
                "attributes": {"diameter": 1},
            }
        ]
    },
    "sinks": {"sinks": [{"rate": 0.2, "every": 15}]},
    "bonding": {
        "events": [{"between": ALL, "cutoff": 1.6, "rate": 3, "every": 10, "bond": "link", "valence": 1}]
    },
}


def mixture():
    """Dimers, trimers and two kinds of monomer, with springs."""
    rows, bonds, bond_types = [], [], []
    for molecule, site in enumerate(np.ndindex(4, 4, 4)):
        kind = "CRCFRCM"[molecule % 7]
        members = range(len(rows), len(rows) + len(CHARGES[kind]))
        for offset, charge in zip(SHAPES.get(kind, SHAPES["M"]), CHARGES[kind], strict=True):
            rows.append(((np.array(site) + 0.5) * SPACING + offset, kind, charge, molecule + 1))
        bonds += itertools.combinations(members, 2)
        bond_types += [kind] * (len(bonds) - len(bond_types))
    positions, types, charges, molecules = zip(*rows, strict=True)
    return forcelink.System(
        [4 * SPACING] * 3,
        positions,
        velocities=np.random.default_rng(1).normal(size=(len(rows), 3)),
        ids=np.arange(len(rows)) + 1,
        types=types,
        charges=charges,
        molecules=molecules,
        attributes={"diameter": np.ones(len(rows))},
        bonds=forcelink.Groups(bonds, bond_types),
        units="lj",
    )


def config_with(features):
    Path("three.sw").write_text(THREE_BODY)
    config = {
        "interactions": [
            {"force": "lj", "between": ALL, "cutoff": 1.12, "params": {"epsilon": 1, "sigma": 1}},
            {"force": "spring", "bonds": "all", "params": {"k": 20, "r0": 0.8}},
        ],
        "exclude": ["1-2"],
        "integrator": {"kind": "nve", "dt": DT},
        "quantities": {"neighbours": {"sum": 1, "cutoff": 2}},
    }
    for keys in map(FEATURES.get, features):
        config |= keys | {"interactions": config["interactions"] + keys.get("interactions", [])}
    return config


def bond_lengths(system, kind):
    """By the ids of their ends."""
    bonds, positions = system.bonds, system.unwrapped_positions()
    return {
        tuple(system.ids[ends]): np.linalg.norm(positions[ends[0]] - positions[ends[1]])
        for ends, number in zip(bonds.members, bonds.types, strict=True)
        if bonds.type_names[number] == kind
    }


def assert_promises_are_kept(features, simulation, start):
    state, counters = simulation.state(), simulation.counters()
    edges = state.box.edges
    assert len(state) == len(start) + counters.get("inserted_1", 0) - counters.get("removed_1", 0)
    assert ("npt" in features) == (abs(np.linalg.det(edges) / (4 * SPACING) ** 3 - 1) > 1e-6)
    assert (edges[1, 0] / edges[0, 0]) % 1 == pytest.approx(1.5 * STEPS * DT if "shear" in features else 0)
    for feature, kind in ("constraints", "C"), ("bodies", "R"):
        before = bond_lengths(start, kind)
        change = max(abs(length - before[ids]) for ids, length in bond_lengths(state, kind).items())
        assert (feature in features) == (change < 1e-7)
    if "moving sets" in features:
        assert_allclose(state.velocities[simulation.members("M"), 1:] - [0, 0.5], 0, atol=1e-6)
    if "thermostats" in features:
        assert counters["heat_hot"] > 20
    if "sources" in features:
        assert counters["inserted_1"] == 6
    if "sinks" in features:
        assert counters["removed_1"] > 0
    if "bonding" in features:
        links = bond_lengths(state, "link")
        assert len(np.unique(list(links))) == 2 * len(links) > 0
        assert "sinks" in features or len(links) == counters["events_1"]

    shifts = np.array(list(np.ndindex(5, 3, 3))) - [2, 1, 1]
    offsets = state.positions[:, None, None] - state.positions[:, None] + shifts @ edges
    neighbours = (np.linalg.norm(offsets, axis=3) < 2).sum((1, 2)) - 1
    assert (simulation.per_particle("neighbours") == neighbours).all()


def refused_pairs():
    table = (ROOT / "docs/combinations.md").read_text()
    return {
        frozenset(pair) for pair in re.findall(r"^\| ([\w -]+) \| ([\w -]+) \| .* \|$", table, re.MULTILINE)
    }


@pytest.mark.parametrize("features", list(itertools.combinations(FEATURES, 2)), ids=" and ".join)
def test_two_features(features, device):
    config, start = config_with(features), mixture()

    def simulate(system, keys):
        return forcelink.Simulation(keys | {"system": system}, device=device, precision="double", threads=1)

    if frozenset(features) in refused_pairs():
        with pytest.raises(forcelink.InputError):
            simulate(start, config).run(0)
        return
    simulation = simulate(start, config)
    simulation.run(STEPS // 2 - 7)
    halfway = simulation.snapshot()
    simulation.run(STEPS - halfway.step)
    assert_promises_are_kept(features, simulation, start)

    # Lists, meshes and exclusions that have been kept up give what new ones do.
    state = simulation.state()
    static = {key: config[key] for key in ("interactions", "exclude", "rigid") if key in config}
    known = len(config["interactions"]) - ("moving walls" in features)
    static["interactions"] = [entry for entry in static["interactions"] if "wall" not in entry]
    kept = [
        energy
        for energy, entry in zip(simulation.energies(), config["interactions"], strict=False)
        if "wall" not in entry
    ]
    assert_allclose(simulate(state, static).energies()[:known], kept, rtol=1e-5, atol=1e-4)

    simulation.restore(halfway)
    simulation.run(STEPS - halfway.step)
    assert (simulation.positions == state.positions).all()
