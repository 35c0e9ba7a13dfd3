#include "output/csv_file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>

#include "os/os.hpp"
#include "text/input_file.hpp"

namespace forcelink {
namespace {

void extend(CsvFile::Written& written, const char* bytes, std::size_t count) {
  written.size += count;
  written.crc.process_bytes(bytes, count);
}

}  // namespace

std::string csv_line(const std::vector<std::string>& names) {
  std::string line;
  for (const std::string& name : names) {
    const char* const mark = name.find_first_of(",\"\r\n") == std::string::npos ? "" : "\"";
    line += line.empty() ? "" : ",";
    line += mark;
    for (const char c : name) line.append(c == '"' ? 2 : 1, c);
    line += mark;
  }
  return line + '\n';
}

std::string csv_line(const std::vector<double>& numbers) {
  return fmt::format("{}\n", fmt::join(numbers, ","));
}

CsvFile::Written CsvFile::check(const std::filesystem::path& file, const std::vector<std::string>& columns,
                                const Extent& kept) {
  const std::string header = csv_line(columns);
  std::ifstream old = open_input(file);
  std::string block(std::max<std::size_t>(header.size(), 1 << 16), '\0');
  bool same_columns = false;
  Written found;
  while (found.size < kept.size && old) {
    old.read(block.data(),
             static_cast<std::streamsize>(std::min<std::uint64_t>(block.size(), kept.size - found.size)));
    if (found.size == 0) same_columns = block.starts_with(header);
    extend(found, block.data(), old.gcount());
  }
  if (found.size != kept.size || found.crc.checksum() != kept.crc)
    throw InputError(file.string() + " is not as it was when the checkpoint was written");
  if (!same_columns) throw InputError(file.string() + " has other columns than the config now gives it");
  return found;
}

CsvFile::CsvFile(std::filesystem::path file, const std::vector<std::string>& columns,
                 const std::optional<Written>& kept)
    : file_(std::move(file)),
      stream_(os::open_output(file_, kept.has_value())),
      written_(kept.value_or(Written())) {
  if (!stream_) throw InputError(write_failure());
  // A forked child would write a buffered row again as it exits.
  std::setvbuf(stream_.get(), nullptr, _IONBF, 0);
  if (kept) {
    std::filesystem::resize_file(file_, kept->size);
  } else {
    write_line(csv_line(columns));
  }
}

void CsvFile::write_rows(const std::vector<std::vector<double>>& rows) {
  constexpr std::size_t atomic_size = 4096;  // of a write to a pipe
  std::string lines;
  for (const std::vector<double>& row : rows) {
    const std::string line = csv_line(row);
    if (!lines.empty() && lines.size() + line.size() > atomic_size) write_line(std::exchange(lines, {}));
    lines += line;
  }
  write_line(lines);
}

void CsvFile::write_line(const std::string& line) {
  if (std::fwrite(line.data(), 1, line.size(), stream_.get()) != line.size()) {
    const std::string failure = write_failure();
    // Half a row would read as a wrong number.
    if (std::error_code stays; !os::is_stream(file_))
      std::filesystem::resize_file(file_, written_.size, stays);
    throw Error(failure);
  }
  extend(written_, line.data(), line.size());
}

std::string CsvFile::write_failure() const {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: cannot write the file: {}", file_.string(), cause);
}

}  // namespace forcelink
