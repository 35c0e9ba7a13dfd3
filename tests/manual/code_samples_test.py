"""Runs the samples on the manual's pages about forces and programming."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, ROOT

import forcelink

PAGES = "forces formulas beyond_pairs many_body long_range routes api c_api python editing mpi glossary"
EXAMPLES = ROOT / "host/examples"
HEADERS, LIBRARIES = ROOT / "core/include", PROGRAM.parents[1] / "lib"
PAIRS = {"between": ["all", "all"]}
MELT = {
    "system": {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1},
    "interactions": [PAIRS | {"force": "lj", "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}],
    "integrator": {"kind": "nve", "dt": 0.005},
    "steps": 10,
    "output": {"log": {"file": "log.csv", "every": 10}},
}
# How to use each plugin sample that no JSON sample uses.
USES = {
    "soft_core": PAIRS | {"cutoff": 1.5, "params": {"strength": 2, "radius": 1.5}},
    "spring_func": {"bonds": "all"},
    "pair_thermostat": PAIRS | {"cutoff": 1.5, "params": {"gamma": 1, "temperature": 1}},
    "cosine_squared": {"angles": "all", "params": {"k": 1, "theta0": 2}},
    "bowl": {"on": "all", "params": {"radius": 1}},
    "sticky": PAIRS,
    "dipoles": PAIRS | {"cutoff": 2},
    "rough": PAIRS,
    "crowded": PAIRS,
    "axilrod_teller": PAIRS,
    "centered": PAIRS,
    "newton": PAIRS | {"cutoff": 3, "long_range": {}, "params": {"g": 1}},
    "linear": PAIRS | {"cutoff": 1.5, "params": {"k": 1, "weights": [1, 2]}},
}


def read_samples():
    """Sorts the fenced blocks by how they are run."""
    samples = {}
    for page in PAGES.split():
        text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
        for language, code in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
            kind = "json" if language in ("json", "jsonc") else f"{page} {language}"
            if language == "cpp" and code.startswith("#include <forcelink/plugin.hpp>"):
                kind = "plugin"
            elif language == "cpp" and "// ...\n" in code:
                kind = "excerpt"
            samples.setdefault(kind, []).append(code)
    return samples


SAMPLES = read_samples()


def shell(command, **variables):
    return subprocess.check_output(["sh", "-ec", command], env=os.environ | variables, text=True)


def compile_and_run(compiler, file, code):
    Path(file).write_text(code)
    command = f'{compiler} {file} -I"$headers" -L"$lib" -lforcelink; LD_LIBRARY_PATH="$lib" ./a.out'
    return shell(command, headers=str(HEADERS), lib=str(LIBRARIES))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that samples name. All plugins join taps.cu, so that one compilation serves."""
    folder = tmp_path_factory.mktemp("samples")
    # With a system header, each use would run the preprocessor.
    taps = (EXAMPLES / "source/taps.cu").read_text().replace("#include <cmath>", "")
    (folder / "taps.cu").write_text(taps + "".join(SAMPLES["plugin"]))
    rows = "".join(f"{k + 1} {k / 2} {3 - k / 2} 1\n" for k in range(7))
    (folder / "pair.table").write_text(f"MORSE\nN 7\n\n{rows}")
    return folder


def assert_gives_forces(interaction, **config):
    if interaction.get("force") in [*USES, "models"]:
        interaction = interaction | {"source": "taps.cu", "constants": {"TAPS": 3}}
    random = np.random.default_rng(1)
    positions = np.indices([3, 3, 3]).reshape(3, -1).T + random.uniform(0.9, 1.1, [27, 3])
    system = forcelink.System(
        [24, 24, 24],
        positions,
        types=["1", "1", "2", "2", "1", "O", "O", "O", "ions"] * 3,
        charges=random.normal(size=27),
        velocities=random.normal(size=[27, 3]),
        bonds=[[0, 1], [1, 4]],
        angles=[[0, 1, 4]],
        attributes={"diameter": np.full(27, 1.1), "stickiness": np.ones(27)},
    )
    config |= {"system": system, "interactions": [interaction], "integrator": {"kind": "nve", "dt": 1e-3}}
    simulation = forcelink.Simulation(config, device="cpu", threads=1)
    simulation.run(2)
    forces = simulation.forces()
    assert np.abs(forces).max() > 1e-3, interaction
    if "on" not in interaction:  # Newton's third law, to single precision
        assert np.abs(forces.sum(axis=0)).max() < 1e-4 * np.abs(forces).max(), interaction


def test_every_sample_has_a_test():
    here = {"plugin", "json", "excerpt", "mpi cpp", "c_api c", "c_api matlab", "c_api sh"}
    in_package_test = {"python python", "editing python"}
    assert set(SAMPLES) == here | in_package_test


def test_the_plugins_give_forces(folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = re.findall(r"^FORCELINK_\w+\((\w+)", "".join(SAMPLES["plugin"]), re.MULTILINE)
    assert set(names) == {*USES, "models"}
    for name, keys in USES.items():
        assert_gives_forces(keys | {"force": name})


@pytest.mark.parametrize("code", SAMPLES["json"], ids=range(len(SAMPLES["json"])))
def test_the_interactions_give_forces(code, folder, monkeypatch):
    monkeypatch.chdir(folder)
    config = json.loads(f'{{"interactions": [{code}]}}' if code.startswith("{") else f"{{{code}}}")
    for interaction in config.pop("interactions"):
        assert_gives_forces(interaction, **config)


def test_the_excerpts_are_from_examples_that_run():
    programs = [(EXAMPLES / name).read_text() for name in ("driver/melt.cpp", "function/spring.cu")]
    for code in SAMPLES["excerpt"]:
        pattern = "(?s:.*)".join(r"\s+".join(map(re.escape, part.split())) for part in code.split("// ..."))
        assert any(re.search(pattern, program) for program in programs), code


def test_the_ranks_sample_runs_its_job():
    (code,) = SAMPLES["mpi cpp"]
    Path("sim.json").write_text(json.dumps(MELT))
    program = f"#include <forcelink/job.hpp>\n#include <forcelink/ranks.hpp>\nint main() {{{code}}}"
    compile_and_run("${CXX:-c++} -std=c++20", "main.cpp", program)
    assert Path("log.csv").read_text().splitlines()[-1].startswith("10,")


def test_the_c_sample_conserves_energy():
    (code,) = SAMPLES["c_api c"]
    gaussian = PAIRS | {"energy_formula": "exp(-r^2)", "cutoff": 2}
    Path("melt.json").write_text(json.dumps(MELT))
    start = forcelink.Simulation(MELT | {"interactions": [*MELT["interactions"], gaussian]}).observe()
    # The unshifted cutoffs let the energy wander by a few percent.
    assert float(compile_and_run("${CC:-cc}", "main.c", code)) == pytest.approx(start.total_energy, rel=0.05)


@pytest.mark.skipif(
    not (shutil.which("mkoctfile") and shutil.which("octave-cli")), reason="there is no Octave"
)
def test_the_octave_sample_gets_the_positions():
    (script,), (commands,) = SAMPLES["c_api matlab"], SAMPLES["c_api sh"]
    Path("melt.json").write_text(json.dumps(MELT))
    Path("melt.m").write_text(script + "disp(size(x))\n")
    Path("prefix/share").mkdir(parents=True)
    for name, target in {"include": HEADERS, "lib": LIBRARIES, "share/forcelink": ROOT}.items():
        Path("prefix", name).symlink_to(target)
    assert shell(commands, prefix="prefix").split() == ["3", "256"]
