#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include <boost/crc.hpp>

namespace forcelink {

/// A name with a comma, a quote or a line break is quoted, as in RFC 4180.
std::string csv_line(const std::vector<std::string>& names);

/// The numbers read back exactly.
std::string csv_line(const std::vector<double>& numbers);

/// How much of a growing file has been written.
struct Extent {
  std::uint64_t size = 0;  ///< in bytes, or in frames
  std::uint32_t crc = 0;   ///< of those bytes
};

/// A table that grows by rows. Each is flushed, so a run that fails or is killed leaves the earlier ones.
class CsvFile {
 public:
  /// Replaces `file` by a line of column names or, with `kept`, cuts it back to that. Throws an InputError,
  /// and changes nothing, if it cannot be opened or does not start with what is to be kept.
  CsvFile(std::filesystem::path file, const std::vector<std::string>& columns,
          const std::optional<Extent>& kept);

  void write(const std::vector<double>& row) { write_line(csv_line(row)); }

  [[nodiscard]] Extent extent() const { return {size_, crc_.checksum()}; }

 private:
  void cut_back(const std::string& header, const Extent& kept);
  void write_line(const std::string& line);
  [[nodiscard]] std::string write_failure() const;

  std::filesystem::path file_;
  std::ofstream stream_;
  std::uint64_t size_ = 0;
  boost::crc_32_type crc_;
};

}  // namespace forcelink
