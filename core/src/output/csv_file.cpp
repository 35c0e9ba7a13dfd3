#include "output/csv_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "text/input_file.hpp"

namespace forcelink {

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

CsvFile::CsvFile(std::filesystem::path file, const std::vector<std::string>& columns,
                 const std::optional<Extent>& kept)
    : file_(std::move(file)) {
  // A pipe or a terminal has nothing to go back to.
  const bool goes_on = kept && !std::filesystem::is_other(file_);
  if (goes_on) cut_back(csv_line(columns), *kept);
  stream_.open(file_, std::ios::binary | (goes_on ? std::ios::app : std::ios::trunc));
  if (!stream_) throw InputError(write_failure());
  if (!goes_on) write_line(csv_line(columns));
}

void CsvFile::cut_back(const std::string& header, const Extent& kept) {
  std::ifstream old = open_input(file_);
  std::string block(std::max<std::size_t>(header.size(), 1 << 16), '\0');
  bool same_columns = false;
  while (size_ < kept.size && old) {
    old.read(block.data(),
             static_cast<std::streamsize>(std::min<std::uint64_t>(block.size(), kept.size - size_)));
    if (size_ == 0) same_columns = block.starts_with(header);
    crc_.process_bytes(block.data(), old.gcount());
    size_ += old.gcount();
  }
  if (size_ != kept.size || crc_.checksum() != kept.crc)
    throw InputError(file_.string() + " is not as it was when the checkpoint was written");
  if (!same_columns) throw InputError(file_.string() + " has other columns than the config now gives it");
  std::filesystem::resize_file(file_, size_);
}

void CsvFile::write_line(const std::string& line) {
  if (!(stream_ << line).flush()) throw Error(write_failure());
  size_ += line.size();
  crc_.process_bytes(line.data(), line.size());
}

std::string CsvFile::write_failure() const {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: cannot write the file: {}", file_.string(), cause);
}

}  // namespace forcelink
