#include "backend/step_driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <forcelink/error.hpp>

namespace forcelink {

namespace {

constexpr std::uint32_t largest_room = 1 << 16;

/// A guess at how many neighbours the plan's neighbourhoods need room for.
std::uint32_t first_room(const Task& task) {
  std::uint32_t room = 0;
  for (const std::size_t k : task.plan->columns.neighborhood_terms) {
    const double neighbors = task.geometry->neighbors_within(std::ranges::max(task.plan->terms[k].cutoffs));
    room = std::max(room, std::bit_ceil(std::uint32_t(std::clamp(1.3 * neighbors, 8.0, 128.0))));
  }
  return room;
}

}  // namespace

StepDriver::StepDriver(Backend& backend)
    : backend_(backend),
      scenery_([&backend](std::shared_ptr<void>& memory, std::span<const std::byte> bytes) {
        return backend.particles().keep(memory, bytes);
      }) {}

void StepDriver::follow(const Task& task) {
  if (task.geometry != task_.geometry || task.plan->groups != task_.plan->groups) {
    backend_.set_geometry(task);
    lists_are_stale_ = true;
  }
  backend_.particles().share_among(task.domains, *task.plan, *task.geometry);
  const std::uint32_t room = task_.neighborhood_room > 0 ? task_.neighborhood_room : first_room(task);
  const bool has_new_plan = task.plan != task_.plan;
  task_ = task;
  task_.neighborhood_room = room;
  if (has_new_plan) {
    scenery_.follow(task.plan->driving);
    thermostats_.follow(task.plan->driving, backend_.particles());
    if (task.plan->driving.has_events && firings_.empty()) make_room_for_firings(0);
  }
  is_linked_ = false;
  for (const Goal goal : {Goal::step, Goal::measure, Goal::synchronize})
    schedules_.at(std::size_t(goal)) =
        schedule_for(goal, *task.plan, task.integrator->variant, *task.geometry);
}

void StepDriver::link() {
  backend_.set_forces(task_);
  is_linked_ = true;
}

void StepDriver::set_state(const IntegratorState& state) {
  state_ = state;
  backend_.reset(state);
}

void StepDriver::build_lists(bool references_kept) {
  ParticleStore& particles = backend_.particles();
  do {
    backend_.build_lists(particles.regroup(references_kept), references_kept);
    lists_fit_ = false;
    if (task_.domains) finish([] {});  // one rank could not repeat a pass alone, if its lists did not fit
  } while (task_.domains && !particles.settle(backend_.places(), backend_.lacks_partners()));
  lists_are_stale_ = false;
  life_.renew();
}

std::uint64_t StepDriver::list_entries() {
  return backend_.list_entries(finish([] {}).control);
}

bool StepDriver::runs_ahead() const {
  return backend_.runs_ahead() && !task_.domains &&
         std::ranges::none_of(schedules_.at(std::size_t(Goal::step)), &Pass::needs_host);
}

Advance StepDriver::advance(const Clock& clock, std::uint64_t most, const IsDue& is_due) {
  // A step that comes too late still makes its Fourier transforms, which cost more than a wait.
  const std::uint64_t expected =
      std::max<std::uint64_t>(life_.steps_to_queue() - (task_.meshes->empty() ? 0 : 1), 1);
  most = runs_ahead() ? std::min({most, expected, std::uint64_t{most_queued_steps}}) : 1;
  const IsDue& measures = runs_ahead() ? is_due : IsDue();
  std::uint32_t queued = 0;
  Evaluation last{};
  PassReport report = finish([&] { queued = queue_steps(clock, most, measures, last); });

  Control& control = report.control;
  const StepVariant& variant = task_.integrator->variant;
  const bool ends_on_host = task_.domains && has_globals(variant);
  const std::uint32_t own_firings = control.firings;
  if (task_.domains) report = of_all_ranks(report);
  if (ends_on_host && !control.has_failed())
    finish_step(control, 0, variant, last.parameters, report.totals.numbers, clock.dt);
  state_ = control.state;
  if (ends_on_host || !control.last_step_stands() || control.firings > 0)
    backend_.reset(state_);  // new lists clear any other halt

  const std::uint32_t ran = std::min(queued, control.halt_at);
  const std::uint32_t made = control.last_step_stands() ? ran : ran - 1;
  // With thermostats, steps are made one at a time.
  std::vector<double> heats =
      made > 0 ? thermostats_.heats(task_, last.now.lag + clock.dt / 2, backend_.particles())
               : std::vector<double>();
  if (made % 2 == 1) backend_.particles().swap_frames(/*with_contacts=*/true);
  lists_are_stale_ = control.last_step_stands() && control.halt_at != absent;
  life_.add_steps(made, /*has_expired=*/lists_are_stale_ && control.firings == 0);
  Advance done{made, control.culprit, control.crowded, control.unheld};
  if (control.most_neighbors > 0) {  // any other failure may only follow from that
    done = {made};
    if (made == 0) make_room(control.most_neighbors, clock.step);
  }
  done.heats = std::move(heats);
  if (control.lost_firings > 0) make_room_for_firings(control.firings);
  if (control.firings > 0 && control.last_step_stands()) done.firings = take_firings(own_firings);
  for (std::uint32_t place = 0; measures && place < made; ++place) {
    if (!measures(clock.step + place)) continue;
    QueuedTotals queued_totals = backend_.queued_totals(place);
    auto tally = named_sums<Tally>(queued_totals.totals.numbers);
    add_tails(tally, queued_totals.stretch);
    std::copy_n(numbers_of(tally), count_of_sums<Tally>, queued_totals.totals.numbers);
    done.measured.emplace_back(clock.step + place, queued_totals);
  }
  return done;
}

Measurement StepDriver::measure(const Instant& now, const MeasureRequest& request, bool tolerant) {
  Evaluation measuring = evaluation(Goal::measure, now);
  measuring.request = request;
  Tally of_tails{};
  add_tails(of_tails, state_.stretch);
  const double part = 1 / double(task_.plan->particle_count);
  const Share tail_of_each{of_tails.potential_energy * part, {of_tails.virial.diagonal * part, {}}};
  PassReport report = finish_with_room(now.step, [&] {
    measuring.common_share = tail_of_each;
    queue(measuring, tolerant);
  });
  if (report.control.has_failed()) backend_.reset(state_);
  if (task_.domains) report = of_all_ranks(report);

  Measurement found{named_sums<Tally>(report.totals.numbers), report.control.culprit, report.control.unheld};
  add_tails(found.tally, state_.stretch, request.first_part);
  if (task_.plan->has_host_forces()) external_.add_to(found);
  if (request.readings) backend_.take_readings(request, found);
  if (request.readings && task_.domains && !request.in_place)
    found.readings = ready_readings(task_.domains->collect(found.readings.get()));
  return found;
}

std::vector<double> StepDriver::synchronize(const Instant& now) {
  Evaluation synchronizing = evaluation(Goal::synchronize, now);
  finish_with_room(now.step, [&] { queue(synchronizing, /*tolerant=*/true); });
  std::vector<double> heats = thermostats_.heats(task_, now.lag, backend_.particles());
  backend_.particles().swap_frames(/*with_contacts=*/false);
  set_state(state_.synchronized());
  return heats;
}

bool StepDriver::step_into(const Task& task, const Instant& now, const Clock& restarted) {
  const auto needs_only_positions = [](const ForcePlan& plan) {
    const ColumnLayout& layout = plan.columns.layout;
    return passes_before_forces(plan).empty() && plan.driving.is_empty() && !layout.is_split &&
           layout.moving() + layout.history_size == 0 &&
           std::ranges::none_of(plan.terms, &Term::reads_motion);
  };
  if (task.domains || !needs_only_positions(*task_.plan) || !needs_only_positions(*task.plan)) return false;
  const Evaluation synchronizing = evaluation(Goal::synchronize, now);
  if (!backend_.keep_forces()) return false;

  const Task old_task = task_;
  const IntegratorState old_state = state_;
  const auto go_back = [&] {
    follow(old_task);
    set_state(old_state);
  };
  bool stands = false;
  earlier_ = &synchronizing;
  try {
    follow(task);
    link();
    set_state(state_.synchronized());
    stands = advance(restarted, 1).steps == 1;
  } catch (...) {
    earlier_ = nullptr;
    go_back();
    throw;
  }
  earlier_ = nullptr;
  if (!stands) go_back();
  return stands;
}

Evaluation StepDriver::evaluation(Goal goal, const Instant& now) {
  if (task_.plan->follow_ramps(now.step)) backend_.update_potentials();
  Evaluation result{.goal = goal,
                    .now = now,
                    .parameters = task_.integrator->parameters(now.step, *task_.geometry),
                    .earlier = earlier_};
  result.parameters.tail_virial = task_.tails.virial;
  const DrivingPlan& driving = task_.plan->driving;
  if (driving.is_empty()) return result;
  result.now.around = scenery_.at(now);
  if (driving.shear) result.parameters.box.shear = driving.shear->strain_of_step(now);
  if (driving.has_events && goal == Goal::step && now.motion != 0) {
    result.now.around.firings = firings_.data();
    result.now.around.firing_room = std::uint32_t(firings_.size());
  }
  return result;
}

void StepDriver::add_tails(Tally& tally, const Deformation& stretch, std::int32_t first_part) const {
  const std::vector<double>& energies = task_.tails.energies;
  if (energies.empty()) return;
  const Box& box = task_.geometry->box;
  const double volume = box.volume() * stretch.volume(), virial = task_.tails.virial / volume;
  for (std::int32_t k = 0; k < std::ssize(energies); ++k)
    tally.add_energy(energies[k] / volume, first_part == Tally::no_part ? Tally::no_part : k - first_part);
  tally.virial.diagonal += {virial, virial, box.dimensions == 3 ? virial : 0};
}

/// Returns how many it has queued.
std::uint32_t StepDriver::queue_steps(const Clock& clock, std::uint64_t most, const IsDue& is_due,
                                      Evaluation& last) {
  for (std::uint32_t place = 0; place < most; ++place) {
    try {
      last = evaluation(Goal::step, clock.after(place));
    } catch (const InputError&) {
      if (place == 0) throw;
      return place;  // a force refuses a step of its ramp, which is an error only once the run gets there
    }
    last.place_in_queue = place;
    if (is_due && is_due(last.now.step)) {
      Evaluation measuring = last;
      measuring.goal = Goal::measure;
      measuring.is_between_steps = true;
      queue(measuring);
    }
    queue(last);
  }
  return static_cast<std::uint32_t>(most);
}

void StepDriver::queue(Evaluation& evaluation, bool tolerant) {
  for (const Pass& pass : schedules_.at(std::size_t(evaluation.goal))) {
    if (pass.kind == Pass::Kind::external) {
      if (!lists_fit_) finish([] {});  // so that no retry calls the caller's forces twice
      external_.run(task_, state_, evaluation.now, backend_.particles(), tolerant);
      thermostats_.run(task_, state_, evaluation.now, backend_.particles(), evaluation.goal == Goal::step);
      evaluation.parameters.buffer_virial = external_.virial();
      evaluation.common_share = evaluation.common_share + external_.share_of_each(task_.plan->particle_count);
    } else if (task_.domains && pass.reads.any()) {
      backend_.run(pass, evaluation, Portion::interior);
      backend_.particles().refresh_ghosts(pass.reads);
      backend_.run(pass, evaluation, Portion::border);
    } else {
      backend_.run(pass, evaluation, Portion::all);
    }
  }
}

/// Queues passes and waits for them. Only then does the host learn whether a GPU's last lists fitted. If they
/// did not, the passes did nothing, and are queued again behind larger ones.
PassReport StepDriver::finish(const std::function<void()>& queue_passes) {
  while (true) {
    queue_passes();
    const PassReport report = backend_.wait();
    lists_fit_ = !report.control.lists_overflowed();
    if (lists_fit_) return report;
    backend_.enlarge_lists(report.control);
  }
}

/// Likewise, until every neighbourhood has fitted too.
PassReport StepDriver::finish_with_room(std::uint64_t step, const std::function<void()>& queue_passes) {
  while (true) {
    const PassReport report = finish(queue_passes);
    const bool asks_others = task_.domains && task_.neighborhood_room > 0;
    const std::uint32_t most = (asks_others ? of_all_ranks(report) : report).control.most_neighbors;
    if (most == 0) return report;
    backend_.reset(state_);
    make_room(most, step);
  }
}

void StepDriver::make_room_for_firings(std::uint32_t count) {
  const std::vector<Firing> blank(std::size_t{count} + count / 2 + 1024);
  firings_ = {
      static_cast<Firing*>(backend_.particles().keep(firing_memory_, std::as_bytes(std::span(blank)))),
      blank.size()};
}

std::vector<Firing> StepDriver::take_firings(std::uint32_t own_count) {
  std::vector<Firing> own(own_count);
  backend_.download(own.data(), firings_.data(), own.size() * sizeof(Firing));
  return task_.domains ? task_.domains->share().joined(own) : own;
}

void StepDriver::make_room(std::uint32_t neighbors, std::uint64_t step) {
  if (neighbors > largest_room)
    throw SimulationError(fmt::format(
        "step {}: a particle has {} neighbours within the cutoff of a many-body force, and the limit is {}",
        step, neighbors, largest_room));
  task_.neighborhood_room = std::bit_ceil(neighbors);
  link();
}

PassReport StepDriver::of_all_ranks(const PassReport& own) const {
  return task_.domains->share().combine(own, [](PassReport all, const PassReport& other) {
    all.control.halt_at = std::min(all.control.halt_at, other.control.halt_at);
    all.control.culprit = std::min(all.control.culprit, other.control.culprit);
    all.control.crowded = std::min(all.control.crowded, other.control.crowded);
    all.control.unheld = std::min(all.control.unheld, other.control.unheld);
    all.control.most_neighbors = std::max(all.control.most_neighbors, other.control.most_neighbors);
    all.control.firings = std::max(all.control.firings, other.control.firings);
    all.control.lost_firings |= other.control.lost_firings;
    all.totals += other.totals;
    return all;
  });
}

}  // namespace forcelink
