#include <forcelink/plugin.hpp>

#include "expressions.h"

using namespace std;

struct Expression {
  int which;

  template <class T> __device__ T energy(T r) const {
    int index = 0;
#define RETURN_IF_CHOSEN(expression) \
  if (which == index++) return expression;
    FOR_EACH_EXPRESSION(RETURN_IF_CHOSEN)
    return 0;
  }
};

// As CUDA programmers write.
__device__ float with_intrinsics(float r) {
  return rsqrtf(r) + __expf(-r) + __fdividef(2, r) + abs(r - 1.5f) + fmaxf(r, 1) + powf(r, 2);
}

struct PowerOfDistance {
  forcelink::real origin, n;

  template <class T> __device__ T energy(T r) const { return pow(r - origin, n); }
};

FORCELINK_PAIR_POTENTIAL(power_of_distance, PowerOfDistance, origin, n);
FORCELINK_PAIR_POTENTIAL(expression, Expression, which);
FORCELINK_PAIR_FORCE(with_intrinsics);
