#include "plugins/plugin_library.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/dll/library_info.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <forcelink/error.hpp>

#include "plugins/description.hpp"
#include "plugins/plugin_call.hpp"

namespace forcelink {
namespace fs = std::filesystem;
namespace {

using boost::dll::shared_library;

/// Reads the file as data first. The loader would die of SIGBUS on a truncated library, and would run the
/// initialisers of an unrelated one.
void require_entry(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw InputError("it is not a file, or is a link to nothing");
  std::vector<std::string> symbols;
  try {
    symbols = boost::dll::library_info(file).symbols();
  } catch (const std::ios_base::failure&) {
    throw InputError("it cannot be read as a shared library: it is truncated, or is not one");
  } catch (const std::exception& error) {
    throw InputError(fmt::format("it is not a shared library for this system ({})", error.what()));
  }
  if (std::ranges::find(symbols, FORCELINK_ENTRY_NAME) == symbols.end()) {
    throw InputError("it is not a forcelink plugin: it does not export " FORCELINK_ENTRY_NAME);
  }
}

/// The system knows a loaded library by its path, and would hand back the old code of a plugin that has been
/// rebuilt since. So while one version is in use, the next gets another spelling: folder/./name.
std::shared_ptr<shared_library> load_present_version(const fs::path& file) {
  struct Version {
    fs::file_time_type written;
    std::weak_ptr<shared_library> library;
  };
  static std::mutex mutex;
  static std::map<fs::path, std::vector<Version>> in_use;
  const std::scoped_lock lock(mutex);
  std::erase_if(in_use, [](const auto& entry) {
    return std::ranges::all_of(entry.second, [](const Version& each) { return each.library.expired(); });
  });

  const fs::file_time_type written = fs::last_write_time(file);
  fs::path folder = file.parent_path();
  for (const Version& version : in_use[file]) {
    if (auto library = version.library.lock(); library && version.written == written) return library;
    folder /= ".";
  }
  const std::string label = "the plugin " + file.string();
  const PluginCall call(label);  // loading runs its initialisers
  // The altered search path lets Windows find the DLLs that a plugin needs in the plugin's own folder.
  using namespace boost::dll::load_mode;
  auto library = std::make_shared<shared_library>((folder / file.filename()).make_preferred(),
                                                  rtld_now | rtld_local | load_with_altered_search_path);
  in_use[file].push_back({written, library});
  return library;
}

std::shared_ptr<const forcelink_plugin> describe(const std::shared_ptr<shared_library>& library) {
  const forcelink_plugin* plugin = library->get<forcelink_entry_function>(FORCELINK_ENTRY_NAME)();
  if (plugin == nullptr) throw InputError(FORCELINK_ENTRY_NAME " returned null");
  check_description(*plugin);
  return {library, plugin};
}

}  // namespace

std::shared_ptr<const forcelink_plugin> open_plugin(const fs::path& file) try {
  require_entry(file);
  return describe(load_present_version(fs::canonical(file)));
} catch (const std::system_error& error) {
  throw InputError(fmt::format("the system could not load it ({})", error.what()));
}

std::shared_ptr<const forcelink_plugin> open_program() {
  const auto program = std::make_shared<shared_library>();
  std::error_code error;
  program->load(program_file(), error);
  return !error && program->has(FORCELINK_ENTRY_NAME) ? describe(program) : nullptr;
}

fs::path program_file() {
  std::error_code error;
  return boost::dll::program_location(error);
}

bool is_library_name(const fs::path& file) {
  return boost::algorithm::iequals(file.extension().string(), shared_library::suffix().string());
}

}  // namespace forcelink
