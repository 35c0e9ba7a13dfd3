// The members of LocalSimulation that evaluate the present state on a second engine. The run's own is left
// alone.

#include "engine/slices.hpp"
#include "model/new_interaction.hpp"
#include "model/one_parameter.hpp"
#include "simulation/local_simulation.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// A place in steps, with its weights in a difference of fourth order and in one of second order.
struct StencilPoint {
  double place, weight, rough_weight;
};
using Stencil = std::vector<StencilPoint>;
const Stencil central = {{-2, 1.0 / 12, 0}, {-1, -2.0 / 3, -0.5}, {1, 2.0 / 3, 0.5}, {2, -1.0 / 12, 0}};
const Stencil one_sided = {
    {0, -25.0 / 12, -1.5}, {1, 4, 2}, {2, -3, -0.5}, {3, 4.0 / 3, 0}, {4, -1.0 / 4, 0}};

/// The sizes are of the energy, or of the forces if there is none.
struct Difference {
  Derivative slope;
  double size, change, disagreement;  ///< of the values; over one step; and of that between the two orders
};

/// `at(step)` makes a Difference. A step must be long enough to rise above rounding, and short enough to be
/// straight.
Derivative with_fitting_step(double value, bool in_float, const std::function<Difference(double)>& at) {
  const double part = in_float ? 0x1p-7 : 0x1p-12, least_change = in_float ? 1e-4 : 1e-8;
  const auto is_faint = [&](const Difference& found) { return found.change <= least_change * found.size; };
  const auto is_curved = [&](const Difference& found) {
    return !is_faint(found) && !(found.disagreement <= (in_float ? 1e-2 : 1e-4) * found.change);
  };
  double step = part * (value != 0 ? std::abs(value) : 1);
  Difference best = at(step);
  for (int tries = 0; tries < 12 && is_curved(best); ++tries) {
    Difference finer = at(step /= 16);
    if (is_faint(finer)) return best.slope;
    best = std::move(finer);
  }
  while (is_faint(best) && step < part) {
    try {
      Difference coarser = at(step = std::min(part, step * (best.change > 0 ? 256 : 0x1p20)));
      if (is_curved(coarser)) break;
      best = std::move(coarser);
    } catch (const Error&) {
      break;  // the force cannot be had so far from its value
    }
  }
  return best.slope;
}

}  // namespace

std::pair<Model, ExactState> LocalSimulation::copy_of_state(Precision precision) {
  const auto system = std::make_shared<System>(slice_later().get());
  ExactState exact = engine().save();
  Model copy = model_;
  copy.system = system;
  copy.precision = precision;
  copy.external_forces.clear();
  copy.biases.clear();
  copy.driving.thermostats.clear();
  for (Interaction& entry : copy.interactions)
    entry = entry.prepared(precision, copy.clock.dt, copy.clock.step);
  copy.clock.restart();  // unless the exact state serves, which has its own start
  return {std::move(copy), std::move(exact)};
}

Derivative LocalSimulation::derivative(std::size_t index, const std::string& parameter) {
  const OneParameter varied(interaction(index), parameter, model_.clock.step);
  std::pair<Model, ExactState> state = copy_of_state(Precision::full);
  Model& copy = state.first;
  Device device = device_.in_double();
  if (!probe_backend_) probe_backend_ = device.make_backend();

  // A force may refuse the values to one side, as it may those below 0. `step` then changes its sign.
  const auto prepared = [&](double& step) {
    for (int attempt = 0;; ++attempt) {
      try {
        std::vector<std::pair<Interaction, StencilPoint>> points;
        for (const StencilPoint& point : attempt == 0 ? central : one_sided) {
          Interaction& changed = points.emplace_back(copy.interactions[index], point).first;
          changed.params = varied.params_with(varied.value() + point.place * step);
          complete(changed, copy, sets_);
        }
        return points;
      } catch (const InputError&) {
        if (attempt == 2) throw;
        if (attempt == 1) step = -step;
      }
    }
  };

  Derivative slope =
      with_fitting_step(varied.value(), interaction(index).force->uses_float(), [&](double step) {
        // The energy and then the forces; and in turn their sizes, their changes, and the disagreement.
        std::vector<std::array<double, 3>> sums(1 + 3 * start().ids.size());
        for (const auto& [changed, point] : prepared(step)) {
          copy.interactions[index] = changed;
          copy.clock = model_.clock;
          copy.clock.restart();
          Engine probe(copy, device, probe_backend_, state.second);
          const Measurement found = probe.measure({.readings = true, .first_part = std::int32_t(index)});
          auto add = [&, weights = point, k = std::size_t{0}](double value) mutable {
            auto& [size, change, disagreement] = sums[k++];
            size = std::max(size, std::abs(value));
            change += weights.weight * value;
            disagreement += (weights.weight - weights.rough_weight) * value;
          };
          // Its own energy has less to cancel than the total, which serves only if others may follow from its
          // sums.
          add(changed.force->has_early_pass() ? found.tally.potential_energy : found.tally.parts[0]);
          for (const Reading& reading : found.readings.get())
            add(reading.force.x), add(reading.force.y), add(reading.force.z);
        }
        Derivative found{.energy = sums[0][1] / step};
        for (std::size_t k = 1; k < sums.size(); k += 3)
          found.forces.push_back({sums[k][1] / step, sums[k + 1][1] / step, sums[k + 2][1] / step});
        std::vector<double> largest(3);
        for (const auto& each : std::span(sums).first(sums[0][0] > 0 ? 1 : sums.size())) {
          for (std::size_t k = 0; k < 3; ++k) largest[k] = std::max(largest[k], std::abs(each[k]));
        }
        largest = share().max(largest);
        return Difference{std::move(found), largest[0], largest[1], largest[2]};
      });
  slope.forces = gather(std::move(slope.forces), share());
  return slope;
}

Pairs LocalSimulation::pairs(std::size_t index) {
  const Interaction& listed = interaction(index);
  if (listed.scope != Scope::pair && listed.scope != Scope::bond && listed.scope != Scope::wall)
    throw ArgumentError("interaction", listed.description() + " does not act on pairs");
  if (listed.is_long_range())
    throw ArgumentError("interaction",
                        listed.description() + " is summed over all images, so it has no list of pairs");
  if (listed.force->has_neighborhood())
    throw ArgumentError("interaction",
                        listed.description() + " is an energy of many particles, so it has no list of pairs");
  auto [copy, exact] = copy_of_state(model_.precision);
  Device cpu({.device = "cpu", .precision = model_.precision}, share().position());
  std::vector<PairRow> rows =
      Engine(copy, cpu, cpu.make_backend(), std::move(exact)).list_pairs(std::int32_t(index));
  if (share().are_several())
    rows = share().deliver<PairRow>(
        rows.size(), 1, [](std::size_t /*k*/) { return 0; },
        [&](std::size_t k, PairRow* row) { *row = rows[k]; });
  const std::vector<std::int64_t> ids = gather(start().ids, share());

  const formula::Compiled* const formula = listed.force->formula();
  const bool has_twins = listed.scope != Scope::wall && !listed.one_way &&
                         (formula != nullptr ? formula->is_symmetric() : listed.force->is_reciprocal());
  const auto is_twin = [](const PairRow& row) {
    return row.first != row.second ? row.first > row.second : as_vector(row.separation) < Vector{};
  };
  if (has_twins) std::erase_if(rows, is_twin);
  std::ranges::sort(rows, {}, [](const PairRow& row) {
    return std::tuple(row.first, row.second, as_vector(row.separation));
  });
  Pairs all;
  if (const std::optional<Routine>& routine = listed.force->routine(FORCELINK_STAGE_FORCE))
    all.history_size = std::ranges::count(routine->outputs, FORCELINK_HISTORY, &Routine::Slot::role);
  for (const PairRow& row : rows) {
    all.first.push_back(ids[row.first]);
    all.second.push_back(row.second != the_wall ? ids[row.second] : -1);
    all.separations.push_back(as_vector(row.separation));
    all.forces.push_back(as_vector(row.force));
    all.torques.push_back(as_vector(row.torque));
    all.energies.push_back(has_twins ? 2 * row.energy : row.energy);
    all.histories.insert(all.histories.end(), row.history, row.history + all.history_size);
  }
  return all;
}

}  // namespace forcelink
