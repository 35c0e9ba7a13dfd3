"""Well-tempered metadynamics with PLUMED, along the distance between two particles in a double well.

Expect a barrier of 10 - 2 ln 1.5 = 9.2 from the inner well. It needs the plumed package and PLUMED_KERNEL.
"""

import numpy as np

import forcelink

pair = forcelink.Simulation(forcelink.System([10, 10, 10], [[4, 5, 5], [5, 5, 5]]), device="cpu")
pair.add_interaction(energy_formula="10*(((r - 1.5)/0.5)^2 - 1)^2", between=["all", "all"], cutoff=4)
pair.set_integrator("langevin", dt=0.005, temperature=1, damping=0.5)

script = """
d: DISTANCE ATOMS=1,2
METAD ARG=d SIGMA=0.06 HEIGHT=0.5 PACE=100 BIASFACTOR=10 TEMP=1 GRID_MIN=0 GRID_MAX=4 FILE=HILLS
"""
with forcelink.Plumed(pair, script):
    pair.run(100_000)

# PLUMED has scaled the heights so that the hills add up to minus the free energy.
_, centers, widths, heights, _ = np.loadtxt("HILLS").T
well, top = (-np.sum(heights * np.exp(-(((d - centers) / widths) ** 2) / 2)) for d in (1, 1.5))
print(f"barrier = {top - well:.2f}")
