"""Many-body forces, small cells and moving tilts under mpirun."""

import pytest
from ranks_test import expect_as_one_rank_and_exact_resume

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
    expect_as_one_rank_and_exact_resume(config, ranks, device, 53)
