#include "simulation/rank_driver.hpp"

#include <map>

#include <fmt/format.h>

#include "cpu/thread_count.hpp"
#include "parallel/launcher.hpp"
#include "plugins/locations.hpp"

namespace forcelink {

void RankDriver::lead(std::uint32_t simulation, std::uint32_t command, const std::string& arguments,
                      const std::function<void()>& work) {
  if (!in_step_) throw Error("the ranks cannot go on after that failure");
  in_step_ = false;
  ranks_.from_first(wire::encoded(simulation, command) + arguments);
  try {
    work();
  } catch (const SimulationError&) {
    in_step_ = true;  // every rank throws these at the same point
    throw;
  } catch (const SharedRefusal&) {
    in_step_ = true;
    throw;
  }
  ranks_.wait_for_all();
  in_step_ = true;
}

void RankDriver::destroy(std::uint32_t simulation) noexcept try {
  if (in_step_) lead(simulation, Commands::destroy, {}, [] {});
} catch (const std::exception&) {
  return;  // end() sees that they are out of step
}

void RankDriver::follow(const Options& options) {
  std::map<std::uint32_t, LocalSimulation> locals;
  for (std::uint32_t command = 0; command != Commands::end;) {
    const std::string message = ranks_.from_first({});
    Unpacker arguments(message);
    const auto simulation = wire::take<std::uint32_t>(arguments);
    command = wire::take<std::uint32_t>(arguments);
    try {
      if (command < Commands::create) Commands::obey(command, locals.at(simulation), arguments);
    } catch (const SimulationError&) {
      continue;
    } catch (const SharedRefusal&) {
      continue;
    }
    if (command == Commands::create)
      locals.try_emplace(simulation, wire::take<Origin>(arguments), System{}, options, ranks_);
    if (command == Commands::destroy) locals.erase(simulation);
    ranks_.wait_for_all();
  }
}

void RankDriver::serve(const Options& options) {
  try {
    follow(options);
  } catch (const InputError& error) {
    transport_->fail(true, error.what());
  } catch (const std::bad_alloc&) {
    transport_->fail(false, "out of memory");
  } catch (const std::exception& error) {
    transport_->fail(false, error.what());
  }
  has_ended_ = true;
  transport_->finish();
}

void RankDriver::agree_on(std::string_view task) {
  const std::vector<std::string> tasks = ranks_.to_first(std::string(task));
  for (std::size_t rank = 1; rank < tasks.size(); ++rank) {
    if (tasks[rank] == task) continue;
    throw InputError(
        fmt::format("rank 0 was given {:?} and rank {} {:?}. The ranks share one simulation; "
                    "set FORCELINK_MPI=0 if each is to run on its own",
                    task, rank, tasks[rank]));
  }
}

void RankDriver::end(int status) noexcept {
  if (std::exchange(has_ended_, true)) return;
  try {
    if (in_step_ && ranks_.is_first()) {
      lead(0, Commands::end, {}, [] {});
      return transport_->finish();
    }
  } catch (const std::exception&) {
    status = std::max(status, 1);
  }
  transport_->abort(std::max(status, 1));
}

Ranks::Ranks() {
  if (std::unique_ptr<Transport> transport = join_ranks(mpi_module())) {
    driver_ = std::make_unique<RankDriver>(std::move(transport));
    share_cores(driver_->ranks());
  }
}

Ranks::~Ranks() { end(1); }

int Ranks::count() const { return driver_ ? driver_->ranks().count() : 1; }

bool Ranks::is_first() const { return !driver_ || driver_->ranks().is_first(); }

void Ranks::agree_on(std::string_view task) {
  if (driver_) driver_->agree_on(task);
}

void Ranks::serve(const Options& options) {
  if (is_first()) throw InputError("the first rank leads, and only the others serve");
  driver_->serve(options);
}

void Ranks::end(int status) noexcept {
  if (driver_) driver_->end(status);
}

}  // namespace forcelink
