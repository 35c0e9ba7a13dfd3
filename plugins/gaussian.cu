// Gaussian core: epsilon exp(-r^2 / 2 sigma^2)
#include <forcelink/plugin.hpp>

struct Gaussian {
  forcelink::real epsilon, sigma;

  void prepare(forcelink::Setup& setup) const { setup.require(sigma > 0, "sigma must be positive"); }

  template <class T> __device__ T energy(T r) const { return epsilon * exp(-pow(r / sigma, 2) / 2); }
};

FORCELINK_PAIR_POTENTIAL(gaussian, Gaussian, epsilon, sigma);
