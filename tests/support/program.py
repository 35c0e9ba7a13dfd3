"""Runs the program $FORCELINK as a user would."""

import os
import subprocess
from pathlib import Path

import gpu
import pytest

PROGRAM = Path(os.environ["FORCELINK"])
ROOT = Path(__file__).parents[2]
FROZEN = ROOT / "tests/frozen"


def call(*arguments, status=0):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    assert status in (None, done.returncode), done.stderr
    return done


def why_no_gpu():
    return gpu.why_no_gpu(PROGRAM)


def flags_for(target):
    """A target is a device, a precision and perhaps a dispatch. Skips the test if it needs a missing GPU."""
    if target.startswith("gpu") and why_no_gpu():
        pytest.skip(why_no_gpu())
    names = ["--device", "--precision", "--dispatch"]
    return [
        "--threads=1",
        *(f"{name}={value}" for name, value in zip(names, target.split("-"), strict=False)),
    ]
