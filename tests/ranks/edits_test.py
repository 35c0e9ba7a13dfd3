"""Edits of a running simulation, on several ranks."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import flags_for

DRIVER = Path(os.environ["FORCELINK"]).with_name("forcelink_ranks_edits")
MPIRUN = Path(__file__).with_name("mpirun")


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_ranks_edit_and_refuse_as_one_process_does(device):
    flags_for(device)  # which skips a missing GPU
    one, three = (
        subprocess.run([*launcher, DRIVER, device], capture_output=True, text=True, timeout=300, check=False)
        for launcher in ([], [MPIRUN, "-n", "3"])
    )
    assert (one.returncode, three.returncode) == (0, 0), one.stderr + three.stderr
    expected, found = (np.loadtxt(done.stdout.splitlines()) for done in (one, three))
    assert len(expected) == 47
    np.testing.assert_allclose(found, expected, rtol=1e-8)  # sums are in another order
    for cause in ("no particle has the id -4", "images"):
        assert cause in one.stderr
        assert cause in three.stderr
    assert "an external force needs all particles on one rank" in three.stderr
