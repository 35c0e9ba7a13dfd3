"""Particle simulations with your own forces, on the GPU and the CPU.

Start with `Simulation`. Its settings have the names and values of a config's keys. The device that was
chosen, the stages and all warnings go to the logger "forcelink".
"""

import typing as _typing

from . import _core
from ._errors import Error, InputError, SimulationError
from ._external import BySeparation, Frame, GpuArray
from ._notebook import Report
from ._plumed import Plumed
from ._results import Derivative, DeviceState, Finding, Observables, Pairs, Profile
from ._simulation import Simulation
from ._system import Box, Groups, Snapshot, System

__version__: str = _core.version

__all__ = [
    "Box",
    "BySeparation",
    "Derivative",
    "DeviceState",
    "Error",
    "Finding",
    "Frame",
    "GpuArray",
    "Groups",
    "InputError",
    "Observables",
    "Pairs",
    "Plumed",
    "Profile",
    "Report",
    "Simulation",
    "SimulationError",
    "Snapshot",
    "System",
]

# ASE is optional, so its calculator is imported when it is asked for.
if _typing.TYPE_CHECKING:
    from ._calculator import Calculator as Calculator
else:

    def __getattr__(name: str) -> type:
        if name != "Calculator":
            raise AttributeError(f"module 'forcelink' has no attribute {name!r}")
        from ._calculator import Calculator

        return Calculator
