"""Long-range forces, constraints and rigid bodies under mpirun."""

import numpy as np
import pytest
from ranks_test import call, expect_as_one_rank_and_exact_resume, write

pytest.importorskip("forcelink")
from molecules import ALL, MOLECULES, copies_of  # noqa: E402

NPT = {"kind": "npt", "dt": 0.004, "temperature": 1, "tau": 0.2, "pressure": 0.5, "tau_p": 1}
OUTPUT = {
    "log": {"file": "log.csv", "every": 10},
    "checkpoint": {"file": "run.chk"},
    "final": {"file": "end.xyz"},
}


def config_for(name, periodic=True):
    molecule = MOLECULES[name]
    system = copies_of(molecule, 5 if len(molecule.masses) < 9 else 3, 2 if len(molecule.masses) < 9 else 4)
    system.charges = np.random.default_rng(0).normal(size=len(system.masses)) * 0.1
    system.charges -= system.charges.mean()
    system.positions = system.positions + 1  # so that none lies across the open axis
    system.write("start.gsd")
    return {
        "system": {"file": "../start.gsd", "periodic": [True, True, periodic]},
        **({"constraints": molecule.constraints} if molecule.constraints else {"rigid": ["all"]}),
        "interactions": [
            {"energy_formula": "9*(1 - r)^3", "between": ALL, "cutoff": 1},
            {
                "force": "coulomb",
                "between": ALL,
                "cutoff": 2,
                "long_range": {},
                "bonded_weights": [0, 0, 0.5],
            },
        ],
        "integrator": NPT if periodic else {"kind": "langevin", "dt": 0.004, "temperature": 1, "damping": 1},
        "steps": 60,
        "output": OUTPUT,
    }


@pytest.mark.parametrize(
    ("name", "ranks", "periodic"),
    [("water", 2, True), ("chain", 3, True), ("with_site", 2, False), ("lump", 2, True)],
)
def test_several_ranks_do_as_one_does_and_resume_exactly(device, name, ranks, periodic):
    config = config_for(name, periodic)
    expect_as_one_rank_and_exact_resume(config, ranks, device, 33)


def test_a_constraint_that_fails_on_any_rank_is_named(device):
    config = config_for("water") | {"integrator": {"kind": "nve", "dt": 5}}
    done = call(2, "run", write("fails", config), "--device", device)
    assert done.returncode == 1
    assert "step 0: " in done.stderr
    assert "Is dt too large" in done.stderr
