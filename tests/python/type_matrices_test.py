"""Parameters and cutoffs as matrices of types, against a sum over all pairs and against separate entries."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from program import call
from pytest import approx

from forcelink import InputError, Simulation, System

ALL = ["all", "all"]
SIDE = 6.6

# Kob and Andersen's mixture.
EPSILON = np.array([[1, 1.5], [1.5, 0.5]])
SIGMA = np.array([[1, 0.8], [0.8, 0.88]])
SIGMA_BY_NAME = {"B": {"A": 0.8, "B": 0.88}, "A": {"A": 1}}
CUTOFF_BY_NAME = {"A": {"A": 2.5, "B": 2}, "B": {"A": 2, "B": 2.2}}


def mixture(**options):
    random = np.random.default_rng(1)
    positions = 1.1 * np.array(list(np.ndindex(6, 6, 6))) + random.uniform(0, 0.15, (216, 3))
    types = (random.random(216) < 0.3).astype(int)
    system = System([SIDE] * 3, positions, types=types, type_names=["A", "B"])
    return Simulation(system, **{"precision": "double", "device": "cpu", **options})


def expect_all_pairs(simulation, epsilon, sigma, cutoff, tolerance=1e-10):
    """The shifted Lennard-Jones potential. The matrices are in the order of the simulation's types."""
    pair = np.ix_(simulation.types, simulation.types)
    epsilon, sigma, cutoff = (np.asarray(matrix)[pair] for matrix in (epsilon, sigma, cutoff))
    separations = simulation.positions[:, None] - simulation.positions
    separations -= SIDE * np.round(separations / SIDE)
    r = np.linalg.norm(separations, axis=2) + SIDE * np.eye(len(simulation))
    x, end = (sigma / r) ** 6, (sigma / cutoff) ** 6
    energy = (2 * epsilon * (x * x - x - end * end + end))[r < cutoff].sum()
    forces = (((r < cutoff) * 24 * epsilon * (2 * x * x - x) / r**2)[..., None] * separations).sum(axis=1)
    assert simulation.observe().potential_energy == approx(energy, rel=tolerance)
    assert simulation.forces() == approx(forces, abs=tolerance * np.abs(forces).max())


def add_lj(simulation, epsilon=EPSILON, sigma=SIGMA, cutoff=2.5 * SIGMA, between=ALL):
    params = {"epsilon": epsilon, "sigma": sigma}
    simulation.add_interaction("lj", between=between, cutoff=cutoff, shift=True, params=params)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-10), ("mixed", 2e-5)])
@pytest.mark.parametrize(("sigma", "cutoff"), [(SIGMA, 2.5 * SIGMA), (SIGMA_BY_NAME, CUTOFF_BY_NAME)])
def test_kob_andersen_is_the_sum_over_all_pairs(sigma, cutoff, precision, tolerance, device):
    simulation = mixture(device=device, precision=precision)
    add_lj(simulation, sigma=sigma, cutoff=cutoff)
    expect_all_pairs(simulation, EPSILON, SIGMA, 2.5 * SIGMA, tolerance)


def test_a_run_is_that_of_separate_entries(device):
    whole, separate = mixture(device=device), mixture(device=device)
    add_lj(whole)
    for a, b in [(0, 0), (0, 1), (1, 1)]:
        add_lj(separate, EPSILON[a, b], SIGMA[a, b], 2.5 * SIGMA[a, b], ["AB"[a], "AB"[b]])
    for simulation in (whole, separate):
        simulation.set_integrator("nve", dt=0.004)
        simulation.run(50)
    assert whole.positions == approx(separate.positions, abs=1e-11)


def test_a_formula_reads_its_pairs_cutoff_beside_mixed_parameters(device):
    simulation = mixture(device=device)
    simulation.add_interaction(
        energy_formula="4*epsilon*(x^2 - x - e^2 + e); x = (sigma/r)^6; e = (sigma/cutoff)^6",
        between=ALL,
        cutoff=CUTOFF_BY_NAME,
        params={"epsilon": EPSILON},
        per_type={"A": {"sigma": 1}, "B": {"sigma": 0.8}},
        mix="lorentz_berthelot",
    )
    expect_all_pairs(simulation, EPSILON, [[1, 0.9], [0.9, 0.8]], 2.5 * SIGMA)


def test_set_params_takes_a_matrix_and_an_entry_may_be_a_ramp(device):
    simulation = mixture(device=device)
    add_lj(simulation, 1, 1, 2.5)
    simulation.set_integrator("nve", dt=0.001)
    simulation.run(3)
    simulation.set_params(0, sigma=SIGMA, epsilon=[[1, 1.5], [1.5, {"from": 0, "to": 2, "steps": 8}]])
    simulation.run(2)
    expect_all_pairs(simulation, EPSILON, SIGMA, np.full((2, 2), 2.5))
    with pytest.raises(InputError, match="symmetric"):
        simulation.set_params(0, sigma=[[1, 2], [1, 1]])
    expect_all_pairs(simulation, EPSILON, SIGMA, np.full((2, 2), 2.5))


def test_rows_keep_their_meaning_when_a_type_is_added(device):
    simulation = mixture(device=device)
    simulation.add_set("old", types=["A", "B"])
    add_lj(simulation, between=["old", "old"])
    forces = simulation.forces()
    simulation.add_particles(System([SIDE] * 3, [[0.6, 0.6, 0.6]], types=["C"], masses=[1]))
    assert simulation.forces() == approx(np.vstack([forces, [0, 0, 0]]), abs=1e-10)


def test_ramped_rows_keep_their_meaning_in_a_later_stage():
    epsilon = [[1, 1.5], [1.5, {"from": 0, "to": 0.5}]]
    entry = {
        "force": "lj",
        "between": ["A", "B"],
        "cutoff": 2.5,
        "params": {"epsilon": epsilon, "sigma": SIGMA},
    }
    stage = {"steps": 1, "integrator": {"kind": "nve", "dt": 1e-9}}
    config = {"system": mixture().state(), "interactions": [entry], "stages": [stage, stage]}
    simulation = Simulation(config, device="cpu", precision="double")
    energy = simulation.observe().potential_energy
    simulation.add_particles(System([SIDE] * 3, [[0.6, 0.6, 0.6]], types=["C"], masses=[1]))
    assert simulation.run().potential_energy == approx(energy)


def test_a_new_type_needs_its_values_first(device):
    simulation = mixture(device=device)
    add_lj(simulation, sigma=0.9, cutoff=2.5)
    newcomer = System([SIDE] * 3, [[0.6, 0.6, 0.6]], types=["C"], masses=[1])
    with pytest.raises(InputError, match='params.epsilon: the matrix has no value for the types "A" and "C"'):
        simulation.add_particles(newcomer)
    simulation.set_params(0, epsilon={"A": {"A": 1, "B": 2, "C": 3}, "B": {"B": 4, "C": 5}, "C": {"C": 6}})
    simulation.add_particles(newcomer)
    expect_all_pairs(
        simulation, [[1, 2, 3], [2, 4, 5], [3, 5, 6]], np.full((3, 3), 0.9), np.full((3, 3), 2.5)
    )


def test_only_the_pairs_that_meet_are_needed():
    named, plain = mixture(), mixture()
    add_lj(named, {"B": {"A": 1.5}}, 0.8, {"A": {"B": 2}}, ["A", "B"])
    add_lj(plain, 1.5, 0.8, 2, ["A", "B"])
    assert named.forces() == approx(plain.forces())


def test_check_examines_each_pair_of_types(device):
    simulation = mixture(device=device)
    add_lj(simulation)
    findings = simulation.check()
    assert len({finding.interaction for finding in findings}) == 3
    assert [finding for finding in findings if finding.verdict == "failed"] == []


def test_the_check_of_a_config_reports_each_pair_under_its_own_entry():
    system = {
        "lattice": "sc",
        "cells": [6, 6, 6],
        "density": 1,
        "types": [{"name": "A", "fraction": 0.5}, {"name": "B"}],
    }
    matrix = {"energy_formula": "k*(2 - r)^2", "between": ALL, "cutoff": 2, "params": {"k": EPSILON.tolist()}}
    wrong = {"energy_formula": "r", "force_formula": "1", "between": ALL, "cutoff": 2}
    Path("sim.json").write_text(json.dumps({"system": system, "interactions": [matrix, wrong]}))
    done = call("check", "sim.json", "--device=cpu", status=None)
    assert re.findall(r"^interactions\[(\d)\]", done.stdout, re.MULTILINE) == ["0", "0", "0", "1"]
    assert done.returncode != 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sigma": [[1, 2], [3, 1]]}, r"sigma\[0\]\[1\]: .* have 2 here and 3 at params.sigma\[1\]\[0\]"),
        ({"sigma": {"A": {"B": 1}, "B": {"A": 2}}}, "params.sigma.A.B: .* must be symmetric"),
        ({"sigma": [[1, 2], [2]]}, r"sigma\[1\]: expected a number for each .* \(A, B\), found 1"),
        ({"sigma": [[1, 2], 2]}, r"params.sigma\[1\]: expected an array"),
        ({"sigma": [[1, "2"], [2, 1]]}, r"params.sigma\[0\]\[1\]: expected a number"),
        ({"sigma": np.ones((3, 3))}, "params.sigma: expected a row for each .* found 3"),
        ({"sigma": {"A": {"A": 1}, "B": {"B": 1}}}, 'params.sigma: .* no value for the types "A" and "B"'),
        ({"sigma": {"A": {"A": 1, "b": 1}}}, 'It names "b", but the system\'s types are A, B'),
        ({"sigma": {"A": {"A": 1}, "B": 1}}, "params.sigma.B: expected a row"),
        ({"cutoff": [[2, 1], [2, 2]]}, r"cutoff\[0\]\[1\]: .* symmetric"),
        ({"cutoff": {"A": {"A": 2, "B": 2}}}, 'cutoff: .* no value for the types "B" and "B"'),
        ({"cutoff": [[2, 0], [0, 2]]}, 'cutoff: that of the types "A" and "B" must be a positive number'),
        ({"cutoff": [[2, 2], [2, {"from": 1, "to": 2, "steps": 5}]]}, "not a ramp"),
        ({"cutoff": [[2, 2], [2, 4000]]}, "cutoff: .*images"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_place(keys, message):
    with pytest.raises(InputError, match=message):
        add_lj(mixture(), **keys)


def test_only_a_pair_force_takes_a_matrix():
    with pytest.raises(InputError, match="params.k: only a force between two sets"):
        mixture().add_interaction(on="all", energy_formula="k*x", params={"k": EPSILON})
