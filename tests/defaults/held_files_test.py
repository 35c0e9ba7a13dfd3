"""Constraints, rigid bodies and massless particles in files, in copies and in edits."""

import json
import re
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest
from particle_files import FORMATS, gsd_file, gsd_frame, pair, start
from program import call

from forcelink import Groups, InputError, Simulation, System

NVE = {"kind": "nve", "dt": 0.005}
SOFT = [{"energy_formula": "5*(1.5 - r)^3", "between": ["all", "all"], "cutoff": 1.5}]
BENT = [{"bonds": "1", "length": 0.9572}, {"angles": "1", "angle": 1.8242}]
ENDS = 2 * 0.9572 * np.sin(1.8242 / 2)


def simulation(system, **config):
    config = {"system": system, "integrator": NVE} | config
    return Simulation(config, device="cpu", precision="double", threads=1)


def held_pair(length="2"):
    return pair(constraints=Groups([[0, 1]], [length]), velocities=[[1, 1, 0], [-1, -1, 0]])


def lengths(state):
    """Those that the constraints have, and those that they should have."""
    held, positions = state.constraints, state.unwrapped_positions()
    actual = np.linalg.norm(positions[held.members[:, 0]] - positions[held.members[:, 1]], axis=1)
    return actual, np.array(held.type_names, float)[held.types]


def frames(file):
    with gsd.hoomd.open(file) as trajectory:
        return list(trajectory)


def vees(**keys):
    points = [[4, 4, 4], [4.9572, 4, 4], [3.76, 4.93, 4]]
    System([9, 9, 9], points, bonds=[[0, 1], [0, 2]], angles=[[1, 0, 2]]).write("vee.data")
    kinds = [{"file": "vee.data", "count": 20}, {"type": "free", "count": 5}]
    return {"molecules": kinds, "density": 0.3, "temperature": 1} | keys


class TestConstraintsOfASystem:
    def test_follow_edits_and_restores(self):
        sim = simulation(held_pair())
        saved = sim.snapshot()
        sim.add_particles(held_pair("2.1"))
        sim.run(50)
        assert lengths(sim.state())[0] == pytest.approx([2, 2.1])
        sim.remove_particles([1])
        sim.run(50)
        assert sim.state().constraints.members.tolist() == [[1, 2]]
        assert lengths(sim.state())[0] == pytest.approx([2.1])
        sim.restore(saved)
        sim.run(50)
        assert lengths(sim.state())[0] == pytest.approx([2])

    def test_tell_one_system_from_another(self):
        with pytest.raises(InputError, match="another system"):
            simulation(held_pair("2.1")).restore(simulation(held_pair()).snapshot())

    def test_need_their_lengths(self):
        with pytest.raises(InputError, match="each needs its length"):
            pair(constraints=[[0, 1]])
        with pytest.raises(InputError, match='"OH" is no positive number'):
            simulation(held_pair("OH"))
        with pytest.raises(InputError, match="particles 1 and 2 at 5, which spans half the box"):
            simulation(held_pair("5")).run(1)

    def test_are_replicated(self):
        held_pair().write("in.gsd")
        sim = simulation({"file": "in.gsd", "replicate": [2, 1, 2]})
        sim.run(50)
        assert lengths(sim.state())[0] == pytest.approx([2] * 4)

    def test_are_in_a_checkpoint(self):
        held_pair("2.00000000001").write("in.gsd")
        config = {"system": {"file": "in.gsd"}, "integrator": NVE, "steps": 40}
        output = {"checkpoint": {"file": "run.ckpt"}, "final": {"file": "end.xyz"}}
        Path("sim.json").write_text(json.dumps(config | {"output": output}))
        call("run", "sim.json", "--device=cpu", "--steps=17")
        assert System.read("run.ckpt").constraints.type_names == ["2.00000000001"]
        call("run", "sim.json", "--device=cpu", "--resume")
        resumed = Path("end.xyz").read_bytes()
        call("run", "sim.json", "--device=cpu", "--overwrite")
        assert Path("end.xyz").read_bytes() == resumed
        held_pair("2.1").write("in.gsd")
        assert "not those of the config's system" in call("run", "sim.json", "--resume", status=2).stderr

    @pytest.mark.parametrize("extension", FORMATS)
    def test_are_kept_or_their_loss_is_told(self, extension, caplog):
        held_pair().write(f"out.{extension}")
        assert ("drops the system's distance constraints" in caplog.text) == (extension != "gsd")
        assert len(System.read(f"out.{extension}").constraints.members) == (extension == "gsd")


class TestConstraintsInGsd:
    def frame(self, value=1.4142, group=(0, 1)):
        return gsd_frame(constraints_N=1, constraints_group=[group], constraints_value=[value])

    def test_are_held_unless_they_are_ignored(self):
        file = gsd_file(self.frame())
        sim = simulation({"file": file, "temperature": 1})
        sim.run(50)
        assert sim.state().constraints.type_names == ["1.4142"]
        assert lengths(sim.state())[0] == pytest.approx([1.4142], 1e-9)
        assert not len(start(file=file, ignore=["constraints"]).constraints.members)

    def test_a_later_frame_has_its_own(self):
        file = gsd_file(self.frame(), self.frame(), self.frame(1.5))
        names = [System.read(file, frame=k).constraints.type_names for k in range(3)]
        assert names == [["1.4142"], ["1.4142"], ["1.5"]]

    def test_nonsense_is_refused(self):
        with pytest.raises(InputError, match=r"constraints/value\[0\] is -1"):
            start(file=gsd_file(self.frame(-1)))
        with pytest.raises(InputError, match=r"constraints/group\[0\] names particle 2"):
            start(file=gsd_file(self.frame(group=(0, 2))))

    def test_a_runs_files_have_those_of_the_config_and_start_the_next_run(self):
        output = {"trajectory": {"file": "run.gsd", "every": 10}, "final": {"file": "end.gsd"}}
        simulation(vees(), constraints=BENT, interactions=SOFT, steps=20, output=output).run()
        for frame in [*frames("run.gsd"), *frames("end.gsd")]:
            assert frame.constraints.group[:3].tolist() == [[0, 1], [0, 2], [1, 2]]
            assert frame.constraints.value == pytest.approx([0.9572, 0.9572, ENDS] * 20)
        for file in "end.gsd", gsd_file(*frames("end.gsd")):  # the gsd package keeps only the floats
            sim = simulation({"file": file}, constraints=BENT)
            sim.run(10)
            assert lengths(sim.state())[0] == pytest.approx([0.9572, 0.9572, ENDS] * 20, 1e-9)
        assert lengths(start(file="end.gsd"))[1] == pytest.approx([0.9572, 0.9572, ENDS] * 20, 1e-15)
        with pytest.raises(InputError, match=r'held at 1, and the system holds them at 0.9572; "ignore"'):
            simulation({"file": "end.gsd"}, constraints=[{"bonds": "1", "length": 1}])

    def test_frames_follow_what_a_program_holds(self):
        sim = simulation(vees(), constraints=BENT, output={"trajectory": {"file": "run.gsd", "every": 10}})
        sim.run(10)
        sim.set_constraints()
        sim.set_rigid("all")
        sim.run(10)
        sim.set_rigid()
        sim.run(10)
        found = [(frame.constraints.N, frame.particles.body.max()) for frame in frames("run.gsd")]
        assert found == [(60, -1), (60, -1), (0, 57), (0, -1)]

    @pytest.mark.parametrize("held", [{"constraints": BENT}, {"rigid": ["all"]}])
    def test_a_resumed_trajectory_has_the_same_bytes(self, held):
        output = {"trajectory": {"file": "run.gsd", "every": 10}, "checkpoint": {"file": "run.ckpt"}}
        config = {"system": vees(), "integrator": NVE, "interactions": SOFT, "steps": 40, "output": output}
        Path("sim.json").write_text(json.dumps(config | held))
        call("run", "sim.json", "--device=cpu")
        whole = Path("run.gsd").read_bytes()
        call("run", "sim.json", "--device=cpu", "--overwrite", "--steps=17")
        call("run", "sim.json", "--device=cpu", "--resume")
        assert Path("run.gsd").read_bytes() == whole


CUBE = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
CROSS = np.array([*np.diag([1, 0.8, 0.6]), *-np.diag([1, 0.8, 0.6])])
SQUARE = CROSS[[0, 1, 3, 4]]
CLOUD = np.random.default_rng(0).uniform(-1, 1, (60, 3))
RIGID = {"sets": {"bodies": {"types": ["R", "A"]}}, "rigid": ["bodies"]}


def rotation(q):
    cross = np.cross(np.eye(3), q[1:])
    return np.eye(3) + 2 * q[0] * cross + 2 * cross @ cross


def hoomd_body(points, moments, flat=False):
    """A body of mass 5 across a face, and a free particle. Also returns its axes and its angular momentum."""
    q = np.array([0.8, 0, 0, 0.6] if flat else [0.4, 0.2, -0.4, 0.8])
    momentum = np.array([0, 0, 0.7] if flat else [0.3, -0.2, 0.7]) * (np.array(moments) > 0)
    count = len(points) + 2
    frame = gsd_frame()
    frame.configuration.box = [9, 9, 0 if flat else 9, 0, 0, 0]
    particles = frame.particles
    particles.N, particles.types, particles.typeid = count, ["R", "A", "S"], [2, 0] + [1] * len(points)
    positions = np.array([[0, 0, 0], [4.4, 1, 0], *(points @ rotation(q).T + [4.4, 1, 0])])
    particles.position = (positions + 4.5) % 9 - 4.5
    particles.body, particles.mass = [-1] + [1] * (count - 1), [1, 5] + [1] * len(points)
    angmom = 2 * np.array([-q[1:] @ momentum, *(q[0] * momentum + np.cross(q[1:], momentum))])
    for name, row in {"velocity": [0.1, 0.2, 0], "moment_inertia": moments, "angmom": angmom}.items():
        setattr(particles, name, np.outer(np.arange(count) == 1, row))
    particles.orientation = [q] * count
    return gsd_file(frame), rotation(q), rotation(q) @ momentum


class TestBodiesInGsd:
    @pytest.mark.parametrize(
        ("points", "moments", "flat"),
        [
            (CUBE, [1, 1, 1], False),
            (CUBE, [2.5, 2.5, 2.5], False),  # which leaves nothing for the centre
            (CROSS, [1, 1.5, 2], False),
            (CROSS[[0, 3]], [0, 2, 2], False),
            (SQUARE, [1, 2, 3], False),
            (SQUARE, [0, 0, 2], True),
            (CLOUD, [0.4, 0.5, 0.6], False),
            (CLOUD, [3, 3.2, 3.4], False),
        ],
    )
    def test_hoomds_keep_their_mass_inertia_and_motion(self, points, moments, flat):
        file, axes, angular_momentum = hoomd_body(points, moments, flat)
        sim = simulation({"file": file}, **RIGID)
        state = sim.state()
        masses, velocities = state.masses[1:], state.velocities[1:]
        offsets = state.unwrapped_positions()[1:] - state.unwrapped_positions()[1]
        second = axes.T @ (offsets.T * masses) @ offsets @ axes
        inertia = np.trace(second) * np.eye(3) - second
        near = {"abs": 1e-4}  # the positions are floats
        assert masses.min() >= 0
        assert masses.sum() == pytest.approx(5)
        assert masses @ offsets == pytest.approx(0, **near)
        assert inertia[2 * flat :] == pytest.approx(np.diag(moments)[2 * flat :], **near)
        assert masses @ velocities == pytest.approx([0.5, 1, 0], **near)
        assert masses @ np.cross(offsets, velocities) == pytest.approx(angular_momentum, **near)
        energy = sim.observe().kinetic_energy
        sim.run(100)
        assert sim.observe().kinetic_energy == pytest.approx(energy, 1e-4)

    @pytest.mark.parametrize(
        ("points", "moments"),
        [(CUBE, [3, 3, 3]), (CUBE, [1, 1.1, 1.2]), (CUBE, [0, 0, 0]), (SQUARE, [1, 1, 1])],
    )
    def test_one_that_point_masses_cannot_match_is_refused(self, points, moments):
        file = hoomd_body(points, moments)[0]
        with pytest.raises(InputError, match=r'body 1 has .* "ignore": \["inertia"\]'):
            simulation({"file": file}, **RIGID)
        assert simulation({"file": file, "ignore": ["inertia"]}, **RIGID).state().masses[1:3].tolist() == [
            5,
            1,
        ]

    @pytest.mark.parametrize("config", [{}, {"rigid": ["S"]}, {"rigid": ["R", "A"]}])
    def test_a_config_that_would_let_them_fall_apart_is_told_what_to_write(self, config):
        file = hoomd_body(CUBE, [1, 1, 1])[0]
        remedy = '"rigid": ["bodies"] and "sets": {"bodies": {"types": ["R", "A"]}}'
        with pytest.raises(InputError, match=re.escape(remedy)):
            simulation({"file": file}, **config)
        with pytest.raises(InputError, match=re.escape(remedy)):
            simulation({"molecules": [{"file": file, "count": 2}], "lengths": [50] * 3}, **config)
        assert not start(file=file, ignore=["bodies"]).molecules.any()

    def test_reading_alone_warns(self, caplog):
        assert System.read(hoomd_body(CUBE, [1, 1, 1])[0]).molecules.tolist() == [0] + [2] * 9
        assert "rigid bodies have become molecule ids" in caplog.text

    def test_floppy_ones_are_only_molecules(self):
        assert start(file=gsd_file(gsd_frame(3, particles_body=[-2, -1, -2]))).molecules.tolist() == [1, 0, 1]

    def test_a_runs_own_come_back_as_they_were(self):
        sim = simulation(
            vees(), rigid=["all"], interactions=SOFT, steps=20, output={"final": {"file": "end.gsd"}}
        )
        sim.run()
        assert frames("end.gsd")[0].particles.body.tolist() == [*np.repeat(3 * np.arange(20), 3), *[-1] * 5]
        again = simulation({"file": "end.gsd"}, rigid=["all"], interactions=SOFT)
        assert again.state().molecules.tolist() == sim.state().molecules.tolist()
        assert again.observe().total_energy == pytest.approx(sim.observe().total_energy, 1e-5)
        assert len(simulation({"file": "end.gsd", "replicate": [1, 2, 1]}, rigid=["all"]).state()) == 130
        with pytest.raises(InputError, match="the file has rigid bodies"):
            simulation({"file": "end.gsd"})


def test_copies_of_a_body_with_no_bonds_and_no_image_flags_are_whole():
    System([9, 9, 9], [[0.5, 1, 1], [8.5, 1, 1]], molecules=[1, 1]).write("in.data")
    positions = (
        simulation({"file": "in.data", "replicate": [3, 1, 1]}, rigid=["all"]).state().unwrapped_positions()
    )
    assert positions[::2, 0] - positions[1::2, 0] == pytest.approx([1] * 3)


class TestMasslessParticles:
    @pytest.mark.parametrize("extension", FORMATS)
    def test_are_written_and_read_and_run_only_in_a_body(self, extension):
        points, file = [[1, 1, 1], [2, 1, 1], [1.5, 1, 1]], f"in.{extension}"
        System([9] * 3, points, types=["A", "A", "M"], masses=[1, 1, 0], molecules=[1] * 3).write(file)
        assert System.read(file).masses[2] == (1e-100 if extension == "data" else 0)
        simulation({"file": file, "temperature": 1}, rigid=["all"]).run(5)
        with pytest.raises(InputError, match="particle 3: its mass must be positive, unless"):
            simulation({"file": file}).run(5)

    def test_a_config_may_give_the_mass_0_but_no_less(self):
        System([9] * 3, [[1, 1, 1], [2, 1, 1], [3, 1, 1]], types=list("AMA"), molecules=[1] * 3).write(
            "in.xyz"
        )
        system = {"file": "in.xyz", "types": [{"name": "M", "mass": 0}]}
        assert simulation(system, rigid=["all"]).state().masses.tolist() == [1, 0, 1]
        with pytest.raises(InputError, match=r"types\[0\].mass: expected a mass of 0 or more"):
            start(file="in.xyz", types=[{"name": "M", "mass": -1}])

    def test_have_no_temperature(self):
        with pytest.raises(
            InputError, match="temperature: must be 0 unless two particles or more have a mass"
        ):
            start(random=5, density=1, types=[{"name": "A", "mass": 0}], temperature=1)
