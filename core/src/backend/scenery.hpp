#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "plan/driving_plan.hpp"

namespace forcelink {

/// Keeps the arrays of a plan's Surroundings in the memory of a device.
class Scenery {
 public:
  /// As ParticleStore::keep().
  using Keep = std::function<void*(std::shared_ptr<void>& memory, std::span<const std::byte> bytes)>;

  explicit Scenery(Keep keep) : keep_(std::move(keep)) {}
  static Scenery on_host();

  /// It borrows the plan. A mesh that it has already is not copied again.
  void follow(const DrivingPlan& plan);
  /// For the passes that are queued next, with no firings. Throws an InputError if a formula fails there.
  Surroundings at(const Instant& now);

 private:
  struct KeptMesh {
    std::shared_ptr<void> triangles, starts, entries;
    TriangleGrid grid;
  };

  template <class T> const T* keep(std::shared_ptr<void>& memory, const std::vector<T>& values) {
    return values.empty() ? nullptr : static_cast<const T*>(keep_(memory, std::as_bytes(std::span(values))));
  }

  Keep keep_;
  const DrivingPlan* plan_ = nullptr;
  Surroundings fixed_;
  std::map<std::shared_ptr<const TriangleIndex>, KeptMesh> meshes_;
  std::shared_ptr<void> poses_, grids_, guides_, reflectors_;
};

}  // namespace forcelink
