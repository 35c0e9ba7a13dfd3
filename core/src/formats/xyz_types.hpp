#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <forcelink/system.hpp>

#include "formats/xyz_columns.hpp"
#include "formats/xyz_keys.hpp"

namespace forcelink {

/// The types of an XYZ frame: first those that its keys list, and then the others as they appear.
///
/// ASE writes an element or X for the species. A type of another name then survives in the column
/// `type_name`, or in `type` as a place in the list.
class XyzTypes {
 public:
  /// `reader` is on the line of keys. It and `columns` must outlive the object.
  XyzTypes(const LineReader& reader, const XyzKeys& keys, const XyzColumns& columns);

  /// The species of the row that the reader is on, as the file has it.
  [[nodiscard]] std::string_view species() const;

  /// The particle type of the row that the reader is on.
  std::uint32_t read();

  /// Gives the system its type names and elements.
  void apply_to(System& system) const;

 private:
  [[nodiscard]] std::string_view label() const;
  std::uint32_t type_of(std::string_view word);

  const LineReader& reader_;
  const XyzColumns& columns_;
  std::vector<std::string> listed_;
  std::map<std::string, std::string, std::less<>> elements_;
  std::map<std::string, std::uint32_t, std::less<>> types_;
};

}  // namespace forcelink
