// A force that the caller computes for all particles at once, inside each step.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <forcelink/system.hpp>

namespace forcelink {

/// Where the particles are, in order of id.
struct Configuration {
  std::vector<Vector> positions;  ///< wrapped into the box
  std::vector<Image> images;
};

/// Every pair within a cutoff, from both sides, in order of its first particle. In a small box that includes
/// further images, a particle's own too. Nothing is excluded.
struct PairList {
  std::size_t count = 0;
  /// All the first particles, and then all the second, as places in order of id.
  const std::int64_t* indices = nullptr;
  /// x, y and z of each: the second's position plus the shift, less the first's.
  const double* separations = nullptr;
  const std::int32_t* shifts = nullptr;  ///< likewise, in edges of the box
};

/// What an external force is shown. The arrays are copies, which are complete when the force is called and
/// last as long as any copy of `owner`.
struct ExternalFrame {
  std::uint64_t step = 0;
  double time = 0;
  Box box;
  std::size_t particle_count = 0;

  /// x, y and z of each particle in turn, in order of id, in the memory of the device that moves them.
  const double* positions = nullptr;
  const std::int32_t* images = nullptr;
  PairList pairs{};  ///< in the same memory, if the force has a cutoff
  std::shared_ptr<const void> owner;
  /// For the ids, types, masses and charges; its positions, velocities and box are old. While a copy of this
  /// pointer is kept, a frame that has the same one has the same particles.
  std::shared_ptr<const System> given{};

  std::optional<int> gpu;  ///< CUDA's number for that device; none for the CPU
  void* stream = nullptr;  ///< the cudaStream_t on which the engine will read the forces

  /// Copies the arrays to the host, from any device. It holds the arrays as `owner` does.
  std::function<Configuration()> to_host;
  /// Copies any bytes of the arrays to the host.
  std::function<void(void* to, const void* from, std::size_t bytes)> fetch{};
};

/// A borrowed array with three numbers for each particle, in order of id.
struct ForceArray {
  const void* data = nullptr;
  std::size_t particle_count = 0;
  bool is_float = false;                      ///< otherwise its numbers are doubles
  std::array<std::int64_t, 2> strides{3, 1};  ///< in numbers: to the next particle, and to the next axis
  /// Whether it is on the frame's GPU. The work that fills it must then be over, or be queued on the frame's
  /// stream.
  bool is_on_gpu = false;
  std::shared_ptr<const void> owner;  ///< if there is one, it is kept until the array has been read

  ForceArray() = default;
  ForceArray(std::vector<Vector> forces) : particle_count(forces.size()) {
    const auto kept = std::make_shared<const std::vector<Vector>>(std::move(forces));
    data = kept->data();
    owner = kept;
  }
};

struct ExternalResult {
  double energy = 0;
  ForceArray forces;
  /// The sum of r F, as xx, yy, zz, xy, xz, yz. A force that gives none is a field, and has no part in the
  /// pressure.
  std::optional<std::array<double, 6>> virial;
  /// If so, `forces` holds the derivative of the energy by the separation of each of the frame's pairs. The
  /// forces and the virial follow from those.
  bool is_by_separation = false;
};

/// Whether the forces add up to 0, as those between particles do. The temperature and the thermostats then
/// leave out the motion of the centre of mass.
enum class Momentum : bool { not_conserved, conserved };

/// It is called for each step and each measurement, so perhaps several times for one configuration. It must
/// not use the Simulation.
using ExternalForce = std::function<ExternalResult(const ExternalFrame&)>;

}  // namespace forcelink
