#include "plugins/source_plugin.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>
#include <forcelink/plugins.hpp>

#include "plugins/cache.hpp"
#include "plugins/plugin_library.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace fs = std::filesystem;
namespace {

/// The constants as macros. Only identifiers, and numbers that this function printed, reach the source.
std::map<std::string, std::string> as_macros(const Constants& constants) {
  std::map<std::string, std::string> macros;
  for (const auto& [name, value] : constants) {
    if (!is_identifier(name) || name.starts_with("FORCELINK_") || name.starts_with('_')) {
      throw ArgumentError(
          "constants",
          fmt::format("{} cannot be a macro: use letters, digits and underscores, start with a letter, "
                      "and do not start with FORCELINK_",
                      quote(name)));
    }
    const auto* number = std::get_if<double>(&value);
    if (number != nullptr && !std::isfinite(*number))
      throw ArgumentError("constants", name + " is not finite");
    const std::string text = number != nullptr ? fmt::format("{:.16e}", *number)
                                               : std::visit([](auto x) { return fmt::to_string(x); }, value);
    macros[name] = text.starts_with('-') ? fmt::format("({})", text) : text;
  }
  return macros;
}

/// Refuses a constant that the source does not use, since a misspelt one would leave the source's default in
/// force.
void check_used(const Constants& constants, const builder::IsolatedSource& source) {
  std::string text = ' ' + source.own_text;
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  for (const auto& [name, value] : constants) {
    if (text.find(fmt::format(" {} ", name)) == std::string::npos)
      throw std::runtime_error(fmt::format("the source never uses the constant {}", name));
  }
}

builder::PluginBuild plan_build(const Source& source, GpuCompiler gpu) {
  auto macros = as_macros(source.constants);
  // This macro makes the plugin's symbols differ from those of the same file built ahead of time.
  macros.emplace("FORCELINK_FROM_SOURCE", "1");
  // On a GPU, the CPU code only prepares parameters and explains failures.
  const bool optimise_host = gpu.identity.empty();
  try {
    builder::IsolatedSource isolated = builder::isolate(source.file, macros, source.text);
    check_used(source.constants, isolated);
    return {std::move(isolated),
            {builder::host_compiler_from_environment(), std::move(gpu), optimise_host},
            FORCELINK_LIBRARY_SUFFIX};
  } catch (const std::runtime_error& error) {
    throw ArgumentError("source", error.what());
  }
}

std::shared_ptr<const forcelink_plugin> open_built(const fs::path& library, const fs::path& source) try {
  return open_plugin(library);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", source.string(), error.what()));
}

/// Loads a plugin from the cache. Returns null if the entry is absent or damaged, has just been removed, or
/// is on a disk that code cannot be loaded from.
std::shared_ptr<const forcelink_plugin> open_cached(const CacheEntry& entry) try {
  return entry.read() ? open_plugin(entry.file()) : nullptr;
} catch (const InputError&) {
  return nullptr;
}

}  // namespace

SourcePlugin::SourcePlugin(const Source& source, GpuCompiler gpu)
    : file_(source.file), build_(plan_build(source, std::move(gpu))) {}

std::shared_ptr<const forcelink_plugin> SourcePlugin::open(
    const std::function<void(const std::string&)>& warn) const try {
  if (auto cached = open_cached(build_.cache_entry())) return cached;
  auto scratch = std::make_shared<const builder::ScratchFolder>();
  const fs::path library = *scratch / (key() + FORCELINK_LIBRARY_SUFFIX);
  if (const std::string warnings = build_.write(library); !warnings.empty()) warn(warnings);
  auto plugin = open_built(library, file_);
  if (std::error_code in_use; fs::remove(library, in_use)) return plugin;
  // Windows cannot remove the file of a loaded library, so the scratch folder must outlive the library.
  return {plugin.get(), [plugin, scratch](const forcelink_plugin* /*same*/) mutable {
            plugin.reset();
            scratch.reset();
          }};
} catch (const std::runtime_error& error) {
  throw ArgumentError("source", error.what());
}

BuiltPlugin build_plugin(const fs::path& source, const fs::path& folder, const Constants& constants) {
  if (source.extension() == FORCELINK_LIBRARY_SUFFIX) {
    throw InputError(fmt::format("{}: this is a built plugin; give its source instead", source.string()));
  }
  const auto macros = as_macros(constants);
  const builder::Command nvcc = builder::nvcc_from_environment();
  const fs::path library = folder / source.filename().replace_extension(FORCELINK_LIBRARY_SUFFIX);
  try {
    const builder::IsolatedSource isolated = builder::isolate(source, macros);
    check_used(constants, isolated);
    const builder::PluginBuild build(isolated,
                                     {builder::host_compiler_from_environment(), builder::with_nvcc(nvcc)},
                                     FORCELINK_LIBRARY_SUFFIX);
    return {library, !nvcc.empty(), build.write(library)};
  } catch (const builder::SourceError& error) {
    throw InputError(error.what());
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}: {}", source.string(), error.what()));
  }
}

}  // namespace forcelink
