// Finds room for what a source inserts.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <forcelink/driving.hpp>

namespace forcelink {

/// How many a source is to have inserted by a step.
std::uint64_t count_by(const ParticleSource& source, std::uint64_t step, double dt);

struct Obstacle {
  Vector position;
  double diameter;
};

/// Whether a particle of this type and radius is clear of the walls at a position.
using IsClearOfWalls = std::function<bool(const Vector& position, const std::string& type, double radius)>;

class Insertion {
 public:
  /// Makes those numbered from `first` to before `end`. It borrows the source, and throws an InputError if
  /// they are wrong.
  Insertion(const ParticleSource& source, std::uint64_t first, std::uint64_t end, std::uint64_t key,
            const Box& box);

  [[nodiscard]] double largest_diameter() const { return largest_diameter_; }
  /// Returns those that have found room, whose molecule ids count from 1 if they are molecules. `placed` gets
  /// their number.
  System place(std::vector<Obstacle> obstacles, const IsClearOfWalls& is_clear, std::uint64_t& placed) &&;

 private:
  const ParticleSource& source_;
  std::uint64_t key_;
  Box box_;
  std::vector<System> items_;
  double largest_diameter_ = 0;
};

}  // namespace forcelink
