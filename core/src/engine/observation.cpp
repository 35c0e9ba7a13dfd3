#include "engine/observation.hpp"

#include <algorithm>

#include "system/box.hpp"

namespace forcelink {

Observables observables_from(const Tally& tally, const Model& model, const Box& box,
                             const IntegratorPlan& integrator) {
  const UnitFactors units = factors_of(model.system->units);
  std::array<double, 6> motion{};
  std::copy_n(tally.sums + Tally::motion, motion.size(), motion.begin());
  const auto trace = [&] { return motion[0] + motion[1] + motion[2] + tally.sums[Tally::rotation]; };
  const double twice_kinetic = trace();
  if (integrator.conserves_momentum) {  // the drift of the whole is then neither heat nor pressure
    const double* p = tally.sums + Tally::momentum;
    const std::array products = {p[0] * p[0], p[1] * p[1], p[2] * p[2],
                                 p[0] * p[1], p[0] * p[2], p[1] * p[2]};
    for (std::size_t k = 0; k < motion.size(); ++k)
      motion[k] -= products[k] * units.inertia / integrator.total_mass;
  }
  const double freedoms = integrator.freedoms;
  Observables now{.step = model.clock.step,
                  .time = model.clock.now().time,
                  .temperature = freedoms > 0 ? std::max(trace(), 0.0) / (freedoms * units.boltzmann) : 0,
                  .kinetic_energy = twice_kinetic / 2,
                  .rotational_energy = tally.sums[Tally::rotation] / 2,
                  .potential_energy = tally.sums[Tally::potential],
                  .volume = box.volume()};
  for (std::size_t k = 0; k < now.virial.size(); ++k) {
    now.virial[k] = tally.sums[Tally::virial + k];
    now.pressure_tensor[k] = (motion[k] + now.virial[k]) / now.volume * units.pressure;
  }
  now.pressure = (now.pressure_tensor[0] + now.pressure_tensor[1] + now.pressure_tensor[2]) / box.dimensions;
  return now;
}

System state_from(const std::shared_ptr<const System>& start, const Box& box, const Readings& from_device) {
  const std::vector<Reading>& readings = from_device.get();
  System system = *start;
  system.box = box;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const Reading& reading = readings[i];
    system.positions[i] = as_vector(reading.position);
    system.velocities[i] = as_vector(reading.velocity);
    const Image image = {reading.image.x, reading.image.y, reading.image.z};
    for (std::size_t k = 0; k < 3; ++k) {
      if (box.periodic[k]) system.images[i][k] = image[k];
    }
  }
  return system;
}

System starting_state(const Model& model) {
  System system = *model.system;
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    if (model.clock.method == Method::fire || is_in_any(model.frozen, i)) system.velocities[i] = {};
  }
  return system;
}

}  // namespace forcelink
