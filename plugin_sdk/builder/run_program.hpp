#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace forcelink::builder {

/// Runs a program, with no shell, and waits for it. Its stdout and stderr go to `log`, which must be a new
/// file. Returns whether the program succeeded. Throws a std::system_error if it cannot be started.
bool run_program(const std::vector<std::string>& command, const std::filesystem::path& log);

}  // namespace forcelink::builder
