"""Runs LAMMPS, and writes small data files for both programs."""

import math
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

MEMBERS = {"bond": 2, "angle": 3, "dihedral": 4, "improper": 4}
TERMS = ["pe", "evdwl", "ecoul", "elong", "ebond", "eangle", "edihed", "eimp"]


def lmp(script="", *flags):
    if not shutil.which("lmp"):
        pytest.skip("there is no lmp")
    done = subprocess.run(["lmp", "-log", "none", *flags], input=script, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def report(name):
    """The commands that write what `read_report` reads."""
    return (
        f"thermo_style custom {' '.join(TERMS)}\nthermo_modify norm no\nrun 0\n"
        f'print "{" ".join(f"$({term}:%.17g)" for term in TERMS)}" file {name}.energies\n'
        f"write_dump all custom {name}.forces fx fy fz modify sort id format float %.17g\n"
    )


def read_report(name):
    """The energies by their names in LAMMPS, and the forces."""
    energies = dict(zip(TERMS, np.loadtxt(f"{name}.energies"), strict=True))
    return energies, np.loadtxt(f"{name}.forces", skiprows=9)


def write_chain(file, sections, beads=12, types=2, title="chain"):
    """A neutral chain of charges with `types` types of everything. `sections` maps headings to rows."""
    draw = random.Random(1)
    sites = [[6, 6, 6]]
    while len(sites) < beads:
        step = [draw.gauss(0, 1) for _ in range(3)]
        scale = (0.95 if len(sites) % 3 else 1.2) / math.hypot(*step)
        site = [x + scale * dx for x, dx in zip(sites[-1], step, strict=True)]
        if all(math.dist(site, other) > 0.9 for other in sites[-50:]):
            sites.append(site)
    lines = [title, f"{beads} atoms", f"{types} atom types", *(f"0 12 {x}lo {x}hi" for x in "xyz")]
    for kind, size in MEMBERS.items():
        lines += [f"{beads - size + 1} {kind}s", f"{types} {kind} types"]
    lines += ["\nMasses\n", *(f"{k} {k}" for k in range(1, types + 1))]
    for heading, rows in sections.items():
        lines += [f"\n{heading}\n", *rows]
    lines += ["\nAtoms # full\n"]
    for i, (x, y, z) in enumerate(sites):
        lines += [f"{i + 1} 1 {i // 2 % types + 1} {(-1) ** i * (0.2 + 0.1 * (i // 2))} {x} {y} {z}"]
    for kind, size in MEMBERS.items():
        lines += [f"\n{kind.title()}s\n"]
        for i in range(1, beads - size + 2):
            lines += [f"{i} {i // 3 % types + 1} " + " ".join(map(str, range(i, i + size)))]
    Path(file).write_text("\n".join(lines) + "\n")
