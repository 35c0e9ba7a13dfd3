// One law for each input that a law can read.
#include <forcelink/plugin.hpp>

using forcelink::real;
using forcelink::Vec3;

__device__ real charge_sum(real /*r*/, forcelink::Charges q) { return q.sum; }
__device__ real slip(real /*r*/, const forcelink::RelativeVelocity& v) {
  return v.radial + 10 * v.tangential;
}
__device__ real just_noise(real /*r*/, forcelink::Noise noise) { return noise.value; }

__device__ real elapsed(real /*r*/, forcelink::Time t) { return t.value; }
__device__ real stray_double(real r) { return real(0.1 * r + 0.3); }

struct Driven {
  bool magnetic = true;

  __device__ Vec3<real> force(Vec3<real> /*position*/, forcelink::Time t, forcelink::Velocity v,
                              forcelink::Charge q, forcelink::Mass m) const {
    return Vec3<real>{m.value * t.value, 0, 0} +
           (magnetic ? q.value : 0) * cross(v.value, Vec3<real>{0, 0, 1});
  }
};

struct Wall {
  real radius = 1;

  template <class T> __device__ T energy(Vec3<T> position) const {
    return pow(max(0, norm(position) - radius), 2);
  }
};

struct Ramp {
  real height = 1, rise = pow(2.0, 2);  // a computed default does not make `height` required

  template <class T> __device__ T energy(Vec3<T> position) const {
    Vec3 normal{1, 1, 0};
    normal *= height * rise / norm(normal);
    return dot(position, normal);
  }
};

struct Hertz {
  real diameter;

  template <class T> __device__ T energy(T r) const { return pow(1 - r / diameter, 2.5); }
};

struct ByHand {
  real factor;

  __device__ real energy(real r) const { return exp(-r) / r; }
  __device__ real force(real r) const { return factor * energy(r) * (1 + 1 / r); }
};

struct Pole {
  template <class T> __device__ T energy(Vec3<T> position) const { return 1 / position.x; }
};

/// FENE as anybody would write it, with no thought for r > 1.
struct Tether {
  template <class T> __device__ T energy(T r, forcelink::Charges q) const { return -q.sum * log(1 - r * r); }
};

struct BendByHand {
  real factor;

  __device__ real energy(real theta) const { return cos(theta); }
  __device__ real force(real theta) const { return factor * sin(theta); }
};

struct Motor {
  template <class T> __device__ T energy(T phi, forcelink::Time t) const { return cos(phi - t.value); }
};

struct Dome {
  real reach;

  template <class T> __device__ T energy(T r) const { return pow(reach - r * r * (1 / reach), 2) / 4; }
};

struct ChargedSpring {
  real r0, of_neutral = 0;

  void prepare(forcelink::Setup& setup) const { setup.zero_without("charge"); }
  template <class T> __device__ T energy(T r, forcelink::Charges q) const {
    return (q.product + of_neutral) * pow(r0 - r, 2);
  }
};

struct Bell {
  __device__ real energy(real r) const { return exp(-r * r); }
  __device__ real force_over_r(const forcelink::DistanceSquared& r2, forcelink::Time t) const {
    return 2 * exp(-r2.value) + t.value;
  }
};

// These helpers take no DistanceSquared, and are none of the SDK's business.

struct BellWithHelper {
  template <class T> __device__ T energy(T r) const { return exp(-r * r); }
  __device__ real force_over_r(real r) const { return 2 * exp(-r * r); }
};

struct SpringWithHelper {
  __device__ real force_over_r() const { return -3; }
  __device__ real force(real r) const { return r * force_over_r(); }
};

FORCELINK_PAIR_POTENTIAL(spring_with_helper, SpringWithHelper);
FORCELINK_PAIR_POTENTIAL(bell, Bell);
FORCELINK_PAIR_POTENTIAL(bell_with_helper, BellWithHelper);
FORCELINK_PAIR_POTENTIAL(dome, Dome, reach);
FORCELINK_PAIR_POTENTIAL(charged_spring, ChargedSpring, r0, of_neutral);
FORCELINK_PAIR_FORCE(charge_sum);
FORCELINK_PAIR_FORCE(slip);
FORCELINK_PAIR_FORCE(elapsed);
FORCELINK_PAIR_FORCE(stray_double);
FORCELINK_PAIR_FORCE(just_noise);
FORCELINK_FIELD(driven, Driven, magnetic);
FORCELINK_FIELD(wall, Wall, radius);
FORCELINK_FIELD(pole, Pole);
FORCELINK_PAIR_POTENTIAL(by_hand, ByHand, factor);
FORCELINK_FIELD(ramp, Ramp, height);
FORCELINK_PAIR_POTENTIAL(hertz, Hertz, diameter);
FORCELINK_BOND_POTENTIAL(tether, Tether);
FORCELINK_ANGLE_POTENTIAL(bend_by_hand, BendByHand, factor);
FORCELINK_DIHEDRAL_POTENTIAL(motor, Motor);
