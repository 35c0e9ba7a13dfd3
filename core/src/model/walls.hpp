#pragma once

#include <optional>
#include <string>

#include "model/model.hpp"
#include "model/wall_mesh.hpp"

namespace forcelink {

/// An interaction with a wall, which has no force yet. Throws an ArgumentError for a wall that is wrong.
Interaction at_wall(const SetPointer& set, const Wall& wall, const Cutoff& cutoff, const Ending& ending,
                    const Box& box);

/// Null if it does not move. Throws an ArgumentError.
std::shared_ptr<const RigidMotion> motion_of(const Interaction& wall, const Movement& movement,
                                             int dimensions);

/// A wall as it stands at one instant, for the host.
class PlacedWall {
 public:
  PlacedWall(const Interaction& wall, const Box& box, const Instant& now, double range);

  /// The range, if it is further; negative behind the wall.
  [[nodiscard]] double gap(const Vector& position) const;
  /// Whether a move, no longer than the range, would end behind the wall or go through it.
  [[nodiscard]] bool blocks(const Vector& from, Triple<double> move) const;

 private:
  Surface surface_;
  std::optional<Pose> pose_;
  std::shared_ptr<const TriangleIndex> index_;
  Metric<double> metric_;
  double range_;
};

/// Why the model's walls cannot act in this box, if they cannot: particles that cross a periodic face must
/// not find a wall in another place.
std::optional<std::string> fault_of_walls(const Model& model, const Box& box);

}  // namespace forcelink
