#pragma once

#include <optional>
#include <string>
#include <vector>

#include <forcelink/files.hpp>

#include "formats/checkpoint.hpp"
#include "output/csv_file.hpp"
#include "output/output_config.hpp"

namespace forcelink {

/// The outputs that a run adds to, and that a resumed run cuts back to its checkpoint. It borrows the config.
class GrowingFiles {
 public:
  /// Starts each file anew or, with the sections of a checkpoint, goes on with it. A file that the checkpoint
  /// does not know is started, provided that it does not exist. Throws an ArgumentError, as for "log.file",
  /// and has then changed none of them.
  GrowingFiles(const OutputConfig& config, const std::vector<std::string>& msd_columns,
               const Sections* saved);

  /// Waits until the files are on the disk, so that no checkpoint is ahead of them, and notes their extents.
  void save(Sections& sections) const;

  std::optional<Trajectory> trajectory;
  std::optional<CsvFile> log, msd;

 private:
  const OutputConfig* config_;
};

}  // namespace forcelink
