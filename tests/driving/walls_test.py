"""Walls that move, and their shapes."""

from pathlib import Path

import numpy as np
import pytest
from driven import (
    GLASS,
    GRAVITY,
    as_text,
    assert_resumes_exactly,
    fluid,
    grain_wall,
    loose,
    revolved,
    simulate,
    triangles_of,
    write_stl,
)
from numpy.testing import assert_allclose

import forcelink

FLOOR = {"point": [0, 0, 0], "normal": [0, 0, 1]}


def grain(position, velocity=(0, 0, 0)):
    return loose([position], velocities=[velocity], attributes={"diameter": [1]})


def soft(wall, cutoff=1.0):
    return {"energy_formula": "(cutoff - r)^2", "on": "all", "cutoff": cutoff, "wall": wall}


def sheet(points=17, half=8):
    """A flat one of uneven triangles."""
    grid = np.stack([*np.meshgrid(*[np.linspace(-half, half, points)] * 2), np.zeros((points, points))], 2)
    grid[1:-1, 1:-1, :2] += (
        np.random.default_rng(1).uniform(-0.3, 0.3, (points - 2, points - 2, 2)) * half / points
    )
    return triangles_of(grid)


def test_a_belt_drags_a_ball_to_two_sevenths_of_its_speed(device):
    belt = grain_wall(plane=FLOOR, velocity=[1.4, 0, 0])
    simulation = simulate(grain([0, 0, 0.4995]), GRAVITY, belt, device=device, dt=0.001)
    simulation.run(400)
    assert_allclose(simulation.wall_load(1)[0], [-0.5, 0, -1], atol=0.02)
    simulation.run(2000)
    assert simulation.velocities[0, 0] == pytest.approx(0.4, rel=0.01)


def test_a_ball_circles_on_a_turntable_at_two_sevenths_of_its_rate(device):
    table = grain_wall(mesh=write_stl("table.stl", sheet()), rotation={"rate": 0.35})
    system = loose([[2, 0, 0.4995]], velocities=[[0, 0.2, 0]], attributes={"diameter": [1], "spin_x": [1.0]})
    simulation = simulate(system, GRAVITY, table, device=device, dt=0.002)
    simulation.run(5000)
    assert_allclose(simulation.positions[0, :2], [2 * np.cos(1), 2 * np.sin(1)], atol=0.01)


@pytest.mark.parametrize("points", [3, 17, 200])
def test_a_grain_slides_and_rolls_over_a_mesh_as_over_a_plane(device, points):
    ends = []
    for wall in {"plane": FLOOR}, {"mesh": write_stl("sheet.stl", sheet(points))}:
        simulation = simulate(
            grain([-3, -2, 0.6], [2, 1.3, 0]), GRAVITY, grain_wall(**wall), device=device, dt=0.002
        )
        simulation.run(1500)
        ends.append([*simulation.positions[0], *simulation.pairs(1).histories[0] * 1e3])
    assert_allclose(*ends, atol=1e-8)


def test_each_face_of_a_corner_keeps_its_own_history(device):
    faces = [np.roll(sheet(5), k, axis=2) for k in range(3)]
    planes = [grain_wall(plane=FLOOR | {"normal": normal}) for normal in np.eye(3)]
    shapes = [
        {"mesh": write_stl("corner.stl", np.concatenate(faces))},
        {"box": {"min": [0, 0, 0], "max": [9, 9, 9]}},
    ]
    slope = GRAVITY | {"params": {"gx": -1, "gy": -0.8, "gz": -2}}
    ends = []
    for walls in planes, *([grain_wall(**shape)] for shape in shapes):
        simulation = simulate(grain([0.9, 0.7, 0.6]), slope, *walls, device=device, dt=0.002)
        simulation.run(1500)
        ends.append([*simulation.positions[0], *simulation.state().attributes["spin_x"]])
        assert_allclose(
            sum(simulation.wall_load(k + 1)[0] for k in range(len(walls))), [-1, -0.8, -2], atol=0.05
        )
    assert_allclose(ends[1:], [ends[0]] * 2, atol=1e-7)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-6), ("mixed", 1e-5)])
def test_shapes_and_their_meshes_act_by_the_distance(device, precision, tolerance):
    points = np.random.default_rng(3).uniform(-3, 3, (400, 3))
    points = points[np.abs(points).max(1) > 1]
    away = points - points.clip(-1, 1)
    gaps = np.linalg.norm(away, axis=1, keepdims=True)
    cube = np.concatenate([np.roll(sheet(4, 1) + [0, 0, z], k, axis=2) for k in range(3) for z in (-1, 1)])
    for wall in (
        {"box": {"min": [-1] * 3, "max": [1] * 3, "side": "outside"}},
        {"mesh": write_stl("cube.stl", cube)},
    ):
        simulation = simulate(loose(points), soft(wall, 2.5), device=device, precision=precision)
        forces = simulation.forces()
        assert_allclose(forces, 2 * (2.5 - gaps).clip(0) * away / gaps, atol=tolerance * 10)
        assert_allclose(
            simulation.wall_load(0), [-forces.sum(0), -np.cross(points, forces).sum(0)], atol=1e-3
        )

    cone = {"cone": {"from": [0, 0, -2], "to": [0, 0, 1], "radii": [1.5, 2.5]}}
    facets = {"mesh": write_stl("cone.stl", revolved([(1.5, -2), (2.5, 1)], 720))}
    found = [
        simulate(loose(points), soft(wall), device=device, precision=precision).per_particle("energy")
        for wall in (cone, facets)
    ]
    assert_allclose(*found, atol=1e-4)
    assert (found[0] > 0).sum() > 100


def test_a_piston_does_the_work_that_the_gas_gains(device):
    piston = soft({"plane": {"point": [0, 0, 6], "normal": [0, 0, -1]}, "velocity": [0, 0, -0.5]}) | {
        "energy_formula": "100*(1 - r)^3"
    }
    floor = piston | {"wall": {"plane": FLOOR | {"point": [0, 0, -1]}}}
    observables = {"push": {"wall_force": "z", "interaction": 0}}
    simulation = simulate(
        fluid(4, 1, periodic=[True, True, False]),
        piston,
        floor,
        device=device,
        dt=0.002,
        observables=observables,
    )
    start, pushes = simulation.observe(), []
    end = simulation.run(3000, callback=lambda each: pushes.append(each.measure("push")))
    assert end.total_energy - start.total_energy == pytest.approx(0.5 * np.sum(pushes) * 0.002, rel=0.005)


def test_a_grain_that_gets_through_a_mesh_stops_the_run(device):
    simulation = simulate(
        grain([0, 0, 1], [0, 0, -20]),
        soft({"mesh": write_stl("sheet.stl", sheet())}),
        device=device,
        dt=0.003,
    )
    with pytest.raises(forcelink.SimulationError, match="behind the wall"):
        simulation.run(100)


def test_a_drum_resumes_exactly_and_passes_its_check(device):
    drum = grain_wall(
        mesh=write_stl("drum.stl", revolved([(0, -0.6), (4, -0.6), (4, 5)], 24)) | {"offset": [2, 2, 0]},
        rotation={"rate": 0.5},
    )
    config = {
        "system": fluid(4, 0.9, periodic=[False] * 3, attributes={"diameter": 1}),
        "interactions": [
            GRAVITY,
            drum,
            {"force": "hertz_mindlin", "between": ["all", "all"], "params": GLASS},
        ],
        "integrator": {"kind": "nve", "dt": 0.002},
        "steps": 1200,
    }
    simulation = assert_resumes_exactly(config, device, 901)
    assert len(simulation.pairs(1).ids) > 3
    assert "failed" not in {finding.verdict for finding in simulation.check()}


def read(name):
    return simulate(loose([[0.3, 0.2, 0.5]]), soft({"mesh": {"file": name}})).forces()


def test_stl_files_as_programs_save_them():
    text = as_text(sheet(3))
    write_stl("a.stl", sheet(3), b"solid from a program that should know better")
    Path("b.stl").write_bytes(b"\xef\xbb\xbf" + text.upper().replace("\n", "\r\n\t").encode())
    Path("c.stl").write_text(as_text(sheet(3)[:3]) + as_text([*sheet(3)[2:], np.zeros((3, 3))]))
    for name in "a.stl", "b.stl", "c.stl":
        assert_allclose(read(name), [[0, 0, 1]], atol=1e-12)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no triangle"),
        (as_text(sheet(3))[:-14].encode(), "cut short"),
        (as_text(sheet(3)).replace("vertex -8.0", "vertex -8,0").encode(), r"bad.stl:4"),
        (as_text([np.zeros((4, 3))]).encode(), "more than 3"),
        (as_text([np.zeros((3, 3))]).encode(), "no triangle with an area"),
        (bytes(80) + b"\2\0\0\0" + bytes(50), "would have 184 bytes"),
        (bytes(80) + b"\1\0\0\0" + b"\xff" * 50, "not finite"),
        (b"v 0 0 0\n", "solid"),
    ],
)
def test_a_bad_mesh_is_refused_with_its_cause(content, message):
    Path("bad.stl").write_bytes(content)
    with pytest.raises(forcelink.InputError, match=message):
        read("bad.stl")
