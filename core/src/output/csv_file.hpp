#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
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
  std::uint32_t crc = 0;   ///< of those bytes, or of the last frame
};

/// A table that grows by rows. Each is written at once, so a run that fails or is killed leaves the earlier
/// ones.
class CsvFile {
 public:
  /// The bytes of a file so far.
  struct Written {
    std::uint64_t size = 0;
    boost::crc_32_type crc;
  };

  /// Throws an InputError unless `file` has these columns and starts with what is to be kept.
  static Written check(const std::filesystem::path& file, const std::vector<std::string>& columns,
                       const Extent& kept);

  /// Replaces `file` by a line of column names, or cuts it back to what check() has found. A stream is only
  /// added to, and has nothing `kept`. Throws an InputError if the file cannot be opened.
  CsvFile(std::filesystem::path file, const std::vector<std::string>& columns,
          const std::optional<Written>& kept);

  void write(const std::vector<double>& row) { write_line(csv_line(row)); }
  /// In few writes, of which each is whole or is taken back.
  void write_rows(const std::vector<std::vector<double>>& rows);

  [[nodiscard]] Extent extent() const { return {written_.size, written_.crc.checksum()}; }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  void write_line(const std::string& line);
  [[nodiscard]] std::string write_failure() const;

  std::filesystem::path file_;
  std::unique_ptr<std::FILE, Close> stream_;
  Written written_;
};

}  // namespace forcelink
