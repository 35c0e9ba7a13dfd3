#include <algorithm>
#include <iostream>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <forcelink/plugins.hpp>

#include "commands.hpp"

namespace forcelink::cli {
namespace {

using Json = nlohmann::ordered_json;

Json model_to_json(const std::string& model) { return model.empty() ? Json() : Json(model); }

Json to_json(const ForceInfo& force) {
  Json parameters = Json::array();
  for (const ParameterInfo& parameter : force.parameters) {
    Json entry = {{"name", parameter.name}, {"type", parameter.type}, {"required", parameter.required}};
    if (parameter.default_value) entry["default"] = *parameter.default_value;
    parameters.push_back(entry);
  }
  return {{"name", force.name},
          {"model", model_to_json(force.model)},
          {"kind", force.kind},
          {"parameters", parameters},
          {"inputs", force.inputs},
          {"outputs", force.outputs},
          {"has_energy", force.has_energy},
          {"has_gpu_code", force.has_gpu_code},
          {"file", force.file.string()}};
}

Json to_json(const DispatchEntry& entry) {
  // As text, since many readers of JSON keep only 53 bits of a number.
  return {{"force", entry.force},
          {"model", model_to_json(entry.model)},
          {"address", fmt::format("{:#x}", entry.address)},
          {"file", entry.file.string()}};
}

Json to_json(const LoadFailure& failure) {
  return {{"file", failure.file.string()}, {"cause", failure.cause}};
}

template <class Item> Json to_json(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(to_json(item));
  return array;
}

void print_json(const Json& json) {
  // A file's name need not be UTF-8.
  std::cout << json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) << '\n';
}

std::string describe(const ParameterInfo& parameter) {
  if (parameter.default_value) return fmt::format("{} = {}", parameter.name, *parameter.default_value);
  const std::string type = parameter.type == "number" ? "" : ": " + parameter.type;
  return fmt::format("{}{}{}", parameter.required ? "" : "optional ", parameter.name, type);
}

std::string describe(const ForceInfo& force, std::size_t index_in_family) {
  std::vector<std::string> parameters;
  parameters.reserve(force.parameters.size());
  for (const ParameterInfo& parameter : force.parameters) parameters.push_back(describe(parameter));
  std::string notes = force.kind;
  if (!force.model.empty()) notes += fmt::format("; model {}: {}", index_in_family, force.model);
  if (!force.inputs.empty()) notes += fmt::format("; reads {}", fmt::join(force.inputs, ", "));
  if (!force.outputs.empty()) notes += fmt::format("; gives {}", fmt::join(force.outputs, ", "));
  if (!force.has_energy) notes += "; no energy";
  if (!force.has_gpu_code) notes += "; CPU-only";
  return fmt::format("{}({})  [{}]\n    {}\n", force.name, fmt::join(parameters, ", "), notes,
                     force.file.string());
}

void print_failures(const std::vector<LoadFailure>& failures) {
  if (!failures.empty()) std::cout << "\nFailed to load:\n";
  for (const LoadFailure& failure : failures) {
    std::cout << failure.file.string() << "\n    " << failure.cause << '\n';
  }
}

void print_text(const PluginListing& listing) {
  std::map<std::pair<std::string, std::filesystem::path>, std::size_t> members;
  for (const ForceInfo& force : listing.forces)
    std::cout << describe(force, members[{force.name, force.file}]++);
  print_failures(listing.failures);
}

void print_text(const DispatchTable& table) {
  std::size_t force_width = std::string_view("force").size();
  std::size_t model_width = std::string_view("model").size();
  for (const DispatchEntry& entry : table.entries) {
    force_width = std::max(force_width, entry.force.size());
    model_width = std::max(model_width, entry.model.size());
  }
  const auto print_row = [&](std::string_view force, std::string_view model, std::string_view address,
                             std::string_view file) {
    std::cout << fmt::format("{:<{}}  {:<{}}  {:<18}  {}\n", force, force_width, model, model_width, address,
                             file);
  };
  std::cout << "Dispatch table of " << table.device << "\n\n";
  print_row("force", "model", "address", "file");
  for (const DispatchEntry& entry : table.entries) {
    print_row(entry.force, entry.model, fmt::format("{:#018x}", entry.address), entry.file.string());
  }
  print_failures(table.failures);
}

}  // namespace

void list(const std::vector<std::filesystem::path>& plugin_folders, bool as_json) {
  const PluginListing listing = list_plugins(plugin_folders);
  if (as_json) {
    print_json({{"forces", to_json(listing.forces)}, {"failures", to_json(listing.failures)}});
  } else {
    print_text(listing);
  }
}

void list_device(const Options& options, bool as_json) {
  const DispatchTable table = list_dispatch_table(options);
  if (as_json) {
    print_json({{"device", table.device},
                {"entries", to_json(table.entries)},
                {"failures", to_json(table.failures)}});
  } else {
    print_text(table);
  }
}

}  // namespace forcelink::cli
