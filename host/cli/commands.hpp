// The subcommands. Results go to stdout, messages to stderr, and failures are thrown.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/forces.hpp>
#include <forcelink/job.hpp>

namespace forcelink::cli {

struct RunFlags {
  std::optional<std::uint64_t> steps;
  bool resume = false, overwrite = false;
};

struct EvalFlags {
  bool per_particle = false;
  std::optional<std::uint64_t> pairs_of;  ///< an interaction
};

/// Throws Interrupted if a signal stops the run.
void run(const std::filesystem::path& config, Options options, const Overrides& overrides,
         const RunFlags& flags);
void eval(const std::filesystem::path& config, Options options, const Overrides& overrides,
          const EvalFlags& flags);
void build(const std::filesystem::path& source, const std::filesystem::path& folder,
           const Constants& constants);
void list(const std::vector<std::filesystem::path>& plugin_folders, bool as_json);
void list_device(const Options& options, bool as_json);

/// Throws an Error if a force fails, once the report is printed and the plot written. `plot` may be empty.
void check(const std::filesystem::path& config, Options options, const Overrides& overrides,
           const std::filesystem::path& plot);

void export_ptx(const std::filesystem::path& config, Options options, std::size_t interaction,
                const std::filesystem::path& stem);
void new_plugin(const std::filesystem::path& path);
void doctor(const std::vector<std::filesystem::path>& plugin_folders);

}  // namespace forcelink::cli
