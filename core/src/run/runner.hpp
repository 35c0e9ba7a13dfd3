#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <forcelink/error.hpp>
#include <forcelink/job.hpp>

#include "output/output_paths.hpp"
#include "output/own_files.hpp"
#include "output/recorder.hpp"
#include "run/last_good_step.hpp"
#include "run/staged_simulation.hpp"

namespace forcelink {

/// Takes a simulation through its stages, and has its output written. It borrows the config and the
/// simulation.
class Runner {
 public:
  using Tell = std::function<void(const std::string&)>;
  using OnProgress = std::function<void(const Progress&)>;

  Runner(const Config& config, StagedSimulation& staged, Tell tell);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  // These are as in Job.
  void resume();
  Observables run(std::optional<std::uint64_t> limit, const OnProgress& on_progress,
                  const Callback& callback);
  bool may_overwrite = false;
  std::atomic<bool> stop_requested = false;
  bool was_stopped = false;

  [[nodiscard]] bool stage_is_over() const { return converged_ || step() >= stage_end(); }

  std::vector<NamedFile> inputs;           ///< which no output may overwrite
  Report report;                           ///< with what does not change during the run
  std::set<std::string> later_attributes;  ///< those of the stages after the first

 private:
  void check_config() const;
  void open_output();
  void reopen_output();
  void abandon_recorder_of_parent();
  void enter_stage();
  void leave_stage();
  void save();
  void record();
  void advance(std::uint64_t steps);
  void make_steps(const OnProgress& on_progress, const Callback& callback);
  void write_ending(const Observables& last, bool is_complete);
  void write_report(const std::string& outcome, const std::optional<Observables>& last);
  void report_failure(const Error& error, bool steps_are_done);
  void keep_last_good_step();
  void warn_of_empty_rdf() const;
  void warn_of_format_losses() const;
  void warn_of_outdated_files() const;

  [[nodiscard]] std::uint64_t step() const { return staged_->simulation().step(); }
  [[nodiscard]] std::uint64_t stage_end() const;
  [[nodiscard]] bool is_at_end() const;
  [[nodiscard]] bool is_in_forked_child() const;
  [[nodiscard]] Sections sections() const;
  [[nodiscard]] std::string how_to_go_on() const;
  [[nodiscard]] bool rdf_is_out_of_reach() const;
  [[nodiscard]] std::string stage_title() const;
  [[nodiscard]] Progress progress() const;

  const Config* config_;
  StagedSimulation* staged_;
  Tell tell_;
  std::optional<Sections> resumed_;  ///< until the output is opened
  std::unique_ptr<Recorder> recorder_;
  unsigned fork_depth_ = 0;  ///< of the process that has made the recorder
  OwnFiles own_files_;
  LastGoodStep last_good_step_;
  std::optional<std::uint64_t> limit_;
  std::optional<std::filesystem::path> stop_file_;  ///< stands in for the checkpoint of a config with none
  std::optional<std::uint64_t> saved_step_;         ///< of the latest checkpoint
  bool converged_ = false;
  std::uint64_t timed_steps_ = 0;
  double seconds_ = 0;
};

}  // namespace forcelink
