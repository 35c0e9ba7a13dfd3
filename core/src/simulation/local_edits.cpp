// The members of LocalSimulation that edit the particles.

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "engine/slices.hpp"
#include "model/constraints.hpp"
#include "model/walls.hpp"
#include "parallel/wire.hpp"
#include "plan/projection.hpp"
#include "simulation/local_simulation.hpp"
#include "start/noise_stream.hpp"

namespace forcelink {

namespace {

/// Throws what an engine would for the edited model. Settings that could not run before may still be on their
/// way, and are not held against an edit.
void check_edited(const Edit& edit, const Model& model, bool could_run) {
  edit.check_interactions();
  if (!could_run) return;
  require_masses(model);
  if (model.is_held()) static_cast<void>(projected(model));
  const double cutoff = ForcePlan(model).longest_cutoff();
  const Box& box = model.system->box;
  if (const auto fault = fault_of_walls(model, box)) throw InputError(*fault);
  if (const auto fault = fault_of_geometry(box, room_for(*model.system, cutoff, {}), cutoff, model.precision))
    throw InputError(*fault);
}

}  // namespace

void LocalSimulation::edit(const EditFunction& apply) {
  if (share().are_several()) {
    const Contacts contacts = engine_ ? engine_->contacts() : model_.contacts;
    return edit_whole(current(), contacts, apply);
  }
  follow_settings();
  const bool could_run = engine_.has_value();
  if (could_run && !model_.is_held() && edit_in_place(apply)) return;
  drop_engine();
  Edit on_host(model_, sets_, {start().box});
  apply(on_host);
  check_edited(on_host, model_, could_run);
  finish_edit(on_host);
}

bool LocalSimulation::edit_in_place(const EditFunction& apply) {
  LiveValues live{box()};
  if (!engine_->on_host().positions) live.configuration = [&] { return engine_->configuration(); };
  if (!engine_->on_host().attributes) live.attributes = [&] { return engine_->changing_attributes(); };
  Edit in_place(model_, sets_, std::move(live));
  apply(in_place);
  const Change& change = in_place.change();
  if ((change.flags != 0 || change.has_other_count()) && !engine_->update(change)) return false;
  finish_edit(in_place);
  return true;
}

void LocalSimulation::finish_edit(Edit& edit) {
  edit.keep();
  edit.count_in(revision_);
  const Change& change = edit.change();
  if (change.removes()) parked_contacts_.renumber(change.new_ordinals);
  if (edit.has_changed_types() || change.has(Change::charges)) is_reviewed_ = false;
  if (change.has(Change::velocities | Change::attributes)) is_stirred_ = false;
}

void LocalSimulation::edit_whole(System slice, const Contacts& contacts, const EditFunction& apply) {
  Model whole = model_;
  whole.system = std::make_shared<System>(gather(std::move(slice), share()));
  whole.contacts = gather(contacts, share());
  whole.share = {};
  std::vector<std::vector<bool>> slices_of_sets;
  for (const auto& [name, set] : sets_.all())
    slices_of_sets.push_back(std::exchange(set->members, gather(set->members, share())));
  const auto restore_sets = [&] {
    for (std::size_t k = 0; const auto& [name, set] : sets_.all())
      set->members = std::move(slices_of_sets[k++]);
  };

  // Every rank must refuse it at the same point, or none.
  struct Outcome {
    std::optional<std::string> refusal;
    std::uint64_t particles = 0;
    bool has_changed_types = false;
    Lineage lineage;
  } outcome;
  if (share().is_first()) {
    try {
      Sets with_those_of_types = sets_;
      Edit on_first_rank(whole, with_those_of_types, {whole.system->box});
      apply(on_first_rank);
      if (std::ssize(whole.system->ids) < share().count())
        throw InputError(fmt::format("that would leave fewer particles than the {} ranks", share().count()));
      check_edited(on_first_rank, whole, engine_.has_value());
      outcome = {{}, whole.system->ids.size(), on_first_rank.has_changed_types(), whole.lineage};
      on_first_rank.keep();
      on_first_rank.count_in(revision_);
    } catch (const InputError& error) {
      outcome.refusal = error.what();
    }
  }
  outcome = wire::decoded<Outcome>(share().from_first(wire::encoded(outcome)));
  if (outcome.refusal) {
    restore_sets();
    throw SharedRefusal(*outcome.refusal);
  }

  if (engine_) model_.strain_rate = engine_->state().box.strain_rate;
  engine_.reset();
  if (outcome.particles != model_.particle_count()) parked_contacts_.clear();
  model_.share = Slicing(share(), outcome.particles);
  model_.lineage = std::move(outcome.lineage);
  model_.contacts = scatter(whole.contacts, share());
  start_from(scatter(std::move(const_cast<System&>(*whole.system)), share()));
  for (const auto& [name, set] : sets_.all()) {
    set->members = scatter(std::move(set->members), share());
    set->has_type = set->types_of_members(start(), share());
  }
  if (outcome.has_changed_types) model_.interactions = renewed_interactions(model_, sets_);
  is_reviewed_ = is_stirred_ = false;
}

void LocalSimulation::set_positions(const std::vector<Vector>* positions) {
  edit([&](Edit& edit) { edit.set_positions(*positions); });
  if (model_.clock.step != 0 || has_chosen_noise_) return;
  model_.noise_stream = state_digest(start(), share());
  note_change();
}

void LocalSimulation::set_images(const std::vector<Image>* images) {
  edit([&](Edit& edit) { edit.set_images(*images); });
}

void LocalSimulation::set_velocities(const std::vector<Vector>* velocities) {
  if (shear_rate() == 0) return edit([&](Edit& edit) { edit.set_velocities(*velocities); });
  System now = gather(current(), share());
  edit([&](Edit& edit) {
    now.velocities = *velocities;
    add_flow(now, -shear_rate());
    edit.set_velocities(now.velocities);
  });
}

void LocalSimulation::set_attributes(const Attributes* attributes) {
  edit([&](Edit& edit) { edit.set_attributes(*attributes); });
}

void LocalSimulation::set_masses(const std::vector<double>* masses) {
  edit([&](Edit& edit) { edit.set_masses(*masses); });
}

void LocalSimulation::set_charges(const std::vector<double>* charges) {
  edit([&](Edit& edit) { edit.set_charges(*charges); });
}

void LocalSimulation::set_types(const std::vector<std::uint32_t>* types,
                                const std::vector<std::string>* names) {
  edit([&](Edit& edit) { edit.set_types(*types, *names); });
}

void LocalSimulation::set_box(const Box& box, Scale positions) {
  edit([&](Edit& edit) { edit.set_box(box, positions); });
}

std::vector<std::int64_t> LocalSimulation::add_particles(const System* particles) {
  std::vector<std::int64_t> ids;
  edit([&](Edit& edit) {
    System added = *particles;
    System moving{
        .box = edit.system().box, .positions = added.positions, .velocities = std::move(added.velocities)};
    add_flow(moving, -shear_rate());
    added.velocities = std::move(moving.velocities);
    ids = edit.add_particles(std::move(added));
  });
  return ids;
}

void LocalSimulation::remove_particles(const std::vector<std::int64_t>* ids) {
  edit([&](Edit& edit) { edit.remove_particles(*ids); });
}

void LocalSimulation::add_groups(Bonded kind, const GroupIds* groups, const std::string& type) {
  edit([&](Edit& edit) { edit.add_groups(kind, *groups, type); });
}

void LocalSimulation::remove_groups(Bonded kind, const GroupIds* groups) {
  edit([&](Edit& edit) { edit.remove_groups(kind, *groups); });
}

}  // namespace forcelink
