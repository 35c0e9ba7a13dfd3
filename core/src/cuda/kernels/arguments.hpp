// What the host hands to the kernels.
#pragma once

#include "integrators/control.hpp"
#include "integrators/split_step.hpp"
#include "physics/neighborhood.hpp"
#include "physics/tally.hpp"

namespace forcelink::cuda {

inline constexpr int block_size = 128;
inline constexpr int warp_size = 32;
inline constexpr int quad_size = 4;
inline constexpr int octet_size = 8;
inline constexpr int brick_threads = 256;
inline constexpr int octets_at_once = 128;  ///< that a block of a search copies
inline constexpr int dispatch_slots = 32;
inline constexpr int argument_potential_bytes = 512;

/// CUDA sets a thread's own arrays aside for every thread that could run at once. So neighbourhoods with more
/// room than this are kept after the tables, once for each particle.
inline constexpr uint32_t most_local_room = 128;

/// A thread for each particle leaves most of the GPU idle in a small system, and its long list is then all
/// waiting. So a block may have several threads for each of its particles, in different warps, which each do
/// a share of the work.
struct Shape {
  uint32_t particles = block_size, shares = 1;
  /// A pass is then launched twice: for the blocks that meet none, and for the rest.
  bool has_ghosts = false;
  /// A block then has a Brick, and each thread takes its particles in turn.
  bool has_bricks = false;
  /// The most shared memory in which a block keeps tables of potentials.
  uint32_t staged_bytes = 0;
  uint32_t neighborhood_room = 8;
  bool has_images = false;  ///< as in Geometry

  [[nodiscard]] constexpr uint32_t threads() const { return particles * shares; }
  [[nodiscard]] constexpr uint32_t blocks(uint32_t count) const {
    return (count + particles - 1) / particles;
  }
};

/// One particle's part of a row of a list. It is four neighbours, with the particle itself for padding; or in
/// a tile, eight slots of 16 bits, with those of the first octet for padding.
struct alignas(16) NeighborQuad {
  uint32_t indices[quad_size];
};

struct alignas(8) RowSpan {
  uint32_t first, count;
};

/// A few hundred particles that lie together. Their *tile* is a copy, in shared memory, of all the particles
/// in range of them. It is made of *octets*: eight particles that start at a multiple of 8. Its first octet
/// stands for none, and is far away.
struct alignas(16) Brick {
  Triple<uint32_t> center;  ///< as a reference position
  unsigned short size;
  unsigned short octets;  ///< 0 if they do not fit a tile, and have lists of indices
};

/// How many bits tell this many values apart.
constexpr uint32_t bits_for(uint32_t count) {
  uint32_t bits = 0;
  while ((uint64_t{1} << bits) < count) ++bits;
  return bits;
}

struct BrickView {
  Brick* each;                      ///< null if there are none
  uint32_t* members;                ///< by seat
  uint32_t* octets;                 ///< for each brick, in increasing order: the first index of each, over 8
  uint32_t most_size, most_octets;  ///< of any brick
  float quantum;                    ///< a power of two, which is the unit of coordinates in a tile

  /// These follow a brick's octets, which are read in whole batches, and one batch ahead.
  static constexpr uint32_t zeros = 384;

  [[nodiscard]] constexpr uint64_t octet_stride() const { return most_octets + zeros; }
  [[nodiscard]] constexpr uint32_t* octets_of(uint32_t brick) const {
    return octets + brick * octet_stride();
  }
};

struct alignas(8) GroupSpan {
  uint32_t first, count;
};

/// A GroupList in the particles' present order, which names other particles by index.
struct GroupView {
  GroupSpan* spans;
  uint32_t* words;
};

/// Each warp of *seats* has a span of rows in one pool, and a row holds a quad for each seat. A particle's
/// seat is its index, unless there are bricks.
struct ListView {
  NeighborQuad* pool;
  RowSpan* rows;          ///< by warp
  uint32_t* quad_counts;  ///< by seat; in a tile, all have as many as there are rows
  BrickView bricks;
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
  double* block_sums;   ///< where this launch's first block puts its first sum
  uint32_t sum_stride;  ///< from one of a block's sums to the next

  uint32_t place_in_queue;  ///< a measurement has that of the step which follows it, or 0
  bool on_border;           ///< which blocks this launch is for

  uint32_t* strays;
  uint32_t most_strays;

  const Triple<Real>* force_buffer;
  NeighborhoodTable<Real> neighborhoods;
  Frame<Real> next;

  // For a measurement:
  Readout readout;
  int32_t first_part, loaded_wall;
  bool synchronizes;  ///< instead
};

/// The blocks of a motion pass: those for particles, then those for small clusters, then those for large
/// ones.
struct MotionBlocks {
  constexpr MotionBlocks(uint32_t particle_count, const ClusterView& clusters)
      : first_small(Shape().blocks(particle_count)),
        first_large(first_small + Shape().blocks(clusters.small_count)),
        end(first_large + Shape().blocks((clusters.count - clusters.small_count) * warp_size)) {}

  uint32_t first_small, first_large, end;
};

/// One slot of the device's dispatch table.
template <class Real> struct TermArguments {
  const void* function;
  uint64_t noise_key;  ///< of its first cell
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
