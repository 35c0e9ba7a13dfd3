// Harmonic spheres: epsilon (1 - r/d)^2 / 2 while they overlap, where d is their mean diameter
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct SoftSphere {
  real epsilon;

  void prepare(Setup& setup) const { setup.set_cutoff("diameter"); }

  template <class T> __device__ T energy(T r, Diameters d) const {
    return epsilon * pow(1 - 2 * r / (d.i + d.j), 2) / 2;
  }
};

FORCELINK_PAIR_POTENTIAL(soft_sphere, SoftSphere, epsilon);
