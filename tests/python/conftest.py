import pytest

pytest_plugins = ["shared_fixtures"]


@pytest.fixture
def liquid():
    return {
        "system": {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1.2},
        "interactions": [
            {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
        ],
        "integrator": {"kind": "langevin", "dt": 0.004, "temperature": 1, "damping": 1},
        "steps": 60,
    }
