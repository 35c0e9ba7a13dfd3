// Compiles a plugin's source when a run starts.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <forcelink/abi.h>
#include <forcelink/forces.hpp>

#include "builder/plugin_builder.hpp"

namespace forcelink {

using GpuCompiler = builder::DeviceCompiler;

class SourcePlugin {
 public:
  /// Reads the source and its headers. Throws an ArgumentError.
  SourcePlugin(const Source& source, GpuCompiler gpu);

  /// The cache key, which depends only on the text, the headers, the constants and the compilers.
  [[nodiscard]] const std::string& key() const { return build_.key(); }

  /// Takes the library from the cache, or builds it. Throws an ArgumentError with the compiler's messages.
  [[nodiscard]] std::shared_ptr<const forcelink_plugin> open(
      const std::function<void(const std::string&)>& warn) const;

 private:
  std::filesystem::path file_;
  builder::PluginBuild build_;
};

}  // namespace forcelink
