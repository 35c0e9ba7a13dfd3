#include <forcelink/job.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <forcelink/ranks.hpp>
#include <nlohmann/json.hpp>

#include "config/config.hpp"
#include "config/json_file.hpp"
#include "config/output_section.hpp"
#include "formats/checkpoint.hpp"
#include "integrators/barostat.hpp"
#include "run/config_check.hpp"
#include "run/file_bodies.hpp"
#include "run/memory_estimate.hpp"
#include "run/rehearsal.hpp"
#include "run/runner.hpp"
#include "simulation/internals.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

/// What messages call an interaction that is given as text.
constexpr const char* entry_name = "entry";

/// For a stage that is still on the way to its "box".
void check_beside_box(const IntegratorConfig& integrator, const Lengths& ramped, const Box& box) {
  if (std::holds_alternative<Fire>(integrator.method))
    integrator.place.fail("a minimisation may end at any step, so it cannot reach this stage's box");
  for (std::size_t k = 0; k < ramped.size(); ++k) {
    if (ramped[k] && integrators::has_pressure_along(k, integrator.method, box))
      integrator.place.fail(fmt::format("this stage sets the box along {}, so a pressure cannot", "xyz"[k]));
  }
}

constexpr const char* ramp_without_length = R"(a ramp that is not in the config needs its own "steps")";

/// A rehearsal says much of what the simulation itself does.
Options without_repeats(Options options) {
  options.on_message = [tell = std::move(options.on_message),
                        told = std::make_shared<std::set<std::string>>()](const std::string& message) {
    if (tell && told->insert(message).second) tell(message);
  };
  return options;
}

std::string origin_of(const ForceChoice& force, const ForceInfo& info) {
  if (const auto* const source = std::get_if<Source>(&force)) return source->file.string();
  const auto* const formula = std::get_if<Formula>(&force);
  if (formula == nullptr) return info.file.string();
  if (formula->force.empty()) return "energy: " + formula->energy;
  return fmt::format("{}force: {}", formula->energy.empty() ? "" : "energy: " + formula->energy + "; ",
                     formula->force);
}

Simulation first_simulation(const Config& config, const Options& options) {
  refuse_if_too_large(config, options);
  if (options.ranks != nullptr && options.ranks->count() > 1) {
    if (const auto lattice = plain_lattice(config.system, config.seed))
      return {*lattice, config.units, options};
  }
  StartingState start =
      build_start(config.system, config.units, config.seed, !config.rigid.empty(), options.on_message);
  if (!start.bodies.empty()) {
    start.system = checked_system(std::move(start.system), Precision::full);
    require_rigid(config, start.system, start.bodies);
  }
  return Simulation(std::move(start.system), options);
}

void require_ramp_lengths(const ForceConfig& potential, const Place& entry) {
  if (needs_stage_length(potential.params)) entry.fail(ramp_without_length);
}

}  // namespace

struct Job::Impl {
  Impl(Config read, Options given, std::optional<System> system = {})
      : config(std::move(read)),
        options(without_repeats(std::move(given))),
        staged(config, system ? Simulation(std::move(*system), options) : first_simulation(config, options)),
        runner(config, staged, options.on_message) {
    if (!config.file.empty()) runner.inputs.push_back({config.file, "the config"});
    if (config.system.file) runner.inputs.push_back({*config.system.file, "the system's file"});
    for (const MoleculeConfig& kind : config.system.molecules) {
      if (kind.file) runner.inputs.push_back({*kind.file, "a molecule's file"});
    }
    for (const StageConfig& stage : config.stages) protect_inputs(stage.driving);
    runner.report = {.title = config.name(),
                     .config = config.text,
                     .overrides = config.overrides,
                     .device = staged.simulation().device(),
                     .precision = options.precision == Precision::mixed ? "mixed" : "double"};

    for (const QuantityConfig& entry : config.quantities) protect_inputs(entry);
    take_contacts();
    if (config.stages.size() == 1 && !config.stages[0].box) {
      note_forces(staged);
    } else {
      rehearse(config, staged.simulation().state(), options, [&](StagedSimulation& stage) {
        note_forces(stage);
        // Settings that do not go together show only once the device is set up, as it is for a snapshot.
        if (stage.start().index == 0) return;
        try {
          stage.observables();
        } catch (const SimulationError&) {  // NOLINT(bugprone-empty-catch): the run will not bring these
                                            // positions here
        }
        const Snapshot snapshot = stage.stage().place.blame([&] { return stage.simulation().snapshot(); });
        for (const auto& [name, values] : snapshot.system.attributes) runner.later_attributes.insert(name);
      });
    }
    warn_of_repeated_ramps();
  }

  /// A run that starts from a checkpoint goes on with its contact histories.
  void take_contacts() {
    if (!config.system.file || !is_checkpoint(*config.system.file)) return;
    const Snapshot snapshot = read_checkpoint(*config.system.file).snapshot;
    Simulation& simulation = staged.simulation();
    if (snapshot.exact.empty()) return;
    if (snapshot.system.ids.size() == simulation.particle_count())
      return restore_contacts(simulation, snapshot);
    for (std::size_t k = 0; k < simulation.interaction_count(); ++k) {
      if (std::ranges::count(simulation.force_of(k).outputs, "history") > 0)
        options.on_message("warning: replicated particles start with no contact histories");
    }
  }

  /// Called for each stage in turn.
  void note_forces(StagedSimulation& stage) {
    for (const StagedSimulation::Active& active : stage.active()) {
      if (active.number < runner.report.forces.size()) continue;
      const ForceConfig& potential = active.entry->potential;
      const ForceInfo info = stage.simulation().force_of(active.index);
      runner.report.forces.push_back({active.entry->description(), origin_of(potential.force, info),
                                      name_of(active), stages_of(active, stage)});
      protect_inputs(potential, info);
    }
  }

  [[nodiscard]] static std::string name_of(const StagedSimulation::Active& active) {
    return active.entry->name.empty() ? fmt::format("#{}", active.number + 1) : active.entry->name;
  }

  [[nodiscard]] std::string stages_of(const StagedSimulation::Active& active,
                                      const StagedSimulation& stage) const {
    if (config.stages.size() == 1) return {};
    if (active.number < config.interactions.size()) return "all";
    const std::string& name = stage.stage().name;
    return fmt::format("{}{}{}", stage.start().index + 1, name.empty() ? "" : ". ", name);
  }

  void protect_inputs(const ForceConfig& potential, const ForceInfo& info) {
    const auto protect = [&](const std::filesystem::path& file, const char* what) {
      if (std::ranges::count(runner.inputs, file, &NamedFile::file) == 0)
        runner.inputs.push_back({file, what});
    };
    for (const std::filesystem::path& file : potential.possible_inputs()) protect(file, "a force's file");
    if (!info.file.empty()) protect(info.file, "a plugin");
  }

  void protect_inputs(const DrivingConfig& driving) {
    for (const SourceConfig& source : driving.sources) {
      if (source.what.file) runner.inputs.push_back({*source.what.file, "a molecule's file"});
    }
  }

  void protect_inputs(const QuantityConfig& entry) {
    if (const auto* const from = std::get_if<FromPlugin>(&entry.quantity))
      protect_inputs({from->plugin, entry.params}, {});
  }

  void warn_of_repeated_ramps() const {
    if (config.stages.size() == 1) return;
    for (const InteractionConfig& entry : config.interactions) {
      if (has_ramp(entry.potential.params))
        options.on_message(
            fmt::format("warning: the ramp of {} starts again in each stage", entry.description()));
    }
    for (std::size_t k = 0; k < config.biases.size(); ++k) {
      if (has_ramp(config.biases[k].params))
        options.on_message(fmt::format("warning: the ramp of biases[{}] starts again in each stage", k));
    }
    const auto shares_ramp = [](const StageConfig& stage) {
      return stage.integrator && !stage.has_own_integrator && has_ramp(stage.integrator->method);
    };
    if (std::ranges::count_if(config.stages, shares_ramp) > 1)
      options.on_message(
          R"(warning: the ramp of the config's "integrator" starts again in each stage that uses it)");
  }

  /// resume() can repeat no change after the first step, so one of those is enough for it to refuse.
  void note_change(std::string_view call, const nlohmann::json& value) {
    const std::uint64_t step = staged.simulation().step();
    if (!changed_after_start)
      config.changes +=
          fmt::format("\n  {} {} at step {}", call, value.dump(-1, ' ', /*ensure_ascii=*/true), step);
    changed_after_start = step > 0;
  }

  bool changed_after_start = false;
  Config config;
  Options options;
  StagedSimulation staged;
  Runner runner;
};

Job::Job(const std::filesystem::path& config, Options options, const Overrides& overrides)
    : impl_(std::make_unique<Impl>(read_config(config, overrides), std::move(options))) {}
Job::Job(const ConfigText& config, Options options, const Overrides& overrides)
    : impl_(std::make_unique<Impl>(read_config(config, overrides), std::move(options))) {}
Job::Job(System system, const ConfigText& config, Options options) {
  Config read = read_config(config, system);
  impl_ = std::make_unique<Impl>(std::move(read), std::move(options), std::move(system));
}
Job::Job(Job&& other) noexcept = default;
Job& Job::operator=(Job&& other) noexcept = default;
Job::~Job() = default;

Simulation& Job::simulation() { return impl_->staged.simulation(); }

std::size_t Job::add_interaction(std::string_view entry) {
  nlohmann::json document = parse_json(entry, entry_name);
  if (document.contains("cutoff") && document["cutoff"] == 0) document.erase("cutoff");
  LammpsEntries lammps = impl_->config.lammps_entries();
  std::vector<InteractionConfig> interactions = read_interaction({document, Place(entry_name)}, lammps);
  const std::size_t first = simulation().interaction_count();
  try {
    for (InteractionConfig& interaction : interactions) {
      interaction.potential.read_through(impl_->config.new_force_inputs());
      require_ramp_lengths(interaction.potential, interaction.place);
      interaction.add_to(simulation(), {simulation().step()});
    }
  } catch (const InputError&) {
    while (simulation().interaction_count() > first)
      simulation().remove_interaction(simulation().interaction_count() - 1);
    throw;
  }
  impl_->staged.complete_temperature();
  for (std::size_t k = 0; k < interactions.size(); ++k) {
    const InteractionConfig& interaction = interactions[k];
    const ForceInfo info = simulation().force_of(first + k);
    impl_->runner.report.forces.push_back({interaction.description(),
                                           origin_of(interaction.potential.force, info),
                                           fmt::format("added at step {}", simulation().step())});
    impl_->protect_inputs(interaction.potential, info);
  }
  if (!lammps.digests().empty()) document["coeffs"] = lammps.digests();
  impl_->note_change("add_interaction", document);
  return impl_->staged.interaction_count() - interactions.size();
}

void Job::set_force(std::size_t interaction, std::string_view entry) {
  const nlohmann::json document = parse_json(entry, entry_name);
  const Place place(entry_name);
  ForceConfig potential = read_replacement({document, place}, impl_->config.folder);
  potential.read_through(impl_->config.new_force_inputs());
  require_ramp_lengths(potential, place);
  potential.params = scheduled(potential.params, {simulation().step()});
  place.blame([&] { impl_->staged.set_force(interaction, potential); });
  const ForceInfo info = simulation().force_of(impl_->staged.index_of(interaction));
  if (std::vector<Report::Force>& listed = impl_->runner.report.forces; interaction < listed.size())
    listed[interaction].origin =
        fmt::format("replaced at step {} by {}", simulation().step(), origin_of(potential.force, info));
  impl_->protect_inputs(potential, info);
  impl_->note_change(fmt::format("set_force {}", interaction), document);
}

void Job::set_params(std::size_t interaction, std::string_view params) {
  const nlohmann::json document = parse_json(params, "params");
  const Place place("params");
  ForceConfig given{.params = read_params({document, place}, impl_->config.folder)};
  given.read_through(impl_->config.new_force_inputs());
  require_ramp_lengths(given, place);
  impl_->staged.set_params(interaction, scheduled(given.params, {simulation().step()}));
  impl_->protect_inputs(given, {});
  impl_->note_change(fmt::format("set_params {}", interaction), document);
}

std::size_t Job::add_external_force(ExternalForce force, Momentum momentum, std::optional<double> cutoff) {
  const std::size_t number = simulation().add_external_force(std::move(force), momentum, cutoff);
  impl_->note_change("add_external_force", number);
  return number;
}

void Job::remove_external_force(std::size_t number) {
  simulation().remove_external_force(number);
  impl_->note_change("remove_external_force", number);
}

void Job::restore(const Snapshot& snapshot) {
  if (const std::uint64_t first = impl_->staged.start().step; snapshot.step < first)
    throw InputError(fmt::format("the snapshot is of step {}, and the present stage began at step {}",
                                 snapshot.step, first));
  simulation().restore(snapshot);
}

void Job::remove_interaction(std::size_t interaction) {
  impl_->staged.remove_added(interaction);
  if (std::vector<Report::Force>& listed = impl_->runner.report.forces; interaction < listed.size())
    listed.erase(listed.begin() + static_cast<std::ptrdiff_t>(interaction));
  impl_->note_change("remove_interaction", interaction);
}

std::vector<double> Job::energies() { return impl_->staged.energies(); }

void Job::add_set(const std::string& name, std::string_view selection) {
  const nlohmann::json document = parse_json(selection, "set");
  read_set(name, {document, Place("set")}).add_to(simulation());
  impl_->note_change("add_set " + name, document);
}

void Job::set_constraints(std::string_view constraints) {
  nlohmann::json document = parse_json(constraints, "constraints");
  LammpsEntries lammps = impl_->config.lammps_entries();
  std::vector<Constraint> given = read_constraints({document, Place("constraints")}, lammps);
  if (!lammps.digests().empty()) document.push_back(lammps.digests());
  simulation().set_constraints(given);
  impl_->config.constraints = std::move(given);
  impl_->note_change("constraints", document);
}

void Job::set_rigid(std::string_view rigid) {
  const nlohmann::json document = parse_json(rigid, "rigid");
  std::vector<std::string> given = read_rigid({document, Place("rigid")});
  simulation().set_rigid(given);
  impl_->config.rigid = std::move(given);
  impl_->note_change("rigid", document);
}

void Job::set_exclusions(std::string_view exclude) {
  const nlohmann::json document = parse_json(exclude, "exclude");
  simulation().set_exclusions(read_exclusions({document, Place("exclude")}));
  impl_->note_change("exclude", document);
}

void Job::set_integrator(std::string_view integrator) {
  const nlohmann::json document = parse_json(integrator, "integrator");
  IntegratorConfig read = read_integrator({document, Place("integrator")});
  if (needs_stage_length(read.method)) read.place.fail(ramp_without_length);
  if (!impl_->staged.in_last_stage() && impl_->runner.stage_is_over())
    read.place.fail("the present stage is over, and the next has the config's integrator");
  for (const auto* const sets : {&read.frozen, &read.unthermostatted}) {  // before anything changes
    for (const std::string& set : *sets) read.place.blame([&] { return simulation().members(set); });
  }
  const std::optional<BoxTarget>& target = impl_->staged.stage().box;
  const bool is_reached = simulation().step() >= impl_->staged.span().last_step();
  if (target && !is_reached) {
    const StageStart& start = impl_->staged.start();
    check_beside_box(read, target->lengths_from(start.box, start.particle_count, start.solid_volume),
                     start.box);
  }
  read.apply_to(simulation(), {simulation().step()});
  if (target && is_reached) simulation().ramp_box({});
  impl_->config.stages[impl_->staged.start().index].integrator = std::move(read);
  impl_->note_change("set_integrator", document);
}

void Job::set_driving(std::string_view keys) {
  const nlohmann::json document = parse_json(keys, "driving");
  const JsonCursor cursor(document, Place("driving"));
  cursor.allow_keys(DrivingConfig::keys);
  DrivingConfig read;
  read.read(cursor, impl_->config.folder);
  if (needs_stage_length(read.driving)) cursor.fail(ramp_without_length);
  if (!impl_->staged.in_last_stage() && impl_->runner.stage_is_over())
    cursor.fail("the present stage is over, and the next has the config's driving");
  read.make_sources(simulation(), impl_->config.system);
  read.apply_to(simulation(), {simulation().step()}, simulation().time());
  impl_->protect_inputs(read);
  impl_->note_change("set_driving", document);
}

std::vector<std::string> Job::add_quantity(const std::string& name, std::string_view quantity) {
  const nlohmann::json document = parse_json(quantity, "quantity");
  const QuantityConfig entry = read_quantity(name, {document, Place("quantity")}, impl_->config.folder);
  impl_->protect_inputs(entry);
  return simulation().add_quantity(name, entry.quantity, entry.params);
}

void Job::add_variable(const std::string& name, std::string_view variable) {
  const nlohmann::json document = parse_json(variable, "variable");
  simulation().add_variable(name, read_variable(name, {document, Place("variable")}).variable);
  impl_->note_change("add_variable " + name, document);
}

void Job::set_bias(std::string_view bias) {
  const nlohmann::json document = parse_json(bias, "bias");
  std::optional<BiasConfig> entry;
  if (!document.is_null()) entry = read_bias({document, Place("bias")});
  if (entry && needs_stage_length(entry->params)) entry->place.fail(ramp_without_length);
  impl_->staged.set_added_bias(entry);
  impl_->note_change("set_bias", document);
}

Measured Job::measure(std::string_view observable) {
  const nlohmann::json document = parse_json(observable, "observable");
  const Instruments::Interactions numbered = impl_->staged.interactions();
  Instruments now(impl_->config.output, simulation(), numbered);
  if (document.is_string() && impl_->config.output.observables.contains(document))
    return now.measured(document);
  return now.measure(read_observable({document, Place("observable")}, name_interactions(impl_->config)));
}

std::map<std::string, Measured> Job::observables() { return impl_->staged.observables(); }

Derivative Job::derivative(std::size_t interaction, const std::string& parameter) {
  return simulation().derivative(impl_->staged.index_of(interaction), parameter);
}

Pairs Job::pairs(std::size_t interaction) { return simulation().pairs(impl_->staged.index_of(interaction)); }

WallLoad Job::wall_load(std::size_t interaction) {
  return simulation().wall_load(impl_->staged.index_of(interaction));
}

CheckReport Job::check() { return check_forces(impl_->config, simulation().state(), impl_->options); }

void Job::resume() { impl_->runner.resume(); }

void Job::allow_overwrite() { impl_->runner.may_overwrite = true; }

Observables Job::run(std::optional<std::uint64_t> steps,
                     const std::function<void(const Progress&)>& on_progress, const Callback& callback) {
  return impl_->runner.run(steps, on_progress, callback);
}

std::map<std::string, std::filesystem::path> Job::output_files() const {
  return files_by_key(impl_->config.output);
}

void Job::request_stop() noexcept { impl_->runner.stop_requested = true; }

bool Job::was_stopped() const { return impl_->runner.was_stopped; }

}  // namespace forcelink
