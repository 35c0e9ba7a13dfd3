"""Forces on the ends of angles and dihedrals under mpirun."""

import json
from pathlib import Path

import numpy as np
from lammps_runs import write_chain
from ranks_test import call


def test_several_ranks_have_the_forces_of_one(device):
    sections = {
        "Pair Coeffs": ["1 0.7 0.9 0.3 0.7", "2 1.4 0.6"],
        "Angle Coeffs": ["1 2.3 110 4 1.7", "2 5 75 0 0"],
        "Dihedral Coeffs": ["1 2.3 3 110 0.5", "2 0.7 2 -60 1"],
    }
    write_chain("chain.data", sections)
    entries = [{"lammps_style": "charmm", key: "all"} for key in ["angles", "dihedrals"]]
    Path("sim.json").write_text(json.dumps({"system": {"file": "chain.data"}, "interactions": entries}))
    flags = ("eval", "sim.json", "--precision", "double", "--device", device)
    one, three = (json.loads(call(ranks, *flags).stdout)["forces"] for ranks in [1, 3])
    assert np.allclose(one, three, rtol=1e-12, atol=1e-12)
