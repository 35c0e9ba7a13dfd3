#include <iostream>

#include <forcelink/plugins.hpp>

#include "commands.hpp"

namespace forcelink::cli {

void build(const std::filesystem::path& source, const std::filesystem::path& folder,
           const Constants& constants) {
  const BuiltPlugin plugin = build_plugin(source, folder, constants);
  std::cerr << plugin.warnings << "built " << plugin.file.string()
            << (plugin.has_gpu_code ? " for the CPU and the GPU\n" : ", CPU-only: no nvcc was found\n");
}

}  // namespace forcelink::cli
