// What the builder needs of the system that it runs on. CMake chooses os_posix.cpp or os_windows.cpp.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace forcelink::builder {

struct Conventions {
  std::filesystem::path::value_type list_separator;  ///< as in PATH
  std::string host_compiler;
  std::string compiler_to_install;  ///< in a user's words
  std::filesystem::path toolkit;    ///< CUDA's usual place
  std::vector<std::string> nvcc_options;
  /// For the cache: environment variables that name a folder, each with the path below it.
  std::vector<std::pair<const char*, const char*>> cache_places;
};

Conventions conventions();

/// The value of an environment variable, which is empty if it is not set.
std::filesystem::path path_in(const char* variable);

/// The file that `path` would run, if there is one.
std::optional<std::filesystem::path> program_at(std::filesystem::path path);

/// Makes a folder with a new name. Only this user can enter it, or on Windows whoever can enter `parent`.
std::filesystem::path make_scratch_folder(const std::filesystem::path& parent);

}  // namespace forcelink::builder
