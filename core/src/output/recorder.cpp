#include "output/recorder.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "formats/files.hpp"
#include "output/about.hpp"
#include "output/log_columns.hpp"
#include "system/attributes.hpp"
#include "text/packing.hpp"
#include "text/replace_file.hpp"

namespace forcelink {
namespace {

using Weight = WriterThread::Weight;

/// Each path has been checked before the first step, so one that fails later is no fault of the input.
void in_mid_run(const auto& write) {
  try {
    write();
  } catch (const InputError& error) {
    throw Error(error.what());
  }
}

void write_text(const std::filesystem::path& file, const std::string& text) {
  in_mid_run([&] { replace_file(file, [&](std::ostream& stream) { stream << text; }); });
}

void end_with(History& history, const Observables& now) {
  if (history.rows.empty() || history.rows.back().step != now.step) history.add(now);
}

}  // namespace

Recorder::Recorder(const OutputConfig& config, std::size_t stage_count, Simulation& simulation,
                   Energies energies, const Sections* saved)
    : config_(&config),
      simulation_(&simulation),
      energies_(std::move(energies)),
      revision_(simulation.revision()) {
  if (config.log) cadences_[log] = {config.log->every};
  if (config.trajectory) cadences_[trajectory] = {config.trajectory->every};
  if (config.checkpoint) cadences_[checkpoint] = {config.checkpoint->every};
  if (config.rdf || (config.report && simulation.particle_count() > 1))
    rdf_.emplace(config.rdf.value_or(RdfConfig{.stage = stage_count - 1}), simulation);
  if (config.msd) msd_.emplace(*config.msd, simulation);
  if (config.final_state)
    about("final", [&] { check_format_holds(*config.final_state, simulation.state()); });
  if (saved != nullptr) restore(*saved);
  files_.emplace(config, msd_ ? msd_->columns() : std::vector<std::string>{}, saved);
}

/// The report's own g(r) starts again if the config gains a stage.
std::string Recorder::rdf_section() const {
  return config_->rdf ? "rdf" : "report.rdf." + std::to_string(rdf_->config().stage);
}

void Recorder::restore(const Sections& saved) {
  recorded_step_ = simulation_->step();
  if (saved.contains("result_row")) result_step_ = recorded_step_;
  if (rdf_ && saved.contains(rdf_section())) about("rdf", [&] { rdf_->restore(saved.at(rdf_section())); });
  rdf_is_written_ = saved.contains("rdf");
  if (msd_ && saved.contains("msd")) about("msd", [&] { msd_->restore(saved.at("msd"), *simulation_); });
  if (config_->report && saved.contains("report")) {
    for (Unpacker unpack(saved.at("report")); !unpack.at_end();) {
      History& stage = histories_.emplace_back();
      unpack(stage.offered, stage.rows);
    }
  }
}

void Recorder::add_sections(Sections& sections) const {
  files_->save(sections);
  if (rdf_ && rdf_->origin()) sections[rdf_section()] = rdf_->saved();
  if (msd_ && msd_->origin()) sections["msd"] = msd_->saved();
  for (const History& stage : histories_) sections["report"] += pack(stage.offered, stage.rows);
}

void Recorder::expect_attributes(std::set<std::string> names) {
  // Zeros are no default for these, and GSD has its own place for them in any frame.
  const auto leave_out = [&](const auto& parts) {
    for (const char* const part : parts) names.erase(part);
  };
  leave_out(std::array{diameter_name});
  leave_out(orientation_names);
  leave_out(inertia_names);
  leave_out(spin_names);
  expected_attributes_ = std::move(names);
}

void Recorder::write_frame(const System& frame, const Observables& now) {
  std::optional<System> padded;
  for (const std::string& name : expected_attributes_) {
    if (frame.attributes.contains(name)) continue;
    if (!padded) padded = frame;
    padded->attributes[name].resize(frame.ids.size());
  }
  files_->write_frame(padded ? *padded : frame, now.step, now.time);
}

void Recorder::enter_stage(std::size_t stage, std::uint64_t first_step, std::uint64_t expected_steps) {
  // What the report takes on its own account, in number and at most how often.
  const auto pace = [&](std::uint64_t samples, std::uint64_t least) {
    return std::max(least, expected_steps / samples);
  };
  wait();
  follow_particles();
  if (config_->report) {
    cadences_[history] = {pace(History::max_rows / 2, 10), first_step};
    histories_.resize(stage + 1);
    if (histories_.back().rows.empty()) histories_.back().add(simulation_->observe());
  }
  if (rdf_ && stage >= rdf_->config().stage) {
    if (!rdf_->origin()) rdf_->begin(*simulation_);
    cadences_[rdf] = {config_->rdf ? config_->rdf->every : pace(20, 100), *rdf_->origin()};
  }
  if (msd_ && stage >= msd_->config().stage) {
    if (!msd_->origin()) begin_msd();
    cadences_[msd] = {msd_->config().every, *msd_->origin()};
  }
  follow_settings();
}

/// Where momentum is not conserved, the centre of mass diffuses or is driven, and that is part of the result.
Drift Recorder::drift() const { return simulation_->conserves_momentum() ? Drift::removed : Drift::kept; }

void Recorder::begin_msd() {
  const System frame = simulation_->state();
  const Observables now = simulation_->observe();
  msd_->begin(*simulation_, frame, now, drift());
  files_->write_msd(msd_->add(frame, now));
  cadences_[msd] = {msd_->config().every, now.step};
}

void Recorder::follow_particles() {
  const Revision earlier = std::exchange(revision_, simulation_->revision());
  if (earlier == revision_) return;
  wait();
  if (rdf_) rdf_->follow_particles(*simulation_);
  if (!msd_ || !msd_->origin()) return;
  earlier.paths == revision_.paths ? msd_->follow_particles(simulation_->state().ids) : begin_msd();
}

void Recorder::follow_settings() {
  follow_particles();
  if (!msd_ || !msd_->origin() || msd_->drift() == drift()) return;
  wait();
  msd_->set_drift(drift(), simulation_->state());
}

void Recorder::leave_stage() {
  wait();
  if (config_->report) end_with(histories_.back(), simulation_->observe());
}

std::uint64_t Recorder::steps_to_next() const {
  std::uint64_t steps = UINT64_MAX;
  for (const std::optional<Cadence>& cadence : cadences_) {
    if (cadence) steps = std::min(steps, cadence->steps_to_next(simulation_->step()));
  }
  return steps;
}

bool Recorder::record() {
  writer_.throw_if_failed();
  const std::uint64_t step = simulation_->step();
  if (recorded_step_ == step) return false;

  Parts due{};
  for (std::size_t part = 0; part < part_count; ++part) {
    const std::optional<Cadence>& cadence = cadences_[part];
    // The others have had their start, or take nothing there.
    const bool has_first = part == log || part == trajectory;
    due[part] = cadence && cadence->is_due(step) && (has_first || step > cadence->origin);
  }
  write(due);
  recorded_step_ = step;  // only now, so that a run which goes on after a failed force has this step too
  return due[checkpoint];
}

void Recorder::record_result() {
  const std::uint64_t step = simulation_->step();
  if (std::exchange(result_step_, step) == step) return;
  Parts due{};
  for (const Part part : {log, trajectory}) {
    const std::optional<Cadence>& cadence = cadences_[part];
    due[part] = cadence && !cadence->is_due(step);
  }
  write(due);
}

void Recorder::write(const Parts& due) {
  if (std::ranges::count(due, true) == 0) return;

  // This also fails on a state whose forces are not finite, before any of it is written.
  const Observables now = simulation_->observe();
  std::vector<double> row;
  if (due[log]) {
    row = log_row(*config_->log, now, simulation_->box(),
                  config_->log->energies.empty() ? std::vector<double>{} : energies_());
  }
  std::shared_future<System> frame;
  if (due[trajectory] || due[rdf] || due[msd]) frame = simulation_->state_later();

  const Weight weight = frame.valid() ? Weight::heavy : Weight::light;
  writer_.submit(weight, [this, due, now, row = std::move(row), frame = std::move(frame)] {
    if (due[log]) files_->write_log(row);
    if (due[trajectory]) write_frame(frame.get(), now);
    if (due[rdf]) rdf_->add(frame.get());
    if (due[msd]) files_->write_msd(msd_->add(frame.get(), now));
    if (due[history]) histories_.back().add(now);
  });
}

void Recorder::save(const std::optional<std::filesystem::path>& file, Sections sections) {
  if (file) {
    if (result_step_ == simulation_->step()) sections.try_emplace("result_row");
    writer_.submit(
        Weight::heavy,
        [this, file = *file, state = Checkpoint{simulation_->snapshot(), std::move(sections)}]() mutable {
          add_sections(state.sections);
          in_mid_run([&] { write_checkpoint(file, std::move(state)); });
        });
  }
  if (config_->rdf && rdf_->origin()) {
    writer_.submit(Weight::light, [this] { write_text(config_->rdf->file, rdf_->csv()); });
    rdf_is_written_ = true;
  }
}

std::vector<std::string> Recorder::recover_lost_output() {
  writer_.drain();
  return files_->recover();
}

void Recorder::finish(const Observables& last) {
  wait();
  if (config_->rdf && !std::exchange(rdf_is_written_, true)) write_text(config_->rdf->file, rdf_->csv());
  if (!config_->final_state) return;
  in_mid_run([&] { write_system(*config_->final_state, simulation_->state(), last.step, last.time); });
}

bool Recorder::rdf_is_empty() {
  wait();
  return !rdf_ || rdf_->curves().empty();
}

std::vector<std::string> Recorder::early_analyses() const {
  std::vector<std::string> keys;
  if (config_->rdf && rdf_->config().stage < config_->rdf->stage) keys.emplace_back("rdf");
  if (config_->msd && msd_->config().stage < config_->msd->stage) keys.emplace_back("msd");
  return keys;
}

std::vector<std::filesystem::path> Recorder::outdated_files() const {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  if (config_->final_state) files.push_back(*config_->final_state);
  if (config_->rdf && !rdf_is_written_) files.push_back(config_->rdf->file);
  std::erase_if(files, [&](const auto& file) { return !std::filesystem::exists(file, missing); });
  return files;
}

void Recorder::write_report(Report report, const std::optional<Observables>& last) {
  wait();
  if (!config_->report) return;
  for (std::size_t stage = 0; stage < histories_.size(); ++stage)
    report.stages.at(stage).history = histories_[stage];
  if (last) end_with(report.stages.back().history, *last);
  if (rdf_) report.rdfs = rdf_->curves();
  if (msd_) report.msds = msd_->curves();
  report.system = simulation_->state();
  write_text(*config_->report, render_report(report));
}

}  // namespace forcelink
