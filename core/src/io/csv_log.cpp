#include "io/csv_log.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>

namespace forcelink {
namespace {

std::string write_failure(const std::filesystem::path& file) {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: cannot write the log: {}", file.string(), cause);
}

}  // namespace

constexpr std::array<LogColumn, 8> log_columns = {{
    {"step", [](const Observables& now) { return static_cast<double>(now.step); }},
    {"time", [](const Observables& now) { return now.time; }},
    {"temperature", [](const Observables& now) { return now.temperature; }},
    {"kinetic_energy", [](const Observables& now) { return now.kinetic_energy; }},
    {"potential_energy", [](const Observables& now) { return now.potential_energy; }},
    {"total_energy", [](const Observables& now) { return now.total_energy(); }},
    {"pressure", [](const Observables& now) { return now.pressure; }},
    {"volume", [](const Observables& now) { return now.volume; }},
}};

CsvLog::CsvLog(const std::filesystem::path& file) : file_(file), stream_(file, std::ios::binary) {
  if (!stream_) throw InputError(write_failure(file_));
  std::array<std::string_view, log_columns.size()> names;
  std::ranges::transform(log_columns, names.begin(), &LogColumn::name);
  write_line(fmt::format("{}", fmt::join(names, ",")));
}

void CsvLog::write(const Observables& row) {
  if (last_step_ == row.step) return;
  std::array<double, log_columns.size()> values{};
  std::ranges::transform(log_columns, values.begin(),
                         [&](const LogColumn& column) { return column.read(row); });
  write_line(fmt::format("{}", fmt::join(values, ",")));
  last_step_ = row.step;
}

void CsvLog::write_line(std::string_view line) {
  if (!(stream_ << line << '\n').flush()) throw Error(write_failure(file_));
}

}  // namespace forcelink
