"""The constraints and the rigid bodies of files, under mpirun."""

from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest
from ranks_test import NVE, SOFT, run, write

forcelink = pytest.importorskip("forcelink")


@pytest.mark.parametrize("held", [{}, {"constraints": [{"bonds": "1", "length": 0.6}]}, {"rigid": ["all"]}])
def test_several_ranks_hold_and_write_what_one_does(held):
    own = forcelink.Groups([[0, 1]], ["0.5"])
    points = [[1, 1, 1], [1.5, 1, 1], [1, 1.6, 1]]
    forcelink.System([9, 9, 9], points, bonds=[[0, 2]], constraints=own).write("vee.gsd")
    config = held | {
        "system": {"molecules": [{"file": "../vee.gsd", "count": 101}], "density": 0.5, "temperature": 1},
        "interactions": [SOFT],
        "integrator": NVE,
        "steps": 40,
        "output": {"trajectory": {"file": "run.gsd", "every": 20}, "checkpoint": {"file": "run.ckpt"}},
    }
    flags = ("--precision", "double", "--device", "cpu")
    run(1, write("one", config), *flags)
    run(2, write("whole", config), *flags)
    run(2, write("parts", config), "--steps", "23", *flags)
    run(2, "parts/sim.json", "--resume", *flags)
    assert Path("parts/run.gsd").read_bytes() == Path("whole/run.gsd").read_bytes()
    with gsd.hoomd.open("one/run.gsd") as one, gsd.hoomd.open("whole/run.gsd") as two:
        assert two[-1].constraints.N == (202 if "constraints" in held else 101)
        assert two[-1].particles.body[-1] == (300 if "rigid" in held else -1)
        np.testing.assert_allclose(two[-1].particles.position, one[-1].particles.position, atol=1e-5)
