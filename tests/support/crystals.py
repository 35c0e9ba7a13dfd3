"""Crystals, and a check of forces and virial against differences of the energy."""

import numpy as np
from numpy.testing import assert_allclose
from program import ROOT

import forcelink

ALL = ["all", "all"]
EXAMPLES = ROOT / "host/examples"
SW = {"force": "stillinger_weber", "between": ALL, "params": {"file": str(EXAMPLES / "silicon/silicon.sw")}}
TERSOFF = {"force": "tersoff", "between": ALL, "params": {"file": str(EXAMPLES / "silicon/silicon.tersoff")}}
EAM = {"force": "eam", "between": ALL, "params": {"file": str(EXAMPLES / "copper/copper.eam.alloy")}}
FCC = (1 - np.eye(3)) / 2
TENSOR = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]


def silicon(cells=2, **keys):
    """A config's system."""
    return {"lattice": "diamond", "cells": [cells] * 3, "constant": 5.431, "types": [{"name": "Si"}], **keys}


def simulate(system, *interactions, device="cpu", precision="double", units="metal", **options):
    config = {"units": units, "system": system, "interactions": list(interactions)}
    return forcelink.Simulation(config, device=device, precision=precision, threads=1, **options)


def assert_derivatives(simulation, tolerance=1e-6, step=1e-5):
    start, edges = simulation.positions, simulation.box.edges
    forces, virial = simulation.forces(), simulation.observe().virial

    def slope(move, strain):
        energies = []
        for sign in -1, 1:
            deformation = np.eye(3) + sign * step * strain
            simulation.set_box(edges @ deformation)
            simulation.positions = (start + sign * step * move) @ deformation
            energies.append(simulation.observe().potential_energy)
        return (energies[0] - energies[1]) / (2 * step)

    scale = np.linalg.norm(forces) + np.abs(virial).max()
    assert scale > 0
    move = np.random.default_rng(0).normal(size=start.shape)
    assert_allclose(slope(move, np.zeros((3, 3))), (forces * move).sum(), atol=tolerance * scale)
    strains = [np.outer(np.eye(3)[b], np.eye(3)[a]) for a, b in TENSOR]
    assert_allclose([slope(0, strain) for strain in strains], virial, atol=tolerance * scale)
    slope(0, np.zeros((3, 3)))
