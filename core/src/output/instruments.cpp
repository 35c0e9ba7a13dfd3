#include "output/instruments.hpp"

#include <algorithm>

#include <forcelink/error.hpp>

#include "observe/measure.hpp"
#include "observe/named_totals.hpp"
#include "simulation/observer_of.hpp"
#include "text/names.hpp"

namespace forcelink {

const Sample& Instruments::sample() {
  if (!sample_) sample_ = {simulation_.observe(), simulation_.box()};
  return *sample_;
}

std::optional<double> Instruments::find_number(const std::string& name) {
  if (const NamedTotal* const total = find_total(name)) return total->read(sample());
  if (const auto found = config_.observables.find(name); found != config_.observables.end())
    return found->second.has_bins() ? std::nullopt : std::optional(measured(name).values[0]);
  const auto column = std::ranges::find(config_.energy_columns, name);
  if (column == config_.energy_columns.end()) return {};
  if (!energies_) energies_ = interactions_.energies();
  return energies_->at(column - config_.energy_columns.begin());
}

double Instruments::number(const std::string& name) {
  if (const std::optional<double> found = find_number(name)) return *found;
  throw InputError(quote(name) + " is no column of the log, and no observable that is one number");
}

const Measured& Instruments::measured(const std::string& name) {
  if (measured_.contains(name)) return measured_.at(name);
  const auto found = config_.observables.find(name);
  if (found == config_.observables.end()) return measured_[name] = {.values = {number(name)}, .counts = {0}};
  if (!under_way_.insert(name).second) throw InputError(quote(name) + " is defined in terms of itself");
  Measured result = found->second.place.blame([&] { return measure(found->second); });
  return measured_[name] = std::move(result);
}

Measured Instruments::measure(const ObservableConfig& observable) {
  if (const auto* derivative = std::get_if<EnergyDerivative>(&observable.what)) {
    const std::optional<std::size_t> index = interactions_.index_of(derivative->interaction);
    return {.values = {index ? simulation_.derivative(*index, derivative->parameter).energy : 0},
            .counts = {0}};
  }
  if (const auto* const counter = std::get_if<Counter>(&observable.what))
    return {.values = {simulation_.counters()[counter->name]}, .counts = {0}};
  if (const auto* const wall = std::get_if<LoadOnWall>(&observable.what)) {
    const std::optional<std::size_t> index = interactions_.index_of(wall->interaction);
    const WallLoad load = index ? simulation_.wall_load(*index) : WallLoad();
    return {.values = {(wall->is_torque ? load.torque : load.force).at(wall->axis)}, .counts = {0}};
  }
  return observing::measure(observer_of(simulation_), std::get<Observable>(observable.what),
                            [&](const std::string& name) { return find_number(name); });
}

}  // namespace forcelink
