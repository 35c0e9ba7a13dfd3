#include "io/csv_log.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include <forcelink/error.hpp>

namespace forcelink {
namespace {

std::string write_failure(const std::filesystem::path& file) {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: cannot write the log: {}", file.string(), cause);
}

}  // namespace

CsvLog::CsvLog(const std::filesystem::path& file) : file_(file), stream_(file, std::ios::binary) {
  if (!stream_) throw InputError(write_failure(file_));
  write_line("step,time,temperature,kinetic_energy,potential_energy,total_energy,pressure,volume");
}

void CsvLog::write(const Observables& row) {
  if (last_step_ == row.step) return;
  write_line(fmt::format("{},{},{},{},{},{},{},{}", row.step, row.time, row.temperature, row.kinetic_energy,
                         row.potential_energy, row.total_energy(), row.pressure, row.volume));
  last_step_ = row.step;
}

void CsvLog::write_line(std::string_view line) {
  if (!(stream_ << line << '\n').flush()) throw Error(write_failure(file_));
}

}  // namespace forcelink
