"""LAMMPS's text dumps, both ways."""

from pathlib import Path

import numpy as np
import pytest
from ase.io import read as ase_read
from lammps_runs import lmp
from numpy.testing import assert_allclose

from forcelink import Box, InputError, Simulation, System

EDGES = [[8, 0, 0], [-2, 7, 0], [1.5, -1, 6]]
HEADER = (
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp fm\n0 4\n0 4\n-1 4\nITEM: ATOMS "
)
PLAIN = HEADER + "id type x y z\n7 2 1 2 3\n3 1 0.5 0 0\n"


def tilted(**fields):
    draw = np.random.default_rng(1)
    return System(
        Box(EDGES, origin=[-1, 2, 3]),
        draw.random((20, 3)) @ EDGES + [-1, 2, 3],
        velocities=draw.normal(size=(20, 3)),
        images=draw.integers(-3, 4, (20, 3)),
        **{"types": ["1", "2"] * 10, "masses": [1, 3] * 10} | fields,
    )


def read(text, *arguments, **options):
    Path("dump.melt").write_bytes(text.encode())
    return System.read("dump.melt", *arguments, **options)


def test_all_but_groups_comes_back():
    draw = np.random.default_rng(2)
    attributes = {
        "diameter": draw.random(20),
        "spin": draw.random((20, 3)),
        "orientation": [[0, 1, 0, 0]] * 20,
    }
    system = tilted(
        ids=np.arange(20) * 3 + 2,
        types=["head group", "7"] * 10,
        elements=["N", "C"],
        charges=draw.normal(size=20),
        molecules=np.arange(20) // 5,
        attributes=attributes | {"dipole": draw.random((20, 3))},
    )
    system.write("a.lammpstrj")
    back = System.read("a.lammpstrj")
    for name in "positions velocities ids masses charges types images molecules type_names elements".split():
        assert np.array_equal(getattr(back, name), getattr(system, name)), name
    assert back.attributes.keys() == system.attributes.keys()
    assert all((back.attributes[name] == values).all() for name, values in system.attributes.items())
    assert_allclose([back.box.origin, *back.box.edges], [[-1, 2, 3], *EDGES], atol=1e-14)


def test_lammps_and_forcelink_read_each_other():
    system = tilted()
    system.write("ours.dump")
    tilted(types=["1"] * 10 + ["2"] * 10, masses=[1] * 10 + [3] * 10).write("frame.data")
    styles = ["x y z ix iy iz", "xs ys zs ix iy iz", "xu yu zu ix iy iz", "xsu ysu zsu", "x y z xu yu zu"]
    writing = "".join(
        f"write_dump all custom {k}.dump vx vy vz {columns} type id "
        "modify format float %.17g time yes units yes\n"
        for k, columns in enumerate(styles)
    )
    lmp(
        "read_data frame.data\nset atom * x 1 y 5 z 5 vx 0\n"
        f"read_dump ours.dump 0 x y z vx vy vz ix iy iz\n{writing}"
    )
    for k in range(len(styles)):
        theirs = System.read(f"{k}.dump")
        assert_allclose(theirs.unwrapped_positions(), system.unwrapped_positions(), atol=1e-12)
        assert (theirs.velocities == system.velocities).all()
    with pytest.raises(InputError, match='has the units "lj"'):
        System.read("0.dump", "real")


def run_with_frames(folder=".", **keys):
    output = {
        "trajectory": {"file": f"{folder}/run.lammpstrj", "every": 10},
        "checkpoint": {"file": f"{folder}/c"},
    }
    config = {"integrator": {"kind": "nve", "dt": 0.1}, "steps": 30, "output": output}
    return Simulation(config | {"system": tilted(**keys)}, device="cpu")


def test_a_trajectory_resumes_to_the_same_bytes():
    Path("parts").mkdir()
    whole = run_with_frames()
    whole.run()
    run_with_frames("parts").run(15)
    with open("parts/run.lammpstrj", "a") as killed:
        killed.write("ITEM: TIMESTEP\n20\nITEM: NUM")
    rest = run_with_frames("parts")
    rest.resume()
    rest.run()
    assert Path("parts/run.lammpstrj").read_bytes() == Path("run.lammpstrj").read_bytes()
    assert (System.read("run.lammpstrj", frame=-1).positions == whole.positions).all()


def in_ase(file):
    atoms = ase_read(file, -1, format="lammps-dump-text")
    return atoms.positions, atoms.cell[:], list(atoms.symbols)


def in_mdanalysis(file):
    mda = pytest.importorskip("MDAnalysis")
    universe = mda.Universe(file, format="LAMMPSDUMP", topology_format="LAMMPSDUMP")
    frame = universe.trajectory[-1]
    # It measures from the box's corner.
    return frame.positions + [-1, 2, 3], frame.triclinic_dimensions, list(universe.atoms.elements)


def in_ovito(file):
    frame = pytest.importorskip("ovito.io").import_file(file).compute(3)
    types = frame.particles.particle_types
    return frame.particles.positions[:], frame.cell[:, :3].T, [types.type_by_id(k).name for k in types]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("reader", [in_ase, in_mdanalysis, in_ovito])
def test_other_programs_read_a_trajectory(reader):
    simulation = run_with_frames(types=["Na", "Cl"] * 10)
    simulation.run()
    positions, edges, names = reader("run.lammpstrj")
    assert_allclose(positions, simulation.positions, atol=1e-5)
    assert_allclose(edges, EDGES, atol=1e-5)
    assert names == ["Na", "Cl"] * 10


@pytest.mark.parametrize("name", ["run.lammpstrj", "run.xyz", "run.gsd"])
def test_ovito_reads_frames_whose_particles_vary(name):
    import_file = pytest.importorskip("ovito.io").import_file
    keys = {"integrator": {"kind": "nve", "dt": 0.1}, "output": {"trajectory": {"file": name, "every": 1}}}
    system = tilted(bonds=[[0, 19], [1, 2]])
    simulation = Simulation(keys | {"system": system, "sinks": [{"rate": 1}]}, device="cpu")
    counts = [20, *simulation.record(10, "N", every=1)["N"]]
    assert [frame.particles.count for frame in import_file(name).frames] == counts and counts[-1] < 20


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", " \r\n"),
        PLAIN.replace("x y z", "xu yu z"),
        HEADER + "id type xs y z zu\n7 2 0.25 2 3 3\n3 1 0.125 0 0 0\n",
        HEADER + "id type xs ys zs fx proc\n7 2 0.25 0.5 0.8 1 0\n3 1 0.125 0 0.2 1 0\n",
        PLAIN.replace("pp pp fm\n0 4\n0 4\n-1 4", "abc origin pp pp ss\n4 0 0 0\n0 4 0 0\n0 0 5 -1"),
    ],
)
def test_the_ways_to_write_one_frame(text, caplog):
    system = read(text)
    assert_allclose(system.positions, [[0.5, 0, 0], [1, 2, 3]], atol=1e-15)
    assert (list(system.ids), list(system.types), system.type_names) == ([3, 7], [0, 1], ["1", "2"])
    assert system.box.periodic == (True, True, False) and not system.attributes and not caplog.text


def test_further_columns(caplog):
    system = read(HEADER + "element x y radius c_s[1] v_bad\nCu 1 1 0.5 3 nan\nO 2 2 0.25 4 0\n", "metal")
    assert system.type_names == ["Cu", "O"] and system.masses == pytest.approx([63.546, 15.999])
    assert {name: list(values) for name, values in system.attributes.items()} == {
        "c_s_1": [3, 4],
        "diameter": [1, 0.5],
    }
    assert '"v_bad"' in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN[:-12], ":10: the number of atoms is 2, but the frame ends after 1"),
        (PLAIN[:-3], ":11: .*ITEM: ATOMS"),
        (PLAIN[:-1], ":11: the file ends in the middle of this line"),
        (PLAIN + "4 1 0 0 0\n", ":12: .*more rows"),
        (PLAIN.replace("7 2", "3 2"), "two atoms have the id 3"),
        (PLAIN.replace("7 2", "7 2000000000"), ":10: a type must be from 1 to"),
        (PLAIN.replace("x y z", "a b c"), ":9: there are no positions"),
        (PLAIN.replace("OF ATOMS", "OF ENTRIES"), ":3: .*style atom or custom"),
        (PLAIN.replace("ATOMS\n2", "ATOMS\n0"), "frame 0 has no atoms"),
        (PLAIN.replace("-1 4", "4 4"), "upper bound"),
    ],
)
def test_a_bad_dump_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=f"dump.melt.*{message}"):
        read(text)
