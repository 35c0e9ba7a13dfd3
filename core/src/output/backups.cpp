#include "output/backups.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

#include "text/replace_file.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

fs::path tagged(const fs::path& file, std::string_view tag, int number) {
  return file.parent_path() /
         file.stem().concat(fmt::format(".{}{}", tag, number)).concat(file.extension().native());
}

bool is_taken(const fs::path& name) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(name, missing));
}

fs::path past_links(const fs::path& file) {
  std::error_code missing;
  return fs::is_symlink(file, missing) ? resolved_path(file) : file;
}

}  // namespace

fs::path unused_name(const fs::path& file, std::string_view tag) {
  int number = 1;
  while (is_taken(tagged(file, tag, number))) ++number;
  return tagged(file, tag, number);
}

std::pair<fs::path, fs::path> move_aside(const fs::path& file) {
  const fs::path from = past_links(file), to = unused_name(from, "old");
  std::error_code error;
  fs::rename(from, to, error);
  if (error)
    throw InputError(fmt::format("{} exists, and cannot be moved aside: {}", from.string(), error.message()));
  return {from, to};
}

Backups::Backups(const std::vector<fs::path>& files, const std::vector<fs::path>& outputs) {
  std::vector<fs::path> older, resolved_outputs;
  std::error_code error;
  for (const fs::path& file : files) {
    if (fs::is_regular_file(file, error) && fs::file_size(file, error) > 0) older.push_back(past_links(file));
  }
  if (older.empty()) return;

  // The number must be free for all outputs, so that it never joins files of different runs.
  std::ranges::transform(outputs, std::back_inserter(resolved_outputs), resolved_path);
  int number = 1;
  const auto clashes = [&](const fs::path& output) {
    const fs::path name = tagged(output, "old", number);
    return is_taken(name) || std::ranges::count(resolved_outputs, name) > 0;
  };
  while (std::ranges::any_of(resolved_outputs, clashes)) ++number;

  for (const fs::path& file : older) {
    const fs::path name = tagged(file, "old", number);
    fs::rename(file, name, error);
    if (error) {
      move_back();
      throw InputError(
          fmt::format("{} exists, and cannot be moved aside to {}: {}. Move it yourself, or "
                      "replace it with --overwrite",
                      file.string(), name.filename().string(), error.message()));
    }
    moves_.push_back({file, name});
  }
}

void Backups::move_back() noexcept {
  std::error_code stays_aside;
  for (const Move& move : moves_) fs::rename(move.to, move.from, stays_aside);
  moves_.clear();
}

std::string Backups::message() const {
  if (moves_.empty()) return {};
  std::vector<std::string> parts;
  parts.reserve(moves_.size());
  for (const Move& move : moves_)
    parts.push_back(fmt::format("{} to {}", move.from.string(), move.to.filename().string()));
  return fmt::format("moved an earlier run's files aside: {}; --overwrite would replace them",
                     fmt::join(parts, ", "));
}

}  // namespace forcelink
