"""Trains a small PyTorch model on the forces of Tersoff's silicon, and then runs with it.

The model sees only the separations in the engine's neighbour list, and returns its derivatives by them. The
engine makes the forces and the virial. On a GPU, no array leaves the card.
"""

from pathlib import Path

import torch
from torch import Tensor

from forcelink import BySeparation, Frame, Simulation

CUTOFF = 3.2
TERSOFF = {"file": Path(__file__).parents[1] / "silicon" / "silicon.tersoff"}


class Model(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """An atom's energy is a network of the moments of its neighbours' directions, in a few radial shells."""

    def __init__(self) -> None:
        super().__init__()
        self.radial = torch.nn.Linear(8, 4, bias=False)
        self.network = torch.nn.Sequential(torch.nn.Linear(16, 16), torch.nn.SiLU(), torch.nn.Linear(16, 1))
        self.pair = torch.nn.Linear(8, 1, bias=False)

    def forward(self, first: Tensor, separations: Tensor, count: int) -> Tensor:
        r = separations.norm(dim=1, keepdim=True)
        centres = torch.linspace(1.8, CUTOFF, 8).to(r)
        basis = torch.exp(-(((r - centres) / 0.3) ** 2)) * (CUTOFF - r) ** 2
        shells = self.radial(basis)
        powers, invariants = torch.ones_like(r), []
        for order in range(4):
            terms = shells[:, :, None] * powers[:, None]
            moments = terms.new_zeros(count, *terms.shape[1:]).index_add(0, first, terms)
            invariants.append(moments.square().sum(2) if order else moments[:, :, 0])
            powers = (powers[:, :, None] * (separations / r)[:, None]).flatten(1)
        energy: Tensor = self.network(torch.cat(invariants, 1)).sum() + self.pair(basis).sum()
        return energy

    def force(self, frame: Frame) -> tuple[Tensor, BySeparation]:
        separations = torch.from_dlpack(frame.separations).requires_grad_()
        energy = self(torch.from_dlpack(frame.pairs)[0], separations, len(frame.positions))
        return energy, BySeparation(torch.autograd.grad(energy, separations)[0])


def crystal(cells: int, temperature: float, device: str | None) -> Simulation:
    system = {
        "lattice": "diamond",
        "cells": [cells] * 3,
        "constant": 5.432,
        "types": [{"name": "Si"}],
        "temperature": temperature,
    }
    simulation = Simulation({"units": "metal", "system": system}, device=device)
    simulation.set_integrator("nve", dt=0.001)
    return simulation


def training_data(device: str | None) -> tuple[Tensor, Tensor, Tensor]:
    """The pairs, separations and forces of some hot configurations, joined into one graph."""
    teacher = crystal(2, 3000, device)
    teacher.add_interaction("tersoff", between=["all", "all"], params=TERSOFF)
    frames: list[Frame] = []

    def watch(frame: Frame) -> tuple[float, Tensor]:
        frames[:] = [frame]
        return 0, torch.zeros(len(frame.positions), 3)

    teacher.add_external_force(watch, cutoff=CUTOFF)
    pairs, separations, forces = [], [], []
    for k in range(12):
        teacher.run(47)
        forces.append(torch.as_tensor(teacher.forces()))
        pairs.append(torch.from_dlpack(frames[0].pairs) + k * len(teacher))
        separations.append(torch.from_dlpack(frames[0].separations))
    return torch.cat(pairs, 1), torch.cat(separations), torch.cat(forces).to(separations[0])


def train(pairs: Tensor, separations: Tensor, forces: Tensor) -> Model:
    torch.manual_seed(1)
    model: Model = Model().to(separations)
    optimizer = torch.optim.LBFGS(
        model.parameters(), max_iter=150, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        energy = model(pairs[0], separations.requires_grad_(), len(forces))
        (slopes,) = torch.autograd.grad(energy, separations, create_graph=True)
        error = (-forces).index_add(0, pairs[0], slopes).index_add(0, pairs[1], -slopes).square().mean()
        error.backward()
        return error

    optimizer.step(loss)
    return model


def study(device: str | None = None) -> dict[str, float]:
    """The model's errors along its own run: of the forces, relatively; and of energies, in eV an atom."""
    student, judge = crystal(3, 1500, device), crystal(3, 0, device)
    student.add_external_force(train(*training_data(device)).force, cutoff=CUTOFF, conserves_momentum=True)
    judge.add_interaction("tersoff", between=["all", "all"], params=TERSOFF)
    perfect = student.observe().potential_energy - judge.observe().potential_energy
    start, end = student.run(200), student.run(300)
    judge.positions = student.positions
    return {
        "force_error": float((student.forces() - judge.forces()).std() / judge.forces().std()),
        "energy_error": abs(end.potential_energy - judge.observe().potential_energy - perfect) / len(student),
        "drift": (end.total_energy - start.total_energy) / len(student),
    }


if __name__ == "__main__":
    print(study())
