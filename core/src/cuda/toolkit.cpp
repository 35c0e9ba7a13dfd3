#include "cuda/toolkit.hpp"

#include <cuda_runtime_api.h>

#include <optional>
#include <vector>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "builder/plugin_builder.hpp"
#include "builder/process.hpp"
#include "cuda/cuda_backend.hpp"
#include "plugins/locations.hpp"
#include "text/names.hpp"

namespace forcelink::cuda {
namespace fs = std::filesystem;
namespace {

/// The shipped plugins' code can be linked by any later release of the same major one.
constexpr int major_release = CUDART_VERSION / 1000;

#ifdef _WIN32
constexpr const char* compiler_name = "nvrtc64_{}0_0.dll";
constexpr const char* linker_name = "nvJitLink_{}0_0.dll";
constexpr const char* fft_name = "cufft64_{}.dll";
constexpr const char* builtins_name = "nvrtc-builtins64_{}{}.dll";
constexpr const char* below_toolkit[] = {"bin/x64", "bin/x86_64", "bin"};
#else
constexpr const char* compiler_name = "libnvrtc.so.{}";
constexpr const char* linker_name = "libnvJitLink.so.{}";
constexpr const char* fft_name = "libcufft.so.{}";
constexpr const char* builtins_name = "libnvrtc-builtins.so.{}.{}";
constexpr const char* below_toolkit[] = {"lib64", "lib"};
#endif

boost::dll::shared_library open_library(const fs::path& folder, const std::string& name) {
  using namespace boost::dll::load_mode;
  return boost::dll::shared_library(folder / name, folder.empty() ? search_system_folders : default_mode);
}

/// The first of a toolkit's folders that has the library, or none.
std::optional<fs::path> folder_with(const char* library, const fs::path& root) {
  for (const char* const below : below_toolkit) {
    if (fs::exists(root / below / fmt::format(fmt::runtime(library), major_release))) return root / below;
  }
  return {};
}

/// nvcc's own come first, as they can link whatever it builds.
std::vector<LibraryFolders> toolkit_folders() {
  if (const fs::path chosen = builder::path_in("FORCELINK_CUDA_LIBRARIES"); !chosen.empty())
    return {{chosen, chosen}};
  std::vector<LibraryFolders> places;
  const auto add = [&](const fs::path& compiler_root, const fs::path& linker_root) {
    const auto compiler = folder_with(compiler_name, compiler_root);
    const auto linker = folder_with(linker_name, linker_root);
    if (compiler && linker) places.push_back({*compiler, *linker});
  };
  if (const auto nvcc = builder::compiler_file(builder::nvcc_from_environment()))
    add(nvcc->parent_path().parent_path(), nvcc->parent_path().parent_path());
  // In the Python package, NVIDIA's wheels are its neighbours. Those of CUDA 12 have a folder each.
  if (const fs::path prefix = library_folder().parent_path(); fs::exists(prefix / "__init__.py")) {
    const fs::path wheels = prefix.parent_path() / "nvidia";
    const fs::path common = wheels / fmt::format("cu{}", major_release);
    add(common, common);
    add(wheels / "cuda_nvrtc", wheels / "nvjitlink");
  }
  places.emplace_back();
  add("/usr/local/cuda", "/usr/local/cuda");  // the nvcc on the path may be a script that calls this one
  return places;
}

const Toolkit* load_toolkit() {
  std::vector<std::string> places;
  for (const LibraryFolders& folders : toolkit_folders()) {
    try {
      return new Toolkit(folders);
    } catch (const std::system_error&) {
      places.push_back(folders.compiler.empty() ? "the system's library folders" : folders.compiler.string());
    }
  }
  throw InputError(fmt::format("the libraries NVRTC and nvJitLink of CUDA {} could not be loaded from {}",
                               major_release, join_names(places)));
}

const Cufft* load_cufft() {
  std::vector<fs::path> folders;
  for (const LibraryFolders& its : toolkit_folders()) folders.push_back(its.linker);
  folders.insert(folders.begin() + 1,
                 linker_file().parent_path() / "../../cufft/lib");  // as in the wheels of CUDA 12
  for (const fs::path& folder : folders) {
    try {
      return new Cufft(folder);
    } catch (const std::system_error&) {
      continue;
    }
  }
  throw InputError(
      fmt::format("long-range forces on a GPU need the library cuFFT, and {} is neither beside {} nor in the "
                  "system's library folders",
                  fmt::format(fft_name, CUFFT_VER_MAJOR), linker_file().string()));
}

}  // namespace

Toolkit::Toolkit(const LibraryFolders& folders)
    : compiler(open_library(folders.compiler, fmt::format(compiler_name, major_release))),
      linker(open_library(folders.linker, fmt::format(linker_name, major_release))) {
  // NVRTC opens this by its bare name, and does not look beside itself.
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  builtins = open_library(folders.compiler, fmt::format(builtins_name, major, minor));
}

const Toolkit& toolkit() {
  static const Toolkit* const loaded = load_toolkit();  // never unloaded: a thread may compile during exit
  return *loaded;
}

Cufft::Cufft(const fs::path& folder)
    : library(open_library(folder, fmt::format(fft_name, CUFFT_VER_MAJOR))) {}

const Cufft& cufft() {
  static const Cufft* const loaded = load_cufft();
  return *loaded;
}

fs::path fft_file() { return cufft().library.location(); }

std::uint32_t runtime_version() { return CUDART_VERSION; }

fs::path linker_file() { return toolkit().linker.location(); }

}  // namespace forcelink::cuda
