"""Sources, sinks and events."""

from pathlib import Path

import ase.io
import gsd.hoomd
import numpy as np
import pytest
from driven import (
    ALL,
    GLASS,
    GRAVITY,
    SPRINGS,
    assert_resumes_exactly,
    fluid,
    grain_wall,
    loose,
    simulate,
)
from numpy.testing import assert_allclose

import forcelink

CUBE = {"min": [0, 0, 0], "max": [6, 6, 6]}
BATH = {"kind": "langevin", "dt": 0.004, "temperature": 1, "damping": 1}
SOFT = {"energy_formula": "30*(1.1 - r)^2", "between": ALL, "cutoff": 1.1}
STICKY = {"between": ALL, "cutoff": 1.2, "rate": 2, "bond": "link", "valence": 2, "angles": "bend"}


def apart(state):
    separations = state.positions[:, None] - state.positions
    lengths = np.diag(state.box.edges)
    separations -= np.round(separations / lengths) * lengths * state.box.periodic
    return np.linalg.norm(separations, axis=2) + 1e9 * np.eye(len(state))


def test_a_source_keeps_its_rate_and_its_distribution_with_no_overlap(device):
    attributes = {"diameter": {"uniform": [0.4, 0.8]}, "mass": {"density": 6 / np.pi}}
    source = {"type": "B", "region": CUBE, "rate": 125, "every": 10, "count": 300, "attributes": attributes}
    ball = {
        "energy_formula": "0*r",
        "on": "all",
        "cutoff": 1,
        "wall": {"sphere": {"center": [3, 3, 3], "radius": 0.7, "side": "outside"}},
    }
    simulation = simulate(
        fluid(3, 1 / 8, 0, attributes={"diameter": 1}), ball, device=device, sources=[source]
    )
    simulation.run(205)
    assert len(simulation) == 27 + 100
    simulation.run(800)
    state = simulation.state()
    sizes = state.attributes["diameter"]
    assert simulation.counters() == {"inserted_1": 300}
    assert (apart(state) >= (sizes[:, None] + sizes) / 2).all()
    assert (np.linalg.norm(state.positions - 3, axis=1) >= 0.7 + sizes / 2)[27:].all()
    assert sizes[27:].mean() == pytest.approx(0.6, abs=0.025)
    assert_allclose(state.masses[27:], sizes[27:] ** 3)


def test_molecules_come_whole_and_a_full_region_is_named(device):
    forcelink.System(
        forcelink.Box(np.eye(3) * 9), [[0, 0, 0], [1, 0, 0], [2, 0, 0]], bonds=[[0, 1], [1, 2]]
    ).write("rod.data")
    source = {
        "name": "rods",
        "file": "rod.data",
        "region": CUBE,
        "rate": 250,
        "every": 5,
        "min_distance": 1.2,
    }
    simulation = simulate(fluid(2, 1 / 27, 0), SPRINGS, device=device, sources=[source])
    with pytest.raises(forcelink.SimulationError, match="inserted_rods has room for only"):
        simulation.run(1000)
    state = simulation.state()
    assert len(state) > 40 and len(state.bonds.members) == (len(state) - 8) // 3 * 2
    assert len(set(state.molecules[8:])) == (len(state) - 8) // 3
    assert simulation.observe().potential_energy < 1e-20
    assert (apart(state)[state.molecules[:, None] != state.molecules] >= 1.2).all()
    simulation.set_driving(sources=[source | {"when_full": "skip"}])
    simulation.run(20)


def test_a_sink_takes_what_enters_it(device):
    system = loose([[k + 0.45, 0, 0] for k in range(2000)], velocities=[[-1, 0, 0]] * 2000)
    sinks = [{"region": {"max": [0, None, None]}}, {"name": "far", "when": "x > 400"}]
    simulation = simulate(system, device=device, dt=0.1, sinks=sinks)
    simulation.run(100)
    assert simulation.counters() == {"removed_1": 10, "removed_far": 1600}
    assert list(simulation.state().ids) == list(range(11, 401))


@pytest.mark.parametrize("every", [1, 20])
def test_types_decay_at_their_rate(device, every):
    event = {
        "on": "A",
        "rate": "k*(x < 10 ? 1 : 2)",
        "params": {"k": 0.5},
        "every": every,
        "become": {"A": "B"},
    }
    pull = {"force": "constant_force", "on": "B", "params": {"fx": 0, "fy": 1, "fz": 0}}
    simulation = simulate(fluid(20, 1, 0), pull, device=device, dt=0.01, events=[event])
    simulation.run(100)
    is_left, stays = simulation.positions[:, 0] < 9.5, simulation.members("A")
    assert stays[is_left].mean() == pytest.approx(np.exp(-0.5), abs=0.025)
    assert stays[simulation.positions[:, 0] > 10.5].mean() == pytest.approx(np.exp(-1), abs=0.025)
    assert ((simulation.velocities[:, 1] == 0) >= stays).all() and simulation.velocities.max() > 0.9
    assert simulation.counters()["events_1"] == (~stays).sum()


def test_bonds_keep_to_the_valence_with_their_angles_and_exclusions(device):
    events = [STICKY, {"name": "broken", "bonds": "link", "rate": 1, "break": True}]
    bend = {"force": "harmonic_angle", "angles": "bend", "params": {"k": 1, "theta0": 2}}
    simulation = simulate(
        fluid(5), SOFT, SPRINGS, bend, device=device, integrator=BATH, exclude=["1-2"], events=events
    )
    simulation.run(600)
    state, counts = simulation.state(), simulation.counters()
    bonds = {frozenset(bond) for bond in state.bonds.members}
    valences = np.bincount(state.bonds.members.ravel())
    assert len(bonds) == counts["events_1"] - counts["events_broken"] > 50 and counts["events_broken"] > 50
    assert valences.max() == 2
    assert sorted(state.angles.members[:, 1]) == list(np.flatnonzero(valences == 2))
    assert all({frozenset((a, b)), frozenset((b, c))} <= bonds for a, b, c in state.angles.members)
    assert_allclose(
        simulate(state, SOFT, SPRINGS, bend, exclude=["1-2"]).forces(), simulation.forces(), atol=1e-8
    )


def test_one_particle_reacts_once(device):
    system = loose([[0, 0, 0], [1, 0, 0], [-1, 0, 0], [0, 1, 0]], types=[0, 1, 1, 1], type_names=["A", "B"])
    simulation = simulate(
        system,
        device=device,
        events=[{"between": ["A", "B"], "cutoff": 1.1, "when": 1, "become": {"A": "C", "B": "D"}}],
    )
    simulation.run(3)
    assert [simulation.members(name).sum() for name in "ABCD"] == [0, 2, 1, 1]


PLUGIN = """#include <forcelink/plugin.hpp>
using namespace forcelink;
struct Bell {
  real k;
  __device__ real rate(real r, Both<"weakness"> w) const { return k * w.i * w.j * exp(r - 1); }
};
FORCELINK_PAIR_EVENT(bell, Bell, k);
struct Ripe {
  real size = 1;
  __device__ real rate(Vec3<real>, Own<"diameter"> d) const { return d.value > size ? 1e30 : 0; }
};
FORCELINK_PARTICLE_EVENT(ripe, Ripe, size);
"""


def test_plugins_break_bonds_and_divide_particles(device):
    positions = [[3 * k + end, 0, 0] for k in range(2000) for end in (0, 2)]
    system = loose(
        positions,
        bonds=np.arange(4000).reshape(-1, 2),
        attributes={"weakness": [0.5] * 4000, "diameter": [1.5] + [1] * 3999},
    )
    halves = {"distance": 0.1, "scale": {"mass": 0.5, "diameter": 0.75}, "assign": {"weakness": 0}}
    events = [
        {"bonds": "all", "source_text": PLUGIN, "plugin": "bell", "params": {"k": 4}, "break": True},
        {"on": "all", "source_text": PLUGIN, "plugin": "ripe", "divide": halves},
    ]
    simulation = simulate(system, device=device, dt=0.01, events=events)
    simulation.run(30)
    state = simulation.state()
    assert len(state.bonds.members) / 2000 == pytest.approx(np.exp(-0.3 * np.e), abs=0.035)
    family = [0, 4000, 4001, 4002]
    assert len(state) == 4003 and (state.masses[family] == 0.25).all()
    assert_allclose(state.attributes["diameter"][family], 1.5 * 0.75**2)
    assert_allclose(state.positions[family].mean(0), 0, atol=1e-9)


def test_a_gel_resumes_exactly(device):
    events = [
        STICKY | {"every": 3},
        {"bonds": "link", "when": "r > 1.15", "break": True},
        {"on": "A", "rate": 0.1, "become": {"A": "B"}},
    ]
    config = {
        "system": fluid(5),
        "interactions": [SOFT, SPRINGS],
        "integrator": BATH,
        "exclude": ["1-2"],
        "steps": 300,
    }
    assert_resumes_exactly(config | {"events": events}, device, 157)


POUR = {
    "system": fluid(3, 0.3, 0, periodic=[True, True, False], attributes={"diameter": 1}),
    "interactions": [
        GRAVITY,
        grain_wall(plane={"point": [0, 0, 0], "normal": [0, 0, 1]}),
        {"force": "hertz_mindlin", "between": ALL, "params": GLASS},
    ],
    "integrator": {"kind": "nve", "dt": 0.002},
    "sources": [
        {
            "type": "A",
            "region": {"min": [0, 0, 4], "max": [4, 4, 8]},
            "rate": 10,
            "velocity": [1, 0, -3],
            "attributes": {"diameter": {"uniform": [0.8, 1.2]}},
        }
    ],
    "sinks": [{"region": {"min": [3.5, None, None], "max": [None, None, 1]}}],
    "steps": 1500,
}


def test_a_pour_resumes_exactly(device):
    counts = assert_resumes_exactly(POUR, device, 1100).counters()
    assert counts["inserted_1"] == 30 and counts["removed_1"] > 3


@pytest.mark.parametrize("name", ["frames.gsd", "frames.xyz"])
def test_other_programs_read_frames_that_vary(name):
    events = [{"between": ALL, "cutoff": 1.3, "rate": 1, "bond": "link"}]
    output = {
        "trajectory": {"file": name, "every": 300},
        "msd": {"file": "msd.csv", "every": 100},
        "report": {"file": "report.html"},
    }
    simulation = forcelink.Simulation(POUR | {"events": events, "output": output}, device="cpu")
    states = [simulation.state()]
    simulation.run(callback=lambda each: states.append(each.state()), every=300)
    assert len({len(state) for state in states}) > 3 and len(states[-1].bonds.members) > 0
    if name.endswith("gsd"):
        with gsd.hoomd.open(name) as frames:
            assert [(frame.particles.N, frame.bonds.N) for frame in frames] == [
                (len(state), len(state.bonds.members)) for state in states
            ]
    else:
        assert [len(atoms) for atoms in ase.io.read(name, ":")] == [len(state) for state in states]
    assert Path("report.html").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"events": [{"on": "all", "rate": 1}]}, r"events\[0\]: nothing would happen"),
        ({"events": [{"on": "all", "rate": "r", "remove": True}]}, r"events\[0\].rate"),
        ({"events": [{"on": "all", "rate": 1, "bond": "1"}]}, "between"),
        ({"events": [STICKY | {"rate": "mass_i"}]}, "exchanged"),
        (
            {
                "events": [
                    {
                        "between": ALL,
                        "cutoff": 2,
                        "plugin": "lj",
                        "params": {"epsilon": 1, "sigma": 1},
                        "remove": True,
                    }
                ]
            },
            "is no event",
        ),
        ({"events": [STICKY], "sinks": [{"when": "nonsense"}]}, r"sinks\[0\].when"),
        ({"sources": [{"type": "A", "rate": 1, "region": CUBE}]}, r"sources\[0\].min_distance"),
        (
            {"sources": [{"type": "A", "rate": 1, "region": {"min": [0, 0, 0]}, "min_distance": 1}]},
            "both its bounds",
        ),
        (
            {
                "sources": [
                    {"type": "A", "rate": 1, "region": CUBE, "min_distance": 1, "attributes": {"age": 0}}
                ]
            },
            r"sources\[0\].*age",
        ),
    ],
)
def test_a_bad_one_is_refused_before_the_first_step(keys, message):
    with pytest.raises(forcelink.InputError, match=message):
        simulate(fluid(3), **keys)


@pytest.mark.parametrize(
    ("test", "message"), [("sqrt(-1 - x^2)", "gives no number for particle 1"), ("1", "every particle")]
)
def test_what_cannot_happen_stops_the_run(test, message):
    with pytest.raises(forcelink.SimulationError, match=message):
        simulate(fluid(3), sinks=[{"when": test}]).run(2)
