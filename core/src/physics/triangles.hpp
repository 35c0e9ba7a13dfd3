// Where a particle touches a mesh of triangles.
//
// It touches at each local minimum of its distance to the surface. So an edge or a vertex acts once, however
// many triangles share it, and not at all while a face beside it is nearer. No adjacency is needed.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

struct Touch {
  double gap;             ///< negative behind a wall that has a side
  Triple<double> normal;  ///< towards the particle; 0 where there is no direction
};

struct Touches {
  static constexpr int capacity = 6;

  int count = 0;
  Touch each[capacity];

  FORCELINK_SHARED void add(const Touch& touch, double range_squared) {
    if (touch.gap <= 0 || touch.gap * touch.gap < range_squared) each[count++] = touch;
  }
};

FORCELINK_SHARED Touch touch_from(const Triple<double>& away) {
  const double gap = norm(away);
  return {gap, away * (gap > 0 ? 1 / gap : 0)};
}

/// From the nearest point of the segment that starts at 0.
FORCELINK_SHARED Triple<double> away_from_segment(const Triple<double>& point, const Triple<double>& end) {
  return point - end * fmin(fmax(dot(point, end) / dot(end, end), 0.0), 1.0);
}

struct Triangle {
  Triple<double> corners[3];
  Triple<double> normal;  ///< of unit length, with the corners anticlockwise about it

  /// From its nearest point.
  [[nodiscard]] FORCELINK_SHARED Triple<double> away(const Triple<double>& point) const {
    Triple<double> nearest = normal * dot(point - corners[0], normal);
    bool is_over_face = true;
    for (int k = 0; k < 3; ++k) {
      const Triple<double> edge = corners[(k + 1) % 3] - corners[k], from_corner = point - corners[k];
      if (dot(cross(edge, from_corner), normal) >= 0) continue;
      const Triple<double> from_edge = away_from_segment(from_corner, edge);
      if (is_over_face || dot(from_edge, from_edge) < dot(nearest, nearest)) nearest = from_edge;
      is_over_face = false;
    }
    return nearest;
  }
};

/// Each cell lists, in order, the triangles that are within range of some point of it.
struct TriangleGrid {
  /// Touches whose normals have a greater cosine are one: that of 28 degrees. So the facets of a curved
  /// surface do not add up where they meet.
  static constexpr double same_touch = 0.88;

  const Triangle* triangles;
  const uint32_t *starts, *entries;
  Triple<double> origin;
  Triple<uint32_t> cells;
  double inverse_cell_size;
  double seam;  ///< a point that is this near to a triangle lies on it

  /// Nearest first.
  FORCELINK_SHARED void find(const Triple<double>& point, double range_squared, Touches& touches) const {
    const Triple<double> at = (point - origin) * inverse_cell_size;
    if (!(at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < cells.x && at.y < cells.y && at.z < cells.z)) return;
    const uint32_t cell = (uint32_t(at.z) * cells.y + uint32_t(at.y)) * cells.x + uint32_t(at.x);
    const uint32_t *const first = entries + starts[cell], *const end = entries + starts[cell + 1];

    for (int in_range = 2; in_range > 1 && touches.count < Touches::capacity;) {
      Triple<double> nearest{};
      double least = range_squared;
      in_range = 0;
      for (const uint32_t* entry = first; entry != end; ++entry) {
        const Triangle& triangle = triangles[*entry];
        if (const double height = dot(point - triangle.corners[0], triangle.normal);
            height * height >= range_squared)
          continue;
        const Triple<double> away = triangle.away(point);
        const double squared = dot(away, away);
        if (!(squared < range_squared) || is_covered(away, touches)) continue;
        ++in_range;
        if (squared < least && (touches.count == 0 || is_local_minimum(point, away, first, end)))
          least = squared, nearest = away;
      }
      if (least == range_squared) return;
      touches.each[touches.count++] = touch_from(nearest);
    }
  }

 private:
  /// Whether a point of the mesh is part of a nearer touch, or lies behind its plane.
  static FORCELINK_SHARED bool is_covered(const Triple<double>& away, const Touches& touches) {
    for (int k = 0; k < touches.count; ++k) {
      const double height = dot(away, touches.each[k].normal);
      if (height >= touches.each[k].gap * (1 - 1e-6) || height > same_touch * norm(away)) return true;
    }
    return false;
  }

  [[nodiscard]] FORCELINK_SHARED bool is_local_minimum(const Triple<double>& point,
                                                       const Triple<double>& away, const uint32_t* entry,
                                                       const uint32_t* end) const {
    for (; entry != end; ++entry) {
      const Triangle& other = triangles[*entry];
      if (fabs(dot(point - away - other.corners[0], other.normal)) > seam) continue;
      const Triple<double> off_it = other.away(point - away), from_it = other.away(point);
      if (dot(off_it, off_it) <= seam * seam && dot(from_it, from_it) < dot(away, away) * (1 - 1e-9))
        return false;
    }
    return true;
  }
};

}  // namespace forcelink
