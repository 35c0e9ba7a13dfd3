"""A "lammps_style" reads a data file's Coeffs as LAMMPS does, or says what is wrong and where."""

import contextlib
import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from lammps_runs import lmp, read_report, report, write_chain
from program import ROOT, call

import forcelink

PEPTIDE = Path("/usr/share/lammps/examples/peptide/data.peptide")
ALL = {"between": ["all", "all"]}
# LAMMPS's erfc is good to 1.5e-7, and its Coulomb constants are older by up to 3e-8.
EWALD = "kspace_style ewald 1e-12\npair_modify table 0\n"
CONVERGED = {"long_range": {"accuracy": 1e-8}}

# Three rows for each style: those of the types 1 and 2, and that of the unlike pair.
LJ = ["0.7 0.9", "1.4 0.6", "0.5 0.8"]
CHARMM = ["0.7 0.9 0.3 0.7", "1.4 0.6", "0.5 0.8 0.2 0.75"]
BUCK = ["25 0.4 0.3", "31 0.3 0.5 2.1", "12 0.35 0.1"]
PAIR_ROWS = {
    "lj/cut 2.7": ["0.7 0.9", "1.4 0.6 1.9", "0.5 0.8 2.2"],
    "lj/cut/coul/cut 2.7 3.1": ["0.7 0.9 2.2", "1.4 0.6 1.9 2.4", "0.5 0.8"],
    "lj/cut/coul/long 2.7 4": ["0.7 0.9 2.2", "1.4 0.6", "0.5 0.8"],
    "lj/charmm/coul/long 1.5 3": CHARMM,
    "mie/cut 2.7": ["0.7 0.9 11 5", "1.4 0.6 13 7 2", "0.5 0.8 9 6"],
    "morse 2.7": ["1.3 1.7 1.6", "0.4 2.1 1.1 2", "0.8 1.2 1.3"],
    "buck 2.7": BUCK,
    "buck/coul/long 3": BUCK,
    "gauss 2.7": ["1.9 0.8", "-0.6 1.3 2", "0.7 0.4"],
    "soft 2.7": ["1.9", "0.6 2", "3.2 1.5"],
    "yukawa 0.6 2.7": ["2.5", "0.6 2", "-1.2"],
    "coul/cut 2.7": ["", "2", "1.6"],
    "coul/debye 0.6 2.7": ["", "2", "1.6"],
    "coul/long 3": ["", "", ""],
    "dpd 0 2.7 7": ["25 4.5", "15 3 2", "40 2"],
}
# With Pair Coeffs, the coul/long of LAMMPS 2021 gives another energy than with "pair_coeff * *".
UNMIXED = ["morse", "buck", "buck/coul/long", "gauss", "dpd", "coul/long"]
BONDED_ROWS = {
    ("bond", "harmonic"): ["2.3 1.6", "7 0.8"],
    ("bond", "morse"): ["1.3 1.7 1.6", "0.4 2.1 1.1"],
    ("bond", "fene"): ["30 1.5 0.7 0.95", "21 1.7 1.4 0.9"],
    ("angle", "harmonic"): ["2.3 110", "5 75"],
    ("angle", "charmm"): ["2.3 110 4 1.7", "5 75 0 0"],
    ("angle", "cosine"): ["2.3", "5"],
    ("angle", "cosine/squared"): ["2.3 110", "5 75"],
    ("dihedral", "harmonic"): ["2.3 -1 3", "0.7 1 2"],
    ("dihedral", "charmm"): ["2.3 3 110 0", "0.7 2 -60 0"],
    ("dihedral", "opls"): ["1.1 -0.6 0.9 0.4", "0.3 0.2 -1.5 0.8"],
    ("improper", "harmonic"): ["2.3 110", "5 0"],
    ("improper", "cvff"): ["2.3 -1 3", "0.7 1 2"],
}
BONDS = {"lammps_style": "harmonic", "bonds": "all"}
BOND_COEFFS = {"Bond Coeffs": ["1 2.3 1.6", "2 7 0.8"]}


def numbered(rows, types=("1", "2")):
    return [f"{of_type} {row}" for of_type, row in zip(types, rows, strict=False)]


def pair_cases():
    """The sections of a file, LAMMPS's commands before and after it is read, and our entries."""
    for command, rows in PAIR_ROWS.items():
        style = command.split()[0]
        entry = {"lammps_style": command, **ALL, "bonded_weights": [1, 1, 1]}
        after = "special_bonds lj/coul 1 1 1\n"
        if "coul" in style:
            entry, after = entry | {"dielectric": 3}, after + "dielectric 3\n"
        if "long" in style:
            entry, after = entry | CONVERGED, after + EWALD
        before = f"pair_style {command}\n"
        yield {f"PairIJ Coeffs # {style}": numbered(rows, ["1 1", "2 2", "1 2"])}, before, after, [entry]
        like = {f"Pair Coeffs # {style}": numbered(rows)}
        for mix in [] if style in UNMIXED else [None, "arithmetic", "geometric"]:
            modified = after + (f"pair_modify mix {mix}\n" if mix else "")
            yield like, before, modified, [entry | ({"mix": mix} if mix else {})]

    entry = {"lammps_style": "lj/cut/coul/long 3", **ALL, **CONVERGED}
    sections, before = {"Pair Coeffs": numbered(LJ)}, "pair_style lj/cut/coul/long 3\n"
    amber = {"bonded_weights": {"lj": [0, 0, 0.5], "coul": [0, 0, 5 / 6]}}
    yield sections, before, EWALD + "special_bonds amber\n", [entry | amber]
    for key in ["shift", "tail"]:
        yield (
            sections,
            before,
            EWALD + f"pair_modify {key} yes\n",
            [entry | {key: True, "bonded_weights": [0] * 3}],
        )


def bonded_cases():
    zero = "pair_style zero 5\npair_coeff * *\n"  # so that a bonded style finds all members of its groups
    for (kind, style), rows in BONDED_ROWS.items():
        sections = {f"{kind.title()} Coeffs # {style}": numbered(rows)}
        yield sections, f"{kind}_style {style}\n", zero, [{"lammps_style": style, f"{kind}s": "all"}]

    sections = {"Pair Coeffs": numbered(CHARMM), "Dihedral Coeffs": ["1 2.3 3 110 0.5", "2 0.7 2 -60 1"]}
    shared = {"mix": "geometric", "dielectric": 3}
    entries = [
        {
            "lammps_style": "lj/charmm/coul/long 1.5 3",
            **ALL,
            "bonded_weights": [0, 0, 0],
            **CONVERGED,
            **shared,
        },
        {"lammps_style": "charmm", "dihedrals": "all", **shared},
    ]
    before = "pair_style lj/charmm/coul/long 1.5 3\ndihedral_style charmm\n"
    yield sections, before, EWALD + "pair_modify mix geometric\ndielectric 3\n", entries


def evaluate(config, *flags, status=0):
    Path("sim.json").write_text(json.dumps({"system": {"file": "chain.data"}, **config}))
    done = call(
        "eval", "sim.json", "--precision=double", "--threads=1", *(flags or ["--device=cpu"]), status=status
    )
    return done.stderr if status else (json.loads(done.stdout), done.stderr)


@pytest.mark.parametrize(
    "cases, units", [(pair_cases, "lj"), (pair_cases, "real"), (bonded_cases, "lj"), (bonded_cases, "metal")]
)
def test_each_style_gives_the_energy_and_forces_of_lammps(cases, units):
    has_dpd = "dpd" in lmp("", "-h").split()
    chosen = [case for case in cases() if has_dpd or "dpd" not in case[1]]
    if units != "lj":  # they matter only to Coulomb's constant
        chosen = [case for case in chosen if re.search("coul/(cut|debye)|dihedral_style charmm", case[1])]
    script = ""  # one for all, because LAMMPS takes longer to start than to do them
    for k, (sections, before, after, _) in enumerate(chosen):
        write_chain(f"{k}.data", sections)
        script += f"clear\nunits {units}\natom_style full\n{before}read_data {k}.data\n"
        script += f"comm_modify vel yes\n{after}{report(k)}"
    lmp(script)
    for k, (_, before, after, entries) in enumerate(chosen):
        ours, said = evaluate({"units": units, "system": {"file": f"{k}.data"}, "interactions": entries})
        energies, forces = read_report(k)
        tolerance = max(1, np.abs(forces).max()) * (
            3e-6 if "long" in before else 1e-9 if units == "lj" else 1e-7
        )
        assert ours["potential_energy"] == pytest.approx(energies["pe"], abs=tolerance), before + after
        assert np.abs(ours["forces"] - forces).max() < tolerance, before + after
        assert "Coeffs" not in said


def test_dpd_has_the_parameters_of_its_columns():
    write_chain("chain.data", {"PairIJ Coeffs": numbered(PAIR_ROWS["dpd 0 2.7 7"], ["1 1", "2 2", "1 2"])})
    params = {"a": [[25, 40], [40, 15]], "gamma": [[4.5, 2], [2, 3]], "temperature": 1.5}
    by_hand = {"force": "dpd", "cutoff": [[2.7, 2.7], [2.7, 2]], "params": params}
    config = {
        "system": {"file": "chain.data", "temperature": 1},
        "integrator": {"kind": "nve", "dt": 0.01},
        "exclude": [],
    }
    found = [
        evaluate(config | {"interactions": [entry | ALL]})[0]["forces"]
        for entry in [by_hand, {"lammps_style": "dpd 1.5 2.7 7"}]
    ]
    assert found[0] == found[1]


def test_the_manual_the_messages_and_these_tests_have_the_same_styles():
    write_chain("chain.data", {})
    page = (ROOT / "docs/migrating.md").read_text(encoding="utf-8")
    tested = {("pair", command.split()[0]) for command in PAIR_ROWS} | set(BONDED_ROWS)
    for kind in ["pair", "bond", "angle", "dihedral", "improper"]:
        place = ALL if kind == "pair" else {f"{kind}s": "all"}
        said = evaluate({"interactions": [{"lammps_style": "hybrid a b", **place}]}, status=2)
        known = set(re.search("hybrid styles are not read; the styles for .* are (.*)", said)[1].split(", "))
        row = re.search(rf'^\| `"{next(iter(place))}"` \|(.*)\|$', page, re.M)[1]
        assert (
            known
            == {style for of_kind, style in tested if of_kind == kind}
            == set(re.findall(r"`([^` ]+)[^`]*`", row))
        )


def test_labels_another_file_and_one_type():
    write_chain("chain.data", BOND_COEFFS)
    expected = evaluate({"interactions": [BONDS]})[0]["forces"]
    assert np.allclose(
        evaluate({"interactions": [BONDS | {"bonds": 1}, BONDS | {"bonds": 2}]})[0]["forces"], expected
    )
    write_chain(
        "chain.data", {"Bond Type Labels": ["1 C#N", "2 C-C"], "Bond Coeffs": ["C-C 7 0.8", "C#N 2.3 1.6"]}
    )
    assert evaluate({"interactions": [BONDS]})[0]["forces"] == expected
    # Types go by name, whatever their numbers in the other file.
    write_chain(
        "other.data",
        {"Bond Type Labels": ["2 C#N", "1 C-C"], "Bond Coeffs # harmonic/omp": ["1 7 0.8", "2 2.3 1.6"]},
    )
    ours, said = evaluate({"interactions": [BONDS | {"coeffs": "other.data"}]})
    assert ours["forces"] == expected and 'nothing reads its "Bond Coeffs"' in said


def test_only_the_sections_that_nothing_reads_get_a_warning():
    write_chain("chain.data", BOND_COEFFS | {"Pair Coeffs": numbered(LJ)})
    assert 'nothing reads its "Pair Coeffs":' in evaluate({"interactions": [BONDS]})[1]


PAIR = {"lammps_style": "lj/cut 2.5", **ALL, "bonded_weights": [0, 0, 0]}
TORSION = {"lammps_style": "harmonic", "dihedrals": "all"}


@pytest.mark.parametrize(
    "sections, entry, message",
    [
        (
            {"Bond Coeffs # morse": ["1 1 1 1", "2 1 1 1"]},
            BONDS,
            'chain.data:21: the Bond Coeffs are marked as those of the style "morse"',
        ),
        (
            {"Bond Coeffs": ["1 1 1", "2 1 1 1"]},
            BONDS,
            'chain.data:24: the coefficients of bond_style harmonic are "K r0", but',
        ),
        ({"Bond Coeffs": ["1 1 1", "2 fene 1"]}, BONDS, 'chain.data:24: K must be a number, not "fene"'),
        (
            {"Bond Coeffs": ["1 1 1", "1 2 1"]},
            BONDS,
            "chain.data:24: this type has coefficients already, on line 23",
        ),
        ({"Bond Coeffs": ["1 1 1"]}, BONDS, "chain.data:21: Bond Coeffs needs a row for each type"),
        ({"Bond Coeffs": ["1 1 1", "3 1 1"]}, BONDS, 'chain.data:24: bond type "3" is neither'),
        ({}, BONDS, "chain.data has no Bond Coeffs section"),
        (BOND_COEFFS, BONDS | {"bonds": "7"}, 'has no bond type "7"'),
        (
            BOND_COEFFS,
            BONDS | {"lammps_style": "class2"},
            'unknown style "class2"; the styles for "bonds" are harmonic',
        ),
        (BOND_COEFFS, BONDS | {"params": {"k": 1}}, "params: does not go with bond_style harmonic"),
        (BOND_COEFFS, BONDS | {"coeffs": "none.data"}, "coeffs: "),
        ({"Dihedral Coeffs": ["1 1 1 2", "2 1 0.5 2"]}, TORSION, "chain.data:24: the sign d must be 1 or -1"),
        (
            {"Dihedral Coeffs": ["1 1 1 2.5", "2 1 1 2"]},
            TORSION,
            "chain.data:23: the multiplicity n must be a whole",
        ),
        (
            {"Dihedral Coeffs": numbered(["1 1 0 1"] * 2), "Pair Coeffs # lj/cut": numbered(LJ)},
            TORSION | {"lammps_style": "charmm"},
            'not of "lj/charmm/coul/long"',
        ),
        (
            {"Pair Coeffs": numbered(LJ)},
            PAIR | {"lammps_style": "lj/cut"},
            'the arguments of pair_style lj/cut are "rc"',
        ),
        (
            {"Pair Coeffs": numbered(LJ)},
            PAIR | {"lammps_style": "gauss 2"},
            "chain.data:21: pair_style gauss has no mixing here",
        ),
        (
            {"Pair Coeffs": numbered(LJ)},
            PAIR | {"long_range": {}},
            "long_range: does not go with pair_style lj/cut",
        ),
        (
            {"Pair Coeffs": numbered(LJ)},
            {"lammps_style": "lj/cut 2.5", **ALL},
            "not the script's special_bonds",
        ),
        (
            {"Pair Coeffs": ["1 1 1", "2 -1 1"]},
            PAIR,
            "chain.data:24: epsilon is negative, so it has no geometric mean",
        ),
        ({"Pair Coeffs": ["1 1 1", "2 1 1 0"]}, PAIR, "chain.data:24: the cutoff 0 is not positive"),
    ],
)
def test_bad_input_is_refused_with_its_place(sections, entry, message):
    write_chain("chain.data", sections)
    said = evaluate({"interactions": [entry]}, status=2)
    assert "sim.json: interactions[0]" in said and message in said


def test_other_units_and_other_settings_for_one_four_pairs_are_refused():
    write_chain("chain.data", {"Pair Coeffs": numbered(CHARMM), "Dihedral Coeffs": numbered(["1 1 0 1"] * 2)})
    write_chain("metal.data", BOND_COEFFS, title="LAMMPS data, units = metal")
    assert 'has the units "metal"' in evaluate({"interactions": [BONDS | {"coeffs": "metal.data"}]}, status=2)
    entries = [
        PAIR | {"lammps_style": "lj/charmm/coul/long 2 3", "mix": "geometric"},
        TORSION | {"lammps_style": "charmm"},
    ]
    assert "give both entries the same" in evaluate({"interactions": entries}, status=2)
    entries[0] = {"lammps_style": "lj/charmm/coul/long 2 3", **ALL}
    assert "count twice" in evaluate({"interactions": entries, "exclude": ["1-2", "1-3"]}, status=2)


@pytest.mark.parametrize("use", ["interactions", "constraints"])
def test_a_resumed_run_checks_each_coefficient(use):
    rows = [f"{k} 2 1.1" for k in range(1, 21)]
    write_chain("chain.data", {"Bond Coeffs": rows}, types=20)
    config = {
        "system": {"file": "chain.data"},
        use: [BONDS | {"bonds": 2}],
        "integrator": {"kind": "nve", "dt": 0.001},
        "steps": 9,
    }
    config["output"] = {"checkpoint": {"file": "state.ckpt", "every": 3}}
    Path("sim.json").write_text(json.dumps(config))
    call("run", "sim.json", "--device=cpu", "--steps=3")
    call("run", "sim.json", "--device=cpu", "--steps=6", "--resume")
    write_chain("chain.data", {"Bond Coeffs": [rows[0], "2 2 1.11", *rows[2:]]}, types=20)
    assert 'coeffs."Bond Coeffs": was' in call("run", "sim.json", "--device=cpu", "--resume", status=2).stderr


def simulation(device="cpu", **keys):
    return forcelink.Simulation({"system": {"file": "chain.data"}, **keys}, device=device, precision="double")


def test_python_adds_all_the_forces_of_a_style_or_none():
    write_chain(
        "chain.data", {"Angle Coeffs": numbered(BONDED_ROWS["angle", "charmm"]), "Pair Coeffs": numbered(LJ)}
    )
    entry = {"lammps_style": "charmm", "angles": "all"}
    sim = simulation()
    with pytest.raises(forcelink.InputError, match="images"):
        sim.add_interaction(lammps_style="lj/cut/coul/cut 2 7000", **ALL)
    assert sim.add_interaction(**entry) == 0
    assert np.array_equal(sim.forces(), simulation(interactions=[entry]).forces())
    assert sim.add_interaction(lammps_style="lj/cut 2", **ALL) == 2


def test_per_type_on_groups_is_an_entry_for_each_type(device):
    write_chain("chain.data", {})
    for key in ["bonds", "angles", "dihedrals", "impropers"]:
        variable = {"bonds": "r", "angles": "theta"}.get(key, "phi")
        law = {"energy_formula": f"k*cos({variable})"}
        each = [law | {key: k, "params": {"k": k + 1}} for k in [1, 2]]
        sim = simulation(
            device, interactions=[law | {key: "all", "per_type": {"1": {"k": 5}, "2": {"k": 3}}}]
        )
        sim.set_force(0, **law, per_type={"1": {"k": 2}, "2": {"k": 3}})
        assert np.array_equal(sim.forces(), simulation(device, interactions=each).forces())
    with pytest.raises(forcelink.InputError, match='the type "2" has no value for "k"'):
        sim.add_interaction("cosine_angle", angles="all", per_type={"1": {"k": 1}})
    with pytest.raises(forcelink.InputError, match='for the type "2": .*r0 must be positive'):
        sim.add_interaction("fene", bonds="all", params={"k": 1}, per_type={"1": {"r0": 2}, "2": {"r0": 0}})


def test_ends_go_by_the_types_of_the_group_and_of_both_particles(device):
    write_chain("chain.data", {})
    matrix, weights = np.array([[2, 3], [3, 5]]), {"1": 7, "2": 11}
    entry = {"energy_formula": "w*a*r", "dihedrals": "all", "ends": True, "params": {"a": matrix.tolist()}}
    sim = simulation(
        device, interactions=[entry | {"per_type": {name: {"w": w} for name, w in weights.items()}}]
    )

    def expected():
        x, types = sim.positions, sim.types
        return sum(
            weights[str((i + 1) // 3 % 2 + 1)]
            * matrix[types[i], types[i + 3]]
            * np.linalg.norm(x[i] - x[i + 3])
            for i in range(9)
        )

    assert sim.observe().potential_energy == pytest.approx(expected())
    with contextlib.suppress(
        forcelink.InputError
    ):  # new pairs of types may be refused, but never passed over
        sim.types = 1 - sim.types
    assert sim.observe().potential_energy == pytest.approx(expected())
    weights = {"1": 7, "2": 7}
    sim.set_params(0, w=7)
    assert sim.observe().potential_energy == pytest.approx(expected())
    sim.types = np.roll(sim.types, 1)
    assert sim.observe().potential_energy == pytest.approx(expected())


def test_ends_in_one_rigid_body_do_not_act():
    write_chain("chain.data", {})
    entry = {"force": "spring", "angles": "all", "ends": True, "params": {"k": 1, "r0": 0}}
    sim = simulation(interactions=[entry], sets={"head": {"ids": list(range(1, 12))}}, rigid=["head"])
    assert sim.observe().potential_energy == pytest.approx(
        np.sum((sim.positions[9] - sim.positions[11]) ** 2) / 2
    )


def peptide():
    """The config of the manual."""
    if not PEPTIDE.exists():
        pytest.skip("the package lammps-examples is not installed")
    page = (ROOT / "docs/migrating.md").read_text(encoding="utf-8")
    config = json.loads(
        next(text for text in re.findall("```json\n(.*?)```", page, re.S) if "peptide" in text)
    )
    config["system"]["file"] = str(PEPTIDE)
    return config


def test_the_solvated_peptide_has_the_energies_and_forces_of_lammps(device):
    config = peptide()
    del config["constraints"]
    config["interactions"][0] |= CONVERGED
    styles = "pair_style lj/charmm/coul/long 8 10\nbond_style harmonic\nangle_style charmm\n"
    styles += "dihedral_style charmm\nimproper_style harmonic\nspecial_bonds charmm\n"
    lmp(f"units real\natom_style full\n{styles}read_data {PEPTIDE}\n{EWALD}{report('peptide')}")
    theirs, forces = read_report("peptide")

    sim = forcelink.Simulation(config, device=device, precision="double")
    assert np.abs(sim.forces() - forces).max() < 2e-4  # of up to 60, from LAMMPS's erfc
    lj, coulomb, bond, angle, urey_bradley, dihedral, pairs_14, improper = sim.energies()
    sim.set_params(6, prefactor=0)
    lj_14 = sim.energies()[6]
    ours = {
        "evdwl": lj + lj_14,
        "ebond": bond,
        "eangle": angle + urey_bradley,
        "edihed": dihedral,
        "eimp": improper,
    }
    assert ours == pytest.approx({name: theirs[name] for name in ours}, rel=1e-9)
    assert coulomb + pairs_14 - lj_14 == pytest.approx(theirs["ecoul"] + theirs["elong"], rel=5e-6)


def test_the_solvated_peptide_keeps_its_energy_at_two_femtoseconds(device):
    config = peptide() | {"integrator": {"kind": "nve", "dt": 2}, "steps": 500}
    config["output"] = {"log": {"file": "log.csv", "every": 25, "add": ["energies"]}}
    Path("sim.json").write_text(json.dumps(config))
    assert "warning" not in call("run", "sim.json", f"--device={device}").stderr
    log = list(csv.DictReader(Path("log.csv").read_text().splitlines()))
    names = ["lj", "coulomb", "bond", "angle", "urey_bradley", "dihedral", "pairs_14", "improper"]
    assert [name for name in log[0] if name.startswith("energy_")] == [f"energy_{name}" for name in names]
    total, kinetic = (
        np.array([float(row[f"{name}_energy"]) for row in log]) for name in ["total", "kinetic"]
    )
    assert np.ptp(total) < 0.003 * kinetic.mean()  # the error of the time step
