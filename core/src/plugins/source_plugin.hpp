// Compiles a plugin's source when a run starts.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <forcelink/abi.h>
#include <forcelink/forces.hpp>

#include "builder/plugin_builder.hpp"

namespace forcelink {

/// What compiles a source's GPU code.
struct GpuCompiler {
  std::string identity;  ///< differs between any two that could give different code; empty for no GPU code
  builder::DeviceCompiler compile;
};

class SourcePlugin {
 public:
  /// Reads the source. Throws an ArgumentError.
  SourcePlugin(const Source& source, GpuCompiler gpu);

  /// The same for the same text, constants and compilers.
  [[nodiscard]] const std::string& key() const { return key_; }

  /// Takes the library from the cache, or builds it. Throws an ArgumentError with the compiler's messages.
  [[nodiscard]] std::shared_ptr<const forcelink_plugin> open(
      const std::function<void(const std::string&)>& warn) const;

 private:
  builder::Compilers compilers_;
  builder::IsolatedSource source_;
  std::string key_;
};

}  // namespace forcelink
