#include "backend/scenery.hpp"

#include <algorithm>

namespace forcelink {

Scenery Scenery::on_host() {
  return Scenery([](std::shared_ptr<void>& memory, std::span<const std::byte> bytes) {
    const auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
    memory = copy;
    return copy->data();
  });
}

void Scenery::follow(const DrivingPlan& plan) {
  plan_ = &plan;
  std::erase_if(meshes_,
                [&](const auto& entry) { return std::ranges::count(plan.meshes, entry.first) == 0; });
  std::vector<TriangleGrid> grids;
  for (const std::shared_ptr<const TriangleIndex>& index : plan.meshes) {
    if (!meshes_.contains(index)) {
      KeptMesh mesh{.grid = index->grid};
      mesh.grid.triangles = keep(mesh.triangles, *index->triangles);
      mesh.grid.starts = keep(mesh.starts, index->starts);
      mesh.grid.entries = keep(mesh.entries, index->entries);
      meshes_[index] = std::move(mesh);
    }
    grids.push_back(meshes_.at(index).grid);
  }
  fixed_ = {.grids = keep(grids_, grids),
            .guides = keep(guides_, plan.guides),
            .reflectors = keep(reflectors_, plan.reflectors)};
}

Surroundings Scenery::at(const Instant& now) {
  std::vector<Pose> poses;
  for (const std::shared_ptr<const RigidMotion>& motion : plan_->motions) poses.push_back(motion->pose(now));
  Surroundings around = fixed_;
  around.shear_rate = plan_->shear ? plan_->shear->rate(now) : 0;
  around.poses = keep(poses_, poses);
  return around;
}

}  // namespace forcelink
