// The members of LocalSimulation that take a snapshot, or go on from one.

#include <forcelink/error.hpp>

#include "engine/slices.hpp"
#include "parallel/wire.hpp"
#include "simulation/local_simulation.hpp"
#include "system/checked_system.hpp"

namespace forcelink {

Snapshot LocalSimulation::snapshot() {
  ExactState exact = gather(engine().save(), share());
  System slice = current();
  engine().add_missing_attributes(slice);
  System whole = gather(std::move(slice), share());
  for (const auto& [name, set] : regions_) {
    const std::vector<bool> members = gather(set->members, share());
    exact.regions[name].assign(members.begin(), members.end());
  }
  for (const Interaction& entry : model_.interactions) {
    exact.contact_labels.push_back(contact_label(entry));
    if (share().is_first()) exact.force_samples.push_back(force_samples_.of(entry, whole, model_.clock));
  }
  force_samples_.forget_old_potentials();
  return {std::move(whole), model_.clock.step, model_.clock.now().time, encode(exact)};
}

void LocalSimulation::restore(const Snapshot* snapshot) {
  System whole = gather(start(), share());
  ExactState exact;
  std::tuple<std::uint64_t, double, bool> when;
  if (share().is_first()) {
    whole = resumed_from(snapshot->system, whole, model_.precision);
    if (!snapshot->exact.empty()) exact = decode(snapshot->exact, whole);
    when = {snapshot->step, snapshot->time, !snapshot->exact.empty()};
  }
  const auto [step, time, is_exact] = wire::decoded<decltype(when)>(share().from_first(wire::encoded(when)));
  start_from(scatter(std::move(whole), share()));
  model_.strain_rate = {};
  model_.contacts = {};
  parked_contacts_.clear();
  model_.clock.step = model_.clock.start_step = step;
  model_.clock.start_time = time;
  if (!is_exact) return start_engine({});
  exact = scatter(std::move(exact), share());
  model_.noise_stream = exact.noise_stream;
  for (const auto& [name, set] : regions_) {
    if (const auto saved = exact.regions.find(name); saved != exact.regions.end())
      std::copy_n(saved->second.begin() + share().first_ordinal(), set->members.size(), set->members.begin());
  }
  start_engine(std::move(exact));
}

void LocalSimulation::restore_contacts(const Snapshot* snapshot) {
  const System whole = gather(start(), share());
  ExactState exact;
  if (share().is_first()) {
    if (snapshot->system.ids != whole.ids) throw InputError("the snapshot is of other particles");
    if (snapshot->exact.empty()) throw InputError("the snapshot lacks the engine's state");
    exact = decode(snapshot->exact, snapshot->system);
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
  const std::vector<std::vector<double>> then = decode(snapshot.exact, snapshot.system).force_samples;
  const Clock clock{
      .step = snapshot.step, .dt = model_.clock.dt, .start_step = snapshot.step, .start_time = snapshot.time};
  for (std::size_t k = 0; k < std::min(then.size(), model_.interactions.size()); ++k) {
    const Interaction& entry = model_.interactions[k];
    if (!is_same_force(then[k], sample_force(entry, snapshot.system, clock), *entry.force)) return k;
  }
  return {};
}

}  // namespace forcelink
