#include "plugins/plugin_force.hpp"

#include <cstring>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/kinds.hpp"
#include "physics/wiring.hpp"
#include "plugins/preparation.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

Need find_need(forcelink_kind kind, std::string_view name) {
  const bool is_field = kind == FORCELINK_KIND_FIELD;
  if (name == "time") return need_time;
  if (name == "charge" && !is_angular(kind)) return need_charge;
  if (name == "relative_velocity" && is_radial(kind)) return need_velocity;
  if (name == "separation" && is_radial(kind)) return need_separation;
  if (name == "noise" && is_radial(kind)) return need_noise;
  if (name == "velocity" && is_field) return need_velocity;
  if (name == "mass" && is_field) return need_mass;
  throw InputError(
      fmt::format("it needs the input {}, which this version of forcelink does not have for {} forces",
                  quote(name), kind_name(kind)));
}

bool has_role(forcelink_kind kind, std::uint32_t stage, bool is_input, std::uint32_t role) {
  const bool is_force = stage == FORCELINK_STAGE_FORCE;
  const bool meets_another = is_radial(kind) && stage != FORCELINK_STAGE_UPDATE;
  if (is_angular(kind)) return false;
  if (role == FORCELINK_HISTORY) return is_force && meets_another;
  if (is_input) return role == FORCELINK_OF_I || role == (meets_another ? FORCELINK_OF_J : FORCELINK_NORMAL);
  if (is_force) return role == FORCELINK_TORQUE || (role == FORCELINK_FORCE && meets_another);
  return role == FORCELINK_VALUE || role == FORCELINK_RATE;
}

bool is_named(std::uint32_t role) { return role <= FORCELINK_OF_J || role >= FORCELINK_VALUE; }

std::vector<Routine::Slot> slots_of(const forcelink_slot* const* list, forcelink_kind kind,
                                    std::uint32_t stage, bool is_input) {
  std::vector<Routine::Slot> slots;
  for (const forcelink_slot* slot : elements(list)) {
    if (!has_role(kind, stage, is_input, slot->role))
      throw InputError(fmt::format(
          "it lists a slot of role {}, which this version of forcelink does not have there", slot->role));
    const std::string name = is_named(slot->role) && slot->name != nullptr ? slot->name : "";
    if (is_named(slot->role) && !is_identifier(name))
      throw InputError(fmt::format("{} cannot be the name of an attribute", quote(name)));
    if (!is_input && !name.empty() && std::ranges::count(slots, name, &Routine::Slot::name) > 0)
      throw InputError(fmt::format("one of its functions writes {} twice", quote(name)));
    slots.push_back({static_cast<forcelink_role>(slot->role), name});
  }
  if (const int most = is_input ? max_listed_inputs : max_listed_outputs; std::ssize(slots) > most)
    throw InputError(fmt::format("one of its stages {} {} numbers; the limit is {}",
                                 is_input ? "reads" : "gives", slots.size(), most));
  for (const forcelink_role role : {FORCELINK_FORCE, FORCELINK_TORQUE}) {
    if (const auto count = std::ranges::count(slots, role, &Routine::Slot::role); count != 0 && count != 3)
      throw InputError("it can give one force and one torque, each of three numbers");
  }
  return slots;
}

/// Adds those that `names` lacks, with a vector as one.
void describe(const std::vector<Routine::Slot>& slots, std::vector<std::string>& names) {
  for (const auto& [role, name] : slots) {
    constexpr std::array unnamed = {"particle_noise", "history", "vector_force", "torque"};
    const bool is_part =
        name.size() > 2 && name[name.size() - 2] == '_' && std::strchr("wxyz", name.back()) != nullptr;
    const std::string text = is_named(role) ? name.substr(0, name.size() - (is_part ? 2 : 0))
                                            : unnamed.at(role - FORCELINK_NORMAL);
    if (std::ranges::count(names, text) == 0) names.push_back(text);
  }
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
  if (full_->routines != nullptr) read_routines();
}

void PluginForce::read_routines() {
  routines_ = {};
  for (const forcelink_routine* routine : elements(full_->routines)) {
    const std::uint32_t stage = routine->stage;
    if (stage >= FORCELINK_STAGES || routines_.at(stage) ||
        (stage == FORCELINK_STAGE_SUM && kind_ != FORCELINK_KIND_PAIR) ||
        (stage == FORCELINK_STAGE_UPDATE && kind_ != FORCELINK_KIND_PAIR && kind_ != FORCELINK_KIND_FIELD))
      throw InputError(fmt::format(
          "it has a routine for stage {}, which this version of forcelink does not have for {} forces", stage,
          kind_name(kind_)));
    routines_.at(stage) = {slots_of(routine->inputs, kind_, stage, true),
                           slots_of(routine->outputs, kind_, stage, false)};
    describe(routines_.at(stage)->inputs, info_.inputs);
    describe(routines_.at(stage)->outputs, info_.outputs);
  }
}

std::string PluginForce::title() const {
  return quote(info_.name) + (info_.model.empty() ? "" : " model " + quote(info_.model));
}

Law PluginForce::prepare(const Parameters& params, const Circumstances& circumstances) const {
  return prepare_law(*code(circumstances.precision), title(), params, circumstances);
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
