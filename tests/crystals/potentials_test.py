"""stillinger_weber and tersoff, against LAMMPS and the published crystal."""

from pathlib import Path

import numpy as np
import pytest
from crystals import ALL, SW, TERSOFF, assert_derivatives, silicon, simulate
from lammps_runs import lmp, read_report, report
from numpy.testing import assert_allclose, assert_array_equal

import forcelink

FOLDER = Path("/usr/share/lammps/potentials")
FILES = sorted(file.name for file in [*FOLDER.glob("*.sw"), *FOLDER.glob("*.tersoff")])
each_law = pytest.mark.parametrize("law", [SW, TERSOFF], ids=["sw", "tersoff"])


def words_of(file):
    return [word for line in file.read_text().splitlines() for word in line.split("#")[0].split()]


# Their entries for the two orders of a pair differ in the last digits, and LAMMPS takes either.
ASYMMETRIC = {"CdTeZnSeHgS0.sw", "SiC_1989.tersoff", "SiC_1994.tersoff"}
PARTS = {"SiCGe.tersoff": ["Si(B)", "Si(C)", "Si(D) C", "Si(D) Ge"]}  # it has no other mixtures


@pytest.mark.parametrize(("name", "part"), [(name, part) for name in FILES for part in PARTS.get(name, [""])])
def test_a_file_of_lammps_gives_what_lammps_does(device, name, part):
    file, style = FOLDER / name, name.rpartition(".")[2]
    elements = part.split() or list(dict.fromkeys(word for word in words_of(file) if word[0].isalpha()))
    tolerance = 1e-5 if name in ASYMMETRIC else 1e-8
    constant = 6.2 if "Cd" in elements else 4.2 if {"N", "C", "O"} & set(elements) else 5.2
    types = [{"name": element, "mass": 20} for element in elements]
    law = {
        "force": {"sw": "stillinger_weber"}.get(style, style),
        "between": ALL,
        "params": {"file": str(file)},
    }
    simulation = simulate(silicon(3, constant=constant, types=types, jitter=0.4), law, device=device)
    state = simulation.state()
    rows = [
        f"{i + 1} {state.types[i] + 1} {x:.17g} {y:.17g} {z:.17g}"
        for i, (x, y, z) in enumerate(state.positions)
    ]
    sides = [f"0 {3 * constant:.17g} {x}lo {x}hi" for x in "xyz"]
    lines = ["title", f"{len(rows)} atoms", f"{len(types)} atom types", *sides, "\nAtoms\n", *rows, ""]
    Path("in.data").write_text("\n".join(lines))
    lmp(
        f"units metal\nread_data in.data\nmass * 20\npair_style {style}\n"
        f"pair_coeff * * {file} {' '.join(elements)}\n" + report("lammps")
    )
    energies, forces = read_report("lammps")
    assert simulation.observe().potential_energy == pytest.approx(energies["pe"], rel=tolerance / 10)
    assert_allclose(simulation.forces(), forces, atol=tolerance * np.abs(forces).max())


@pytest.mark.parametrize(
    ("law", "constant", "energy"), [(SW, 5.43095, -2 * 2.1683), (TERSOFF, 5.432, -4.6296)]
)
def test_silicon_has_its_cohesive_energy_at_no_pressure(device, law, constant, energy):
    simulation = simulate(silicon(constant=constant), law, device=device)
    assert_allclose(simulation.per_particle("energy"), energy, atol=1e-4)
    assert abs(simulation.observe().pressure) < 20  # bar


@each_law
def test_the_forces_and_the_virial_are_derivatives(device, law):
    simulation = simulate(silicon(jitter=0.5), law, device=device)
    assert_derivatives(simulation)
    assert simulation.per_particle("virial_xy").sum() == pytest.approx(simulation.observe().virial[3])
    assert {finding.verdict for finding in simulation.check()} <= {"passed", "skipped"}


@each_law
@pytest.mark.parametrize("dispatch", ["fused", "table"])
def test_a_melt_keeps_its_energy_and_resumes_exactly(device, law, dispatch):
    whole, rest = (
        simulate(silicon(3, temperature=9000), law, device=device, precision="mixed", dispatch=dispatch)
        for _ in range(2)
    )
    for each in whole, rest:
        each.set_integrator("nve", dt=0.0005)
    start = whole.run(151).total_energy
    rest.restore(whole.snapshot())
    assert whole.run(400, callback=lambda each: each.observe(), every=7).total_energy == pytest.approx(
        start, abs=0.15
    )
    rest.run(400)
    assert_array_equal(rest.positions, whole.positions)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace(" 1830.8", ""), "3 elements and then 14 numbers"),
        (lambda text: text + text, "second entry"),
        (lambda text: text.replace("Si Si Si 3", "Si Si Si 2"), "m must be 1 or 3"),
        (lambda text: text.replace("Si Si Si", "Ge Ge Ge"), '"Si"'),
    ],
)
def test_a_bad_file_is_refused(change, message):
    Path("bad.tersoff").write_text(change(Path(TERSOFF["params"]["file"]).read_text()))
    with pytest.raises(forcelink.InputError, match=message):
        simulate(silicon(), TERSOFF | {"params": {"file": "bad.tersoff"}}).forces()
