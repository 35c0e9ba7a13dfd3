#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/check.hpp>
#include <forcelink/export.hpp>
#include <forcelink/forces.hpp>
#include <forcelink/options.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

struct OfTypes {
  std::vector<std::string> names;
};
struct WithIds {
  std::vector<std::int64_t> ids;
};
/// The particles with min <= position < max when the set is made. Bounds may be infinite.
struct InRegion {
  Vector min{}, max{};
};
using Selection = std::variant<OfTypes, WithIds, InRegion>;

/// Whether a pair's energy at the cutoff is subtracted from its energy.
enum class Shift : bool { no, yes };

/// Velocity Verlet.
struct Nve {
  double dt = 0;
};

/// Totals over all particles.
struct Observables {
  std::uint64_t step = 0;
  double time = 0;
  double temperature = 0;  ///< over 3N - 3 degrees of freedom, or 3N if a field acts
  double kinetic_energy = 0;
  double potential_energy = 0;
  double pressure = 0;
  double volume = 0;
  std::array<double, 6> virial{};  ///< the sum of r F over pairs: xx, yy, zz, xy, xz, yz

  [[nodiscard]] double total_energy() const { return kinetic_energy + potential_energy; }
};

struct ExportedKernel {
  std::string ptx;
  std::string prototype;  ///< the kernel's declaration, as CUDA source
};

/// Particles, the forces on them, and the device that moves them.
///
/// Reading never changes the trajectory, and neither does the way a run is cut into calls of simulate().
/// Anything may be changed between calls. One thread at a time may use a Simulation.
class FORCELINK_API Simulation {
 public:
  explicit Simulation(System system, Options options = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Makes the forces of every plugin in `folder` available by name.
  void load_plugins(const std::filesystem::path& folder);

  /// Names a set of particles. "all" and each type are sets already.
  void add_set(const std::string& name, const Selection& selection);

  /// Adds a pair force on every pair that has one particle in each set. Interactions add up.
  void add_interaction(const std::string& set1, const std::string& set2, const ForceChoice& force,
                       double cutoff, const Parameters& params = {}, Shift shift = Shift::no);

  /// Adds a field, which acts on each particle of a set.
  void add_field(const std::string& set, const ForceChoice& force, const Parameters& params = {});

  /// Gives an interaction another force or other parameters. They count from 0, in the order that pair forces
  /// and fields were added. With `table` dispatch, a new formula needs no compilation.
  void set_force(std::size_t interaction, const ForceChoice& force, const Parameters& params = {});

  void set_integrator(const Nve& integrator);

  /// Seeds the noise that forces read. The default is 1.
  void set_seed(std::uint64_t seed);

  /// How far neighbour lists reach past the cutoff. It affects speed and rounding only.
  void set_skin(double skin);

  void simulate(std::uint64_t steps);

  [[nodiscard]] std::size_t particle_count() const;

  /// The number of steps made so far.
  [[nodiscard]] std::uint64_t step() const;

  [[nodiscard]] Observables observe();

  /// The force on each particle, in order of id.
  [[nodiscard]] std::vector<Vector> forces();

  /// The particles as they are now, in order of id, wrapped into the box and with every array filled.
  [[nodiscard]] System state();

  void set_positions(const std::vector<Vector>& positions);
  void set_velocities(const std::vector<Vector>& velocities);

  /// Tests each interaction's law at its own parameters. It changes nothing.
  [[nodiscard]] CheckReport check();

  /// A kernel that evaluates one pair interaction's law over an array of distances. It needs no GPU.
  [[nodiscard]] ExportedKernel export_kernel(std::size_t interaction);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace forcelink
