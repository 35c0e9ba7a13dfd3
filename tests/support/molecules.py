"""Small molecules for the tests of constraints, bodies and long-range forces."""

from dataclasses import dataclass, field

import numpy as np

import forcelink

ALL = ["all", "all"]
TETRAHEDRAL = float(np.arccos(-1 / 3))
CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / 3**0.5


@dataclass
class Molecule:
    """It is a rigid body unless it has constraints."""

    points: object
    masses: object
    freedoms: int
    bonds: list = field(default_factory=list)
    angles: list = field(default_factory=list)
    constraints: list = field(default_factory=list)

    def held_pairs(self):
        if not self.constraints:
            return np.transpose(np.triu_indices(len(self.masses), 1))
        return np.array(self.bonds + [(a, c) for a, _, c in self.angles])


def zigzag(count):
    return [[0.4 * k, 0.3 * (k % 2), 0] for k in range(count)]


def ring(count, radius):
    turn = 2 * np.pi * np.arange(count) / count
    return np.transpose([radius * np.cos(turn), radius * np.sin(turn), 0 * turn])


HALF = [{"bonds": "all", "length": 0.5}]
BENT = [*HALF, {"angles": "all", "angle": TETRAHEDRAL}]
VEE = [[0, 0, 0], *CORNERS[:2] / 2]
STAR = [(0, k) for k in range(1, 5)]
LUMP = np.random.default_rng(1).uniform(-0.5, 0.5, (40, 3))
MOLECULES = {
    "water": Molecule(VEE, [4, 1, 1], 6, STAR[:2], [(1, 0, 2)], BENT),
    "heavy_water": Molecule(VEE, [4, 1, 2], 6, STAR[:2], [(1, 0, 2)], BENT),
    "ring": Molecule(ring(6, 0.5), [1, 2] * 3, 12, [(k, (k + 1) % 6) for k in range(6)], [], HALF),
    "chain": Molecule(zigzag(14), [1] * 14, 29, [(k, k + 1) for k in range(13)], [], HALF),
    "methane": Molecule(
        [[0, 0, 0], *CORNERS / 2],
        [3, 1, 1, 1, 1],
        6,  # one of its ten constraints follows from the others
        STAR,
        [(a, 0, c) for a in range(1, 5) for c in range(1, a)],
        BENT,
    ),
    "rod": Molecule([[0, 0, 0], [0.4, 0, 0], [1, 0, 0]], [1, 2, 3], 5),
    "with_site": Molecule([*VEE, [0.3, 0.1, 0.2]], [4, 1, 1, 0], 6),
    "lump": Molecule(LUMP, np.linspace(0.1, 0.5, 40), 6),
}


def copies_of(molecule, side, spacing, seed=0):
    """On a cubic lattice, at random angles, with random velocities."""
    rng = np.random.default_rng(seed)
    size, count = len(molecule.masses), side**3
    turns = np.linalg.qr(rng.normal(size=(count, 3, 3)))[0]
    sites = np.indices((side,) * 3).reshape(3, -1).T * spacing
    points = np.array(molecule.points) - np.mean(molecule.points, 0)

    def groups(members, width):
        return forcelink.Groups(
            (np.reshape(members, (-1, width)) + size * np.arange(count)[:, None, None]).reshape(-1, width)
        )

    return forcelink.System(
        box=forcelink.Box([side * spacing] * 3),
        positions=(sites[:, None] + points @ turns).reshape(-1, 3),
        velocities=rng.normal(size=(count * size, 3)) * 0.5,
        masses=np.tile(molecule.masses, count),
        types=np.tile(np.minimum(np.arange(size), 1), count),
        type_names=["A", "B"],
        molecules=np.repeat(np.arange(count) + 1, size),
        bonds=groups(np.array(molecule.bonds, int), 2),
        angles=groups(np.array(molecule.angles, int), 3),
    )


def held(molecule, system, **options):
    simulation = forcelink.Simulation(system, threads=1, **options)
    simulation.set_constraints(*molecule.constraints) if molecule.constraints else simulation.set_rigid("all")
    return simulation


def lengths(molecule, simulation):
    """By molecule, of its held pairs."""
    points = simulation.state().unwrapped_positions().reshape(-1, len(molecule.masses), 3)
    first, second = molecule.held_pairs().T
    return np.linalg.norm(points[:, first] - points[:, second], axis=2)
