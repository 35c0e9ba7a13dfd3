// Laws that go wrong when a device function is called from a module other than its own.
#include <forcelink/plugin.hpp>

using forcelink::real;

__constant__ double steps[8] = {3, 1, 4, 1.5, 9, 2.5, 6, 5};

struct Staircase {
  __device__ real force(real r) const { return real(steps[int(2 * r)]); }
};

struct ManyRegisters {
  real rate = 0.25;

  // All 96 values are alive at once, and each feeds another.
  __device__ real force(real r) const {
    constexpr int count = 96;
    real values[count];
#pragma unroll
    for (int k = 0; k < count; ++k) values[k] = 1 / (r + real(k));
    for (int turn = 0; turn < 3; ++turn) {
#pragma unroll
      for (int k = 0; k < count; ++k) values[k] += rate * values[(k + 37) % count] * values[(k + 11) % count];
    }
    real sum = 0;
#pragma unroll
    for (int k = 0; k < count; ++k) sum += values[k];
    return sum;
  }
};

/// Too large to travel with a kernel's arguments.
struct LargeTable {
  real slope = 1;
  real table[400] = {};

  void prepare() {
    for (int k = 0; k < 400; ++k) table[k] = slope * real(k);
  }
  __device__ real force(real r) const { return table[int(100 * r)]; }
};

FORCELINK_PAIR_POTENTIAL(staircase, Staircase);
FORCELINK_PAIR_POTENTIAL(many_registers, ManyRegisters, rate);
FORCELINK_PAIR_POTENTIAL(large_table, LargeTable, slope);
