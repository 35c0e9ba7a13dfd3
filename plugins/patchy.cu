// Sticky patches, to add to a repulsive core. Each pair of patches, one on either particle, gives
// -epsilon (1 - s^2/range^2)^2 while the distance s between them is less than the range.
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Patchy {
  real epsilon, range;
  Array patches;   // x, y and z of each, from the particle's centre and in its own axes
  real reach = 0;  // from a centre, of a patch that can stick to one of its own

  [[nodiscard]] __host__ __device__ Vec3<real> patch(int k) const {
    return {patches[k], patches[k + 1], patches[k + 2]};
  }

  void prepare(Setup& setup) {
    setup.require(patches.size() > 0 && patches.size() % 3 == 0,
                  "patches must hold x, y and z of each patch");
    setup.require(range > 0, "range must be positive");
    real farthest = 0;
    for (int k = 0; k < patches.size(); k += 3) farthest = max(farthest, norm(patch(k)));
    reach = farthest + range;
    setup.set_cutoff(farthest + reach);
  }

  // Forces and torques are both derived from this.
  template <class T> __device__ T energy(Vec3<T> r, Orientations<T> q) const {
    T sum = 0;
    for (int a = 0; a < patches.size(); a += 3) {
      const Vec3<T> from = r + q.i.rotate(patch(a));
      if (dot(from, from) > reach * reach) continue;
      for (int b = 0; b < patches.size(); b += 3) {
        const Vec3<T> s = from - q.j.rotate(patch(b));
        sum -= pow(max(0, 1 - dot(s, s) / (range * range)), 2);
      }
    }
    return epsilon * sum;
  }
};

FORCELINK_PAIR_POTENTIAL(patchy, Patchy, epsilon, range, patches);
