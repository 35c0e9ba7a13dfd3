#include "formats/attribute_columns.hpp"

#include <algorithm>
#include <set>

#include <forcelink/error.hpp>

#include "system/attributes.hpp"

namespace forcelink {

std::vector<double> AttributeColumn::rows() const {
  std::vector<double> result;
  result.reserve(parts.size() * parts[0]->size());
  for (std::size_t i = 0; i < parts[0]->size(); ++i) {
    for (const std::vector<double>* const part : parts) result.push_back((*part)[i]);
  }
  return result;
}

std::vector<std::string> attribute_names(const std::string& column, std::size_t width) {
  std::vector<std::string> names;
  if (width == 1) names = {column};
  if (width == 3 && !column.empty() && column != "orientation")
    names = {column + "_x", column + "_y", column + "_z"};
  if (width == 4 && column == "orientation") names.assign(orientation_names.begin(), orientation_names.end());
  if (!names.empty() && problem_with_attribute_name(names[0]) != nullptr) names.clear();
  return names;
}

std::vector<AttributeColumn> columns_of(const Attributes& attributes) {
  const auto has = [&](const std::string& name) { return attributes.contains(name); };
  std::vector<AttributeColumn> columns;
  std::set<std::string> taken;
  for (const auto& [name, values] : attributes) {
    if (taken.contains(name)) continue;
    const std::string stem = name.substr(0, name.rfind('_'));
    const std::vector<std::string> names = attribute_names(stem, stem == "orientation" ? 4 : 3);
    if (names.empty() || names[0] != name || has(stem) || !std::ranges::all_of(names, has)) {
      columns.push_back({name, {&values}});
      continue;
    }
    columns.push_back({stem, {}});
    for (const std::string& part : names) columns.back().parts.push_back(&attributes.at(part));
    taken.insert(names.begin(), names.end());
  }
  return columns;
}

void add_column(Attributes& attributes, const std::string& column, std::size_t width,
                std::span<const double> rows) {
  const std::vector<std::string> names = attribute_names(column, width);
  if (std::ranges::any_of(names, [&](const std::string& name) { return attributes.contains(name); })) return;
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::vector<double>& values = attributes[names[k]];
    values.reserve(rows.size() / width);
    for (std::size_t at = k; at < rows.size(); at += width) values.push_back(rows[at]);
  }
}

std::vector<std::string> drop_unusable_attributes(System& system) {
  std::vector<std::string> dropped;
  System trial{.box = system.box, .ids = system.ids};
  const auto keep_if_usable = [&](const char* column, const auto& names) {
    trial.attributes.clear();
    for (const char* const name : names) trial.attributes.insert(system.attributes.extract(name));
    try {
      complete_attributes(trial);
    } catch (const InputError&) {
      dropped.emplace_back(column);
      return;
    }
    system.attributes.merge(trial.attributes);
  };
  keep_if_usable(diameter_name, std::array{diameter_name});
  keep_if_usable("orientation", orientation_names);
  keep_if_usable("spin", spin_names);
  keep_if_usable("inertia", inertia_names);
  return dropped;
}

}  // namespace forcelink
