"""Quantities and observables, against NumPy and closed forms."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import call, flags_for
from samples import ALL, CRYSTAL, LIQUID, LJ, melted, separations, write

import forcelink

AXES = ["xx", "yy", "zz", "xy", "xz", "yz"]


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-9), ("mixed", 2e-3)])
def test_each_particle_has_half_of_each_pair(device, precision, tolerance):
    liquid = melted(device, precision)
    d, r = separations(liquid.state())
    inside = r < 2.5
    forces = d * (inside * 24 * (2 / r**14 - 1 / r**8))[..., None]
    assert_allclose(liquid.per_particle("energy"), np.sum(inside * 2 * (r**-12 - r**-6), 1), atol=tolerance)
    assert_allclose(
        liquid.per_particle("virial_xz"), np.sum(d[..., 0] * forces[..., 2], 1) / 2, atol=tolerance
    )
    assert_allclose(liquid.per_particle("fy"), forces.sum(1)[:, 1], atol=tolerance)


def test_the_parts_of_every_kind_of_force_add_up_to_the_totals(device):
    chains = {
        "count": 12,
        "blocks": [{"type": "A", "length": 8}],
        "min_second_distance": 1.2,
        "angles": 1,
        "dihedrals": 1,
    }
    interactions = [
        {"force": "dpd", "between": ALL, "cutoff": 1, "params": {"a": 5, "gamma": 1, "temperature": 1}},
        {"force": "spring", "bonds": "all", "params": {"k": 20, "r0": 1.5}},
        {"force": "cosine_angle", "angles": "all", "params": {"k": 1}},
        {"force": "periodic_dihedral", "dihedrals": "all", "params": {"k": 1, "n": 1, "phi0": 0}},
        {"energy_formula": "sin(x)", "on": "all"},
    ]
    system = {"chains": [chains], "density": 0.5, "temperature": 1}
    melt = forcelink.Simulation(
        LIQUID | {"system": system, "interactions": interactions, "exclude": []},
        device=device,
        precision="double",
    )
    melt.add_external_force(lambda frame: (3.0, np.zeros((96, 3)), [1, 2, 3, 4, 5, 6]))
    totals = melt.run(20)
    assert melt.measure(sum="energy") == pytest.approx(totals.potential_energy)
    assert melt.measure(sum="kinetic_energy") == pytest.approx(totals.kinetic_energy)
    assert_allclose([melt.measure(sum=f"virial_{axes}") for axes in AXES], totals.virial, atol=1e-9)
    assert_allclose(
        [melt.measure(density=f"pressure_{axes}") for axes in AXES], totals.pressure_tensor, atol=1e-9
    )


def test_reductions_go_over_sets_and_conditions(device):
    liquid = melted(device, sets={"fast": {"where": "vx > 0.5"}})
    for _ in range(2):
        liquid.run(10)
        now = liquid.state()
        vx, heavy = now.velocities[:, 0], now.masses == 3
        assert liquid.measure(sum="mass*vx^2", of="B") == pytest.approx(np.sum(3 * vx[heavy] ** 2), rel=1e-13)
        assert liquid.measure(mean="a*vx", of="fast", params={"a": 2}) == pytest.approx(
            2 * vx[vx > 0.5].mean()
        )
        assert liquid.measure(least="vx") == vx.min()
        assert (
            liquid.measure(greatest="-abs(vx)", where="z < 3") == -np.abs(vx[now.positions[:, 2] < 3]).min()
        )
        assert np.array_equal(liquid.members("fast"), vx > 0.5)
        assert np.isnan(liquid.measure(mean="vx", where="0"))
        assert np.isnan(liquid.measure(sum="sqrt(vx)"))


def test_profiles_and_histograms_match_numpys(device):
    liquid = melted(device)
    now = liquid.state()
    lengths = np.diag(now.box.edges)
    found = liquid.measure(density="mass", by=[{"along": "z", "bins": 5}, {"along": "x", "bins": 3}])
    masses, z_edges, _ = np.histogram2d(
        *now.positions.T[[2, 0]], (5, 3), [[0, lengths[2]], [0, lengths[0]]], weights=now.masses
    )
    assert_allclose(found.values, masses * 15 / lengths.prod())
    assert_allclose(found.axes[0], (z_edges[1:] + z_edges[:-1]) / 2)

    speeds = liquid.measure(histogram="vy", from_=-1, to=2, bins=7)
    assert np.array_equal(speeds.values, np.histogram(now.velocities[:, 1], 7, (-1, 2))[0])

    d = now.positions - [0.5, 1, 2]
    counts, radii = np.histogram(np.linalg.norm(d - lengths * np.rint(d / lengths), axis=1), 4, (0, 3))
    shells = liquid.measure(density=1, by={"radius": 3, "bins": 4, "center": [0.5, 1, 2]})
    assert_allclose(shells.values, counts / np.diff(4 / 3 * np.pi * radii**3))


@pytest.mark.parametrize("periodic", [True, [True, False, True]])
def test_sums_over_neighbours_match_all_pairs_in_a_leaning_box(device, periodic):
    random = np.random.default_rng(1)
    box = forcelink.Box([[9, 0, 0], [3, 8, 0], [-2, 1, 5]], origin=[-1, 2, 0], periodic=periodic)
    system = forcelink.System(
        box,
        box.origin + random.random((300, 3)) @ box.edges,
        velocities=random.normal(size=(300, 3)),
        types=["A", "B"] * 150,
        attributes={"w": random.random(300)},
    )
    gas = forcelink.Simulation(system, device=device, precision="double")
    gas.add_quantity("n", sum=1, cutoff=2)
    gas.add_quantity("s", sum="w_j*n_i*dx*dvy/r", cutoff=1.5, over="B")
    d, r = separations(system)
    n, dvy = np.sum(r < 2, 1), system.velocities[:, None, 1] - system.velocities[:, 1]
    assert np.array_equal(gas.per_particle("n"), n)
    terms = (r < 1.5) * system.attributes["w"] * n[:, None] * d[..., 0] * dvy / r
    assert_allclose(gas.per_particle("s"), terms[:, 1::2].sum(1), atol=1e-9)


def test_a_plugin_gives_several_quantities(device):
    source = """
        #include <forcelink/plugin.hpp>
        using namespace forcelink;
        struct Pull {
          real power;
          __device__ void sum(Vec3<real> d, Both<"mass"> m, Sum<"pull", Vec3<real>>& pull) const {
            pull.value = d * (m.j / pow(norm(d), power));
          }
        };
        FORCELINK_OBSERVABLE(pull, Pull, power);"""
    liquid = melted(device, "mixed")
    names = liquid.add_quantity("p", source_text=source, cutoff=2, params={"power": 3})
    assert names == ["p_pull_x", "p_pull_y", "p_pull_z"]
    d, r = separations(liquid.state())
    assert_allclose(
        liquid.per_particle("p_pull_y"),
        np.sum((r < 2) * d[..., 1] * liquid.state().masses / r**3, 1),
        atol=1e-6,
    )


@pytest.mark.parametrize(
    ("lattice", "cutoff", "q4", "q6"),
    [("fcc", 1.3, 0.190941, 0.574524), ("bcc", 1.5, 0.036370, 0.510688), ("sc", 1.2, 0.763763, 0.353553)],
)
def test_perfect_crystals_have_steinhardts_values(device, lattice, cutoff, q4, q6):
    crystal = forcelink.Simulation(
        {"system": {"lattice": lattice, "cells": [5, 5, 5], "density": 1}}, device=device
    )
    for degree, expected in ((4, q4), (6, q6)):
        crystal.add_quantity(f"q{degree}", plugin="steinhardt", cutoff=cutoff, params={"l": degree})
        assert_allclose(crystal.per_particle(f"q{degree}"), expected, atol=2e-6)


@pytest.mark.parametrize(
    ("lattice", "cutoff", "steps"), [("fcc", 1.4, 10), ("bcc", 1.55, 10), ("fcc", 1.5, 500)]
)
def test_warm_crystals_and_a_liquid_have_freuds_bond_order(device, lattice, cutoff, steps):
    freud = pytest.importorskip("freud")
    simulation = forcelink.Simulation(
        LIQUID | {"system": CRYSTAL | {"lattice": lattice, "cells": [5, 5, 5]}}, device=device
    )
    simulation.run(steps)
    lengths = np.diag(simulation.state().box.edges)
    frame = freud.Box(*lengths), simulation.state().positions - lengths / 2
    for degree in (3, 4, 6, 10):
        simulation.add_quantity(f"q{degree}", plugin="steinhardt", cutoff=cutoff, params={"l": degree})
        expected = freud.order.Steinhardt(degree).compute(frame, {"r_max": cutoff}).particle_order
        assert_allclose(simulation.per_particle(f"q{degree}"), expected, atol=1e-4)


def test_derivatives_match_the_closed_forms(device):
    liquid = melted(device, "mixed")
    d, r = separations(liquid.state())
    inside = r < 2.5
    assert liquid.derivative(0, "epsilon").energy == pytest.approx(
        np.sum(inside * 2 * (r**-12 - r**-6)), rel=1e-6
    )
    by_sigma = liquid.derivative(0, "sigma")
    assert by_sigma.energy == pytest.approx(np.sum(inside * 2 * (12 * r**-12 - 6 * r**-6)), rel=1e-6)
    assert_allclose(
        by_sigma.forces, np.sum(d * (inside * 24 * (24 / r**14 - 6 / r**8))[..., None], 1), atol=1e-3
    )


def test_a_derivative_goes_through_a_mixing_rule(device):
    def mixture(sigma):
        per_type = {"A": {"epsilon": 1, "sigma": 1}, "B": {"epsilon": 2, "sigma": sigma}}
        entry = {
            "force": "lj",
            "between": ALL,
            "cutoff": 2.5,
            "shift": True,
            "per_type": per_type,
            "mix": "lorentz_berthelot",
        }
        return forcelink.Simulation(LIQUID | {"interactions": [entry]}, device=device, precision="double")

    above, below = (mixture(0.9 + h).observe().potential_energy for h in (1e-5, -1e-5))
    assert mixture(0.9).derivative(0, "sigma.B").energy == pytest.approx((above - below) / 2e-5, rel=1e-6)


@pytest.mark.parametrize("value", [0, 5e-17, -1e-9, 1e-6, 300])
def test_a_derivative_is_right_at_any_size_of_the_parameter(value):
    entry = {
        "energy_formula": "4*(r^-12 - r^-6) + a*exp(-r)",
        "between": ALL,
        "cutoff": 2.5,
        "params": {"a": value},
    }
    crystal = forcelink.Simulation(LIQUID | {"interactions": [entry]}, device="cpu")
    r = separations(crystal.state())[1]
    assert crystal.derivative(0, "a").energy == pytest.approx(np.sum(np.exp(-r[r < 2.5])) / 2, rel=1e-6)


def test_a_derivative_resolves_a_narrow_well_far_from_the_origin():
    one = forcelink.Simulation(forcelink.System([400, 9, 9], [[200, 1, 1]]), device="cpu", precision="double")
    one.add_interaction(energy_formula="-exp(-(x - at)^2/0.02)", on="all", params={"at": 200.05})
    assert one.derivative(0, "at").energy == pytest.approx(5 * np.exp(-0.125), rel=1e-6)


def test_an_attribute_with_a_name_that_is_built_in_is_pointed_out(caplog):
    hot = forcelink.Simulation(
        LIQUID | {"system": CRYSTAL | {"attributes": {"temperature": 300, "energy": 7}}}, device="cpu"
    )
    assert hot.measure(mean="temperature") == pytest.approx(2, rel=0.01)
    assert "which is temperature_i" in caplog.text
    assert hot.measure(mean="temperature_i + energy_i") == 307


def test_the_pairs_are_those_within_the_cutoff(device):
    liquid = melted(device)
    d, r = separations(liquid.state())
    i, j = np.nonzero(np.triu(r < 2.5))
    pairs = liquid.pairs(0)
    assert np.array_equal(pairs.ids, np.column_stack([i, j]) + 1)
    assert_allclose(pairs.separations, d[i, j], atol=1e-12)
    assert_allclose(pairs.forces, d[i, j] * (24 * (2 / r**14 - 1 / r**8))[i, j, None], atol=1e-9)
    assert pairs.energies.sum() == pytest.approx(liquid.observe().potential_energy)


def test_a_contact_shows_how_far_it_has_been_sheared(device):
    system = forcelink.System(
        [9, 9, 9],
        [[4, 4, 4], [4.99, 4, 4]],
        velocities=[[0, 1e-3, 0], [0, 0, 0]],
        masses=[1e9, 1e9],
        attributes={"diameter": [1, 1]},
    )
    grains = forcelink.Simulation(system, device=device, precision="double")
    grains.add_interaction(
        "hertz_mindlin", between=ALL, params={"young": 1e3, "poisson": 0.3, "restitution": 1, "friction": 9}
    )
    grains.set_integrator("nve", dt=0.01)
    grains.run(100)
    contacts = grains.pairs(0)
    assert np.linalg.norm(contacts.histories[0]) == pytest.approx(1e-3, rel=0.02)
    assert_allclose(contacts.forces[0], grains.forces()[0], rtol=1e-6, atol=1e-12)
    assert_allclose(contacts.torques[0], grains.torques()[0], rtol=1e-6, atol=1e-12)


def test_eval_prints_particles_pairs_and_observables(device):
    observables = {
        "none": {"mean": "x", "where": "0"},
        "slices": {"sum": 1, "by": {"along": "x", "bins": 4}},
        "slope": {"derivative": "epsilon"},
    }
    file = write(".", LIQUID | {"observables": observables, "system": CRYSTAL | {"jitter": 0.01}})
    found = json.loads(
        call("eval", file, "--per-particle", "--pairs", 0, *flags_for(f"{device}-double")).stdout
    )
    for total in (sum(found["energies"]), sum(found["pairs"]["energies"]), found["observables"]["slope"]):
        assert total == pytest.approx(found["potential_energy"])
    assert_allclose(np.sum(found["virials"], 0), found["virial"], atol=1e-8)
    assert found["observables"]["none"] is None
    assert sum(found["observables"]["slices"]["values"]) == 320


def test_measurements_follow_edits(device):
    liquid = melted(device)
    liquid.add_quantity("heavy", "mass > 2")
    before = liquid.measure(sum="heavy")
    liquid.remove_particles(liquid.state().ids[liquid.members("B")][:5])
    assert liquid.measure(sum="heavy") == liquid.measure(sum=1, of="B") == before - 5


def averaged(**keys):
    return {"output": {"averages": [{"file": "a.csv", "every": 1, **keys}]}}


SLICES = {"sum": 1, "by": {"along": "x", "bins": 2}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"observables": {"a": {"mean": "vxx"}}},
            r'observables.a.mean: "vxx" is no quantity.*nearest is "vx"',
        ),
        ({"observables": {"a": {"mean": "vx +"}}}, r"observables.a.mean: "),
        ({"observables": {"a": {"mean": "vx", "of": "C"}}}, r'observables.a.*"C"'),
        ({"observables": {"a": "b", "b": "a"}}, "in terms of itself"),
        ({"observables": {"pressure": "1"}}, "observables.pressure: the name is built in"),
        (
            {"observables": {"a": {"sum": 1, "by": {"radius": 9, "bins": 2}}}},
            "observables.a.by: the radius 9 is more than half",
        ),
        (
            {"observables": {"a": {"sum": 1, "by": [{"along": axis, "bins": 1000} for axis in "xyz"]}}},
            "from 1 to 4194304 bins",
        ),
        ({"observables": {"a": {"derivative": "sigm"}}}, 'observables.a.*"sigm"'),
        (
            {"interactions": [], "observables": {"a": {"wall_force": "x", "interaction": "lid"}}},
            'observables.a.interaction: unknown interaction "lid": there is none',
        ),
        ({"quantities": {"a": "b + 1", "b": "a"}}, "quantities.a.*in terms of itself"),
        ({"quantities": {"a": {"sum": "mass", "cutoff": 1}}}, "quantities.a.sum: .*mass_i or mass_j"),
        ({"quantities": {"a": {"sum": 1, "cutoff": 5}}}, "quantities.a.cutoff: 5 is more than half"),
        (
            {"quantities": {"a": {"plugin": "lj", "cutoff": 1, "params": LJ["params"]}}},
            "quantities.a.plugin: .* is a force",
        ),
        (
            {"quantities": {"a": {"plugin": "steinhardt", "cutoff": 1, "params": {"l": 11}}}},
            "quantities.a.*l must be from 1 to 10",
        ),
        (
            {"sets": {"s": {"where": "x < 1"}}, "interactions": [LJ | {"between": ["s", "s"]}]},
            r"interactions\[0\].*only observables",
        ),
        ({"sets": {"s": {"where": "w < 1"}}}, 'sets.s.where: "w"'),
        ({"quantities": {"a": {"plugin": "steinhard"}}}, 'quantities.a.plugin: .*"steinhardt"'),
        (
            {
                "stages": [{"steps": 1}, {"steps": 1, "interactions": [LJ]}],
                "observables": {"a": {"derivative": "sigm", "interaction": 1}},
            },
            'observables.a.*"sigm"',
        ),
        (
            {"stages": [{"steps": 9, "box": {"scale": 0.9}}], "quantities": {"a": {"sum": 1, "cutoff": 3.3}}},
            r"stages\[0\].box.scale: .*of quantities.a",
        ),
        ({"output": {"trajectory": {"file": "a.xyz", "every": 1, "add": ["mass"]}}}, r"trajectory.add\[0\]"),
        (averaged(of=["presure"]), r'averages\[0\].of\[0\]: .*nearest is "pressure"'),
        (averaged(of=["pressure", "a"]) | {"observables": {"a": SLICES}}, r"of\[1\]: it has other bins"),
        (
            averaged(of=["pressure"], derive={"b": "volume"}),
            r'averages\[0\].*derive.b: "volume" is not in "of"',
        ),
        (
            {"observables": {"a": SLICES}, "output": {"log": {"file": "a.csv", "every": 1, "add": ["a"]}}},
            r"add\[0\]: \"a\" has bins",
        ),
        (
            {"output": {"trajectory": {"file": "a.xyz", "every": 1, "add": ["enrgy"]}}},
            'trajectory.add.*"enrgy"',
        ),
        (
            {"output": {"correlations": [{"file": "a.csv", "every": 1, "of": ["pressure"], "factor": "V"}]}},
            r'correlations\[0\].*"V"',
        ),
    ],
)
def test_a_bad_observable_is_refused_before_the_first_step(keys, message, tmp_path):
    with pytest.raises(forcelink.InputError, match=message):
        forcelink.Simulation(LIQUID | keys, device="cpu").run(5)
    assert not list(tmp_path.iterdir())


def test_a_plugin_is_prepared_for_the_present_time_step(device):
    source = """#include <forcelink/plugin.hpp>
        using namespace forcelink;
        struct Tick {
          real dt = 0;
          void prepare(Setup& setup) { dt = setup.dt; }
          __device__ void update(Set<"dt">& value) const { value.value = dt; }
        };
        FORCELINK_OBSERVABLE(tick, Tick);"""
    liquid = melted(device)
    liquid.add_quantity("tick", source_text=source)
    assert_allclose(liquid.per_particle("tick"), 0.004)
    liquid.set_integrator("nve", dt=0.001)
    assert_allclose(liquid.per_particle("tick"), 0.001)


def test_a_wrapped_molecule_with_no_image_flags_is_measured_whole(device, tmp_path, caplog):
    head = "chain\n\n3 atoms\n2 bonds\n1 atom types\n1 bond types\n0 10 xlo xhi\n0 10 ylo yhi\n0 10 zlo zhi\n"
    bonds = "\nBonds\n\n1 1 1 2\n2 1 2 3\n"
    file = tmp_path / "chain.data"
    file.write_text(head + "\nAtoms # bond\n\n1 1 1 9.5 5 5\n2 1 1 0.5 5 5\n3 1 1 1.5 5 5\n" + bonds)
    chain = forcelink.Simulation({"system": {"file": str(file)}}, device=device)
    assert_allclose(chain.per_particle("xu"), [9.5, 10.5, 11.5])

    file.write_text(
        head + "\nAtoms # bond\n\n1 1 1 9.5 5 5 0 0 0\n2 1 1 0.5 5 5 1 0 0\n3 1 1 1.5 5 5 0 0 0\n" + bonds
    )
    forcelink.Simulation({"system": {"file": str(file)}}, device=device)
    assert "particles 1 and 3 are of one molecule" in caplog.text
