#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace forcelink {

/// At least two rows of finite numbers, with r increasing.
struct TableRows {
  std::vector<double> r, energy, force;
};

/// Reads a LAMMPS pair table or a CSV. `keyword` picks the section of a LAMMPS table, and may be empty if
/// there is only one. Errors are InputErrors of the form "file:line: cause".
TableRows read_table_file(const std::filesystem::path& file, const std::string& keyword);

}  // namespace forcelink
