#pragma once

#include <optional>

#include "cuda/cuda_backend.hpp"
#include "cuda/kernels/tiling.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// Empty if the run is better off without bricks.
std::optional<Tiling> tiling_for(const Geometry& geometry, std::uint32_t brick_size, const Gpu& gpu);

/// The bricks of the sorted particles, and the search of those that have a tile. Kernels are launched with
/// about as much room as the last lists needed. No result depends on that.
class Tiles {
 public:
  Tiles(const Gpu& gpu, const Stream& stream);

  void set_geometry(const Tiling& tiling, const Geometry& geometry);

  /// Makes room for what lists have needed. If they `fitted`, it may also give some up.
  void follow(const ListRoom& needed, bool fitted);

  /// Takes up the room that follow() has chosen. New lists must follow.
  void make_room();

  /// As NeighborList::build(), but it leaves the bricks that have no tile.
  void build(const ListView& list, std::uint64_t pool_rows, const ReferencePosition* references,
             const std::uint32_t* bin_starts, Control* control) const;

  [[nodiscard]] BrickView view() const;
  [[nodiscard]] std::uint32_t seats() const { return room_.bricks * tiling_.most_size; }
  [[nodiscard]] bool may_lack_tiles() const { return room_.untiled > 0; }
  /// For a pass.
  [[nodiscard]] Launch launch() const;

 private:
  const Stream& stream_;
  Tiling tiling_{};
  Grids grids_{};
  bool is_tilted_ = false;
  std::uint32_t particle_count_ = 0;
  ListRoom room_, next_room_;
  DeviceArray<Brick> bricks_;
  DeviceArray<std::byte> cuts_;
  DeviceArray<std::uint32_t> members_, octets_;
};

}  // namespace forcelink::cuda
