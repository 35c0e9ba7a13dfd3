#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <forcelink/abi.h>
#include <forcelink/options.hpp>
#include <forcelink/plugins.hpp>
#include <forcelink/simulation.hpp>

#include "physics/law_inputs.hpp"

namespace forcelink {

/// No law asks for more, and memory from `new` or from CUDA has at least this.
inline constexpr std::size_t law_alignment = 16;

/// One force of a plugin, checked against the ABI. It keeps the plugin loaded.
class Force {
 public:
  /// `entries` are all those of the plugin that have one name. Throws an InputError if they cannot be used.
  Force(std::shared_ptr<const forcelink_plugin> plugin, std::filesystem::path file,
        const std::vector<const forcelink_force*>& entries);

  [[nodiscard]] const ForceInfo& info() const { return info_; }
  [[nodiscard]] const std::string& name() const { return info_.name; }
  [[nodiscard]] bool is_pair() const { return full_->kind == FORCELINK_KIND_PAIR; }
  [[nodiscard]] Needs needs() const { return needs_; }

  /// The code for a run at this precision.
  [[nodiscard]] const forcelink_force& code(Precision precision) const {
    return precision == Precision::mixed && is_pair() ? *mixed_ : *full_;
  }

  /// The bytes of a law. Throws an ArgumentError for parameters that are unknown, missing or refused.
  [[nodiscard]] std::vector<std::byte> prepare(const Parameters& params, double cutoff, double dt,
                                               Precision precision) const;

 private:
  [[nodiscard]] std::vector<double> ordered_values(const Parameters& params,
                                                   const forcelink_force& code) const;

  std::shared_ptr<const forcelink_plugin> plugin_;
  const forcelink_force* mixed_ = nullptr;
  const forcelink_force* full_ = nullptr;
  Needs needs_ = 0;
  ForceInfo info_;
};

/// The elements of one of the ABI's lists, which end with null.
template <class T> std::vector<T*> elements(T* const* list) {
  std::vector<T*> result;
  for (; list != nullptr && *list != nullptr; ++list) result.push_back(*list);
  return result;
}

}  // namespace forcelink
