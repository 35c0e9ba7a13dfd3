"""Shear, thermostats, moving things, sources and events under mpirun."""

import pytest
from ranks_test import expect_as_one_rank_and_exact_resume

pytest.importorskip("forcelink")
from driven import ALL, GLASS, GRAVITY, SPRINGS, WCA, fluid, grain_wall  # noqa: E402

FLOW = {
    "system": fluid(8),
    "interactions": [
        {"force": "dpd", "between": ALL, "cutoff": 1.5, "params": {"a": 9, "gamma": 2, "temperature": 1}}
    ],
    "shear_rate": 2,
    "thermostats": [
        {"kind": "rescale", "temperature": 1, "tau": 0.1, "profile": [1, 4, 1]},
        {"kind": "langevin", "temperature": 2, "damping": 1, "axes": "z"},
    ],
}
GEL = {
    "system": fluid(8),
    "interactions": [WCA, SPRINGS],
    "exclude": ["1-2"],
    "events": [
        {"between": ALL, "cutoff": 1.2, "rate": 1, "every": 10, "bond": "1", "valence": 2},
        {"bonds": "1", "rate": 1, "every": 10, "break": True, "become": {"A": "B"}},
    ],
}
POUR = {
    "system": fluid(6, 0.95, periodic=[False] * 3, attributes={"diameter": 1}),
    "sets": {"blade": {"ids": [1]}},
    "interactions": [
        GRAVITY,
        grain_wall(box={"min": [0, 0, 0], "max": [6.2, 6.2, 12]}, velocity=[0, 0, 0.1]),
        {"force": "hertz_mindlin", "between": ALL, "params": GLASS},
    ],
    "movements": [{"on": "blade", "velocity": [0.1, 0.1, None]}],
    "sources": [
        {
            "type": "A",
            "region": {"min": [0, 0, 4], "max": [6, 6, 9]},
            "rate": 30,
            "every": 25,
            "attributes": {"diameter": 0.9},
        }
    ],
    "sinks": [{"rate": "z > 1 ? 0.1 : 0", "every": 20}],
}


@pytest.mark.parametrize("study", [FLOW, GEL, POUR])
def test_several_ranks_do_as_one_does_and_resume_exactly(device, study):
    output = {
        "log": {"file": "log.csv", "every": 10},
        "checkpoint": {"file": "run.chk"},
        "final": {"file": "end.xyz"},
    }
    config = study | {"integrator": {"kind": "nve", "dt": 0.003}, "steps": 150, "output": output}
    expect_as_one_rank_and_exact_resume(config, 2, device, 53)
