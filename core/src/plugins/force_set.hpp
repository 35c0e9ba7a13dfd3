#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugins/force.hpp"

namespace forcelink {

using ForcePointer = std::shared_ptr<const Force>;

/// The forces of some plugins, by name.
class ForceSet {
 public:
  /// Adds a plugin's forces. A force that cannot be used is recorded as a failure.
  void add(const std::shared_ptr<const forcelink_plugin>& plugin, const std::filesystem::path& file);

  void note_failure(LoadFailure failure) { failures_.push_back(std::move(failure)); }

  // Both overloads of find() throw an ArgumentError unless exactly one plugin has the force.
  [[nodiscard]] ForcePointer find(const std::string& name) const;
  [[nodiscard]] ForcePointer find(const Member& member) const;
  [[nodiscard]] ForcePointer find(const Function& function) const;

  /// All forces, sorted by name. The members of a family keep their own order.
  [[nodiscard]] std::vector<ForcePointer> all() const;
  [[nodiscard]] const std::vector<LoadFailure>& failures() const { return failures_; }

 private:
  /// One force, or the members of a family.
  using Named = std::vector<ForcePointer>;

  [[nodiscard]] const Named& named(const std::string& name) const;

  std::multimap<std::string, Named> forces_;
  std::vector<LoadFailure> failures_;
};

}  // namespace forcelink
