#include "output/streams.hpp"

#include <system_error>
#include <utility>

#include "text/line_reader.hpp"

namespace forcelink {

namespace fs = std::filesystem;

std::optional<int> descriptor_named_by(fs::path file) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links; ++links) {
    if (fs::equivalent(file.parent_path(), "/dev/fd", error)) {
      const std::optional<std::int64_t> number = to_integer(file.filename().string());
      if (number && std::in_range<int>(*number)) return static_cast<int>(*number);
    }
    const fs::path target = fs::read_symlink(file, error);
    if (error) break;
    file = file.parent_path() / target;
  }
  return std::nullopt;
}

bool is_stream(const fs::path& file) {
  std::error_code missing;
  return fs::is_other(file, missing) || descriptor_named_by(file).has_value();
}

}  // namespace forcelink
