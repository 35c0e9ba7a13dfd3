#include "text/input_file.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include <forcelink/error.hpp>

namespace forcelink {

std::ifstream open_input(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  stream.peek();  // A folder opens, and fails only when it is read.
  if (stream.fail()) {
    const std::string cause = std::generic_category().message(errno);
    throw InputError(fmt::format("{}: cannot read the file: {}", file.string(), cause));
  }
  stream.clear();
  return stream;
}

}  // namespace forcelink
