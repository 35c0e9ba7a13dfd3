#include "plugins/plugin_force.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/kinds.hpp"
#include "plugins/preparation.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

Need find_need(forcelink_kind kind, std::string_view name) {
  const bool is_field = kind == FORCELINK_KIND_FIELD;
  if (name == "time") return need_time;
  if (name == "charge" && !is_angular(kind)) return need_charge;
  if (name == "relative_velocity" && is_radial(kind)) return need_velocity;
  if (name == "noise" && is_radial(kind)) return need_noise;
  if (name == "velocity" && is_field) return need_velocity;
  if (name == "mass" && is_field) return need_mass;
  throw InputError(
      fmt::format("it needs the input {}, which this version of forcelink does not have for {} forces",
                  quote(name), kind_name(kind)));
}

/// Symbols go into generated source.
bool is_symbol(const char* name) { return name != nullptr && is_identifier(name); }

void check_entry(const forcelink_force& entry) {
  if (entry.kind < FORCELINK_KIND_PAIR || entry.kind > FORCELINK_KIND_DIHEDRAL) {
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
    kind_ = static_cast<forcelink_kind>(entry->kind);
    for (const char* name : elements(entry->needs)) {
      const Need need = find_need(kind_, name);
      if ((needs_ & need) == 0) info_.inputs.emplace_back(name);
      needs_ |= need;
    }
  }
  if (full_ == nullptr || (kind_ != FORCELINK_KIND_FIELD && mixed_ == nullptr))
    throw InputError("it is not there in both precisions");

  info_.name = full_->name;
  info_.model = full_->model != nullptr ? full_->model : "";
  info_.kind = kind_name(kind_);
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
