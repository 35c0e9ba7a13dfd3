#include "formats/xyz_types.hpp"

#include <utility>

#include <fmt/format.h>

#include "formats/escaped_names.hpp"
#include "formats/limits.hpp"
#include "formats/xyz.hpp"
#include "system/elements.hpp"

namespace forcelink {
namespace {

/// The words that `key` lists. They may be in JSON, which is how ASE writes the lists from Python's to_ase().
std::vector<std::string_view> listed_words(const XyzKeys& keys, const char* key) {
  const std::string_view text = keys.find(key).value_or("");
  constexpr std::string_view json = "_JSON [";
  return text.starts_with(json) ? split(text.substr(json.size()), R"(]\", )") : split(text, " \t");
}

}  // namespace

XyzTypes::XyzTypes(const LineReader& reader, const XyzKeys& keys, const XyzColumns& columns)
    : reader_(reader), columns_(columns) {
  const std::vector<std::string_view> names = listed_words(keys, xyz_types_key);
  const std::vector<std::string_view> symbols = listed_words(keys, xyz_elements_key);
  for (std::size_t k = 0; k < names.size(); ++k) {
    type_of(listed_.emplace_back(names[k]));
    if (k < symbols.size() && atomic_number(symbols[k]) > 0) elements_.emplace(names[k], symbols[k]);
  }
}

std::string_view XyzTypes::species() const {
  if (columns_.species) return reader_.fields()[*columns_.species];
  if (!columns_.atomic_number) return columns_.type_number ? reader_.fields()[*columns_.type_number] : "A";
  const std::int64_t number = reader_.integer(*columns_.atomic_number, "Z");
  if (element_symbol(number).empty()) reader_.fail(fmt::format("no element has Z = {}", number));
  return element_symbol(number);
}

/// The name that the columns beside the species give. Empty if there is none.
std::string_view XyzTypes::label() const {
  if (columns_.type_name) return reader_.fields()[*columns_.type_name];
  if (!columns_.type_number) return {};
  const std::string_view field = reader_.fields()[*columns_.type_number];
  if (listed_.empty()) return field;
  const std::int64_t number = to_integer(field).value_or(0);
  return number > 0 && std::cmp_less_equal(number, listed_.size()) ? listed_[number - 1] : std::string_view();
}

std::uint32_t XyzTypes::read() {
  const std::string_view symbol = species();
  const std::string_view name = label();
  if (name.empty()) return type_of(symbol);
  // An atom whose element was changed in ASE still has its old label.
  const auto element = elements_.find(name);
  return type_of(symbol == "X" || (element != elements_.end() && element->second == symbol) ? name : symbol);
}

std::uint32_t XyzTypes::type_of(std::string_view word) {
  if (const auto known = types_.find(word); known != types_.end()) return known->second;
  if (types_.size() == max_types_in_file)
    reader_.fail(fmt::format("there are more than the limit of {} types", max_types_in_file));
  return types_.emplace(word, static_cast<std::uint32_t>(types_.size())).first->second;
}

void XyzTypes::apply_to(System& system) const {
  system.type_names.resize(types_.size());
  for (const auto& [word, type] : types_) system.type_names[type] = percent_decoded(word);
  if (!elements_.empty()) system.elements.resize(types_.size());
  for (const auto& [word, symbol] : elements_) system.elements[types_.at(word)] = symbol;
}

}  // namespace forcelink
