"""Runs every fenced sample on the manual's pages about configs, as part of a small simulation."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import FROZEN, PROGRAM, ROOT, call

import forcelink

PAGES = """config starting integrators output files analysis observables biases constraints driving walls
events potential_files commands check""".split()
CONFIG_KEYS = json.loads((ROOT / "docs/config.schema.json").read_text(encoding="utf-8"))["properties"].keys()
STEPS = 100  # of each stage, which also caps each `every`
ON_ONE_CORE = ["--device=cpu", "--threads=1"]

CRYSTAL = {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1}
LOG = {"file": "log.csv", "every": 10}
SETS = "ligand pocket solvent grip plate blade cells".split()
MELT = {
    "system": CRYSTAL | {"types": [{"name": "A", "fraction": 0.8}, {"name": "B"}]},
    "sets": {name: {"ids": [10 * k + 1, 10 * k + 2]} for k, name in enumerate(SETS)},
    "interactions": [
        {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
    ],
    "integrator": {"kind": "nvt", "dt": 0.005, "temperature": 1, "tau": 0.5},
    "steps": 200,
    "output": {"log": LOG},
}
TANK = CRYSTAL | {"box": [7, 7, 14], "periodic": [True, True, False], "attributes": {"diameter": 1}}
WATER = [{"file": name, "count": 8} for name in ("held.data", "water.data")]
# What a sample that has this text needs in place of MELT's keys.
SETTINGS = {
    '"system"': {"sets": {}, "interactions": []},
    '"Na"': {"units": "real"},
    '"rigid"': {
        "system": {"molecules": WATER, "density": 0.01, "temperature": 1},
        "sets": {"colloid": {"types": ["O", "H"]}},
    },
    '"eam"': {"units": "metal", "system": CRYSTAL | {"types": [{"name": n, "mass": 60} for n in "ABC"]}},
    '"drum"': {"system": TANK},
    '"reflecting_walls"': {"system": TANK},
    '"sources"': {"system": TANK},
    '"sinks"': {"system": TANK | {"attributes": {"age": 101}}},
    '"events"': {"system": CRYSTAL | {"attributes": {"diameter": 1.3}}, "interactions": []},
    "--resume": {"output": {"log": LOG, "checkpoint": {"file": "state.ckpt"}}},
}


def samples(*languages):
    """Those in these languages, or all. Each has its page and line as its id."""
    found = []
    for page in PAGES:
        text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
        for block in re.finditer(r"(```+|~~~+)(.*?)\n(.*?)\1", text, re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            if block[2] in languages or not languages:
                found.append(pytest.param(block[3], id=f"{page}.md:{line}"))
    return found


@pytest.fixture(autouse=True)
def files_that_samples_name(in_empty_folder):
    Path("melt.json").write_text(json.dumps(MELT))
    for name in ("water.data", "melt.data"):
        shutil.copy(ROOT / "host/examples/water/spce.data", name)
    labels = "Bond Type Labels\n\n1 OH\n\nAngle Type Labels\n\n1 HOH\n\nMasses"
    water = Path("water.data").read_text()
    Path("held.data").write_text(water.replace("1 O\n2 H", "1 OW\n2 HW").replace("Masses", labels))
    shutil.copy(FROZEN / "v1/configs/soft.table", "pairs.table")
    shutil.copy(FROZEN / "v2/configs/blade.stl", "drum.stl")
    element = "29 60 3.6 fcc\n0 -1 -2 -3 -4\n0.04 0.03 0.02 0.01 0\n"
    Path("CuNi.eam.alloy").write_text("\n\n\n2 Cu Ni\n5 1 5 0.5 2\n" + 2 * element + 3 * "0 3 2 1 0\n")


def base_for(sample):
    config = dict(MELT)
    for text, keys in SETTINGS.items():
        if text in sample:
            config |= keys
    return config


def shortened(entry):
    return entry | {key: min(entry[key], STEPS) for key in ("steps", "every") if key in entry}


def as_config(sample):
    """A sample is a config, some of a config's keys, or interactions."""
    text = re.sub(r"//.*", "", sample)
    entries = json.loads(f"[{{{text}}}]" if text.startswith('"') else f"[{text}]", object_hook=shortened)
    config = base_for(sample) | {"steps": STEPS}
    config |= entries[0] if entries[0].keys() <= CONFIG_KEYS else {"interactions": entries}
    if "stages" in config:
        del config["steps"]
    return config


def columns(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_every_sample_has_a_test():
    tested = samples("json", "jsonc", "sh", "cpp", "python", "csv", "text")
    assert [sample.id for sample in samples()] == [sample.id for sample in tested]


@pytest.mark.parametrize("sample", samples("json", "jsonc"))
def test_a_config_runs_and_writes_its_files(sample):
    config = as_config(sample)
    config["output"] = MELT["output"] | config["output"]
    Path("sample.json").write_text(json.dumps(config))
    call("run", "sample.json", *ON_ONE_CORE)
    log = columns("log.csv")
    assert log["step"][-1] >= STEPS and np.isfinite(log["total_energy"]).all()
    for name in re.findall(r'"file": "(.*?)"', json.dumps(config["output"])):
        assert Path(name).read_bytes().count(b"\n") > 1, name
    counts = [log[name][-1] for name in log.dtype.names if re.match("inserted_|removed_|events_", name)]
    assert not counts or any(counts)


@pytest.mark.parametrize("sample", samples("sh"))
def test_commands_succeed(sample):
    Path("melt.json").write_text(json.dumps(base_for(sample)))
    before = set(os.listdir())
    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", sample], env=os.environ | {"PATH": path, "OMP_NUM_THREADS": "1"}, check=True)
    assert set(os.listdir()) > before
    assert all(columns(log)["step"][-1] == MELT["steps"] for log in Path().glob("log*.csv"))


def test_the_plugins_give_what_their_code_says():
    """All go in one file, since compiling is slow."""
    source = "".join(sample.values[0] for sample in samples("cpp"))
    assert re.findall(r"FORCELINK_\w+\((\w+)", source) == ["crowding", "bell"], "try a new plugin below"
    Path("samples.cu").write_text(source)
    call("build", "samples.cu", "-o", "plugins")
    dimers = {"count": 10, "blocks": [{"type": "A", "length": 2}]}
    config = MELT | {
        "plugins": ["plugins"],
        "system": {"chains": [dimers], "density": 1e-6, "attributes": {"weakness": 1}},
        "sets": {},
        "interactions": [],
        "quantities": {"room": {"plugin": "crowding", "cutoff": 2}},
        "events": [{"bonds": "all", "plugin": "bell", "params": {"k_off": 100, "length": 1}, "break": True}],
    }
    sim = forcelink.Simulation(config, device="cpu", threads=1)
    assert sim.measure(mean="room") == pytest.approx(np.e)  # from one neighbour at r = 1
    sim.run(STEPS)
    assert sim.counters() == {"events_1": 10}


@pytest.mark.parametrize("sample", samples("python"))
def test_python_runs(sample):
    if "Plumed" in sample:
        pytest.importorskip("plumed")
        if "PLUMED_KERNEL" not in os.environ:
            pytest.skip("PLUMED_KERNEL is not set")
    variables = {"forcelink": forcelink, "sim": forcelink.Simulation("melt.json", device="cpu", threads=1)}
    exec(sample, variables)
    assert variables["sim"].observe().potential_energy < 0


@pytest.mark.parametrize("sample", samples("csv"))
def test_the_log_has_these_columns(sample):
    call("run", "melt.json", *ON_ONE_CORE)
    assert Path("log.csv").read_text().startswith(sample)


@pytest.mark.parametrize("sample", samples("text"))
def test_eval_prints_these_keys(sample):
    assert list(json.loads(call("eval", "melt.json", *ON_ONE_CORE).stdout)) == re.findall(r'"(\w+)":', sample)
