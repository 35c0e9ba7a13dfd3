#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace forcelink {

/// The absolute path of what writing to `file` changes or makes: links are followed, also to a missing file.
std::filesystem::path resolved_path(const std::filesystem::path& file);

/// Gives `file` the bytes that `write` puts out, all at once: after an exception, a kill or a power cut it is
/// either the old file or the new one. A link is followed, and the old file's permissions are kept.
///
/// Throws an InputError if the file cannot be made, and an Error if writing fails.
void replace_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

/// Removes what a replace_file() of `file` left in its folder by being killed. No replace_file() of `file`
/// may be in progress.
void remove_leftovers(const std::filesystem::path& file);

/// Returns once what has been written to `file` is on the disk. Throws an Error if it cannot be.
void sync_file(const std::filesystem::path& file);

}  // namespace forcelink
