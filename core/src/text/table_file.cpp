#include "text/table_file.hpp"

#include <chrono>
#include <mutex>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "os/file_stamp.hpp"
#include "text/csv_table.hpp"
#include "text/force_file.hpp"
#include "text/letter_case.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

struct TableReading {
  os::FileStamp stamp;
  std::chrono::steady_clock::time_point stamp_first_seen;
  /// Whether the file was read so long after `stamp_first_seen` that any later change must give another
  /// stamp.
  bool is_settled = false;
  std::weak_ptr<const TableFile> tables{};
};

}  // namespace

TableFile::TableFile(const std::filesystem::path& file, Units units)
    : name_(file.string()), is_csv_(equal_in_any_case(file.extension().string(), ".csv")) {
  LineReader reader = open_force_file(file, units);
  content_ =
      is_csv_ ? TableSections{{TableSection{"", read_csv_table(reader, units)}}} : read_lammps_table(reader);
  for (std::size_t k = 0; k < content_.sections.size(); ++k) index_.emplace(content_.sections[k].keyword, k);
}

std::shared_ptr<const TableFile> TableFile::current(const std::filesystem::path& file, Units units) {
  static std::mutex mutex;
  static std::map<std::pair<std::filesystem::path, Units>, TableReading> readings;
  const std::optional<os::FileStamp> stamp = os::stamp_of(file);
  if (!stamp) return std::make_shared<TableFile>(file, units);

  const auto now = std::chrono::steady_clock::now();
  TableReading reading{*stamp, now};
  {
    const std::scoped_lock lock(mutex);
    const auto earlier = readings.find({file, units});
    if (earlier != readings.end() && earlier->second.stamp == *stamp) reading = earlier->second;
  }
  if (auto tables = reading.tables.lock(); tables && reading.is_settled) return tables;

  auto tables = std::make_shared<const TableFile>(file, units);
  if (tables->content_.sections.size() == 1) return tables;
  reading.is_settled = now - reading.stamp_first_seen > stamp->resolution();
  reading.tables = tables;
  const std::scoped_lock lock(mutex);
  std::erase_if(readings, [](const auto& entry) { return entry.second.tables.expired(); });
  readings[{file, units}] = reading;
  return tables;
}

const TableRows& TableFile::section(const std::string& keyword) const {
  const auto& [sections, error] = content_;
  if (is_csv_ && !keyword.empty())
    fail(fmt::format("a CSV has no sections, so leave out the keyword {}", quote(keyword)));
  const auto found = index_.find(keyword.empty() ? sections.front().keyword : keyword);
  if (found != index_.end()) {
    const TableSection& section = sections[found->second];
    if (!section.error.empty()) throw InputError(section.error);
    if (!keyword.empty() || sections.size() == 1) return section.rows;
  }
  if (!error.empty()) throw InputError(error);
  std::vector<std::string> keywords;
  keywords.reserve(sections.size());
  for (const TableSection& section : sections) keywords.push_back(section.keyword);
  if (keyword.empty())
    fail(fmt::format("there are several sections, so a keyword must pick one of {}", join_names(keywords)));
  fail(fmt::format("there is no section {}; the keywords are {}", quote(keyword), join_names(keywords)));
}

void TableFile::fail(const std::string& cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

}  // namespace forcelink
