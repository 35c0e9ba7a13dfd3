// Harmonic angle: k (theta - theta0)^2 / 2
#include <forcelink/plugin.hpp>

struct HarmonicAngle {
  forcelink::real k, theta0;

  void prepare(forcelink::Setup& setup) const {
    // The slack is for a pi that was rounded up.
    setup.require(theta0 >= 0 && theta0 < M_PI + 0.01, "theta0 must be in radians, from 0 to pi");
  }

  template <class T> __device__ T energy(T theta) const { return k * pow(theta - theta0, 2) / 2; }
};

FORCELINK_ANGLE_POTENTIAL(harmonic_angle, HarmonicAngle, k, theta0);
