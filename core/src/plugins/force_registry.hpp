#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "plugins/force_set.hpp"
#include "plugins/source_plugin.hpp"

namespace forcelink {

/// The name under which ForceInputs keeps what is made of a source's text.
std::string name_in_inputs(const Source& source);

/// Finds the force that a ForceChoice means. The same choice gives the same Force, so that its interactions
/// can share a term.
class ForceRegistry {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// Loads this program's own forces, the plugins of the standing folders, and those in `folders`.
  explicit ForceRegistry(const std::vector<std::filesystem::path>& folders);

  /// Loads the plugins of a folder. A library that fails to load is recorded, and the others still load. A
  /// file is loaded once, by whatever path it is reached. Throws an InputError if the folder cannot be read.
  void load_folder(const std::filesystem::path& folder);

  /// Throws an ArgumentError. A formula becomes a force of `formula_kind`, which is not a field, and takes
  /// the names of `params`. Any other force has a kind of its own. `gpu` and `warn` are for a source.
  ForcePointer find(
      const ForceChoice& choice, forcelink_kind formula_kind, const Parameters& params,
      const GpuCompiler& gpu = {}, const Warn& warn = [](const std::string&) {});

  [[nodiscard]] const ForceSet& loaded() const { return loaded_; }

 private:
  ForcePointer find_formula(const Formula& formula, forcelink_kind kind, const Parameters& params);
  ForcePointer find_in_source(const Source& source, const GpuCompiler& gpu, const Warn& warn);

  ForceSet loaded_;
  std::set<std::filesystem::path> seen_;
  std::map<std::vector<std::string>, std::weak_ptr<const Force>> formulas_;
  std::map<std::string, ForceSet> sources_;
};

}  // namespace forcelink
