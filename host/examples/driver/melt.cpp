// A driver program. It uses forces by name, so it needs neither nvcc nor CUDA's headers.

#include <iostream>

#include <forcelink/forcelink.hpp>

int main() try {
  const forcelink::Lattice crystal{.kind = "fcc", .cells = {6, 6, 6}, .density = 0.8442, .temperature = 1.44};
  forcelink::Simulation physics(forcelink::make_lattice(crystal));

  physics.add_set("bottom", forcelink::InRegion{{0, 0, 0}, {100, 100, 2}});
  physics.add_interaction("all", "all", "lj", 2.5, {{"epsilon", 1}, {"sigma", 1}}, forcelink::Shift::yes);
  physics.add_interaction("bottom", "bottom", "yukawa", 2.5, {{"a", 2}, {"kappa", 1}}, forcelink::Shift::yes);
  physics.set_integrator(forcelink::Nve{.dt = 0.005});

  physics.simulate(500);
  std::cout << "melted at a temperature of " << physics.observe().temperature << '\n';

  physics.set_velocities(std::vector<forcelink::Vector>(physics.particle_count()));
  physics.simulate(500);
  std::cout << "quenched to " << physics.observe().temperature << '\n';
} catch (const forcelink::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
