// The subcommands. Results go to stdout, messages to stderr, and failures are thrown.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <forcelink/options.hpp>

namespace forcelink::cli {

void run(const std::filesystem::path& config, Options options, std::optional<std::uint64_t> steps);
void eval(const std::filesystem::path& config, Options options);
void build(const std::filesystem::path& source, const std::filesystem::path& folder);
void list(const std::vector<std::filesystem::path>& plugin_folders, bool as_json);

}  // namespace forcelink::cli
