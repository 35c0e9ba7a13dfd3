"""Configs and half-finished runs of each release still end where they did when they were stored."""

import csv
import json
import re
import shutil

import pytest
from program import FROZEN, ROOT, call, flags_for

# The kinetic and the potential energy at the last step, on the CPU in double.
ENDS = {
    name: end for file in FROZEN.glob("*/ends.json") for name, end in json.loads(file.read_text()).items()
}
CONFIGS = sorted(FROZEN.glob("*/configs/*.json"))
ROUNDING = 1e-8  # with what the steps make of it


def end_of(log):
    last = list(csv.DictReader(log.read_text().splitlines()))[-1]
    return [float(last["kinetic_energy"]), float(last["potential_energy"])]


@pytest.fixture
def study(tmp_path):
    for folder in FROZEN.glob("*/configs"):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.mark.parametrize("name", [file.stem for file in CONFIGS])
def test_a_config_means_the_same(study, name):
    log = ["--set=output.log.file=log.csv", "--set=output.log.every=1"]
    call("run", study / f"{name}.json", *log, *flags_for("cpu-double"))
    assert end_of(study / "log.csv") == pytest.approx(ENDS[name], rel=ROUNDING, abs=0)


@pytest.mark.parametrize("target", ["cpu-double", "gpu-double"])
@pytest.mark.parametrize("name", sorted(folder.name for folder in FROZEN.glob("*/runs/*")))
def test_a_run_resumes_and_continues_its_files(study, name, target):
    (stored,) = FROZEN.glob(f"*/runs/{name}")
    shutil.copytree(stored, study, dirs_exist_ok=True)
    call("run", study / f"{name}.json", "--resume", *flags_for(target))
    # The stored half of the melt was made with a piston that lacked the kT of the centre of mass.
    end, slack = (ENDS["melt, resumed"], 2e-3) if name == "melt" else (ENDS[name], 0)
    assert end_of(study / "log.csv") == pytest.approx(end, rel=ROUNDING, abs=0)
    assert (study / "log.csv").read_text().startswith((stored / "log.csv").read_text())

    def tables():
        files = sorted(set(study.glob("*.csv")) - {study / "soft.csv"})
        rows = [row for file in files for row in file.read_text().split()[1:]]
        return [float(cell or 0) for row in rows for cell in row.split(",")]

    resumed = tables()
    call("run", study / f"{name}.json", "--overwrite", *flags_for(target))
    assert resumed == pytest.approx(tables(), rel=ROUNDING + slack, abs=1e-14 + slack)


@pytest.mark.parametrize(("name", "frames"), [("melt", "frames.gsd"), ("grains", "frames.xyz")])
def test_a_trajectory_opens_as_the_state_that_it_began_with(study, name, frames):
    def forces(*changes):
        done = call("eval", study / f"{name}.json", *changes, *flags_for("cpu-double"))
        return [part for force in json.loads(done.stdout)["forces"] for part in force]

    start = forces()
    read = forces("--set=system=" + json.dumps({"file": str(FROZEN / "v1/runs" / name / frames)}))
    assert read == pytest.approx(start, abs=1e-4 * max(start))  # GSD has single precision


def words_of(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
        yield from schema.get("enum", [])
        yield from [schema["const"]] if isinstance(schema.get("const"), str) else []
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from words_of(part)


def test_every_key_and_every_shipped_force_is_in_a_stored_config():
    used = {word for file in CONFIGS for word in re.findall('"(.*?)"', file.read_text())}
    offered = set(words_of(json.loads((ROOT / "docs/config.schema.json").read_text())))
    for force in json.loads(call("list", "--json").stdout)["forces"]:
        offered |= {force["name"], *(parameter["name"] for parameter in force["parameters"])}
    assert offered - used == set()
