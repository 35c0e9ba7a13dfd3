// The same force on every particle of a set. In a periodic box it has no energy.
#include <forcelink/plugin.hpp>

using Vector = forcelink::Vec3<forcelink::real>;

struct ConstantForce {
  forcelink::real fx, fy, fz;

  __device__ Vector force(Vector /*position*/) const { return {fx, fy, fz}; }
};

FORCELINK_FIELD(constant_force, ConstantForce, fx, fy, fz);
