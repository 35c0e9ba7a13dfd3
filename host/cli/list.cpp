#include <iostream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <forcelink/plugins.hpp>

#include "commands.hpp"

namespace forcelink::cli {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const ForceInfo& force) {
  Json parameters = Json::array();
  for (const ParameterInfo& parameter : force.parameters) {
    Json entry = {{"name", parameter.name}, {"required", !parameter.default_value}};
    if (parameter.default_value) entry["default"] = *parameter.default_value;
    parameters.push_back(entry);
  }
  return {{"name", force.name},
          {"kind", force.kind},
          {"parameters", parameters},
          {"inputs", force.inputs},
          {"has_energy", force.has_energy},
          {"has_gpu_code", force.has_gpu_code},
          {"file", force.file.string()}};
}

void print_json(const PluginListing& listing) {
  Json json = {{"forces", Json::array()}, {"failures", Json::array()}};
  for (const ForceInfo& force : listing.forces) json["forces"].push_back(to_json(force));
  for (const LoadFailure& failure : listing.failures) {
    json["failures"].push_back({{"file", failure.file.string()}, {"cause", failure.cause}});
  }
  // A file's name need not be UTF-8.
  std::cout << json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) << '\n';
}

std::string describe(const ForceInfo& force) {
  std::vector<std::string> parameters;
  parameters.reserve(force.parameters.size());
  for (const auto& [name, default_value] : force.parameters) {
    parameters.push_back(default_value ? fmt::format("{} = {}", name, *default_value) : name);
  }
  std::string notes = force.kind;
  if (!force.inputs.empty()) notes += fmt::format("; reads {}", fmt::join(force.inputs, ", "));
  if (!force.has_energy) notes += "; no energy";
  if (!force.has_gpu_code) notes += "; CPU-only";
  return fmt::format("{}({})  [{}]\n    {}\n", force.name, fmt::join(parameters, ", "), notes,
                     force.file.string());
}

void print_text(const PluginListing& listing) {
  for (const ForceInfo& force : listing.forces) std::cout << describe(force);
  if (!listing.failures.empty()) std::cout << "\nFailed to load:\n";
  for (const LoadFailure& failure : listing.failures) {
    std::cout << failure.file.string() << "\n    " << failure.cause << '\n';
  }
}

}  // namespace

void list(const std::vector<std::filesystem::path>& plugin_folders, bool as_json) {
  const PluginListing listing = list_plugins(plugin_folders);
  if (as_json) {
    print_json(listing);
  } else {
    print_text(listing);
  }
}

}  // namespace forcelink::cli
