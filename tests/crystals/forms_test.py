"""Each many-body form of the SDK, against sums that NumPy makes."""

import re

import numpy as np
import pytest
from crystals import ALL, assert_derivatives, simulate
from numpy.testing import assert_allclose
from program import ROOT

import forcelink

CUTOFF = 1.7
FADE = "template <class T> static __device__ T fade(T r) { return pow(1 - r / real(1.7), 3); }"
GENERAL = """
__device__ real neighborhood(Neighborhood<Both<"size">> around) const {
  Vec3<real> pull;
  for (int k = 0; k < around.size(); ++k)
    pull += around.offset(k) * (around.get<Both<"size">>(k).j * fade(around.distance(k)));
  for (int k = 0; k < around.size(); ++k) {
    const real r = around.distance(k), size = around.get<Both<"size">>(k).j;
    const Dual<real> weight = fade(Dual<real>(r, 1));
    const Vec3<real> radial = around.offset(k) * (dot(pull, around.offset(k)) * weight.derivative / r);
    around.add_gradient(k, (pull * weight.value + radial) * (2 * size));
  }
  return dot(pull, pull);
}"""


def fade(r):
    return (1 - r / CUTOFF) ** 3


def cosines(offsets, r):
    return offsets @ offsets.T / np.outer(r, r)


def of_bond_order(offsets, r, sizes):
    terms = (1 + cosines(offsets, r)) ** 2 * fade(r) * sizes * r[:, None]
    return (-fade(r) / np.sqrt(1 + terms.sum(1) - terms.diagonal())).sum() / 2


# The members of a law, and a particle's energy from the offsets, distances and sizes of its neighbours.
FORMS = {
    "triplet": (
        "template <class T> __device__ T triplet(T a, T b, T c) const { return fade(a) * fade(b) * exp(c); }",
        lambda offsets, r, _: np.triu(np.outer(fade(r), fade(r)) * np.exp(cosines(offsets, r)), 1).sum(),
    ),
    "bond_order": (
        """template <class T> __device__ T bond_sum(T a, T b, T c, Three<"size"> size) const {
             return pow(1 + c, 2) * fade(b) * size.k * a; }
           template <class T> __device__ T bond_energy(T r, T sum) const {
             return -fade(r) / sqrt(1 + sum); }""",
        of_bond_order,
    ),
    "two_densities": (
        """template <class T> __device__ std::array<T, 2> density(T r, Both<"size"> size) const {
             return {fade(r) * size.j, fade(r) * r}; }
           template <class T> __device__ T embedding(std::array<T, 2> rho) const {
             return rho[0] * sqrt(1 + rho[1]); }
           template <class T> __device__ T energy(T r) const { return fade(r); }""",
        lambda _, r, sizes: fade(r) @ sizes * np.sqrt(1 + fade(r) @ r) + fade(r).sum() / 2,
    ),
    "general": (GENERAL, lambda offsets, r, sizes: np.sum((fade(r) * sizes @ offsets) ** 2)),
}
each_form = pytest.mark.parametrize("form", FORMS)


def law_of(members):
    text = f"""#include <forcelink/plugin.hpp>
        using namespace forcelink;
        struct Law {{ {FADE} {members} }};
        FORCELINK_MANY_BODY_POTENTIAL(law, Law);"""
    return {"force": "law", "source_text": text, "between": ALL, "cutoff": CUTOFF}


def gas(count, side):
    rng = np.random.default_rng(1)
    sizes = {"size": rng.uniform(0.5, 1.5, count)}
    return forcelink.System(forcelink.Box([side] * 3), rng.uniform(0, side, (count, 3)), attributes=sizes)


def neighborhoods(system, cutoff):
    shifts = (np.indices((5, 5, 5)).reshape(3, -1).T - 2) @ system.box.edges
    images = (system.positions + shifts[:, None]).reshape(-1, 3)
    for position in system.positions:
        r = np.linalg.norm(images - position, axis=1)
        near = (r > 0) & (r < cutoff)
        yield images[near] - position, r[near], np.tile(system.attributes["size"], 125)[near]


def energies_of(form, system):
    return np.array([FORMS[form][1](*each) for each in neighborhoods(system, CUTOFF)])


@each_form
@pytest.mark.parametrize(
    ("count", "side"), [(100, 5), (3, 1.3), (400, 3.6)], ids=["usual", "tiny", "crowded"]
)
def test_a_form_has_its_energy_and_the_derivatives_of_that(device, form, count, side):
    system = gas(count, side)
    simulation = simulate(system, law_of(FORMS[form][0]), device=device, units="lj")
    assert_allclose(simulation.per_particle("energy"), energies_of(form, system), rtol=1e-9, atol=1e-12)
    assert_derivatives(simulation)


@each_form
def test_check_passes_each_form(form):
    findings = simulate(gas(100, 5), law_of(FORMS[form][0]), units="lj").check()
    assert {finding.verdict for finding in findings} - {"skipped"} == {"passed"}


@pytest.mark.parametrize(
    "members",
    [GENERAL.replace("(2 * size)", "size"), FORMS["triplet"][0].replace("exp(c)", "a")],
    ids=["wrong_gradient", "depends_on_order"],
)
def test_check_fails_a_wrong_law(members):
    assert "failed" in {
        finding.verdict for finding in simulate(gas(100, 5), law_of(members), units="lj").check()
    }


def test_room_grows_as_the_neighbours_gather(device):
    config = {
        "system": gas(200, 12),
        "interactions": [law_of(FORMS["triplet"][0])],
        "stages": [{"steps": 100, "box": {"scale": 0.25}, "integrator": {"kind": "nve", "dt": 1e-5}}],
    }
    simulation = forcelink.Simulation(config, device=device, precision="double")
    assert simulation.run().potential_energy == pytest.approx(
        energies_of("triplet", simulation.state()).sum()
    )


def test_a_third_set_takes_no_part(device):
    system = gas(150, 5)
    simulation = simulate(system, device=device, units="lj")
    simulation.add_set("some", ids=list(range(1, 101)))
    simulation.add_interaction(**law_of(FORMS["bond_order"][0]) | {"between": ["some", "some"]})
    part = forcelink.System(
        system.box, system.positions[:100], attributes={"size": system.attributes["size"][:100]}
    )
    assert_allclose(
        simulation.per_particle("energy"), np.r_[energies_of("bond_order", part), np.zeros(50)], atol=1e-10
    )


def test_the_manuals_sample_gives_the_energies_of_axilrod_and_teller(device):
    text = re.search(r"```cpp\n(.*?)```", (ROOT / "docs/many_body.md").read_text(), re.DOTALL)[1]
    law = {
        "force": "axilrod_teller",
        "source_text": text,
        "between": ALL,
        "cutoff": 9,
        "params": {"nu": 2, "reach": 9},
    }
    for third, energy in ([0.5, 0.75**0.5, 0], 2 * 11 / 8), ([2, 0, 0], 2 * -2 / 8):
        system = forcelink.System(forcelink.Box([9] * 3, periodic=False), [[0, 0, 0], [1, 0, 0], third])
        assert simulate(system, law, device=device, units="lj").observe().potential_energy == pytest.approx(
            energy, rel=1e-3
        )
