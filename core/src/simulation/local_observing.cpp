// The members of LocalSimulation that serve an Observer, which is on the first rank.

#include "engine/slices.hpp"
#include "model/new_interaction.hpp"
#include "simulation/local_simulation.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

template <class T> std::shared_ptr<const T> shared(std::vector<T> values) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return {owner, owner->data()};
}

}  // namespace

Situation LocalSimulation::situation() const {
  return {model_.clock.step,
          model_.clock.now().time,
          model_.clock.dt,
          box(),
          std::uint32_t(model_.particle_count()),
          start().units,
          model_.lineage.first_basis,
          shear_rate()};
}

ParticleView LocalSimulation::view(Detail detail) {
  if (detail == Detail::positions && !share().are_several()) {
    const ExternalFrame frame = engine().locate();
    return {.positions = {frame.owner, reinterpret_cast<const Triple<double>*>(frame.positions)},
            .images = {frame.owner, reinterpret_cast<const Triple<std::int32_t>*>(frame.images)}};
  }
  const Measurement found = engine().measure({.readings = true, .in_place = true, .shares = true});
  if (!share().are_several()) return {.readings = found.in_place, .shares = found.shares};

  struct Row {
    Reading reading;
    Share share;
  };
  const std::size_t owned = found.owned;
  std::vector<Reading> readings(owned);
  std::vector<Share> shares(owned);
  backend_->download(readings.data(), found.in_place.get(), owned * sizeof(Reading));
  backend_->download(shares.data(), found.shares.get(), owned * sizeof(Share));
  const std::vector<Row> rows = share().deliver<Row>(
      owned, 1, [](std::size_t /*i*/) { return 0; },
      [&](std::size_t i, Row* row) {
        *row = {readings[i], shares[i]};
      });

  readings.resize(rows.size());
  shares.resize(rows.size());
  std::vector<Triple<double>> positions(rows.size());
  std::vector<Triple<std::int32_t>> images(rows.size());
  const std::array<bool, 3>& periodic = start().box.periodic;
  for (const auto& [reading, its_share] : rows) {
    readings[reading.ordinal] = reading;
    shares[reading.ordinal] = its_share;
    positions[reading.ordinal] = reading.position;
    images[reading.ordinal] =
        reading.image * Triple<bool>{periodic[0], periodic[1], periodic[2]}.as<std::int32_t>();
  }
  return {shared(std::move(positions)), shared(std::move(images)), shared(std::move(readings)),
          shared(std::move(shares)), false};
}

NamedValues LocalSimulation::named_values(const std::string& name) {
  if (name == "translational_freedoms") {
    std::vector<double> freedoms(start().ids.size(), start().box.dimensions);
    for (std::size_t i = 0; model_.is_held() && i < freedoms.size(); ++i)
      freedoms[i] -= engine().plan().groups->clusters.freedoms_lost[share().first_ordinal() + i];
    return {gather(freedoms, share())};
  }
  const bool may_change = std::ranges::any_of(model_.interactions, [](const Interaction& entry) {
    return entry.force->has_early_pass() || needs_rotation(*entry.force);
  });
  if (engine_ || may_change) engine();
  if (!may_change || !engine_->plan().columns.changes(name))
    return {gather(values_of(start(), name), share())};
  engine_->read_particles();
  return {gather(engine_->read_columns().attributes.at(name), share()), true};
}

std::shared_ptr<const ForcePlan> LocalSimulation::plan_observable(const FromPlugin& quantity,
                                                                  const Parameters& params) {
  if (std::holds_alternative<Formula>(quantity.plugin))
    throw ArgumentError("plugin", "a formula is a quantity by itself");
  ForcePointer force;
  try {
    force = registry_.find(quantity.plugin, FORCELINK_KIND_PAIR, params, device_.gpu_compiler(),
                           [&](const std::string& text) { warn(text); });
  } catch (const ArgumentError& error) {
    constexpr std::string_view key = "force: ";
    if (!std::string_view(error.what()).starts_with(key)) throw;
    throw ArgumentError("plugin", error.what() + key.size());
  }
  if (force->routine(FORCELINK_STAGE_FORCE) || force->has_neighborhood() || !force->has_early_pass())
    throw ArgumentError(
        "plugin",
        force->title() + " is a force. An observable has a sum() or an update(), and no energy() or force()");
  const SetPointer all = find_set("all", "over");
  const bool has_sum = force->routine(FORCELINK_STAGE_SUM).has_value();
  if (quantity.cutoff && !has_sum)
    throw ArgumentError("cutoff", force->title() + " has no sum over neighbours");
  Interaction interaction = force->kind() == FORCELINK_KIND_FIELD
                                ? on_set(all)
                                : between_sets(all, all,
                                               quantity.cutoff ? Cutoff(*quantity.cutoff)
                                               : has_sum       ? Cutoff()
                                                               : Cutoff(1),
                                               Shift::no);
  interaction.choice = quantity.plugin;
  interaction.params = params;
  interaction.force = force;
  complete(interaction, model_, sets_);
  if (interaction.parts.size() > 1 || !interaction.ramps().empty())
    throw ArgumentError("params", "those of an observable cannot depend on the types or the step");
  if (has_sum && reach_of(interaction.parts[0].cutoff) != Reach::fixed)
    throw ArgumentError("cutoff", "that of an observable must be one finite distance");
  if (const auto note = device_.admit(*force)) warn(*note);
  return std::make_shared<const ForcePlan>(plan_alone(interaction, Precision::full, model_.clock));
}

}  // namespace forcelink
