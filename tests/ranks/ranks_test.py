"""The program $FORCELINK under mpirun. Its judge is the same program in one process."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

PROGRAM = os.environ["FORCELINK"]
MPIRUN = Path(__file__).with_name("mpirun")
EXAMPLES = Path(__file__).parents[2] / "host/examples"

ALL = ["all", "all"]
LJ = {"force": "lj", "between": ALL, "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
CRYSTAL = {"lattice": "fcc", "cells": [7, 8, 9], "density": 0.8, "temperature": 2}
NVE = {"kind": "nve", "dt": 0.005}
LANGEVIN = {"kind": "langevin", "dt": 0.005, "temperature": 1, "damping": 1}
LIQUID = {"system": CRYSTAL, "interactions": [LJ], "integrator": NVE, "steps": 100}
OUTPUT = {
    "log": {"file": "log.csv", "every": 20, "add": ["energies"]},
    "trajectory": {"file": "frames.gsd", "every": 50},
    "checkpoint": {"file": "state.ckpt", "every": 1000},
    "final": {"file": "final.xyz"},
}
CHAINS = {
    "chains": [
        {
            "count": 40,
            "blocks": [{"type": "A", "length": 20}],
            "min_second_distance": 1.2,
            "angles": 1,
            "dihedrals": 1,
        }
    ],
    "density": 0.4,
    "temperature": 1,
}
BONDED = [
    {"force": "spring", "bonds": "all", "params": {"k": 20, "r0": 1.5}},
    {"force": "cosine_angle", "angles": "all", "params": {"k": 1}},
    {"force": "periodic_dihedral", "dihedrals": "all", "params": {"k": 0.01, "n": 1, "phi0": 0}},
]
SOFT = {"energy_formula": "5*(1 - r)^2", "between": ALL, "cutoff": 1}
GRAIN = {
    "force": "hertz_mindlin",
    "params": {"young": 1e3, "poisson": 0.3, "restitution": 0.5, "friction": 0.5},
}

# Each makes many lists, and sends particles from domain to domain.
CONFIGS = {
    "liquid": LIQUID,
    "mixture_under_pressure": LIQUID
    | {
        "system": CRYSTAL
        | {"types": [{"name": "A"}, {"name": "B", "fraction": 0.01, "mass": 3}], "jitter": 0.02},
        "sets": {"few": {"ids": [1, 2000]}},
        "interactions": [
            {
                "force": "lj",
                "between": ALL,
                "cutoff": 2.5,
                "mix": "geometric",
                "per_type": {
                    "A": {"epsilon": 1, "sigma": 1},
                    "B": {"epsilon": {"from": 1, "to": 2}, "sigma": 0.9},
                },
            },
            {"force": "constant_force", "on": "few", "params": {"fx": 1, "fy": 0, "fz": 0}},
        ],
        "integrator": {"kind": "npt", "dt": 0.005, "temperature": 2, "tau": 0.5, "pressure": 0, "tau_p": 1},
    },
    "dpd": LIQUID
    | {
        "system": {"random": 1500, "density": 3, "temperature": 1},
        "interactions": [
            {"force": "dpd", "between": ALL, "cutoff": 1, "params": {"a": 25, "gamma": 4.5, "temperature": 1}}
        ],
    },
    "polymers": LIQUID
    | {"system": CHAINS, "exclude": ["1-2", "1-3"], "interactions": [SOFT, *BONDED], "integrator": LANGEVIN},
    "bonds_alone": LIQUID
    | {
        "system": CHAINS,
        "interactions": BONDED,
        "integrator": {"kind": "nvt", "dt": 0.01, "temperature": 5, "tau": 0.1},
    },
    "copper": {
        "units": "metal",
        "system": {
            "lattice": "fcc",
            "cells": [6, 6, 6],
            "density": 0.0847,
            "temperature": 3000,
            "types": [{"name": "Cu", "mass": 63.5}],
        },
        "interactions": [
            {"force": "eam", "between": ALL, "params": {"file": str(EXAMPLES / "copper/copper.eam.alloy")}}
        ],
        "integrator": NVE,
        "steps": 100,
    },
    "falling_grains": LIQUID
    | {
        "system": {
            "lattice": "sc",
            "cells": [8, 8, 12],
            "density": 1.3,
            "jitter": 0.02,
            "temperature": 1,
            "periodic": [True, True, False],
            "attributes": {"diameter": {"uniform": [0.6, 1.2]}},
        },
        "interactions": [
            GRAIN | {"between": ALL},
            {"force": "weight", "on": "all", "params": {"gx": 0, "gy": 5, "gz": -20}},
        ],
    },
    "flat_flow": {
        "system": {
            "lattice": "square",
            "cells": [30, 40],
            "density": 1,
            "temperature": 1,
            "periodic": [False, False],
            "attributes": {"mass": {"uniform": [0.9, 1.1]}, "density": 1},
        },
        "interactions": [
            {
                "force": "sph",
                "between": ALL,
                "params": {"h": 1.3, "rest_density": 1, "sound_speed": 10, "alpha": 0.1},
            },
            {"force": "harmonic_trap", "on": "all", "params": {"k": 1, "x0": 0, "y0": 0, "z0": 0}},
        ],
        "integrator": NVE,
        "steps": 100,
    },
    "stages": {
        "system": CRYSTAL | {"jitter": 0.05},
        "sets": {"floor": {"region": {"max": [None, None, 2]}}},
        "interactions": [LJ],
        "stages": [
            {"steps": 30, "integrator": {"kind": "fire", "dt": 0.005, "force_tolerance": 1e-9}},
            {
                "steps": 70,
                "thermalize": 2,
                "box": {"scale": 0.97},
                "integrator": LANGEVIN | {"frozen": ["floor"]},
            },
        ],
    },
    "matrices_in_a_field": LIQUID
    | {
        "system": CRYSTAL | {"types": [{"name": "A"}, {"name": "B", "fraction": 0.2}]},
        "interactions": [
            LJ
            | {
                "cutoff": [[2.5, 2], [2, 2.2]],
                "params": {
                    "epsilon": [[1, 1.5], [1.5, 0.5]],
                    "sigma": {"A": {"A": 1, "B": 0.8}, "B": {"B": 0.88}},
                },
            },
            {"on": "B", "energy_formula": "mass*zu + sin(xu - t)"},
        ],
    },
}


def command(ranks, *arguments):
    return ([MPIRUN, "-n", str(ranks)] if ranks > 1 else []) + [PROGRAM, *arguments]


def call(ranks, *arguments):
    return subprocess.run(command(ranks, *arguments), capture_output=True, text=True, timeout=120)


def write(folder, config):
    Path(folder).mkdir(exist_ok=True)
    file = Path(folder, "sim.json")
    file.write_text(json.dumps({"output": OUTPUT} | config))
    return file


def run(ranks, file, *flags):
    done = call(ranks, "run", file, "--threads", "1", *flags)
    assert done.returncode == 0, done.stderr
    return done.stderr


def numbers(file):
    return np.array(re.findall(r"(?<![\w.])-?\d[\d.e+-]*", Path(file).read_text()), float)


def expect_close(a, b):
    """Sums in another order differ by rounding, which 100 steps magnify some thousandfold."""
    for name in ("log.csv", "final.xyz"):
        np.testing.assert_allclose(numbers(Path(a, name)), numbers(Path(b, name)), rtol=1e-8, atol=1e-8)


def expect_as_one_rank_and_exact_resume(config, ranks, device, stop):
    """For a config that writes log.csv, end.xyz and a checkpoint."""
    flags = "--precision", "double", "--device", device
    run(1, write("one", config), *flags)
    run(ranks, write("whole", config), *flags)
    run(ranks, write("parts", config), "--steps", str(stop), *flags)
    run(ranks, "parts/sim.json", "--resume", *flags)
    for file in "log.csv", "end.xyz":
        np.testing.assert_allclose(
            numbers(Path("whole", file)), numbers(Path("one", file)), rtol=1e-6, atol=1e-7
        )
        assert Path("parts", file).read_bytes() == Path("whole", file).read_bytes(), file


def expect_same_bytes(a, b):
    for name in ("log.csv", "final.xyz", "frames.gsd"):
        assert Path(a, name).read_bytes() == Path(b, name).read_bytes(), name


def messages(done):
    return re.findall(r"^forcelink: .*", done.stderr, re.MULTILINE)


@pytest.mark.parametrize("name", CONFIGS)
def test_ranks_move_the_particles_as_one_process_does(name, device):
    flags = ("--device", device, "--precision", "double")
    run(1, write("one", CONFIGS[name]), *flags)
    ranks = 3 + list(CONFIGS).index(name) % 2
    said = run(ranks, write("several", CONFIGS[name]), "--profile", *flags)
    assert said.count("device: ") == 1 and f"{ranks} ranks on {device}" in said
    assert "ghosts for each particle" in said and "too small" not in said
    expect_close("one", "several")


@pytest.mark.parametrize("name", ["mixture_under_pressure", "polymers", "falling_grains", "flat_flow"])
def test_a_checkpoint_resumes_to_the_same_bits(name, device):
    run(2, write("whole", CONFIGS[name]), "--device", device)
    run(2, write("parts", CONFIGS[name]), "--device", device, "--steps", "57")
    run(2, "parts/sim.json", "--device", device, "--resume")
    expect_same_bytes("whole", "parts")


def test_a_checkpoint_resumes_on_any_number_of_ranks(device):
    flags = ("--device", device, "--precision", "double")
    run(1, write("whole", CONFIGS["falling_grains"]), *flags)
    run(1, write("parts", CONFIGS["falling_grains"]), "--steps", "20", *flags)
    for ranks, steps in ((4, "50"), (2, "80"), (1, "100")):
        run(ranks, "parts/sim.json", "--resume", "--steps", steps, *flags)
    expect_close("whole", "parts")


@pytest.mark.parametrize(("before", "after"), [(0.3, 1), (1, 0.3)])
def test_a_resume_with_another_skin_may_change_the_number_of_domains(before, after):
    small = LIQUID | {"system": {"lattice": "sc", "cells": [6, 6, 6], "density": 0.8, "temperature": 1}}
    flags = ("--device", "cpu", "--precision", "double")
    run(1, write("one", small), *flags)
    run(2, write("two", small | {"skin": before}), "--steps", "20", *flags)
    said = run(2, write("two", small | {"skin": after}), "--resume", "--profile", *flags)
    assert ("too small" in said) == (after == 1) == ("ghosts" not in said)
    expect_close("one", "two")


def test_a_monolayer_is_cut_along_its_plane():
    layer = {"lattice": "sc", "cells": [16, 16, 1], "density": 0.8, "box": [None, None, 60]}
    assert "ghosts for each particle" in run(
        4, write(".", LIQUID | {"system": layer}), "--device", "cpu", "--profile"
    )


def test_a_gpu_and_a_cpu_can_share_a_run(device):
    run(1, write("one", CONFIGS["copper"]), "--precision", "double")
    task = ("run", write("two", CONFIGS["copper"]), "--precision", "double", "--threads")
    both = [
        MPIRUN,
        "-n",
        "1",
        PROGRAM,
        *task,
        "2",
        "--device",
        "cpu",
        ":",
        "-n",
        "1",
        PROGRAM,
        *task,
        "1",
        "--device",
        device,
    ]
    assert f"; 1 rank on {device}" in subprocess.run(both, capture_output=True, text=True, check=True).stderr
    expect_close("one", "two")


def test_the_cuts_follow_particles_that_gather_on_one_side():
    crowd = {
        "system": {"lattice": "sc", "cells": [10, 10, 20], "density": 0.1, "periodic": [True, True, False]},
        "interactions": [SOFT, {"force": "weight", "on": "all", "params": {"gx": 0, "gy": 0, "gz": -10}}],
        "integrator": NVE,
        "steps": 600,
    }
    # They fall 45 lengths, out of the whole box. Fixed cuts would leave no ghosts.
    assert "ghosts for each particle" in run(2, write("fall", crowd), "--device", "cpu", "--profile")


@pytest.mark.parametrize(
    ("cells", "said"), [([1, 1, 3], "1 domain is used"), ([6, 6, 6], "too small for 9 domains")]
)
def test_a_small_system_uses_fewer_domains_and_says_so(cells, said, device):
    small = LIQUID | {"system": {"lattice": "sc", "cells": cells, "density": 0.8, "temperature": 1}}
    if cells[0] == 1:
        small["system"]["periodic"] = [False] * 3
    flags = ("--device", device, "--precision", "double")
    run(1, write("one", small), *flags)
    assert said in run(9 if cells[0] > 1 else 4, write("several", small), *flags)
    expect_close("one", "several")


@pytest.mark.parametrize("name", ["liquid", "polymers"])
def test_a_failed_force_has_the_message_of_one_process(name, device):
    config = CONFIGS[name] | {"output": {"report": {"file": "report.html"}}}
    if name == "liquid":
        config["integrator"] = NVE | {"dt": 0.05}
    else:
        config["interactions"] = [{"energy_formula": "-sqrt(1.1 - r)", "bonds": "all"}]
    flags = ("run", write(".", config), "--device", device, "--precision", "double")
    several = call(4, *flags)
    assert several.returncode == 1 and Path("report.html").exists()
    assert messages(several) == messages(call(1, *flags)) and "step " in messages(several)[0]


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"stepz": 1}, 2, 'unknown key "stepz"'),
        ({"interactions": [LJ | {"force": "lk"}]}, 2, 'interactions[0].force: unknown force "lk"'),
        ({"sets": {"s": {"ids": [5, 9999]}}}, 2, "no particle has the id 9999"),
        ({"output": {"log": {"file": "/dev/full", "every": 1}}}, 1, "No space left"),
        (
            {
                "system": CRYSTAL | {"periodic": [False] * 3},
                "interactions": [{"energy_formula": "-1/r", "between": ALL, "cutoff": "none"}],
            },
            2,
            "needs all particles on one rank",
        ),
    ],
)
def test_an_error_stops_all_with_one_message(change, status, cause):
    done = call(3, "run", write(".", LIQUID | change), "--device", "cpu")
    assert done.returncode == status
    assert len(messages(done)) == 1 and cause in messages(done)[0]


def two_ranks(first, second):
    task = [MPIRUN, "-n", "1", PROGRAM, "eval", *first, ":", "-n", "1", PROGRAM, "eval", *second]
    done = subprocess.run(task, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and done.stdout == "" and len(messages(done)) == 1, done.stderr
    return messages(done)[0]


def test_ranks_that_differ_are_refused():
    plugins = Path(PROGRAM).parents[1] / "tests/plugins/good"
    file = write(".", LIQUID | {"interactions": [{"force": "well", "between": ALL, "cutoff": 2}]})
    Path("other").mkdir()
    Path("other/well.so").write_bytes((plugins / "well.so").read_bytes() + b"rebuilt")
    good = (file, "--plugins", plugins)
    assert re.search(
        "different plugins.*good/well.so.*other/well.so", two_ranks(good, (file, "--plugins", "other"))
    )
    assert re.search(r"interactions\[0\].*rank 1: .*unknown force", two_ranks(good, (file,)))
    assert "rank 1: device: " in two_ranks(good, (*good, "--device", "gpu:99"))
    assert "share one simulation" in two_ranks(good, (shutil.copy(file, "other.json"),))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_stops_the_ranks_in_good_order(number):
    file = write("parts", LIQUID | {"steps": 10**9})
    process = subprocess.Popen(command(2, "run", file, "--device", "cpu"), stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not Path("parts/state.ckpt").exists():
        time.sleep(0.05)
    if number == signal.SIGUSR1:
        process.send_signal(number)  # which mpirun passes on
    else:
        for rank in subprocess.check_output(["pgrep", "-P", str(process.pid)]).split():
            os.kill(int(rank), number)  # as a batch system does
    step = int(re.search(r"stopped at step (\d+)", process.communicate(timeout=60)[1])[1])
    assert process.returncode == 128 + number
    assert f"at step {step}\n" in run(2, file, "--device", "cpu", "--resume", "--steps", str(step + 1))


def test_a_launcher_whose_processes_mpi_does_not_find_is_refused():
    alone = [MPIRUN, "-n", "1", "env", "-u", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE=4"]
    done = subprocess.run(
        [*alone, PROGRAM, "run", write(".", LIQUID)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 2 and "PMI_SIZE is 4, but MPI finds only this process" in done.stderr
    assert not Path("log.csv").exists()


def test_ranks_divide_the_cores_that_they_are_bound_to():
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    bound = ["env", "-u", "OMP_NUM_THREADS", "taskset", "-c", cores, PROGRAM, "eval", write(".", LIQUID)]
    done = subprocess.run(
        [MPIRUN, "-n", "2", *bound, "--device=cpu"], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0 and "(1 thread" in done.stderr and "threads" not in done.stderr


@pytest.mark.skipif(
    os.environ.get("SANITIZED") == "1", reason="AddressSanitizer's own memory hides the share"
)
def test_the_memory_of_a_rank_follows_its_share():
    file = write(".", LIQUID | {"system": CRYSTAL | {"cells": [50, 50, 50]}, "steps": 1, "output": {}})
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True)\n"
    script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"

    def peak(ranks):
        return int(
            subprocess.check_output(
                [sys.executable, "-c", script, *command(ranks, "run", file, "--device", "cpu")]
            )
        )

    # A quarter, with its ghosts and with MPI's own 20 MB or so.
    assert peak(4) < 0.45 * peak(1)
