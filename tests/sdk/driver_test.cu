// Forces that belong to the program itself: this file makes the test program a driver.

#include <forcelink/plugin.hpp>

using forcelink::real;

__device__ float pull(float dr) { return -25 * abs(dr - 1.5F); }
__device__ real push(real r, forcelink::Charges q) { return q.product * exp(-r); }
__device__ float unregistered(float dr) { return dr; }

struct Bump {
  real height = 1;

  template <class T> __device__ T energy(T r) const { return height * exp(-pow(r, 2)) + max(0, 1 - r); }
};

struct Funnel {
  template <class T> __device__ T energy(forcelink::Vec3<T> position) const { return norm(position); }
};

FORCELINK_PAIR_FORCE(pull);
FORCELINK_PAIR_FORCE(push);
FORCELINK_PAIR_POTENTIAL(bump, Bump, height);
FORCELINK_FIELD(funnel, Funnel);

#ifndef __CUDACC__  // the GPU's compiler has no use for the tests
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

FORCELINK_SUITE_ON_EVERY_TARGET(Driver);

TEST_P(Driver, HandsOverItsOwnFunctionsAndNamesItsOwnStructs) {
  System system = two_particles(1.25);
  system.charges = {2, 3};
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", pull, 2);
  physics.add_interaction("all", "all", push, 2);
  physics.add_interaction("all", "all", "bump", 2, {{"height", 4}});
  physics.add_field("all", "funnel");
  EXPECT_NEAR(physics.forces()[1][0], -6.25 + 6 * exp(-1.25) + 10 * exp(-1.5625) - 1, 1e-5);
  EXPECT_NEAR(physics.observe().potential_energy, 4 * exp(-1.5625) + 1.25, rounding());
}

TEST_P(Driver, AFunctionThatWasNeverRegisteredIsAnError) {
  EXPECT_THAT(message_of([] { simulation(two_particles(1)).add_interaction("all", "all", unregistered, 2); }),
              ::testing::HasSubstr("never registered"));
}

}  // namespace
}  // namespace forcelink::testing
#endif
