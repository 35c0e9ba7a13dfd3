// A program that brings its own force. There is no library to drop in.
#include <cmath>
#include <iostream>

#include <forcelink/forcelink.hpp>
#include <forcelink/plugin.hpp>

__device__ float spring_func(float dr) { return -25 * dr; }

FORCELINK_PAIR_FORCE(spring_func);

int main() {
  forcelink::Simulation physics({.box = forcelink::Box::rectangular({10, 10, 10}),
                                 .positions = {{4, 5, 5}, {5, 5, 5}},
                                 .types = {0, 1},
                                 .type_names = {"left", "right"}});
  physics.add_interaction("left", "right", spring_func, 2.0);
  physics.set_integrator(forcelink::Nve{.dt = 1e-4});
  physics.simulate(1000);

  const auto positions = physics.state().positions;
  const double distance = positions[1][0] - positions[0][0];
  const double exact = std::cos(std::sqrt(50.0) * 0.1);
  std::cout << "distance " << distance << "; a harmonic oscillator's is " << exact << '\n';
  return std::abs(distance - exact) < 1e-5 ? 0 : 1;
}
