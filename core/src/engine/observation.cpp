#include "engine/observation.hpp"

#include <algorithm>

#include "system/box.hpp"

namespace forcelink {

Observables observables_from(const Tally& tally, const Clock& clock, const Box& box,
                             const IntegratorPlan& integrator) {
  const StepFacts& facts = integrator.facts;
  const UnitFactors& units = facts.units;
  const auto components = [](const SymmetricTensor& tensor) {
    const auto& [diagonal, others] = tensor;
    return std::array{diagonal.x, diagonal.y, diagonal.z, others.x, others.y, others.z};
  };
  const auto twice_kinetic = [&](const std::array<double, 6>& motion) {
    return motion[0] + motion[1] + motion[2] + tally.twice_rotational_energy;
  };

  SymmetricTensor thermal = tally.motion;
  if (integrator.variant.conserves_momentum)  // the drift of the whole is then neither heat nor pressure
    thermal.add_product(tally.momentum, tally.momentum * (-units.inertia / facts.total_mass));
  const std::array<double, 6> motion = components(thermal);

  Observables now{
      .step = clock.step,
      .time = clock.now().time,
      .temperature =
          facts.freedoms > 0 ? std::max(twice_kinetic(motion), 0.0) / (facts.freedoms * units.boltzmann) : 0,
      .kinetic_energy = twice_kinetic(components(tally.motion)) / 2,
      .rotational_energy = tally.twice_rotational_energy / 2,
      .potential_energy = tally.potential_energy,
      .volume = box.volume(),
      .virial = components(tally.virial)};
  for (std::size_t k = 0; k < now.virial.size(); ++k) {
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

std::future<System> starting_state(std::shared_ptr<const System> slice, const Model& model) {
  std::vector<bool> is_at_rest(slice->ids.size(), traits_of(model.clock.method).is_minimizer);
  for (std::size_t i = 0; !model.frozen.empty() && i < is_at_rest.size(); ++i)
    is_at_rest[i] = is_at_rest[i] || is_in_any(model.frozen, i);
  return std::async(std::launch::deferred, [slice = std::move(slice), is_at_rest = std::move(is_at_rest),
                                            rate = model.driving.shear_rate(model.clock.now())] {
    System system = *slice;
    for (std::size_t i = 0; i < is_at_rest.size(); ++i) {
      if (is_at_rest[i]) system.velocities[i] = {};
    }
    add_flow(system, rate);
    return system;
  });
}

}  // namespace forcelink
