#include <forcelink/plugin.hpp>

__device__ float spring_func(float dr) { return -25 * dr; }  // dr is the distance; positive repels

FORCELINK_PAIR_FORCE(spring_func);
