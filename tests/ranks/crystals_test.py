"""Many-body forces, small cells and moving tilts under mpirun."""

from pathlib import Path

import numpy as np
import pytest
from ranks_test import numbers, run, write

pytest.importorskip("forcelink")
from crystals import SW, TERSOFF, silicon  # noqa: E402

NPT = {
    "kind": "npt",
    "dt": 0.001,
    "temperature": 4000,
    "tau": 0.1,
    "pressure": 0,
    "tau_p": 0.3,
    "tilts": True,
}


@pytest.mark.parametrize(
    ("law", "ranks", "cells"), [(SW, 2, [4, 3, 3]), (TERSOFF, 4, [3, 3, 3]), (SW, 2, [6, 1, 1])]
)
def test_several_ranks_do_as_one_does_and_resume_exactly(device, law, ranks, cells):
    config = {
        "units": "metal",
        "system": silicon(temperature=6000) | {"cells": cells},
        "interactions": [law],
        "integrator": NPT,
        "steps": 120,
        "output": {
            "log": {"file": "log.csv", "every": 10},
            "checkpoint": {"file": "run.chk"},
            "final": {"file": "end.xyz"},
        },
    }
    flags = "--precision", "double", "--device", device
    run(1, write("one", config), *flags)
    run(ranks, write("whole", config), *flags)
    run(ranks, write("parts", config), "--steps", "53", *flags)
    run(ranks, "parts/sim.json", "--resume", *flags)
    for file in "log.csv", "end.xyz":
        np.testing.assert_allclose(
            numbers(Path("whole", file)), numbers(Path("one", file)), rtol=1e-6, atol=1e-7
        )
        assert Path("parts", file).read_bytes() == Path("whole", file).read_bytes(), file
