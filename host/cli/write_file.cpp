#include "write_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <forcelink/error.hpp>

namespace forcelink::cli {

void write_file(const std::filesystem::path& file, std::string_view text) {
  const auto failure = [&] {
    const std::string cause = std::generic_category().message(errno);
    return file.string() + ": cannot write the file: " + cause;
  };
  std::ofstream stream(file, std::ios::binary);
  if (!stream) throw InputError(failure());
  if (!(stream << text).flush()) throw Error(failure());
}

}  // namespace forcelink::cli
