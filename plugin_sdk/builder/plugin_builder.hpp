// Compiles a plugin's source into a library. `forcelink build` and forcelink_add_plugin() both come here.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace forcelink::builder {

struct Compilers {
  std::string host;
  std::string nvcc;  ///< empty for a plugin with no GPU code

  /// $CXX or c++, and $CUDACXX or the nvcc on the PATH or in the toolkit's usual place.
  static Compilers from_environment();
};

struct Outcome {
  std::string warnings;
  std::vector<std::filesystem::path> sources;
};

/// Replaces `library` in one step, so a run that has it loaded is not disturbed. If that fails, `library`
/// stays as it was and a std::runtime_error holds the compiler's messages.
Outcome build(const std::filesystem::path& source, const std::filesystem::path& library,
              const Compilers& compilers);

}  // namespace forcelink::builder
