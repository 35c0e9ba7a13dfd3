#include "cpu/neighbor_list.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "cpu/avx512.hpp"
#include "system/box.hpp"

namespace forcelink::cpu {
namespace {

constexpr std::array<std::uint32_t, lanes> lane_bits = [] {
  std::array<std::uint32_t, lanes> bits{};
  for (int lane = 0; lane < lanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

/// As avx512::append_near().
std::uint32_t* append_near(std::uint32_t* out, const float* beyond, std::uint32_t first, std::uint32_t end,
                           std::uint32_t itself) {
  std::uint32_t in_range = 0;
  FORCELINK_VECTOR_LOOP
  for (int lane = 0; lane < lanes; ++lane) in_range |= beyond[lane] < 0 ? lane_bits[lane] : 0;
  for (in_range = candidates_only(in_range, first, end, itself); in_range != 0; in_range &= in_range - 1)
    *out++ = first + std::countr_zero(in_range);
  return out;
}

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

/// Cuts the runs of candidates into pieces of one vector each, and returns how many there are. One loop over
/// all of them mispredicts far fewer branches than a loop for each run.
template <bool one_range>
std::size_t NeighborList::find_pieces(const ReferencePosition& at, std::vector<Piece>& pieces) const {
  constexpr std::uint32_t at_once = 4;
  std::size_t count = 0;
  grids_.for_each_run<one_range>(
      at, bin_starts_.data(), census_.interior, {}, [&](std::uint32_t begin, std::uint32_t end) {
        const std::size_t total = count + (end - begin + lanes - 1) / lanes;
        if (pieces.size() < total + at_once) pieces.resize(2 * (total + at_once));
        for (Piece* out = pieces.data() + count; begin < end; begin += at_once * lanes, out += at_once) {
          for (std::uint32_t k = 0; k < at_once; ++k) out[k] = {begin + k * lanes, end};
        }
        count = total;
      });
  return count;
}

/// Appends the neighbours of i to the first `count` that have been found, and returns the new count.
template <bool tilted, bool one_range>
std::size_t NeighborList::list_particle(std::uint32_t i, Scratch& scratch, std::size_t count) const {
  const Matrix<float> to_range = grids_.reference_to_range;  // a copy can stay in registers
  const ReferencePosition at = reference(i);
  const float* ranges_squared = one_range ? nullptr : grids_.ranges_squared(at);
  const std::size_t piece_count = find_pieces<one_range>(at, scratch.pieces);
  std::vector<std::uint32_t>& found = scratch.found;
  if (const std::size_t most = count + piece_count * lanes; found.size() < most) found.resize(2 * most);
  std::uint32_t* out = found.data() + count;
  const auto test_pieces = [&, x = x_.data(), y = y_.data(), z = z_.data(),
                            classes = classes_.data()](const auto& append) {
    for (const auto [first, end] : std::span(scratch.pieces).first(piece_count)) {
      alignas(64) float beyond[lanes];
      FORCELINK_VECTOR_LOOP
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::size_t j = first + lane;
        const float limit = one_range ? 1 : ranges_squared[static_cast<int>(classes[j])];
        beyond[lane] = distance_squared<tilted>(to_range, at, {x[j], y[j], z[j], 0}) - limit;
      }
      out = append(out, beyond, first, end, i);
    }
    return static_cast<std::size_t>(out - found.data());
  };
#ifdef __x86_64__
  if (team_.instruction_set == FORCELINK_CPU_AVX512)
    return test_pieces([](auto... all) { return avx512::append_near(all...); });
#endif
  return test_pieces([](auto... all) { return append_near(all...); });
}

template <bool tilted, bool one_range> void NeighborList::list_blocks(const std::uint32_t* ordinals) {
  const GroupList& exclusions = (*groups_)[GroupKind::excluded_pair];
  team_.for_each(blocks_.size(), [&](std::size_t block, int thread) {
    const auto particle = [&](int lane) {
      return std::uint32_t(std::min<std::size_t>(block * lanes + lane, census_.owned - 1));
    };
    std::vector<std::uint32_t>& found = scratch_[thread].found;
    std::array<std::size_t, lanes + 1> starts{};
    std::size_t longest = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      starts[lane + 1] = list_particle<tilted, one_range>(particle(lane), scratch_[thread], starts[lane]);
      if (!exclusions.empty()) {
        std::uint32_t* const first = found.data() + starts[lane];
        std::uint32_t* end = found.data() + starts[lane + 1];
        for (const std::uint32_t ordinal : exclusions.of(ordinals[particle(lane)]))
          end = std::remove(first, end, indices_[ordinal]);
        starts[lane + 1] = end - found.data();
      }
      longest = std::max(longest, starts[lane + 1] - starts[lane]);
    }
    std::vector<std::uint32_t>& rows = blocks_[block];
    // A vector would double, and in a long run nearly every block outgrows its first list.
    if (longest * lanes > rows.capacity()) rows.reserve((longest + longest / 16) * lanes);
    rows.resize(longest * lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      std::size_t row = 0;
      for (std::size_t k = starts[lane]; k < starts[lane + 1]; ++k) rows[row++ * lanes + lane] = found[k];
      while (row < longest) rows[row++ * lanes + lane] = particle(lane);
    }
  });
}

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
