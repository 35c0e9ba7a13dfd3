// What the host hands to the kernels.
#pragma once

#include "integrators/control.hpp"
#include "physics/tally.hpp"

namespace forcelink::cuda {

inline constexpr int block_size = 128;
inline constexpr int warp_size = 32;
inline constexpr int quad_size = 4;
inline constexpr int dispatch_slots = 32;
inline constexpr int argument_potential_bytes = 512;

/// A thread for each particle leaves most of the GPU idle in a small system, and its long list is then all
/// waiting. So a block may have several threads for each of its particles, in different warps, which each do
/// a share of the work.
struct Shape {
  uint32_t particles = block_size, shares = 1;
  /// A pass is then launched twice: for the blocks that meet none, and for the rest.
  bool has_ghosts = false;

  [[nodiscard]] constexpr uint32_t threads() const { return particles * shares; }
  [[nodiscard]] constexpr uint32_t blocks(uint32_t count) const {
    return (count + particles - 1) / particles;
  }
};

/// Four neighbours of one particle, which pads its last quad with its own index.
struct alignas(16) NeighborQuad {
  uint32_t indices[quad_size];
};

struct alignas(8) GroupSpan {
  uint32_t first, count;
};

/// A GroupList in the particles' present order, which names other particles by index.
struct GroupView {
  GroupSpan* spans;
  uint32_t* words;
};

/// Each warp of particles has a stretch of rows in one pool. A row holds a quad for each of them.
struct ListView {
  NeighborQuad* pool;
  uint32_t* first_rows;   ///< by warp
  uint32_t* quad_counts;  ///< by particle
  GroupView groups[group_kinds];
  bool* borders;  ///< by block of a pass: whether it may meet a ghost
};

template <class Real> struct alignas(16) PassArguments {
  Particles<Real> particles;
  ListView list;
  Control* control;
  uint32_t particle_count;
  Instant now;
  Metric<Real> metric;
  StepParameters parameters;
  const Role* roles;
  double* block_sums;

  uint32_t place_in_queue;  ///< 0 for a measurement
  bool on_border;           ///< which blocks this launch is for

  const Triple<Real>* force_buffer;
  Frame<Real> next;

  // For a measurement:
  Reading* readings;
  int32_t first_part;
  bool synchronizes;  ///< instead
};

/// One slot of the device's dispatch table.
template <class Real> struct TermArguments {
  const void* function;
  Real longest_cutoff_squared, largest_scale;
  uint32_t potentials, potential_size;
  Needs needs;
  uint32_t programs[2];  ///< of an interpreted formula: without the energy, and with it
};

template <class Real> struct Arguments : PassArguments<Real> {
  TermArguments<Real> terms[dispatch_slots];
  const unsigned char* tables;
  /// A fused potential reads its parameters from here as operands, with no load and no register.
  alignas(16) unsigned char potentials[argument_potential_bytes];
};

}  // namespace forcelink::cuda
