"""The particles as NumPy arrays, DLPack arrays, files and ASE's Atoms."""

import dataclasses
import gc

import ase.io
import numpy as np
import pytest
from ase.build import bulk, molecule
from ase.constraints import FixBondLength
from pytest import approx

from forcelink import Box, Groups, InputError, Simulation, System


def assert_same(a, b):
    if isinstance(a, System | Box | Groups):
        a, b = dataclasses.asdict(a), dataclasses.asdict(b)
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_same(a[key], b[key])
    else:
        assert a == (approx(b, abs=1e-12) if isinstance(a, np.ndarray) else b)


def everything(**more):
    return System(
        Box([[5, 0, 0], [1, 6, 0], [0, 2, 7]], origin=[-1, 0, 1], periodic=[True, True, False]),
        np.asfortranarray([[0.5, 1, 2], [1, 2, 3], [2, 3, 4]], np.float32),
        velocities=np.arange(18).reshape(3, 6)[:, ::2],
        ids=[2, 5, 2**40],
        masses=[1, 2, 2],
        charges=[1, -0.5, -0.5],
        types=["b", "Cu", "Cu"],
        type_names=["Cu"],
        images=[[0, 0, 0], [-2, 1, 0], [0, 0, 0]],
        molecules=[1, 1, 2],
        attributes={"age": [3, 2, 1], "dipole": np.eye(3)},
        **more,
    )


def test_every_field_goes_in_and_comes_back():
    system = everything(bonds=Groups([[0, 1], [1, 2]], ["s", "t"]), angles=Groups([[0, 1, 2]], [0], ["bend"]))
    assert list(system.types) == [1, 0, 0]
    assert list(system.attributes) == ["age", "dipole_x", "dipole_y", "dipole_z"]
    assert list(system.unwrapped_positions()[1]) == [-8, 8, 3]
    state = Simulation(system, precision="double").state()
    for empty in ("dihedrals", "impropers"):
        assert len(getattr(state, empty).members) == len(getattr(system, empty).members) == 0
        setattr(state, empty, getattr(system, empty))
    assert_same(state, system)


def test_a_misspelt_field_cannot_be_assigned():
    with pytest.raises(AttributeError, match="velocity"):
        everything().velocity = np.zeros((3, 3))


def test_masked_values_are_refused():
    hidden = np.ma.masked_equal([[1.0, 2, 3], [3, 2, 9]], 9)
    physics = Simulation(System([5, 5, 5], np.ma.masked_array(hidden.data)))
    for place, use in [
        ("positions", lambda: System([5, 5, 5], hidden)),
        ("positions", lambda: System([5, 5, 5], list(hidden))),
        ("positions", lambda: System([5, 5], hidden[:, 1:])),
        ("types", lambda: System([5, 5, 5], hidden.data, types=np.ma.masked_equal(["a", "b"], "b"))),
        ("origin", lambda: Box([5, 5, 5], origin=hidden[1])),
        ("velocities", lambda: setattr(physics, "velocities", hidden)),
        ("age", lambda: physics.set_attributes(age=hidden[:, 2])),
        ("region.max", lambda: physics.add_set("low", region={"max": hidden[1]})),
    ]:
        with pytest.raises(InputError, match=f"{place}: some values are masked"):
            use()


def test_a_file_reads_back():
    system = System([4, 5, 6], [[1, 2, 3], [3, 2, 1]], bonds=[[0, 1]])
    system.charges = [0.25, -0.25]
    system.write("two.data")
    read = System.read("two.data")
    assert np.array_equal(read.positions, system.positions)
    assert (list(read.charges), read.bonds.members.tolist()) == ([0.25, -0.25], [[0, 1]])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"types": [0, -1]}, "types: expected whole numbers that fit uint32, found -1"),
        ({"ids": [1, 2.5]}, "ids: expected whole numbers that fit int64, found 2.5"),
        ({"masses": [1j, 1]}, "masses: expected real numbers"),
        ({"masses": [1]}, "there are 1 masses for 2 particles"),
        ({"bonds": [[0, 1, 1]]}, r"bonds: expected the shape \(N, 2\), found \(1, 3\)"),
        ({"bonds": [[0, 2]]}, "there is no particle at index 2"),
        ({"units": "cgs"}, "units: 'cgs' is not one of"),
    ],
)
def test_a_bad_array_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        Simulation(System([4, 4, 4], [[0, 0, 0], [1, 1, 1]], **fields))


def test_positions_that_are_written_back_keep_their_images():
    physics = Simulation(everything(), precision="double")
    physics.positions = physics.positions + [5, 0, 0]
    assert physics.state().unwrapped_positions() == approx(everything().unwrapped_positions() + [5, 0, 0])


def test_types_with_no_names_are_called_by_their_numbers():
    assert System([4, 4, 4], np.eye(3), types=np.array([0, 1, 1], object)).type_names == ["0", "1"]


def test_writing_into_a_copy_is_an_error(liquid):
    physics = Simulation(liquid)
    with pytest.raises(ValueError, match="read-only"):
        physics.positions[0] = 0
    physics.set_attributes(age=np.arange(len(physics)))
    assert physics.state().attributes["age"][7] == 7


@pytest.mark.parametrize("lattice", [{}, {"lattice": "hex", "cells": [8, 8]}])
@pytest.mark.parametrize("consumer", ["numpy", "cupy", "torch"])
def test_dlpack_gives_the_state_where_it_is(liquid, device, consumer, lattice):
    if (consumer == "numpy") != (device == "cpu"):
        pytest.skip(f"{consumer} is tested on the other device")
    library = pytest.importorskip(consumer)
    liquid["system"] |= lattice
    physics = Simulation(liquid, device=device)
    physics.run(30)
    expected = physics.positions, physics.velocities, physics.forces()
    state = physics.state_on_device()
    assert state.positions.__dlpack_device__() == ({"cpu": 1, "gpu": 2}[device], 0)
    arrays = [library.from_dlpack(array) for array in vars(state).values()]
    # They are a copy, which outlives all that it came from.
    physics.run(30)
    physics.forces()
    del physics, state
    gc.collect()
    for array, values in zip(arrays, expected, strict=True):
        assert (array * 1).tolist() == values.tolist()
    assert expected[0][:, 2].any() == (not lattice)


@pytest.mark.parametrize(("units", "in_ev"), [("metal", 1), ("real", 0.0433641)])
def test_ase_agrees_on_kinetic_energy(units, in_ev):
    atoms = bulk("NaCl", "rocksalt", a=5.6) * 2
    atoms.set_momenta(np.random.default_rng(1).normal(size=(len(atoms), 3)))
    system = System.from_ase(atoms, units)
    assert system.type_names == ["Na", "Cl"]
    physics = Simulation(system, precision="double")
    # ASE's constants are older than the SI's.
    assert physics.observe().kinetic_energy * in_ev == approx(atoms.get_kinetic_energy(), rel=1e-6)
    back = physics.state().to_ase()
    assert list(back.symbols) == list(atoms.symbols)
    for name in ("get_positions", "get_momenta", "get_masses"):
        assert getattr(back, name)() == approx(getattr(atoms, name)(), abs=1e-12)
    assert back.cell[:] == approx(atoms.cell[:])


def test_a_system_survives_a_trip_through_ase():
    system = Simulation(everything(), precision="double").state()
    assert_same(Simulation(System.from_ase(system.to_ase()), precision="double").state(), system)


def test_the_order_of_types_survives_files_that_ase_reads_or_writes(tmp_path):
    file = tmp_path / "pair.xyz"
    system = Simulation(System.from_ase(bulk("CoO", "rocksalt", a=4.3))).state()
    system = dataclasses.replace(system, types=[1, 0])
    system.write(file)
    assert System.from_ase(ase.io.read(file)).type_names == ["Co", "O"]
    ase.io.write(file, system.to_ase())
    assert System.read(file, "metal").type_names == ["Co", "O"]
    dataclasses.replace(system, type_names=["1"], types=[0, 0]).write(file)
    assert len(System.from_ase(ase.io.read(file)).type_names) == 1


def test_ases_other_arrays_come_back_or_are_named(caplog):
    atoms = bulk("Cu") * (2, 1, 1)
    atoms.set_initial_magnetic_moments([[0, 0, 2], [0, 1, 0]])
    atoms.set_tags([3, 4])
    for name, values in {"type": [1, 1], "id": [5, 5], "stress": np.ones((2, 6))}.items():
        atoms.new_array(name, np.array(values))
    back = System.from_ase(atoms).to_ase()
    assert back.get_initial_magnetic_moments().tolist() == [[0, 0, 2], [0, 1, 0]]
    assert back.get_tags().dtype == int
    assert "'stress' cannot be an attribute" in caplog.text and "numbered anew" in caplog.text


def test_a_molecule_with_no_cell_is_open_and_constraints_are_refused():
    water = molecule("H2O")
    state = Simulation(System.from_ase(water)).state()
    assert state.box.periodic == (False, False, False)
    assert state.positions == approx(water.positions)
    water.set_constraint(FixBondLength(0, 1))
    with pytest.raises(InputError, match="constraints"):
        System.from_ase(water)
