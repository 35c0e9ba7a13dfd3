// What all edits share.

#include "edit/edit.hpp"

#include <atomic>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "model/new_interaction.hpp"
#include "system/checked_system.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// A state that another thread is still reading is left to it.
System& writable(std::shared_ptr<const System>& system) {
  if (system.use_count() > 1) system = std::make_shared<System>(*system);
  std::atomic_thread_fence(std::memory_order_acquire);
  return const_cast<System&>(*system);
}

void for_each_interaction(auto& interactions, const auto& visit) {
  for (std::size_t k = 0; k < interactions.size(); ++k) {
    const std::string description = interactions[k].description();
    try {
      visit(interactions[k]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("interactions[{}] ({}): {}", k, description, error.what()));
    }
  }
}

}  // namespace

std::vector<Interaction> renewed_interactions(const Model& model, Sets& sets) {
  std::vector<Interaction> interactions = model.interactions;
  for_each_interaction(interactions, [&](Interaction& interaction) { complete(interaction, model, sets); });
  return interactions;
}

Edit::Edit(Model& model, Sets& sets, LiveValues live)
    : model_(model), sets_(sets), system_(writable(model.system)), live_(std::move(live)) {
  replace(system_.box, live_.box);
}

Edit::~Edit() {
  for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
}

void Edit::require_one_for_each(std::size_t count, const char* name) const {
  if (count != system_.ids.size())
    throw InputError(fmt::format("there are {} {} for {} particles", count, name, system_.ids.size()));
}

std::uint32_t Edit::ordinal_of(std::int64_t id) const {
  const auto found = std::ranges::lower_bound(system_.ids, id);
  if (found == system_.ids.end() || *found != id)
    throw InputError(fmt::format("no particle has the id {}", id));
  return static_cast<std::uint32_t>(found - system_.ids.begin());
}

void Edit::adopt_names(std::vector<std::string>& known, const std::vector<std::string>& names,
                       std::vector<std::uint32_t>& types) {
  check_type_names(names);
  std::vector<std::uint32_t> indices;
  for (const std::string& name : names) {
    // A restore brings the same names, and constraints may have as many as there are particles.
    const bool is_in_place = indices.size() < known.size() && known[indices.size()] == name;
    indices.push_back(static_cast<std::uint32_t>(
        is_in_place ? std::ssize(indices) : std::ranges::find(known, name) - known.begin()));
    if (indices.back() < known.size()) continue;
    append(known, {name});
    has_changed_types_ = true;
  }
  for (std::uint32_t& type : types) {
    if (type >= indices.size())
      throw InputError(
          fmt::format("the type {} has no name: there are {}, counted from 0", type, indices.size()));
    type = indices[type];
  }
}

/// Afterwards both systems have the same names and elements.
void Edit::adopt_particle_types(System& other) {
  const std::size_t known = system_.type_names.size();
  if (other.type_names.empty()) other.type_names = system_.type_names;
  adopt_names(system_.type_names, other.type_names, other.types);

  std::vector<std::string> elements = system_.elements;
  elements.resize(system_.type_names.size());
  for (std::size_t type = known; type < elements.size(); ++type) {
    const std::string& name = system_.type_names[type];
    if (sets_.all().contains(name))
      throw InputError(fmt::format("a type cannot be called {}, since a set is", quote(name)));
    const std::size_t theirs = std::ranges::find(other.type_names, name) - other.type_names.begin();
    if (theirs < other.elements.size()) elements[type] = other.elements[theirs];
  }
  if (!std::ranges::all_of(elements, &std::string::empty) || !system_.elements.empty())
    replace(system_.elements, std::move(elements));
  other.type_names = system_.type_names;
  other.elements = system_.elements;
}

void Edit::set_members(ParticleSet& set, std::vector<bool> members) {
  replace(set.members, std::move(members));
  std::vector<std::uint8_t> has_type = set.types_of_members(system_, {});
  has_changed_types_ |= has_type != set.has_type;
  replace(set.has_type, std::move(has_type));
}

void Edit::renew_interactions() {
  if (!has_changed_types_ && std::ranges::none_of(model_.interactions, &Interaction::is_on_ends)) return;
  replace(sets_, sets_);  // mixing may add the sets of types
  replace(model_.interactions, renewed_interactions(model_, sets_));
  change_.flags |= Change::interactions;
}

void Edit::check_interactions() const {
  for_each_interaction(model_.interactions, [&](const Interaction& interaction) {
    check_against_particles(interaction, model_, system_.box);
  });
}

}  // namespace forcelink
