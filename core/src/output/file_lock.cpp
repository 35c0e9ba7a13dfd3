#include "output/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/format.h>

#include <forcelink/error.hpp>

namespace forcelink {
namespace {

bool has_lost_name(int descriptor, const std::filesystem::path& name) {
  struct stat opened {};
  struct stat named {};
  if (stat(name.c_str(), &named) != 0) return errno == ENOENT;
  return fstat(descriptor, &opened) == 0 && opened.st_ino != named.st_ino;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& file)
    : lock_file_(file.parent_path() / fmt::format(".{}.lock", file.filename().string())) {
  // The last owner may remove it between our opening and our locking.
  constexpr int most_tries = 8;
  for (int tries = 0; tries < most_tries; ++tries) {
    const int descriptor = open(lock_file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0) return;
    // Unlike a lock from fcntl(), this also keeps out another Job of the same process.
    const bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && !has_lost_name(descriptor, lock_file_)) {
      descriptor_ = descriptor;
      return;
    }
    close(descriptor);
    if (is_taken) {
      throw InputError(fmt::format(
          "another run is writing {}; wait for it to end, or give the file another name", file.string()));
    }
  }
}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  unlink(lock_file_.c_str());
  close(descriptor_);
}

}  // namespace forcelink
