#include "output/output_paths.hpp"

#include <system_error>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "os/os.hpp"
#include "output/about.hpp"
#include "text/replace_file.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

struct Target {
  std::string key;
  fs::path file;
  bool may_be_stream;  ///< such as a pipe or /dev/stdout
  bool is_replaced;    ///< by a new file in its folder
};

std::vector<Target> targets_of(const OutputConfig& output) {
  std::vector<Target> targets;
  if (output.log) targets.push_back({"log", output.log->file, true, false});
  if (output.msd) targets.push_back({"msd", output.msd->file, true, false});
  if (output.trajectory) targets.push_back({"trajectory", output.trajectory->file, false, false});
  if (output.checkpoint) targets.push_back({"checkpoint", output.checkpoint->file, false, true});
  if (output.final_state) targets.push_back({"final", *output.final_state, false, true});
  if (output.rdf) targets.push_back({"rdf", output.rdf->file, false, true});
  for (const TableConfig& table : output.tables) targets.push_back({table.key, table.file, false, true});
  if (output.report) targets.push_back({"report", *output.report, false, true});
  return targets;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code one_is_missing;
  return fs::equivalent(a, b, one_is_missing) || resolved_path(a) == resolved_path(b);
}

/// Empty if it can be written.
std::string why_unwritable(const Target& target) {
  std::error_code missing;
  const fs::file_status status = fs::status(target.file, missing);
  if (fs::is_directory(status)) return "it is a folder";
  if (os::is_stream(target.file)) return target.may_be_stream ? "" : "it is a device or a pipe";
  const bool exists = fs::exists(status);
  const fs::path file = resolved_path(target.file);
  if (const std::error_code error = os::try_writing(file, !exists)) return error.message();
  if (!exists) fs::remove(file);
  if (!target.is_replaced) return {};
  const std::error_code error = os::try_adding_to(file.parent_path());
  return error ? error.message() : "";
}

FileStamps::mapped_type stamp_of(const fs::path& file) {
  std::error_code missing;
  return {fs::file_size(file, missing), fs::last_write_time(file, missing)};
}

}  // namespace

std::vector<fs::path> files_of(const OutputConfig& output) {
  std::vector<fs::path> files;
  for (const Target& target : targets_of(output)) {
    if (!os::is_stream(target.file)) files.push_back(target.file);
  }
  return files;
}

std::map<std::string, fs::path> files_by_key(const OutputConfig& output) {
  std::map<std::string, fs::path> files;
  for (const Target& target : targets_of(output)) {
    if (!os::is_stream(target.file)) files[target.key] = target.file;
  }
  return files;
}

std::vector<fs::path> replaced_files_of(const OutputConfig& output) {
  std::vector<fs::path> files;
  for (const Target& target : targets_of(output)) {
    if (target.is_replaced) files.push_back(target.file);
  }
  return files;
}

FileStamps stamps_of(const OutputConfig& output) {
  FileStamps stamps;
  for (const fs::path& file : files_of(output)) stamps[file] = stamp_of(file);
  return stamps;
}

std::vector<fs::path> changed_files(const FileStamps& stamps) {
  std::vector<fs::path> files;
  for (const auto& [file, stamp] : stamps) {
    if (stamp_of(file) != stamp) files.push_back(file);
  }
  return files;
}

void check_output_paths(const OutputConfig& output, std::vector<NamedFile> inputs) {
  for (const Target& target : targets_of(output)) {
    const std::string argument = target.key + ".file";
    const std::string what = target.key == "final" ? "the final state" : "the " + target.key;
    for (const NamedFile& other : inputs) {
      if (same_file(target.file, other.file))
        throw ArgumentError(argument,
                            fmt::format("{} would overwrite {}, {}", what, other.what, other.file.string()));
    }
    if (const std::string cause = why_unwritable(target); !cause.empty())
      throw ArgumentError(argument,
                          fmt::format("{}: cannot write the file: {}", target.file.string(), cause));
    inputs.push_back({target.file, what});
  }
}

OutputLocks claim_output_paths(const OutputConfig& output) {
  const std::vector<Target> targets = targets_of(output);
  for (const Target& target : targets) {  // before a lock can be given that number
    if (os::names_closed_descriptor(target.file))
      throw ArgumentError(target.key + ".file",
                          target.file.string() + ": cannot write the file: it is not open");
  }
  OutputLocks locks;
  for (const Target& target : targets) {
    if (os::is_stream(target.file)) continue;
    const fs::path file = resolved_path(target.file);
    about(target.key + ".file", [&] { locks.try_emplace(file, file); });
    if (target.is_replaced) remove_leftovers(file);
  }
  return locks;
}

}  // namespace forcelink
