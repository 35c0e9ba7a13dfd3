// The file that a run resumes from. docs/output.md gives its layout.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <forcelink/simulation.hpp>

namespace forcelink {

/// The bytes of each section, by the section's name.
using Sections = std::map<std::string, std::string>;

struct Checkpoint {
  Snapshot snapshot;
  Sections sections;  ///< all but the snapshot's own
};

/// Whether the file starts as a checkpoint does. False if it cannot be read.
bool is_checkpoint(const std::filesystem::path& file);

/// Throws an InputError if the file is missing, damaged, of a later version or no checkpoint at all.
Checkpoint read_checkpoint(const std::filesystem::path& file);

/// Replaces `file` atomically.
void write_checkpoint(const std::filesystem::path& file, Checkpoint checkpoint);

}  // namespace forcelink
