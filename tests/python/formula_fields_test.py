"""Fields that are formulas, against closed forms and finite differences."""

import numpy as np
import pytest
from program import flags_for
from pytest import approx

from forcelink import Box, InputError, Simulation, System

OPEN = Box([10, 10, 10], periodic=False)
COUNT = 37  # two whole batches of the CPU's, and a part of one


@pytest.fixture(params=["cpu-double", "cpu-mixed", "gpu-double-fused", "gpu-mixed-fused", "gpu-mixed-table"])
def target(request):
    flags_for(request.param)  # which skips a missing GPU
    return dict(zip(["device", "precision", "dispatch"], request.param.split("-"), strict=False))


def close_to(expected, target):
    """A field is computed in double precision, but `mixed` rounds its inputs and its force."""
    tolerance = 1e-11 if target["precision"] == "double" else 2e-6
    return approx(expected, abs=tolerance * np.abs(expected).max())


def cloud(box=OPEN):
    random = np.random.default_rng(1)
    return System(
        box,
        random.uniform(1, 9, (COUNT, 3)),
        velocities=random.normal(size=(COUNT, 3)),
        masses=random.uniform(1, 2, COUNT),
        charges=random.uniform(-1, 1, COUNT),
        types=["A", "B", "B"] * (COUNT // 3) + ["A"],
        attributes={"stiffness": random.uniform(1, 2, COUNT), "anchor": random.uniform(1, 9, (COUNT, 3))},
    )


def test_each_set_has_the_closed_form_of_its_own_parameters(target):
    simulation = Simulation(cloud(), **target)
    for name, k in [("A", 3), ("B", 0.5)]:
        simulation.add_interaction(on=name, energy_formula="0.5*k*(x^2+y^2)", params={"k": k})
    radial = simulation.positions * [1, 1, 0]
    k = np.where(simulation.types == 0, 3, 0.5)[:, None]
    assert simulation.forces() == close_to(-k * radial, target)
    assert simulation.observe().potential_energy == close_to((k * radial**2).sum() / 2, target)
    assert simulation.observe().virial == approx([0] * 6)


@pytest.mark.parametrize(
    ("formula", "energy"),
    [
        ("sin(x*y)/z + exp(-x/y)*log(z)", lambda x, y, z: np.sin(x * y) / z + np.exp(-x / y) * np.log(z)),
        ("-1/r; r = sqrt(x^2 + y^2 + z^2)", lambda x, y, z: -((x * x + y * y + z * z) ** -0.5)),
        ("x^(y/4) + z^-1.5 + 2^z", lambda x, y, z: x ** (y / 4) + z**-1.5 + 2**z),
        ("max(0, x - y)^2 + abs(z - 5)", lambda x, y, z: np.maximum(0, x - y) ** 2 + abs(z - 5)),
        ("x < 5 ? y*z : atan(x/z)", lambda x, y, z: np.where(x < 5, y * z, np.arctan(x / z))),
    ],
)
def test_the_force_is_minus_the_gradient(formula, energy, target):
    simulation = Simulation(cloud(), **target)
    simulation.add_interaction(on="all", energy_formula=formula)
    at, step = simulation.positions, 1e-5
    slopes = np.transpose([energy(*(at + h).T) - energy(*(at - h).T) for h in step * np.eye(3)]) / (2 * step)
    assert simulation.forces() == approx(-slopes, rel=1e-5, abs=1e-7)  # the error of the differences
    assert simulation.energies()[0] == close_to(energy(*at.T).sum(), target)


def test_a_cone_has_no_force_at_its_tip(target):
    simulation = Simulation(System(OPEN, [[0, 0, 1]]), **target)
    simulation.add_interaction(on="all", energy_formula="sqrt(x^2 + y^2)")
    assert simulation.forces().tolist() == [[0, 0, 0]]


def test_it_reads_mass_charge_and_attributes(target):
    system = cloud()
    simulation = Simulation(system, **target)
    simulation.add_interaction(
        on="all", energy_formula="stiffness_i*(x - anchor_x_i)^2/2 - q*yu + mass*z + charge*z"
    )
    pull = system.attributes["stiffness"] * (system.attributes["anchor_x"] - system.positions[:, 0])
    expected = np.transpose([pull, system.charges, -system.masses - system.charges])
    assert simulation.forces() == close_to(expected, target)


@pytest.mark.parametrize("formula", ["-w*vy, w*vx, 2.5; w = 3*q", ["-3*q*vy", "3*q*vx", 2.5]])
def test_a_force_formula_has_three_components_and_no_energy(formula, target):
    system = cloud()
    simulation = Simulation(system, **target)
    simulation.add_interaction(on="all", force_formula=formula)
    expected = 3 * system.charges[:, None] * np.cross([0, 0, 1], system.velocities) + [0, 0, 2.5]
    assert simulation.forces() == close_to(expected, target)
    assert simulation.observe().potential_energy == 0


def test_a_driven_oscillator_follows_its_closed_form(target):
    simulation = Simulation(System(OPEN, [[0, 1, 1]]), **target)
    simulation.add_interaction(on="all", energy_formula="x^2/2 - 3*x*cos(2*t)")
    simulation.set_integrator("nve", dt=0.002)
    simulation.run(1000)
    assert simulation.positions[0, 0] == approx(np.cos(2) - np.cos(4), abs=1e-4)  # the error of the time step


def test_the_unwrapped_position_conserves_energy_across_faces(target, caplog):
    simulation = Simulation(System([4, 4, 4], [[1, 1, 1]]), **target)
    simulation.add_interaction(on="all", energy_formula="2*zu")
    simulation.set_integrator("nve", dt=0.01)
    last = simulation.run(400)
    assert simulation.images[0, 2] == -4
    assert (last.potential_energy, last.total_energy) == approx((-30, 2), abs=1e-3)
    assert "jumps" not in caplog.text


def test_parameters_follow_ramps_and_new_values(target):
    simulation = Simulation(System(OPEN, [[1, 1, 1]]), **target)
    simulation.add_interaction(
        on="all", energy_formula="-f*y", params={"f": {"from": 0, "to": 4, "steps": 8}}
    )
    simulation.set_integrator("nve", dt=0.01)
    simulation.run(2)
    assert simulation.forces()[0] == approx([0, 1, 0])
    simulation.set_params(0, f=7)
    assert simulation.forces()[0] == approx([0, 7, 0])
    simulation.set_force(0, energy_formula="3*x")
    assert simulation.forces()[0] == approx([-3, 0, 0])


@pytest.mark.parametrize(
    ("formula", "axes"),
    [("x^2 + y", "xy"), ("stiffness_i*z", "z"), ("xu + t*y", "y"), ("cos(2*pi*x/10) + (y - 5)^2", None)],
)
def test_an_energy_that_jumps_at_a_periodic_face_gets_a_warning(formula, axes, caplog):
    Simulation(cloud([10, 10, 10]), device="cpu").add_interaction(on="all", energy_formula=formula)
    assert (f"jumps where the box is periodic ({axes})" if axes else "") in caplog.text
    assert ("xu, yu and zu" in caplog.text) == bool(axes)


@pytest.mark.parametrize("factor", ["2", "stiffness_i"])
@pytest.mark.parametrize(
    ("force", "is_right"), [(None, True), ("-k*y, -k*x, 0", True), ("-k*y, k*x, 0", False)]
)
def test_check_compares_the_force_with_the_energy(factor, force, is_right, device):
    simulation = Simulation(cloud(), device=device)
    simulation.add_interaction(
        on="all", energy_formula=f"{factor}*x*y", force_formula=force and f"{force}; k = {factor}"
    )
    failed = [finding.test for finding in simulation.check() if finding.verdict == "failed"]
    assert failed == ([] if is_right else ["derivative"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"force_formula": "x, y"}, "force_formula: column 1: a field's force has 3 components, not 2"),
        ({"force_formula": ["x", "y"]}, "force_formula: expected .*3"),
        (
            {"force_formula": ["x", "a; a = 1", "z"]},
            r"force_formula\[1\]: a component cannot have definitions",
        ),
        ({"energy_formula": "x, y, z"}, "energy_formula: column 2: expected an operator"),
        ({"energy_formula": "x*vx"}, 'an energy cannot depend on "vx"'),
        ({"energy_formula": "1/r"}, 'field formulas have no "r"; write this one in terms of x, y and z'),
        ({"energy_formula": "x*stiffness_j"}, 'field formulas have no "stiffness_j"'),
        ({"energy_formula": "x*stiffness"}, 'an attribute is written "stiffness_i"'),
        ({"energy_formula": "x*softness_i"}, "softness"),
        ({"energy_formula": "x", "params": {"x": 1}}, '"x" is built in'),
        ({"energy_formula": "+".join(f"x*a{k}_i" for k in range(17))}, "can read 16 attributes"),
    ],
)
def test_a_bad_formula_is_refused_with_its_place(keys, message):
    simulation = Simulation(cloud(), device="cpu")
    with pytest.raises(InputError, match=message):
        simulation.add_interaction(on="all", **keys)
        simulation.forces()
