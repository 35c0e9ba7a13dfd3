"""What drives a run, where it meets edits, flips of the box and the ends of stages."""

from pathlib import Path

import numpy as np
import pytest
from driven import GLASS, GRAVITY, WCA, fluid, loose, simulate, write_stl
from numpy.testing import assert_allclose

import forcelink

FAR_SOURCE = {"type": "A", "region": {"min": [-90, -90, 50], "max": [90, 90, 90]}, "min_distance": 0.1}
RENAMING = [{"on": "all", "rate": 5, "become": {"A": "B", "B": "A"}}]


def test_sources_and_divisions_go_on_as_the_box_flips(device):
    halves = {"distance": 0.5, "scale": {"mass": 0.5}}
    source = {
        "type": "B",
        "region": {"min": [0] * 3, "max": [4] * 3},
        "rate": 250,
        "every": 1,
        "min_distance": 0.01,
    }
    events = [{"on": "A", "rate": "10*(mass > 0.2)", "divide": halves}]
    simulation = simulate(fluid(4), device=device, shear_rate=10, sources=[source], events=events)
    simulation.run(70)
    assert simulation.masses[simulation.members("A")].sum() == 64 and simulation.members("B").sum() == 70


def test_an_inserted_molecule_has_the_masses_and_charges_of_its_types():
    Path("pair.xyz").write_text("2\n\nO 0 0 0\nH 1 0 0\n")
    types = [{"name": "O", "mass": 18, "charge": -0.8}, {"name": "H", "mass": 2, "charge": 0.8}]
    start = {"molecules": [{"file": "pair.xyz", "count": 2}], "types": types, "lengths": [20] * 3}
    source = {"file": "pair.xyz", "region": {"min": [0] * 3, "max": [20] * 3}, "rate": 2.5, "min_distance": 1}
    for system in start, simulate(start).state():
        simulation = simulate(system, sources=[source])
        simulation.run(100)
        assert list(simulation.masses) == [18, 2] * 3 and list(simulation.charges) == [-0.8, 0.8] * 3


def test_single_particles_for_a_rigid_set_are_refused_at_once():
    system = loose([[0, 0, 0], [1, 0, 0]], molecules=[1, 1])
    with pytest.raises(forcelink.InputError, match=r"sources\[0\].*rigid set"):
        simulate(system, rigid=["A"], sources=[FAR_SOURCE | {"rate": 1}])


@pytest.mark.parametrize(
    "keys",
    [
        {"sources": [FAR_SOURCE | {"rate": 250, "every": 1}]},
        {"integrator": {"kind": "brownian", "dt": 0.002, "temperature": 1, "damping": 1}},
        {"integrator": {"kind": "fire", "dt": 0.01, "force_tolerance": 1e-3}},
    ],
)
def test_nothing_goes_through_a_mesh_unseen(keys, device):
    mesh = write_stl("sheet.stl", [[[-99, -99, 0], [99, -99, 0], [0, 99, 0]]])
    wall = {"energy_formula": "0.2*(1 - r)^2", "cutoff": 1, "on": "all", "wall": {"mesh": mesh}}
    simulation = simulate(loose([[0, 1, 1.2]], velocities=[[0, 0, -5]]), wall, GRAVITY, device=device, **keys)
    with pytest.raises(forcelink.SimulationError, match="wall"):
        simulation.run(5000)
    assert simulation.step > 5


def test_events_leave_the_drift_out_of_the_displacement(device):
    system = simulate(fluid(3)).state()
    system.velocities = np.ones((27, 3))
    output = {"msd": {"file": "msd.csv", "every": 20}}
    simulation = simulate(system, device=device, events=RENAMING, output=output)
    simulation.run(100)
    assert simulation.results("msd")["msd_all"].max() < 1e-12


def test_events_do_not_cool_a_thermostat(device):
    bath = {"kind": "langevin", "temperature": 1, "damping": 0.01}
    simulation = simulate(fluid(8), device=device, events=RENAMING, thermostats=[bath])
    assert simulation.record(300, "temperature", every=3)["temperature"].mean() == pytest.approx(1, abs=0.015)


def test_nothing_leaves_the_corners_of_a_box_with_no_slip(device):
    simulation = simulate(
        loose(np.random.default_rng(0).random((2000, 3)) * 2),
        device=device,
        integrator={"kind": "brownian", "dt": 0.01, "temperature": 1, "damping": 1},
        reflecting_walls=[{"no_slip": True, "wall": {"box": {"min": [0] * 3, "max": [2] * 3}}}],
    )
    for _ in range(100):
        simulation.run(1)
        assert np.abs(simulation.positions - 1).max() < 1 + 1e-9


def test_no_division_goes_through_a_wall(device):
    simulation = simulate(
        loose(np.random.default_rng(0).random((50, 3)) * [9, 9, 0.1]),
        device=device,
        events=[{"on": "all", "when": 1, "every": 10, "divide": {"distance": 0.3}}],
        reflecting_walls=[{"wall": {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}}],
    )
    simulation.run(1)
    assert len(simulation) == 100 and simulation.positions[:, 2].min() >= 0


@pytest.mark.parametrize("shape", ["mesh", "plane"])
def test_nor_through_one_with_a_force_on_a_set_of_ids(shape, device):
    shapes = {
        "mesh": write_stl("sheet.stl", [[[-99, -99, 0], [99, -99, 0], [0, 99, 0]]]),
        "plane": {"point": [0, 0, 0], "normal": [0, 0, 1]},
    }
    wall = {shape: shapes[shape], "displacement": [0, 0, 2]}
    simulation = simulate(
        loose(np.random.default_rng(0).random((50, 3)) * [9, 9, 0.1] + [0, 0, 2.01]),
        {"energy_formula": "(1 - r)^2", "cutoff": 1, "on": "cells", "wall": wall},
        device=device,
        dt=1e-5,
        sets={"cells": {"ids": range(1, 51)}},
        events=[{"on": "all", "when": 1, "every": 10, "divide": {"distance": 0.3}}],
    )
    simulation.run(1)
    assert len(simulation) == 100 and simulation.positions[:, 2].min() > 2


def test_the_centre_of_a_moving_set_starts_with_its_stage(device):
    screw = {"on": "all", "velocity": [1, 0, 0], "rotation": {"rate": np.pi, "center": [1, 0, 0]}}
    stages = [{"steps": 500}, {"steps": 250, "movements": [screw]}]
    simulation = simulate(loose([[0, 0, 0], [2, 0, 0]]), device=device, stages=stages)
    simulation.run()
    assert_allclose(simulation.positions, [[3, 0, 0], [1, 0, 0]], atol=1e-9)


@pytest.mark.parametrize(
    "keys", [{"shear_strain": "t"}, {"stages": [{"steps": 0}, {"steps": 1, "shear_rate": 1}]}]
)
def test_a_flow_is_never_added_twice(keys):
    flowing = simulate(fluid(), WCA, shear_rate=1).state()
    assert simulate(flowing, WCA, **keys).run(1).temperature == pytest.approx(1, abs=0.02)


def test_the_contacts_of_a_small_cell_outlast_a_flip(device):
    def stresses(copies):
        cells = 1.5 * np.array(list(np.ndindex(copies, copies, copies)))
        positions = (cells[:, None] + [[0.1, 0.2, 0.3], [0.9, 0.95, 1]]).reshape(-1, 3)
        sizes = {"diameter": np.tile([1.35, 1.3], copies**3)}
        grains = {"force": "hertz_mindlin", "between": ["all", "all"], "params": GLASS | {"young": 100}}
        system = forcelink.System([1.5 * copies] * 3, positions, attributes=sizes)
        simulation = simulate(system, grains, device=device, dt=0.002, shear_rate=0.5)
        return simulation.record(700, "pressure_xy", every=20)["pressure_xy"]

    assert_allclose(stresses(1), stresses(3), atol=1e-5)


def test_stl_files_with_their_writers_quirks():
    corners = [[0, 0, 0], [9, 0, 0], [0, 9, 0]]
    write_stl("padded.stl", [corners])
    Path("padded.stl").write_bytes(Path("padded.stl").read_bytes() + b"\0\0")
    vertices = "".join(f"vertex {x:e} {y:E} {z}\n" for x, y, z in corners)
    Path("spaced.stl").write_text(
        f"solid\ncolor 1 0 0\nfacet normal 0 0 1\nouter loop\n{vertices}end loop\nend facet\nend solid\n\x1a"
    )
    for file in "padded.stl", "spaced.stl":
        wall = {"energy_formula": "r", "cutoff": 1, "on": "all", "wall": {"mesh": {"file": file}}}
        assert simulate(loose([[1, 1, 0.25]]), wall).observe().potential_energy == pytest.approx(0.25)


def test_driving_that_is_refused_changes_nothing():
    simulation = simulate(fluid(), WCA, stages=[{"steps": 10}, {"steps": 10}])
    with pytest.raises(forcelink.InputError, match="nothing"):
        simulation.set_driving(events=[{"on": "nothing", "rate": 1, "become": {"A": "B"}}])
    assert simulation.type_names == ["A"]
    simulation.run(10)
    with pytest.raises(forcelink.InputError, match="stage is over"):
        simulation.set_driving(shear_rate=1)


def test_no_output_replaces_the_file_of_a_later_source():
    Path("pair.xyz").write_text("2\n\nA 0 0 0\nA 1 0 0\n")
    simulation = simulate(fluid(), WCA, steps=2, output={"final": {"file": "pair.xyz"}})
    region = {"min": [0, 0, 0], "max": [5, 5, 5]}
    simulation.set_driving(sources=[{"file": "pair.xyz", "region": region, "rate": 1, "min_distance": 0.5}])
    with pytest.raises(forcelink.InputError, match="molecule's file"):
        simulation.run(overwrite=True)
