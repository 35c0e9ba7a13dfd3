#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace forcelink::builder {

/// Runs a program, with no shell, and waits for it. All that it prints is appended to `log`.
/// Returns whether it succeeded, and throws if it cannot be started.
bool run_program(const std::vector<std::string>& command, const std::filesystem::path& log);

/// Where `name` is on the PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace forcelink::builder
