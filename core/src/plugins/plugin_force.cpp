#include "plugins/plugin_force.hpp"

#include <cstring>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/kinds.hpp"
#include "physics/wiring.hpp"
#include "plugins/declared_zeros.hpp"
#include "plugins/description.hpp"
#include "plugins/plugin_call.hpp"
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
  if (stage == FORCELINK_STAGE_NEIGHBORHOOD)
    return is_input && (role == FORCELINK_OF_I || role == FORCELINK_OF_J);
  if (role == FORCELINK_EDGES || role == FORCELINK_IMAGE_SHIFT)
    return is_input && kind == FORCELINK_KIND_FIELD;
  if (role == FORCELINK_HISTORY) return is_force && meets_another;
  if (is_input) return role == FORCELINK_OF_I || role == (meets_another ? FORCELINK_OF_J : FORCELINK_NORMAL);
  if (is_force) return role == FORCELINK_TORQUE || (role == FORCELINK_FORCE && meets_another);
  return role == FORCELINK_VALUE || role == FORCELINK_RATE;
}

bool is_named(std::uint32_t role) {
  return role <= FORCELINK_OF_J || role == FORCELINK_VALUE || role == FORCELINK_RATE;
}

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

/// Adds the slots' names to `names`, without repeats. The components of a vector give one name.
void describe(const std::vector<Routine::Slot>& slots, std::vector<std::string>& names) {
  for (const auto& [role, name] : slots) {
    constexpr std::array unnamed = {"particle_noise", "history", "vector_force", "torque", "", "",
                                    "nearest_image",  "unwrap"};
    const bool is_part =
        name.size() > 2 && name[name.size() - 2] == '_' && std::strchr("wxyz", name.back()) != nullptr;
    const std::string text = is_named(role) ? name.substr(0, name.size() - (is_part ? 2 : 0))
                                            : unnamed.at(role - FORCELINK_NORMAL);
    if (std::ranges::count(names, text) == 0) names.push_back(text);
  }
}

using Routines = std::array<std::optional<Routine>, FORCELINK_STAGES>;

bool has_stage(forcelink_kind kind, std::uint32_t stage) {
  return stage == FORCELINK_STAGE_FORCE || (stage < FORCELINK_STAGES && kind == FORCELINK_KIND_PAIR) ||
         (stage == FORCELINK_STAGE_UPDATE && kind == FORCELINK_KIND_FIELD);
}

Routines routines_of(const forcelink_force& entry) {
  if (entry.routines == nullptr) return {Routine{}};
  const auto kind = static_cast<forcelink_kind>(entry.kind);
  Routines routines;
  for (const forcelink_routine* routine : elements(entry.routines)) {
    const std::uint32_t stage = routine->stage;
    if (!has_stage(kind, stage))
      throw InputError(fmt::format(
          "it has a routine for stage {}, which this version of forcelink does not have for {} forces", stage,
          kind_name(kind)));
    if (routines.at(stage)) throw InputError(fmt::format("it has two routines for stage {}", stage));
    routines.at(stage) = {slots_of(routine->inputs, kind, stage, true),
                          slots_of(routine->outputs, kind, stage, false)};
  }
  return routines;
}

bool have_same_slots(const std::optional<Routine>& a, const std::optional<Routine>& b) {
  if (!a || !b) return !a && !b;
  const auto same = [](const auto& x, const auto& y) { return x.role == y.role && x.name == y.name; };
  return std::ranges::equal(a->inputs, b->inputs, same) && std::ranges::equal(a->outputs, b->outputs, same);
}

}  // namespace

PluginForce::PluginForce(std::shared_ptr<const forcelink_plugin> plugin, std::filesystem::path file,
                         const std::vector<const forcelink_force*>& entries)
    : plugin_(std::move(plugin)) {
  for (const forcelink_force* entry : entries) {
    check_description(*entry);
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
  routines_ = routines_of(*full_);
  if (mixed_ != nullptr && !std::ranges::equal(routines_, routines_of(*mixed_), have_same_slots))
    throw InputError("its two precisions read or write different things");

  if (has_neighborhood() && (needs_ & need_time) != 0)
    throw InputError("a force with a neighbourhood cannot read the time");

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
  label_ = fmt::format("the force {} ({})", title(), info_.file.string());
  for (const std::optional<Routine>& routine : routines_) {
    if (!routine) continue;
    describe(routine->inputs, info_.inputs);
    describe(routine->outputs, info_.outputs);
  }
}

std::string PluginForce::title() const {
  return quote(info_.name) + (info_.model.empty() ? "" : " model " + quote(info_.model));
}

Potential PluginForce::prepare(const Parameters& params, const Circumstances& circumstances) const {
  Potential potential = [&] {
    const PluginCall call(label_);
    return prepare_potential(*code(circumstances.precision), title(), params, circumstances);
  }();
  check_declared_zeros(*this, potential, circumstances);
  return potential;
}

void PluginForce::evaluate(const forcelink_batch& batch, Precision precision,
                           forcelink_instruction_set set) const {
  const PluginCall call(label_);
  batch_function(*code(precision), set)(&batch);
}

forcelink_batch_function* batch_function(const forcelink_force& code, forcelink_instruction_set set) {
  int chosen = FORCELINK_CPU_BASELINE;
  while (chosen < set && code.cpu[chosen + 1] != nullptr) ++chosen;
  return code.cpu[chosen];
}

}  // namespace forcelink
