#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <forcelink/walls.hpp>

#include "physics/triangles.hpp"

namespace forcelink {

/// The arrays of a TriangleGrid.
struct TriangleIndex {
  std::shared_ptr<const std::vector<Triangle>> triangles;
  std::vector<std::uint32_t> starts, entries;
  TriangleGrid grid;  ///< it points to them
  double range;
};

/// A wall's triangles, which all plans of it share.
class WallMesh {
 public:
  /// Triangles with no area are left out. Throws an ArgumentError if it is wrong.
  explicit WallMesh(const TriangleMesh& mesh);

  [[nodiscard]] Triple<double> middle() const { return (low_ + high_) * 0.5; }
  /// For this range or a longer one. Which it is changes no result.
  [[nodiscard]] std::shared_ptr<const TriangleIndex> index(double range) const;

 private:
  std::shared_ptr<const std::vector<Triangle>> triangles_;
  Triple<double> low_{}, high_{};
  mutable std::shared_ptr<const TriangleIndex> index_;
};

}  // namespace forcelink
