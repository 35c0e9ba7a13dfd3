#include "plugins/plugin_force.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "plugins/preparation.hpp"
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
    {FORCELINK_KIND_FIELD, "time", need_time},     {FORCELINK_KIND_PAIR, "time", need_time},
};

Need find_need(std::uint32_t kind, std::string_view name) {
  for (const KnownNeed& known : known_needs) {
    if (known.kind == kind && known.name == name) return known.need;
  }
  throw InputError(
      fmt::format("it needs the input {}, which this version of forcelink does not have", quote(name)));
}

/// Symbols go into generated source.
bool is_symbol(const char* name) { return name != nullptr && is_identifier(name); }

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
  if (entry.image != nullptr && !(is_symbol(entry.device_function) && is_symbol(entry.device_pointer) &&
                                  (entry.lifetime == nullptr || is_symbol(entry.device_lifetime)))) {
    throw InputError("its name may hold only ASCII letters, digits and underscores");
  }
}

}  // namespace

PluginForce::PluginForce(std::shared_ptr<const forcelink_plugin> plugin, std::filesystem::path file,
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
  if (full_ == nullptr || (full_->kind == FORCELINK_KIND_PAIR && mixed_ == nullptr))
    throw InputError("it is not there in both precisions");

  kind_ = static_cast<forcelink_kind>(full_->kind);
  info_.name = full_->name;
  info_.model = full_->model != nullptr ? full_->model : "";
  info_.kind = full_->kind == FORCELINK_KIND_PAIR ? "pair" : "field";
  for (const forcelink_parameter* parameter : elements(full_->parameters)) {
    info_.parameters.push_back(
        {parameter->name, parameter_type_name(parameter->type), parameter->required != 0});
    if (parameter->required == 0 && parameter->type == FORCELINK_NUMBER)
      info_.parameters.back().default_value = parameter->default_value;
  }
  info_.has_energy = (full_->flags & FORCELINK_HAS_ENERGY) != 0;
  info_.has_gpu_code = full_->image != nullptr && code(Precision::mixed)->image != nullptr;
  info_.file = std::move(file);
}

std::string PluginForce::title() const {
  return quote(info_.name) + (info_.model.empty() ? "" : " model " + quote(info_.model));
}

Law PluginForce::prepare(const Parameters& params, double cutoff, double dt, Precision precision) const {
  return prepare_law(*code(precision), title(), params, cutoff, dt);
}

void PluginForce::evaluate(const forcelink_batch& batch, Precision precision,
                           forcelink_instruction_set set) const {
  batch_function(*code(precision), set)(&batch);
}

forcelink_batch_function* batch_function(const forcelink_force& code, forcelink_instruction_set set) {
  int chosen = FORCELINK_CPU_BASELINE;
  while (chosen < set && code.cpu[chosen + 1] != nullptr) ++chosen;
  return code.cpu[chosen];
}

}  // namespace forcelink
