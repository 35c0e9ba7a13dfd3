#include "model/walls.hpp"

#include <algorithm>
#include <cmath>

#include "system/arguments.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

Triple<double> finite_point(const char* name, const Vector& point) {
  if (!std::isfinite(norm(as_triple(point))))
    throw ArgumentError("wall", fmt::format("its {} is not finite", name));
  return as_triple(point);
}

Triple<double> direction_of(const char* name, const Vector& vector) {
  const double length = norm(finite_point(name, vector));
  if (length == 0) throw ArgumentError("wall", fmt::format("its {} has no direction", name));
  return as_triple(vector) * (1 / length);
}

Surface round_surface(const Triple<double>& point, const Triple<double>& axis, double radius, Side side) {
  check_positive("radius", radius);
  return {Surface::Shape::round, point, axis, radius, side == Side::outside ? 1.0 : -1.0};
}

Surface surface_of(const Plane& plane) {
  return {Surface::Shape::plane, finite_point("point", plane.point), direction_of("normal", plane.normal), 0,
          1};
}
Surface surface_of(const Sphere& sphere) {
  return round_surface(finite_point("center", sphere.center), {}, sphere.radius, sphere.side);
}
Surface surface_of(const Cylinder& cylinder) {
  return round_surface(finite_point("point", cylinder.point), direction_of("axis", cylinder.axis),
                       cylinder.radius, cylinder.side);
}

Surface surface_of(const Cuboid& cuboid) {
  const Triple<double> low = finite_point("min", cuboid.min),
                       half = (finite_point("max", cuboid.max) - low) * 0.5;
  if (!(half.x > 0 && half.y > 0 && half.z >= 0))
    throw ArgumentError("wall", R"(its "max" must be above its "min")");
  return {.shape = Surface::Shape::cuboid,
          .point = low + half,
          .side = cuboid.side == Side::outside ? 1.0 : -1.0,
          .half = half};
}
Surface surface_of(const Cone& cone) {
  const Triple<double> from = finite_point("start", cone.from), along = finite_point("end", cone.to) - from;
  const auto [first, last] = cone.radii;
  if (!(std::min(first, last) >= 0 && first + last > 0 && std::isfinite(first + last)))
    throw ArgumentError("wall", "its radii must not be negative, or both 0");
  return {Surface::Shape::cone,
          from + along * 0.5,
          direction_of("axis", as_vector(along)),
          first,
          1,
          {norm(along) / 2, (last - first) / 2, 0}};
}
/// Its middle is the WallMesh's.
Surface surface_of(const TriangleMesh& /*mesh*/) { return {.shape = Surface::Shape::mesh, .side = 1}; }

/// The sine or cosine below which directions count as parallel or at right angles.
constexpr double alignment = 1e-9;

Triple<double> unit_edge(const Box& box, std::size_t edge) {
  return as_triple(box.edges[edge]) * (1 / edge_length(box, edge));
}

bool is_parallel(const Triple<double>& a, const Triple<double>& b) { return norm(cross(a, b)) < alignment; }
bool is_across(const Triple<double>& a, const Triple<double>& b) { return std::abs(dot(a, b)) < alignment; }

/// Whether a wall keeps its particles from the lower or the upper face of the box along an edge.
bool guards_face(const Surface& wall, const Box& box, std::size_t edge, bool upper) {
  const Triple<double> face = cross(unit_edge(box, (edge + 1) % 3), unit_edge(box, (edge + 2) % 3));
  const Triple<double> inward =
      face * (((dot(face, unit_edge(box, edge)) > 0) != upper ? 1 : -1) / norm(face));
  const double along = in_edges(box, as_vector(wall.point))[edge];
  const double depth = upper ? 1 - along : along;  // in widths
  if (wall.shape == Surface::Shape::cuboid) {
    const double extent = std::abs(wall.half.x * inward.x) + std::abs(wall.half.y * inward.y) +
                          std::abs(wall.half.z * inward.z);
    return wall.side < 0 && depth > extent / widths(box)[edge] - alignment;
  }
  if (wall.is_shell()) return false;
  if (wall.shape == Surface::Shape::plane)
    return is_parallel(wall.axis, inward) && dot(wall.axis, inward) > 0 && depth > -alignment;
  return wall.side < 0 && is_across(wall.axis, inward) &&
         std::min(depth, 1 - depth) > wall.radius / widths(box)[edge] - alignment;
}

/// Whether walls keep all moving particles of `set` from both faces along an edge.
bool is_confined(const ParticleSet& set, const Model& model, const Box& box, std::size_t edge) {
  bool confined = true;
  for (const bool upper : {false, true}) {
    std::vector<SetPointer> held = model.frozen;
    for (const Interaction& other : model.interactions) {
      if (other.scope == Scope::wall && guards_face(other.surface, box, edge, upper))
        held.push_back(other.first);
    }
    for (const auto& [other, no_slip] : model.driving.reflecting_walls) {
      if (guards_face(other.surface, box, edge, upper)) held.push_back(other.first);
    }
    for (std::size_t i = 0; confined && i < set.members.size(); ++i)
      confined = !set.members[i] || is_in_any(held, i);
  }
  return model.share.all(confined);
}

/// The box at the end of its ramps.
Box last_box(const Model& model, const Box& box) {
  Vector factors{1, 1, 1};
  for (std::size_t k = 0; k < 3; ++k) {
    if (const std::optional<Ramp>& ramp = model.box_ramps[k]) factors[k] = ramp->to / box.edges[k][k];
  }
  return stretched(box, {as_triple(factors)});
}

std::optional<std::string> fault_of_plane(const Interaction& plane, const Model& model, const Box& box) {
  if (model.clock.dt == 0) return {};  // with no integrator, nothing moves
  for (std::size_t edge = 0; edge < 3; ++edge) {
    if (!box.periodic[edge] || is_across(plane.surface.axis, unit_edge(box, edge))) continue;
    if (integrators::has_pressure_along(edge, model.integrator, box)) {
      return fmt::format(
          R"(npt would move the periodic faces along {0} past the plane, which stays where it is. Make {0} open with "periodic", or give a pressure to the other axes alone)",
          "xyz"[edge]);
    }
    if (is_confined(*plane.first, model, box, edge) &&
        is_confined(*plane.first, model, last_box(model, box), edge))
      continue;
    return fmt::format(
        R"(the box is periodic along {0}, so particles could wrap round and meet the plane from behind. Make {0} open with "periodic", or keep the particles from both faces with walls inside the box)",
        "xyz"[edge]);
  }
  return {};
}

std::optional<std::string> fault_of_round_wall(const Interaction& wall, const Model& model, const Box& box) {
  const Surface& surface = wall.surface;
  bool is_along_edge = false;
  bool is_across_periodic = true;
  double width = INFINITY;
  for (std::size_t edge = 0; edge < 3; ++edge) {
    const bool is_along = norm(surface.axis) > 0 && is_parallel(surface.axis, unit_edge(box, edge));
    is_along_edge = is_along_edge || is_along;
    if (!box.periodic[edge] || is_along) continue;
    is_across_periodic = is_across_periodic && is_across(surface.axis, unit_edge(box, edge));
    width = std::min(width, widths(box)[edge]);
  }
  if (!is_along_edge && !is_across_periodic) {
    return R"(the cylinder does not join its own periodic images. Lay its axis along an edge of the box, or make the box open with "periodic")";
  }
  if (!is_tilted(box) || wall.parts.empty()) return {};
  const double reach =
      surface.radius +
      (surface.side > 0 ? wall.longest_cutoff(wall.parts[0], *model.system, model.share) : 0);
  if (reach <= width / 2 * (1 + alignment)) return {};
  return fmt::format(
      "in a tilted box it can act up to half the width, {:.6g}, from its centre, and it acts up to {:.6g}",
      width / 2, reach);
}

std::optional<std::string> fault_of_wall(const Interaction& wall, const Model& model, const Box& box) {
  const Surface& surface = wall.surface;
  const bool is_plane = surface.shape == Surface::Shape::plane;
  if (model.driving.shear && !(is_plane && is_parallel(surface.axis, {0, 0, 1})))
    return "under shear the images slide, so a wall must be a plane across z";
  if (!surface.is_smooth()) return {};
  return (is_plane ? fault_of_plane : fault_of_round_wall)(wall, model, box);
}

}  // namespace

Interaction at_wall(const SetPointer& set, const Wall& wall, const Cutoff& cutoff, const Ending& ending,
                    const Box& box) {
  Surface surface = std::visit([](const auto& shape) { return surface_of(shape); }, wall);
  const auto* const triangles = std::get_if<TriangleMesh>(&wall);
  const auto mesh = triangles != nullptr ? std::make_shared<const WallMesh>(*triangles) : nullptr;
  if (mesh) surface.point = mesh->middle();
  if (surface.shape == Surface::Shape::cuboid && box.dimensions == 2)
    surface.point.z = 0, surface.half.z = 1e100;
  if (surface.shape == Surface::Shape::cuboid && surface.half.z == 0)
    throw ArgumentError("wall", R"(its "max" must be above its "min")");
  const Triple<double>& axis = surface.axis;
  const bool is_in_plane = std::holds_alternative<Sphere>(wall)     ? surface.point.z == 0
                           : std::holds_alternative<Cylinder>(wall) ? axis.x == 0 && axis.y == 0
                           : std::holds_alternative<Cone>(wall)     ? axis.z == 0 && surface.point.z == 0
                                                                    : axis.z == 0;
  if (box.dimensions == 2 && !is_in_plane)
    throw ArgumentError("wall", "in two dimensions, it must meet the plane z = 0 at right angles");
  return {.scope = Scope::wall,
          .target = "between a wall and " + quote(set->name),
          .first = set,
          .second = set,
          .surface = surface,
          .mesh = mesh,
          .cutoff = cutoff,
          .ending = ending};
}

std::shared_ptr<const RigidMotion> motion_of(const Interaction& wall, const Movement& movement,
                                             int dimensions) {
  if (!moves(movement)) return nullptr;
  return std::make_shared<RigidMotion>(movement, as_vector(wall.surface.point), dimensions);
}

PlacedWall::PlacedWall(const Interaction& wall, const Box& box, const Instant& now, double range)
    : surface_(wall.surface),
      index_(wall.mesh ? wall.mesh->index(range) : nullptr),
      metric_{.place = {.edges = edges(box),
                        .open = Triple<bool>{!box.periodic[0], !box.periodic[1], !box.periodic[2]}
                                    .as<std::uint32_t>()},
              .space_to_fraction = inverse_edges(box).with_rows_times({0x1p64, 0x1p64, 0x1p64})},
      range_(range) {
  if (wall.motion) pose_ = wall.motion->pose(now);
}

double PlacedWall::gap(const Vector& position) const {
  const Triple<double> at = surface_.nearest_image(as_triple(position), metric_, pose_ ? &*pose_ : nullptr);
  Touches touches;
  surface_.find(pose_ ? pose_->to_rest(at) : at, range_ * range_, index_ ? &index_->grid : nullptr, touches);
  double least = range_;
  for (int k = 0; k < touches.count; ++k) least = std::min(least, touches.each[k].gap);
  return least;
}

bool PlacedWall::blocks(const Vector& from, Triple<double> move) const {
  Pose standing = pose_.value_or(Pose{});
  standing.move = {}, standing.turning = {};
  Reflector wall{surface_, false};
  wall.surface.pose = pose_ ? 0 : no_pose, wall.surface.grid = 0;
  Instant now{};
  now.dt = 1;
  now.around = {.poses = &standing, .grids = index_ ? &index_->grid : nullptr};
  Triple<double> velocity{};
  return wall.reflect(as_triple(from), metric_, now, false, velocity, move) || !is_finite(move);
}

std::optional<std::string> fault_of_walls(const Model& model, const Box& box) {
  for (std::size_t index = 0; index < model.interactions.size(); ++index) {
    const Interaction& wall = model.interactions[index];
    if (wall.scope != Scope::wall) continue;
    if (const auto fault = fault_of_wall(wall, model, box))
      return fmt::format("interactions[{}] ({}): {}", index, wall.description(), *fault);
  }
  for (std::size_t index = 0; const auto& [wall, no_slip] : model.driving.reflecting_walls) {
    if (const auto fault = fault_of_wall(wall, model, box))
      return fmt::format("reflecting_walls[{}]: {}", index, *fault);
    ++index;
  }
  return {};
}

}  // namespace forcelink
