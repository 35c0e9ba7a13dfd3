// What the host hands to the kernels.
#pragma once

#include "physics/internal_coordinates.hpp"
#include "physics/region.hpp"
#include "physics/tally.hpp"

namespace forcelink::cuda {

inline constexpr int block_size = 128;
inline constexpr int warp_size = 32;
inline constexpr int group_size = 4;
inline constexpr int dispatch_slots = 32;
inline constexpr int link_widths = 4;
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

/// Four neighbours of one particle, which pads its last group with its own index.
struct alignas(16) NeighborGroup {
  uint32_t indices[group_size];
};

struct alignas(8) GroupSpan {
  uint32_t first, count;
};

/// A LinkTable in the particles' present order, which names other particles by index.
struct GroupView {
  GroupSpan* spans;
  uint32_t* words;
};

/// Each warp of particles has a stretch of rows in one pool. A row holds a group for each of them.
struct ListView {
  NeighborGroup* pool;
  uint32_t* first_rows;    ///< by warp
  uint32_t* group_counts;  ///< by particle
  GroupView links[link_widths];
  bool* borders;  ///< by block of a pass: whether it may meet a ghost
};

/// How kernels tell the host, and the kernels queued behind them, that they cannot go on. The host queues
/// many steps without waiting, and those that come too late do nothing.
struct Control {
  static constexpr uint32_t unset = absent;

  uint32_t halt_at = unset;  ///< the first of the queued steps that must not run
  uint32_t culprit = unset;  ///< the lowest ordinal whose force failed
  uint32_t crowded = unset;  ///< the lowest ordinal whose contacts did not fit
  uint64_t rows_needed = 0;  ///< by the last build of the list; if they did not fit, halt_at is 0
  uint32_t links_placed[link_widths] = {};
  uint32_t thrown_away = 0;  ///< the last step that ran
  IntegratorState state;

  FORCELINK_SHARED void clear() { *this = {.state = state}; }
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

  // For a step:
  Frame<Real> next;

  // For a measurement:
  Reading* readings;
  int32_t first_part;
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
