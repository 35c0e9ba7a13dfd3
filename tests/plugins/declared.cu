// One force for each thing that a law can declare.
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Growing {
  real rate;
  __device__ void update(Rate<"diameter">& growth) const { growth.value = rate; }
};
FORCELINK_FIELD(growing, Growing, rate);

struct Kicked {
  __device__ Vec3<real> force(Vec3<real> /*position*/, ParticleNoise noise) const { return noise.value; }
};
FORCELINK_FIELD(kicked, Kicked);

/// The particle's own z axis, in a field along the box's x.
struct Compass {
  template <class T> __device__ T energy(Vec3<T> /*position*/, Orientation<T> q) const {
    return -q.value.rotate({0, 0, 1}).x;
  }
};
FORCELINK_FIELD(compass, Compass);

struct Twist {
  real about_z = 0;
  __device__ Vec3<real> force(Vec3<real> /*position*/, Torque& torque) const {
    torque.value.z = about_z;
    return {};
  }
};
FORCELINK_FIELD(twist, Twist, about_z);

/// Type 0 is drawn to the others, which flee from it.
template <bool declared> struct Chase {
  static constexpr bool reciprocal = !declared;
  __device__ real force(real /*r*/, Types type) const { return type.i == 0 ? -1 : 1; }
};
FORCELINK_PAIR_POTENTIAL(chase, Chase<true>);
FORCELINK_PAIR_POTENTIAL(undeclared_chase, Chase<false>);

struct Census {
  __device__ void sum(Vec3<real> r, Sum<"neighbors">& count, Sum<"crowd", Vec3<real>>& where) const {
    count.value = 1;
    where.value = -r;
  }
};
FORCELINK_PAIR_POTENTIAL(census, Census);

struct SecondCensus {
  __device__ void sum(real /*r*/, Both<"neighbors"> count, Sum<"walks">& walks) const {
    walks.value = count.j;
  }
};
FORCELINK_PAIR_POTENTIAL(second_census, SecondCensus);

/// Its torque about x counts the steps that its contacts have lasted. That about y is 0 if each kept its own.
struct Stopwatch {
  __device__ real force(real /*r*/, Both<"id"> id, History<>& age, History<>& partner, Torque& torque) const {
    torque.value = {age.value, age.value > 0 ? abs(partner.value - id.j) : 0, 0};
    age.value += 1;
    partner.value = id.j;
    return 0;
  }
};
FORCELINK_PAIR_POTENTIAL(stopwatch, Stopwatch);

/// U = (n_i.r)(n_j.r) for the particles' z axes. `lever` is 1 for the right torque.
struct Rods {
  real lever = 1;
  __device__ real energy(Vec3<real> r, Orientations<> q) const {
    return dot(q.i.rotate({0, 0, 1}), r) * dot(q.j.rotate({0, 0, 1}), r);
  }
  __device__ Vec3<real> force(Vec3<real> r, Orientations<> q, Torque& torque) const {
    const Vec3<real> a = q.i.rotate({0, 0, 1}), b = q.j.rotate({0, 0, 1});
    torque.value = cross(r, a) * (dot(b, r) * lever);
    return -(a * dot(b, r) + b * dot(a, r));
  }
};
FORCELINK_PAIR_POTENTIAL(rods, Rods, lever);

/// U = sum of rho^2, where rho is the sum of exp(-r). `other` is 1 for the right force.
struct Crowding {
  real other = 1;
  __device__ void sum(real r, Sum<"rho">& rho) const { rho.value = exp(-r); }
  __device__ real update(Own<"rho"> rho) const { return rho.value * rho.value; }
  __device__ real force(real r, Both<"rho"> rho) const { return 2 * (rho.i + other * rho.j) * exp(-r); }
};
FORCELINK_PAIR_POTENTIAL(crowding, Crowding, other);
