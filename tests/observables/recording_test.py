"""Observables in a run's files."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from observed import FILES, OBSERVED
from program import call, flags_for
from samples import LIQUID, table, write

import forcelink

INTEGRATORS = [
    {"kind": "nve", "dt": 0.004},
    {"kind": "langevin", "dt": 0.004, "temperature": 1, "damping": 1},
    {"kind": "npt", "dt": 0.004, "temperature": 2, "tau": 0.5, "pressure": 3, "tau_p": 1},
]


@pytest.mark.parametrize("integrator", INTEGRATORS, ids=lambda each: each["kind"])
def test_measuring_changes_no_trajectory_and_a_resumed_run_writes_the_same_bytes(device, integrator):
    plain = LIQUID | {"integrator": integrator, "steps": 300, "output": {"final": {"file": "final.xyz"}}}
    flags = flags_for(device)
    call("run", write("plain", plain), *flags)
    call("run", write("whole", plain | OBSERVED), *flags)
    assert Path("plain/final.xyz").read_bytes() == Path("whole/final.xyz").read_bytes()

    file = write("parts", plain | OBSERVED)
    call("run", file, "--steps", 37, *flags)
    call("run", file, "--steps", 200, "--resume", *flags)
    call("run", file, "--resume", *flags)
    for name in FILES:
        assert Path("parts", name).read_bytes() == Path("whole", name).read_bytes(), name


def test_a_resume_refuses_an_observable_that_has_changed():
    file = write(".", LIQUID | OBSERVED | {"steps": 20})
    call("run", file, "--steps", 10, "--device=cpu")
    write(
        ".",
        LIQUID | OBSERVED | {"steps": 20, "observables": OBSERVED["observables"] | {"order": {"mean": "n"}}},
    )
    assert "observables.order" in call("run", file, "--resume", "--device=cpu", status=2).stderr


def test_tables_of_one_name_in_two_folders_resume_apart():
    Path("a").mkdir(), Path("b").mkdir()
    first = {"file": "a/m.csv", "every": 1, "of": ["step"], "stage": "one", "until": "one"}
    averages = [first, first | {"file": "b/m.csv", "until": "two"}]
    stages = [{"name": "one", "steps": 9}, {"name": "two", "steps": 10}]
    file = write(
        ".",
        LIQUID | {"stages": stages, "output": {"averages": averages, "checkpoint": {"file": "state.ckpt"}}},
    )
    call("run", file, "--steps", 14, "--device=cpu")
    assert (
        "other settings"
        in call("run", file, "--resume", "--set=output.averages[0].until=two", status=2).stderr
    )
    call("run", file, "--resume", "--device=cpu")
    assert (table("a/m.csv")["step"], table("b/m.csv")["step"]) == (5, 10)


def test_a_correlation_that_has_begun_refuses_a_new_stage_with_another_time_step():
    output = {
        "correlations": [{"file": "c.csv", "every": 1, "of": ["pressure"]}],
        "checkpoint": {"file": "state.ckpt"},
    }
    call("run", write(".", LIQUID | {"stages": [{"steps": 9}], "output": output}), "--device=cpu")
    write(
        ".",
        LIQUID
        | {
            "stages": [{"steps": 9}, {"steps": 9, "integrator": {"kind": "nve", "dt": 0.001}}],
            "output": output,
        },
    )
    assert 'another "dt"' in call("run", "sim.json", "--resume", "--device=cpu", status=2).stderr


def test_correlations_go_on_after_a_restore(device):
    output = {
        "correlations": [
            {"file": "c.csv", "every": 2, "of": ["vx0"]},
            {"file": "d.csv", "every": 2, "displacement": ["all"]},
        ]
    }
    system = forcelink.System([9, 9, 9], [[1, 1, 1], [2, 2, 2]], velocities=[[1, 0, 0], [-1, 0, 0]])
    config = {
        "system": system,
        "integrator": {"kind": "nve", "dt": 0.01},
        "observables": {"vx0": {"greatest": "vx"}},
        "output": output,
    }
    pair = forcelink.Simulation(config, device=device)
    pair.run(22)
    kept = pair.snapshot()
    pair.run(20)
    pair.restore(kept)
    pair.run(20)
    assert_allclose(table("c.csv")["time"][:3], [0, 0.02, 0.04])
    assert_allclose(table("d.csv")["msd_all"], table("d.csv")["time"] ** 2, rtol=1e-5)


def test_a_ratio_is_averaged_over_the_samples_that_have_it():
    ratio = {"sum": {"p": "2*mass", "m": "mass"}, "formula": "p/m", "by": {"along": "x", "bins": 100}}
    output = {"averages": [{"file": "a.csv", "every": 5, "of": ["ratio"]}]}
    forcelink.Simulation(LIQUID | {"observables": {"ratio": ratio}, "output": output}, device="cpu").run(300)
    assert_allclose(table("a.csv")["ratio"], 2)


def test_rows_made_between_queued_steps_are_those_of_a_run_that_stops_for_each(device):
    output = {"log": {"file": "log.csv", "every": 1, "add": ["pressure_tensor", "box"]}}
    config = LIQUID | {"integrator": INTEGRATORS[2], "output": output}
    forcelink.Simulation(config, device=device).run(200)
    queued = Path("log.csv").read_text()
    forcelink.Simulation(config, device=device).run(200, callback=lambda now: None, overwrite=True)
    assert Path("log.csv").read_text() == queued


def test_averages_and_correlations_are_those_of_the_log(device):
    output = {
        "log": {"file": "log.csv", "every": 1, "add": ["pressure_tensor"]},
        "averages": [
            {
                "file": "means.csv",
                "every": 1,
                "of": ["pressure", "square"],
                "derive": {"variance": "square - pressure^2", "twice": "2*pressure"},
            }
        ],
        "correlations": [
            {
                "file": "lags.csv",
                "every": 1,
                "of": ["pressure_xy", ["pressure_xz", "pressure_yz"]],
                "factor": "volume",
            }
        ],
    }
    forcelink.Simulation(
        LIQUID | {"observables": {"square": "pressure^2"}, "output": output}, device=device
    ).run(1024)
    log, means, lags = table("log.csv")[1:], table("means.csv"), table("lags.csv")
    assert means["pressure"] == pytest.approx(log["pressure"].mean())
    assert means["variance"] == pytest.approx(log["pressure"].var())
    error = log["pressure"].reshape(32, 32).mean(1).std(ddof=1) / np.sqrt(32)
    assert means["pressure_error"] == pytest.approx(error) == means["twice_error"] / 2

    xy, xz, yz = (log[f"pressure_{axes}"] - log[f"pressure_{axes}"].mean() for axes in ("xy", "xz", "yz"))
    for row in lags[:32]:
        k = round(row["time"] / 0.004)
        assert row["pressure_xy"] == pytest.approx(np.mean(xy[k:] * xy[: 1024 - k]))
        assert row["pressure_xz_pressure_yz"] == pytest.approx(np.mean(xz[k:] * yz[: 1024 - k]))
    mean = (lags["pressure_xy"] + lags["pressure_xz_pressure_yz"]) / 2
    assert lags["integral"][-1] == pytest.approx(
        log["volume"][0] * np.sum(np.diff(lags["time"]) * (mean[1:] + mean[:-1]) / 2)
    )


def test_the_correlation_of_an_oscillator_is_a_cosine_at_long_lags_too(device):
    config = {
        "system": forcelink.System([9, 9, 9], [[5, 4, 4]]),
        "interactions": [{"energy_formula": "(x - 4)^2/2", "on": "all"}],
        "integrator": {"kind": "nve", "dt": 0.05},
        "observables": {"offset": {"sum": "x - 4"}},
        "output": {"correlations": [{"file": "lags.csv", "every": 1, "of": ["offset"]}]},
    }
    forcelink.Simulation(config, device=device).run(5000)
    lags = table("lags.csv")
    lags = lags[lags["time"] < 6]
    assert lags["time"][-1] > 5
    assert_allclose(lags["offset"], np.cos(lags["time"]) / 2, atol=0.015)


def test_free_diffusion_is_linear_over_all_origins(device):
    config = {
        "system": {"random": 2000, "density": 1},
        "integrator": {"kind": "brownian", "dt": 0.01, "temperature": 1, "damping": 1},
        "output": {"correlations": [{"file": "msd.csv", "every": 2, "displacement": ["all"]}]},
    }
    forcelink.Simulation(config, device=device).run(1024)
    curve = table("msd.csv")
    assert curve["time"][0] == pytest.approx(0.02) and curve["time"][-1] > 5
    assert_allclose(curve["msd_all"][:4], 6 * curve["time"][:4], rtol=0.006)
    assert_allclose(curve["msd_all"], 6 * curve["time"], rtol=0.07)


@pytest.mark.parametrize("name", ["frames.xyz", "frames.gsd"])
def test_a_trajectory_has_the_quantities(device, name):
    output = {"trajectory": {"file": name, "every": 20, "add": ["energy", "force", "virial", "n"]}}
    liquid = forcelink.Simulation(
        LIQUID | {"quantities": {"n": {"sum": 1, "cutoff": 1.5}}, "output": output}, device=device
    )
    liquid.run(20)
    found = forcelink.System.read(name, frame=-1).attributes
    for quantity in ("energy", "fz", "virial_xy", "n"):
        assert_allclose(found[quantity], liquid.per_particle(quantity), rtol=1e-6)
