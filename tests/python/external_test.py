"""Forces that Python computes inside the step."""

import gc
import runpy
import weakref
from pathlib import Path

import numpy as np
import pytest

from forcelink import Box, InputError, Simulation, SimulationError, System

EXAMPLES = Path(__file__).parents[2] / "host/examples/python"
START = np.array([[1.0, 0, 0], [0, 2, 0], [0, 0, -0.5]])
VERLET_FREQUENCY = 2 * np.arcsin(0.05 / 2)  # for each step of 0.05


def oscillators(device, **keys):
    system = System(Box([10, 10, 10], origin=[-5, -5, -5]), START)
    return Simulation({"system": system, "integrator": {"kind": "nve", "dt": 0.05}, **keys}, device=device)


def with_numpy(frame):
    return (frame.positions**2).sum() / 2, -frame.positions


def with_odd_strides(frame):
    x = np.asarray(frame.positions)
    return np.sum(x * x) / 2, np.asfortranarray(-x[::-1], np.float32)[::-1], None


def with_torch(frame):
    import torch

    x = torch.from_dlpack(frame.positions).requires_grad_()
    assert x.is_cuda
    energy = (x**2).sum() / 2
    return energy, -torch.autograd.grad(energy, x, create_graph=True)[0]


def with_cupy(frame):
    import cupy

    x = cupy.from_dlpack(frame.positions)
    assert cupy.asarray(frame.positions).data.ptr == x.data.ptr
    return (x**2).sum() / 2, (-x).astype(cupy.float32).T.copy().T


@pytest.mark.parametrize("force", [with_numpy, with_odd_strides, with_torch, with_cupy])
def test_an_oscillator_follows_its_closed_form(force, device):
    if force in (with_torch, with_cupy):
        if device == "cpu":
            pytest.skip("that library is tested on the GPU")
        pytest.importorskip(force.__name__.removeprefix("with_"))
    sim = oscillators(device, output={"log": {"file": "log.csv", "every": 100}})
    assert sim.add_external_force(force) == 0
    sim.run(1000)
    np.testing.assert_allclose(sim.positions, START * np.cos(1000 * VERLET_FREQUENCY), atol=1e-4)
    log = np.genfromtxt("log.csv", delimiter=",", names=True)
    np.testing.assert_allclose(log["total_energy"], (START**2).sum() / 2, rtol=0.05**2 / 4)
    assert sim.energies().tolist() == [log["potential_energy"][-1]]


@pytest.mark.parametrize("device", ["gpu"], indirect=True)
def test_the_engine_waits_for_the_callers_stream(device):
    torch = pytest.importorskip("torch")
    side = torch.cuda.Stream()

    def slow(frame):
        forces = torch.full((3, 3), float("nan"), device="cuda")
        torch.cuda._sleep(10_000_000)
        forces.copy_(-torch.from_dlpack(frame.positions))
        return 0.0, forces  # long before they are there

    sim = oscillators(device)
    sim.add_external_force(slow)
    sim.run(10)
    with torch.cuda.stream(side):
        sim.run(10)
    np.testing.assert_allclose(sim.positions, START * np.cos(20 * VERLET_FREQUENCY), atol=1e-5)


def test_a_frame_may_be_kept(device):
    frames = []
    sim = oscillators(device)
    sim.add_external_force(lambda frame: frames.append(frame) or with_numpy(frame))
    sim.run(5)
    del sim
    for frame in frames:
        np.testing.assert_allclose(frame.positions, START * np.cos(frame.step * VERLET_FREQUENCY), atol=1e-6)
        assert (frame.time, frame.box.edges[0, 0], np.any(frame.images)) == (0.05 * frame.step, 10, False)


def test_a_virial_counts_in_the_pressure():
    sim = oscillators("cpu")
    sim.add_external_force(lambda frame: (0, np.zeros((3, 3)), [[1, 4, 5], [4, 2, 6], [5, 6, 3]]))
    assert sim.observe().virial == (1, 2, 3, 4, 5, 6)
    assert sim.observe().pressure == pytest.approx(2 / 1000)


@pytest.mark.parametrize(
    ("fault", "error", "cause"),
    [
        (lambda sim: 1 / 0, ZeroDivisionError, "division"),
        (lambda sim: None, SimulationError, "step 7: .*must return the energy, the forces"),
        (lambda sim: (0, np.zeros(9)), SimulationError, r"step 7: .*shape \(9,\), not \(3, 3\)"),
        (lambda sim: (np.zeros(3), np.zeros((3, 3))), SimulationError, "not one number"),
        (lambda sim: (0, np.zeros((3, 3), complex)), SimulationError, "real numbers"),
        (lambda sim: (np.nan, np.zeros((3, 3))), SimulationError, "step 7: .*energy nan"),
        (lambda sim: (0, np.diag([0, np.inf, 0])), SimulationError, "particle 2 a force that is not finite"),
        (lambda sim: (0, np.zeros((3, 3)), [1, 2]), SimulationError, "virial of the shape"),
        (lambda sim: sim.observe(), InputError, "cannot use the simulation"),
    ],
)
def test_a_failure_names_its_cause_and_the_run_goes_on(fault, error, cause, device):
    output = {"log": {"file": "log.csv", "every": 1}, "checkpoint": {"file": "state.ckpt", "every": 100}}
    sim = oscillators(device, output=output)
    faulty_steps = {7}
    sim.add_external_force(lambda frame: fault(sim) if frame.step in faulty_steps else with_numpy(frame))
    with pytest.raises(error, match=cause):
        sim.run(20)
    assert sim.step == 7
    faulty_steps.clear()
    sim.run(13)
    np.testing.assert_allclose(sim.positions, START * np.cos(20 * VERLET_FREQUENCY), atol=1e-5)
    assert np.genfromtxt("log.csv", delimiter=",", names=True)["step"].tolist() == list(range(21))


def test_a_force_that_always_fails_can_be_removed():
    sim = oscillators("cpu")
    sim.add_external_force(lambda frame: with_numpy(frame) if frame.step < 3 else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sim.run(5)
    sim.remove_external_force(0)
    assert sim.run(5).potential_energy == 0


def test_ctrl_c_in_a_force_stops_in_good_order():
    interruptions = [KeyboardInterrupt()]

    def force(frame):
        if frame.step == 4 and interruptions:
            raise interruptions.pop()
        return with_numpy(frame)

    sim = oscillators("cpu", output={"checkpoint": {"file": "state.ckpt", "every": 1000}})
    sim.add_external_force(force)
    with pytest.raises(KeyboardInterrupt):
        sim.run(900)
    assert 4 <= sim.step < 900
    np.testing.assert_array_equal(System.read("state.ckpt").positions, sim.positions)

    without_it = oscillators("cpu", output={"checkpoint": {"file": "state.ckpt", "every": 1000}})
    with pytest.raises(InputError, match="add_external_force"):
        without_it.resume()


def test_a_force_that_mentions_its_simulation_does_not_keep_it():
    def make():
        sim = oscillators("cpu")
        sim.add_external_force(lambda frame: (sim.step, np.zeros((3, 3))))
        sim.run(2)
        return weakref.ref(sim)

    reference = make()
    gc.collect()
    assert reference() is None


def test_the_example_of_dividing_cells(device):
    counts = runpy.run_path(str(EXAMPLES / "dividing_cells.py"))["grow"](device, generations=5)
    assert 16 < counts[-1] < 64  # each cell divides about once in a generation


@pytest.mark.parametrize("device", ["gpu"], indirect=True)
def test_the_example_of_a_pytorch_force(device):
    pytest.importorskip("torch")
    energies = runpy.run_path(str(EXAMPLES / "torch_force.py"))["energies"](device)
    assert np.ptp(energies["total"]) < 0.01 * np.ptp(energies["potential"])
