// Bending stiffness of a worm-like chain: k (1 + cos theta), which is least when it is straight
#include <forcelink/plugin.hpp>

struct CosineAngle {
  forcelink::real k;

  template <class T> __device__ T energy(T theta) const { return k * (1 + cos(theta)); }
};

FORCELINK_ANGLE_POTENTIAL(cosine_angle, CosineAngle, k);
