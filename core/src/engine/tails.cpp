#include "engine/tails.hpp"

#include <map>
#include <numeric>

#include <fmt/format.h>

#include "cpu/batch.hpp"
#include "plan/quadrature.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// Of a potential's energy and of r times its force, over all space past the cutoff.
struct Integrals {
  double energy, virial;
};

/// In cutoffs. After the first few, each panel is twice as long as the last.
std::vector<Node> tail_nodes() {
  std::vector<double> edges = {1, 1.0625, 1.125, 1.25, 1.5, 2, 3, 4};
  while (edges.size() < 25) edges.push_back(2 * edges.back());
  return quadrature(edges);
}

/// What is past the last panel follows from the ratio of the last two. NaN if they do not shrink.
double with_remainder(const std::vector<double>& panels) {
  const double sum = std::accumulate(panels.begin(), panels.end(), 0.0), last = panels.back();
  if (std::abs(last) <= 1e-12 * std::abs(sum)) return sum;
  const double ratio = last / panels[panels.size() - 2];
  return ratio > 0 && ratio < 0.95 ? sum + last * ratio / (1 - ratio) : std::nan("");
}

template <class Real> Integrals integrate(const HostTerm& ready, std::int32_t cell, int dimensions) {
  constexpr int count = 240;
  static const std::vector<Node> nodes = tail_nodes();
  const double cutoff = ready.term.cutoffs[cell];
  const auto batch = std::make_unique<PairBatch<Real, count>>();
  for (int k = 0; k < count; ++k)
    (*batch)[k][FORCELINK_PAIR_R_SQUARED] = Real(std::pow(cutoff * nodes.at(k).at, 2));
  batch->evaluate(ready, FORCELINK_CPU_BASELINE, 0, count, std::vector(count, cell).data(),
                  /*with_energy=*/true);

  std::vector<double> energies(count / nodes_per_panel), virials(energies.size());
  for (int k = 0; k < count; ++k) {
    const double r = cutoff * nodes[k].at,
                 shell = nodes[k].weight * cutoff * dimensions * ball_volume(r, dimensions) / r;
    energies[k / nodes_per_panel] += shell * batch->outputs[FORCELINK_PAIR_ENERGY][k];
    virials[k / nodes_per_panel] += shell * r * r * batch->outputs[FORCELINK_PAIR_FORCE_OVER_R][k];
  }
  return {with_remainder(energies), with_remainder(virials)};
}

}  // namespace

Tails find_tails(const Model& model, const ForcePlan& plan) {
  if (std::ranges::none_of(model.interactions, &Interaction::has_tail)) return {};
  Tails tails{std::vector<double>(model.interactions.size())};
  const std::vector<std::size_t>& sizes = plan.classes->sizes;
  const int dimensions = model.system->box.dimensions;
  for (const Term& term : plan.terms) {
    if (term.scope != Scope::pair) continue;
    const HostTerm ready(term);
    std::map<std::uint32_t, Integrals> known;  // by potential
    for (std::size_t cell = 0; cell < sizes.size() * sizes.size(); ++cell) {
      const auto place = std::int32_t(term.place_of(cell));
      const std::int32_t index = term.interactions[place];
      if (index == Term::none || term.event || !model.interactions[index].has_tail()) continue;
      const auto [entry, is_new] = known.try_emplace(term.potential_indices[place]);
      if (is_new)
        entry->second = (term.precision == Precision::mixed ? integrate<float>
                                                            : integrate<double>)(ready, place, dimensions);
      const auto [energy, virial] = entry->second;
      if (!std::isfinite(energy + virial))
        throw InputError(
            fmt::format("interactions[{}] ({}): tail: it has no finite sum past the cutoff, where it must "
                        "fall off faster than r^-{}",
                        index, model.interactions[index].description(), dimensions));
      const double pairs = double(sizes[cell / sizes.size()]) * double(sizes[cell % sizes.size()]) / 2;
      tails.energies[index] += pairs * energy;
      tails.virial += pairs * virial / dimensions;
    }
  }
  return tails;
}

}  // namespace forcelink
