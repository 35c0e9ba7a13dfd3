#include "run/runner.hpp"

#include <algorithm>
#include <chrono>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/files.hpp>

#include "os/os.hpp"
#include "output/backups.hpp"
#include "output/rescue.hpp"
#include "run/run_record.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using WallClock = std::chrono::steady_clock;

constexpr double seconds_between_reports = 0.2;

constexpr const char* output_is_the_parents =
    "this process was forked after the simulation had begun its output, and those files are the parent's. "
    "Make a new simulation from its state, with output files of its own";

double seconds_since(WallClock::time_point start) {
  return std::chrono::duration<double>(WallClock::now() - start).count();
}

/// Cuts a run into calls of simulate() that each take about as long as the wait between two reports. Shorter
/// ones would make a GPU wait for the host more often.
class Pacer {
 public:
  [[nodiscard]] std::uint64_t chunk() const { return chunk_; }

  void learn(std::uint64_t steps, double seconds) {
    if (seconds < seconds_between_reports / 2 && steps == chunk_) chunk_ *= 2;
    if (seconds > seconds_between_reports * 2) chunk_ = steps / 2 + 1;
  }

 private:
  std::uint64_t chunk_ = 1;
};

}  // namespace

Runner::Runner(const Config& config, StagedSimulation& staged, Tell tell)
    : config_(&config), staged_(&staged), tell_(std::move(tell)), own_files_(config.output) {}

Runner::~Runner() { abandon_recorder_of_parent(); }

bool Runner::is_in_forked_child() const { return recorder_ && os::fork_depth() != fork_depth_; }

/// Its destructor would wait for a thread that the child does not have, and flush into the parent's files.
void Runner::abandon_recorder_of_parent() {
  if (is_in_forked_child()) std::ignore = recorder_.release();
}

void Runner::resume() {
  if (recorder_) throw InputError("resume() comes before run()");
  const std::optional<PeriodicFile>& source = config_->output.checkpoint;
  if (!source) config_->top().fail(R"(there is nothing to resume from, as "output" has no "checkpoint")");
  const Place place = config_->top().member("output").member("checkpoint").member("file");
  if (std::error_code unreadable; !std::filesystem::exists(source->file, unreadable) && !unreadable) {
    place.fail(
        fmt::format("{} does not exist. If the run ended before its first checkpoint, start it again "
                    "without --resume",
                    source->file.string()));
  }
  Checkpoint checkpoint = place.blame([&] { return read_checkpoint(source->file); });
  require_resumable(source->file, checkpoint.sections);
  RunRecord record;
  try {
    record = load_run(checkpoint, *config_, *staged_);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{} is the checkpoint of another run: {}\nTo start a new run from its particles, "
                    "make it the system's \"file\".",
                    source->file.string(), error.what()));
  }
  staged_->resume(record.stage, checkpoint.snapshot);
  converged_ = record.converged;
  resumed_ = std::move(checkpoint.sections);
  tell_(fmt::format("resuming from {} at step {}", source->file.string(), step()));
}

void Runner::check_config() const {
  for (const StageConfig& stage : config_->stages) {
    if (!stage.integrator)
      stage.place.fail(R"(a run needs an "integrator", such as {"kind": "nve", "dt": 0.005})");
    if (!stage.steps && !limit_) stage.place.fail(R"(a run needs "steps", the number of steps to make)");
    if (!stage.steps && config_->is_paced_by_length(stage))
      stage.place.fail(R"(a ramp needs "steps", its own or the config's; --steps never changes a ramp)");
  }
  if (limit_ && *limit_ < step())
    throw ArgumentError("steps", fmt::format("the total is {}, but {} have been made", *limit_, step()));
}

void Runner::open_output() {
  const OutputConfig& output = config_->output;
  const bool replaces_checkpoint = output.checkpoint && !resumed_;
  config_->top().member("output").blame([&] {
    check_output_paths(output, inputs);
    if (replaces_checkpoint && !may_overwrite && std::filesystem::exists(output.checkpoint->file)) {
      throw ArgumentError("checkpoint.file",
                          output.checkpoint->file.string() +
                              " exists; go on from it with --resume, or start again with --overwrite");
    }
  });
  // This links the kernels. That is not timed, and if it fails the older files are still there.
  std::ignore = staged_->simulation().observe();
  staged_->observables();  // so that a bad one is refused before anything is written
  config_->top().member("output").blame([&] {
    const Sections* const saved = resumed_ ? &*resumed_ : nullptr;
    std::vector<std::filesystem::path> foreign = own_files_.foreign_at_start(saved);
    if (may_overwrite) foreign.clear();
    Backups backups(foreign, files_of(output));
    try {
      recorder_ = std::make_unique<Recorder>(output, config_->stages.size(), staged_->simulation(),
                                             staged_->interactions(), saved);
    } catch (...) {
      backups.move_back();
      throw;
    }
    fork_depth_ = os::fork_depth();
    if (const std::string moved = backups.message(); !moved.empty()) tell_("warning: " + moved);
  });
  recorder_->expect_attributes(later_attributes);
  recorder_->expect_held(config_->constraints, config_->rigid);
  warn_of_format_losses();
  for (const std::string& key : recorder_->early_analyses()) {
    tell_(fmt::format(
        "warning: output.{} has begun in what was then the last stage, and goes on through the new ones",
        key));
  }
  if (!resumed_ && rdf_is_out_of_reach()) warn_of_empty_rdf();
  // It no longer goes with the other files.
  if (replaces_checkpoint)
    std::filesystem::remove(std::filesystem::weakly_canonical(output.checkpoint->file));
  resumed_.reset();
}

/// For a later call of run(). The files were not locked in between.
void Runner::reopen_output() {
  config_->top().member("output").blame([&] {
    if (recorder_->has_lost_output())
      throw InputError("a file or stream was lost in the last run, so only a new simulation can go on");
    const std::vector<std::filesystem::path> foreign = own_files_.foreign_after_pause();
    if (may_overwrite) return;
    if (const std::string moved = Backups(foreign, files_of(config_->output)).message(); !moved.empty())
      tell_("warning: " + moved);
  });
}

bool Runner::is_at_end() const {
  return step() >= limit_.value_or(UINT64_MAX) || (stage_is_over() && staged_->in_last_stage());
}

void Runner::warn_of_format_losses() const {
  const OutputConfig& output = config_->output;
  std::vector<std::filesystem::path> files;
  if (output.final_state) files.push_back(*output.final_state);
  if (output.trajectory) files.push_back(output.trajectory->file);
  if (files.empty()) return;
  System state = staged_->simulation().state();
  for (const std::string& name : later_attributes) state.attributes.try_emplace(name, state.ids.size());
  for (const std::filesystem::path& file : files) {
    for (const std::string& loss : format_losses(file, state)) tell_("warning: " + loss);
  }
}

std::uint64_t Runner::stage_end() const {
  return limit_ && staged_->in_last_stage() ? *limit_ : staged_->span().last_step();
}

/// As far as can be told before the first step.
bool Runner::rdf_is_out_of_reach() const {
  const std::optional<RdfConfig>& rdf = config_->output.rdf;
  if (!rdf || limit_) return false;
  std::uint64_t steps = 0;
  for (const StageConfig& stage : std::span(config_->stages).subspan(rdf->stage))
    steps = Span{steps, stage.steps.value_or(0)}.last_step();
  return steps < rdf->every;
}

void Runner::warn_of_empty_rdf() const {
  const RdfConfig& rdf = config_->output.rdf.value();
  tell_(
      fmt::format("warning: {} gets no rows, as the run ends less than output.rdf.every, {} steps, after the "
                  "start of its stage",
                  rdf.file.string(), rdf.every));
}

void Runner::warn_of_outdated_files() const {
  for (const std::filesystem::path& file : recorder_->outdated_files())
    tell_(fmt::format("warning: {} was not written, and is still that of an earlier run", file.string()));
}

std::string Runner::stage_title() const {
  const std::string& name = staged_->stage().name;
  return fmt::format("stage {} of {}{}", staged_->start().index + 1, config_->stages.size(),
                     name.empty() ? "" : ", " + quote(name));
}

Progress Runner::progress() const {
  std::uint64_t total = converged_ ? step() : std::max(step(), stage_end());
  for (std::size_t later = staged_->start().index + 1; later < config_->stages.size(); ++later)
    total = Span{total, config_->stages[later].steps.value_or(0)}.last_step();
  return {step(), limit_.value_or(total), timed_steps_, seconds_};
}

void Runner::enter_stage() {
  const StageStart& start = staged_->start();
  if (config_->stages.size() > 1) tell_(fmt::format("{}, from step {}", stage_title(), start.step));
  // A minimisation's "steps" is only a limit.
  recorder_->enter_stage(start.index, start.step,
                         staged_->stage().minimises() ? 0 : stage_end() - start.step);
  if (config_->output.checkpoint || config_->output.final_state) last_good_step_.start(staged_->simulation());
}

void Runner::leave_stage() {
  save();
  if (staged_->stage().minimises()) recorder_->record_result();
  recorder_->leave_stage();
}

Sections Runner::sections() const {
  Sections sections = save_run({staged_->start(), converged_}, *config_);
  own_files_.save(sections);
  return sections;
}

void Runner::save() {
  const std::optional<PeriodicFile>& checkpoint = config_->output.checkpoint;
  const std::optional<std::filesystem::path> file = checkpoint ? checkpoint->file : stop_file_;
  recorder_->save(file, file ? sections() : Sections());
  if (file) saved_step_ = step();
}

void Runner::record() {
  if (recorder_->record()) save();
}

void Runner::advance(std::uint64_t steps) {
  Simulation& simulation = staged_->simulation();
  recorder_->simulate(steps);
  if (staged_->stage().minimises()) {
    converged_ = simulation.converged();
    if (converged_) {
      tell_(fmt::format("the minimisation converged at step {}, at the potential energy {}", step(),
                        simulation.observe().potential_energy));
    } else if (step() == stage_end()) {
      tell_(
          fmt::format("warning: the minimisation ran out of steps at step {}, at the potential energy {}, "
                      "with a force above its tolerance",
                      step(), simulation.observe().potential_energy));
    }
  }
  record();
}

void Runner::make_steps(const OnProgress& on_progress, const Callback& callback) {
  const std::uint64_t limit = limit_.value_or(UINT64_MAX);
  const Cadence calls{callback.function ? callback.every : UINT64_MAX};
  Pacer pacer;
  WallClock::time_point last_report = WallClock::now();
  while (!is_at_end() && !is_in_forked_child()) {
    was_stopped = stop_requested.exchange(false);
    if (was_stopped || recorder_->has_lost_output()) return;

    if (stage_is_over()) {
      leave_stage();
      staged_->begin(staged_->start().index + 1);
      converged_ = false;
      std::ignore = staged_->simulation().observe();  // which keeps the linking out of the time
      enter_stage();
      pacer = {};
      continue;
    }

    const std::uint64_t before = step();
    const WallClock::time_point start = WallClock::now();
    advance(std::min({pacer.chunk(), calls.steps_to_next(before), stage_end() - before, limit - before}));
    const double seconds = seconds_since(start);
    pacer.learn(step() - before, seconds);
    timed_steps_ += step() - before;
    seconds_ += seconds;
    last_good_step_.follow(staged_->simulation());
    if (callback.function && step() > before && calls.is_due(step())) {
      callback.function();
      if (is_in_forked_child()) return;
      recorder_->follow_settings();
    }
    if (on_progress && seconds_since(last_report) >= seconds_between_reports) {
      on_progress(progress());
      last_report = WallClock::now();
    }
  }
}

void Runner::write_report(const std::string& outcome, const std::optional<Observables>& last) {
  Report page = report;
  page.outcome = outcome;
  for (const StageConfig& stage : std::span(config_->stages).first(staged_->start().index + 1))
    page.stages.push_back({stage.name, stage.integrator->kind});
  page.steps = step();
  page.timed_steps = timed_steps_;
  page.seconds = seconds_;
  recorder_->write_report(std::move(page), last);
}

void Runner::keep_last_good_step() {
  const std::optional<std::filesystem::path> file = rescue_file(config_->output, "failed");
  if (!file || step() == 0) return;
  try {
    tell_("warning: " + save_after_failure(*file, {last_good_step_.find(staged_->simulation()), sections()}));
  } catch (const std::exception& second) {
    tell_(fmt::format("warning: the last good step could not be saved: {}", second.what()));
  }
}

void Runner::report_failure(const Error& error, bool steps_are_done) {
  for (const std::string& loss : recorder_->recover_lost_output()) tell_("warning: " + loss);
  // Any other error is the device's or a rank's, and leaves no state to read.
  const bool is_sound = steps_are_done || dynamic_cast<const InputError*>(&error) != nullptr;
  if (dynamic_cast<const SimulationError*>(&error) != nullptr || recorder_->has_failed() ||
      (is_sound && saved_step_ != step()))
    keep_last_good_step();
  try {
    write_report(error.what(), std::nullopt);
  } catch (const std::exception& second) {
    // A failed writer throws the same again.
    if (std::string_view(second.what()) != error.what()) tell_(fmt::format("warning: {}", second.what()));
  }
  warn_of_outdated_files();
}

void Runner::write_ending(const Observables& last, bool is_complete) {
  const OutputConfig& output = config_->output;
  if (!is_complete) {
    if (!output.checkpoint && !stop_file_) stop_file_ = rescue_file(output, "stopped");
    save();
    return recorder_->wait();
  }
  own_files_.claim_final_state();
  save();
  if (staged_->stage().minimises()) recorder_->record_result();
  recorder_->finish(last);
  if (output.final_state) warn_of_format_losses();  // image flags grow during a run
  if (std::error_code stays; stop_file_) std::filesystem::remove(*std::exchange(stop_file_, {}), stays);
  const bool was_cut_short = !staged_->in_last_stage() ||
                             (staged_->stage().steps && !converged_ && step() < staged_->span().last_step());
  if (output.rdf && !was_cut_short && recorder_->rdf_is_empty()) warn_of_empty_rdf();
  for (const std::filesystem::path& file :
       was_cut_short ? std::vector<std::filesystem::path>() : recorder_->empty_tables())
    tell_(fmt::format("warning: {} has no rows, as the run has ended too soon after the start of its stage",
                      file.string()));
}

std::string Runner::how_to_go_on() const {
  if (const auto& checkpoint = config_->output.checkpoint)
    return "--resume goes on from " + checkpoint->file.string();
  if (!stop_file_) return "the config has no checkpoint to resume from";
  return fmt::format("to go on, make {} the config's output.checkpoint.file and use --resume",
                     stop_file_->string());
}

Observables Runner::run(std::optional<std::uint64_t> limit, const OnProgress& on_progress,
                        const Callback& callback) {
  if (callback.every == 0) throw ArgumentError("every", "must be 1 or more");
  limit_ = limit;
  was_stopped = false;
  // What was asked of this run is not for the next, however this one ends.
  const auto forget = [](Runner* runner) { runner->stop_requested = runner->may_overwrite = false; };
  const std::unique_ptr<Runner, decltype(forget)> requests(this, forget);
  converged_ = converged_ && staged_->simulation().converged();  // unless something has been changed since
  check_config();
  if (is_in_forked_child() && !config_->output.is_empty()) throw InputError(output_is_the_parents);
  abandon_recorder_of_parent();
  const OutputLocks locks =
      config_->top().member("output").blame([&] { return claim_output_paths(config_->output); });
  if (recorder_) {
    reopen_output();
  } else {
    open_output();
  }

  std::optional<Observables> last;
  try {
    enter_stage();
    record();
    recorder_->wait();  // a file that refuses its first frame is found before the first step
    make_steps(on_progress, callback);
    last = staged_->simulation().observe();
    if (is_in_forked_child()) {  // a callback has forked
      if (stop_requested) return *last;
      throw InputError("a child that is forked during a run cannot go on with that run");
    }
    write_ending(*last, is_at_end());
  } catch (const Error& error) {
    if (!is_in_forked_child()) report_failure(error, last.has_value());
    throw;
  }

  const std::string losses = fmt::to_string(fmt::join(recorder_->recover_lost_output(), "\n"));
  write_report(was_stopped ? "It was told to stop." : is_at_end() ? "" : losses, last);
  if (!is_at_end()) {
    warn_of_outdated_files();
    tell_(fmt::format("stopped at step {}; {}", step(), how_to_go_on()));
  }
  if (!losses.empty()) throw Error(losses);
  if (on_progress) {
    Progress end = progress();
    if (!was_stopped) end.total_steps = end.step;
    on_progress(end);
  }
  own_files_.note_pause();
  return *last;
}

}  // namespace forcelink
