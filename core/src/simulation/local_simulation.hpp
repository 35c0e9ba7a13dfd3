#pragma once

#include <optional>
#include <set>

#include <forcelink/simulation.hpp>
#include <forcelink/start.hpp>

#include "edit/edit.hpp"
#include "engine/engine.hpp"
#include "inspect/force_samples.hpp"
#include "model/parked_contacts.hpp"
#include "observe/subject.hpp"
#include "plugins/force_registry.hpp"

namespace forcelink {

/// What all ranks are told of a new simulation.
struct Origin {
  std::uint64_t particles = 0;
  Precision precision = Precision::mixed;
  std::optional<Lattice> lattice;  ///< of which each makes its slice; or else the first has the whole system
  Units units = Units::lj;         ///< of the lattice
};

/// One rank's part of a Simulation, which documents its members. With one rank, it is all of it.
///
/// Every rank makes the same calls of those that are not const. What has an element for each particle is
/// whole on the first rank, and absent on the others. The engine is made when it is first needed. It
/// follows an edit of the particles at once, and changes of settings when it is next needed.
class LocalSimulation {
 public:
  LocalSimulation(const Origin& origin, System whole, const Options& options, const Communicator& ranks);

  void load_plugins(const std::filesystem::path& folder);
  void add_set(const std::string& name, const Selection& selection);
  /// Only keeps the name.
  void add_changing_set(const std::string& name) { sets_.add_changing(name, start()); }
  [[nodiscard]] bool is_changing_set(const std::string& name) const { return sets_.is_changing(name); }
  std::vector<bool> members(const std::string& set);

  void add_interaction(const std::string& set1, const std::string& set2, const ForceChoice& force,
                       const Cutoff& cutoff, const Parameters& params, const Ending& ending);
  void add_one_way(const std::string& on, const std::string& from, const ForceChoice& force,
                   const Cutoff& cutoff, const Parameters& params, const Ending& ending);
  void add_field(const std::string& set, const ForceChoice& force, const Parameters& params);
  void add_bonded(Bonded groups, const std::string& type, const ForceChoice& force, const Parameters& params);
  void add_on_ends(Bonded groups, const std::string& type, const ForceChoice& force,
                   const Parameters& params);
  void add_wall(const std::string& set, const Wall& wall, const ForceChoice& force, const Cutoff& cutoff,
                const Parameters& params, const Ending& ending);
  void remove_interaction(std::size_t index);
  void set_force(std::size_t index, const ForceChoice& force, const Parameters& params);

  void set_params(std::size_t index, const Parameters& params);
  void add_variable(const std::string& name, const Variable& variable);
  std::size_t add_bias(const std::string& energy, const Parameters& params);
  void remove_bias(std::size_t number);
  void set_exclusions(const Exclusions& exclusions);
  void set_bonded_weights(std::size_t index, const BondedWeights& weights);
  void set_constraints(const std::vector<Constraint>& constraints);
  void set_rigid(const std::vector<std::string>& sets);
  void set_integrator(const Integrator& integrator);
  void set_frozen(const std::vector<std::string>& sets);
  void set_unthermostatted(const std::vector<std::string>& sets);
  void ramp_box(const std::array<std::optional<Ramp>, 3>& lengths);
  void set_driving(const Driving& driving);
  void declare_types(const Driving& driving);
  void set_wall_movement(std::size_t index, const Movement& movement);
  void set_seed(std::uint64_t seed);
  void set_noise_stream(std::uint64_t stream);
  void set_skin(double skin);
  void thermalize_spins(bool replace);

  void simulate(std::uint64_t steps, const std::vector<Cadence>& cadences);
  /// What the last simulate() has measured, also if it failed.
  std::vector<Sample> take_samples() { return std::exchange(samples_, {}); }

  bool conserves_momentum() { return engine().integrator().variant.conserves_momentum; }
  double degrees_of_freedom() { return engine().integrator().facts.freedoms; }
  Observables observe();
  std::vector<double> energies();
  std::vector<Vector> forces();
  std::vector<Vector> torques();
  std::future<System> state_later();
  Snapshot snapshot();
  std::map<std::string, double> variables();
  Derivative derivative(std::size_t index, const std::string& parameter);
  Pairs pairs(std::size_t index);
  WallLoad wall_load(std::size_t index);

  // These serve an Observer.
  [[nodiscard]] Situation situation() const;
  ParticleView view(Detail detail);
  NamedValues named_values(const std::string& name);
  std::shared_ptr<const ForcePlan> plan_observable(const FromPlugin& quantity, const Parameters& params);
  [[nodiscard]] std::unique_ptr<AnalysisDevice> make_analysis_device() const {
    return device_.make_analysis_device();
  }

  void restore(const Snapshot* snapshot);
  void restore_contacts(const Snapshot* snapshot);
  void set_images(const std::vector<Image>* images);
  void set_positions(const std::vector<Vector>* positions);
  void set_velocities(const std::vector<Vector>* velocities);
  void set_attributes(const Attributes* attributes);
  void set_masses(const std::vector<double>* masses);
  void set_charges(const std::vector<double>* charges);
  void set_types(const std::vector<std::uint32_t>* types, const std::vector<std::string>* names);
  void set_box(const Box& box, Scale positions);
  std::vector<std::int64_t> add_particles(const System* particles);
  void remove_particles(const std::vector<std::int64_t>* ids);
  void add_groups(Bonded kind, const GroupIds* groups, const std::string& type);
  void remove_groups(Bonded kind, const GroupIds* groups);

  // These are for one rank alone.
  std::size_t add_external_force(ExternalForce force, Momentum momentum, std::optional<double> cutoff);
  void remove_external_force(std::size_t number);
  DeviceState state_on_device();
  CheckReport check();
  ExportedKernel export_kernel(std::size_t index);

  [[nodiscard]] std::optional<std::size_t> changed_force(const Snapshot& snapshot) const;
  [[nodiscard]] bool shares_origin(const Snapshot& snapshot) const;
  [[nodiscard]] Revision revision() const { return revision_; }
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Interaction& interaction(std::size_t index) const;
  [[nodiscard]] const std::string& device() const { return device_description_; }
  [[nodiscard]] const Profile& profile() const { return profile_; }
  [[nodiscard]] Box box() const { return engine_ ? engine_->box() : start().box; }
  [[nodiscard]] bool converged() const {
    return engine_ && engine_->state().fire.converged != 0 && !pending_;
  }

  void warn(const std::string& text);

 private:
  [[nodiscard]] const System& start() const { return *model_.system; }
  [[nodiscard]] const Slicing& share() const { return model_.share; }
  void require_one_rank(const char* what) const;

  /// It has followed every change.
  Engine& engine();
  void start_engine(std::optional<ExactState> exact);
  /// Changes what is held, unless that is refused.
  void hold(const std::function<void(Model&)>& change);
  /// For a new engine.
  void put_on_constraints();
  /// Follows a change of settings, with these of Change's flags.
  void note_change(unsigned flags = 0);
  /// Has any engine follow the settings now, and drops it if they do not go together as yet.
  void follow_settings();
  /// Takes the particles back to the host.
  void drop_engine();
  void start_from(System slice);
  /// Warns of what the settings leave out or give twice, once for each arrangement of them.
  void review();
  void warn_of_ranges();

  [[nodiscard]] double shear_rate() const { return model_.driving.shear_rate(model_.clock.now()); }
  /// As Engine::advance(), with the events and the sources acting on the way.
  void advance(std::uint64_t steps, const StepDriver::IsDue& is_due = {},
               const Engine::OnTotals& on_totals = {});
  void react(std::vector<Firing> firings);
  void divide(const Reactions& reactions);
  void insert(std::size_t number);
  void try_sources(const std::vector<ParticleSource>& sources);
  /// Returns what work() does on the first rank. Every rank throws the InputError that it throws.
  template <class Work> auto on_first_rank(const Work& work) {
    decltype(work()) result{};
    std::string refusal;
    try {
      if (share().is_first()) result = work();
    } catch (const InputError& error) {
      refusal = error.what();
    }
    if (refusal = share().from_first(refusal); !refusal.empty()) throw SharedRefusal(refusal);
    return result;
  }

  /// The slice that a new engine would start from. Its velocities are relative to any flow.
  System current();
  std::future<System> slice_later();
  /// What a second engine needs to stand where this one does, without the external forces and the biases.
  std::pair<Model, ExactState> copy_of_state(Precision precision);
  std::future<System> with_measured_columns(std::future<System> slice);

  /// It is called again if the edit cannot be made in place, so it must leave what it captures as it is.
  using EditFunction = std::function<void(Edit&)>;
  void edit(const EditFunction& apply);
  bool edit_in_place(const EditFunction& apply);
  void finish_edit(Edit& edit);
  /// Has the first rank edit the whole of `slice`, and starts from the result with no engine.
  void edit_whole(System slice, const Contacts& contacts, const EditFunction& apply);

  /// `interaction` with this force, ready to run. Nothing is changed.
  Interaction with_force(Interaction interaction, const ForceChoice& choice, const Parameters& params);
  /// Makes it ready to run, unless it is refused. `earlier` has been checked against the particles.
  void prepare(Interaction& interaction, const Interaction* earlier = nullptr);
  void replace_interaction(std::size_t index, Interaction changed);
  void add(const Interaction& target, const ForceChoice& choice, const Parameters& params);

  SetPointer find_set(const std::string& name, const char* argument) {
    return sets_.find(name, start(), share(), argument);
  }
  void replace_sets(std::vector<SetPointer> Model::*role, const std::vector<std::string>& names,
                    const char* argument);

  std::optional<std::string> first_warning_;  ///< about the system, from before there was a way to say it
  Model model_;
  ForceRegistry registry_;
  Sets sets_;
  ParkedContacts parked_contacts_;
  ForceSamples force_samples_;
  Device device_;
  std::string device_description_;
  Profile profile_;
  bool is_profiled_;
  std::function<void(const std::string&)> on_message_;
  std::set<std::string> warnings_;
  std::shared_ptr<Backend> backend_;        ///< it outlasts an engine, with its memory and its kernels
  std::shared_ptr<Backend> probe_backend_;  ///< likewise, for derivatives
  std::optional<Engine> engine_;
  std::optional<Change> pending_;  ///< what the engine has yet to follow
  Revision revision_;
  std::vector<Sample> samples_;
  bool is_stirred_ = false;  ///< a thermostat has acted since the velocities or the sets last changed
  bool is_reviewed_ = false, has_warned_of_range_ = false, has_chosen_noise_ = false;
};

}  // namespace forcelink
