"""Long-range sums, tails and bonded weights, against sums that are made here in other ways."""

import math
from dataclasses import replace

import numpy as np
import pytest
from molecules import ALL, MOLECULES, copies_of, held
from numpy.testing import assert_allclose, assert_array_equal

import forcelink

TILTED = np.array([[7, 0, 0], [1.5, 6.5, 0], [-2, 1, 8]])
erfc = np.vectorize(math.erfc)


def gas(count=80, edges=TILTED, periodic=(True,) * 3, net=0):
    """No two are very close."""
    rng = np.random.default_rng(count)
    side = math.ceil(count ** (1 / 3))
    sites = rng.permutation(np.indices((side,) * 3).reshape(3, -1).T)[:count]
    charges = rng.normal(size=count)
    return forcelink.System(
        box=forcelink.Box(edges, periodic=periodic),
        positions=(sites + rng.uniform(0.2, 0.8, sites.shape)) / side @ edges,
        charges=charges - charges.mean() + net / count,
        masses=rng.uniform(1, 2, count),
        types=np.arange(count) % 2,
        type_names=["A", "B"],
    )


def summed(system, force="coulomb", accuracy=1e-8, device="cpu", precision="double", dispatch=None, **keys):
    simulation = forcelink.Simulation(
        system, device=device, precision=precision, dispatch=dispatch, threads=1
    )
    simulation.add_interaction(
        force, **{"between": ALL, "cutoff": 2.8, "long_range": {"accuracy": accuracy}} | keys
    )
    return simulation


def whole_numbers(reach):
    return np.indices((2 * reach + 1,) * 3).reshape(3, -1).T - reach


def image_sum(system, weights, law, reach):
    """Each particle's energy, force and virial xy, where law(r) gives the energy and the force."""
    d = system.positions[:, None, None] - system.positions[:, None] + whole_numbers(reach) @ system.box.edges
    r = np.linalg.norm(d, axis=3)
    energy, force = law(np.where(r > 0, r, 1)) * np.outer(weights, weights)[..., None] * (r > 0)
    forces = (force / np.where(r > 0, r, 1))[..., None] * d
    return energy.sum((1, 2)) / 2, forces.sum((1, 2)), (forces[..., 0] * d[..., 1]).sum((1, 2)) / 2


def ewald(system, q, alpha=0.8):
    """The same for Coulomb's law."""

    def screened(r):
        return np.array(
            [
                erfc(alpha * r) / r,
                erfc(alpha * r) / r**2 + 2 * alpha / np.pi**0.5 * np.exp(-((alpha * r) ** 2)) / r,
            ]
        )

    energies, forces, virials = image_sum(system, q, screened, 1)
    volume = abs(np.linalg.det(system.box.edges))
    k = whole_numbers(11) @ np.linalg.inv(system.box.edges).T * 2 * np.pi
    k = k[k.any(1)]
    squared = (k**2).sum(1)
    waves = q[:, None] * np.exp(1j * system.positions @ k.T)
    terms = waves * waves.sum(0).conj() * 4 * np.pi / volume * np.exp(-squared / (4 * alpha**2)) / squared
    energies += (
        terms.real.sum(1) / 2 - alpha / np.pi**0.5 * q**2 - np.pi * q * q.sum() / (2 * volume * alpha**2)
    )
    virials -= terms.real @ (k[:, 0] * k[:, 1] * (1 / squared + 1 / (4 * alpha**2)))
    return energies, forces + terms.imag @ k, virials


def expect(simulation, truth, tolerance):
    energies, forces, virials = truth
    assert_allclose(simulation.forces(), forces, atol=tolerance)
    assert_allclose(simulation.per_particle("energy"), energies, atol=tolerance)
    assert_allclose(simulation.per_particle("virial_xy"), virials, atol=tolerance)
    assert simulation.observe().virial[3] == pytest.approx(virials.sum(), abs=10 * tolerance)
    assert simulation.energies()[0] == pytest.approx(energies.sum(), abs=10 * tolerance)


@pytest.mark.parametrize("dispatch", ["fused", "table"])
def test_each_particle_has_its_share_of_ewalds_sum(device, dispatch):
    system = gas(net=3)
    expect(summed(system, device=device, dispatch=dispatch), ewald(system, system.charges), 2e-7)


@pytest.mark.parametrize(
    ("precision", "accuracy"),
    [("mixed", 1e-2), ("mixed", 1e-3), ("mixed", 1e-5), ("double", 1e-7), ("double", 1e-9)],
)
def test_the_error_is_within_the_accuracy_and_check_measures_it(device, precision, accuracy):
    system = gas(200)
    simulation = summed(system, accuracy=accuracy, device=device, precision=precision)
    unit = np.mean(system.charges**2) * (200 / np.linalg.det(TILTED)) ** (2 / 3)
    error = np.sqrt(np.sum((simulation.forces() - ewald(system, system.charges, 0.85)[1]) ** 2) / 200) / unit
    assert accuracy / 10 < error < accuracy
    (finding,) = (each for each in simulation.check() if each.test == "accuracy")
    assert finding.verdict == "passed"
    assert float(finding.detail.split()[2].rstrip(",")) == pytest.approx(error, rel=0.1)


def test_screened_charges_match_a_sum_over_images(device):
    system = gas(30, net=5)
    truth = image_sum(
        system, system.charges, lambda r: 2 * np.exp(-r / 2) * np.array([1 / r, 1 / r**2 + 0.5 / r]), 6
    )
    expect(summed(system, "debye", device=device, params={"prefactor": 2, "kappa": 0.5}), truth, 1e-6)


def test_dispersion_by_type_matches_a_sum_over_images(device):
    system, reach = gas(30), 7
    weights = np.where(system.types == 0, 1.0, 2.0)
    energies, forces, virials = image_sum(
        system, weights, lambda r: np.array([-(r**-6), -6 * r**-7]) * (r < 40), reach
    )
    energies -= weights * weights.sum() / np.linalg.det(TILTED) * 2 * np.pi / 3 / 40**3
    simulation = summed(
        system, "dispersion", device=device, mix="geometric", per_type={"A": {"c6": 1}, "B": {"c6": 4}}
    )
    expect(simulation, (energies, forces, virials), 2e-7)


def test_a_plugin_makes_periodic_gravity(device):
    source = """#include <forcelink/plugin.hpp>
        using namespace forcelink;
        struct Newton {
          real g;
          template <class T> __device__ T energy(T r, Masses m) const { return -g * m.i * m.j / r; }
          Weight weight() const { return {"mass"}; }
          double short_range(double r, double alpha) const { return -g * erfc(alpha * r) / r; }
          double spectrum(double k, double alpha) const {
            return -4 * M_PI * g * exp(-k * k / (4 * alpha * alpha)) / (k * k); }
        };
        FORCELINK_PAIR_POTENTIAL(newton, Newton, g);"""
    system = gas(40)
    truth = [-0.5 * part for part in ewald(system, system.masses)]
    simulation = summed(system, None, device=device, source_text=source, params={"g": 0.5})
    expect(simulation, truth, 1e-6)
    assert [each.test for each in simulation.check() if each.verdict == "failed"] == []
    with pytest.raises(forcelink.InputError, match="do not add up to the same law"):
        summed(system, None, source_text=source.replace("-4 * M_PI", "-M_PI"), params={"g": 1}).observe()


def test_two_meshes_and_a_subset_add_up(device):
    system = gas(40)
    both = summed(system, device=device, between=["A", "A"])
    both.add_interaction(
        "coulomb", between=ALL, cutoff=2, long_range={"accuracy": 1e-7}, params={"dielectric": 2}
    )
    some, all_of_them = ewald(system, system.charges * (system.types == 0)), ewald(system, system.charges)
    assert_allclose(both.energies(), [some[0].sum(), all_of_them[0].sum() / 2], atol=1e-5)
    assert_allclose(both.forces(), some[1] + all_of_them[1] / 2, atol=1e-6)


@pytest.mark.parametrize("periodic", [(True, True, True), (True, False, True)])
def test_the_virial_is_the_slope_of_the_energy(device, periodic):
    system = gas(periodic=periodic, net=2 * all(periodic))
    simulation = summed(system, accuracy=1e-8, device=device)
    virial = simulation.observe().virial
    for axis in range(3):
        energies = []
        for strain in 5e-4, -5e-4:
            simulation.box = replace(system.box, edges=TILTED * np.exp(strain * np.eye(3)[axis]))
            energies.append(simulation.observe().potential_energy)
        assert virial[axis] == pytest.approx((energies[1] - energies[0]) / 1e-3, abs=1e-3)


def test_a_flat_lattice_has_its_madelung_constant(device):
    x, y = np.indices((6, 8)).reshape(2, -1)
    system = forcelink.System(
        box=forcelink.Box([6, 8]), positions=np.transpose([x, y, 0 * x]), charges=(-1.0) ** (x + y)
    )
    assert summed(system, device=device).energies()[0] == pytest.approx(-24 * 1.6155426267128, rel=1e-8)


def test_a_slab_follows_charges_that_leave_it_and_resumes_exactly(device):
    system = forcelink.System(
        box=forcelink.Box([6, 6, 4], periodic=[True, True, False]),
        positions=[[1, 2, 1], [3, 3, 3]],
        velocities=[[0, 0, -6], [0, 0, 6]],
        charges=[1, -1],
    )
    simulation, other = (summed(system, accuracy=1e-5, device=device) for _ in range(2))
    for each in simulation, other:
        each.set_integrator("nve", dt=0.02)
    start = simulation.observe().total_energy
    simulation.run(77)
    other.restore(simulation.snapshot())
    assert simulation.run(100).total_energy == pytest.approx(start, abs=1e-3)
    other.run(100)
    assert_array_equal(other.positions, simulation.positions)
    assert np.ptp(simulation.positions[:, 2]) > 40
    assert simulation.forces()[0, 2] == pytest.approx(2 * np.pi / 36, rel=1e-5)  # as between two sheets


def salt(device, threads=1):
    x, y, z = np.indices((6, 6, 6)).reshape(3, -1)
    system = forcelink.System(
        box=forcelink.Box([7] * 3),
        positions=np.transpose([x, y, z]) * 7 / 6,
        velocities=np.random.default_rng(0).normal(size=(216, 3)),
        charges=3 * (-1.0) ** (x + y + z),
    )
    simulation = forcelink.Simulation(system, device=device, threads=threads)
    simulation.add_interaction("coulomb", between=ALL, cutoff=2.2, long_range={})
    simulation.add_interaction("lj", between=ALL, cutoff=2.2, shift=True, params={"epsilon": 1, "sigma": 1})
    return simulation


def test_a_melt_conserves_energy_and_momentum_on_any_number_of_threads(device):
    one, three = salt(device), salt(device, threads=3)
    start, momentum = one.observe(), one.velocities.sum(0)
    for each in one, three:
        each.set_integrator("nve", dt=0.002)
        end = each.run(500)
    assert end.total_energy == pytest.approx(start.total_energy, abs=2e-3 * start.kinetic_energy)
    assert_allclose(one.velocities.sum(0), momentum, atol=1e-4)
    assert_array_equal(one.positions, three.positions)


def test_the_barostat_feels_the_mesh_and_the_tail_and_the_mesh_follows_the_box(device):
    simulation = salt(device)
    simulation.add_interaction(energy_formula="-8/r^6", between=ALL, cutoff=1.5, tail=True)
    simulation.set_integrator("npt", dt=0.003, temperature=3, tau=0.1, pressure=20, tau_p=0.5)
    simulation.run(700)
    assert simulation.observe().volume < 0.7 * 7**3
    assert np.mean([simulation.run(10).pressure for _ in range(150)]) == pytest.approx(20, abs=0.8)
    for index in 2, 1:
        simulation.remove_interaction(index)
    state = simulation.state()
    assert_allclose(simulation.forces(), ewald(state, state.charges, 0.9)[1], atol=9 * 5e-4)


def test_new_charges_and_parameters_reach_the_mesh(device):
    system = gas(40)
    simulation = summed(replace(system, charges=np.zeros(40)), device=device)
    assert simulation.observe().potential_energy == 0
    simulation.charges = system.charges
    simulation.set_params(0, dielectric=4)
    expect(simulation, [part / 4 for part in ewald(system, system.charges)], 1e-6)
    assert simulation.derivative(0, "dielectric").energy == pytest.approx(
        -simulation.energies()[0] / 4, rel=1e-6
    )


@pytest.mark.parametrize("side", [8, 32])
def test_water_in_mixed_precision_matches_double(device, side):
    """A GPU has tiles for the larger one."""
    if side > 8 and device == "cpu":
        pytest.skip("it takes the same path as the smaller one")
    water = MOLECULES["water"]
    system = copies_of(water, side, 1.55)
    system.charges = np.tile([-0.8, 0.4, 0.4], side**3)
    found = []
    for precision, where in ("mixed", device), ("double", "cpu"):
        simulation = held(water, system, device=where, precision=precision)
        simulation.set_exclusions("1-2", "1-3")
        simulation.add_interaction("coulomb", between=ALL, cutoff=4.5, long_range={})
        simulation.add_interaction(
            "lj", between=["A", "A"], cutoff=4.5, params={"epsilon": 0.1, "sigma": 1.2}
        )
        simulation.set_integrator("nve", dt=0.01)
        found.append((simulation.run(3), simulation.velocities))
    assert_allclose(found[0][1], found[1][1], atol=1e-4)
    assert found[0][0].potential_energy == pytest.approx(found[1][0].potential_energy, abs=1e-5 * side**3)
    assert found[0][0].pressure == pytest.approx(found[1][0].pressure, abs=1e-5)


@pytest.mark.parametrize("dispatch", ["fused", "table"])
def test_bonded_weights_scale_one_interaction_and_leave_the_others(device, dispatch):
    system = forcelink.System(
        box=forcelink.Box([20] * 3),
        positions=[[k, 0, 0] for k in range(5)],
        bonds=forcelink.Groups([[k, k + 1] for k in range(4)]),
    )
    simulation = forcelink.Simulation(system, device=device, precision="double", dispatch=dispatch)
    simulation.set_exclusions("1-2")
    law = {"energy_formula": "1/r", "between": ALL, "cutoff": 5}
    simulation.add_interaction(**law, bonded_weights=[0.25, 0, 0.5], shift=True)
    simulation.add_interaction(**law)
    assert_allclose(simulation.energies(), [0.8 + (1 / 3 - 0.2) + 0.05, 3 / 2 + 2 / 3 + 1 / 4])
    assert simulation.forces()[0, 0] == pytest.approx(-(0.25 + 0.5 / 9 + 1 / 16) - (1 / 4 + 1 / 9 + 1 / 16))
    assert simulation.pairs(0).energies.sum() == pytest.approx(simulation.energies()[0])


@pytest.mark.parametrize(
    ("box", "shell"),
    [
        ([6, 7, 8], lambda n: 4 * np.pi * 2.0 ** (3 - n) / (n - 3)),
        ([6, 7], lambda n: 2 * np.pi * 2.0 ** (2 - n) / (n - 2)),
    ],
)
@pytest.mark.parametrize("power", [3.5, 6])
def test_the_tail_of_a_power(device, box, shell, power):
    system = forcelink.System(box=forcelink.Box(box), positions=[[0, 0, 0], [3, 0, 0], [0, 3, 0]])
    simulation = forcelink.Simulation(system, device=device, precision="double")
    simulation.add_interaction(energy_formula=f"r^-{power}", between=ALL, cutoff=2, tail=True)
    now, energy = simulation.observe(), 9 / 2 / np.prod(box) * shell(power)
    assert now.potential_energy == pytest.approx(energy, rel=1e-9)
    assert sum(now.virial[:3]) == pytest.approx(power * energy, rel=1e-9)
    assert_allclose(simulation.per_particle("energy"), energy / 3)


LJ = {"force": "lj", "params": {"epsilon": 1, "sigma": 1}}
MESH = {"force": "coulomb", "long_range": {}}
SLAB = {"periodic": (True, True, False)}


@pytest.mark.parametrize(
    ("shape", "keys", "message"),
    [
        ({"periodic": (True, False, False)}, MESH, "periodic along two axes at least"),
        (SLAB | {"net": 1}, MESH, "a slab must be neutral, and its weights add up to 1"),
        (SLAB, MESH | {"force": "dispersion", "params": {"c6": 1}}, "the law must be Coulomb's"),
        ({}, MESH | {"between": ["A", "B"]}, "the same set twice"),
        ({}, MESH | {"shift": True}, 'long_range: does not go with "shift"'),
        ({}, MESH | {"long_range": {"accuracy": 0}}, "long_range.accuracy: 0 is not between"),
        ({}, MESH | {"cutoff": 0.001}, "its mesh would need"),
        (
            {},
            MESH | {"mix": "geometric", "per_type": {"A": {"dielectric": 1}, "B": {"dielectric": 2}}},
            "cannot go by type",
        ),
        ({}, LJ | {"long_range": {}}, '"lj" has no weight'),
        ({}, LJ | {"tail": True, "shift": True}, 'tail: does not go with "shift"'),
        ({}, LJ | {"tail": True, "switch": 2}, 'tail: does not go with "switch"'),
        (SLAB, LJ | {"tail": True}, "periodic along every axis"),
        ({}, {"force": "coulomb", "tail": True}, "depends on more than the distance"),
        ({}, {"energy_formula": "r^-3", "tail": True}, r"faster than r\^-3"),
        ({}, LJ | {"bonded_weights": [0, 0, 2]}, "bonded_weights: each must be from 0 to 1"),
    ],
)
def test_what_has_no_meaning_is_refused(shape, keys, message):
    simulation = forcelink.Simulation(gas(**shape), device="cpu")
    with pytest.raises(forcelink.InputError, match=message):
        simulation.add_interaction(**{"between": ALL, "cutoff": 2.5} | keys)
        simulation.observe()
