#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>
#include <forcelink/installation.hpp>

#include "builder/plugin_builder.hpp"
#include "builder/process.hpp"
#include "engine/device.hpp"
#include "parallel/launcher.hpp"
#include "plugins/cache.hpp"
#include "plugins/locations.hpp"
#include "plugins/plugin_library.hpp"

namespace forcelink {
namespace fs = std::filesystem;
namespace {

using Survey = std::vector<SurveyItem>;
using cuda::version_text;

std::uint32_t cuda_release() { return cuda::runtime_version() / 1000; }

std::string first_line(const std::string& text) { return text.substr(0, text.find_first_of("\r\n")); }

/// With the whole path of its program.
std::string describe_command(builder::Command command) {
  if (const auto program = builder::find_program(command[0])) command[0] = program->string();
  return fmt::format("{}", fmt::join(command, " "));
}

SurveyItem driver_item(std::uint32_t version) {
  const std::string remedy =
      fmt::format("to use a GPU, install NVIDIA's driver for CUDA {} or later", cuda_release());
  if (version == 0) return {"driver", "none", remedy};
  return {"driver", "for CUDA " + version_text(version), version / 1000 < cuda_release() ? remedy : ""};
}

void add_gpus(Survey& items) {
  const cuda::Inventory found = cuda::find_gpus();
  items.push_back(driver_item(found.driver_version));
  if (found.gpus.empty()) items.push_back({"GPU", "none: " + found.obstacle});
  for (const cuda::Gpu& gpu : found.gpus) {
    items.push_back({fmt::format("gpu:{}", gpu.index),
                     fmt::format("{}, compute capability {}.{}, {:.0f} GiB", gpu.name, gpu.architecture / 10,
                                 gpu.architecture % 10, static_cast<double>(gpu.memory) / 0x1p30),
                     gpu.architecture < 75 ? "forcelink needs compute capability 7.5 or later" : ""});
  }
}

SurveyItem fft_item() {
  try {
    return {"cuFFT", cuda::fft_file().string()};
  } catch (const InputError& error) {
    return {"cuFFT", error.what(),
            fmt::format("for long-range forces on a GPU, install the whole CUDA Toolkit, or for Python `pip "
                        "install nvidia-cufft{}`",
                        cuda_release() == 12 ? "-cu12" : "")};
  }
}

/// Returns the linker's version, or 0.
std::uint32_t add_cuda_libraries(Survey& items) {
  SurveyItem& item = items.emplace_back(SurveyItem{.topic = "CUDA libraries"});
  std::uint32_t version = 0;
  try {
    version = cuda::linker_version();
    item.found = fmt::format("{} in {}", version_text(version), cuda::linker_file().parent_path().string());
  } catch (const InputError& error) {
    item.found = error.what();
  }
  if (version < cuda::runtime_version()) {
    item.remedy = fmt::format(
        "to use a GPU, install the CUDA Toolkit {0} or a later {1}.x, or set FORCELINK_CUDA_LIBRARIES to the "
        "folder of its libraries. The Python package also finds those from `pip install "
        "'nvidia-cuda-nvrtc{2}=={1}.*' "
        "'nvidia-nvjitlink{2}=={1}.*'`",
        version_text(cuda::runtime_version()), cuda_release(), cuda_release() == 12 ? "-cu12" : "");
  }
  return version;
}

SurveyItem host_compiler_item() {
  const builder::Command compiler = builder::host_compiler_from_environment();
  try {
    return {"C++ compiler", fmt::format("{}: {}", describe_command(compiler),
                                        first_line(builder::version_message(compiler)))};
  } catch (const std::runtime_error& error) {
    return {"C++ compiler", first_line(error.what()),
            fmt::format(
                "to build plugins and sources, install {}, or set CXX; formulas and built plugins need none",
                builder::conventions().compiler_to_install)};
  }
}

SurveyItem nvcc_item(std::uint32_t linker) {
  const builder::Command nvcc = builder::nvcc_from_environment();
  const char* const install =
      "to build plugins for a GPU, install the CUDA Toolkit, or set CUDACXX; formulas and sources need no "
      "nvcc";
  if (nvcc.empty()) return {"nvcc", "none", install};
  try {
    const auto version = static_cast<std::uint32_t>(builder::toolkit_version(nvcc));
    SurveyItem item{"nvcc", fmt::format("{}: {}", describe_command(nvcc), version_text(version))};
    if (linker != 0 && (version > linker || version / 1000 != linker / 1000)) {
      item.remedy =
          fmt::format("its plugins {}: set CUDACXX to the nvcc of CUDA {}",
                      version > linker ? "are too new for these libraries" : "get only table dispatch",
                      version_text(linker));
    }
    return item;
  } catch (const std::runtime_error& error) {
    return {"nvcc", first_line(error.what()), install};
  }
}

SurveyItem mpi_item() {
  const std::string obstacle = why_no_mpi(mpi_module());
  if (obstacle.empty()) return {"MPI", mpi_module().string()};
  const char* const what = fs::exists(mpi_module())
                               ? "Open MPI"
                               : "the package forcelink-mpi, or build with Open MPI's headers present";
  return {"MPI", obstacle, fmt::format("to run on several ranks, install {}", what)};
}

void add_plugins(Survey& items, const std::vector<fs::path>& given) {
  const PluginListing listing = list_plugins(given);
  std::vector<fs::path> folders = standing_plugin_folders();
  folders.insert(folders.end(), given.begin(), given.end());
  for (const fs::path& folder : folders) {
    std::error_code missing;
    const auto count = std::ranges::count_if(listing.forces, [&](const ForceInfo& force) {
      return fs::equivalent(force.file.parent_path(), folder, missing);
    });
    items.push_back(
        {"plugins", fmt::format("{}: {} force{}", folder.string(), count, count == 1 ? "" : "s")});
  }
  for (const LoadFailure& failure : listing.failures) {
    items.push_back({"not loaded", fmt::format("{}: {}", failure.file.string(), failure.cause),
                     is_library_name(failure.file)
                         ? "rebuild it, or remove it"
                         : "mend FORCELINK_PLUGIN_PATH, or install forcelink again"});
  }
}

}  // namespace

std::vector<SurveyItem> survey(const std::vector<fs::path>& plugin_folders) {
  Survey items = {{"forcelink", fmt::format("{} in {}", FORCELINK_VERSION, library_folder().string())},
                  {"default device", Device({}).description()}};
  std::uint32_t linker = 0;
  if (cuda::runtime_version() == 0) {
    items.push_back({"CUDA", "this forcelink was built without it",
                     "to use a GPU, install the CUDA Toolkit 12.8 or later, and build forcelink again"});
  } else {
    add_gpus(items);
    linker = add_cuda_libraries(items);
    if (linker != 0) items.push_back(fft_item());
  }
  items.push_back(host_compiler_item());
  items.push_back(nvcc_item(linker));
  items.push_back(mpi_item());
  add_plugins(items, plugin_folders);
  const fs::path cache = cache_folder();
  items.push_back(cache.empty()
                      ? SurveyItem{"cache", "none", "set FORCELINK_CACHE, or each run compiles anew"}
                      : SurveyItem{"cache", cache.string()});
  items.push_back({"CMake package", cmake_package_folder().string()});
  if (const fs::path examples = data_folder() / "host" / "examples"; fs::exists(examples))
    items.push_back({"examples", examples.string()});
  return items;
}

}  // namespace forcelink
