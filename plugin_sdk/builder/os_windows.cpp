#include <cstdlib>
#include <cwchar>
#include <random>
#include <system_error>

#include <fmt/format.h>

#include "builder/os.hpp"

namespace forcelink::builder {
namespace fs = std::filesystem;

Conventions conventions() {
#ifdef _MSC_VER
  const char *const compiler = "cl", *const to_install = "Visual Studio 2022 and use its x64 command prompt";
#else
  const char *const compiler = "g++", *const to_install = "MinGW-w64's g++ 12 or later";
#endif
  // nvcc preprocesses with cl.
  return {L';',
          compiler,
          to_install,
          path_in("CUDA_PATH"),
          {"-Xcompiler=/Zc:preprocessor,/utf-8", "-D_USE_MATH_DEFINES"},
          {{"LOCALAPPDATA", "forcelink"}}};
}

fs::path path_in(const char* variable) {
  const wchar_t* value = _wgetenv(fs::path(variable).c_str());
  return value != nullptr ? value : L"";
}

// Never a batch file, whose arguments a shell would read.
std::optional<fs::path> program_at(fs::path path) {
  if (_wcsicmp(path.extension().c_str(), L".exe") != 0) path += L".exe";
  if (std::error_code missing; !fs::is_regular_file(path, missing)) return std::nullopt;
  return path;
}

fs::path make_scratch_folder(const fs::path& parent) {
  std::random_device random;
  while (true) {
    const fs::path folder = parent / fmt::format(".forcelink-{:08x}", random());
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error) throw std::system_error(error, "cannot write in " + parent.string());
  }
}

}  // namespace forcelink::builder
