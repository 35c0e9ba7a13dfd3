"""Observables and biases under mpirun."""

from pathlib import Path

import numpy as np
import pytest
from observed import FILES, OBSERVED
from ranks_test import CRYSTAL, LIQUID, call, numbers, run, write

CONFIG = (
    LIQUID
    | OBSERVED
    | {
        "system": CRYSTAL
        | {"jitter": 0.01, "types": [{"name": "A"}, {"name": "B", "fraction": 0.2, "mass": 2}]},
        "variables": OBSERVED["variables"] | {"size": {"mean": "dx^2*mass", "of": "B"}},
        "biases": [{"energy_formula": "30*(d - 1)^2 + 10*size"}],
        "integrator": {"kind": "npt", "dt": 0.004, "temperature": 2, "tau": 0.5, "pressure": 1, "tau_p": 1},
        "steps": 60,
    }
)


@pytest.mark.parametrize("ranks", [2, 3])
def test_several_ranks_measure_and_bias_as_one_does_and_resume_exactly(device, ranks):
    flags = "--precision", "double", "--device", device
    run(1, write("one", CONFIG), *flags)
    run(ranks, write("whole", CONFIG), *flags)
    run(ranks, write("parts", CONFIG), "--steps", "33", *flags)
    run(ranks, "parts/sim.json", "--resume", *flags)
    for name in FILES:
        np.testing.assert_allclose(
            numbers(Path("whole", name)), numbers(Path("one", name)), rtol=1e-6, atol=1e-7, err_msg=name
        )
        assert Path("parts", name).read_bytes() == Path("whole", name).read_bytes(), name


def test_several_ranks_list_the_same_pairs():
    one, two = (
        call(ranks, "eval", write(".", CONFIG), "--pairs", "0", "--per-particle", "--precision", "double")
        for ranks in (1, 2)
    )
    assert two.returncode == 0, two.stderr
    Path("one").write_text(one.stdout), Path("two").write_text(two.stdout)
    np.testing.assert_allclose(numbers("two"), numbers("one"), rtol=1e-8, atol=1e-8)


def test_a_bad_variable_is_refused_once():
    done = call(2, "run", write(".", CONFIG | {"variables": {"d": {"sum": "x*w"}}}))
    assert done.returncode == 2 and done.stderr.count('variables.d.sum: "w"') == 1
