"""Edits from Python, and what they do to a run's files."""

import ctypes
import json
import os
import pickle
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest

from forcelink import Box, InputError, Simulation, System


def one_at(position, **arrays):
    return System([1, 1, 1], [position], **arrays)


def test_set_params_leaves_the_others(liquid, device):
    sim = Simulation(liquid, device=device, precision="double")
    before = sim.run(10)
    sim.set_params(0, epsilon=2)
    after = sim.observe()
    assert after.potential_energy == pytest.approx(2 * before.potential_energy, rel=1e-12)
    assert after.kinetic_energy == pytest.approx(before.kinetic_energy, rel=1e-12)
    with pytest.raises(InputError, match="sigam"):
        sim.set_params(0, sigam=1)


def test_a_parameter_that_was_set_outlasts_the_stage(liquid):
    liquid["interactions"][0]["params"]["sigma"] = {"from": 1, "to": 1.001}
    liquid["stages"] = [{"steps": liquid.pop("steps")}] * 2
    sim = Simulation(liquid)
    sim.set_params(0, epsilon=0)
    assert sim.run().potential_energy == 0


def test_arrays_and_groups(device):
    sim = Simulation(
        System([10, 10, 10], [[1, 1, 1], [2.5, 1, 1]], types=["O", "H"], masses=[16, 1]), device=device
    )
    assert sim.add_particles(one_at([1, 3, 1], types=["H"])).tolist() == [3]
    assert sim.add_particles(one_at([11, 1, 5], types=[1])).tolist() == [4]
    assert (sim.masses.tolist(), sim.types.tolist(), sim.images[3].tolist()) == (
        [16, 1, 1, 1],
        [0, 1, 1, 1],
        [1, 0, 0],
    )

    sim.add_bonds([[1, 2], [1, 3]])
    sim.add_interaction("spring", bonds="all", params={"k": 2, "r0": 1})
    assert sim.observe().potential_energy == pytest.approx(0.25 + 1)
    sim.add_bonds((4, 1), type="long")
    sim.remove_bonds([[2, 1]])
    assert sim.observe().potential_energy == pytest.approx(1 + 9)
    sim.remove_particles(3)
    assert sim.ids.tolist() == [1, 2, 4]
    assert sim.state().bonds.members.tolist() == [[2, 0]]

    sim.charges, sim.masses, sim.types = [1, 2, 3], [4, 5, 6], ["H", "Na", "O"]
    state = sim.state()
    assert (state.charges.tolist(), state.masses.tolist()) == ([1, 2, 3], [4, 5, 6])
    assert [state.type_names[k] for k in state.types] == ["H", "Na", "O"]

    sim.box = [10, 10, 12]
    assert sim.observe().potential_energy == pytest.approx(3.8**2)
    sim.set_box(Box([10, 10, 20]), scale=False)
    assert sim.observe().potential_energy == pytest.approx(3.8**2)


def test_a_new_type_needs_its_parameters():
    sim = Simulation(System([9, 9, 9], [[1, 1, 1], [2.2, 1, 1]], types=["A", "B"]))
    per_type = {name: {"epsilon": 1, "sigma": 1} for name in "AB"}
    sim.add_interaction("lj", between=["all", "all"], cutoff=2.5, per_type=per_type, mix="geometric")
    with pytest.raises(InputError, match=r'interactions\[0\].*the type "C" has no value'):
        sim.add_particles(one_at([5, 5, 5], types=["C"]))
    assert (len(sim), sim.type_names) == (2, ["A", "B"])


def test_a_snapshot_undoes_edits_and_can_be_pickled(liquid, device):
    sim = Simulation(liquid, device=device)
    sim.run(10)
    snapshot = pickle.loads(pickle.dumps(sim.snapshot()))
    expected = sim.run(20)
    sim.remove_particles([5, 6])
    sim.box = sim.box.edges * 1.1
    sim.run(5)
    sim.restore(snapshot)
    assert (sim.step, len(sim)) == (10, 256)
    assert sim.run(20) == expected


def evaporating(liquid, folder):
    Path(folder).mkdir(exist_ok=True)
    files = {
        "trajectory": "frames.gsd",
        "checkpoint": "state.ckpt",
        "msd": "msd.csv",
        "rdf": "rdf.csv",
        "log": "log.csv",
    }
    output = {key: {"file": f"{folder}/{name}", "every": 10} for key, name in files.items()}
    return Simulation(liquid | {"output": output | {"report": {"file": f"{folder}/report.html"}}})


def evaporate(sim):
    gone = sim.positions[:1]
    sim.remove_particles(sim.ids[:3])
    sim.add_particles(one_at(gone[0], types=["B"]))


def test_files_follow_the_particles_and_a_resume_repeats_them(liquid):
    whole = evaporating(liquid, "whole")
    whole.run(callback=evaporate, every=15)
    with gsd.hoomd.open("whole/frames.gsd") as frames:
        assert [frame.particles.N for frame in frames] == [256, 256, 254, 254, 252, 250, 250]
        assert frames[-1].particles.typeid.sum() == 3
    assert System.read("whole/frames.gsd", frame=-1).ids[[0, -1]].tolist() == [10, 259]
    msd = np.loadtxt("whole/msd.csv", delimiter=",", skiprows=1)[:, 2]
    assert np.all(np.diff(msd) > 0)
    assert msd[-1] < 3 * 1.2 * 0.24**2  # ballistic; a displacement between two particles would be far more

    evaporating(liquid, "cut").run(40, callback=evaporate, every=15)
    resumed = evaporating(liquid, "cut")
    resumed.resume()
    resumed.run(callback=evaporate, every=15)
    for name in ("frames.gsd", "msd.csv", "rdf.csv", "log.csv"):
        assert Path("cut", name).read_bytes() == Path("whole", name).read_bytes(), name


def test_the_c_api_edits_and_takes_a_callback():
    library = ctypes.CDLL(str(Path(os.environ["FORCELINK"]).parents[1] / "lib/libforcelink.so"))
    library.forcelink_last_error.restype = ctypes.c_char_p
    handle, snapshot, number = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int64()

    def call(name, *arguments):
        plain = [
            each.ctypes
            if isinstance(each, np.ndarray)
            else ctypes.c_int64(each)
            if isinstance(each, int)
            else each
            for each in arguments
        ]
        return getattr(library, f"forcelink_{name}")(*plain)

    def read(name, length):
        values = np.empty(length)
        assert call("get_array", handle, name, values, length) == 0, library.forcelink_last_error()
        return values.tolist()

    config = {
        "system": {"lattice": "sc", "cells": [1, 1, 1], "density": 0.001},
        "interactions": [{"force": "constant_force", "on": "all", "params": {"fx": 1, "fy": 2, "fz": 3}}],
    }
    assert (
        call(
            "create_from_text", json.dumps(config).encode(), b"", b"cpu", b"double", b"", ctypes.byref(handle)
        )
        == 0
    )
    assert call("take_snapshot", handle, ctypes.byref(snapshot)) == 0

    ids = np.zeros(2, np.int64)
    assert (
        call("add_particles", handle, b"B", b"mass x y z", np.array([[2.0, 1, 1, 1], [3, 2, 1, 1]]), 2, ids)
        == 0
    )
    assert call("add_groups", handle, b"bonds", b"1", ids, 1) == 0
    assert call("remove_particles", handle, np.array([1]), 1) == 0
    assert call("set_array", handle, b"charges", np.array([4.0, 5]), 2) == 0
    assert call("set_params", handle, 0, b'{"fx": 0}') == 0
    assert (ids.tolist(), read(b"masses", 2), read(b"charges", 2)) == ([2, 3], [2, 3], [4, 5])
    assert call("set_array", handle, b"types", np.array([0.5, 1]), 2) == 2
    assert call("remove_groups", handle, b"bonds", ids, 1) == 0
    assert call("remove_groups", handle, b"bonds", ids, 1) == 2

    numbers = ctypes.POINTER(ctypes.c_double)

    @ctypes.CFUNCTYPE(
        ctypes.c_int, ctypes.c_void_p, ctypes.c_int64, ctypes.c_double, ctypes.c_int64, *[numbers] * 5
    )
    def pull(_context, _step, _time, count, positions, _box, _energy, forces, _virial):
        for k in range(3 * count):
            forces[k] = -positions[k]
        return 0

    assert call("add_external_force", handle, pull, None, ctypes.c_int(0), ctypes.byref(number)) == 0
    assert read(b"forces", 6) == pytest.approx([-1, 1, 2, -2, 1, 2])
    assert call("remove_external_force", handle, 0) == 0
    assert call("restore", handle, snapshot) == 0
    assert read(b"forces", 3) == [0, 2, 3]
    call("free_snapshot", snapshot)
    call("destroy", handle)


@pytest.mark.parametrize("change", ["parameter", "external force"])
def test_a_restore_under_other_forces_gives_the_snapshots_velocities(liquid, device, change):
    sim = Simulation(liquid, device=device, precision="double")
    sim.run(20)
    before = sim.snapshot()
    if change == "parameter":
        sim.set_params(0, epsilon=5)
    else:
        sim.add_external_force(lambda frame: (0, np.full((len(frame.positions), 3), 100.0)))
    sim.run(5)
    sim.restore(before)
    np.testing.assert_allclose(sim.velocities, before.system.velocities, atol=1e-12)


def test_a_refused_restore_changes_nothing(device):
    sim = Simulation(System([0.08] * 3, [[0.01] * 3, [0.05] * 3]), device=device)
    sim.set_integrator("nve", dt=0.01)
    small = sim.snapshot()
    sim.box = [12, 12, 12]
    sim.add_interaction("gaussian", between=["all", "all"], cutoff=5, params={"epsilon": 1, "sigma": 1})
    sim.run(10)
    with pytest.raises(InputError, match="images"):
        sim.restore(small)
    assert (sim.step, sim.run(1).volume) == (10, pytest.approx(12**3))


def test_a_particle_too_far_out_of_an_open_box_is_refused(device):
    sim = Simulation(System(Box([8, 8, 8], periodic=False), [[1, 1, 1], [3, 1, 1]]), device=device)
    sim.add_interaction("gaussian", between=["all", "all"], cutoff=2, params={"epsilon": 1, "sigma": 1})
    sim.set_integrator("nve", dt=0.01)
    sim.run(2)
    with pytest.raises(InputError, match="limit"):
        sim.add_particles(one_at([1e8, 0, 0]))
    assert (sim.run(1).step, len(sim)) == (3, 2)


def test_a_stage_keeps_its_box_through_edits_and_a_resume(liquid, tmp_path):
    del liquid["steps"]
    liquid["stages"] = [{"steps": 40, "box": {"density": 0.5}}]
    liquid["output"] = {"checkpoint": {"file": str(tmp_path / "run.ckpt")}}
    sim = Simulation(liquid)
    count = len(sim)
    sim.run(10)
    with pytest.raises(InputError, match="follows a ramp"):
        sim.box = 2 * sim.box.edges
    sim.remove_particles(sim.ids[:50])
    sim.run(10)
    del sim
    resumed = Simulation(liquid)
    resumed.resume()
    assert resumed.run().volume == pytest.approx(count / 0.5)


@pytest.mark.parametrize("edit", ["restore", "images", "box"])
def test_the_displacement_begins_again_where_paths_break(edit, tmp_path):
    velocities = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]
    file = tmp_path / "msd.csv"
    sim = Simulation(
        {
            "system": System([10] * 3, [[5, 5, 5]] * 4, velocities=velocities),
            "integrator": {"kind": "nve", "dt": 1},
            "output": {"msd": {"file": str(file), "every": 4}},
        }
    )
    sim.run(8)
    if edit == "restore":
        before = sim.snapshot()
        sim.remove_particles([1, 2, 3])
        sim.run(4)
        sim.restore(before)
    elif edit == "images":
        sim.images = 0 * sim.images
    else:
        sim.set_box([20] * 3, scale=False)
    sim.run(8)
    rows = np.loadtxt(file, delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows[-3:], [[8, 0, 0], [12, 4, 16], [16, 8, 64]], atol=1e-4)


def test_types_that_look_like_numbers_are_still_names():
    sim = Simulation(System([9, 9, 9], [[1, 1, 1], [3, 1, 1]], types=["1", "2"]))
    sim.add_particles(one_at([5, 5, 5], types=["0"]))
    sim.add_particles(one_at([7, 5, 5], types=[1]))
    assert [sim.type_names[number] for number in sim.types] == ["1", "2", "0", "2"]
