"""Recovers Lennard-Jones' epsilon and sigma from the forces in one frame, by Gauss-Newton steps."""

import numpy as np

import forcelink

crystal = {"lattice": "fcc", "cells": [5, 5, 5], "density": 0.8, "temperature": 2}
liquid = forcelink.Simulation({"system": crystal}, precision="double")
lj = liquid.add_interaction("lj", between=["all", "all"], cutoff=2.5, params={"epsilon": 0.8, "sigma": 1.05})
liquid.set_integrator("nve", dt=0.004)
liquid.run(500)
wanted = liquid.forces()  # in a real fit, these come from a finer model

guess = {"epsilon": 1.5, "sigma": 0.98}
for _ in range(12):
    liquid.set_params(lj, **guess)
    jacobian = np.column_stack([liquid.derivative(lj, name).forces.ravel() for name in guess])
    change = np.linalg.lstsq(jacobian, (wanted - liquid.forces()).ravel(), rcond=None)[0]
    # A step is kept to a fifth of the value, since the forces are far from linear in sigma.
    damping = min(1, 0.2 / max(np.abs(change / list(guess.values())).max(), 0.2))
    guess = {name: value + damping * step for (name, value), step in zip(guess.items(), change, strict=True)}
print(f"epsilon = {guess['epsilon']:.6f}, sigma = {guess['sigma']:.6f}")
