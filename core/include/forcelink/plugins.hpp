#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/export.hpp>

namespace forcelink {

struct ParameterInfo {
  std::string name;
  std::optional<double> default_value;  ///< none if the parameter is required
};

struct ForceInfo {
  std::string name;
  std::string kind;  ///< "pair" or "field"
  std::vector<ParameterInfo> parameters;
  std::vector<std::string> inputs;  ///< what it reads beside the distance or the position
  bool has_energy = false;
  bool has_gpu_code = false;
  std::filesystem::path file;
};

struct LoadFailure {
  std::filesystem::path file;
  std::string cause;
};

struct PluginListing {
  std::vector<ForceInfo> forces;  ///< by name
  std::vector<LoadFailure> failures;
};

/// What the shipped plugins and the libraries in `folders` offer. Loading a plugin runs its code.
FORCELINK_API PluginListing list_plugins(const std::vector<std::filesystem::path>& folders = {});

struct BuiltPlugin {
  std::filesystem::path file;
  bool has_gpu_code = false;  ///< false if there was no nvcc
  std::string warnings;       ///< what the compilers printed
};

/// Compiles `source` into a plugin of the same name in `folder`, which is made if need be. The compilers are
/// $CXX (or c++) and $CUDACXX (or nvcc). If they fail, the InputError holds their messages.
FORCELINK_API BuiltPlugin build_plugin(const std::filesystem::path& source,
                                       const std::filesystem::path& folder);

}  // namespace forcelink
