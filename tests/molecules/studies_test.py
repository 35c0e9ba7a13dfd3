"""Whole runs of the examples, against published values and LAMMPS."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, call, flags_for


def means_of(example, device, *flags, config="sim.json", prefix=""):
    shutil.copytree(ROOT / "host/examples" / example, ".", dirs_exist_ok=True)
    assert "warning" not in call("run", config, *flags, *flags_for(device)).stderr
    assert "<svg" in Path(prefix + "report.html").read_text()
    means = np.genfromtxt(prefix + "means.csv", delimiter=",", names=True)
    print(dict(zip(means.dtype.names, means.tolist(), strict=True)))
    return means


def require_gpu(device):
    if device == "cpu":
        pytest.skip("it takes minutes on a CPU")


@pytest.mark.parametrize(
    ("config", "prefix", "density"), [("sim.json", "", 0.998), ("tip4p.json", "tip4p_", 0.997)]
)
def test_water_has_the_density_of_its_model(device, config, prefix, density):
    require_gpu(device)
    means = means_of("water", device, "--set", "system.molecules[0].count=4096", config=config, prefix=prefix)
    assert means["grams_per_cm3"] == pytest.approx(density, abs=0.003)  # four standard errors
    assert means["temperature"] == pytest.approx(298, abs=1.5)  # whole steps read cold


def test_molten_salt_has_the_density_and_the_energy_that_lammps_finds(device):
    means = means_of("molten_salt", device, "--set", "stages[1].steps=2000", "--set", "stages[2].steps=6000")
    assert means["grams_per_cm3"] == pytest.approx(1.404, rel=0.025)
    assert means["potential_energy"] == pytest.approx(-1886.7, abs=3)


def test_counterions_condense_as_manning_has_it(device):
    require_gpu(device)
    # His limit for an endless rod is 1 - b/(Bjerrum length), for a distance b between charges.
    assert means_of("polyelectrolyte", device)["condensed"] == pytest.approx(1 - 0.97 / 3, abs=0.15)


def test_rods_line_up(device):
    require_gpu(device)
    assert means_of("rods", device)["order"] > 0.6
    assert np.genfromtxt("log.csv", delimiter=",", names=True)["order"][0] < 0.15
