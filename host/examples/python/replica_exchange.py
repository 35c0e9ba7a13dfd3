"""Replica exchange: simulations at several temperatures run at once, and trade their temperatures.

Each has a few particles in a tilted double well, whose barrier is 15 kT for the coldest. Alone, that one
would stay in the upper well, where it starts. Expect it to have Boltzmann's share of 0.87 in the lower one.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import forcelink

TEMPERATURES = np.geomspace(0.2, 1.5, 6)
PARTICLES, ROUNDS, STEPS = 4, 600, 200


def replica(seed: int) -> forcelink.Simulation:
    system = forcelink.System(forcelink.Box([4, 4, 4], periodic=False), [[1, 0, 0]] * PARTICLES)
    simulation = forcelink.Simulation(system, seed=seed, threads=1)
    simulation.add_interaction(energy_formula="3*(x^2 - 1)^2 + 0.2*x", on="all")
    return simulation


def advance(simulation: forcelink.Simulation, temperature: float) -> float:
    simulation.set_integrator("langevin", dt=0.02, temperature=temperature, damping=1)
    return simulation.run(STEPS).potential_energy


replicas = [replica(seed) for seed in range(len(TEMPERATURES))]  # in order of temperature
random = np.random.default_rng(1)
shares = []
with ThreadPoolExecutor() as pool:
    for turn in range(ROUNDS):
        energies = list(pool.map(advance, replicas, TEMPERATURES))
        shares.append(np.mean(replicas[0].positions[:, 0] < 0))
        for cold in range(turn % 2, len(replicas) - 1, 2):
            low, high = TEMPERATURES[cold : cold + 2]
            if np.log(random.random()) < (1 / low - 1 / high) * (energies[cold] - energies[cold + 1]):
                replicas[cold].velocities = replicas[cold].velocities * np.sqrt(high / low)
                replicas[cold + 1].velocities = replicas[cold + 1].velocities * np.sqrt(low / high)
                replicas[cold], replicas[cold + 1] = replicas[cold + 1], replicas[cold]
print(f"share in the lower well = {np.mean(shares[ROUNDS // 5 :]):.3f}")
