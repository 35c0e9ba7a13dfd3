"""Python as it is used in a notebook."""

import base64
import html
import json
import re
from pathlib import Path

import numpy as np
import pytest

import forcelink

LIQUID = {
    "system": {
        "lattice": "fcc",
        "cells": [4, 4, 4],
        "density": 0.8,
        "temperature": 1,
        "types": [{"name": "<b>"}],
    },
    "interactions": [
        {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
    ],
    "integrator": {"kind": "nve", "dt": 0.005},
}
OUTPUT = {"log": {"file": "log.csv", "every": 50}, "report": {"file": "report.html"}}


def test_a_real_kernel_shows_progress_pictures_and_the_report():
    client = pytest.importorskip("nbclient").NotebookClient
    cells = pytest.importorskip("nbformat").v4
    sources = [
        "import time, forcelink\n"
        f"sim = forcelink.Simulation({LIQUID | {'output': OUTPUT}}, device='cpu')\nsim.run(1);",
        "for _ in range(2):\n    sim.run(7, callback=lambda now: time.sleep(0.1))",
        "sim.run(7, callback=lambda now: time.sleep(0.1), progress=False);",
        "sim",
        "sim.state()",
        "sim.report()",
    ]
    notebook = client(cells.new_notebook(cells=list(map(cells.new_code_cell, sources)))).execute()
    short, [bar], quiet, [drawn], [state], [report] = (
        [output.data["text/html"] for output in cell.outputs] for cell in notebook.cells
    )
    assert not short and not quiet and '<progress value="7" max="7"></progress> step 15 of 15' in bar
    for card in drawn, state:
        assert base64.b64decode(re.search(r"base64,(.*?)\"", card)[1]).startswith(b"\x89PNG")
        assert "<td>&lt;b&gt;</td>" in card and "<td>256</td>" in card
    assert (
        html.unescape(re.search(r'srcdoc="(.*?)"', report, re.DOTALL)[1]) == Path("report.html").read_text()
    )


def test_logs_and_measurements_go_into_pandas():
    table = pytest.importorskip("pandas").DataFrame
    simulation = forcelink.Simulation(LIQUID | {"output": OUTPUT}, device="cpu")
    with pytest.raises(forcelink.InputError, match="until a run has ended"):
        simulation.results()
    recorded = table(simulation.record(200, "pressure", every=50, each="total_energy/N"))
    logged = table(simulation.results())[1:]
    assert list(recorded.step) == list(logged.step) == [50, 100, 150, 200]
    assert list(recorded.time) == list(logged.time) and list(recorded.pressure) == list(logged.pressure)
    assert list(recorded.each) == pytest.approx(logged.total_energy / 256)
    with pytest.raises(forcelink.InputError, match=r"no file for 'rdf'; it has \['log'\]"):
        simulation.results("rdf")

    axes = [{"along": "x", "bins": 2}, {"along": "z", "bins": 3}]
    profile = table(simulation.measure(mean="z", by=axes).columns())
    assert profile["count"].sum() == 256 and list(profile.value) == pytest.approx(profile.axis_1, abs=0.3)
    pairs = table(simulation.pairs(0).columns())
    assert pairs.energy.sum() == pytest.approx(simulation.observe().potential_energy, rel=1e-5)


def test_a_vector_attribute_comes_out_as_it_went_in():
    dipoles = np.arange(6.0).reshape(2, 3)
    system = forcelink.System([5, 5, 5], [[0, 0, 0], [1, 1, 1]], attributes={"dipole": dipoles})
    system.attributes["orientation"] = [[0, 0, 1, 0], [1, 0, 0, 0]]
    simulation = forcelink.Simulation(system, device="cpu")
    for attributes in system.attributes, simulation.attributes, simulation.state().attributes:
        assert "dipole" in attributes and (attributes.get("dipole") == dipoles).all()
        assert list(attributes["dipole_y"]) == [1, 4] and list(attributes["orientation"][0]) == [0, 0, 1, 0]
        with pytest.raises(ValueError, match="read-only"):
            attributes["dipole"][0] = 1
    del system.attributes["dipole"]
    assert "dipole_x" not in system.attributes


def test_masks_ids_and_indices_are_never_taken_for_each_other():
    system = forcelink.System([5, 5, 5], np.diag([1, 2, 3]), ids=[1, 5, 9])
    simulation = forcelink.Simulation(system, device="cpu")
    simulation.add_set("far", simulation.positions.sum(1) > 1.5)
    assert list(simulation.members("far")) == [False, True, True]
    assert simulation.indices_of([[9, 1]]).tolist() == [[2, 0]]
    for call, message in [
        (lambda: simulation.add_set("rows", [0, 1, 2]), "True or False for each of the 3"),
        (lambda: simulation.remove_particles([True]), "True or False for each of the 3"),
        (lambda: simulation.add_bonds([True, True]), "expected ids, found a mask"),
        (lambda: simulation.indices_of(10), "no particle has the id 10"),
    ]:
        with pytest.raises(forcelink.InputError, match=message):
            call()
    simulation.remove_particles([False, True, False])
    assert list(simulation.ids) == [1, 9]


def test_the_seed_is_a_keyword():
    Path("liquid.json").write_text(json.dumps(LIQUID | {"seed": 3}))
    expected = forcelink.Simulation(LIQUID | {"seed": 7}).velocities
    for config in LIQUID, "liquid.json":
        assert (forcelink.Simulation(config, seed=np.int64(7)).velocities == expected).all()
        assert (forcelink.Simulation(config).velocities != expected).all()
