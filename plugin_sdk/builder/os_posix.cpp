#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "builder/os.hpp"

namespace forcelink::builder {
namespace fs = std::filesystem;

Conventions conventions() {
  return {':',
          "c++",
          "g++ 12 or later",
          "/usr/local/cuda",
          {},
          {{"XDG_CACHE_HOME", "forcelink"}, {"HOME", ".cache/forcelink"}}};
}

fs::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::optional<fs::path> program_at(fs::path path) {
  if (access(path.c_str(), X_OK) != 0 || fs::is_directory(path)) return std::nullopt;
  return path;
}

fs::path make_scratch_folder(const fs::path& parent) {
  std::string name = parent / ".forcelink-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
  return name;
}

}  // namespace forcelink::builder
