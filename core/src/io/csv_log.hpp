#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>

#include <forcelink/simulation.hpp>

namespace forcelink {

struct LogColumn {
  std::string_view name;
  double (*read)(const Observables&);
};

/// In the log's order.
extern const std::array<LogColumn, 8> log_columns;

/// A table of observables whose numbers read back exactly. Each row is flushed, so a run that fails or is
/// killed leaves the earlier rows.
class CsvLog {
 public:
  /// Replaces `file` by a line of column names. Throws an InputError if it cannot be opened.
  explicit CsvLog(const std::filesystem::path& file);

  /// Adds a row, unless the last one is of the same step.
  void write(const Observables& row);

 private:
  void write_line(std::string_view line);

  std::filesystem::path file_;
  std::ofstream stream_;
  std::optional<std::uint64_t> last_step_;
};

}  // namespace forcelink
