"""A simulation: its settings, its steps and its state."""

from __future__ import annotations

import atexit
import os
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError
from ._external import Adapter, ExternalForce
from ._inputs import choose, to_json
from ._notebook import ProgressBar, Report
from ._particles import Particles
from ._results import Columns, Derivative, DeviceState, Finding, Observables, Pairs, Profile, read_columns
from ._signals import deferring_signals
from ._system import UNSTATED_LJ, System, from_core, to_core, to_html

PathLike = str | os.PathLike[str]


def _count(argument: str, value: SupportsFloat, least: int = 0, most: int = 2**53 - 1) -> int:
    """Takes 1e6, as a config does."""
    if not isinstance(value, SupportsFloat):
        raise InputError(f"{argument}: expected a whole number, found {value!r}")
    number = float(value)
    if not least <= number <= most or not number.is_integer():
        raise InputError(f"{argument}: expected a whole number from {least} to {most}, found {value}")
    return int(number)


def _entry(keys: Mapping[str, object], **first: object) -> str:
    named = {**first, **{"from" if key == "from_" else key: value for key, value in keys.items()}}
    return to_json({key: value for key, value in named.items() if value is not None})


_running: set[Simulation] = set()


def _ask_all_to_stop() -> None:
    for simulation in list(_running):
        simulation.stop()


@atexit.register
def _stop_all(but: Simulation | None = None) -> None:
    """Python would end a daemon thread in the middle of the core's work."""
    while _running - {but}:
        _ask_all_to_stop()
        time.sleep(0.01)


os.register_at_fork(after_in_child=_running.clear)


class Simulation(Particles):
    """Particles, the forces on them, and the device that moves them.

    `config` is a config's file, the same as a dict, or just a `System`. A dict's "system" may be a `System`
    too, and its paths start from the present folder. `seed` replaces the config's. The other arguments are
    the command line's flags.

    >>> crystal = {"lattice": "fcc", "cells": [5, 5, 5], "density": 0.8, "temperature": 1}
    >>> melt = Simulation({"system": crystal})
    >>> melt.add_interaction("lj", between=["all", "all"], cutoff=2.5, params={"epsilon": 1, "sigma": 1})
    0
    >>> melt.set_integrator("nve", dt=0.005)
    >>> melt.run(100).step
    100

    Arrays are in order of id. Reading never changes the trajectory. Other threads run while it works, but
    they may only call `stop` on it.
    """

    __slots__ = ("__weakref__", "_external_forces", "_has_run")

    def __init__(
        self,
        config: PathLike | Mapping[str, Any] | System,
        *,
        device: str | None = None,
        precision: Literal["mixed", "double"] = "mixed",
        dispatch: Literal["fused", "table"] | None = None,
        threads: int | None = None,
        plugins: PathLike | Sequence[PathLike] = (),
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self._external_forces: list[Adapter] = []
        self._has_run = False
        options = _core.Options(
            device or "",
            choose("precision", precision, _core.Precision),
            None if dispatch is None else choose("dispatch", dispatch, _core.Dispatch),
            0 if threads is None else _count("threads", threads, 1, 2**31 - 1),
            [plugins] if isinstance(plugins, str | os.PathLike) else plugins,
        )
        if isinstance(config, str | os.PathLike):
            overrides = [] if seed is None else [f"seed={to_json(seed)}"]
            self._job = _core.Job(options, Path(config).absolute(), overrides)
            return
        if not isinstance(config, Mapping | System):
            raise TypeError(f"expected a path, a dict or a System, not a {type(config).__name__}")
        keys: dict[str, Any] = {"system": config} if isinstance(config, System) else dict(config)
        if seed is not None:
            keys["seed"] = seed
        if isinstance(keys.get("system"), System):
            if keys["system"].units is not UNSTATED_LJ:
                keys.setdefault("units", keys["system"].units)
            system = to_core(keys.pop("system"))
            self._job = _core.Job(options, to_json(keys), Path.cwd(), system)
        else:
            self._job = _core.Job(options, to_json(keys), Path.cwd())

    def load_plugins(self, folder: PathLike) -> None:
        """Makes the forces of every plugin in a folder available by name. This runs their code."""
        self._job.load_plugins(folder)

    def add_set(self, name: str, mask: ArrayLike | None = None, **selection: object) -> None:
        """Names a set by a `mask`, which has True or False for each particle; or by one of `types`, `ids`,
        `region` and `where`, as in a config's "sets"."""
        if mask is not None:
            if selection:
                raise InputError(f"mask: it does not go with {', '.join(selection)}")
            selection = {"ids": self._ids_in("mask", mask)}
        self._job.add_set(name, to_json(selection))

    def set_exclusions(self, *neighbors: Literal["1-2", "1-3", "1-4"]) -> None:
        """Leaves these bonded neighbours, and no others, out of pair forces."""
        self._job.set_exclusions(to_json(neighbors))

    def set_constraints(self, *constraints: Mapping[str, object]) -> None:
        """Each is an entry of a config's "constraints", such as `{"bonds": "1", "length": 1.0}`."""
        self._job.set_constraints(to_json(constraints))

    def set_rigid(self, *sets: str) -> None:
        """The members of one of these sets that share a molecule id move as one body."""
        self._job.set_rigid(to_json(sets))

    def add_interaction(self, force: str | None = None, **keys: object) -> int:
        """Adds one entry of a config's "interactions", and returns its number, after the config's own.

        The law is a `force` by name, an `energy_formula` or a `force_formula`, or a plugin's source with
        its `constants`: the file `source` or the string `source_text`. It acts `between` two sets, `on` one,
        or on `bonds`, `angles`, `dihedrals` or `impropers`. Write `from_` for "from". A ramp needs its own
        "steps".
        """
        return self._job.add_interaction(_entry(keys, force=force))

    def set_force(self, interaction: int, force: str | None = None, **keys: object) -> None:
        """Replaces an interaction's law and all its `params`. Its sets, cutoff and shift stay."""
        self._job.set_force(_count("interaction", interaction), _entry(keys, force=force))

    def set_params(self, interaction: int, /, **params: object) -> None:
        """Replaces these of an interaction's `params`. The others stay."""
        self._job.set_params(_count("interaction", interaction), to_json(params))

    def add_variable(self, name: str, **keys: object) -> None:
        """Adds one of a config's collective "variables". `measure(name)` gives its value."""
        self._job.add_variable(name, to_json(keys))

    def set_bias(self, energy_formula: str | None, /, **params: object) -> None:
        """Has an energy of the variables act beside the config's biases, in place of an earlier call's."""
        bias = None if energy_formula is None else {"energy_formula": energy_formula, "params": params}
        self._job.set_bias(to_json(bias))

    def add_external_force(
        self, force: ExternalForce, *, conserves_momentum: bool = False, cutoff: SupportsFloat | None = None
    ) -> int:
        """Adds a force that is computed inside each step, and returns its number, from 0.

        `force(frame)` gets a `Frame`, and returns the energy, the forces and perhaps the virial: six numbers
        as in `Observables`, or a matrix. It is called for measurements too, and must not use this simulation.
        If it raises an exception, the simulation stays at that step and can go on. `conserves_momentum` says
        that the forces add up to 0, so that the temperature leaves out the centre of mass.

        With a `cutoff`, the frame has the pairs within it, and the force may return a `BySeparation`.
        """
        if not callable(force):
            raise TypeError(f"expected a function, not a {type(force).__name__}")
        adapter = Adapter(force)
        # The core's reference is weak, or a force that mentions this simulation would keep it for ever.
        number = self._job.add_external_force(
            weakref.proxy(adapter), conserves_momentum, None if cutoff is None else float(cutoff)
        )
        self._external_forces.append(adapter)
        return number

    def add_calculator(self, calculator: Any, *, conserves_momentum: bool = True, stress: bool = True) -> int:
        """Adds one of ASE's calculators as an external force, and returns its number. The units must be
        "metal", "real" or "lj". For one that holds atoms to places, `conserves_momentum` must be false.
        Without `stress` the calculator is not asked for that, and has no part in the pressure."""
        from ._calculator import CalculatorForce

        return self.add_external_force(
            CalculatorForce(calculator, self.state().units, stress), conserves_momentum=conserves_momentum
        )

    def remove_external_force(self, number: int) -> None:
        """Those after it move up."""
        self._job.remove_external_force(_count("number", number))
        del self._external_forces[int(number)]

    def remove_interaction(self, interaction: int) -> None:
        """Removes one that `add_interaction` has added. Those after it move up."""
        self._job.remove_interaction(_count("interaction", interaction))

    def set_integrator(
        self, kind: Literal["nve", "langevin", "brownian", "nvt", "npt", "fire"], **keys: object
    ) -> None:
        """Takes the keys of a config's "integrator", such as `dt`, for the rest of the present stage."""
        self._job.set_integrator(to_json({"kind": kind, **keys}))

    def set_driving(self, **keys: object) -> None:
        """Takes any of a stage's `shear_rate`, `shear_strain`, `movements`, `reflecting_walls`,
        `thermostats`, `sources`, `sinks` and `events`. It replaces them all, for the rest of the stage."""
        self._job.set_driving(to_json(keys))

    def resume(self) -> None:
        """Goes to the state in the config's checkpoint, so that `run` continues that run and its files.

        Settings that are not in the config must be made before this, as they were in that run. One that
        was made after its first step cannot be repeated, so such a run is refused.
        """
        self._job.resume()

    def run(
        self,
        steps: SupportsFloat | None = None,
        *,
        callback: Callable[[Simulation], object] | None = None,
        every: SupportsFloat = 1,
        overwrite: bool = False,
        progress: bool = True,
    ) -> Observables:
        """Makes `steps` more steps, or else runs to the end of the config, and writes the config's output.

        `callback` gets this simulation at each step that is a multiple of `every`. It may read it, change it
        or `stop` it. After Ctrl-C or an exception from the callback, the run writes its checkpoint, raises
        the exception, and can go on. SIGTERM, SIGHUP and the like end the process only after the checkpoint.

        An earlier run's files are moved aside, and its checkpoint is refused. `overwrite` replaces them all.
        In a notebook, a run shows its `progress`.
        """
        if self in _running:
            raise InputError("this simulation is running already")
        count = None if steps is None else _count("steps", steps)
        period = _count("every", every, 1)
        if overwrite:
            self._job.allow_overwrite()
        bar = ProgressBar.in_notebook(self.step) if progress else None
        had_run, self._has_run = self._has_run, True
        _running.add(self)
        try:
            with deferring_signals(_ask_all_to_stop, lambda: _stop_all(but=self)):
                last = self._job.run(count, period, None if callback is None else lambda: callback(self), bar)
        except InputError:
            self._has_run = had_run  # the files may still be those of an earlier run
            raise
        finally:
            _running.discard(self)
        return Observables(**last)

    def record(self, steps: SupportsFloat, *formulas: str, every: SupportsFloat, **named: str) -> Columns:
        """Runs as `run` does, and returns what it has measured at each multiple of `every`, with no file.

        Each formula is one of `measure`, such as "pressure" or the name of one of the config's observables.
        The result has an array for "step", "time" and each formula, as `pandas.DataFrame` takes them.
        """
        wanted = {"time": "time"} | {formula: formula for formula in formulas} | named
        for name, formula in wanted.items():
            if name == "step" or isinstance(self.measure(formula), Profile):
                raise InputError(f'{name}: record takes single numbers, and has "step" already')
        steps_seen: list[int] = []
        rows: list[list[float | Profile]] = []

        def add_row(now: Simulation) -> None:
            steps_seen.append(now.step)
            rows.append([now.measure(formula) for formula in wanted.values()])

        self.run(steps, callback=add_row, every=every)
        table = np.array(rows, np.float64).reshape(-1, len(wanted))
        return {"step": np.array(steps_seen, np.int64)} | dict(zip(wanted, table.T, strict=True))

    def results(self, output: str = "log") -> Columns:
        """The columns of a CSV file that `run` has written, as `pandas.DataFrame` takes them.

        `output` is its key in the config, such as "log", "rdf", "msd" or "averages[0]", or the file's name.
        """
        return read_columns(self._written(output, but=("trajectory", "checkpoint", "final", "report")))

    def report(self) -> Report:
        """The config's report, once `run` has written it."""
        return Report(self._written("report"))

    def _written(self, output: str, but: Sequence[str] = ()) -> Path:
        files = {key: file for key, file in self._job.output_files().items() if key not in but}
        file = files.get(output) or {file.name: file for file in files.values()}.get(output)
        if file is None:
            raise InputError(f'the config\'s "output" has no file for {output!r}; it has {list(files)}')
        if self in _running or not self._has_run:
            raise InputError(f"{file} is not this simulation's until a run has ended")
        return file

    def stop(self) -> None:
        """Makes the `run` that is under way return soon. Any thread may call this."""
        if self in _running:
            self._job.request_stop()

    def check(self) -> list[Finding]:
        """Tests each interaction's law at its own parameters, as `forcelink check` does."""
        return [
            Finding(interaction=where, test=test, verdict=verdict.name, detail=detail)
            for where, test, verdict, detail in self._job.check()
        ]

    def __repr__(self) -> str:
        if self in _running:
            return "<forcelink.Simulation that is running>"
        return f"<forcelink.Simulation of {len(self)} particles at step {self.step} on {self.device}>"

    def _repr_html_(self) -> str:
        return to_html(self.state(), {"step": f"{self.step:,}", "device": self.device})

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled, but its state() can")

    @property
    def device(self) -> str:
        """The device and the precision, in words."""
        return self._job.device()

    @property
    def step(self) -> int:
        """The number of steps made so far."""
        return self._job.step()

    @property
    def converged(self) -> bool:
        """Whether the integrator "fire" has met its tolerance."""
        return self._job.converged()

    def forces(self) -> NDArray[np.float64]:
        """The force on each particle."""
        return self._job.forces()

    def torques(self) -> NDArray[np.float64]:
        """The torque on each particle. It is 0 unless the particles turn."""
        torques = self._job.torques()
        return torques if len(torques) else np.zeros((len(self), 3))

    def energies(self) -> NDArray[np.float64]:
        """The potential energy of each interaction, by number, with 0 for those of other stages; and then of
        each external force and each bias."""
        return self._job.energies()

    def observe(self) -> Observables:
        """Energies, temperature and pressure. The particles stay on the device."""
        return Observables(**self._job.observe())

    def add_quantity(self, name: str, formula: str | None = None, **keys: object) -> list[str]:
        """Adds one of a config's "quantities", and returns the names that formulas can now use."""
        return self._job.add_quantity(name, _entry(keys, formula=formula))

    def per_particle(self, formula: str) -> NDArray[np.float64]:
        """A formula's value for each particle, such as "energy", "virial_xy" or the name of a quantity."""
        return self._job.per_particle(formula)

    def measure(self, formula: str | None = None, **keys: object) -> float | Profile:
        """Measures one of a config's "observables" on the device, by its name or from its keys.

        It gives a `Profile` if the observable has bins. Write `from_` for "from".
        """
        axes, values, counts = self._job.measure(_entry(keys, formula=formula) if keys else to_json(formula))
        if not axes:
            return float(values[0])
        shape = [len(axis) for axis in axes]
        return Profile(
            axes=tuple(map(np.array, axes)), values=values.reshape(shape), counts=counts.reshape(shape)
        )

    def derivative(self, interaction: int, parameter: str) -> Derivative:
        """By "sigma"; or "sigma.A" if it is given by type, "sigma.A.B" if by pair, "p.0" in an array."""
        energy, forces = self._job.derivative(_count("interaction", interaction), parameter)
        return Derivative(energy=energy, forces=forces)

    def pairs(self, interaction: int) -> Pairs:
        """The pairs, contacts or bonds that an interaction acts on, in order of their ids."""
        first, second, separations, forces, torques, energies, histories, width = self._job.pairs(
            _count("interaction", interaction)
        )
        return Pairs(
            ids=np.column_stack([first, second]),
            separations=separations,
            forces=forces,
            torques=torques,
            energies=energies,
            histories=histories.reshape(len(first), width),
        )

    def wall_load(self, interaction: int) -> NDArray[np.float64]:
        """The force and the torque on an interaction's wall, as two rows."""
        return self._job.wall_load(_count("interaction", interaction))

    def counters(self) -> dict[str, float]:
        """What thermostats, sources, sinks and events have added up so far, by their columns in the log."""
        return self._job.counters()

    def members(self, name: str) -> NDArray[np.bool_]:
        """Whether each particle is in a set."""
        return self._job.members(name)

    def state(self) -> System:
        """A copy of the particles, wrapped into the box and with every array filled."""
        return from_core(self._job.state())

    def state_on_device(self) -> DeviceState:
        """Positions, velocities and forces for DLPack. Nothing goes through the host."""
        positions, velocities, forces = self._job.state_on_device()
        return DeviceState(positions=positions, velocities=velocities, forces=forces)
