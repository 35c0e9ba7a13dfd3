#include "plugins/force.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {
namespace {

struct KnownNeed {
  forcelink_kind kind;
  std::string_view name;
  Need need;
};

constexpr KnownNeed known_needs[] = {
    {FORCELINK_KIND_PAIR, "charge", need_charge},  {FORCELINK_KIND_PAIR, "relative_velocity", need_velocity},
    {FORCELINK_KIND_PAIR, "noise", need_noise},    {FORCELINK_KIND_FIELD, "velocity", need_velocity},
    {FORCELINK_KIND_FIELD, "charge", need_charge}, {FORCELINK_KIND_FIELD, "mass", need_mass},
    {FORCELINK_KIND_FIELD, "time", need_time},
};

Need find_need(std::uint32_t kind, std::string_view name) {
  for (const KnownNeed& known : known_needs) {
    if (known.kind == kind && known.name == name) return known.need;
  }
  throw InputError(
      fmt::format("it needs the input {}, which this version of forcelink does not have", quote(name)));
}

/// Symbols go into generated source, so they must be plain identifiers.
bool is_identifier(const char* symbol) {
  const std::string_view text = symbol != nullptr ? symbol : "";
  return !text.empty() &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") ==
             std::string_view::npos;
}

void check_entry(const forcelink_force& entry) {
  if (entry.kind != FORCELINK_KIND_PAIR && entry.kind != FORCELINK_KIND_FIELD) {
    throw InputError(
        fmt::format("it is of kind {}, which this version of forcelink does not have", entry.kind));
  }
  if (entry.prepare == nullptr || entry.law_size == 0 || elements(entry.cpu).empty()) {
    throw InputError("its description is incomplete");
  }
  if (entry.law_alignment > law_alignment) {
    throw InputError(fmt::format("its struct is aligned to {} bytes; the limit is {}", entry.law_alignment,
                                 law_alignment));
  }
  if (entry.image != nullptr &&
      !(is_identifier(entry.device_function) && is_identifier(entry.device_pointer))) {
    throw InputError("its name may hold only ASCII letters, digits and underscores");
  }
}

}  // namespace

Force::Force(std::shared_ptr<const forcelink_plugin> plugin, std::filesystem::path file,
             const std::vector<const forcelink_force*>& entries)
    : plugin_(std::move(plugin)) {
  for (const forcelink_force* entry : entries) {
    check_entry(*entry);
    const forcelink_force*& slot = entry->precision == 32 ? mixed_ : full_;
    if (slot != nullptr || entry->kind != entries[0]->kind)
      throw InputError("the plugin registers that name twice");
    slot = entry;
    for (const char* name : elements(entry->needs)) {
      const Need need = find_need(entry->kind, name);
      if ((needs_ & need) == 0) info_.inputs.emplace_back(name);
      needs_ |= need;
    }
  }
  if (full_ == nullptr || (is_pair() && mixed_ == nullptr))
    throw InputError("it is not there in both precisions");

  info_.name = full_->name;
  info_.kind = is_pair() ? "pair" : "field";
  for (const forcelink_parameter* parameter : elements(full_->parameters)) {
    info_.parameters.push_back(
        {parameter->name, parameter->required ? std::nullopt : std::optional(parameter->default_value)});
  }
  info_.has_energy = (full_->flags & FORCELINK_HAS_ENERGY) != 0;
  info_.has_gpu_code = full_->image != nullptr && code(Precision::mixed).image != nullptr;
  info_.file = std::move(file);
}

std::vector<double> Force::ordered_values(const Parameters& params, const forcelink_force& code) const {
  std::vector<std::string> names;
  for (const forcelink_parameter* parameter : elements(code.parameters)) names.emplace_back(parameter->name);
  const std::string takes = names.empty() ? "it takes none" : "it takes " + join_names(names);

  for (const auto& [key, value] : params) {
    if (std::ranges::find(names, key) == names.end()) {
      const std::string hint =
          names.empty() ? "" : fmt::format("; did you mean {}?", quote(nearest_name(key, names)));
      throw ArgumentError(
          "params", fmt::format("{} has no parameter {} ({}){}", quote(name()), quote(key), takes, hint));
    }
    if (!std::isfinite(value))
      throw ArgumentError("params", fmt::format("{} is {}, which is not finite", key, value));
  }

  std::vector<double> values;
  for (const forcelink_parameter* parameter : elements(code.parameters)) {
    const auto given = params.find(parameter->name);
    if (given == params.end() && parameter->required) {
      throw ArgumentError("params", fmt::format("{} needs the parameter {} ({})", quote(name()),
                                                quote(parameter->name), takes));
    }
    values.push_back(given != params.end() ? given->second : parameter->default_value);
  }
  return values;
}

std::vector<std::byte> Force::prepare(const Parameters& params, double cutoff, double dt,
                                      Precision precision) const {
  const forcelink_force& entry = code(precision);
  const std::vector<double> values = ordered_values(params, entry);
  std::array<char, 512> message{};
  const forcelink_setup setup{sizeof setup, message.size() - 1, message.data(), values.data(), cutoff, dt};
  std::vector<std::byte> law(entry.law_size);
  if (entry.prepare(&setup, law.data()) != 0) {
    throw ArgumentError("params", fmt::format("{}: {}", quote(name()), message.data()));
  }
  return law;
}

}  // namespace forcelink
