#include "write_file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <iterator>
#include <system_error>

#include <fmt/format.h>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

namespace forcelink::cli {
namespace {

bool has_other_content(const std::filesystem::path& file, std::string_view text) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(file, missing) || std::filesystem::is_empty(file, missing))
    return false;
  std::ifstream stream(file, std::ios::binary);
  return !std::equal(text.begin(), text.end(), std::istreambuf_iterator<char>(stream), {});
}

}  // namespace

void write_file(const std::filesystem::path& file, std::string_view text) {
  if (has_other_content(file, text)) {
    const auto [from, to] = move_aside(file);
    std::cerr << fmt::format("moved the earlier {} to {}\n", from.string(), to.filename().string());
  }
  const auto failure = [&] {
    const std::string cause = std::generic_category().message(errno);
    return file.string() + ": cannot write the file: " + cause;
  };
  std::ofstream stream(file, std::ios::binary);
  if (!stream) throw InputError(failure());
  if (!(stream << text).flush()) throw Error(failure());
}

}  // namespace forcelink::cli
