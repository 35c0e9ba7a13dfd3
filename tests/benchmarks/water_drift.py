"""The drift of the energy of SPC/E water at 2 fs, in forcelink and in OpenMM, from one state on a GPU.

PYTHONPATH=build/release/python python tests/benchmarks/water_drift.py [MOLECULES [STEPS]]
"""

import sys
from pathlib import Path

import numpy as np
import openmm
from openmm import unit

import forcelink

MOLECULES, STEPS = ([int(word) for word in sys.argv[1:]] + [2000, 100_000][len(sys.argv) - 1 :])[:2]
SAMPLES, DT, KCAL = 200, 2, 4.184
SIGMA, EPSILON = 3.16557, 0.1554


def in_forcelink(system, accuracy):
    water = forcelink.Simulation({"units": "real", "system": system}, device="gpu")
    water.set_constraints({"bonds": "all", "length": 1}, {"angles": "all", "angle": 1.910633})
    water.set_exclusions("1-2", "1-3")
    water.add_interaction("coulomb", between=["all", "all"], cutoff=9, long_range={"accuracy": accuracy})
    water.add_interaction("lj", between=["O", "O"], cutoff=9, params={"epsilon": EPSILON, "sigma": SIGMA})
    return water


def in_openmm(state):
    """With its default tolerances."""
    system, pairs = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*state.box.edges / 10)
    for mass, charge in zip(state.masses, state.charges, strict=True):
        system.addParticle(mass)
        pairs.addParticle(charge, SIGMA / 10, EPSILON * KCAL * (charge < 0))
    for oxygen in range(0, len(state.masses), 3):
        for i, j, length in (0, 1, 0.1), (0, 2, 0.1), (1, 2, 0.1632993):
            system.addConstraint(oxygen + i, oxygen + j, length)
            pairs.addException(oxygen + i, oxygen + j, 0, 1, 0)
    pairs.setNonbondedMethod(pairs.PME)
    pairs.setCutoffDistance(0.9)
    system.addForce(pairs)
    integrator = openmm.VerletIntegrator(DT / 1000)
    context = openmm.Context(
        system, integrator, openmm.Platform.getPlatformByName("CUDA"), {"Precision": "mixed"}
    )
    context.setPositions(state.unwrapped_positions() / 10)
    context.setVelocities(state.velocities * 100)

    def energy_after(steps):
        integrator.step(steps)
        now = context.getState(getEnergy=True)
        return (now.getPotentialEnergy() + now.getKineticEnergy()).value_in_unit(unit.kilocalorie_per_mole)

    return energy_after


def report(name, energy_after):
    energies = [energy_after(STEPS // SAMPLES) for _ in range(SAMPLES)]
    drift = np.polyfit(np.linspace(0, STEPS * DT * 1e-6, SAMPLES), energies, 1)[0]
    kt_of_all = 0.0019872 * 300 * 6 * MOLECULES
    print(f"{name}: {drift / kt_of_all:.1e} kT/ns for each degree of freedom", flush=True)


def main():
    molecule = Path(__file__).parents[2] / "host/examples/water/spce.data"
    water = in_forcelink({"molecules": [{"file": str(molecule), "count": MOLECULES}], "density": 0.1}, 1e-3)
    for dt, steps in (0.5, 2000), (DT, 5000):
        water.set_integrator("langevin", dt=dt, temperature=300, damping=50 * dt)
        water.run(steps)
    for accuracy in 1e-4, 1.2e-3:
        free = in_forcelink(water.state(), accuracy)
        free.set_integrator("nve", dt=DT)
        report(
            f"forcelink at an accuracy of {accuracy}", lambda steps, free=free: free.run(steps).total_energy
        )
    report("OpenMM", in_openmm(water.state()))


if __name__ == "__main__":
    main()
