#include "config/wall_config.hpp"

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "config/observable_config.hpp"

namespace forcelink {
namespace {

Side read_side(const JsonCursor& surface) {
  const std::optional<JsonCursor> side = surface.find("side");
  return side && read_choice(*side, "side", {"inside", "outside"}) == 1 ? Side::outside : Side::inside;
}

TriangleMesh read_mesh(const JsonCursor& surface, const std::filesystem::path& folder) {
  surface.allow_keys({"file", "scale", "offset"});
  const JsonCursor file = surface.at("file");
  const std::filesystem::path path = file.path(folder);
  TriangleMesh mesh = file.place().blame([&] { return read_stl(path); });
  const double scale = surface.find("scale") ? read_positive(surface.at("scale")) : 1;
  const Vector offset = surface.find("offset") ? read_vector(surface.at("offset")) : Vector{};
  for (auto& corners : mesh.triangles) {
    for (Vector& corner : corners) {
      for (std::size_t k = 0; k < 3; ++k) corner[k] = corner[k] * scale + offset[k];
    }
  }
  return mesh;
}

Wall read_shape(const JsonCursor& surface, const std::string& shape, const std::filesystem::path& folder) {
  const auto vector = [&](const char* key) { return read_vector(surface.at(key)); };
  if (shape == "mesh") return read_mesh(surface, folder);
  if (shape == "plane") {
    surface.allow_keys({"point", "normal"});
    return Plane{vector("point"), vector("normal")};
  }
  if (shape == "sphere") {
    surface.allow_keys({"center", "radius", "side"});
    return Sphere{vector("center"), surface.at("radius").number(), read_side(surface)};
  }
  if (shape == "box") {
    surface.allow_keys({"min", "max", "side"});
    return Cuboid{vector("min"), vector("max"), read_side(surface)};
  }
  if (shape == "cone") {
    surface.allow_keys({"from", "to", "radii"});
    const JsonCursor radii = surface.at("radii");
    radii.expect_size(2);
    return Cone{vector("from"), vector("to"), {radii.at(0).number(), radii.at(1).number()}};
  }
  surface.allow_keys({"point", "axis", "radius", "side"});
  return Cylinder{vector("point"), vector("axis"), surface.at("radius").number(), read_side(surface)};
}

std::string at_rate(const JsonCursor& rate) { return fmt::format("({})*t", rate.number()); }

}  // namespace

MovingWall read_wall(const JsonCursor& wall, const std::filesystem::path& folder) {
  const std::vector<std::string> shapes = {"plane", "sphere", "cylinder", "box", "cone", "mesh"};
  std::vector<std::string> keys = shapes;
  keys.insert(keys.end(), {"velocity", "displacement", "rotation"});
  wall.allow_keys(keys);
  const std::string shape = wall.one_of_keys(shapes);
  return {read_shape(wall.at(shape), shape, folder), read_movement(wall)};
}

Movement read_movement(const JsonCursor& owner) {
  Movement movement;
  if (owner.find("velocity") || owner.find("displacement")) {
    const std::string key = owner.one_of_keys({"velocity", "displacement"});
    const JsonCursor components = owner.at(key);
    components.expect_size(3);
    for (std::size_t k = 0; k < 3; ++k) {
      const JsonCursor value = components.at(k);
      if (value.is_null() && owner.find("rotation")) value.fail(R"(no axis can be free under a "rotation")");
      if (!value.is_null())
        movement.displacement.at(k) = key == "velocity" ? at_rate(value) : read_formula(value);
    }
  }
  if (const auto rotation = owner.find("rotation")) {
    rotation->allow_keys({"rate", "angle", "axis", "center"});
    movement.angle = rotation->one_of_keys({"rate", "angle"}) == "rate" ? at_rate(rotation->at("rate"))
                                                                        : read_formula(rotation->at("angle"));
    if (const auto axis = rotation->find("axis")) movement.axis = read_vector(*axis);
    if (const auto center = rotation->find("center")) movement.center = read_vector(*center);
  }
  return movement;
}

}  // namespace forcelink
