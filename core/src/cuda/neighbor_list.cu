#include "cuda/neighbor_list.hpp"

#include "cuda/kernels/search.cuh"
#include "cuda/kernels/sort.cuh"
#include "cuda/kernels/strays.cuh"
#include "storage/particle_arrays.hpp"
#include "system/box.hpp"

namespace forcelink::cuda {
namespace {

template <class Threads, bool tilted, bool has_ghosts> auto search_kernel(bool one_range, bool excludes) {
  if (excludes)
    return one_range ? list_neighbors<Threads, tilted, true, true, has_ghosts>
                     : list_neighbors<Threads, tilted, false, true, has_ghosts>;
  return one_range ? list_neighbors<Threads, tilted, true, false, has_ghosts>
                   : list_neighbors<Threads, tilted, false, false, has_ghosts>;
}

template <class Threads, bool has_ghosts = false>
void queue_search(const Search& search, std::uint32_t seats, const Geometry& geometry, const Stream& stream) {
  constexpr Shape shape{Threads::particles, Threads::shares};
  const bool one_range = geometry.grid_table.empty();
  const bool excludes = search.list.groups[int(GroupKind::excluded_pair)].words != nullptr;
  const auto kernel = is_tilted(geometry.box)
                          ? search_kernel<Threads, true, has_ghosts>(one_range, excludes)
                          : search_kernel<Threads, false, has_ghosts>(one_range, excludes);
  stream.launch(kernel, {shape.blocks(seats), shape.threads()}, search);
}

static_assert(tests_at_once <= HostParticles<float>::spare_references);

}  // namespace

void NeighborList::set_geometry(std::shared_ptr<const Geometry> geometry,
                                std::shared_ptr<const GroupTable> groups, std::size_t particle_count,
                                std::uint32_t search_shares, Shape passes,
                                const std::optional<Tiling>& tiling) {
  geometry_ = std::move(geometry);
  search_shares_ = search_shares;
  passes_ = passes;
  if (tiling && !tiles_) tiles_.emplace(gpu_, stream_);
  if (tiling) tiles_->set_geometry(*tiling, *geometry_);
  strays_.resize(geometry_->most_strays());

  // A search reads the classes of some particles past the last, which may be classes that are gone.
  const std::vector<float>& table = geometry_->grid_table;
  grid_table_.resize(table.empty() ? 0 : table.size() + max_classes);
  stream_.copy(grid_table_.data(), table.data(), table.size() * sizeof(float), cudaMemcpyHostToDevice);
  grids_ = geometry_->grids(grid_table_.data());
  bin_starts_.resize(geometry_->bin_count() + 1);
  bin_sizes_.resize(bin_starts_.size());
  stream_.fill_bytes(bin_sizes_, 0);
  indices_.resize(groups->empty() ? 0 : particle_count);

  for (int kind = 0; kind < group_kinds && groups != table_; ++kind) {
    const GroupList& list = groups->lists[kind];
    Groups& own = groups_[kind];
    own.starts.resize(list.empty() ? 0 : list.starts.size());
    own.words.resize(list.words.size());
    own.placed_words.resize(list.words.size());
    stream_.upload(own.starts, list.starts.data());
    stream_.upload(own.words, list.words.data());
  }
  table_ = std::move(groups);
  stream_.wait();
}

/// Makes room for this many particles, with any ghosts.
void NeighborList::fit(std::size_t count) {
  bins_.resize(geometry_->has_grid ? count : 0);
  binned_ordinals_.resize(bins_.size());
  borders_.resize(passes_.has_ghosts ? passes_.blocks(static_cast<std::uint32_t>(count)) : 0);
  for (Groups& own : groups_) own.spans.resize(own.words.size() > 0 ? count : 0);
}

template <class Real>
void NeighborList::sort(const Particles<Real>& from, const Particles<Real>& to, const Census& census,
                        bool references_kept, Control* control) {
  census_ = census;
  fit(census.count);
  const std::uint32_t blocks = std::max(Shape().blocks(census.count), 1U);
  if (geometry_->has_grid) {
    stream_.launch(count_bins<Real>, {blocks, block_size}, from, census, references_kept, grids_,
                   bins_.data(), bin_sizes_.data());
    scan_.find(bin_sizes_.data(), bin_starts_.data(), bin_sizes_.size());
    stream_.launch(fill_bins, {blocks, block_size}, from.labels.ordinals, census.count, bins_.data(),
                   bin_starts_.data(), bin_sizes_.data(), binned_ordinals_.data());
  }
  if (passes_.has_ghosts) stream_.fill_bytes(indices_, 0xff);  // absent
  stream_.launch(move_particles<Real>, {blocks, block_size}, from, to, census.count, references_kept,
                 bins_.data(), bin_starts_.data(), binned_ordinals_.data(), indices_.data(), control);

  const std::uint32_t own_blocks = Shape().blocks(census.owned);
  const auto kernels = []<int... kind>(std::integer_sequence<int, kind...>) {
    return std::array{place_groups<GroupKind(kind)>...};
  }
  (std::make_integer_sequence<int, group_kinds>());
  for (int kind = 0; kind < group_kinds; ++kind) {
    if (groups_[kind].words.size() == 0) continue;
    stream_.launch(kernels[kind], {own_blocks, block_size}, groups_[kind].starts.data(),
                   groups_[kind].words.data(), to.labels.ordinals, indices_.data(), census.owned,
                   view().groups[kind], control->groups_placed + kind);
  }
  if (!passes_.has_ghosts) return;
  *lacks_partners_ = 0;
  stream_.fill_bytes(borders_, 0);
  stream_.launch(mark_borders, {own_blocks, block_size}, view(), to.labels.references, census,
                 passes_.particles, lacks_partners_.get());
}

template void NeighborList::sort(const Particles<float>&, const Particles<float>&, const Census&, bool,
                                 Control*);
template void NeighborList::sort(const Particles<double>&, const Particles<double>&, const Census&, bool,
                                 Control*);

void NeighborList::build(const ReferencePosition* references, Control* control) {
  if (!geometry_->has_pairs) return;
  if (passes_.has_bricks) tiles_->make_room();
  const std::uint32_t seats = passes_.has_bricks ? tiles_->seats() : census_.owned;
  rows_.resize(seats / warp_size + 1);
  quad_counts_.resize(seats);
  pool_.resize(rows_wanted_ * warp_size);
  const std::uint64_t pool_rows = pool_.capacity() / warp_size;
  if (passes_.has_bricks) {
    tiles_->build(view(), pool_rows, references, bin_starts_.data(), control);
    if (!tiles_->may_lack_tiles()) return;
  }

  const Search search{view(),        references, pool_rows,          control,
                      census_.owned, grids_,     bin_starts_.data(), census_.interior};
  if (passes_.has_ghosts)
    return queue_search<Sharing<block_size, 1>, true>(search, seats, *geometry_, stream_);
  if (search_shares_ == 9 && !passes_.has_bricks)
    return queue_search<Sharing<warp_size, 9>>(search, seats, *geometry_, stream_);
  if (search_shares_ == 3 && !passes_.has_bricks)
    return queue_search<Sharing<warp_size, 3>>(search, seats, *geometry_, stream_);
  queue_search<Sharing<block_size, 1>>(search, seats, *geometry_, stream_);
}

void NeighborList::follow(const Control& control) {
  const ListRoom& needed = control.needed;
  if (control.lists_overflowed()) rows_wanted_ = std::max(rows_wanted_, needed.rows + needed.rows / 16 + 64);
  if (passes_.has_bricks && needed.bricks > 0) tiles_->follow(needed, !control.lists_overflowed());
}

template <class Real>
void NeighborList::search_around_strays(const Frame<Real>& next, const ReferencePosition* references,
                                        Control* control, std::uint32_t place_in_queue) const {
  const bool one_range = geometry_->grid_table.empty();
  const auto kernel = !one_range                  ? cuda::search_around_strays<Real, true, false>
                      : is_tilted(geometry_->box) ? cuda::search_around_strays<Real, true, true>
                                                  : cuda::search_around_strays<Real, false, true>;
  stream_.launch(kernel, {unsigned(4 * gpu_.multiprocessors), 2 * block_size},
                 StraySearch<Real>{strays_.data(), next, references, bin_starts_.data(), control,
                                   place_in_queue, grids_, geometry_->margins});
}

template void NeighborList::search_around_strays(const Frame<float>&, const ReferencePosition*, Control*,
                                                 std::uint32_t) const;
template void NeighborList::search_around_strays(const Frame<double>&, const ReferencePosition*, Control*,
                                                 std::uint32_t) const;

Launch NeighborList::launch(std::uint32_t count) const {
  return passes_.has_bricks ? tiles_->launch() : Launch{passes_.blocks(count), passes_.threads()};
}

ListView NeighborList::view() const {
  ListView view{
      pool_.data(), rows_.data(),   quad_counts_.data(), passes_.has_bricks ? tiles_->view() : BrickView{},
      {},           borders_.data()};
  for (int kind = 0; kind < group_kinds; ++kind)
    view.groups[kind] = {groups_[kind].spans.data(), groups_[kind].placed_words.data()};
  return view;
}

}  // namespace forcelink::cuda
