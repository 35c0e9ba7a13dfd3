// Functions of one signature. The config picks one for each pair of types.
#include <forcelink/plugin.hpp>

using forcelink::real;

__device__ real add(real r, const real* p) { return p[0] + p[1] * r; }
__device__ real mult(real r, const real* p) { return p[0] * (1 - r) * (p[1] - r); }

FORCELINK_PAIR_FAMILY(models, 2, add, mult);
