// The "wall" of an entry, and the keys of a movement.
#pragma once

#include <filesystem>

#include <forcelink/walls.hpp>

#include "config/json_cursor.hpp"

namespace forcelink {

struct MovingWall {
  Wall shape;
  Movement movement;
};

/// Paths start from `folder`.
MovingWall read_wall(const JsonCursor& wall, const std::filesystem::path& folder);

/// Reads those of "velocity", "displacement" and "rotation" that the object has.
Movement read_movement(const JsonCursor& owner);

}  // namespace forcelink
