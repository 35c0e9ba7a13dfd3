#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/check.hpp>
#include <forcelink/driving.hpp>
#include <forcelink/export.hpp>
#include <forcelink/external_force.hpp>
#include <forcelink/forces.hpp>
#include <forcelink/integrators.hpp>
#include <forcelink/observables.hpp>
#include <forcelink/options.hpp>
#include <forcelink/plugins.hpp>
#include <forcelink/start.hpp>
#include <forcelink/system.hpp>
#include <forcelink/variables.hpp>
#include <forcelink/walls.hpp>

namespace forcelink {

struct OfTypes {
  std::vector<std::string> names;
};
struct WithIds {
  std::vector<std::int64_t> ids;
};
/// The particles with min <= position < max when the set is made; later ones do not join. Bounds may be
/// infinite.
struct InRegion {
  Vector min{}, max{};
};
using Selection = std::variant<OfTypes, WithIds, InRegion>;

/// Whether a pair's energy at the cutoff is subtracted from its energy.
enum class Shift : bool { no, yes };

/// Takes the energy and the force smoothly to 0 between `start` and the cutoff.
struct Switch {
  double start = 0;
};

/// Adds the energy and the virial that a uniform fluid would have beyond the cutoff.
struct Tail {};

/// Sums the force over all periodic images. The cutoff then only divides the work.
struct LongRange {
  /// Bounds the RMS error of the force, over the force between two RMS charges at their mean spacing.
  double accuracy = 1e-4;
};

/// What happens at the cutoff.
using Ending = std::variant<Shift, Switch, Tail, LongRange>;

/// The groups of a System. Impropers take the forces of dihedrals.
enum class Bonded { bonds, angles, dihedrals, impropers };

/// Bonded groups, each as the ids of its members.
using GroupIds = std::vector<std::vector<std::int64_t>>;

/// Whether the particles keep their fractions of a new box's edges, or else their wrapped positions.
enum class Scale : bool { no, yes };

/// The pairs that pair forces leave out, by the shortest path along bonds: one bond, two or three.
struct Exclusions {
  bool one_two = false, one_three = false, one_four = false;
};

/// Factors for the pairs that are one, two and three bonds apart.
using BondedWeights = std::array<double, 3>;

/// Holds the bonds of a type, or of "all", at a length; or such angles, whose two bonds must be held too.
struct Constraint {
  Bonded groups = Bonded::bonds;
  std::string type;
  double value = 0;  ///< a length, or an angle in radians
};

/// Totals over all particles. Tensors are xx, yy, zz, xy, xz, yz.
struct Observables {
  std::uint64_t step = 0;
  double time = 0;
  /// Over the degrees of freedom of the particles that can move. If momentum is conserved, this and the
  /// pressure leave out the motion of the centre of mass.
  double temperature = 0;
  double kinetic_energy = 0;
  double rotational_energy = 0;  ///< which is part of the kinetic energy
  double potential_energy = 0;
  double pressure = 0;
  double volume = 0;
  std::array<double, 6> virial{};  ///< the sum of r F over pairs and bonded groups
  std::array<double, 6> pressure_tensor{};

  [[nodiscard]] double total_energy() const { return kinetic_energy + potential_energy; }
};

/// The steps `origin`, `origin + every` and so on.
struct Cadence {
  std::uint64_t every = 1, origin = 0;

  [[nodiscard]] bool is_due(std::uint64_t step) const {
    return step >= origin && (step - origin) % every == 0;
  }
  [[nodiscard]] std::uint64_t steps_to_next(std::uint64_t step) const {
    return step < origin ? origin - step : every - (step - origin) % every;
  }
};

/// The totals and the box at one step.
struct Sample {
  Observables totals;
  Box box;
};

/// Where a simulation's time has gone.
struct Profile {
  struct Phase {
    double seconds = 0;
    std::uint64_t count = 0;
  };

  /// Planning, linking and loading: at the start, and after a change.
  Phase setup;
  Phase steps;  ///< forces and motion
  Phase lists;  ///< sorting the particles and finding their neighbours
  Phase measurements;
  double skin = 0;
  double list_length = 0;  ///< entries for each particle, with the padding
  double ghosts = 0;       ///< for each particle, with several ranks
};

/// All that a simulation has come to, as opposed to what it was told.
struct Snapshot {
  System system;
  std::uint64_t step = 0;
  double time = 0;
  std::string exact;  ///< the engine's own bytes, which make the next steps the same to the bit
};

/// A copy of the particles in the memory of the device that moves them. Particle k, in order of id, has its
/// x, y and z from element `k * stride` of each array.
struct DeviceState {
  const double *positions = nullptr, *velocities = nullptr, *forces = nullptr;
  std::size_t stride = 0;
  std::optional<int> gpu;             ///< CUDA's number for it; none for the CPU
  std::shared_ptr<const void> owner;  ///< the arrays last as long as this does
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
  explicit Simulation(System system, const Options& options = {});
  /// As from make_lattice(), with its temperature in these units. Each rank makes only its own part.
  Simulation(const Lattice& lattice, Units units, const Options& options);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Makes the forces of every plugin in `folder` available by name.
  void load_plugins(const std::filesystem::path& folder);

  /// Names a set of particles. "all" and each type are sets already.
  void add_set(const std::string& name, const Selection& selection);

  /// Names the particles for which a formula is not 0. That is tested anew for each measurement, so only
  /// observables can use the set.
  void add_changing_set(const std::string& name, const std::string& condition);

  /// Whether each particle is in a set, in order of id.
  [[nodiscard]] std::vector<bool> members(const std::string& set);

  /// Adds a pair force on every pair that has one particle in each set. Interactions add up.
  void add_interaction(const std::string& set1, const std::string& set2, const ForceChoice& force,
                       const Cutoff& cutoff = {}, const Parameters& params = {},
                       const Ending& ending = Shift::no);

  /// The same, but the particles of `from` feel nothing in return. A pair counts half its energy.
  void add_one_way(const std::string& on, const std::string& from, const ForceChoice& force,
                   const Cutoff& cutoff = {}, const Parameters& params = {},
                   const Ending& ending = Shift::no);

  /// Adds a field, which acts on each particle of a set.
  void add_field(const std::string& set, const ForceChoice& force, const Parameters& params = {});

  /// Adds a force on the groups of one type, or of "all". Bonds can take any pair force too.
  void add_bonded(Bonded groups, const std::string& type, const ForceChoice& force,
                  const Parameters& params = {});

  /// Adds a bond's force between the first and the last member of each such angle or dihedral. A PerType goes
  /// by the type of the group, and a PerPair by the types of the two particles.
  void add_on_ends(Bonded groups, const std::string& type, const ForceChoice& force,
                   const Parameters& params = {});

  /// Adds a pair force between a surface and each particle of a set. One that gets through is a failure.
  void add_wall(const std::string& set, const Wall& wall, const ForceChoice& force, const Cutoff& cutoff = {},
                const Parameters& params = {}, const Ending& ending = Shift::no);

  void set_wall_movement(std::size_t interaction, const Movement& movement);
  [[nodiscard]] std::size_t interaction_count() const;
  [[nodiscard]] ForceInfo force_of(std::size_t interaction) const;

  /// Later interactions get a number that is one lower.
  void remove_interaction(std::size_t interaction);

  /// Gives an interaction another force or other parameters. They count from 0, in the order that they were
  /// added. With `table` dispatch, a new formula needs no compilation, unless it is a field.
  void set_force(std::size_t interaction, const ForceChoice& force, const Parameters& params = {});

  /// Replaces these parameters of an interaction. Its force and its other parameters stay.
  void set_params(std::size_t interaction, const Parameters& params);

  /// Adds a force that the caller computes, and returns its number, from 0. If it throws, or gives a number
  /// that is not finite, the simulation stays at that step. It needs all particles on one rank.
  /// With a cutoff, its frames have `pairs`.
  std::size_t add_external_force(ExternalForce force, Momentum momentum = Momentum::not_conserved,
                                 std::optional<double> cutoff = {});

  /// Later external forces get a number that is one lower.
  void remove_external_force(std::size_t number);

  void set_exclusions(const Exclusions& exclusions);
  /// Scales one pair interaction between bonded neighbours, in place of the exclusions.
  void set_bonded_weights(std::size_t interaction, const BondedWeights& weights);

  /// The particles are put on the constraints before they are next read or moved.
  void set_constraints(const std::vector<Constraint>& constraints);
  /// The members of one of these sets that share a molecule id move as one body, in the shape that they have.
  void set_rigid(const std::vector<std::string>& sets);

  void set_integrator(const Integrator& integrator);

  /// The particles of these sets lose their velocities and stay where they are in the box.
  void set_frozen(const std::vector<std::string>& sets);

  /// The particles of these sets feel no thermostat and no noise of the integrator's.
  void set_unthermostatted(const std::vector<std::string>& sets);

  /// Stretches the box and the positions about its centre, so that `edges[k][k]` follows `lengths[k]`. An
  /// axis with no ramp is left alone.
  void ramp_box(const std::array<std::optional<Ramp>, 3>& lengths);

  /// Replaces all earlier driving. Velocities relative to the flow stay as they are when the shear changes;
  /// those that are read and set include the flow.
  void set_driving(const Driving& driving);

  /// Seeds the noise of forces and integrators. The default is 1.
  void set_seed(std::uint64_t seed);

  /// Chooses among the seed's independent streams of noise. The default is 0 for generated positions. For any
  /// others, also those that are set before the first step, it is a digest of the state. So a simulation that
  /// starts from another's state does not repeat its noise.
  void set_noise_stream(std::uint64_t stream);

  /// If the forces make particles turn, gives them random spins at the temperature of their velocities. Spins
  /// that they have already stay, unless `replace` is set.
  void thermalize_spins(bool replace = false);

  /// How far neighbour lists reach past the cutoff. It affects speed and rounding only.
  void set_skin(double skin);

  /// With Fire, it stops early once it has converged.
  void simulate(std::uint64_t steps);

  /// The same, and it measures at each step on the way that a cadence names, but for the first and the last.
  /// A GPU does not wait for that. `samples` gains them, also if a later step fails.
  void simulate(std::uint64_t steps, const std::vector<Cadence>& cadences, std::vector<Sample>& samples);

  /// Whether Fire has met its tolerance.
  [[nodiscard]] bool converged() const;

  /// Whether the present forces and integrator keep the total momentum.
  [[nodiscard]] bool conserves_momentum();

  /// The degrees of freedom that the temperature counts.
  [[nodiscard]] double degrees_of_freedom();

  /// The device in words, or those of all ranks.
  [[nodiscard]] std::string device() const;

  /// All 0 unless the options ask for it.
  [[nodiscard]] Profile profile() const;

  [[nodiscard]] Box box() const;

  [[nodiscard]] std::size_t particle_count() const;

  [[nodiscard]] std::vector<std::string> type_names() const;

  /// The number of steps made so far.
  [[nodiscard]] std::uint64_t step() const;
  [[nodiscard]] double time() const;

  [[nodiscard]] Observables observe();

  /// The potential energy of each interaction, and then of each external force and each bias.
  [[nodiscard]] std::vector<double> energies();

  /// Names a collective variable, for the formulas of biases and observables.
  void add_variable(const std::string& name, const Variable& variable);

  /// Adds an energy formula of variables, with its forces, and returns its number. Those after a removed one
  /// move up.
  std::size_t add_bias(const std::string& energy, const Parameters& params = {});
  void remove_bias(std::size_t number);

  /// Names a number for each particle, for the formulas of observables, and returns the names that it has
  /// defined: NAME, or NAME_OUTPUT for each output of a plugin that has several.
  std::vector<std::string> add_quantity(const std::string& name, const Quantity& quantity,
                                        const Parameters& params = {});

  /// A formula for each particle, in order of id, such as "energy" or "virial_xy".
  [[nodiscard]] std::vector<double> per_particle(const std::string& formula);

  /// Its formula can use the totals of observe(), by their names in the log.
  [[nodiscard]] Measured measure(const Observable& observable);

  /// The parameter is "sigma"; or "sigma.A" if it is given by type, "sigma.A.B" if by pair, and "p.0" in an
  /// array. It is found by differences in double precision, on a copy of the state.
  [[nodiscard]] Derivative derivative(std::size_t interaction, const std::string& parameter);

  /// The pairs on which a pair force, a wall or a bond force acts. They are found on the CPU.
  [[nodiscard]] Pairs pairs(std::size_t interaction);

  [[nodiscard]] WallLoad wall_load(std::size_t interaction);

  /// What thermostats, sources and events have added up since the first step, by their `counter`.
  [[nodiscard]] std::map<std::string, double> counters() const;

  /// The force on each particle, in order of id.
  [[nodiscard]] std::vector<Vector> forces();

  /// Likewise. Empty unless a force reads orientations or spins, or gives torques: only then do particles
  /// turn.
  [[nodiscard]] std::vector<Vector> torques();

  /// The particles as they are now, in order of id, wrapped into the box and with every array filled. Their
  /// attributes include those that the forces write.
  [[nodiscard]] System state();

  /// The same, for another thread: this only takes a copy on the device, and the future's get() does the
  /// rest.
  [[nodiscard]] std::future<System> state_later();

  /// For your own kernels: nothing goes through the host. The arrays are complete when this returns.
  [[nodiscard]] DeviceState state_on_device();

  /// After a SimulationError, it is of the last step that was completed.
  [[nodiscard]] Snapshot snapshot();

  /// Goes on from a snapshot, taken on any device, of a simulation that has or began with the same
  /// particles. That undoes edits of the particles, the groups and the box, but no setting. With the same
  /// settings and device, the steps that follow are those of the first simulation, to the bit. Any later
  /// change of a setting gives that up, so this comes last.
  void restore(const Snapshot& snapshot);

  /// They may be wrapped or unwrapped. Wrapped ones near the present positions are reached by the shortest
  /// way, so positions that are put back get their old images. Unrelated ones start with images of 0.
  void set_positions(const std::vector<Vector>& positions);
  void set_images(const std::vector<Image>& images);
  void set_velocities(const std::vector<Vector>& velocities);

  /// Adds these attributes, or replaces them.
  void set_attributes(const Attributes& attributes);

  void set_masses(const std::vector<double>& masses);
  void set_charges(const std::vector<double>& charges);

  /// `types` index `names`, or the present names if there are none. New names become types. The sets of
  /// types follow, and masses stay.
  void set_types(const std::vector<std::uint32_t>& types, const std::vector<std::string>& names = {});

  /// Its dimensions and periodic edges must be the present ones. Velocities and images stay.
  void set_box(const Box& box, Scale positions = Scale::yes);

  /// Adds particles with their bonded groups, and returns their ids, which no particle has had before. Types
  /// go by name; with no names, `types` index the simulation's. With no masses, each takes that of its type's
  /// latest particle. They need the simulation's attributes, but for those that have a default or that a
  /// force computes. The system's box serves only to unwrap its positions, and its ids are ignored.
  std::vector<std::int64_t> add_particles(const System& particles);

  /// Removes the particles, and every bonded group that has one of them.
  void remove_particles(const std::vector<std::int64_t>& ids);

  /// The type may be a new one. A group that is there already with this type is refused.
  void add_groups(Bonded kind, const GroupIds& groups, const std::string& type = "1");

  /// Removes the groups, of any type, that have these members in this order or its reverse.
  void remove_groups(Bonded kind, const GroupIds& groups);

  /// Tests each interaction's potential at its own parameters. It changes nothing.
  [[nodiscard]] CheckReport check();

  /// A kernel that evaluates one pair interaction's law over an array of distances. It needs no GPU.
  [[nodiscard]] ExportedKernel export_kernel(std::size_t interaction);

 private:
  friend struct SimulationAccess;

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace forcelink
