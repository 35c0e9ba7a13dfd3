"""Holds docs/migrating.md to LAMMPS: its melt, its table of forces, and its rules for exclusions and mixing.

Usage: migrating_test.py FORCELINK. The exit status is 77 if there is no lmp.
"""

import contextlib
import csv
import itertools
import json
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
program = os.path.abspath(sys.argv[1])
page = (Path(__file__).resolve().parents[2] / "docs/migrating.md").read_text(encoding="utf-8")

if not shutil.which("lmp"):
    print("skipped: there is no lmp")
    sys.exit(SKIPPED)

# A value for each name in the page's table. None is 1, which would hide a wrong factor or power.
VALUES = {
    **dict(rc=2.7, epsilon=0.7, sigma=0.9, gammaR=11, gammaA=5, d0=1.3, alpha=1.7, r0=1.6, kappa=0.6),
    **dict(a=2.5, rho=0.4, c=0.3, A=1.9, B=0.8, gamma=4.5, temperature=0, seed=7, dielectric=3),
    **dict(k=3.1, K=2.3, degrees=110, d=-1, n=3, K1=1.1, K2=-0.6, K3=0.9, K4=0.4),
}
COULOMB = {"lj": 1} | {units: float(c) for c, units in re.findall(r"([\d.]+) in `(real|metal)`", page)}
MEMBERS = {"bond": 2, "angle": 3, "dihedral": 4, "improper": 4}
BEADS = 8
PAIRS = {"between": ["all", "all"], "cutoff": VALUES["rc"]}
LJ = {"force": "lj", **PAIRS, "params": {"epsilon": 0.7, "sigma": 0.9}}
LJ_STYLE = f"pair_style lj/cut {VALUES['rc']}\npair_coeff * * 0.7 0.9\n"
NO_EXCLUSIONS = "special_bonds lj/coul 1 1 1\n"
ZERO = "pair_style zero 5\npair_coeff * *\n"  # so that a bonded style finds all members of its groups


def forcelink(*arguments):
    command = [program, *arguments, "--device", "cpu", "--precision", "double", "--threads", "1"]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def lammps(script):
    result = subprocess.run(["lmp", "-log", "none"], input=script, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def block(language):
    return re.search(f"```{language}\n(.*?)```", page, re.S)[1]


def spans(text):
    return re.findall("`(.*?)`", text)


def write_chain():
    """A charged, moving chain of two types. Its bonds lie on both sides of the end of FENE's core, and its
    dihedrals have both signs."""
    draw = random.Random(1)
    sites = [[10, 10, 10]]
    while len(sites) < BEADS:
        step = [draw.gauss(0, 1) for _ in range(3)]
        scale = (0.95 if len(sites) % 2 else 1.2) / math.hypot(*step)
        site = [x + scale * dx for x, dx in zip(sites[-1], step, strict=True)]
        if all(math.dist(site, other) > 0.9 for other in sites):
            sites.append(site)
    lines = ["chain", f"{BEADS} atoms", "2 atom types", *(f"0 20 {x}lo {x}hi" for x in "xyz")]
    for kind, size in MEMBERS.items():
        lines += [f"{BEADS - size + 1} {kind}s", f"1 {kind} types"]
    lines += ["\nMasses\n\n1 1\n2 2\n\nAtoms # full\n"]
    lines += [f"{i} 1 {i % 2 + 1} {draw.uniform(-1, 1)} {x} {y} {z}" for i, (x, y, z) in enumerate(sites, 1)]
    lines += ["\nVelocities\n"]
    lines += [f"{i + 1} {draw.random()} {draw.random()} {draw.random()}" for i in range(BEADS)]
    for kind, size in MEMBERS.items():
        lines += [f"\n{kind.title()}s\n"]
        lines += [f"{i} 1 " + " ".join(map(str, range(i, i + size))) for i in range(1, BEADS - size + 2)]
    Path("chain.data").write_text("\n".join(lines) + "\n")


def entry(text, place, values):
    """The interaction for `force(name, name = expression)`, or for a formula."""
    call = re.fullmatch(r"(\w+)\((.*)\)", text)
    if not call:
        params = {name: values[name] for name in re.findall(r"\w+", text) if name in values}
        return {"energy_formula": text, **place, "params": params}
    arguments = [argument.split(" = ") for argument in call[2].split(", ")]
    params = {argument[0]: eval(argument[-1], vars(math) | values) for argument in arguments}
    return {"force": call[1], **place, "params": params}


def table_cases():
    """For each row of the table of forces: its style, LAMMPS's commands, and the config."""
    table = page.split("### Forces")[1].split("### Commands")[0]
    rows = re.findall(r"^\| `(\w+)_style (\S+)(.*?)` \|(.*?)\|(.*)\|$", table, re.M)
    assert len(rows) == table.count("\n| `") > 0
    for kind, style, *words, ours in rows:
        settings, coefficients = (
            " ".join(str(VALUES.get(word, word)) for word in text.replace("`", "").split()) for text in words
        )
        types, place = ("* *", PAIRS) if kind == "pair" else ("*", {f"{kind}s": "all"})
        commands = f"{kind}_style {style} {settings}\n{kind}_coeff {types} {coefficients}\n"
        for units in COULOMB if style.startswith("coul") else ["lj"]:
            entries = [entry(text, place, VALUES | {"C": COULOMB[units]}) for text in spans(ours)]
            yield style, NO_EXCLUSIONS + commands, {"units": units, "interactions": entries}


def rule(name):
    """The keys that the table of commands gives first in the row that starts with this."""
    cell = re.search(rf"^\| {re.escape(name)}.*? \|(.*)\|$", page, re.M)[1]
    return json.loads("{" + next(text for text in spans(cell) if ":" in text) + "}")


def rule_cases():
    yield "lj/cut", LJ_STYLE, {"interactions": [LJ], **rule("No `special_bonds`")}
    yield "lj/cut", LJ_STYLE + "special_bonds fene\n", {"interactions": [LJ], **rule("`special_bonds fene`")}
    shifted = LJ | rule("`pair_modify shift yes`")
    yield "lj/cut", NO_EXCLUSIONS + LJ_STYLE + "pair_modify shift yes\n", {"interactions": [shifted]}
    per_type = {"1": {"epsilon": 0.7, "sigma": 0.9}, "2": {"epsilon": 1.4, "sigma": 0.6}}
    for mix in ["geometric", "arithmetic"]:
        commands = LJ_STYLE.replace("* *", "1 1") + f"pair_coeff 2 2 1.4 0.6\npair_modify mix {mix}\n"
        mixed = {"force": "lj", **PAIRS, "per_type": per_type, **rule(f"`pair_modify mix {mix}`")}
        yield "lj/cut", NO_EXCLUSIONS + commands, {"interactions": [mixed]}


class Page(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def assert_close(self, ours, theirs, tolerance):
        for got, expected in zip(ours, theirs, strict=True):
            self.assertAlmostEqual(
                float(got), float(expected), delta=tolerance * max(1, abs(float(expected)))
            )

    def test_the_melt_is_the_same(self):
        output = lammps(block("lammps"))
        rows = re.search(r"Step +Temp +E_pair +E_mol +TotEng +Press *\n(.*)\nLoop time", output, re.S)[1]
        theirs = [row.split() for row in rows.splitlines()]
        atoms = int(re.search(r"Created (\d+) atoms", output)[1])
        Path("sim.json").write_text(block("json"))
        same_start = re.search("--set '(system=.*?)'", page)[1]
        for flags, count in [([], 1), (["--set", same_start], len(theirs))]:
            forcelink("run", "sim.json", *flags)
            log = list(csv.DictReader(Path("log.csv").read_text().splitlines()))
            assert len(log) == len(theirs)
            for row, expected in zip(log[:count], theirs, strict=False):
                potential, total = (float(row[f"{name}_energy"]) / atoms for name in ["potential", "total"])
                ours = [row["step"], row["temperature"], potential, 0, total, row["pressure"]]
                self.assert_close(ours, expected, 1e-7)  # LAMMPS prints 8 digits

    def test_energies_and_forces_are_the_same(self):
        write_chain()
        has_dpd = "dpd" in subprocess.run(["lmp", "-h"], text=True, capture_output=True).stdout.split()
        if not has_dpd:
            print("this lmp has no dpd, so that row is left out")
        cases = [case for case in itertools.chain(table_cases(), rule_cases()) if has_dpd or case[0] != "dpd"]
        # One script, because LAMMPS takes longer to start than to do all of them.
        lammps(
            "".join(
                f"clear\nunits {config.get('units', 'lj')}\natom_style full\nread_data chain.data\n"
                f"dielectric {VALUES['dielectric']}\ncomm_modify vel yes\n{ZERO}"
                f'{commands}thermo_modify norm no\nrun 0\nprint "$(pe:%.17g)" file {i}.energy\n'
                f"write_dump all custom {i}.forces fx fy fz modify sort id format float %.17g\n"
                for i, (_, commands, config) in enumerate(cases)
            )
        )
        for i, (_, commands, config) in enumerate(cases):
            with self.subTest(commands):
                Path("sim.json").write_text(json.dumps({"system": {"file": "chain.data"}, **config}))
                ours = json.loads(forcelink("eval", "sim.json"))
                energy = float(Path(f"{i}.energy").read_text())
                forces = Path(f"{i}.forces").read_text().split("fz")[1].split()
                assert energy != 0
                got = [ours["potential_energy"], *itertools.chain(*ours["forces"])]
                # The plugin has Coulomb's constant from CODATA 2018, and LAMMPS rounds it to 8 digits.
                is_rounded = "coul/cut" in commands and config["units"] != "lj"
                self.assert_close(got, [energy, *forces], 1e-7 if is_rounded else 1e-9)


unittest.main(argv=[sys.argv[0], "-v", *sys.argv[2:]])
