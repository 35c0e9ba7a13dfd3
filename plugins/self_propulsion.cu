// A force of constant size along each particle's own x axis, as in active Brownian particles
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct SelfPropulsion {
  real f;

  __device__ Vec3<real> force(Vec3<real> /*position*/, Orientation<> q) const {
    return q.value.rotate({f, 0, 0});
  }
};

FORCELINK_FIELD(self_propulsion, SelfPropulsion, f);
