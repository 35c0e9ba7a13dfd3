"""The package's docs, stubs and command."""

import ast
import doctest
import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import forcelink

ROOT = Path(__file__).parents[2]


def test_the_stub_names_all_that_the_module_has():
    def names(nodes):
        found = {getattr(node, "name", None) or getattr(node, "target", ast.Name("_")).id for node in nodes}
        return {name for name in found if not name.startswith("_")}

    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    folder = Path(forcelink.__file__).parent
    assert (folder / "py.typed").exists()
    stub = ast.parse((folder / "_core.pyi").read_text()).body
    assert names(stub) == public(forcelink._core)
    job = next(node for node in stub if getattr(node, "name", "") == "Job")
    assert names(job.body) == public(forcelink._core.Job)


def test_all_that_is_public_has_a_docstring():
    for name in forcelink.__all__:
        kind = getattr(forcelink, name)
        assert kind.__doc__, name
        for member, value in vars(kind).items():
            if not member.startswith("_") and (inspect.isroutine(value) or isinstance(value, property)):
                assert value.__doc__, f"{name}.{member}"


def test_the_docstrings_examples_run():
    result = doctest.testmod(forcelink._simulation)
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/editing.md", "docs/observables.md"])
def test_the_manuals_samples_run(page, device):
    samples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert samples
    needs_gpu = [sample for sample in samples if "import torch" in sample]
    if device == "gpu":
        pytest.importorskip("torch")
    exec("".join(sample for sample in samples if device == "gpu" or sample not in needs_gpu), {})


def test_the_example_finds_the_liquids_diffusion_constant(capsys):
    runpy.run_path(ROOT / "host/examples/python/diffusion.py")
    # 0.03 for 864 particles at this state. One run of 20 time units has an error of some 10%.
    assert float(capsys.readouterr().out.removeprefix("D = ")) == pytest.approx(0.031, abs=0.008)


def test_the_command_is_the_native_program():
    def call(*arguments):
        return subprocess.run([sys.executable, "-m", "forcelink", *arguments], capture_output=True, text=True)

    assert call("--version").stdout == f"forcelink {forcelink.__version__}\n"
    assert call("run", "missing.json").returncode == 2
