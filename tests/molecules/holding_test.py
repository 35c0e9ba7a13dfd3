"""Constraints and rigid bodies, against mechanics and the statistics of ideal gases."""

from dataclasses import replace

import numpy as np
import pytest
from molecules import ALL, HALF, MOLECULES, VEE, Molecule, copies_of, held, lengths
from numpy.testing import assert_allclose, assert_array_equal

import forcelink

BATH = {"dt": 0.004, "temperature": 1.5}
INTEGRATORS = {
    "nve": {"dt": 0.004},
    "langevin": BATH | {"damping": 0.3},
    "brownian": BATH | {"damping": 0.05},
    "nvt": BATH | {"tau": 0.1},
    "npt": BATH | {"tau": 0.1, "pressure": {"xy": 0.5, "z": 0.1}, "tau_p": 2},
    "fire": {"dt": 0.002, "force_tolerance": 1e-9},
}
SOFT = {"energy_formula": "(1 - r/1.5)^3", "between": ALL, "cutoff": 1.5}
each_molecule = pytest.mark.parametrize("name", MOLECULES)


def liquid(name, device, precision="double", side=3):
    simulation = held(
        MOLECULES[name], copies_of(MOLECULES[name], side, 2.2), device=device, precision=precision
    )
    simulation.add_interaction(**SOFT)
    return simulation


@pytest.mark.parametrize("name", ["water", "chain", "with_site", "lump"])
@pytest.mark.parametrize("kind", INTEGRATORS)
def test_every_integrator_keeps_the_distances_and_resumes_exactly(device, name, kind):
    simulation, other = (liquid(name, device, "mixed") for _ in range(2))
    start = lengths(MOLECULES[name], simulation)
    for each in simulation, other:
        each.set_integrator(kind, **INTEGRATORS[kind])
    simulation.run(37)
    other.restore(simulation.snapshot())
    simulation.run(60, callback=lambda each: each.observe(), every=7)  # which must change nothing
    other.run(60)
    assert_array_equal(other.positions, simulation.positions)
    assert_array_equal(other.velocities, simulation.velocities)
    assert_allclose(lengths(MOLECULES[name], simulation), start, rtol=1e-7)


@each_molecule
def test_energy_is_conserved_to_second_order_and_momentum_exactly(device, name):
    errors = []
    for dt in 0.004, 0.002:
        simulation = liquid(name, device)
        simulation.set_integrator("nve", dt=dt)
        momentum, energies = simulation.masses @ simulation.velocities, [simulation.observe().total_energy]
        energies += [simulation.run(round(0.04 / dt)).total_energy for _ in range(10)]
        errors.append(np.std(energies))
        assert_allclose(simulation.masses @ simulation.velocities, momentum, atol=1e-8)
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)


@each_molecule
def test_the_temperature_counts_the_freedoms_that_are_left(device, name):
    simulation = held(MOLECULES[name], copies_of(MOLECULES[name], 2, 8), device=device)
    simulation.set_integrator("langevin", **INTEGRATORS["langevin"])
    now = simulation.observe()
    assert 2 * now.kinetic_energy / now.temperature == pytest.approx(8 * MOLECULES[name].freedoms)


@pytest.mark.parametrize("name", ["water", "ring", "rod", "with_site"])
@pytest.mark.parametrize("kind", ["langevin", "brownian"])
def test_an_ideal_gas_has_the_pressure_of_its_molecules(device, name, kind):
    simulation = held(MOLECULES[name], copies_of(MOLECULES[name], 5, 3), device=device)
    simulation.set_integrator(kind, **INTEGRATORS[kind])
    simulation.run(600)
    samples = [simulation.run(60) for _ in range(60)]
    # Four standard errors. A ring's virial depends on its shape, which changes slowly when overdamped.
    assert np.mean([now.temperature for now in samples]) == pytest.approx(1.5, rel=0.035)
    pv = np.mean([now.pressure * now.volume for now in samples])
    assert pv == pytest.approx(125 * 1.5, rel=0.11 if (name, kind) == ("ring", "brownian") else 0.05)


@pytest.mark.parametrize("name", ["water", "heavy_water", "with_site"])
def test_the_barostat_gives_an_ideal_gas_the_volume_of_its_molecules(device, name):
    simulation = held(MOLECULES[name], copies_of(MOLECULES[name], 3, 3), device=device)
    start = lengths(MOLECULES[name], simulation)
    simulation.set_integrator("npt", dt=0.01, temperature=1.5, tau=0.2, pressure=0.05, tau_p=1)
    masses, rng, volumes = simulation.masses, np.random.default_rng(0), []
    for _ in range(1220):
        # With no collisions, only new velocities share the heat between moving and turning.
        drawn = (
            rng.normal(size=(len(masses), 3)) * np.sqrt(1.5 / np.where(masses > 0, masses, np.inf))[:, None]
        )
        simulation.velocities = drawn - np.average(drawn, 0, masses)
        volumes.append(simulation.run(50).volume)
    volumes = np.array(volumes[20:])
    # The volume has a gamma distribution of shape N + 1.
    assert volumes.mean() == pytest.approx(28 * 1.5 / 0.05, rel=0.07)  # four standard errors
    assert volumes.std() / volumes.mean() == pytest.approx(28**-0.5, rel=0.3)
    assert_allclose(lengths(MOLECULES[name], simulation), start, rtol=1e-7)


def test_settle_shake_and_a_body_give_one_trajectory(device):
    water = MOLECULES["water"]
    almost = replace(water, masses=[4, 1, 1 + 1e-12])  # which SETTLE does not take
    ends = []
    for molecule in water, almost, replace(water, constraints=[]):
        simulation = held(molecule, copies_of(molecule, 3, 1.5), device=device, precision="double")
        simulation.set_exclusions("1-2", "1-3")
        simulation.add_interaction(**SOFT)
        simulation.set_integrator("nve", dt=0.01)
        ends.append((simulation.run(100).pressure_tensor, simulation.state().unwrapped_positions()))
    for pressure, positions in ends[1:]:
        assert_allclose(pressure, ends[0][0], atol=1e-7)
        assert_allclose(positions - positions[0], ends[0][1] - ends[0][1][0], atol=1e-7)


def test_a_free_body_keeps_its_energy_and_its_angular_momentum(device):
    lump = MOLECULES["lump"]
    simulation = held(lump, copies_of(lump, 1, 9), device=device, precision="double")
    simulation.set_integrator("nve", dt=0.2)

    def invariants():
        state = simulation.state()
        offsets = state.unwrapped_positions() - np.average(state.unwrapped_positions(), 0, state.masses)
        return [*state.masses @ np.cross(offsets, state.velocities), simulation.observe().kinetic_energy]

    start = invariants()
    simulation.run(2000)
    assert_allclose(invariants(), start, rtol=1e-8)


def test_a_force_on_a_massless_site_moves_and_turns_its_body(device):
    molecule = Molecule([[-1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 3, 0]], [1, 1, 2, 0], 6)
    system = forcelink.System(
        box=forcelink.Box([20] * 3),
        positions=np.add(molecule.points, 9),
        masses=molecule.masses,
        molecules=[1] * 4,
    )
    simulation = held(molecule, system, device=device, precision="double")
    simulation.add_set("site", ids=[4])
    simulation.add_interaction(energy_formula="-2*x", on="site")
    simulation.set_integrator("nve", dt=1e-4)
    simulation.run(10)
    # The mass is 4 and the moment 3, and the site is 2.5 from the centre.
    assert simulation.velocities[3, 0] == pytest.approx(1e-3 * 2 * (1 / 4 + 2.5**2 / 3), rel=1e-6)


def test_a_pendulum_on_a_frozen_pivot_has_its_period(device):
    system = forcelink.System(
        box=forcelink.Box([5, 5]),
        positions=[[2, 3, 0], [2 + 0.5 * np.sin(0.01), 3 - 0.5 * np.cos(0.01), 0]],
        bonds=forcelink.Groups([[0, 1]]),
    )
    simulation = forcelink.Simulation(system, device=device, precision="double")
    simulation.add_set("pivot", ids=[1])
    simulation.set_constraints(*HALF)
    simulation.add_interaction(energy_formula="2*y", on="all")
    simulation.set_integrator("nve", dt=np.pi / 2000, frozen=["pivot"])
    now = simulation.run(500)  # a quarter of the period
    assert_allclose(simulation.positions[:, :2], [[2, 3], [2, 2.5]], atol=1e-6)
    assert now.temperature == pytest.approx(2 * now.kinetic_energy)  # it has one degree of freedom


@pytest.mark.parametrize("name", ["water", "heavy_water", "with_site"])
def test_fire_converges_although_the_held_forces_remain(device, name):
    molecule = MOLECULES[name]
    simulation = held(molecule, copies_of(molecule, 1, 9), device=device, precision="double")
    simulation.add_interaction(
        energy_formula="sin(2*pi*x/9)^2 + 2*sin(2*pi*y/9)^2 + 4*sin(2*pi*z/9)^2", on="all"
    )
    simulation.set_integrator("fire", dt=0.02, force_tolerance=1e-6)
    simulation.run(20000)
    assert simulation.converged
    assert_allclose(simulation.forces().sum(0), 0, atol=1e-5)
    assert np.abs(simulation.forces()).max() > 0.1


@pytest.mark.parametrize("name", ["chain", "lump"])
def test_a_new_box_leaves_the_shapes_alone(device, name):
    simulation = liquid(name, device)
    start = lengths(MOLECULES[name], simulation)
    simulation.set_integrator("nve", dt=0.002)
    simulation.run(10)
    simulation.box = simulation.box.edges * [1.1, 0.95, 1]
    simulation.run(10)
    assert_allclose(lengths(MOLECULES[name], simulation), start, rtol=1e-9)


def test_a_config_starts_at_its_temperature_and_compresses_bodies_whole(device):
    molecule = MOLECULES["with_site"]
    copies_of(molecule, 3, 2.2).write("start.xyz")
    config = {
        "system": {"file": "start.xyz", "temperature": 0.8},
        "rigid": ["all"],
        "interactions": [SOFT],
        "stages": [
            {"integrator": {"kind": "nve", "dt": 0.004}, "steps": 300, "box": {"lengths": [5, 6, 5.5]}}
        ],
    }
    simulation = forcelink.Simulation(config, device=device)
    start = lengths(molecule, simulation)
    assert simulation.observe().temperature == pytest.approx(0.8, rel=1e-6)
    assert simulation.run().volume == pytest.approx(165)
    assert_allclose(lengths(molecule, simulation), start, rtol=1e-10)


def test_removing_and_adding_molecules(device):
    water = MOLECULES["water"]
    simulation = liquid("water", device)
    simulation.set_integrator("nvt", **INTEGRATORS["nvt"])
    simulation.run(20)
    simulation.remove_particles([4, 5, 6])
    simulation.add_particles(copies_of(water, 1, 6.6, seed=3))
    simulation.run(20)
    assert_allclose(lengths(water, simulation), [[0.5, 0.5, (2 / 3) ** 0.5]] * 27, rtol=1e-10)


@pytest.mark.parametrize("name", ["water", "ring", "rod", "lump"])
def test_what_cannot_be_held_stops_the_run_and_is_named(device, name):
    molecule = MOLECULES[name]
    size = len(molecule.masses)
    system = copies_of(molecule, 2, 20)
    system.velocities[size : 2 * size] *= 3000
    simulation = held(molecule, system, device=device)
    simulation.set_integrator("nve", dt=0.01)
    start = simulation.positions
    with pytest.raises(
        forcelink.SimulationError, match=f"step 0: .* particles {size + 1}, {size + 2}, .* dt too large"
    ):
        simulation.run(5)
    assert_allclose(simulation.positions, start, atol=1e-12)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ([{"bonds": "2", "length": 1}], r'constraints\[0\].bonds: there is no type "2"'),
        ([{"bonds": "1", "length": 0}], r"constraints\[0\].length"),
        ([{"bonds": "1", "length": 30}], "spans half the box"),
        ([{"bonds": "1", "angle": 1}], 'does not go with "bonds"'),
        ([{"angles": "1", "angle": 1}], "two bonds must be held too, and that of particles 1 and 2 is not"),
        ([*HALF, {"angles": "1", "angle": 109.47}], r"constraints\[1\].angle: .* radians"),
        ([*HALF, {"bonds": "1", "length": 0.6}], "particles 1 and 2 would be held at both 0.5 and 0.6"),
    ],
)
def test_bad_constraints_are_refused_and_change_nothing(constraints, message):
    simulation = forcelink.Simulation(copies_of(MOLECULES["water"], 2, 3), device="cpu")
    start = simulation.velocities
    with pytest.raises(forcelink.InputError, match=message):
        simulation.set_constraints(*constraints)
    assert_array_equal(simulation.velocities, start)


@pytest.mark.parametrize(
    ("points", "masses", "molecule", "message"),
    [
        (VEE, [1, 1, 1], 0, "particle 1 has no molecule id"),
        (VEE, [0, 0, 0], 7, 'molecule 7 of "all": none of its members has a mass'),
        (VEE, [1, 0, 0], 1, "all its mass is at one point"),
        (VEE, [1, 1, 0], 1, "its mass lies on a line"),
        ([[0, 0, 0], [2, 2, 0], [4, 4, 0], [6, 6, 0]], [1] * 4, 1, "further than half the box"),
    ],
)
def test_bad_bodies_are_refused(points, masses, molecule, message):
    system = forcelink.System(
        box=forcelink.Box([7] * 3), positions=points, masses=masses, molecules=[molecule] * len(masses)
    )
    with pytest.raises(forcelink.InputError, match=message):
        forcelink.Simulation(system, device="cpu").set_rigid("all")


def test_a_large_body_does_not_act_on_itself():
    points = np.indices((8, 8, 8)).reshape(3, -1).T + 1.0
    system = forcelink.System(forcelink.Box(np.eye(3) * 20), [*points, [0, 1, 1]], molecules=[1] * 512 + [2])
    simulation = forcelink.Simulation(system, device="cpu", precision="double")
    simulation.set_rigid("all")
    simulation.add_interaction(**SOFT)
    assert simulation.observe().potential_energy == pytest.approx((1 / 3) ** 3 + 2 * (1 - 2**0.5 / 1.5) ** 3)


def test_a_massless_particle_needs_a_body():
    simulation = forcelink.Simulation(copies_of(MOLECULES["with_site"], 1, 5), device="cpu")
    with pytest.raises(
        forcelink.InputError, match="particle 4: its mass must be positive, unless it is in a rigid body"
    ):
        simulation.observe()


@pytest.mark.parametrize(
    ("name", "spacing", "period"), [("water", 1.07, 200), ("heavy_water", 1.07, 200), ("lump", 1.5, 80)]
)
def test_a_quick_piston_stays_stable(device, name, spacing, period):
    """It starts near its mean volume, which so thin a gas would take thousands of steps to reach."""
    simulation = held(MOLECULES[name], copies_of(MOLECULES[name], 3, spacing), device=device)
    simulation.add_interaction(energy_formula="(1 - r/0.4)^3", between=ALL, cutoff=0.4)
    simulation.set_integrator("npt", dt=0.002, temperature=0.1, tau=0.1, pressure=0.1, tau_p=0.2)
    simulation.run(2000)
    rows = [simulation.run(period) for _ in range(200)]
    assert np.mean([row.temperature for row in rows]) == pytest.approx(0.1, rel=0.1)
    assert np.mean([row.pressure for row in rows]) == pytest.approx(0.1, rel=0.3)


@pytest.mark.parametrize("name", ["water", "with_site"])
def test_the_particles_temperatures_count_the_freedoms_that_are_left(device, name):
    simulation = liquid(name, device)
    simulation.set_integrator("langevin", **INTEGRATORS["langevin"])
    assert simulation.run(10).temperature == pytest.approx(simulation.measure(mean="temperature"))


def test_a_line_with_rounded_coordinates_is_a_line(device):
    line = Molecule([[-1.16, 0, 0], [0, 0, 0], [1.16, 0, 0]], [16, 12, 16], 5)
    system = copies_of(line, 3, 4)
    simulation = held(line, replace(system, positions=system.positions.round(2)), device=device)
    simulation.set_integrator("langevin", **INTEGRATORS["langevin"])
    end = simulation.run(500)
    assert 2 * end.kinetic_energy / end.temperature == pytest.approx(27 * 5)


def test_redundant_constraints_need_agree_only_to_six_digits(device):
    methane = replace(MOLECULES["methane"], constraints=[*HALF, {"angles": "all", "angle": 1.910633}])
    simulation = held(methane, copies_of(methane, 2, 3), device=device, precision="double")
    simulation.set_integrator("nve", dt=0.004)
    assert simulation.observe().total_energy == pytest.approx(simulation.run(500).total_energy, rel=1e-3)


def dimer(y=1, **arrays):
    return forcelink.System(forcelink.Box([10] * 3), [[8.5, y, 1], [11.5, y, 1]], molecules=[1, 1], **arrays)


def test_an_added_body_is_not_welded_to_an_old_one():
    simulation = forcelink.Simulation({"system": dimer(), "rigid": ["all"]}, device="cpu")
    simulation.add_particles(dimer(2))
    assert_array_equal(simulation.state().molecules, [1, 1, 2, 2])


def test_what_would_deform_a_body_is_refused():
    def start(**keys):
        return forcelink.Simulation(
            {"system": dimer(bonds=[[0, 1]] if "constraints" in keys else None), "rigid": ["all"], **keys},
            device="cpu",
        )

    with pytest.raises(forcelink.InputError, match="torn apart"):
        start().set_box([12] * 3, scale=False)
    with pytest.raises(forcelink.InputError, match="keeps them at 3"):
        start(constraints=[{"bonds": "all", "length": 2}]).forces()
    with pytest.raises(forcelink.InputError, match="would deform"):
        start(
            stages=[
                {"steps": 5, "box": {"scale": 0.9}, "integrator": {"kind": "nve", "dt": 1, "frozen": ["all"]}}
            ]
        ).run()


def test_a_box_that_shrinks_round_a_charged_body_stops_in_time(device):
    points = [[0, 0, 0], [1.4, 0, 0], [2.8, 0, 0]]
    config = {
        "system": forcelink.System(forcelink.Box([8] * 3), points, molecules=[1] * 3, charges=[1, 0, -1]),
        "rigid": ["all"],
        "interactions": [{"force": "coulomb", "between": ALL, "cutoff": 2, "long_range": {}}],
        "stages": [{"steps": 100, "box": {"lengths": [5] * 3}, "integrator": {"kind": "nve", "dt": 1e-4}}],
    }
    with pytest.raises(forcelink.SimulationError, match="cannot leave their pair out"):
        forcelink.Simulation(config, device=device).run()
