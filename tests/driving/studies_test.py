"""Whole runs of the driven examples, against closed forms and LAMMPS."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from driven import revolved, write_stl
from lammps_runs import lmp
from program import ROOT, call, flags_for

import forcelink


def run(example, device, *settings, config="sim.json"):
    shutil.copytree(ROOT / "host/examples" / example, ".", dirs_exist_ok=True)
    flags = [word for setting in settings for word in ("--set", setting)]
    assert "warning" not in call("run", config, "--overwrite", *flags, *flags_for(device)).stderr


def table(name):
    return np.genfromtxt(name, delimiter=",", names=True)


def test_couette_and_poiseuille_flow_have_the_viscosity_of_shear(device):
    run("channel", device, config="shear.json")
    viscosity = table("viscosity.csv")["viscosity"]
    run("channel", device)
    couette, poiseuille = table("couette.csv")[1:-1], table("poiseuille.csv")[1:-1]
    assert couette["velocity"] == pytest.approx(2 * couette["z"] / 16.4, abs=0.07)
    # Three standard errors of the stress.
    assert couette["stress"].mean() == pytest.approx(viscosity * 2 / 16.4, rel=0.2)
    z, density = poiseuille["z"], poiseuille["density"].mean()
    assert poiseuille["velocity"] == pytest.approx(
        0.04 * density / (2 * viscosity) * z * (16.4 - z), abs=0.11
    )
    assert "poiseuille.csv: velocity" in Path("report.html").read_text()


def test_a_hopper_follows_beverloos_law(device):
    openings, flows = np.array([4, 5, 6]), []
    for opening in openings:
        write_stl("other.stl", revolved([(opening / 2, 0), (opening / 2 + 3, 6), (opening / 2 + 3, 15)], 16))
        run(
            "hopper",
            device,
            "interactions[2].wall.mesh.file=other.stl",
            "steps=8000",
            'sources[0].region={"min": [-3.1, -3.1, 8], "max": [3.1, 3.1, 13]}',
            "sources[0].rate=150",
        )
        log = table("log.csv")[15:]
        flows.append(np.polyfit(log["time"], log["removed_1"], 1)[0])
    # The flow is C n sqrt(g) (D - k d)^(5/2), with n about 1.1 grains in a unit volume. A flat floor has
    # C = 0.58 and k = 1.5, and a steep cone lets more through.
    slope, intercept = np.polyfit(openings, np.power(flows, 0.4), 1)
    assert np.power(flows, 0.4) == pytest.approx(slope * openings + intercept, rel=0.03)
    assert 0.45 < slope**2.5 / 1.1 < 0.9
    assert 0.5 < -intercept / slope < 2


def test_a_drum_holds_its_bed_at_the_angle_that_lammps_does(device):
    run("drum", device)
    means, start = table("means.csv"), forcelink.Simulation("sim.json", device="cpu").state()
    assert means["torque"] == pytest.approx(means["moment"], rel=0.03)
    rows = zip(start.attributes["diameter"], start.positions, strict=True)
    Path("grains.data").write_text(
        f"grains\n\n{len(start)} atoms\n1 atom types\n"
        "-3 13 xlo xhi\n0 4.44 ylo yhi\n-3 13 zlo zhi\n\nAtoms\n\n"
        + "".join(f"{k + 1} 1 {d} 1.91 {x} {y} {z}\n" for k, (d, (x, y, z)) in enumerate(rows))
    )
    law = "hertz/material 2e4 0.3 0.3 tangential mindlin NULL 1 0.5 damping tsuji"
    lmp(f"""
        atom_style sphere\nboundary f p f\nnewton off\ncomm_modify vel yes\nread_data grains.data
        pair_style granular\npair_coeff * * {law}
        variable turn equal 0.1*step*dt
        region drum cylinder y 5 5 7.5 -9 19 rotate v_turn 5 0 5 0 1 0 units box
        fix 1 all nve/sphere\nfix 2 all gravity 1 vector 0 0 -1
        fix 3 all wall/gran/region granular {law} region drum
        variable angle equal atan((5-xcm(all,x))/(5-xcm(all,z)))
        timestep 0.004\nrun 8000
        fix 4 all ave/time 20 800 24000 v_angle file angle.txt\nrun 16000
    """)
    assert means["angle"] == pytest.approx(np.loadtxt("angle.txt")[1], abs=0.04)


def test_heat_is_balanced_and_flows_with_the_conductivity_that_lammps_finds(device):
    run("heat_flow", device)
    log, profile = table("log.csv"), table("profile.csv")
    gained = log["total_energy"] - log["total_energy"][0]
    assert log["heat_hot"] + log["heat_cold"] == pytest.approx(gained, abs=15)  # of some 4,000 each
    power = np.polyfit(log["time"][16:], (log["heat_hot"] - log["heat_cold"])[16:] / 2, 1)[0]
    slopes = [
        abs(np.polyfit(profile["z"][part], profile["profile"][part], 1)[0])
        for part in (slice(1, 8), slice(9, 16))
    ]
    # The five methods of LAMMPS's example KAPPA give 3.41 to 3.78 for this state. A run of this length has a
    # standard deviation of 9%, and this allows three.
    assert power / (2 * (256 / 0.6) ** (2 / 3)) / np.mean(slopes) == pytest.approx(3.45, rel=0.27)


def test_bonds_obey_the_law_of_mass_action(device):
    run("gel", device, "events[0].valence=1", "system.density=0.01", "stages[1].steps=60000")
    r = np.linspace(0.7, 2.2, 2000)
    repulsion = np.where(r < 2 ** (1 / 6), 4 * (r**-12 - r**-6) + 1, 0)
    constant = np.trapezoid(4 * np.pi * r**2 * np.exp(-15 * (r - 1.4) ** 2 - repulsion), r) / 0.1
    pairs = table("means.csv")["bonds"]
    assert pairs * 51200 / (512 - 2 * pairs) ** 2 == pytest.approx(constant / 2, rel=0.12)


def test_the_work_on_a_notched_sheet_is_its_energy_and_that_of_its_broken_bonds(device):
    run("fracture", device)
    log = table("log.csv")[1:]
    work = np.trapezoid(0.01 * log["load"], log["time"])
    released = 0.125 * log["events_broken"][-1]
    assert log["events_broken"][-1] > 40 and abs(log["load"][-100:].mean()) < 0.1 * log["load"].max()
    # A bond is found too long up to a step late, when it holds a little more.
    assert 0 < work - (log["total_energy"][-1] + released) < 0.015 * work
