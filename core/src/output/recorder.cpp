#include "output/recorder.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "formats/file_format.hpp"
#include "formats/files.hpp"
#include "observe/named_totals.hpp"
#include "output/about.hpp"
#include "output/held_parts.hpp"
#include "simulation/internals.hpp"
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
                   Instruments::Interactions interactions, const Sections* saved)
    : config_(&config),
      simulation_(&simulation),
      interactions_(std::move(interactions)),
      revision_(revision_of(simulation)) {
  if (config.log) cadences_[log] = {config.log->every};
  if (config.trajectory) cadences_[trajectory] = {config.trajectory->every};
  if (config.checkpoint) cadences_[checkpoint] = {config.checkpoint->every};
  if (config.rdf || (config.report && simulation.particle_count() > 1))
    rdf_.emplace(config.rdf.value_or(RdfConfig{.stage = stage_count - 1}), simulation);
  if (config.msd) msd_.emplace(*config.msd, simulation);
  for (const TableConfig& table : config.tables) tables_.emplace_back(table, config, simulation);
  try_out();
  if (config.final_state)
    about("final", [&] { check_format_holds(*config.final_state, simulation.state()); });
  if (saved != nullptr) restore(*saved);
  files_.emplace(config, msd_ ? msd_->columns() : std::vector<std::string>{}, saved);
}

void Recorder::try_out() {
  Instruments now(*config_, *simulation_, interactions_);
  for (const TableSeries& table : tables_)
    about(table.config().key, [&] { table.accumulator().try_out(now); });
  for (const std::string& name : config_->frame_quantities)
    about("trajectory.add", [&] { return simulation_->per_particle(name); });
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
  if (msd_ && saved.contains("msd")) about("msd", [&] { msd_->restore(saved.at("msd")); });
  for (TableSeries& table : tables_) about(table.config().key, [&] { table.restore(saved); });
  if (config_->report && saved.contains("report")) {
    for (Unpacker unpack(saved.at("report")); !unpack.at_end();) {
      History& stage = histories_.emplace_back();
      unpack(stage.offered, stage.rows);
    }
  }
}

void Recorder::add_sections(Sections& sections) const {
  if (rdf_ && rdf_->origin()) sections[rdf_section()] = rdf_->saved();
  if (msd_ && msd_->origin()) sections["msd"] = msd_->saved();
  for (const TableSeries& table : tables_) table.save(sections);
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

void Recorder::expect_held(const std::vector<Constraint>& constraints,
                           const std::vector<std::string>& rigid) {
  constraints_ = &constraints;
  rigid_ = &rigid;
}

Recorder::Held Recorder::held_in(const std::filesystem::path& file) const {
  if (constraints_ == nullptr || format_of(file) != FileFormat::gsd) return {};
  return {*constraints_, members_of_sets(*simulation_, *rigid_)};
}

void Recorder::write_frame(const System& frame, Attributes quantities, const Held& held,
                           const Observables& now) {
  std::optional<System> padded;
  if (!quantities.empty() || !held.constraints.empty()) padded = frame;
  if (padded) add_held_distances(*padded, held.constraints);
  for (auto& [name, values] : quantities) padded->attributes[name] = std::move(values);
  for (const std::string& name : expected_attributes_) {
    if (frame.attributes.contains(name) || quantities.contains(name)) continue;
    if (!padded) padded = frame;
    padded->attributes[name].resize(frame.ids.size());
  }
  files_->write_frame(padded ? *padded : frame, now.step, now.time, bodies_of(frame, held.rigid_sets));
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
  for (TableSeries& table : tables_) table.enter_stage(stage, simulation_->step());
  follow_settings();
}

/// Where momentum is not conserved, the centre of mass diffuses or is driven, and that is part of the result.
Drift Recorder::drift() const { return simulation_->conserves_momentum() ? Drift::removed : Drift::kept; }

void Recorder::begin_msd() {
  msd_->begin(drift());
  files_->write_msd(msd_->add());
  cadences_[msd] = {msd_->config().every, simulation_->step()};
}

void Recorder::follow_particles(bool keeps_center) {
  const Revision earlier = std::exchange(revision_, revision_of(*simulation_));
  if (earlier == revision_) return;
  wait();
  for (const TableSeries& table : tables_) table.accumulator().follow_edit();
  if (rdf_) rdf_->follow_particles(*simulation_);
  if (!msd_ || !msd_->origin()) return;
  earlier.paths == revision_.paths ? msd_->follow_particles(simulation_->state().ids, keeps_center)
                                   : begin_msd();
}

void Recorder::follow_settings() {
  follow_particles();
  if (!msd_ || !msd_->origin() || msd_->drift() == drift()) return;
  msd_->set_drift(drift());
}

void Recorder::leave_stage() {
  wait();
  if (config_->report) end_with(histories_.back(), simulation_->observe());
}

bool Recorder::is_due(std::size_t part, std::uint64_t step) const {
  const std::optional<Cadence>& cadence = cadences_[part];
  // The others have had their start, or take nothing there.
  const bool has_first = part == log || part == trajectory;
  return cadence && cadence->is_due(step) && (has_first || step > cadence->origin);
}

void Recorder::simulate(std::uint64_t most) {
  std::vector<Cadence> on_the_way;
  const auto plan = [&](const std::optional<Cadence>& cadence, bool needs_only_totals) {
    if (cadence && needs_only_totals) on_the_way.push_back(*cadence);
    if (cadence && !needs_only_totals) most = std::min(most, cadence->steps_to_next(simulation_->step()));
  };
  for (std::size_t part = 0; part < part_count; ++part)
    plan(cadences_[part], part == history || (part == log && config_->log &&
                                              std::ranges::all_of(config_->log->columns, find_total)));
  for (const TableSeries& table : tables_) plan(table.cadence(), table.accumulator().needs_only_totals());

  std::vector<Sample> samples;
  try {
    simulation_->simulate(most, on_the_way, samples);
  } catch (...) {
    take(samples);
    throw;
  }
  take(samples);
  follow_particles(/*keeps_center=*/true);  // as events do wherever momentum is conserved
}

std::vector<double> Recorder::log_row(Instruments& now) const {
  std::vector<double> row;
  for (const std::string& name : config_->log.value().columns) row.push_back(now.number(name));
  return row;
}

void Recorder::add_to(const TableSeries& table, Instruments& now) const {
  about("output." + table.config().key, [&] { table.accumulator().add(now); });
}

void Recorder::take(const std::vector<Sample>& samples) {
  if (samples.empty()) return;
  std::vector<std::vector<double>> rows;
  std::vector<Observables> of_history;
  // A GPU waits meanwhile, so the log's columns are looked up once. They are all totals, if a row is due on
  // the way.
  std::vector<const NamedTotal*> columns;
  if (config_->log) std::ranges::transform(config_->log->columns, std::back_inserter(columns), find_total);
  for (const Sample& sample : samples) {
    Instruments then(*config_, *simulation_, interactions_, sample);
    const std::uint64_t step = sample.totals.step;
    recorded_step_ = step;  // nothing else is due at a step on the way
    if (is_due(log, step)) {
      std::vector<double>& row = rows.emplace_back(columns.size());
      std::ranges::transform(columns, row.begin(),
                             [&](const NamedTotal* total) { return total->read(sample); });
    }
    if (is_due(history, step)) of_history.push_back(sample.totals);
    for (const TableSeries& table : tables_) {
      if (table.is_due(step)) add_to(table, then);
    }
  }
  writer_.submit(Weight::light, [this, rows = std::move(rows), of_history = std::move(of_history)] {
    if (!rows.empty()) files_->write_log(rows);
    for (const Observables& totals : of_history) histories_.back().add(totals);
  });
}

bool Recorder::record() {
  writer_.throw_if_failed();
  const std::uint64_t step = simulation_->step();
  if (recorded_step_ == step) return false;

  Parts due{};
  for (std::size_t part = 0; part < part_count; ++part) due[part] = is_due(part, step);
  write(due, /*with_tables=*/true);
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
  write(due, /*with_tables=*/false);
}

void Recorder::write(const Parts& due, bool with_tables) {
  Instruments now(*config_, *simulation_, interactions_);
  // This also fails on a state whose forces are not finite, before any of it is written. Positions need no
  // forces.
  const bool has_totals = due[log] || due[trajectory] || due[checkpoint] || due[history];
  const Observables totals = has_totals ? now.sample().totals : Observables();
  const std::vector<double> row = due[log] ? log_row(now) : std::vector<double>();
  Attributes quantities;
  for (const std::string& name : config_->frame_quantities) {
    if (due[trajectory]) quantities[name] = simulation_->per_particle(name);
  }
  for (const TableSeries& table : tables_) {
    if (with_tables && table.is_due(simulation_->step())) add_to(table, now);
  }
  if (due[rdf]) rdf_->add(*simulation_);
  const std::vector<double> msd_row = due[msd] ? msd_->add() : std::vector<double>();
  if (!has_totals && !due[msd]) return;

  Held held = due[trajectory] ? held_in(config_->trajectory.value().file) : Held();
  const std::shared_future<System> frame =
      due[trajectory] ? simulation_->state_later() : std::future<System>();
  writer_.submit(frame.valid() ? Weight::heavy : Weight::light,
                 [this, due, totals, row, msd_row, frame, quantities = std::move(quantities),
                  held = std::move(held)]() mutable {
                   if (due[log]) files_->write_log({row});
                   if (due[trajectory]) write_frame(frame.get(), std::move(quantities), held, totals);
                   if (due[msd]) files_->write_msd(msd_row);
                   if (due[history]) histories_.back().add(totals);
                 });
}

void Recorder::save(const std::optional<std::filesystem::path>& file, Sections sections) {
  if (file) {
    if (result_step_ == simulation_->step()) sections.try_emplace("result_row");
    add_sections(sections);
    writer_.submit(
        Weight::heavy,
        [this, file = *file, state = Checkpoint{simulation_->snapshot(), std::move(sections)}]() mutable {
          files_->save(state.sections);
          for (const History& stage : histories_) state.sections["report"] += pack(stage.offered, stage.rows);
          in_mid_run([&] { write_checkpoint(file, std::move(state)); });
        });
  }
  if (config_->rdf && rdf_->origin()) {
    writer_.submit(Weight::light, [this, text = rdf_->csv()] { write_text(config_->rdf->file, text); });
    rdf_is_written_ = true;
  }
  for (const TableSeries& table : tables_) {
    if (table.has_begun()) write_table(table);
  }
}

void Recorder::write_table(const TableSeries& table) {
  writer_.submit(Weight::light, [file = table.config().file, text = table.csv()] { write_text(file, text); });
  written_tables_.insert(table.config().file);
}

std::vector<std::string> Recorder::recover_lost_output() {
  writer_.drain();
  return files_->recover();
}

void Recorder::finish(const Observables& last) {
  for (const TableSeries& table : tables_) {
    if (!table.has_begun()) write_table(table);
  }
  wait();
  if (config_->rdf && !std::exchange(rdf_is_written_, true)) write_text(config_->rdf->file, rdf_->csv());
  if (!config_->final_state) return;
  const Held held = held_in(*config_->final_state);
  System state = simulation_->state();
  add_held_distances(state, held.constraints);
  in_mid_run([&] {
    write_system(*config_->final_state, state, last.step, last.time, bodies_of(state, held.rigid_sets));
  });
}

bool Recorder::rdf_is_empty() {
  wait();
  return !rdf_ || rdf_->curves().empty();
}

std::vector<std::filesystem::path> Recorder::empty_tables() const {
  std::vector<std::filesystem::path> files;
  for (const TableSeries& table : tables_) {
    if (table.table().rows.empty()) files.push_back(table.config().file);
  }
  return files;
}

std::vector<std::string> Recorder::early_analyses() const {
  std::vector<std::string> keys;
  if (config_->rdf && rdf_->config().stage < config_->rdf->stage) keys.emplace_back("rdf");
  if (config_->msd && msd_->config().stage < config_->msd->stage) keys.emplace_back("msd");
  for (const TableSeries& table : tables_) {
    if (table.is_early()) keys.push_back(table.config().key);
  }
  return keys;
}

std::vector<std::filesystem::path> Recorder::outdated_files() const {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  if (config_->final_state) files.push_back(*config_->final_state);
  if (config_->rdf && !rdf_is_written_) files.push_back(config_->rdf->file);
  for (const TableConfig& table : config_->tables) {
    if (!written_tables_.contains(table.file)) files.push_back(table.file);
  }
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
  for (const TableSeries& table : tables_) report.tables.push_back(table.table());
  report.system = simulation_->state();
  write_text(*config_->report, render_report(report));
}

}  // namespace forcelink
