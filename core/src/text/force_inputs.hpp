#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <utility>

namespace forcelink {

/// What the forces of one config, or of one call, have read from the disk: tables, potential files and
/// compiled sources. A force is prepared again for each stage, ramp and time step, and finds them here.
class ForceInputs {
 public:
  explicit ForceInputs(bool units_are_stated = true) : units_are_stated_(units_are_stated) {}

  /// False for a config with no "units". Such a config runs in lj, which says nothing of the units of its
  /// files.
  [[nodiscard]] bool units_are_stated() const { return units_are_stated_; }

  /// The T of that name. `read` is called for a pointer to it only if there is none yet.
  template <class T> std::shared_ptr<const T> once(const std::string& name, const auto& read) {
    std::shared_ptr<const void>& input = inputs_[{typeid(T), name}];
    if (!input) input = std::shared_ptr<const T>(read());
    return std::static_pointer_cast<const T>(input);
  }

 private:
  bool units_are_stated_;
  std::map<std::pair<std::type_index, std::string>, std::shared_ptr<const void>> inputs_;
};

}  // namespace forcelink
