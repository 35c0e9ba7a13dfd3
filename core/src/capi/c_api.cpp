// Turns C's arguments into the C++ API's, and its exceptions into a status.
#pragma GCC visibility push(default)
#include <forcelink/c_callbacks.h>
#pragma GCC visibility pop

#include <new>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>
#include <forcelink/job.hpp>

#include "builder/files.hpp"
#include "capi/named_values.hpp"
#include "os/os.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

/// What a handle points to.
struct Instance {
  template <class Config>
  Instance(const Config& config, Options options) : job(config, recording(std::move(options))) {}

  Options recording(Options options) {
    options.on_message = [this](const std::string& message) { messages += message + '\n'; };
    return options;
  }

  std::string messages;  // before the job, whose constructor adds to it
  Job job;
};

thread_local const char* last_error = "";

int fail(int status, const char* message) noexcept {
  try {
    last_error = os::thread_text().assign(message).c_str();
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
  }
  return status;
}

int status_of(const auto& action) noexcept {
  try {
    action();
    return FORCELINK_OK;
  } catch (const InputError& error) {
    return fail(FORCELINK_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return fail(FORCELINK_FAILED, "out of memory");
  } catch (const std::exception& error) {
    return fail(FORCELINK_FAILED, error.what());
  } catch (...) {
    return fail(FORCELINK_FAILED, "an exception of unknown type was thrown");
  }
}

template <class T> T* not_null(T* pointer, const char* argument) {
  if (pointer == nullptr) throw ArgumentError(argument, "is null");
  return pointer;
}

std::uint64_t not_negative(std::int64_t value, const char* argument) {
  if (value < 0) throw ArgumentError(argument, fmt::format("{} is negative", value));
  return static_cast<std::uint64_t>(value);
}

Instance& instance(forcelink_handle handle) { return *static_cast<Instance*>(not_null(handle, "handle")); }
Simulation& simulation(forcelink_handle handle) { return instance(handle).job.simulation(); }

/// One of two words, or empty.
std::string_view choice(const char* text, const char* argument, std::string_view first,
                        std::string_view second) {
  const std::string_view word = not_null(text, argument);
  if (!word.empty() && word != first && word != second) {
    throw ArgumentError(argument, fmt::format("{} is not {} or {}", quote(word), first, second));
  }
  return word;
}

Options read_options(const char* device, const char* precision, const char* dispatch) {
  Options options{.device = not_null(device, "device")};
  if (choice(precision, "precision", "mixed", "double") == "double") options.precision = Precision::full;
  if (const std::string_view word = choice(dispatch, "dispatch", "fused", "table"); !word.empty()) {
    options.dispatch = word == "fused" ? Dispatch::fused : Dispatch::table;
  }
  return options;
}

ExternalResult call_on_host(forcelink_external_force* force, void* context, const ExternalFrame& frame) {
  const std::vector<Vector> positions = frame.to_host().positions;
  std::vector<Vector> forces(positions.size());
  std::array<double, 6> virial{};
  double energy = 0;
  const int status = force(context, static_cast<std::int64_t>(frame.step), frame.time, std::ssize(positions),
                           positions.data()->data(), box_numbers(frame.box).data(), &energy,
                           forces.data()->data(), virial.data());
  if (status != 0)
    throw SimulationError(fmt::format("step {}: an external force has returned {}", frame.step, status));
  return {energy, std::move(forces),
          virial == std::array<double, 6>{} ? std::nullopt : std::optional(virial)};
}

/// An interactive host may change its working directory while a handle lives.
fs::path anchored(std::string_view path) {
  return path.empty() ? fs::current_path() : fs::absolute(builder::utf8_path(path));
}

}  // namespace
}  // namespace forcelink

using namespace forcelink;

int64_t forcelink_api_version() { return FORCELINK_C_API_VERSION; }

const char* forcelink_last_error() { return last_error; }

int forcelink_create_from_file(const char* file, const char* device, const char* precision,
                               const char* dispatch, forcelink_handle* handle) {
  return status_of([&] {
    *not_null(handle, "handle") = nullptr;
    *handle = new Instance(anchored(not_null(file, "file")), read_options(device, precision, dispatch));
  });
}

int forcelink_create_from_text(const char* config, const char* folder, const char* device,
                               const char* precision, const char* dispatch, forcelink_handle* handle) {
  return status_of([&] {
    *not_null(handle, "handle") = nullptr;
    const ConfigText text{not_null(config, "config"), anchored(not_null(folder, "folder"))};
    *handle = new Instance(text, read_options(device, precision, dispatch));
  });
}

void forcelink_destroy(forcelink_handle handle) { delete static_cast<Instance*>(handle); }

int forcelink_add_interaction(forcelink_handle handle, const char* entry) {
  return status_of([&] { instance(handle).job.add_interaction(not_null(entry, "entry")); });
}

int forcelink_set_force(forcelink_handle handle, int64_t interaction, const char* entry) {
  return status_of([&] {
    instance(handle).job.set_force(not_negative(interaction, "interaction"), not_null(entry, "entry"));
  });
}

int forcelink_set_params(forcelink_handle handle, int64_t interaction, const char* params) {
  return status_of([&] {
    instance(handle).job.set_params(not_negative(interaction, "interaction"), not_null(params, "params"));
  });
}

int forcelink_simulate(forcelink_handle handle, int64_t steps) {
  return status_of([&] { simulation(handle).simulate(not_negative(steps, "steps")); });
}

int forcelink_run(forcelink_handle handle) {
  return status_of([&] { instance(handle).job.run(); });
}

int forcelink_resume(forcelink_handle handle) {
  return status_of([&] { instance(handle).job.resume(); });
}

int forcelink_allow_overwrite(forcelink_handle handle) {
  return status_of([&] { instance(handle).job.allow_overwrite(); });
}

int forcelink_particle_count(forcelink_handle handle, int64_t* count) {
  return status_of(
      [&] { *not_null(count, "count") = static_cast<int64_t>(simulation(handle).particle_count()); });
}

int forcelink_get_scalar(forcelink_handle handle, const char* name, double* value) {
  return status_of(
      [&] { *not_null(value, "value") = get_scalar(simulation(handle), not_null(name, "name")); });
}

int forcelink_get_array(forcelink_handle handle, const char* name, double* values, int64_t length) {
  return status_of([&] {
    get_array(simulation(handle), not_null(name, "name"),
              {not_null(values, "values"), not_negative(length, "length")});
  });
}

int forcelink_set_array(forcelink_handle handle, const char* name, const double* values, int64_t length) {
  return status_of([&] {
    set_array(simulation(handle), not_null(name, "name"),
              {not_null(values, "values"), not_negative(length, "length")});
  });
}

int forcelink_get_attribute(forcelink_handle handle, const char* name, double* values, int64_t length) {
  return status_of([&] {
    get_attribute(simulation(handle), not_null(name, "name"),
                  {not_null(values, "values"), not_negative(length, "length")});
  });
}

int forcelink_set_attribute(forcelink_handle handle, const char* name, const double* values, int64_t length) {
  return status_of([&] {
    set_attribute(simulation(handle), not_null(name, "name"),
                  {not_null(values, "values"), not_negative(length, "length")});
  });
}

int forcelink_add_particles(forcelink_handle handle, const char* type, const char* columns,
                            const double* values, int64_t count, int64_t* ids) {
  return status_of([&] {
    not_null(ids, "ids");
    const System added = particles_from_table(not_null(type, "type"), not_null(columns, "columns"),
                                              not_null(values, "values"), not_negative(count, "count"));
    std::ranges::copy(simulation(handle).add_particles(added), ids);
  });
}

int forcelink_remove_particles(forcelink_handle handle, const int64_t* ids, int64_t count) {
  return status_of([&] {
    simulation(handle).remove_particles({not_null(ids, "ids"), ids + not_negative(count, "count")});
  });
}

int forcelink_add_groups(forcelink_handle handle, const char* kind, const char* type, const int64_t* ids,
                         int64_t count) {
  return status_of([&] {
    const auto [bonded, groups] =
        groups_from_table(not_null(kind, "kind"), not_null(ids, "ids"), not_negative(count, "count"));
    simulation(handle).add_groups(bonded, groups, not_null(type, "type"));
  });
}

int forcelink_remove_groups(forcelink_handle handle, const char* kind, const int64_t* ids, int64_t count) {
  return status_of([&] {
    const auto [bonded, groups] =
        groups_from_table(not_null(kind, "kind"), not_null(ids, "ids"), not_negative(count, "count"));
    simulation(handle).remove_groups(bonded, groups);
  });
}

int forcelink_take_snapshot(forcelink_handle handle, forcelink_snapshot* snapshot) {
  return status_of([&] {
    *not_null(snapshot, "snapshot") = nullptr;
    *snapshot = new Snapshot(simulation(handle).snapshot());
  });
}

int forcelink_restore(forcelink_handle handle, forcelink_snapshot snapshot) {
  return status_of(
      [&] { instance(handle).job.restore(*static_cast<const Snapshot*>(not_null(snapshot, "snapshot"))); });
}

void forcelink_free_snapshot(forcelink_snapshot snapshot) { delete static_cast<Snapshot*>(snapshot); }

int forcelink_add_external_force(forcelink_handle handle, forcelink_external_force* force, void* context,
                                 int conserves_momentum, int64_t* number) {
  return status_of([&] {
    not_null(number, "number");
    const ExternalForce on_host = [function = not_null(force, "force"), context](const ExternalFrame& frame) {
      return call_on_host(function, context, frame);
    };
    *number = static_cast<int64_t>(
        instance(handle).job.add_external_force(on_host, Momentum{conserves_momentum != 0}));
  });
}

int forcelink_remove_external_force(forcelink_handle handle, int64_t number) {
  return status_of([&] { instance(handle).job.remove_external_force(not_negative(number, "number")); });
}

const char* forcelink_messages(forcelink_handle handle) {
  const char* text = nullptr;
  status_of([&] { text = instance(handle).messages.c_str(); });
  return text;
}
