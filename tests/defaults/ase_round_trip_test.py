"""A system that goes to ASE and back, as Atoms or in a file, is unchanged."""

import ase.io
import ase.units
import numpy as np
import pytest
from particle_files import pair
from pytest import approx

from forcelink import Box, InputError, Simulation, System


def through_our_file(system):
    system.write("ours.xyz")
    return System.from_ase(ase.io.read("ours.xyz"))


def through_ases_file(system):
    system.to_ase().write("theirs.xyz")
    return System.read("theirs.xyz", system.units)


def through_both_files(system):
    system.write("ours.xyz")
    ase.io.read("ours.xyz").write("theirs.xyz")
    return System.read("theirs.xyz", system.units)


def through_ase_twice(system):
    system.to_ase().write("theirs.xyz")
    return System.from_ase(ase.io.read("theirs.xyz"))


def through_atoms(system):
    return System.from_ase(system.to_ase())


@pytest.mark.parametrize(
    "route", [through_atoms, through_our_file, through_ases_file, through_both_files, through_ase_twice]
)
@pytest.mark.parametrize(("units", "dimensions"), [("lj", 2), ("metal", 3), ("real", 3)])
def test_a_system_comes_back_from_ase(route, units, dimensions, caplog):
    flat = np.array([1, 1, dimensions - 2])
    system = System(
        Box([7, 8, 9][:dimensions], origin=[-1, -2, 0]),
        flat * [[1, 2, 3], [2, 3, 4], [3, 4, 5], [4, 5, 6]],
        velocities=flat * np.arange(12).reshape(4, 3) / 8,
        images=flat * [[0, 0, 0], [2, -1, 1], [0, 0, 0], [-3, 0, 0]],
        types=["tail", "head", "Cu", "1"],
        type_names=["head", "unused", "tail", "1", "Cu"],
        elements=["", "", "", "Ni", ""],
        masses=[1, 2, 3, 4],
        charges=[1, -1, 0, 0],
        ids=[2, 3, 5, 8],
        molecules=[1, 1, 2, 2],
        attributes={"age": [4, 3, 2, 1]},
        units=units,
    )
    back = Simulation(route(system), precision="double", device="cpu").state()
    for name in ("type_names", "elements", "units"):
        assert getattr(back, name) == getattr(system, name)
    for name in ("positions", "velocities", "images", "types", "masses", "charges", "ids", "molecules"):
        # ASE writes 8 decimals, and its constants are from 2014.
        assert getattr(back, name) == approx(getattr(system, name), abs=1e-6), name
    assert (back.box.dimensions, back.box.origin[1], list(back.attributes)) == (dimensions, -2, ["age"])
    assert "left out" not in caplog.text and "not read" not in caplog.text


def test_ase_does_not_change_the_units():
    with pytest.raises(InputError, match="the atoms are in 'lj', and are not converted to 'metal'"):
        System.from_ase(pair().to_ase(), "metal")
