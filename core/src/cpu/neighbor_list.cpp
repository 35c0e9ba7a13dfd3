#include "cpu/neighbor_list.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

#include "cpu/x86.hpp"
#include "system/box.hpp"

namespace forcelink::cpu {
namespace {

constexpr std::array<std::uint32_t, lanes> lane_bits = [] {
  std::array<std::uint32_t, lanes> bits{};
  for (int lane = 0; lane < lanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

}  // namespace

void NeighborList::set_geometry(std::shared_ptr<const Geometry> geometry,
                                std::shared_ptr<const GroupTable> groups, std::size_t particle_count) {
  geometry_ = std::move(geometry);
  groups_ = std::move(groups);
  grids_ = geometry_->grids(geometry_->grid_table.data());
  bin_starts_.resize(geometry_->bin_count() + 1);
  indices_.assign(groups_->empty() ? 0 : particle_count, absent);
  binned_ordinals_.clear();
  classes_.clear();  // a search reads some past the last, which must not be of classes that are gone
}

template <class Real>
void NeighborList::sort(const Particles<Real>& from, const Particles<Real>& to, bool references_kept) {
  const std::size_t count = census_.count;
  const auto for_each_particle = [&](const auto& work) {
    team_.for_each(block_count(count), [&](std::size_t block, int /*thread*/) {
      for (std::size_t i = block * lanes; i < std::min((block + 1) * lanes, count); ++i)
        work(std::uint32_t(i));
    });
  };
  const auto move = [&](std::uint32_t i, std::uint32_t place) {
    to.take(place, from, i, references_kept);
    if (!indices_.empty()) indices_[from.labels.ordinals[i]] = place;
  };
  if (from.is_distributed && !indices_.empty()) {
    for (const std::uint32_t ordinal : binned_ordinals_)
      indices_[ordinal] = absent;  // those of the last sort
  }
  if (!geometry_->has_grid) {
    for (std::uint32_t i = 0; i < count; ++i) move(i, from.labels.ordinals[i]);
    return;
  }
  for (auto* const array : {&x_, &y_, &z_, &classes_}) array->resize(census_.visible() + lanes);
  bins_.resize(count);
  binned_ordinals_.resize(census_.visible());
  for_each_particle([&](std::uint32_t i) {
    bins_[i] = grids_.bin_of(from.next_reference(i, references_kept), i, census_);
  });

  // A counting sort, which fills each bin from its end and so leaves the bin's start behind.
  std::ranges::fill(bin_starts_, 0);
  for (const std::uint32_t bin : bins_) {
    if (bin != absent) ++bin_starts_[bin];
  }
  std::partial_sum(bin_starts_.begin(), bin_starts_.end(), bin_starts_.begin());
  for (std::uint32_t i = 0; i < count; ++i) {
    if (bins_[i] != absent) binned_ordinals_[--bin_starts_[bins_[i]]] = from.labels.ordinals[i];
  }

  for_each_particle([&](std::uint32_t i) {
    if (bins_[i] == absent) return;
    const std::uint32_t place = bins_[i] =
        place_in_order(binned_ordinals_.data(), &bin_starts_[bins_[i]], from.labels.ordinals[i]);
    move(i, place);
    const ReferencePosition at = to.labels.references[place];
    x_[place] = at.x;
    y_[place] = at.y;
    z_[place] = at.z;
    classes_[place] = at.particle_class;
  });
}

bool NeighborList::lacks_partners(const std::uint32_t* ordinals) const {
  bool lacks = false;
  for (const GroupList& table : groups_->lists) {
    for (std::uint32_t i = 0; table.traits.acts && !table.empty() && i < census_.owned; ++i)
      table.for_each_partner(ordinals[i],
                             [&](std::uint32_t ordinal) { lacks |= indices_[ordinal] == absent; });
  }
  return lacks;
}

/// Tests a run of candidates, one at a time, against all lanes at once. Only some of those count.
template <bool tilted, bool one_range>
void NeighborList::test_run(const Block& block, int first_lane, int end_lane, std::uint32_t begin,
                            std::uint32_t end, Scratch& scratch) const {
  const Matrix<float> to_range = grids_.reference_to_range;  // a copy can stay in registers
  Limits* const limits = scratch.limits.data();
  for (std::uint32_t j = begin; !one_range && j < end; ++j) {
    Limits& of_class = limits[classes_[j]];
    if (of_class.block == block.particle[0]) continue;
    of_class.block = block.particle[0];
    for (int lane = 0; lane < lanes; ++lane)
      of_class.ranges_squared[lane] = grids_.ranges_squared(block.reference(lane))[classes_[j]];
  }
  for (std::uint32_t first = begin; first < end; first += 64) {
    alignas(64) std::uint32_t halves[2][lanes];
    for (std::uint32_t half = 0; half < 2; ++half) {
      alignas(64) std::array<std::uint32_t, lanes> bits{};
      const std::uint32_t low = first + 32 * half;
      for (std::uint32_t j = std::min(low + 32, end); j > low; --j) {
        const ReferencePosition other = reference(j - 1);
        const auto squared = [&](int lane) {
          return distance_squared<tilted>(to_range, block.reference(lane), other);
        };
        const auto note = [&](const auto& is_near) {
          FORCELINK_VECTOR_LOOP
          for (int lane = 0; lane < lanes; ++lane) bits[lane] = 2 * bits[lane] + (is_near(lane) ? 1 : 0);
        };
        if constexpr (one_range) {
          note([&](int lane) { return squared(lane) < 1; });
        } else {  // g++ would not vectorise this as one loop
          alignas(64) std::array<float, lanes> squares;
          FORCELINK_VECTOR_LOOP
          for (int lane = 0; lane < lanes; ++lane) squares[lane] = squared(lane);
          note([&](int lane) { return squares[lane] < limits[other.particle_class].ranges_squared[lane]; });
        }
      }
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane)
        halves[half][lane] = (int{lane >= first_lane} & int{lane < end_lane}) != 0 ? bits[lane] : 0;
    }
    Hits& found = scratch.hits.emplace_back(first, std::min(end - first, 64U));
    FORCELINK_VECTOR_LOOP
    for (int lane = 0; lane < lanes; ++lane)
      found.words[lane] = std::uint64_t{halves[1][lane]} << 32 | halves[0][lane];
  }
}

/// Lanes that lie close together in one pencil of a level share one search of it.
template <bool tilted, bool one_range>
void NeighborList::find_hits(const Block& block, Scratch& scratch) const {
  for (std::uint32_t level = 0; level < grids_.level_count; ++level) {
    const Grid& grid = grids_.levels[level];
    const auto pencil_of = [&](int lane) {
      return (grid.bin_of(block.reference(lane)) - grid.first_bin) / grid.bins.x;
    };
    for (int first = 0, end = 0; first < lanes; first = end) {
      const std::uint32_t pencil = pencil_of(first);
      std::int64_t low = 0;  // along x, from the first
      std::int64_t high = 0;
      float range = 0;
      bool meets_ghosts = false;
      for (end = first; end < lanes && pencil_of(end) == pencil; ++end) {
        const ReferencePosition at = block.reference(end);
        const std::int64_t x = std::int32_t((at.x - block.x[first]) << grid.fold.x);
        const float own_range = one_range ? 1 : grids_.row(at)[1 + level];
        if (float(std::max(low - x, x - high)) > 2 * own_range * grid.range_along_x) break;
        low = std::min(low, x);
        high = std::max(high, x);
        range = std::max(range, own_range);
        meets_ghosts |= !census_.interior.contains(at);
      }
      ReferencePosition middle = block.reference(first);
      middle.x += std::uint32_t((low + high) / 2 >> grid.fold.x);
      const std::int64_t along = (high - low) / 2 + (std::int64_t{2} << grid.fold.x);
      for (std::uint32_t ghosts = 0; ghosts <= (meets_ghosts ? 1U : 0U); ++ghosts) {
        grid.for_each_run_along(middle, along, range,
                                bin_starts_.data() + std::size_t{ghosts} * grids_.bin_count(),
                                [&](std::uint32_t from, std::uint32_t to) {
                                  test_run<tilted, one_range>(block, first, end, from, to, scratch);
                                });
      }
    }
  }
}

/// Each lane's hits are written eight at a time, whether they are there or not, which needs no branch. Then
/// those columns are turned into rows.
inline void NeighborList::write_rows(const Block& block, Scratch& scratch,
                                     std::vector<std::uint32_t>& rows) const {
  std::array<std::size_t, lanes> counts{};
  for (const Hits& found : scratch.hits) {
    for (int lane = 0; lane < lanes; ++lane) counts[lane] += std::popcount(found.words[lane]);
  }
  const std::size_t longest = std::ranges::max(counts), stride = longest + 8;
  scratch.columns.resize(std::max(scratch.columns.size(), stride * lanes));
  std::uint32_t* const columns = scratch.columns.data();
  for (int lane = 0; lane < lanes; ++lane) {
    std::uint32_t* out = columns + lane * stride;
    for (const Hits& found : scratch.hits) {
      std::uint64_t word = found.words[lane];
      for (std::uint32_t first = found.first, end = first + found.count; first < end;
           first += 8, word >>= 8) {
        const std::array<std::uint32_t, 8>& places = places_of_ones[word & 0xff];
        FORCELINK_VECTOR_LOOP
        for (int k = 0; k < 8; ++k) out[k] = first + places[k];
        out += std::popcount(word & 0xff);
      }
    }
    std::fill(out, columns + lane * stride + longest, block.particle[lane]);
  }
  // A vector would double, and in a long run nearly every block outgrows its first list.
  if (longest * lanes > rows.capacity()) rows.reserve((longest + longest / 16) * lanes);
  rows.resize(longest * lanes);
  std::size_t row = 0;
#ifdef __x86_64__
  for (; team_.instruction_set != FORCELINK_CPU_BASELINE && row + 8 <= longest; row += 8)
    avx2::transpose(columns + row, stride, &rows[row * lanes]);
#endif
  for (; row < longest; ++row) {
    for (int lane = 0; lane < lanes; ++lane) rows[row * lanes + lane] = columns[lane * stride + row];
  }
}

template <bool tilted, bool one_range> void NeighborList::list_blocks(const std::uint32_t* ordinals) {
  const GroupList& exclusions = (*groups_)[GroupKind::excluded_pair];
  for (Scratch& scratch : scratch_) scratch.limits.assign(one_range ? 0 : grids_.class_count, {});
  team_.for_each(blocks_.size(), [&](std::size_t index, int thread) {
    Block block;
    for (int lane = 0; lane < lanes; ++lane) {
      const auto i = block.particle[lane] =
          std::uint32_t(std::min<std::size_t>(index * lanes + lane, census_.owned - 1));
      block.x[lane] = x_[i];
      block.y[lane] = y_[i];
      block.z[lane] = z_[i];
      block.particle_class[lane] = classes_[i];
    }
    std::vector<Hits>& hits = scratch_[thread].hits;
    hits.clear();
    find_hits<tilted, one_range>(block, scratch_[thread]);

    for (Hits& found : hits) {
      if (found.first > block.particle.back() || found.first + 64 <= block.particle.front()) continue;
      for (int lane = 0; lane < lanes; ++lane) found.leave_out(lane, block.particle[lane]);
    }
    for (int lane = 0; !exclusions.empty() && lane < lanes; ++lane) {
      for (const std::uint32_t ordinal : exclusions.of(ordinals[block.particle[lane]])) {
        for (Hits& found : hits) found.leave_out(lane, indices_[ordinal]);
      }
    }
    write_rows(block, scratch_[thread], blocks_[index]);
  });
}

template <bool tilted, bool one_range, class Real>
bool NeighborList::misses_pair(std::uint32_t i, const Frame<Real>& next) const {
  const Stray stray{next.reference(i), reference(i)};
  const Matrix<float> to_range = grids_.reference_to_range;  // copies can stay in registers
  const ListMargins margins = geometry_->margins;
  const float* ranges_squared = one_range ? nullptr : grids_.ranges_squared(stray.now);
  const auto limit = [&](std::size_t j) { return one_range ? 1 : ranges_squared[int(classes_[j])]; };
  bool misses = false;
  stray.for_each_run<one_range>(
      grids_, margins, bin_starts_.data(), {}, [&](std::uint32_t begin, std::uint32_t end) {
        for (std::size_t first = begin; first < end; first += lanes) {
          std::uint32_t suspects = 0;
          FORCELINK_VECTOR_LOOP
          for (int lane = 0; lane < lanes; ++lane) {
            const std::size_t j = first + lane;
            suspects |=
                stray.suspects<tilted>(reference(j), limit(j), to_range, margins) ? lane_bits[lane] : 0;
          }
          for (suspects = candidates_only(suspects, std::uint32_t(first), end, i); suspects != 0;
               suspects &= suspects - 1) {
            const auto j = std::uint32_t(first + std::countr_zero(suspects));
            misses |= stray.meets(next.reference(j), limit(j), to_range, margins);
          }
        }
      });
  return misses;
}

template <class Real>
bool NeighborList::miss_a_pair(std::span<const std::uint32_t> strays, const Frame<Real>& next) const {
  const bool is_simple = geometry_->grid_table.empty() && !is_tilted(geometry_->box);
  std::atomic<bool> misses = false;
  team_.for_each(strays.size(), [&](std::size_t k, int /*thread*/) {
    if (misses.load(std::memory_order_relaxed)) return;
    if (is_simple                       ? misses_pair<false, true>(strays[k], next)
        : geometry_->grid_table.empty() ? misses_pair<true, true>(strays[k], next)
                                        : misses_pair<true, false>(strays[k], next))
      misses.store(true, std::memory_order_relaxed);
  });
  return misses;
}

template bool NeighborList::miss_a_pair(std::span<const std::uint32_t>, const Frame<float>&) const;
template bool NeighborList::miss_a_pair(std::span<const std::uint32_t>, const Frame<double>&) const;

template <class Real>
void NeighborList::rebuild(const Particles<Real>& from, const Particles<Real>& to, const Census& census,
                           bool references_kept) {
  census_ = census;
  blocks_.resize(block_count(census.owned));
  sort(from, to, references_kept);
  if (!geometry_->has_pairs) {
    for (std::vector<std::uint32_t>& rows : blocks_) rows = {};
    return;
  }
  const bool one_range = geometry_->grid_table.empty();
  const std::uint32_t* ordinals = to.labels.ordinals;
  if (is_tilted(geometry_->box)) {
    one_range ? list_blocks<true, true>(ordinals) : list_blocks<true, false>(ordinals);
  } else {
    one_range ? list_blocks<false, true>(ordinals) : list_blocks<false, false>(ordinals);
  }
}

template void NeighborList::rebuild(const Particles<float>&, const Particles<float>&, const Census&, bool);
template void NeighborList::rebuild(const Particles<double>&, const Particles<double>&, const Census&, bool);

}  // namespace forcelink::cpu
