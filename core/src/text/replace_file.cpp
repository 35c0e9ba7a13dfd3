#include "text/replace_file.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "os/os.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

std::string failure(const fs::path& file, std::error_code cause = {errno, std::generic_category()}) {
  return fmt::format("{}: cannot write the file: {}", file.string(), cause.message());
}

/// The prefix holds a hash of the target's name, since that name may already have the greatest length
/// allowed.
std::string temporary_prefix(const fs::path& target) {
  return fmt::format(".forcelink-{:016x}-", std::hash<std::string>()(target.filename().string()));
}

}  // namespace

fs::path resolved_path(const fs::path& file) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path path = fs::absolute(file, error);
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  const fs::path result = fs::weakly_canonical(path, error);
  return error ? file : result;
}

void remove_leftovers(const fs::path& file) {
  std::error_code error, ignored;
  const fs::path target = resolved_path(file);
  const std::string prefix = temporary_prefix(target);
  for (fs::directory_iterator entry(target.parent_path(), error); entry != end(entry);
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) fs::remove(entry->path(), ignored);
  }
}

void sync_file(const fs::path& file) {
  if (const std::error_code error = os::sync(file)) throw Error(failure(file, error));
}

void replace_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  const fs::file_status old = fs::status(file, error);
  if (fs::exists(old) && !fs::is_regular_file(old))
    throw InputError(fmt::format("{}: cannot write the file: it is a folder or a device", file.string()));
  if (!fs::status_known(old)) throw InputError(failure(file, error));
  const fs::path target = resolved_path(file);

  const fs::path temporary =
      target.parent_path() / fmt::format("{}{:08x}.tmp", temporary_prefix(target), std::random_device()());
  std::ofstream stream(temporary, std::ios::binary);
  if (!stream) throw InputError(failure(file));
  try {
    write(stream);
    stream.close();
    if (!stream) throw Error(failure(file));
    sync_file(temporary);
    if (fs::exists(old)) fs::permissions(temporary, old.permissions(), error);  // not every disk has them
    fs::rename(temporary, target, error);
    if (error) throw Error(failure(file, error));
  } catch (...) {
    stream.close();  // Windows removes no open file
    fs::remove(temporary, error);
    throw;
  }
}

}  // namespace forcelink
