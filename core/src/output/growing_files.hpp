#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/files.hpp>

#include "formats/checkpoint.hpp"
#include "output/csv_file.hpp"
#include "output/output_config.hpp"
#include "output/watched_file.hpp"

namespace forcelink {

/// The outputs that a run adds to, and that a resumed run cuts back to its checkpoint. It borrows the config.
class GrowingFiles {
 public:
  /// Starts each file anew or, with the sections of a checkpoint, goes on with it. A file that the checkpoint
  /// does not know is started, provided that it does not exist. Throws an ArgumentError, as for "log.file",
  /// and has then changed none of them.
  GrowingFiles(const OutputConfig& config, const std::vector<std::string>& msd_columns,
               const Sections* saved);

  void write_log(const std::vector<std::vector<double>>& rows);
  void write_msd(const std::vector<double>& row);
  void write_frame(const System& frame, std::uint64_t step, double time, const Bodies& bodies);

  /// Waits until the files are on the disk, so that no checkpoint is ahead of them, and notes their extents.
  void save(Sections& sections) const;

  /// Whether a write has found a file removed, replaced or changed, or a stream closed. Writing goes on, so
  /// that the run can stop in good order. Any thread may call this.
  [[nodiscard]] bool has_lost_output() const { return has_lost_output_; }

  /// Looks at all the files, and saves what it can of those that are lost. Returns what has happened to each.
  std::vector<std::string> recover();

 private:
  /// A stream has no `watch`.
  void write(std::optional<WatchedFile>& watch, const std::function<void()>& action);

  const OutputConfig* config_;
  std::optional<Trajectory> trajectory_;
  std::optional<CsvFile> log_, msd_;
  std::optional<WatchedFile> trajectory_watch_, log_watch_, msd_watch_;
  std::string stream_failure_;
  std::atomic<bool> has_lost_output_ = false;
};

}  // namespace forcelink
