"""PLUMED as a force from outside."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._external import Frame
from ._simulation import Simulation

# One unit of ours in PLUMED's nm, ps, g/mol and kJ/mol.
_AVOGADRO = 6.02214076e23
_SCALES = {
    "real": {"Length": 0.1, "Time": 1e-3, "Mass": 1.0, "Energy": 4.184},
    "metal": {"Length": 0.1, "Time": 1.0, "Mass": 1.0, "Energy": 1.602176634e-22 * _AVOGADRO},
    "si": {"Length": 1e9, "Time": 1e12, "Mass": 1e3 * _AVOGADRO, "Energy": 1e-3 * _AVOGADRO},
}


class Plumed:
    """Has PLUMED act on a simulation until `close`, or the end of a `with` block.

    `script` is the text of PLUMED's input, in PLUMED's units, or in natural ones for a system in `lj` units.
    Its atoms count from 1, in order of id. With `restart`, PLUMED reads its earlier files and adds to them.
    `conserves_momentum` is as in `Simulation.add_external_force`, and holds if no variable is a position.
    """

    def __init__(
        self,
        simulation: Simulation,
        script: str,
        *,
        log: str | os.PathLike[str] = "plumed.log",
        restart: bool = False,
        conserves_momentum: bool = False,
    ) -> None:
        import plumed

        system = simulation.state()
        self._ids = np.array(system.ids)
        self._masses = np.array(system.masses, float)
        self._charges = np.array(system.charges, float)
        self._last: tuple[int, NDArray[np.float64], NDArray[np.float64], tuple[Any, ...]] | None = None
        self._is_closed = False
        self._kernel = kernel = plumed.Plumed()
        if system.units == "lj":
            kernel.cmd("setNaturalUnits", 1)
        for quantity, scale in _SCALES.get(system.units, {}).items():
            kernel.cmd(f"setMD{quantity}Units", scale)
        dt = simulation.measure("dt")
        if not dt:
            raise InputError("PLUMED needs the time step, so set an integrator first")
        kernel.cmd("setMDEngine", "forcelink")
        kernel.cmd("setNatoms", len(simulation))
        kernel.cmd("setTimestep", dt)
        kernel.cmd("setLogFile", os.fspath(log))
        kernel.cmd("setRestart", int(restart))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "plumed.dat")
            file.write_text(script)
            kernel.cmd("setPlumedDat", str(file))
            try:
                kernel.cmd("init")
            except plumed.PlumedError as error:
                raise InputError(f"PLUMED refuses the script: {error}") from error
        if "checkpoint" in simulation._job.output_files():
            # PLUMED would keep hills in its buffers, and a run that was killed would resume without them.
            kernel.cmd("readInputLine", "FLUSH STRIDE=1")
        self._simulation = simulation
        simulation.add_external_force(self, conserves_momentum=conserves_momentum)

    def __call__(self, frame: Frame) -> tuple[Any, ...]:
        """A step may be shown several times, but only its first showing adds to PLUMED's hills and files."""
        positions = np.asarray(frame.positions) + np.asarray(frame.images) @ frame.box.edges
        edges = frame.box.edges * np.array(frame.box.periodic)[:, None]
        if not np.array_equal(frame.ids, self._ids):
            raise InputError("PLUMED cannot follow particles that are added or removed")
        if any(frame.box.periodic) and not all(frame.box.periodic):
            edges += np.diag(~np.array(frame.box.periodic) * 1e4 * np.abs(frame.box.edges).max())
        is_new = self._last is None or frame.step > self._last[0]
        if self._last is not None and not is_new:
            step, old_positions, old_edges, result = self._last
            if frame.step < step:
                raise InputError(f"PLUMED is at step {step}, and cannot go back")
            if np.array_equal(positions, old_positions) and np.array_equal(edges, old_edges):
                return result

        # PLUMED keeps the addresses of these arrays until it has calculated.
        forces, virial, bias = np.zeros_like(positions), np.zeros((3, 3)), np.zeros(1)
        needs_energy, must_stop = np.zeros(1, np.intc), np.zeros(1, np.intc)
        kernel = self._kernel
        kernel.cmd("setStepLong", np.array([frame.step], np.int64))
        arrays = {
            "Box": edges,
            "Masses": self._masses,
            "Charges": self._charges,
            "Positions": positions,
            "Forces": forces,
            "Virial": virial,
            "StopFlag": must_stop,
        }
        for name, array in arrays.items():
            kernel.cmd(f"set{name}", array)
        kernel.cmd("prepareDependencies")
        kernel.cmd("isEnergyNeeded", needs_energy)
        if needs_energy[0]:
            raise InputError("PLUMED's ENERGY is not available, since PLUMED runs before the other forces")
        kernel.cmd("shareData")
        kernel.cmd("performCalc" if is_new else "performCalcNoUpdate")
        kernel.cmd("getBias", bias)
        if must_stop[0]:
            self._simulation.stop()
        self._last = frame.step, positions, edges, (bias[0], forces, -(virial + virial.T) / 2)
        return self._last[3]

    def close(self) -> None:
        """Takes the force away, and completes PLUMED's files."""
        if self._is_closed:
            return
        for number, adapter in enumerate(self._simulation._external_forces):
            if adapter.force is self:
                self._simulation.remove_external_force(number)
        self._is_closed = True
        try:
            if self._last is not None:
                self._kernel.cmd("runFinalJobs")  # such as a DUMPGRID with no STRIDE
        finally:
            self._kernel.finalize()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
