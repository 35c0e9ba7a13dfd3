"""Forces on collective variables, the engine's own and PLUMED's."""

import dataclasses
import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import ROOT, call, flags_for
from samples import CRYSTAL, LIQUID, melted, table, write

import forcelink

SETS = {"left": {"ids": [1, 2, 3, 7]}, "right": {"ids": [7, 60, 61, 150]}}
VARIABLES = {
    "d": {"distance": ["left", "right"]},
    "gap": {"distance": ["left", "right"], "along": "y"},
    "height": {"center": "B", "along": "z"},
    "wave": {"sum": "mass*cos(2*pi*x/lx)*yu", "of": "right"},
    "size": {"mean": "dx^2 + dy^2 + dz^2", "of": "right"},
}
BIASED = {"sets": SETS, "variables": VARIABLES}


def variables_of(system):
    unwrapped, lengths = system.unwrapped_positions(), np.diag(system.box.edges)
    left, right = (np.array(SETS[name]["ids"]) - 1 for name in ("left", "right"))
    a, b, heavy = (np.average(unwrapped[k], 0, system.masses[k]) for k in (left, right, system.masses == 3))
    d = b - a - lengths * np.rint((b - a) / lengths)
    wave = system.masses * np.cos(2 * np.pi * system.positions[:, 0] / lengths[0]) * unwrapped[:, 1]
    size = np.mean(np.sum((unwrapped[right] - b) ** 2, 1))
    return {"d": np.linalg.norm(d), "gap": d[1], "height": heavy[2], "wave": wave[right].sum(), "size": size}


@pytest.mark.parametrize("name", VARIABLES)
def test_a_bias_has_the_gradient_of_its_energy(device, name):
    liquid = melted(device, **BIASED)
    now, plain = liquid.state(), liquid.forces()
    value = variables_of(now)[name]
    assert liquid.measure(name) == pytest.approx(value)
    liquid.set_bias(f"k*{name}^2", k=3)
    assert liquid.energies()[1] == pytest.approx(3 * value**2) == liquid.measure("bias_energy")

    direction = np.random.default_rng(1).normal(size=plain.shape)
    above, below = (
        variables_of(dataclasses.replace(now, positions=now.positions + h * direction))[name]
        for h in (1e-6, -1e-6)
    )
    assert np.sum((liquid.forces() - plain) * direction) == pytest.approx(
        -3 * (above**2 - below**2) / 2e-6, rel=1e-6
    )
    liquid.set_bias(None)
    assert_allclose(liquid.forces(), plain, atol=1e-9)


def test_the_virial_is_the_work_of_a_stretch_and_a_field_has_none(device):
    liquid = melted(device, **BIASED)
    plain, found = liquid.observe(), variables_of(liquid.state())
    liquid.set_bias("d^3 + size")
    now = liquid.observe()
    assert sum(now.virial[:3]) - sum(plain.virial[:3]) == pytest.approx(
        -3 * found["d"] ** 3 - 2 * found["size"]
    )
    assert now.temperature == pytest.approx(plain.temperature)
    liquid.set_bias("height^2")
    assert_allclose(liquid.observe().virial, plain.virial, atol=1e-8)
    assert liquid.observe().temperature == pytest.approx(plain.temperature * 319 / 320)


@pytest.mark.parametrize("precision", ["mixed", "double"])
def test_a_biased_run_conserves_energy(device, precision):
    lj = [LIQUID["interactions"][0] | {"shift": True}]
    biases = [{"energy_formula": "50*(d - 1)^2 + 5*size"}, {"energy_formula": "20*(height - 4)^2 + wave"}]
    liquid = forcelink.Simulation(
        LIQUID | BIASED | {"interactions": lj, "biases": biases}, device=device, precision=precision
    )
    before, bias = liquid.observe().total_energy, liquid.measure("bias_energy")
    assert liquid.run(500).total_energy == pytest.approx(before, abs=1)
    assert liquid.measure("bias_energy") < bias - 20


def test_stages_pull_with_ramps_and_resume_exactly(device):
    def window(at):
        return {"steps": 200, "biases": [{"energy_formula": "2000*(d - at)^2", "params": {"at": at}}]}

    output = {"log": {"file": "log.csv", "every": 50, "add": ["d"]}, "checkpoint": {"file": "state.ckpt"}}
    integrator = {"kind": "langevin", "dt": 0.004, "temperature": 1, "damping": 0.1}
    config = (
        LIQUID
        | BIASED
        | {"integrator": integrator, "stages": [window(2), window({"from": 2, "to": 3})], "output": output}
    )
    call("run", write("whole", config), *flags_for(device))
    assert_allclose(table("whole/log.csv")["d"][[4, 6, 8]], [2, 2.5, 3], atol=0.1)
    call("run", write("parts", config), "--steps", 270, *flags_for(device))
    call("run", "parts/sim.json", "--resume", *flags_for(device))
    assert Path("parts/log.csv").read_bytes() == Path("whole/log.csv").read_bytes()


def test_a_bias_that_fails_can_be_removed(device):
    liquid = melted(device, **BIASED)
    liquid.set_bias("d*sqrt(160 - step)")
    with pytest.raises(forcelink.SimulationError, match="step 161: bias 0 .* not finite, d = "):
        liquid.run(50)
    liquid.set_bias(None)
    assert liquid.run(5).step == 166


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"biases": [{"energy_formula": "e^2"}]}, r'biases\[0\].energy_formula: "e" is no variable'),
        ({"biases": [{"energy_formula": "d", "params": {"k": 1}}]}, r'biases\[0\].params: .*"k"'),
        ({"variables": {"a": {"sum": "x*dx"}}}, "variables.a.sum: it needs either"),
        ({"variables": {"a": {"mean": "x*vx"}}}, 'variables.a.mean: "vx" is no coordinate'),
        ({"variables": {"a": {"center": "C", "along": "x"}}}, 'variables.a.center: .*"C"'),
        ({"variables": {"vx": {"center": "A", "along": "x"}}}, "variables.vx: .*built in"),
    ],
)
def test_a_bad_bias_is_refused(keys, message):
    with pytest.raises(forcelink.InputError, match=message):
        forcelink.Simulation(LIQUID | BIASED | keys, device="cpu")


@pytest.fixture
def plumed():
    pytest.importorskip("plumed")
    if "PLUMED_KERNEL" not in os.environ:
        pytest.skip("PLUMED_KERNEL is not set")


@pytest.mark.parametrize(
    ("units", "words"),
    [("lj", ""), ("real", "UNITS LENGTH=A ENERGY=kcal/mol"), ("metal", "UNITS LENGTH=A ENERGY=eV")],
)
def test_plumeds_restraint_is_the_same_bias(device, plumed, units, words):
    system = CRYSTAL | {"types": [{"name": "A", "fraction": 0.7, "mass": 1}, {"name": "B", "mass": 3}]}
    ours, theirs = (
        forcelink.Simulation(
            LIQUID | BIASED | {"units": units, "system": system, "integrator": {"kind": "nve", "dt": 1e-4}},
            device=device,
            precision="double",
        )
        for _ in range(2)
    )
    ours.set_bias("10/2*(d - 1)^2")
    script = f"""{words}
        a: COM ATOMS=1,2,3,7 NOPBC
        b: COM ATOMS=7,60,61,150 NOPBC
        d: DISTANCE ATOMS=a,b
        RESTRAINT ARG=d AT=1 KAPPA=10
        PRINT ARG=d FILE=COLVAR"""
    with forcelink.Plumed(theirs, script, conserves_momentum=True):
        for _ in range(2):
            expected, found = ours.run(2), theirs.run(2)
            assert found.potential_energy == pytest.approx(expected.potential_energy, rel=1e-6)
            assert_allclose(found.virial, expected.virial, rtol=1e-5, atol=1e-4)
            assert_allclose(theirs.forces(), ours.forces(), atol=1e-4)
    assert len(np.loadtxt("COLVAR")) == 5  # one row for each step, however often it was measured
    assert len(theirs.energies()) == 1


def test_plumed_names_a_bad_line(plumed):
    with pytest.raises(forcelink.InputError, match="(?s)PLUMED refuses.*DISTANZ"):
        forcelink.Plumed(forcelink.Simulation(LIQUID, device="cpu"), "d: DISTANZ ATOMS=1,2")


def test_metadynamics_finds_the_barrier(plumed, capsys):
    runpy.run_path(ROOT / "host/examples/python/metadynamics.py")
    assert float(capsys.readouterr().out.removeprefix("barrier = ")) == pytest.approx(
        10 - 2 * np.log(1.5), abs=1
    )
