#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "output/output_config.hpp"

namespace forcelink {

struct NamedFile {
  std::filesystem::path file;
  std::string what;  ///< as in "the config"
};

/// Throws an ArgumentError, such as for "log.file", if an output would overwrite an input or another output,
/// or cannot be written. It leaves every file as it was.
void check_output_paths(const OutputConfig& output, std::vector<NamedFile> inputs);

}  // namespace forcelink
