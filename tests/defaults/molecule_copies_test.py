"""A box is filled with copies of molecules from files."""

import numpy as np
import pytest
from particle_files import FORMATS, start

from forcelink import Box, Groups, InputError, Simulation, System

ANGLE = np.radians(109.47)
WATER = np.array([[0, 0, 0], [1, 0, 0], [np.cos(ANGLE), np.sin(ANGLE), 0]])
LIQUID = 0.1003  # atoms of water in a cubic angstrom
IONS = [{"name": "Na", "charge": 1}, {"name": "Cl", "charge": -1}]


def water(file="water.data", box=(9, 9, 9), positions=WATER + 4, **fields):
    fields = {"types": ["O", "H", "H"], "charges": [-0.8, 0.4, 0.4]} | fields
    System(box, positions, bonds=[[0, 1], [0, 2]], angles=[[1, 0, 2]], units="real", **fields).write(file)
    return file


def rod(count, spacing=1.0):
    bonds = Groups([[k, k + 1] for k in range(count - 1)], ["backbone"] * (count - 1))
    positions = np.outer(np.arange(count), [spacing, 0, 0])
    System([999] * 3, positions, types=["bead"] * count, charges=[-1] * count, bonds=bonds).write("rod.gsd")
    return "rod.gsd"


def distances(points):
    return np.linalg.norm(points[..., :, None, :] - points[..., None, :, :], axis=-1)


def all_distances(state):
    apart, lengths = state.positions[:, None] - state.positions, np.diag(state.box.edges)
    return np.linalg.norm(apart - lengths * np.round(apart / lengths) * state.box.periodic, axis=-1)


def least_gap(state):
    return all_distances(state)[state.molecules[:, None] != state.molecules].min()


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("count", [217, 300])
def test_water_is_whole_and_apart_at_its_density(extension, count, caplog):
    caplog.set_level("INFO")
    state = start("real", molecules=[{"file": water(f"water.{extension}"), "count": count}], density=LIQUID)
    assert len(state) / np.linalg.det(state.box.edges) == pytest.approx(LIQUID)
    assert "or 1 g/cm^3" in caplog.text
    assert state.molecules.tolist() == np.repeat(np.arange(count) + 1, 3).tolist()
    assert state.charges == pytest.approx([-0.8, 0.4, 0.4] * count)
    assert len(state.bonds.members) == 2 * len(state.angles.members) == (extension != "xyz") * 2 * count
    copies = state.unwrapped_positions().reshape(-1, 3, 3)
    assert np.abs(distances(copies) - distances(WATER)).max() < 1e-6  # the floats of GSD
    assert least_gap(state) >= 2
    assert all_distances(state)[::3, ::3][np.triu_indices(count, 1)].min() > 2.5
    bonds = copies[:, 1] - copies[:, 0]
    assert np.abs(bonds.T @ bonds / count - np.eye(3) / 3).max() < 0.08  # four standard errors


def test_the_seed_decides_all():
    config = {"units": "real", "system": {"molecules": [{"file": water(), "count": 30}], "density": LIQUID}}
    a, b, c = (Simulation(config | {"seed": seed}, device="cpu").state().positions for seed in (1, 1, 2))
    assert (a == b).all()
    assert (a != c).all()


def test_four_site_water_with_ions_runs_rigid_at_its_temperature():
    masses = [16, 1, 1, 0]
    sites = np.array([*WATER, 0.13 * (WATER[1] + WATER[2])]) + 4
    file = water(positions=sites, types=["O", "H", "H", "M"], charges=[0, 0.5, 0.5, -1], masses=masses)
    kinds = [{"file": file, "count": 100}, {"type": "Na", "count": 3}, {"type": "Cl", "count": 3}]
    system = {"molecules": kinds, "lengths": [15, 15, 15], "types": IONS, "replicate": [2, 1, 1]}
    config = {"units": "real", "system": system | {"temperature": 300}, "rigid": ["all"]}
    sim = Simulation(config | {"integrator": {"kind": "nve", "dt": 1}}, device="cpu", precision="double")
    state = sim.state()
    assert state.type_names == ["O", "H", "M", "Na", "Cl"]
    assert len(set(state.molecules)) == 212
    assert (state.charges.sum(), state.charges[400], state.masses[400]) == pytest.approx((0, 1, 22.99), 1e-3)
    assert least_gap(state) >= 2
    assert sim.observe().temperature == pytest.approx(300)
    sim.run(20)
    assert np.allclose(distances(sim.state().unwrapped_positions()[:400].reshape(-1, 4, 3)), distances(sites))


def test_a_polyelectrolyte_longer_than_the_box_meets_neither_its_counterions_nor_itself():
    kinds = [{"type": "ion", "count": 120}, {"file": rod(30), "count": 4}]
    state = start(molecules=kinds, density=0.2, types=[{"name": "ion", "charge": 1}])
    assert state.box.edges[0, 0] < 11
    assert state.charges.sum() == 0
    assert state.bonds.type_names == ["backbone"]
    assert all_distances(state)[np.triu_indices(240, 1)].min() >= 0.9
    assert np.linalg.norm(np.subtract(*state.unwrapped_positions()[[120, 149]])) == pytest.approx(29)


def test_a_solute_takes_the_place_of_solvent():
    kinds = [{"file": water(), "count": 500}, {"file": "rod.gsd", "count": 1}]
    System([99] * 3, np.outer(np.arange(20), [1.2, 0, 0]), types=["C"] * 20, units="real").write("rod.gsd")
    assert least_gap(start("real", molecules=kinds, density=0.098)) >= 2


def test_in_two_dimensions_they_stay_flat_and_clear_of_open_faces():
    kinds = [{"file": rod(3), "count": 40}]
    state = start(molecules=kinds, lengths=[20, 20], dimensions=2, periodic=[True, False])
    assert not state.positions[:, 2].any()
    assert np.abs(state.positions[:, 1] - 10).max() <= 9.1
    assert least_gap(state) >= 0.9


def test_vectors_and_orientations_rotate_with_their_molecule():
    attributes = {"dipole": [[1, 0, 0]] * 2, "orientation": [[1, 0, 0, 0]] * 2, "diameter": [1, 2]}
    System([9, 9, 9], [[1, 1, 1], [2, 1, 1]], attributes=attributes).write("pair.xyz")
    state = start(molecules=[{"file": "pair.xyz", "count": 9}], density=0.01)
    axes = np.diff(state.unwrapped_positions(), axis=0)[::2].T
    w, x, y, z = (state.attributes[f"orientation_{part}"][::2] for part in "wxyz")
    assert np.allclose([state.attributes[f"dipole_{part}"][::2] for part in "xyz"], axes)
    assert np.allclose([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)], axes)
    with pytest.raises(InputError, match=r'molecules\[1\]: it needs the attribute "diameter"'):
        start(molecules=[{"file": "pair.xyz", "count": 9}, {"type": "A", "count": 1}], density=0.01)


def test_a_molecule_across_the_faces_of_its_box_needs_image_flags():
    kinds = [{"file": water(), "count": 2}]
    water(box=Box([9, 9, 9], origin=[4, 0, 0]))  # which wraps one atom, and gives it a flag
    assert np.allclose(
        distances(start("real", molecules=kinds, density=0.01).unwrapped_positions()[:3]), distances(WATER)
    )
    water(positions=WATER % 9)
    with pytest.raises(InputError, match=r"molecules\[0\]: its particles 1 and 3 .* image flags"):
        start("real", molecules=kinds, density=0.01)


def test_one_name_for_two_kinds_of_atom_is_refused():
    System([9, 9, 9], [[1, 1, 1]], types=["1"], masses=[23], units="real").write("ion.data")
    kinds = [
        {"file": water(types=["1", "2", "2"], masses=[16, 1, 1]), "count": 9},
        {"file": "ion.data", "count": 1},
    ]
    with pytest.raises(InputError, match=r'molecules\[1\]: its type "1" has the mass 23, .* 16'):
        start("real", molecules=kinds, density=0.01)


@pytest.mark.parametrize(
    ("entry", "keys", "message"),
    [
        ({}, {"density": 1}, "system.molecules: they are too dense"),
        ({}, {"density": 0.2}, r"system.molecules\[0\]: there was room for only \d+ of the 100"),
        ({}, {"min_distance": -1}, "system.min_distance: must be"),
        ({}, {"dimensions": 2}, r"system.molecules\[0\]: in two dimensions"),
        ({}, {"types": [{"name": "N", "mass": 1}]}, "there is no such type"),
        ({"count": 0}, {}, "system.molecules: there must be at least 1"),
        ({"count": 1e9}, {}, "too many particles|memory"),
        ({"file": "none.data"}, {}, r"system.molecules\[0\].file: .*none.data"),
        ({"type": "O"}, {}, r"system.molecules\[0\]: expected exactly one of the keys"),
        ({"frame": 3}, {}, r"system.molecules\[0\].frame: there is no frame 3"),
    ],
)
def test_a_bad_request_is_refused_with_its_place(entry, keys, message):
    with pytest.raises(InputError, match=message):
        start("real", molecules=[{"file": water(), "count": 100} | entry], **{"density": LIQUID} | keys)


def test_one_number_for_unlike_bonds_is_refused():
    System([9] * 3, [[0, 0, 0], [1.1, 0, 0]], types=["N", "N"], bonds=[[0, 1]], units="real").write(
        "nitrogen.data"
    )
    kinds = [{"file": file, "count": 2} for file in (water(), "nitrogen.data")]
    with pytest.raises(
        InputError, match=r"molecules\[1\]: its bond type 1 joins N-N, and in an earlier molecule H-O"
    ):
        Simulation({"units": "real", "system": {"molecules": kinds, "density": 0.01}})
