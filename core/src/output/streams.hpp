// Outputs that can only be added to.
#pragma once

#include <filesystem>
#include <optional>

namespace forcelink {

/// The descriptor of this process that a path such as /dev/stdout or /dev/fd/3 stands for. Opening that path
/// instead would lose the position in a file that the shell has redirected it to.
std::optional<int> descriptor_named_by(std::filesystem::path file);

/// A pipe, a device or such a descriptor.
bool is_stream(const std::filesystem::path& file);

}  // namespace forcelink
