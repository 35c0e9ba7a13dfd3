#include <fmt/format.h>
#include <forcelink/error.hpp>
#include <forcelink/plugins.hpp>

#include "builder/plugin_builder.hpp"

namespace forcelink {

BuiltPlugin build_plugin(const std::filesystem::path& source, const std::filesystem::path& folder) {
  const auto compilers = builder::Compilers::from_environment();
  const auto library = folder / source.filename().replace_extension(FORCELINK_LIBRARY_SUFFIX);
  if (source.extension() == FORCELINK_LIBRARY_SUFFIX) {
    throw InputError(fmt::format("{}: this is a built plugin; give its source instead", source.string()));
  }
  try {
    return {library, !compilers.nvcc.empty(), builder::build(source, library, compilers).warnings};
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}: {}", source.string(), error.what()));
  }
}

}  // namespace forcelink
