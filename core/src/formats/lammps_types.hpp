#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/line_reader.hpp"

namespace forcelink {

/// The types of one kind in a LAMMPS data file, which rows name by number or by label. Indices start at 0.
class LammpsTypes {
 public:
  /// `kind` is the word before "types" in the header, and `count` the number there.
  LammpsTypes(std::string kind, std::uint64_t count) : kind_(std::move(kind)), count_(count) {}

  /// Reads a row of a Type Labels section.
  void read_label(const LineReader& reader);

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view number_or_label) const;

  /// The type that a field of the current row names.
  [[nodiscard]] std::uint32_t read(const LineReader& reader, std::size_t field) const;

  /// The label of each type, or "1", "2", ... if the file has none.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::string kind_;
  std::uint64_t count_;
  std::map<std::uint32_t, std::string> label_of_type_;
  std::map<std::string, std::uint32_t, std::less<>> type_of_label_;
};

}  // namespace forcelink
