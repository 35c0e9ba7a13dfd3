#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <forcelink/plugins.hpp>

#include "plugins/force.hpp"

namespace forcelink {

/// Finds a force by name among the plugins of some folders.
class ForceRegistry {
 public:
  /// Loads the shipped plugins, then those in `folders`.
  explicit ForceRegistry(const std::vector<std::filesystem::path>& folders);

  /// A library that fails to load is noted, and the others still load. A file is loaded once, however it is
  /// reached. Throws an InputError if the folder cannot be read.
  void load_folder(const std::filesystem::path& folder);

  /// Throws an ArgumentError unless exactly one plugin has a force of this name.
  [[nodiscard]] std::shared_ptr<const Force> find(const std::string& name) const;

  [[nodiscard]] PluginListing listing() const;

 private:
  void load_library(const std::filesystem::path& file);

  std::multimap<std::string, std::shared_ptr<const Force>> forces_;
  std::vector<LoadFailure> failures_;
  std::set<std::filesystem::path> seen_;
};

}  // namespace forcelink
