"""A starting state takes no units, mass or element by guessing."""

from pathlib import Path

import ase.io
import ase.units
import pytest
from ase.build import bulk
from particle_files import ATOMS, FORMATS, data, gsd_file, gsd_frame, pair, start
from program import FROZEN, ROOT
from pytest import approx

from forcelink import InputError, Simulation, System

COPPER, NICKEL, ARGON = 63.546, 58.6934, 39.948  # IUPAC's standard atomic weights


class TestUnits:
    @pytest.mark.parametrize("extension", FORMATS)
    @pytest.mark.parametrize("units", ["lj", "real", "metal", "si"])
    def test_a_written_file_opens_only_in_its_own(self, extension, units):
        file = f"out.{extension}"
        pair(masses=[2, 2], velocities=[[4, 0, 0], [0, 0, 0]], units=units).write(file)
        assert System.read(file, units).velocities[0, 0] == 4
        for other in {"lj", "real", "metal", "si"} - {units}:
            with pytest.raises(
                InputError, match=f'{file}: the file has the units "{units}" and is read in "{other}"'
            ):
                System.read(file, other)

    @pytest.mark.parametrize(
        "title",
        ["via write_data, timestep = 0, units = real", "# units=real", "UNITS: real", "units = cgs, old"],
    )
    def test_a_lammps_title_with_others_is_refused(self, title):
        with pytest.raises(InputError, match='has the units "(real|cgs)" and is read in "metal"'):
            start("metal", file=data("Masses\n\n1 1\n2 1\n\n" + ATOMS, title))

    def test_other_words_in_a_title_are_no_units(self):
        assert len(start(file=data(ATOMS, "repeat units = 20, real polymer"))) == 2

    def test_files_that_record_none_open_in_any(self):
        assert start("real", file=FROZEN / "v1/runs/melt/frames.gsd", frame=-1).units == "real"

    def test_ases_momenta_are_not_taken_in_reduced_units(self):
        atoms = ase.Atoms("Ar2", [[1, 1, 1], [3, 1, 1]], cell=[9, 9, 9], pbc=True)
        atoms.set_velocities([[0.01, 0, 0], [0, 0, 0]])
        atoms.write("in.xyz")
        for units in ("lj", "si"):
            with pytest.raises(InputError, match="in.xyz:3: momenta of elements .* are in ASE's units"):
                start(units, file="in.xyz")
        assert start(file="in.xyz", temperature=1).masses.tolist() == [1, 1]
        # ASE's constants are from 2014.
        assert start("real", file="in.xyz").velocities[0, 0] == approx(0.01 * ase.units.fs, rel=1e-7)


RECIPES = [
    {"lattice": "sc", "cells": [2, 2, 2], "density": 0.08},
    {"random": 8, "density": 0.08},
    {"chains": [{"count": 4, "blocks": [{"type": "Cu"}, {"type": "bead"}]}], "density": 0.08},
]


class TestMasses:
    @pytest.mark.parametrize("recipe", RECIPES)
    def test_an_element_has_its_weight_and_any_other_type_needs_a_mass(self, recipe):
        types = [{"name": "Cu"}, {"name": "bead"}]
        with pytest.raises(InputError, match='system: the mass of type "bead" is not known'):
            start("metal", **recipe, types=types)
        assert set(start(**recipe, types=types).masses) == {1}
        by_attribute = start("real", **recipe, types=types, attributes={"mass": {"per_type": {"bead": 5}}})
        state = start("metal", **recipe, types=[types[0], {"name": "bead", "mass": 5}], temperature=600)
        assert state.masses.tolist() == by_attribute.masses.tolist() == [[COPPER, 5][k] for k in state.types]
        joules = (state.masses * 1.66053907e-27) @ (100 * state.velocities) ** 2
        assert joules.sum() / (3 * 7 * 1.380649e-23) == approx(600, rel=1e-7)

    def test_the_default_type_has_none(self):
        with pytest.raises(InputError, match='type "A" is not known: in si units'):
            start("si", **RECIPES[0])
        assert set(start("si", **RECIPES[0], attributes={"mass": 3}).masses) == {3}

    def test_a_python_system_follows_the_same_rule(self):
        assert Simulation(pair(types=["Cu", "Ni"], units="metal")).state().masses.tolist() == [COPPER, NICKEL]
        assert pair(types=["Ar"] * 2, units="si").to_ase().get_masses() == approx(
            ARGON * 1.66053907e-27, abs=0, rel=1e-7
        )
        for system in (pair(units="real"), pair(types=["C", "CA"], units="real")):
            with pytest.raises(InputError, match='the mass of type "C?A" is not known'):
                Simulation(system)
        with pytest.raises(InputError, match='the mass of type "X" is not known'):
            Simulation(System.from_ase(ase.Atoms("CuX", [[0, 0, 0], [2, 0, 0]])))

    def test_gsd_with_no_masses_follows_it_too(self):
        assert set(start("metal", file=gsd_file(gsd_frame(particles_types=["Cu"]))).masses) == {COPPER}
        with pytest.raises(InputError, match='in.gsd: the file has no masses, and the mass of type "A"'):
            start("metal", file=gsd_file(gsd_frame()))

    def test_the_config_gives_those_that_ases_lammps_data_lacks(self):
        bulk("NiCu", "rocksalt", a=5).write("in.data", format="lammps-data")
        types = [{"name": 1, "mass": COPPER}, {"name": "2", "mass": NICKEL, "charge": -1}]
        with pytest.raises(InputError, match='the mass of type "2" is not known'):
            start("metal", file="in.data", types=types[:1])
        state = start("metal", file="in.data", types=types)
        assert (state.masses.tolist(), state.charges.tolist()) == ([NICKEL, COPPER], [-1, 0])
        masses = {"1": COPPER, "2": NICKEL}
        assert start("metal", file="in.data", attributes={"mass": {"per_type": masses}}).masses[0] == NICKEL
        assert System.read("in.data", "metal", masses=masses).masses[0] == NICKEL
        with pytest.raises(InputError, match=r"system.types\[0\].name: there is no such type"):
            start(file="in.data", types=[{"name": "Cu", "mass": 1}])


class TestElements:
    def test_eam_binds_a_numbered_type_by_its_element(self):
        def energy(second):
            file = data(f"Masses\n\n1 63.546 # Cu\n2 60 # {second}\n\n{ATOMS}", depth="0 12 zlo zhi")
            Path(file).write_text(Path(file).read_text().replace("0 9 ", "0 12 "))
            params = {"file": ROOT / "host/examples/copper/copper.eam.alloy"}
            eam = {"force": "eam", "between": ["all", "all"], "params": params}
            return (
                Simulation({"units": "metal", "system": {"file": file}, "interactions": [eam]})
                .observe()
                .potential_energy
            )

        assert energy("Cu") < 0  # the file has one element, so the type 2 cannot go by its number
        with pytest.raises(InputError, match='"2", which is Ni'):
            energy("Ni")

    @pytest.mark.parametrize(
        ("rows", "elements"),
        [
            ("1 63.546 # Cu\n2 2.014 # H", ["Cu", "H"]),
            ("1 58.69 # ni\n2 1 # wall", ["Ni", ""]),
            ("1 12.011 # CA\n2 1.008 # HG", []),
            ("1 1 # A\n2 1 # B", []),
        ],
    )
    def test_comments_of_masses_name_them_and_types_keep_their_numbers(self, rows, elements):
        state = start("metal", file=data(f"Masses\n\n{rows}\n\n{ATOMS}"))
        assert (state.type_names, state.elements) == (["1", "2"], elements)

    @pytest.mark.parametrize("extension", [*FORMATS, "ckpt"])
    def test_files_and_copies_keep_them(self, extension):
        bulk("NiCu", "rocksalt", a=5).write("in.data", format="lammps-data", masses=True)
        output = {"checkpoint" if extension == "ckpt" else "final": {"file": f"out.{extension}"}}
        system = {"file": "in.data", "replicate": [2, 1, 1]}
        Simulation(
            {"units": "metal", "system": system, "integrator": {"kind": "nve", "dt": 1}, "output": output}
        ).run(1)
        back = System.read(f"out.{extension}", "metal")
        assert (back.type_names, back.elements) == (["1", "2"], ["Cu", "Ni"])
        assert list(back.to_ase().symbols) == ["Ni", "Cu"] * 2
