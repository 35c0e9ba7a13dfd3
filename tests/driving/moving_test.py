"""Sets whose motion is prescribed, and walls that reflect."""

import ase.io
import numpy as np
import pytest
from ase.build import bulk
from ase.constraints import FixAtoms, FixCartesian
from driven import ALL, WCA, assert_resumes_exactly, fluid, loose, simulate
from numpy.testing import assert_allclose

import forcelink

BATH = {"kind": "langevin", "dt": 0.004, "temperature": 1, "damping": 0.2}
SLAB = {"slab": {"region": {"max": [None, 1.5, None]}}}


def test_a_set_follows_its_formulas_through_the_faces(device):
    movement = {
        "on": "all",
        "displacement": ["t^2", 0, "sin(t)"],
        "rotation": {"angle": "3*t", "center": [1, 2, 0]},
    }
    simulation = simulate(fluid(3), WCA, device=device, integrator=BATH, movements=[movement])
    arms = (simulation.positions[:, :2] - [1, 2]) @ [1, 1j]
    heights = simulation.positions[:, 2]
    assert_allclose(
        simulation.velocities, np.column_stack([-3 * arms.imag, 3 * arms.real, 1 + 0 * heights]), atol=1e-12
    )
    simulation.set_force(0, energy_formula="0*r")  # its images pass through each other
    assert simulation.run(500).temperature == 0
    end, arms = simulation.state(), arms * np.exp(6j)
    assert_allclose(
        end.unwrapped_positions(),
        np.column_stack([arms.real + 5, arms.imag + 2, heights + np.sin(2)]),
        atol=1e-9,
    )
    assert_allclose(end.velocities[:, :2], np.column_stack([4 - 3 * arms.imag, 3 * arms.real]), atol=1e-9)


def test_others_see_its_velocity(device):
    drag = {"force_formula": "-2*dv", "between": ALL, "cutoff": 5}
    simulation = simulate(
        loose([[0, 0, 0], [1, 0, 0]]),
        drag,
        device=device,
        dt=0.001,
        sets={"pusher": {"ids": [1]}},
        movements=[{"on": "pusher", "velocity": [0.5, 0, 0]}],
    )
    simulation.run(1000)
    assert simulation.velocities[1, 0] == pytest.approx(0.5 * (1 - np.exp(-2)), rel=2e-3)


@pytest.mark.parametrize("bath", [BATH, {"kind": "nvt", "dt": 0.004, "temperature": 1, "tau": 0.1}])
def test_the_axes_that_are_left_free_have_the_temperature(device, bath):
    simulation = simulate(
        fluid(),
        WCA,
        device=device,
        integrator=bath,
        sets=SLAB,
        movements=[{"on": "slab", "velocity": [0.8, 0, None]}],
    )
    members, start, rows = simulation.members("slab"), simulation.positions, []
    simulation.run(2500, callback=lambda each: rows.append(each.observe().temperature), every=10)
    moved = (simulation.state().unwrapped_positions() - start)[members]
    assert_allclose(moved[:, :2], [[8, 0]] * members.sum(), atol=1e-9)
    assert moved[:, 2].std() > 0.05
    assert np.mean(rows[50:]) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("constraint", [FixAtoms([1]), FixCartesian(1, [False, False, True])])
def test_ases_fixed_atoms_stay(device, constraint):
    atoms = bulk("Cu", cubic=True)
    atoms.set_constraint(constraint)
    atoms.write("in.xyz")
    fixed = np.zeros((4, 3), bool)
    fixed[1] = getattr(constraint, "mask", True)
    bath = BATH | {"temperature": 300}
    for system in {"file": "in.xyz", "temperature": 300}, forcelink.System.from_ase(atoms):
        simulation = simulate(
            system, device=device, units="metal", integrator=bath, output={"final": {"file": "out.xyz"}}
        )
        start = simulation.positions
        simulation.run(20, overwrite=True)
        assert ((np.abs(simulation.positions - start) < 1e-12) == fixed).all()
        assert (simulation.velocities[fixed] == 0).all()
        for back in simulation.state().to_ase(), ase.io.read("out.xyz"):
            back.set_momenta(np.ones((4, 3)))
            assert ((back.get_momenta() == 0) == fixed).all()


CAGES = [
    {"box": {"min": [-1, -1, -1], "max": [5, 5, 5]}},
    {"sphere": {"center": [2, 2, 2], "radius": 4}},
]


@pytest.mark.parametrize("no_slip", [False, True])
@pytest.mark.parametrize("cage", CAGES)
def test_a_gas_fills_a_cage_evenly_and_keeps_its_energy(device, cage, no_slip):
    system = loose(
        np.random.default_rng(1).uniform(0, 4, (2000, 3)),
        velocities=np.random.default_rng(2).normal(size=(2000, 3)),
    )
    simulation = simulate(
        system, device=device, dt=0.05, reflecting_walls=[{"wall": cage, "no_slip": no_slip}]
    )
    start = simulation.observe()
    assert simulation.run(600).kinetic_energy == pytest.approx(start.kinetic_energy, rel=1e-12)
    offsets = simulation.positions - 2
    sizes = np.abs(offsets).max(1) / 3 if "box" in cage else np.linalg.norm(offsets, axis=1) / 4
    assert sizes.max() <= 1
    if "box" in cage and not no_slip:  # elsewhere each path keeps to a part of the cage
        assert (sizes**3).mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("no_slip", "velocity"), [(False, [1, 0, 3]), (True, [3, 0, 3])])
def test_a_piston_returns_a_particle_faster(device, no_slip, velocity):
    wall = {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}, "velocity": [2, 0, 1]}
    simulation = simulate(
        loose([[0, 0, 1.01]], velocities=[[1, 0, -1]]),
        device=device,
        dt=0.1,
        reflecting_walls=[{"wall": wall, "no_slip": no_slip}],
    )
    simulation.run(10)
    assert_allclose(simulation.velocities[0], velocity)
    assert_allclose(simulation.positions[0], [0.505, 0, 0.505] + 0.495 * np.array(velocity))


def test_they_resume_exactly(device):
    walls = [
        {
            "wall": {
                "plane": {"point": [0, 0, z], "normal": [0, 0, 3 - z]},
                "displacement": [0, 0, "0.2*sin(5*t)"],
            }
        }
        for z in (0, 6.8)
    ]
    config = {
        "system": fluid(periodic=[True, True, False]),
        "interactions": [WCA],
        "integrator": BATH,
        "sets": SLAB,
        "reflecting_walls": walls,
        "stages": [
            {"steps": 50},
            {"steps": 250, "movements": [{"on": "slab", "displacement": ["sin(t)", None, None]}]},
        ],
    }
    assert_resumes_exactly(config, device, 123)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"movements": [{"on": "all", "displacement": ["x", 0, 0]}]},
            r"movements\[0\].displacement\[0\].*time t",
        ),
        ({"movements": [{"on": "all", "rotation": {"rate": 1}}]}, "center"),
        ({"movements": [{"on": "all", "velocity": [1, 0, 0]}] * 2}, "earlier movement"),
        ({"movements": [{"on": "all", "displacement": ["1/t", 0, 0]}]}, "not finite at t = 0"),
        ({"reflecting_walls": [{"wall": {"sphere": {"center": [0, 0, 0], "radius": 1}}}]}, "is behind it"),
        (
            {"reflecting_walls": [{"wall": {"cone": {"from": [0, 0, 0], "to": [0, 0, 1], "radii": [1, 2]}}}]},
            "no back",
        ),
        ({"rigid": ["all"], "movements": [{"on": "all", "velocity": [1, 0, 0]}]}, "rigid body"),
    ],
)
def test_a_bad_one_is_refused(keys, message):
    with pytest.raises(forcelink.InputError, match=message):
        simulate(loose([[0, 0, 0], [2, 0, 0]], molecules=[1, 1]), **keys).run(1)
