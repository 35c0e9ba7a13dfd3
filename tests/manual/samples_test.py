"""Follows the tutorial and the how-to page as a reader would."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import ROOT


def follow(page):
    """A block of C++ or JSON is saved under the last file name before it. Returns Python's variables."""
    variables = {}
    path = f"{Path(os.environ['FORCELINK']).parent}:{os.environ['PATH']}"
    text = (ROOT / "docs" / page).read_text()
    for block in re.finditer(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        language, code = block.groups()
        if language == "python":
            exec(code, variables)
        elif language == "sh":
            subprocess.run(["sh", "-ec", code], env=os.environ | {"PATH": path}, check=True)
        elif language != "console":  # the install, which has tests of its own
            Path(re.findall(r"`(\w+\.(?:cu|json))`", text[: block.start()])[-1]).write_text(code)
    return variables


def test_the_tutorial_gets_nists_numbers():
    means = follow("tutorial.md")["means"]
    # Three standard errors of both.
    assert means["energy_per_particle"] == pytest.approx(-6.030, abs=0.012)
    assert means["pressure"] == pytest.approx(1.266, abs=0.07)


def test_the_recipes_work(capsys):
    follow("how_to.md")
    printed = dict(re.findall(r"(\w+) = (\S+)", capsys.readouterr().out))
    # At this state, Lennard-Jones has about 0.07 and 2.
    assert float(printed["D"]) == pytest.approx(0.065, abs=0.02)
    assert float(printed["viscosity"]) == pytest.approx(2, abs=0.4)


def test_replica_exchange_gives_boltzmanns_share(capsys):
    runpy.run_path(ROOT / "host/examples/python/replica_exchange.py")
    x = np.linspace(-2, 2, 4000)
    weights = np.exp(-(3 * (x**2 - 1) ** 2 + 0.2 * x) / 0.2)
    share = float(capsys.readouterr().out.split()[-1])
    assert share == pytest.approx(weights[x < 0].sum() / weights.sum(), abs=0.07)


def test_the_gallery_has_every_example():
    gallery = (ROOT / "docs/gallery.md").read_text()
    examples = ROOT / "host/examples"
    for path in [*examples.glob("*/"), *examples.glob("python/*.py")]:
        assert (
            not path.is_dir() and path.suffix != ".py" or f"examples/{path.relative_to(examples)}" in gallery
        )
    assert all((ROOT / "docs" / picture).exists() for picture in re.findall(r"\((gallery/.*?)\)", gallery))
