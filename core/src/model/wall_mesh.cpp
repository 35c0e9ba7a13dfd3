#include "model/wall_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/box.hpp"

namespace forcelink {
namespace {

using CellIndex = std::array<std::uint32_t, 3>;

/// Calls visit(cell) for the cells from `low` to before `high` that a triangle may be in range of. Halving
/// the block keeps the work for a long, slanted triangle in step with the cells that it meets.
void for_each_cell_near(const Triangle& triangle, const TriangleGrid& grid, double range, CellIndex low,
                        CellIndex high, const auto& visit) {
  const auto in_space = [&](const CellIndex& cell) {
    return Triple<std::uint32_t>{cell[0], cell[1], cell[2]}.as<double>() * (1 / grid.inverse_cell_size);
  };
  const Triple<double> half = (in_space(high) - in_space(low)) * 0.5;
  if (norm(triangle.away(grid.origin + in_space(low) + half)) > range + norm(half) * (1 + 1e-6)) return;
  const std::size_t axis = std::ranges::max({0, 1, 2}, {}, [&](int k) { return high.at(k) - low.at(k); });
  if (high.at(axis) - low.at(axis) == 1)
    return visit((low[2] * grid.cells.y + low[1]) * grid.cells.x + low[0]);
  CellIndex first_high = high, second_low = low;
  first_high.at(axis) = second_low.at(axis) = std::midpoint(low.at(axis), high.at(axis));
  for_each_cell_near(triangle, grid, range, low, first_high, visit);
  for_each_cell_near(triangle, grid, range, second_low, high, visit);
}

/// Returns false if there would be too many entries.
bool list_triangles(TriangleIndex& index) {
  constexpr std::size_t most_entries = 1 << 25;
  const TriangleGrid& grid = index.grid;
  const Vector cells = as_vector(grid.cells.as<double>());
  std::vector<std::array<std::uint32_t, 2>> pairs;
  index.starts.assign(std::size_t{grid.cells.x} * grid.cells.y * grid.cells.z + 1, 0);
  for (std::uint32_t number = 0; const Triangle& triangle : *index.triangles) {
    CellIndex low{UINT32_MAX, UINT32_MAX, UINT32_MAX}, high{};
    for (const Triple<double>& corner : triangle.corners) {
      const Vector at = as_vector(corner - grid.origin);
      for (std::size_t k = 0; k < 3; ++k) {
        const auto cell = [&](double offset) {
          return std::uint32_t(std::clamp((at[k] + offset) * grid.inverse_cell_size, 0.0, cells[k] - 1));
        };
        low.at(k) = std::min(low.at(k), cell(-index.range));
        high.at(k) = std::max(high.at(k), cell(index.range) + 1);
      }
    }
    for_each_cell_near(triangle, grid, index.range, low, high, [&](std::uint32_t cell) {
      pairs.push_back({cell, number});
      ++index.starts[cell + 1];
    });
    if (pairs.size() > most_entries) return false;
    ++number;
  }
  std::partial_sum(index.starts.begin(), index.starts.end(), index.starts.begin());
  index.entries.resize(pairs.size());
  std::vector<std::uint32_t> next = index.starts;
  for (const auto& [cell, number] : pairs) index.entries[next[cell]++] = number;
  return true;
}

}  // namespace

WallMesh::WallMesh(const TriangleMesh& mesh) {
  if (mesh.triangles.size() > TriangleMesh::max_triangles)
    throw ArgumentError("wall", fmt::format("{} triangles are too many: the limit is {}",
                                            mesh.triangles.size(), TriangleMesh::max_triangles));
  std::vector<Triangle> kept;
  for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
    const auto [a, b, c] = std::array{as_triple(mesh.triangles[k][0]), as_triple(mesh.triangles[k][1]),
                                      as_triple(mesh.triangles[k][2])};
    if (!(norm(a) + norm(b) + norm(c) < 1e50))
      throw ArgumentError(
          "wall", fmt::format("triangle {} has a corner that is not finite, or is out of range", k + 1));
    const Triple<double> across = cross(b - a, c - a);
    if (!(norm(across) > 1e-12 * (dot(b - a, b - a) + dot(c - a, c - a)))) continue;
    if (kept.empty()) low_ = high_ = a;
    for (const Triple<double>& at : {a, b, c}) {
      low_ = {std::min(low_.x, at.x), std::min(low_.y, at.y), std::min(low_.z, at.z)};
      high_ = {std::max(high_.x, at.x), std::max(high_.y, at.y), std::max(high_.z, at.z)};
    }
    kept.push_back({{a, b, c}, across * (1 / norm(across))});
  }
  if (kept.empty()) throw ArgumentError("wall", "the mesh has no triangle with an area");
  triangles_ = std::make_shared<const std::vector<Triangle>>(std::move(kept));
}

std::shared_ptr<const TriangleIndex> WallMesh::index(double range) const {
  if (index_ && index_->range >= range) return index_;
  constexpr double most_cells = 1 << 22;
  const auto index =
      std::make_shared<TriangleIndex>(TriangleIndex{.triangles = triangles_, .range = 1.05 * range});
  const Triple<double> margin{index->range, index->range, index->range}, extent = high_ - low_ + margin * 2.0;
  // The corners of an STL file are in single precision.
  const double seam = 4e-7 * (norm(low_) + norm(high_));
  for (double size = std::max(index->range, 1e-6 * norm(extent));; size *= 1.25) {
    const Triple<double> cells{std::ceil(extent.x / size), std::ceil(extent.y / size),
                               std::ceil(extent.z / size)};
    if (cells.x * cells.y * cells.z > most_cells) continue;
    index->grid = {.origin = low_ - margin,
                   .cells = cells.as<std::uint32_t>(),
                   .inverse_cell_size = 1 / size,
                   .seam = seam};
    if (list_triangles(*index)) break;
    size *= 2;
  }
  index->grid.triangles = triangles_->data();
  index->grid.starts = index->starts.data();
  index->grid.entries = index->entries.data();
  return index_ = index;
}

}  // namespace forcelink
