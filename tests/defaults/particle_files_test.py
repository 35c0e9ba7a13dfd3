"""Nothing in a particle file is dropped or guessed without a message."""

import bz2
import gzip
import json
import lzma
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import ase.io
import ase.units
import gsd.hoomd
import numpy as np
import pytest
from ase.build import bulk
from ase.constraints import FixAtoms, FixCartesian
from particle_files import ATOMS, CELL, data, gsd_file, gsd_frame, pair, start, write, xyz
from program import call
from pytest import approx

from forcelink import InputError, Simulation, System

needs_lammps = pytest.mark.skipif(not shutil.which("lmp"), reason="there is no lmp")


def lammps(script):
    return subprocess.run(["lmp", "-log", "none"], input=script, text=True, check=True, capture_output=True)


class TestXyz:
    @pytest.mark.parametrize(("kind", "ids"), [("I", ["30", "0", "2"]), ("R", ["30.00", "0.00", "2.00"])])
    def test_ids_are_kept(self, kind, ids):
        rows = [f"{id} {name} {k} {k} {k} {k}" for id, name, k in zip(ids, "CHB", (3, 1, 2), strict=True)]
        file = xyz(f"id:{kind}:1:species:S:1:pos:R:3:age:R:1", *rows)
        for state in (start(file=file), System.from_ase(ase.io.read(file), "lj")):
            assert state.ids.tolist() == [0, 2, 30]
            assert state.positions[:, 0] == approx([1, 2, 3])
            assert state.attributes["age"].tolist() == [1, 2, 3]

    def test_an_id_that_is_there_twice_is_refused(self):
        with pytest.raises(InputError, match="two particles have the id 4"):
            start(file=xyz("id:I:1:pos:R:3", "4 1 1 1", "4 2 2 2"))

    def test_nothing_repeats_along_an_edge_that_the_file_does_not_give(self):
        plain = write("plain.xyz", "2\n\nCu 0 0 0\nCu 3 3 3\n")
        sheet = xyz("pos:R:3", "0 0 0", keys='Lattice="9 0 0 0 9 0 0 0 0" pbc="T T F"')
        for key, system in [
            ("periodic", {"file": plain, "periodic": [True, False, False]}),
            ("replicate", {"file": plain, "replicate": [1, 2, 1]}),
            ("periodic", {"file": sheet, "periodic": [True] * 3}),
            ("file", {"file": data(ATOMS, depth="")}),
        ]:
            with pytest.raises(InputError, match=f"system.{key}: .* gives no length for edge"):
                start(**system)
        assert start(file=plain).box.periodic == (False, False, False)
        assert len(start(file=sheet, replicate=[2, 2, 1])) == 4
        assert start(file="in.data", dimensions=2).box.dimensions == 2

    def test_the_columns_of_a_lammps_dump_are_read_as_meant(self):
        names = "vx:R:1:vy:R:1:vz:R:1:q:R:1:mol:I:1:ix:I:1:iy:I:1:iz:I:1"
        file = xyz(f"species:S:1:pos:R:3:{names}", "Na 1 1 1 4 5 6 0.5 7 1 0 -1")
        for state in (start("metal", file=file), System.from_ase(ase.io.read(file))):
            assert (state.velocities.tolist(), state.images.tolist()) == ([[4, 5, 6]], [[1, 0, -1]])
            assert (state.charges[0], state.molecules[0], state.attributes) == (0.5, 7, {})

    def test_our_own_attributes_of_those_names_stay_attributes(self):
        attributes = {name: [0, 2] for name in ("q", "vx", "vy", "mol", "move_mask")}
        pair(attributes=attributes).write("out.xyz")
        back = System.read("out.xyz")
        assert {name: values.tolist() for name, values in back.attributes.items()} == attributes
        assert not back.charges.any()

    def test_foreign_velocities_in_metal_units_need_their_unit(self):
        file = xyz("species:S:1:pos:R:3:velo:R:3", "Cu 1 1 1 0.002 0 0", "Cu 4 1 1 0 0 0")
        with pytest.raises(InputError, match="in.xyz:3: the unit of the velocities is not known"):
            start("metal", file=file)
        with pytest.raises(InputError, match="velocity array is not known"):
            System.from_ase(ase.io.read(file))
        for units, unit, speed in [("metal", "A/fs", 2), ("metal", "A/ps", 0.002), ("real", "A/ps", 2e-6)]:
            assert start(units, file=file, velocity_unit=unit).velocities[0, 0] == approx(speed)
        assert start("real", file=file).velocities[0, 0] == 0.002
        assert not start("metal", file=file, temperature=0).velocities.any()

    def test_columns_that_are_not_read_are_named(self, caplog):
        start(file=xyz("pos:R:3:site:S:1:diameter:R:1:gap:R:1", "1 1 1 bulk -1 nan"))
        assert all(f'"{name}"' in caplog.text for name in ("site", "diameter", "gap"))
        start(file=write("plain.xyz", "1\n\nCu 0 0 0 1 2 3\n"))
        assert "the columns after species, x, y and z are not read" in caplog.text


class TestConstraints:
    def test_gsds_special_pairs_are_refused_until_they_are_ignored_by_name(self):
        file = gsd_file(gsd_frame(pairs_N=1, pairs_group=[[0, 1]], pairs_types=["a"], pairs_typeid=[0]))
        with pytest.raises(InputError, match=re.escape('"ignore": ["pairs"]')):
            start(file=file)
        assert len(start(file=file, ignore=["pairs"])) == 2

    @pytest.mark.parametrize("constraint", [FixAtoms([1]), FixCartesian(1, [False, False, True])])
    def test_ases_can_be_ignored(self, constraint):
        atoms = bulk("Cu", cubic=True)
        atoms.set_constraint(constraint)
        atoms.write("in.xyz")
        config = {
            "units": "metal",
            "system": {"file": "in.xyz", "ignore": ["constraints"], "temperature": 300},
            "integrator": {"kind": "nve", "dt": 0.01},
        }
        physics = Simulation(config, precision="double")
        physics.run(5)
        assert np.abs(physics.state().unwrapped_positions() - atoms.positions).min() > 1e-6


class TestFrames:
    @pytest.mark.parametrize("extension", ["gsd", "xyz"])
    def test_one_is_chosen_or_the_choice_is_printed(self, extension, caplog):
        file = f"run.{extension}"
        config = {
            "integrator": {"kind": "nve", "dt": 0.25},
            "output": {"trajectory": {"file": file, "every": 1}},
        }
        Simulation(config | {"system": pair(velocities=[[1, 0, 0]] * 2, masses=[2, 3])}).run(3)
        for frame in range(-4, 4):
            state = start(file=file, frame=frame)
            assert state.positions[0, 0] == approx(1 + frame % 4 / 4, abs=1e-6)  # GSD has floats
            assert state.masses.tolist() == [2, 3]
        assert System.read(file, frame=-1).positions[0, 0] == approx(1.75)
        assert not caplog.text
        assert start(file=file).positions[0, 0] == approx(1)
        assert "the first, frame 0, is taken" in caplog.text
        for frame in (4, -5):
            with pytest.raises(
                InputError, match=f"system.frame: there is no frame {frame}: .*{file} has 4 frames"
            ):
                start(file=file, frame=frame)

    def test_a_gsd_frame_falls_back_on_the_first_as_the_package_has_it(self, caplog):
        first = gsd_frame(particles_mass=[2, 3], particles_velocity=[[1, 0, 0]] * 2, particles_types=["P"])
        file = gsd_file(first, gsd_frame(particles_charge=[1, -1]), gsd_frame(3))
        with gsd.hoomd.open(file) as frames:
            for index, frame in enumerate(frames):
                state = System.read(file, frame=index)
                assert state.masses.tolist() == frame.particles.mass.tolist()
                assert state.charges.tolist() == frame.particles.charge.tolist()
                assert state.velocities.tolist() == frame.particles.velocity.tolist()
                assert state.type_names == frame.particles.types
        assert caplog.text.count("those of frame 0 are taken") == 1

    def test_the_last_of_a_killed_run_is_the_last_that_is_whole(self):
        frames = "1\n\nA 1 0 0\n1\n\nA 2 0 0\n"
        assert System.read(write("in.xyz", frames + f" \n{CELL}\nA 3"), frame=-1).positions[0, 0] == 2
        with pytest.raises(InputError, match="the file ends after 1"):
            System.read(write("in.xyz", frames + "2\n\nA 3 0 0\n"), frame=-1)


class TestLammpsData:
    def test_a_guessed_style_is_printed_and_a_named_one_is_not(self, caplog):
        file = data("Atoms\n\n1 1 0.5 1 1 1 0 0 1\n2 2 0.5 3 1 1 1 0 0\n")
        assert start(file=file, atom_style="charge").images.tolist() == [[0, 0, 1], [1, 0, 0]]
        assert not caplog.text
        start(file=file)
        assert "charge is guessed (id type charge x y z and 3 image flags)" in caplog.text
        with pytest.raises(InputError, match='system.atom_style: "dipole" is not supported'):
            start(file=file, atom_style="dipole")

    def test_the_config_settles_columns_that_read_two_ways(self):
        file = data("Atoms\n\n1 1 2 3 1 1 1\n2 1 1 3 4 1 1\n")
        with pytest.raises(InputError, match='ambiguous.*"atom_style"'):
            start(file=file)
        assert start(file=file, atom_style="sphere").masses == approx([4 * np.pi, np.pi / 2])
        assert start(file=file, atom_style="full").charges.tolist() == [3, 3]
        with pytest.raises(InputError, match='heading names the atom style "atomic"'):
            start(file=data(ATOMS), atom_style="full")

    @pytest.mark.parametrize("command", ["run", "eval", "check"])
    def test_every_command_says_that_nothing_reads_coeffs(self, command):
        system = {"file": data("Pair Coeffs\n\n1 1 1\n2 1 1\n\n" + ATOMS)}
        lj = {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
        config = {
            "system": system,
            "interactions": [lj],
            "integrator": {"kind": "nve", "dt": 0.001},
            "steps": 0,
        }
        arguments = [command, write("sim.json", json.dumps(config)), "--device=cpu"]
        assert 'warning: in.data: nothing reads its "Pair Coeffs"' in call(*arguments).stderr
        assert "Coeffs" not in call(*arguments, '--set=system.ignore=["coeffs"]').stderr

    @needs_lammps
    @pytest.mark.parametrize("flag", [511, -512, 512, -513, 600])
    def test_lammps_unwraps_rightly_or_writing_says_that_it_cannot(self, flag, caplog):
        pair(images=[[flag, 0, 0], [0, 0, 0]], types=["1", "1"]).write("out.data")
        lammps("read_data out.data\nwrite_dump all custom dump.txt xu modify sort id")
        is_right = np.loadtxt("dump.txt", skiprows=9)[0] == 1 + 9 * flag
        assert is_right != ("cannot hold image flags" in caplog.text)
        assert System.read("out.data").images[0, 0] == flag


@pytest.mark.parametrize(
    ("extension", "fields", "loss"),
    [
        ("xyz", {"bonds": [[0, 1]]}, "XYZ drops the bonds"),
        (
            "data",
            {"attributes": {"diameter": [1, 1], "orientation": np.eye(4)[:2]}},
            'attribute "orientation";',
        ),
        ("data", {"attributes": {"diameter": [1, 1]}, "charges": [1, -1]}, 'attribute "diameter";'),
        ("data", {"ids": [0, 1]}, "numbered anew"),
        ("data", {"attributes": {"diameter": [1, 1], "spin": np.eye(3)[:2]}}, ""),
        ("gsd", {"bonds": [[0, 1]], "attributes": {"age": [1, 2]}}, ""),
    ],
)
def test_writing_names_what_the_format_drops(extension, fields, loss, caplog):
    pair(**fields).write(f"out.{extension}")
    assert loss in caplog.text if loss else not caplog.text


class TestOtherFormats:
    DUMP = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\n"

    @pytest.mark.parametrize(
        ("name", "format", "named"),
        [
            ("a.pdb", "proteindatabank", "a PDB file"),
            ("protein", "proteindatabank", "a PDB file"),
            ("a.cif", "cif", "a CIF file"),
            ("a.gro", "gromacs", "a GROMACS .gro file"),
            ("POSCAR", "vasp", "a VASP POSCAR file"),
            ("a.traj", "traj", "an ASE trajectory"),
            ("a.txt", "extxyz", "looks like XYZ"),
            ("a.xyz", "lammps-data", "looks like LAMMPS data"),
        ],
    )
    def test_what_ase_writes_is_named(self, name, format, named):
        bulk("Cu", cubic=True).write(name, format=format)
        with pytest.raises(InputError, match=f"{name}: this .*{named}"):
            System.read(name)

    def test_a_dump_under_the_name_of_another_format_is_named(self):
        with pytest.raises(InputError, match="this looks like a LAMMPS dump.*.dump"):
            System.read(write("m.xyz", self.DUMP))

    @pytest.mark.parametrize("name", ["a.data", "a.xyz", "a.gsd"])
    def test_compression_is_named(self, name):
        for module, command in [(gzip, "gunzip"), (bz2, "bunzip2"), (lzma, "unxz")]:
            Path(name).write_bytes(module.compress(b"1\n\nA 0 0 0\n"))
            with pytest.raises(InputError, match=f"compressed with .*{command}"):
                System.read(name)
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("a.data", "title")
        with pytest.raises(InputError, match="compressed with zip"):
            System.read(name)

    def test_lammps_data_under_another_name_keeps_its_own_messages(self):
        shutil.copy(data(ATOMS.replace("3 1 0", "3 y 0")), "a.dump")
        with pytest.raises(InputError, match="a.dump:12: y must be a finite number"):
            System.read("a.dump")
