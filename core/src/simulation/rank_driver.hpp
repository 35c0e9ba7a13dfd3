// How the first rank has the others make the same calls of their LocalSimulations as it does.
#pragma once

#include <forcelink/error.hpp>
#include <forcelink/ranks.hpp>

#include "parallel/wire.hpp"
#include "simulation/local_simulation.hpp"

namespace forcelink {

/// A command names one of these by its place, or is one of the three that follow them.
template <auto... methods> class CommandList {
 public:
  static constexpr std::uint32_t create = sizeof...(methods), destroy = create + 1, end = create + 2;

  template <auto method> static constexpr std::uint32_t number_of() {
    constexpr std::array same = {std::is_same_v<Tag<method>, Tag<methods>>...};
    static_assert(std::ranges::count(same, true) == 1);
    return static_cast<std::uint32_t>(std::ranges::find(same, true) - same.begin());
  }

  static void obey(std::uint32_t command, LocalSimulation& local, Unpacker& arguments) {
    ((command == number_of<methods>() ? call(methods, local, arguments) : void()), ...);
  }

 private:
  template <auto> struct Tag {};

  template <class Result, class... Parameters>
  static void call(Result (LocalSimulation::*method)(Parameters...), LocalSimulation& local,
                   Unpacker& arguments) {
    std::apply([&](const auto&... values) { static_cast<void>((local.*method)(values...)); },
               wire::take<std::tuple<std::decay_t<Parameters>...>>(arguments));
  }
};

using Commands = CommandList<
    &LocalSimulation::load_plugins, &LocalSimulation::add_set, &LocalSimulation::members,
    &LocalSimulation::add_interaction, &LocalSimulation::add_one_way, &LocalSimulation::add_field,
    &LocalSimulation::add_bonded, &LocalSimulation::add_on_ends, &LocalSimulation::add_wall,
    &LocalSimulation::remove_interaction, &LocalSimulation::set_force, &LocalSimulation::set_exclusions,
    &LocalSimulation::set_integrator, &LocalSimulation::set_frozen, &LocalSimulation::set_unthermostatted,
    &LocalSimulation::ramp_box, &LocalSimulation::set_seed, &LocalSimulation::set_skin,
    &LocalSimulation::simulate, &LocalSimulation::observe, &LocalSimulation::energies,
    &LocalSimulation::forces, &LocalSimulation::torques, &LocalSimulation::state_later,
    &LocalSimulation::snapshot, &LocalSimulation::restore, &LocalSimulation::set_positions,
    &LocalSimulation::set_velocities, &LocalSimulation::set_attributes, &LocalSimulation::set_images,
    &LocalSimulation::set_noise_stream, &LocalSimulation::thermalize_spins,
    &LocalSimulation::conserves_momentum, &LocalSimulation::restore_contacts, &LocalSimulation::set_params,
    &LocalSimulation::set_masses, &LocalSimulation::set_charges, &LocalSimulation::set_types,
    &LocalSimulation::set_box, &LocalSimulation::add_particles, &LocalSimulation::remove_particles,
    &LocalSimulation::add_groups, &LocalSimulation::remove_groups, &LocalSimulation::view,
    &LocalSimulation::named_values, &LocalSimulation::plan_observable, &LocalSimulation::derivative,
    &LocalSimulation::pairs, &LocalSimulation::add_changing_set, &LocalSimulation::add_variable,
    &LocalSimulation::add_bias, &LocalSimulation::remove_bias, &LocalSimulation::variables,
    &LocalSimulation::set_bonded_weights, &LocalSimulation::set_constraints, &LocalSimulation::set_rigid,
    &LocalSimulation::degrees_of_freedom, &LocalSimulation::set_driving, &LocalSimulation::declare_types,
    &LocalSimulation::set_wall_movement, &LocalSimulation::wall_load>;

class RankDriver {
 public:
  explicit RankDriver(std::unique_ptr<Transport> transport)
      : transport_(std::move(transport)), ranks_(*transport_) {}

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

  std::uint32_t new_simulation() { return simulations_++; }

  /// Sends the command, does this rank's own `work`, and waits until the others have done theirs. So their
  /// failures come out of the call that caused them.
  void lead(std::uint32_t simulation, std::uint32_t command, const std::string& arguments,
            const std::function<void()>& work);

  void destroy(std::uint32_t simulation) noexcept;

  // These are as in Ranks.
  void agree_on(std::string_view task);
  void serve(const Options& options);
  void end(int status) noexcept;

 private:
  void follow(const Options& options);

  std::unique_ptr<Transport> transport_;
  Communicator ranks_;
  std::uint32_t simulations_ = 0;
  bool in_step_ = true, has_ended_ = false;
};

}  // namespace forcelink
