#include "cuda/tiles.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/kernels/tile_search.cuh"
#include "system/box.hpp"

namespace forcelink::cuda {
namespace {

/// A tile of 112 KB leaves room for two on an H100's multiprocessor.
constexpr std::uint32_t largest_tile = 896;

/// With fewer at the box's mean density, copying a tile and searching it costs more than it saves. That takes
/// in a droplet, whose bricks at the surface are too loose for tiles.
constexpr double least_neighbors = 30;

/// A tile lists every pair within the longest range. The share of those that the exact ranges would list.
double share_in_range(const Geometry& geometry) {
  const std::vector<std::size_t>& sizes = geometry.wanted.class_sizes;
  double share = 0;
  for (std::size_t cell = 0; cell < geometry.wanted.cutoffs.size(); ++cell) {
    const double cutoff = geometry.wanted.cutoffs[cell];
    const double pairs = double(sizes[cell / sizes.size()]) * double(sizes[cell % sizes.size()]);
    if (cutoff > 0) share += pairs * std::pow((cutoff + geometry.skin) / geometry.range, 3);
  }
  return share / (geometry.particle_count * geometry.particle_count);
}

std::uint32_t whole_words(std::uint32_t candidates) {
  return (candidates + candidates_per_word - 1) / candidates_per_word * candidates_per_word;
}

}  // namespace

std::optional<Tiling> tiling_for(const Geometry& geometry, std::uint32_t brick_size, const Gpu& gpu) {
  const auto classes = static_cast<std::uint32_t>(geometry.wanted.class_sizes.size());
  // A slot holds an index and a class in 32 bits, and seats are counted in as many.
  const bool has_labels = geometry.particle_count < std::ldexp(1, 32 - std::max(int(bits_for(classes)), 3));
  if (brick_size == 0 || !geometry.has_pairs || !geometry.wanted.suits_tiles || geometry.has_images() ||
      !has_labels || geometry.box.dimensions != 3 || geometry.grids(nullptr).level_count > 1 ||
      share_in_range(geometry) < 0.6 || ball_volume(geometry.range / geometry.spacing, 3) < least_neighbors)
    return {};

  // A separation is then off by less than 1.1 quanta along each axis, and 1e-6 of the cutoff in all.
  const double quantum = std::ldexp(1, std::ilogb(std::ranges::max(geometry.wanted.cutoffs)) - 21);
  const Vector width = widths(geometry.cell);
  double skew = 0;  // the most that a coordinate can be, one unit from the centre towards each face
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double sum = 0;
    for (std::size_t edge = 0; edge < 3; ++edge)
      sum += std::abs(geometry.cell.edges[edge][axis]) / width[edge];
    skew = std::max(skew, sum);
  }
  const double exact = 0x1p24 * quantum / (skew * (geometry.wanted.moves_box ? geometry.most_stretch : 1));
  std::uint32_t own[3], all[3];
  for (std::uint32_t k = 0; k < 3; ++k) {
    const double half_period = std::ldexp(width[k], -1 - component(geometry.zoom, k));
    const double reach = 0.999 * std::min(exact, half_period) - geometry.skin;
    if (reach < 2.1 * geometry.range) return {};
    all[k] = static_cast<std::uint32_t>(0x1p32 * reach / width[k]);
    own[k] = static_cast<std::uint32_t>(0x1p32 * (reach - geometry.range) / width[k]);
  }

  const auto memory = static_cast<std::uint32_t>(gpu.shared_memory);
  const std::uint32_t octets = std::min(largest_tile, memory / 3 / search_bytes_per_octet);
  std::uint32_t candidates = candidates_per_word;
  while (candidates < most_layers * candidates_per_word &&
         search_bytes(octets, candidates + candidates_per_word) <= memory)
    candidates += candidates_per_word;
  // A warp's candidates are in nine pencils, within a range of its particles. If they are too many, no brick
  // gets a tile.
  const Grid grid = geometry.grids(nullptr).levels[0];
  const double per_range = std::pow(geometry.range / geometry.spacing, 3) * grid.pencil_y * grid.pencil_z;
  if (9 * (2 * per_range + warp_size + 2 * octet_size) / octet_size > 0.95 * candidates) return {};
  return Tiling{.most_size = brick_size,
                .most_octets = octets,
                .most_candidates = candidates,
                .quantum = float(quantum),
                .own_reach = {own[0], own[1], own[2]},
                .tile_reach = {all[0], all[1], all[2]}};
}

Tiles::Tiles(const Gpu& gpu, const Stream& stream) : stream_(stream) {
  for (const auto kernel : {search_tiles<false>, search_tiles<true>})
    allow_shared_memory(reinterpret_cast<const void*>(kernel), gpu.shared_memory);
}

void Tiles::set_geometry(const Tiling& tiling, const Geometry& geometry) {
  tiling_ = tiling;
  grids_ = geometry.grids(nullptr);
  is_tilted_ = is_tilted(geometry.box);
  particle_count_ = static_cast<std::uint32_t>(geometry.particle_count);
  follow({.bricks = particle_count_ / tiling.most_size, .candidates = 1}, /*fitted=*/false);
}

void Tiles::follow(const ListRoom& needed, bool fitted) {
  // Lists that do not fit are built twice, while room to spare only lets fewer blocks run at once.
  const auto follow_one = [&](std::uint32_t& room, std::uint32_t need, std::uint32_t spare) {
    const std::uint32_t wanted = need + need / 64 + spare;
    room = need + spare / 2 > room ? wanted : fitted && room > wanted ? room - (room - wanted + 3) / 4 : room;
  };
  follow_one(next_room_.bricks, needed.bricks, 8);
  follow_one(next_room_.octets, needed.octets, 4);
  follow_one(next_room_.candidates, needed.candidates, 2);
  constexpr std::uint32_t waits_to_forget = 64;
  next_room_.untiled = needed.untiled != 0
                           ? waits_to_forget
                           : std::max(next_room_.untiled, fitted ? 1U : 0U) - (fitted ? 1 : 0);
}

void Tiles::make_room() {
  room_ = {.bricks = next_room_.bricks,
           .octets = std::min(next_room_.octets, tiling_.most_octets),
           .candidates = std::min(whole_words(next_room_.candidates), tiling_.most_candidates),
           .untiled = next_room_.untiled};
  bricks_.resize(room_.bricks);
  cuts_.resize(room_.bricks * sizeof(Cut));
  members_.resize(seats());
  octets_.resize(room_.bricks * view().octet_stride());
}

void Tiles::build(const ListView& list, std::uint64_t pool_rows, const ReferencePosition* references,
                  const std::uint32_t* bin_starts, Control* control) const {
  ListRoom room = room_;
  room.rows = pool_rows;
  const Bricklaying work{view(),
                         reinterpret_cast<Cut*>(cuts_.data()),
                         references,
                         bin_starts,
                         control,
                         particle_count_,
                         grids_.levels[0],
                         tiling_,
                         room};
  stream_.launch(cut_columns, {1, column_threads}, work);
  stream_.launch(lay_bricks, {room.bricks, block_size}, work);
  stream_.launch(
      is_tilted_ ? search_tiles<true> : search_tiles<false>,
      {room.bricks, brick_threads, search_bytes(room.octets, room.candidates)},
      TileSearch{list, references, control, particle_count_, grids_.reference_to_range, tiling_, room});
}

BrickView Tiles::view() const {
  return {bricks_.data(),    members_.data(),     octets_.data(),
          tiling_.most_size, tiling_.most_octets, tiling_.quantum};
}

Launch Tiles::launch() const {
  return {room_.bricks, brick_threads, room_.octets * octet_size * std::uint32_t{sizeof(float4)}};
}

}  // namespace forcelink::cuda
