#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <forcelink/units.hpp>

#include "text/lammps_table.hpp"

namespace forcelink {

/// All the tables of a LAMMPS table file, or the one of a CSV. Errors are InputErrors of the form
/// "file:line: cause".
class TableFile {
 public:
  /// Reads the file for a run in `units`.
  explicit TableFile(const std::filesystem::path& file, Units units = Units::lj);

  /// The file as it is on the disk now. If it has not changed since an earlier call whose result is still in
  /// use, it is not read again: a program may ask for its hundreds of sections one at a time.
  static std::shared_ptr<const TableFile> current(const std::filesystem::path& file, Units units);

  /// The first section of that name. `keyword` may be empty if there is only one.
  [[nodiscard]] const TableRows& section(const std::string& keyword) const;

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  bool is_csv_;
  TableSections content_;
  std::map<std::string, std::size_t> index_;  ///< of the first section with each keyword
};

}  // namespace forcelink
