"""A colony of cells that grow, push on each other and divide, all in one Simulation."""

import numpy as np

from forcelink import Box, Simulation, System

# A cell's area doubles in about one unit of time, each at a pace of its own.
GROWTH = """
#include <forcelink/plugin.hpp>
using namespace forcelink;

struct Growth {
  __device__ void update(Own<"diameter"> diameter, Own<"pace"> pace, Rate<"diameter">& rate) const {
    rate.value = 0.3466 * pace.value * diameter.value;
  }
};
FORCELINK_FIELD(growth, Growth);
"""
RIPE = np.sqrt(2)  # the diameter at which a cell divides into two of diameter 1
DT = 0.002


def divide(sim: Simulation, random: np.random.Generator) -> None:
    """Replaces each ripe cell by two daughters, side by side."""
    cells = sim.state()
    ripe = cells.attributes["diameter"] >= RIPE
    if not ripe.any():
        return
    angles = random.uniform(0, np.pi, ripe.sum())
    offsets = 0.25 * np.column_stack([np.cos(angles), np.sin(angles)])
    mothers = cells.positions[ripe, :2]
    attributes = {
        "diameter": np.tile(cells.attributes["diameter"][ripe] / RIPE, 2),
        "pace": random.uniform(0.8, 1.2, 2 * len(mothers)),
    }
    sim.add_particles(
        System(cells.box, np.vstack([mothers - offsets, mothers + offsets]), attributes=attributes)
    )
    sim.remove_particles(cells.ids[ripe])


def grow(device: str | None = None, generations: int = 10) -> list[int]:
    """Returns the number of cells after each generation."""
    random = np.random.default_rng(1)
    sim = Simulation(
        System(Box([10, 10], periodic=False), [[5, 5]], attributes={"diameter": [1], "pace": [1]}),
        device=device,
    )
    sim.add_interaction(source_text=GROWTH, on="all")
    sim.add_interaction("soft_sphere", between=["all", "all"], cutoff=1.5, params={"epsilon": 100})
    sim.set_integrator("brownian", dt=DT, temperature=0.01, damping=1)
    counts = []
    for _ in range(generations):
        sim.run(1 / DT, callback=lambda sim: divide(sim, random), every=25)
        counts.append(len(sim))
    sim.state().write("colony.xyz")
    return counts


if __name__ == "__main__":
    for generation, count in enumerate(grow(), 1):
        print(f"generation {generation}: {count} cells")
