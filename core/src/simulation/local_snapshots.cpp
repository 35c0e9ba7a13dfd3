// The members of LocalSimulation that take a snapshot, or go on from one.

#include <span>

#include <forcelink/error.hpp>

#include "engine/slices.hpp"
#include "parallel/wire.hpp"
#include "simulation/local_simulation.hpp"
#include "system/attributes.hpp"
#include "system/checked_system.hpp"
#include "system/identity.hpp"

namespace forcelink {

namespace {

/// The second test finds a system that has been changed since the snapshot was taken.
bool descends_from(std::uint64_t origin, const ExactState& exact, const System& saved) {
  return exact.lineage.origin == origin && exact.identity == identity_digest(saved);
}

/// Whether two lists of numbers differ by more than the rounding of another device or precision.
bool differ(std::span<const double> a, std::span<const double> b) {
  double largest = 0;
  double largest_difference = 0;
  for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k) {
    largest = std::max(largest, std::abs(a[k]));
    largest_difference = std::max(largest_difference, std::abs(a[k] - b[k]));
  }
  return largest_difference > 1e-6 * largest;
}

bool moves_otherwise(const System& a, const System& b) {
  const auto numbers = [](const std::vector<Vector>& vectors) {
    return std::span(vectors.front().data(), 3 * vectors.size());
  };
  return differ(numbers(a.velocities), numbers(b.velocities)) ||
         std::ranges::any_of(spin_names, [&](const char* name) {
           return a.attributes.contains(name) && differ(a.attributes.at(name), values_of(b, name));
         });
}

}  // namespace

bool LocalSimulation::shares_origin(const Snapshot& snapshot) const {
  return !snapshot.exact.empty() &&
         descends_from(model_.lineage.origin, decode(snapshot.exact), completed(snapshot.system));
}

Snapshot LocalSimulation::snapshot() {
  ExactState exact = gather(engine().save(), share());
  System slice = current();
  add_flow(slice, shear_rate());
  engine().add_missing_attributes(slice);
  System whole = gather(std::move(slice), share());
  for (const auto& [name, set] : sets_.all()) {
    if (!set->is_region()) continue;
    const std::vector<bool> members = gather(set->members, share());
    exact.regions[name].assign(members.begin(), members.end());
  }
  for (const Interaction& entry : model_.interactions) {
    exact.contact_labels.push_back(contact_label(entry));
    if (share().is_first()) exact.force_samples.push_back(force_samples_.of(entry, whole, model_.clock));
  }
  force_samples_.forget_old_potentials();
  if (share().is_first()) exact.identity = identity_digest(whole);
  return {std::move(whole), model_.clock.step, model_.clock.now().time, encode(exact)};
}

void LocalSimulation::restore(const Snapshot* snapshot) {
  ExactState exact;
  std::tuple<std::uint64_t, double, bool> when;
  edit_whole(start(), {}, [&](Edit& edit) {
    System saved = checked_system(snapshot->system, model_.precision);
    if (!snapshot->system.images.empty()) {  // one on a face of the box might have been wrapped to the other
      saved.positions = snapshot->system.positions;
      saved.images = snapshot->system.images;
    }
    Clock then = model_.clock;
    then.step = then.start_step = snapshot->step, then.start_time = snapshot->time;
    add_flow(saved, -model_.driving.shear_rate(then.now()));
    if (!snapshot->exact.empty()) exact = decode(snapshot->exact);
    if (!descends_from(model_.lineage.origin, exact, saved)) require_same_particles(saved, edit.system());
    if (!snapshot->exact.empty()) check_state(exact, saved);
    Lineage lineage = exact.lineage.origin != 0 ? exact.lineage : model_.lineage;
    lineage.origin = model_.lineage.origin;
    edit.restore(std::move(saved), std::move(lineage), exact.regions);
    when = {snapshot->step, snapshot->time, !snapshot->exact.empty()};
  });
  const auto [step, time, is_exact] = wire::decoded<decltype(when)>(share().from_first(wire::encoded(when)));

  model_.strain_rate = {};
  model_.contacts = {};
  parked_contacts_.clear();
  model_.clock.step = model_.clock.start_step = step;
  model_.clock.start_time = time;
  if (!is_exact) return start_engine({});
  exact = scatter(std::move(exact), share());
  model_.noise_stream = exact.noise_stream;
  model_.counters = exact.counters;
  const Contacts contacts = exact.particles.contacts;
  start_engine(std::move(exact));

  // Its velocities are half a step behind, and only the forces of that time bring them up to the snapshot's.
  if (model_.clock.is_at_start() || share().all(!moves_otherwise(start(), current()))) return;
  model_.strain_rate = engine_->state().box.strain_rate;
  model_.contacts = contacts;
  model_.clock.start_step = step;
  model_.clock.start_time = time;
  start_engine({});
}

void LocalSimulation::restore_contacts(const Snapshot* snapshot) {
  const System whole = gather(start(), share());
  ExactState exact;
  if (share().is_first()) {
    if (snapshot->system.ids != whole.ids) throw InputError("the snapshot is of other particles");
    if (snapshot->exact.empty()) throw InputError("the snapshot lacks the engine's state");
    exact = decode(snapshot->exact);
    check_state(exact, snapshot->system);
    // Partners go by tag, and this simulation's particles may have others.
    const std::vector<std::uint32_t>& tags = exact.lineage.tags;
    for (Contacts::Key& key : exact.particles.contacts.keys) {
      if (key.partner == the_wall) continue;
      const std::size_t ordinal =
          tags.empty() ? key.partner : std::ranges::lower_bound(tags, key.partner) - tags.begin();
      const bool is_there =
          ordinal < whole.ids.size() && exact.lineage.tag_of(std::uint32_t(ordinal)) == key.partner;
      key.partner =
          model_.lineage.tag_of(is_there ? std::uint32_t(ordinal) : key.ordinal);  // no particle meets itself
    }
  }
  exact = scatter(std::move(exact), share());
  std::vector<std::string> labels;
  for (const Interaction& entry : model_.interactions) labels.push_back(contact_label(entry));
  // 0.1.0 stored no labels, so its interactions are taken to be in the same order.
  const std::vector<std::string>& saved = exact.contact_labels.empty() ? labels : exact.contact_labels;
  drop_engine();
  model_.contacts = {};
  parked_contacts_.clear();
  for (std::size_t k = saved.size(); k > 0; --k)
    parked_contacts_.park(exact.particles.contacts, k - 1, saved[k - 1]);
  for (std::size_t k = 0; k < labels.size(); ++k) parked_contacts_.give_to(model_.contacts, k, labels[k]);
}

std::optional<std::size_t> LocalSimulation::changed_force(const Snapshot& snapshot) const {
  if (snapshot.exact.empty()) return {};
  const std::vector<std::vector<double>> then = decode(snapshot.exact).force_samples;
  const Clock clock{
      .step = snapshot.step, .dt = model_.clock.dt, .start_step = snapshot.step, .start_time = snapshot.time};
  for (std::size_t k = 0; k < std::min(then.size(), model_.interactions.size()); ++k) {
    const Interaction& entry = model_.interactions[k];
    if (!is_same_force(then[k], sample_force(entry, snapshot.system, clock), *entry.force)) return k;
  }
  return {};
}

}  // namespace forcelink
