#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "output/file_lock.hpp"
#include "output/output_config.hpp"

namespace forcelink {

struct NamedFile {
  std::filesystem::path file;
  std::string what;  ///< as in "the config"
};

/// Throws an ArgumentError, such as for "log.file", if an output would overwrite an input or another output,
/// or cannot be written. It leaves every file as it was.
void check_output_paths(const OutputConfig& output, std::vector<NamedFile> inputs);

using OutputLocks = std::map<std::filesystem::path, FileLock>;

/// Locks every output but the streams, and removes the temporary files that a killed run left of them. Throws
/// an ArgumentError, as above, if another run is writing one.
[[nodiscard]] OutputLocks claim_output_paths(const OutputConfig& output);

/// All outputs but the streams.
std::vector<std::filesystem::path> files_of(const OutputConfig& output);
std::map<std::string, std::filesystem::path> files_by_key(const OutputConfig& output);

/// The outputs that are written whole each time, as opposed to those that grow.
std::vector<std::filesystem::path> replaced_files_of(const OutputConfig& output);

/// The size and the time of writing of each file.
using FileStamps =
    std::map<std::filesystem::path, std::pair<std::uintmax_t, std::filesystem::file_time_type>>;

FileStamps stamps_of(const OutputConfig& output);

/// Those that have been written or removed since, as may happen between two runs of one Job.
std::vector<std::filesystem::path> changed_files(const FileStamps& stamps);

}  // namespace forcelink
