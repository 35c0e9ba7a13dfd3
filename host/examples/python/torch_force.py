"""A many-body energy in PyTorch, on top of a built-in pair force. On a GPU, no array leaves the card.

The energy is a small neural network of each particle's local density. Its weights are random here, and
would be trained in a study. Autograd gives the forces, so the total energy is conserved.
"""

import torch

from forcelink import Frame, Simulation

REACH = 2.0


class DensityNetwork:
    def __init__(self) -> None:
        torch.manual_seed(1)
        self.network = torch.nn.Sequential(
            torch.nn.Linear(1, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1)
        ).double()

    def __call__(self, frame: Frame) -> tuple[torch.Tensor, torch.Tensor]:
        positions = torch.from_dlpack(frame.positions).requires_grad_()
        lengths = positions.new_tensor(frame.box.edges.diagonal().copy())
        separations = positions[:, None] - positions[None]
        separations = separations - lengths * torch.round(separations / lengths)
        weights = torch.clamp(1 - separations.square().sum(-1) / REACH**2, min=0) ** 3
        energy = 5 * self.network.to(positions.device)(weights.sum(1, keepdim=True) - 4).sum()
        (gradient,) = torch.autograd.grad(energy, positions)
        return energy, -gradient


def energies(device: str | None = None) -> dict[str, list[float]]:
    """The potential and the total energy of each particle, every 100 steps."""
    sim = Simulation(
        {"system": {"lattice": "fcc", "cells": [5, 5, 5], "density": 0.8, "temperature": 1.5}}, device=device
    )
    sim.add_interaction(
        "lj", between=["all", "all"], cutoff=2.5, shift=True, params={"epsilon": 1, "sigma": 1}
    )
    sim.add_external_force(DensityNetwork(), conserves_momentum=True)
    sim.set_integrator("nve", dt=0.003)
    rows = [sim.observe(), *(sim.run(100) for _ in range(10))]
    return {
        "potential": [row.potential_energy / len(sim) for row in rows],
        "total": [row.total_energy / len(sim) for row in rows],
    }


if __name__ == "__main__":
    found = energies()
    for potential, total in zip(found["potential"], found["total"], strict=True):
        print(f"potential {potential:.5f}  total {total:.5f}")
