"""The neighbour lists of external forces, and the derivatives by separation that they may return."""

import runpy

import numpy as np
import pytest
from crystals import ALL, EXAMPLES, FCC, simulate
from numpy.testing import assert_allclose, assert_array_equal

import forcelink
from forcelink import BySeparation

BOXES = {
    "usual": (forcelink.Box([9, 8, 7]), 200),
    "tiny": (forcelink.Box(FCC * 1.7), 2),
    "slab": (forcelink.Box([[2, 0, 0], [1, 7, 0], [0, 0, 3]], periodic=[True, True, False]), 30),
    "empty": (forcelink.Box([99] * 3), 2),
}


def gas(name):
    box, count = BOXES[name]
    rng = np.random.default_rng(0)
    return forcelink.System(
        box, rng.uniform(0, 1, (count, 3)) @ box.edges, types=np.resize(["A", "B"], count)
    )


def soft(frame):
    apart = np.asarray(frame.separations)
    gaps = 4 - (apart**2).sum(1)
    return (gaps**2).sum() / 2, BySeparation(-2 * gaps[:, None] * apart)


@pytest.mark.parametrize("name", BOXES)
def test_the_list_is_that_of_ase(device, name):
    neighbor_list = pytest.importorskip("ase.neighborlist").primitive_neighbor_list
    frames = []
    simulation = simulate(gas(name), device=device, units="lj")
    simulation.add_external_force(lambda frame: frames.append(frame) or soft(frame), cutoff=2)
    simulation.forces()
    frame = frames[-1]
    (i, j), shifts, positions = np.asarray(frame.pairs), np.asarray(frame.shifts), np.asarray(frame.positions)
    expected = neighbor_list("ijS", frame.box.periodic, frame.box.edges, positions, 2.0)
    assert sorted(np.column_stack([i, j, shifts]).tolist()) == sorted(np.column_stack(expected).tolist())
    assert all(np.diff(i) >= 0)
    assert_allclose(frame.separations, positions[j] + shifts @ frame.box.edges - positions[i], atol=1e-12)


@pytest.mark.parametrize("name", BOXES)
def test_derivatives_by_separation_do_as_a_pair_force_does(device, name):
    inside = simulate(
        gas(name), {"energy_formula": "(4 - r^2)^2", "between": ALL, "cutoff": 2}, device=device, units="lj"
    )
    outside, again = (simulate(gas(name), device=device, units="lj") for _ in range(2))
    for each in outside, again:
        each.add_external_force(soft, cutoff=2, conserves_momentum=True)
    ends = []
    for each in inside, outside, again:
        each.set_integrator("nve", dt=0.002)
        ends.append(each.run(50))
    assert_allclose(outside.forces(), inside.forces(), atol=1e-8)
    assert_allclose(ends[1].virial, ends[0].virial, atol=1e-7)
    assert_array_equal(again.positions, outside.positions)


def test_a_frame_follows_the_types(device):
    seen = []
    simulation = simulate(gas("tiny"), device=device, units="lj")
    simulation.add_external_force(
        lambda frame: seen.append([frame.type_names[k] for k in frame.types]) or soft(frame), cutoff=2
    )
    simulation.forces()
    simulation.types = ["C", "A"]
    simulation.forces()
    assert (seen[0], seen[-1]) == (["A", "B"], ["C", "A"])


@pytest.mark.parametrize(
    ("result", "cutoff", "message"),
    [
        ((0, BySeparation(np.zeros((1, 3)))), 2, "shape"),
        ((0, BySeparation(np.zeros((0, 3)))), None, "no cutoff"),
        ((0, BySeparation(np.zeros((0, 3))), np.zeros(6)), 2, "gives a virial"),
    ],
)
def test_a_wrong_result_is_refused(result, cutoff, message):
    simulation = simulate(gas("empty"), units="lj")
    simulation.add_external_force(lambda _: result, cutoff=cutoff)
    with pytest.raises(forcelink.SimulationError, match=message):
        simulation.forces()


def test_the_example_learns_tersoffs_forces(device):
    pytest.importorskip("torch")
    found = runpy.run_path(str(EXAMPLES / "python/learned_potential.py"))["study"](device)
    print(found)
    assert found["force_error"] < 0.1
    assert abs(found["drift"]) < 1e-4
    assert found["energy_error"] < 0.01
