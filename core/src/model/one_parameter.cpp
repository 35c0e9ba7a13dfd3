#include "model/one_parameter.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {

void OneParameter::for_each_number(Parameters& params, const auto& visit) const {
  for (auto& entry : params) {
    const std::string& name = entry.first;
    auto& content = entry.second.content;
    const auto visit_pair = [&](const std::string& a, const std::string& b, Ramp& number) {
      visit(fmt::format("{}.{}.{}", name, a, b), number);
      visit(fmt::format("{}.{}.{}", name, b, a), number);
    };
    if (auto* number = std::get_if<double>(&content)) visit(name, *number);
    if (auto* ramp = std::get_if<Ramp>(&content)) visit(name, *ramp);
    if (auto* array = std::get_if<std::vector<double>>(&content)) {
      for (std::size_t k = 0; k < array->size(); ++k) visit(fmt::format("{}.{}", name, k), (*array)[k]);
    }
    if (auto* per_type = std::get_if<PerType>(&content)) {
      for (auto& [type, number] : per_type->values) visit(fmt::format("{}.{}", name, type), number);
    }
    if (auto* per_pair = std::get_if<PerPair>(&content)) {
      for (auto& [a, row] : per_pair->by_name) {
        for (auto& [b, number] : row) visit_pair(a, b, number);
      }
      for (std::size_t a = 0; a < per_pair->rows.size(); ++a) {
        for (std::size_t b = 0; b < per_pair->rows[a].size(); ++b)
          visit_pair(type_names_.at(a), type_names_.at(b), per_pair->rows[a][b]);
      }
    }
  }
}

OneParameter::OneParameter(const Interaction& interaction, const std::string& path, std::uint64_t step)
    : params_(interaction.params),
      type_names_(interaction.types ? interaction.types->names : std::vector<std::string>()),
      path_(path) {
  for (const ParameterInfo& parameter : interaction.force->info().parameters) {
    if (parameter.name == path && parameter.default_value)
      params_.try_emplace(path, *parameter.default_value);
  }
  std::vector<std::string> paths;
  for_each_number(params_, [&](const std::string& each, const Ramp& number) {
    paths.push_back(each);
    if (each == path) value_ = number.at(step);
  });
  if (std::ranges::count(paths, path) > 0) return;
  throw ArgumentError(
      "derivative",
      fmt::format("{} has no number {} among its parameters{}", interaction.description(), quote(path),
                  paths.empty() ? "" : "; the nearest is " + quote(nearest_name(path, paths))));
}

Parameters OneParameter::params_with(double value) const {
  Parameters params = params_;
  for_each_number(params, [&](const std::string& each, auto& number) {
    if (each == path_) number = value;
  });
  return params;
}

}  // namespace forcelink
