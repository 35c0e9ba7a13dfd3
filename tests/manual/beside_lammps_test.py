"""Runs of the kinds in LAMMPS's example folders, from inputs of our own, step for step beside LAMMPS."""

import re

import numpy as np
import pytest
from lammps_runs import lmp
from numpy.testing import assert_allclose
from program import ROOT

import forcelink

ALL = ["all", "all"]
LJ = {"force": "lj", "between": ALL, "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
LMP_LJ = "pair_style lj/cut 2.5\npair_coeff * * 1 1\n"
SHEET = {"lattice": "hex", "cells": [12, 6], "constant": 1.12, "temperature": 0.05, "periodic": [True, False]}
LIQUID = {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1}


def made(system, **keys):
    state = forcelink.Simulation({"system": system, **keys}, device="cpu").state()
    state.type_names = ["1"]  # an older LAMMPS has no labels
    return state


def in_lammps(system, commands, header="", columns="xu yu zu"):
    system.write("start.data")
    lmp(f"""
        units {system.units}\ndimension {system.box.dimensions}\n{header}\nread_data start.data
        neigh_modify delay 0 every 1 check yes\n{commands}
        write_dump all custom end.dump id type mass {columns} modify format float %.17g
    """)
    return forcelink.System.read("end.dump", system.units)


def assert_same_path(device, system, config, commands, header="", steps=300, dt=0.004, tolerance=1e-8):
    theirs = in_lammps(system, f"{commands}\ntimestep {dt}\nrun {steps}", header)
    config = {"system": system, "integrator": {"kind": "nve", "dt": dt}} | config
    ours = forcelink.Simulation(config, device=device, precision="double")
    ours.run(steps)
    assert np.abs(theirs.positions - system.unwrapped_positions()).max() > 0.1
    assert_allclose(ours.state().unwrapped_positions(), theirs.positions, atol=tolerance)


def gripped(system, axis, depth):
    """Gives the two faces along an axis the types 2 and 3."""
    height = system.positions[:, axis]
    system.types = (height < height.min() + depth) + 2 * (height > height.max() - depth)
    system.type_names = ["1", "2", "3"]
    return system


def grips(velocity):
    keys = {"movements": [{"on": "2", "velocity": [0, 0, 0]}, {"on": "3", "velocity": velocity}]}
    return keys, (
        "group free type 1\ngroup grip type 3\nfix 1 free nve\n"
        f"fix 2 grip move linear {' '.join(map(str, velocity))} units box\n"
    )


def test_crack(device):
    whole = forcelink.Simulation({"system": SHEET}, device="cpu")
    x, y, _ = whole.positions.T
    whole.remove_particles((x < 4) & (abs(y - y.mean()) < 0.6))
    keys, commands = grips([0, 0.6, 0])
    config = keys | {"interactions": [LJ]}
    assert_same_path(device, gripped(whole.state(), 1, 1.2), config, LMP_LJ + commands, "boundary p s p")


def test_indent(device):
    sheet = made(SHEET)
    top = sheet.positions[:, 1].max() + 4
    wall = {"sphere": {"center": [6, top, 0], "radius": 2, "side": "outside"}, "velocity": [0, -1, 0]}
    indenter = {"energy_formula": "300*(2 - r)^3/3", "on": "all", "cutoff": 2, "wall": wall}
    commands = (
        f"variable y equal {top}-step*dt\nfix 1 all nve\nfix 2 all indent 300 sphere 6 v_y 0 4 units box"
    )
    assert_same_path(device, sheet, {"interactions": [LJ, indenter]}, LMP_LJ + commands, "boundary p s p")


def test_shear_of_a_metal(device):
    file = ROOT / "host/examples/copper/copper.eam.alloy"
    crystal = {"lattice": "fcc", "cells": [4, 4, 4], "constant": 3.61, "temperature": 300}
    crystal |= {"types": [{"name": "Cu"}], "periodic": [True, False, True]}
    keys, commands = grips([1.5, 0, 0])
    eam = {"force": "eam", "between": ALL, "params": {"file": file, "elements": "Cu Cu Cu"}}
    commands += f"pair_style eam/alloy\npair_coeff * * {file} Cu Cu Cu"
    system = gripped(made(crystal, units="metal"), 1, 2)
    # The two interpolate the tables differently.
    assert_same_path(
        device, system, keys | {"interactions": [eam]}, commands, "boundary p s p", 200, 0.002, 1e-4
    )


def test_reflecting_walls(device):
    gas = made(LIQUID | {"periodic": [True, True, False], "temperature": 3})
    planes = [([0, 0, 0], [0, 0, 1]), (gas.box.edges[2], [0, 0, -1])]
    walls = [{"on": "all", "wall": {"plane": {"point": at, "normal": normal}}} for at, normal in planes]
    commands = LMP_LJ + "fix 1 all nve\nfix 2 all wall/reflect zlo EDGE zhi EDGE"
    assert_same_path(
        device, gas, {"interactions": [LJ], "reflecting_walls": walls}, commands, "boundary p p f"
    )


def test_rigid_bodies(device):
    liquid = made(LIQUID)
    liquid.molecules = np.arange(len(liquid)) // 4 + 1  # each cell's tetrahedron
    commands = LMP_LJ + "neigh_modify exclude molecule/intra all\nfix 1 all rigid/nve molecule"
    # Their integrators differ at the second order of the step.
    config = {"interactions": [LJ], "rigid": ["all"]}
    assert_same_path(device, liquid, config, commands, "atom_style bond", 400, 0.001, 2e-4)


def test_axilrod_teller(device):
    text = re.search(r"```cpp\n(.*?)```", (ROOT / "docs/many_body.md").read_text(), re.DOTALL)[1]
    triplets = {"source_text": text, "between": ALL, "params": {"nu": 0.072, "reach": 2}}
    commands = (
        "pair_style hybrid/overlay lj/cut 2.5 atm 2 2\npair_coeff * * lj/cut 1 1\n"
        "pair_coeff * * atm * 0.072\nfix 1 all nve"
    )
    assert_same_path(device, made(LIQUID), {"interactions": [LJ, triplets]}, commands, steps=100)


def test_sllod(device):
    liquid = made(LIQUID)
    flowing = made(LIQUID)
    flowing.velocities[:, 0] += 0.5 * flowing.positions[:, 1]
    # With no thermostat, SLLOD at a steady rate is Newton's motion among sliding images.
    commands = "change_box all triclinic\nfix 1 all nve\nfix 2 all deform 1 xy erate 0.5 remap v\n"
    theirs = in_lammps(flowing, LMP_LJ + commands + "timestep 0.001\nrun 400", columns="x y z")
    config = {"system": liquid, "interactions": [LJ], "integrator": {"kind": "nve", "dt": 0.001}}
    ours = forcelink.Simulation(config | {"shear_rate": 0.5}, device=device, precision="double")
    ours.run(400)
    assert_allclose(ours.box.edges, theirs.box.edges, atol=1e-9)
    # Their flow is 0 at the box's corner, and ours at its middle.
    offsets = (ours.positions - theirs.positions) @ np.linalg.inv(theirs.box.edges)
    offsets -= offsets[0]
    assert np.abs(offsets - np.rint(offsets)).max() < 1e-3


def test_steinhardt(device):
    crystal = made(LIQUID | {"jitter": 0.15})
    commands = "compute q all orientorder/atom degrees 2 4 6 nnn NULL cutoff 1.5\nvariable q atom c_q[2]\n"
    commands += "dump 1 all custom 1 all.dump id v_q\nrun 0"
    theirs = in_lammps(crystal, LMP_LJ + commands, columns="x y z c_q[2]")
    ours = forcelink.Simulation(crystal, device=device)
    ours.add_quantity("q6", plugin="steinhardt", cutoff=1.5, params={"l": 6})
    assert ours.per_particle("q6") == pytest.approx(theirs.attributes["c_q_2"], abs=1e-8)
