#include "plan/geometry.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "physics/wiring.hpp"
#include "plan/levels.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

// The least length of an open edge. With the rounding up, these leave positions good to 1e-13 of the same
// unit.
constexpr double open_edge_in_cutoffs = 0x1p20, open_edge_in_extents = 0x1p20;

/// Reference positions have 32 bits. Past this, their rounding would take a noticeable part of the skin.
constexpr double max_cutoffs_per_edge = 4e6;

/// At the start, which leaves a run as many again before their count overflows.
constexpr double max_images = 0x1p30;

/// Some image of a pair can be in range only if what is left of its separation across these edges is.
Matrix<double> edges_across(const Box& cell, const Triple<float>& image_reach) {
  Box across = cell;
  for (std::uint32_t k = 0; k < 3; ++k) {
    if (component(image_reach, k) == 0) continue;
    const Triple<double> along = as_triple(across.edges[k]);
    for (Vector& edge : across.edges)
      edge = as_vector(as_triple(edge) - along * (dot(as_triple(edge), along) / dot(along, along)));
  }
  return edges(across);
}

Box with_room(Box box, const Vector& room) {
  for (std::size_t k = 0; k < 3; ++k) box.edges[k] = as_vector(as_triple(box.edges[k]) * room[k]);
  return box;
}

template <class T> Matrix<T> scaled(const Matrix<double>& matrix, double by) {
  return matrix.with_columns_times<T>({by, by, by});
}

/// A packed position repeats after 16 ranges or more, which leaves room for a GPU's tile.
int zoom_for(double width, double range) { return std::max(0, std::ilogb(width / (16 * range))); }

bool is_symmetric(const std::vector<double>& cutoffs, std::size_t classes) {
  for (std::size_t cell = 0; cell < cutoffs.size(); ++cell) {
    if (cutoffs[cell] != cutoffs[cell % classes * classes + cell / classes]) return false;
  }
  return true;
}

}  // namespace

/// Particles in a liquid move a share of their spacing between rebuilds, whatever the cutoff.
double default_skin(double cutoff, double spacing) {
  return std::clamp(0.35 * spacing, 0.02 * cutoff, 0.3 * cutoff);
}

Vector room_for(const System& slice, double cutoff, const Communicator& ranks) {
  const Box& box = slice.box;
  Vector room{1, 1, 1};
  if (box.periodic == std::array{true, true, true}) return room;
  Vector farthest{1, 1, 1};  // in edges
  for (const Vector& position : slice.positions) {
    const Vector at = in_edges(box, position);
    for (std::size_t k = 0; k < 3; ++k) farthest[k] = std::max(farthest[k], std::abs(at[k]));
  }
  double extent = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    farthest[k] = ranks.max(farthest[k]);
    if (std::cmp_less(k, box.dimensions)) extent = std::max(extent, farthest[k] * edge_length(box, k));
  }
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) continue;
    const double wanted = k == 2 && box.dimensions == 2 ? 0
                          : cutoff > 0 ? open_edge_in_cutoffs * std::min(cutoff, extent) / edge_length(box, k)
                                       : open_edge_in_extents * farthest[k];
    room[k] = std::exp2(std::ceil(std::log2(std::max(wanted, 8 * farthest[k]))));
  }
  return room;
}

double neighbor_distance(const System& slice, const Slicing& share) {
  constexpr std::uint64_t samples = 9, window = 8192;
  const std::uint64_t count = share.particle_count(slice.positions.size());
  const std::uint64_t first = share.first_ordinal();
  const std::uint64_t end = first + slice.positions.size();
  // The samples and their windows are runs of the whole system, so the number of ranks changes nothing.
  const auto ordinal_of = [&](std::uint64_t sample) { return (2 * sample + 1) * count / (2 * samples); };
  std::vector<Triple<double>> centres(samples);
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    if (const std::uint64_t i = ordinal_of(sample); i >= first && i < end)
      centres[sample] = as_triple(slice.positions[i - first]);
  }
  centres = share.sum(centres);
  const double spacing =
      std::pow(slice.box.volume() / static_cast<double>(count), 1.0 / slice.box.dimensions);
  std::vector<double> squares(samples, spacing * spacing);
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    const std::uint64_t i = ordinal_of(sample);
    for (std::uint64_t j = std::max(first, i - std::min(i, window)); j < std::min(end, i + window); ++j) {
      const Triple<double> apart = centres[sample] - as_triple(slice.positions[j - first]);
      if (const double square = dot(apart, apart); square > 0)
        squares[sample] = std::min(squares[sample], square);
    }
  }
  squares = share.min(squares);
  std::ranges::sort(squares);
  return std::sqrt(squares[samples / 2]);
}

std::optional<std::string> fault_of_geometry(const Box& box, const Vector& room, double cutoff,
                                             Precision precision) {
  if (auto fault = fault_of_box(box, precision)) return fault;
  const Box cell = with_room(box, room);
  if (fault_of_box(cell, precision) || !(std::ranges::min(room) >= 1))
    return "along an open axis, the particles are farther out than coordinates reach at this precision";
  double edge = 0;
  for (int k = 0; k < box.dimensions; ++k) edge += edge_length(cell, k) / box.dimensions;
  if (cutoff == 0 || edge <= max_cutoffs_per_edge * cutoff) return {};
  return fmt::format("the box{} is {:.3g} times the longest cutoff; the limit is {:g}",
                     periodic_axes(box.periodic, box.dimensions) < box.dimensions
                         ? ", with room along its open axes for the particles to spread,"
                         : "",
                     edge / cutoff, max_cutoffs_per_edge);
}

Geometry::Geometry(const Box& of_box, const Vector& of_room, Wanted of_wanted)
    : wanted(std::move(of_wanted)),
      box(of_box),
      room(of_room),
      cell(with_room(box, room)),
      particle_count(std::accumulate(wanted.class_sizes.begin(), wanted.class_sizes.end(), 0.0)),
      spacing(std::pow(box.volume() / particle_count, 1.0 / box.dimensions)) {
  const Vector width = widths(cell);
  const double narrowest = *std::min_element(width.begin(), width.begin() + box.dimensions);
  std::vector<double> cutoffs = wanted.cutoffs;
  if (periodic_axes(box.periodic, box.dimensions) == 0 && std::ranges::max(cutoffs) > narrowest / 4) {
    // Such a cutoff is past any distance that coordinates can hold. Lists with a shorter one still have every
    // pair, as long as no two particles get that far apart.
    for (double& cutoff : cutoffs) cutoff = std::min(cutoff, narrowest / 4);
    open_range_ =
        std::bit_floor(static_cast<std::uint32_t>(0x1p32 * narrowest / (8 * total_edge_length(cell))));
  }
  const double cutoff = std::ranges::max(cutoffs);
  has_pairs = cutoff > 0;
  has_grid = has_pairs || wanted.ranks > 1;
  const auto make_grids = [&](const Levels& levels, const Levels::RangeFor& range_for) {
    const Division division = divide(box, range, wanted.ranks);
    domains = division.domains;
    grids_ = levels.grids(cell, range_for, division);
  };
  if (!has_pairs) {
    // Reference positions then serve only to count images, which needs them within half the box.
    longest_move = narrowest / 4;
    half_skin = narrowest / 8;
    const double bin =
        std::max(spacing, 0x1p-31 * std::ranges::max(width));  // no finer than the reference positions
    if (has_grid) make_grids(Levels({bin}, {static_cast<std::size_t>(particle_count)}), std::identity());
    return;
  }

  const Levels levels(cutoffs, wanted.class_sizes, wanted.is_graded);
  // Lists are made in this box. If it may shrink, they must reach further by as much.
  if (!wanted.moves_box) least_stretch = 1;
  // Only within half the box is a pair sure to be found by its nearest image. In a smaller box, it is the
  // moves that must stay short, for the images to be counted.
  const double room_left = narrowest / 2 - cutoff / least_stretch;
  const bool is_small = room_left < 0;
  const double most_skin = std::min(is_small ? narrowest / 4 : room_left, max_skin_in_cutoffs * cutoff);
  const bool is_sparse = !wanted.is_graded && neighbors_within(cutoff) < 7;
  const ListTuning& tuning = wanted.tuning;
  const double skin_factor = is_sparse
                                 ? tuning.sparse_skin_factor
                                 : tuning.skin_factor * (wanted.suits_tiles ? 1 : tuning.costly_skin_factor);
  skin =
      std::min(wanted.skin.value_or(skin_factor * default_skin(levels.typical_cutoff(), spacing)), most_skin);
  // The most by which a distance between reference positions, found in single precision, can be wrong.
  const double skew =
      edge_length(cell, 0) / width[0] + edge_length(cell, 1) / width[1] + edge_length(cell, 2) / width[2] - 2;
  const double rounding = 0x1p-32 * total_edge_length(cell) + 1e-6 * skew * (cutoff + skin);
  const auto range_for = [&](double reach) { return reach / least_stretch + skin + 2 * rounding; };
  range = range_for(cutoff);

  longest_move = is_small ? narrowest / 4 : cutoff;
  const auto reach = [&](std::size_t k) {
    return is_small && box.periodic[k] && width[k] < 2 * range
               ? float(cutoff / (least_stretch * width[k]) * (1 + 1e-5))
               : 0;
  };
  image_reach = {reach(0), reach(1), reach(2)};
  half_skin = std::max(skin / 2 - rounding, 0.0);
  // A particle looks only for what its own list lacks, and a rank's ghosts are a step behind when it would.
  seeks_missing_pairs = wanted.tuning.seeks_missing_pairs && wanted.ranks == 1 && !is_small &&
                        is_symmetric(cutoffs, wanted.class_sizes.size());
  margins = {float(2 * half_skin / range), float(rounding / range)};
  zoom = {zoom_for(width[0], range), zoom_for(width[1], range), zoom_for(width[2], range)};
  make_grids(levels, range_for);
  grids_.reference_to_range =
      scaled<float>(is_tilted(box) ? edges_across(cell, image_reach) : edges(cell), 0x1p-32 / range);
  if (std::ranges::min(cutoffs) != cutoff) grid_table = levels.table(range_for);
}

double Geometry::neighbors_within(double distance) const {
  const bool is_clustered = wanted.neighbor_distance > 0 && wanted.neighbor_distance < spacing / 3;
  return ball_volume(distance / (is_clustered ? wanted.neighbor_distance : spacing), box.dimensions);
}

template <class Real> Metric<Real> Geometry::metric() const {
  const auto last_bit = [](int places) {
    return sizeof(Real) == 8 ? 0x1p-64 : std::ldexp(1.0, -32 - places);
  };
  const auto open = [&](int edge) -> std::uint32_t {
    return box.periodic[edge] ? 0 : edge == box.dimensions ? 1U << 31 : 0 - 2 * open_range_;
  };
  // With no half skin the scale is infinite, and every step calls for a new list.
  return {.place = {as_triple(cell.origin),
                    as_triple(box.origin) + edges(box).times({0.5, 0.5, 0.5}),
                    edges(cell),
                    {open(0), open(1), open(2)}},
          .packed_to_space =
              edges(cell).with_columns_times<Real>({last_bit(zoom.x), last_bit(zoom.y), last_bit(zoom.z)}),
          .fraction_to_space = scaled<Real>(edges(cell), 0x1p-64),
          .space_to_fraction = scaled<Real>(inverse_edges(cell), 0x1p64),
          .reference_to_half_skin = scaled<float>(edges(cell), 0x1p-32 / half_skin),
          .inverse_longest_move = Real(1 / longest_move),
          .image_reach = image_reach};
}

std::optional<Fraction> Geometry::to_fraction(const Vector& position, Triple<std::int32_t>& image) const {
  const auto bits = [](double fraction, bool periodic, std::int32_t& crossed) {
    if (!periodic) return static_cast<std::uint64_t>(static_cast<std::int64_t>(fraction * 0x1p64));
    double whole = std::floor(fraction);
    if (fraction - whole == 1) fraction = whole += 1;  // a tiny negative fraction
    crossed += static_cast<std::int32_t>(whole);
    return static_cast<std::uint64_t>((fraction - whole) * 0x1p64);
  };
  const Vector f = in_edges(cell, position);
  const Vector images = as_vector(image.as<double>());
  for (std::size_t k = 0; k < 3; ++k) {
    if (!(box.periodic[k] ? std::abs(f[k]) + std::abs(images[k]) <= max_images : std::abs(f[k]) < 0.5))
      return {};
  }
  return Fraction{bits(f[0], box.periodic[0], image.x), bits(f[1], box.periodic[1], image.y),
                  bits(f[2], box.periodic[2], image.z)};
}

template Metric<float> Geometry::metric() const;
template Metric<double> Geometry::metric() const;

}  // namespace forcelink
