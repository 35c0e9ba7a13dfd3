#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cpu/batch.hpp"
#include "cpu/thread_team.hpp"
#include "plan/geometry.hpp"

namespace forcelink::cpu {

inline std::size_t block_count(std::size_t particle_count) { return (particle_count + lanes - 1) / lanes; }

/// Every neighbour of every particle, so each pair is there twice and no thread adds to another's force.
class NeighborList {
 public:
  explicit NeighborList(const ThreadTeam& team) : team_(team), scratch_(team.threads) {}

  /// A rebuild must follow. `particle_count` is that of all ranks.
  void set_geometry(std::shared_ptr<const Geometry> geometry, std::shared_ptr<const GroupTable> groups,
                    std::size_t particle_count);

  /// Copies `from` into `to` in order of bin and then of id, and lists the neighbours of `to`. With no grid,
  /// all are in one bin.
  template <class Real>
  void rebuild(const Particles<Real>& from, const Particles<Real>& to, const Census& census,
               bool references_kept);

  /// Whether the lists lack a pair in the `next` frame, where only these particles have passed half the skin.
  template <class Real>
  [[nodiscard]] bool miss_a_pair(std::span<const std::uint32_t> strays, const Frame<Real>& next) const;

  /// Where the last rebuild has put each particle, if there is a grid.
  [[nodiscard]] const std::uint32_t* places() const { return bins_.data(); }

  /// Whether one of this rank's own is bonded to a particle that is not here.
  [[nodiscard]] bool lacks_partners(const std::uint32_t* ordinals) const;

  /// Row k holds the k-th neighbour of each particle of a block. A particle pads its column with its own
  /// index.
  [[nodiscard]] std::span<const std::uint32_t> rows(std::size_t block) const { return blocks_[block]; }

  /// Where each ordinal is, or `absent`; null if the plan has no groups.
  [[nodiscard]] const std::uint32_t* indices() const { return indices_.data(); }

 private:
  /// Bit k of a lane's word stands for particle first + k.
  struct alignas(64) Hits {
    /// Leaves the words unset, since g++ would clear them with a string instruction, which is slow to start.
    Hits(std::uint32_t from, std::uint32_t how_many) : first(from), count(how_many) {}

    std::array<std::uint64_t, lanes> words;
    std::uint32_t first, count;

    /// Particle j need not be among these.
    void leave_out(int lane, std::uint32_t j) {
      words[lane] &= ~(std::uint64_t{j - first < 64 ? 1U : 0U} << (j - first) % 64);
    }
  };

  /// A block's particles, by lane.
  struct Block {
    alignas(64) std::array<std::uint32_t, lanes> particle, x, y, z, particle_class;

    [[nodiscard]] ReferencePosition reference(int lane) const {
      return {x[lane], y[lane], z[lane], particle_class[lane]};
    }
  };

  /// Between each lane of a block and one class. The block is known by its first particle.
  struct alignas(64) Limits {
    std::array<float, lanes> ranges_squared{};
    std::uint32_t block = absent;
  };

  /// One thread's.
  struct alignas(64) Scratch {
    std::vector<Hits> hits;
    std::vector<Limits> limits;  ///< by class
    std::vector<std::uint32_t> columns;
  };

  [[nodiscard]] ReferencePosition reference(std::size_t i) const {
    return {x_[i], y_[i], z_[i], classes_[i]};
  }

  template <class Real>
  void sort(const Particles<Real>& from, const Particles<Real>& to, bool references_kept);
  template <bool tilted, bool one_range> void list_blocks(const std::uint32_t* ordinals);
  template <bool tilted, bool one_range> void find_hits(const Block& block, Scratch& scratch) const;
  template <bool tilted, bool one_range>
  void test_run(const Block& block, int first_lane, int end_lane, std::uint32_t begin, std::uint32_t end,
                Scratch& scratch) const;
  void write_rows(const Block& block, Scratch& scratch, std::vector<std::uint32_t>& rows) const;
  template <bool tilted, bool one_range, class Real>
  bool misses_pair(std::uint32_t i, const Frame<Real>& next) const;

  std::shared_ptr<const Geometry> geometry_;
  std::shared_ptr<const GroupTable> groups_;
  Census census_{};
  Grids grids_{};
  ThreadTeam team_;
  std::vector<std::uint32_t> x_, y_, z_,
      classes_;  ///< of the reference positions, with a vector's worth to spare
  std::vector<std::uint32_t> bins_, bin_starts_, binned_ordinals_, indices_;
  std::vector<std::vector<std::uint32_t>> blocks_;
  std::vector<Scratch> scratch_;
};

}  // namespace forcelink::cpu
