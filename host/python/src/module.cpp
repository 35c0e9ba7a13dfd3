// forcelink._core: a Job, for the Python package to build on. Settings cross as the JSON of a config's keys.
#include <mutex>
#include <utility>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <forcelink/forcelink.hpp>

#include "../../cli/crash_report.hpp"
#include "arrays.hpp"

namespace forcelink::python {
namespace {

using Path = std::filesystem::path;

/// A message may quote a path or a file's bytes, which need not be UTF-8, or name a flag of the program's.
nb::object to_text(std::string_view bytes) {
  const nb::object text = nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
  return text.attr("replace")("--resume", "resume()").attr("replace")("--overwrite", "overwrite=True");
}

void raise_as(const char* name, const Error& error) {
  const nb::object type = nb::module_::import_("forcelink._errors").attr(name);
  PyErr_SetObject(type.ptr(), to_text(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const SimulationError& error) {
    raise_as("SimulationError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

void log(std::string_view message) {
  const nb::gil_scoped_acquire gil;
  constexpr std::string_view mark = "warning: ";
  const bool warns = message.starts_with(mark);
  const nb::object logger = nb::module_::import_("logging").attr("getLogger")("forcelink");
  try {
    logger.attr(warns ? "warning" : "info")(to_text(message.substr(warns ? mark.size() : 0)));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_KeyboardInterrupt)) throw;
    PyErr_SetInterrupt();  // for when the core can stop in good order
  }
}

auto without_gil(const auto& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Python's other threads run while a Job works, and must be kept out of it.
class SharedJob {
 public:
  explicit SharedJob(const auto& make) : job_(without_gil(make)) {}

  auto use(const auto& work) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) throw InputError("another thread is using this simulation");
    // A kept exception would keep its traceback, and through that the simulation, alive.
    const std::unique_ptr<Failure, void (*)(Failure*)> forget(&failure_, [](Failure* kept) { *kept = {}; });
    try {
      return without_gil([&] { return std::invoke(work, job_); });
    } catch (const SimulationError& error) {
      if (failure_.raised && failure_.message == error.what()) std::rethrow_exception(failure_.raised);
      throw;
    }
  }

  auto read(const auto& member) {
    return use([&](Job& job) { return std::invoke(member, job.simulation()); });
  }

  /// An exception from Python, as for Ctrl-C, stops the run in good order and is raised after that.
  Observables run(std::optional<std::uint64_t> steps, std::uint64_t every, const nb::object& function,
                  const nb::object& on_progress) {
    std::exception_ptr raised;
    interruption_ = &raised;
    const std::unique_ptr<SharedJob, void (*)(SharedJob*)> guard(
        this, [](SharedJob* job) { job->interruption_ = nullptr; });
    const auto in_python = [&](const auto& work) {
      const nb::gil_scoped_acquire gil;
      try {
        if (!raised) work();
      } catch (const nb::python_error&) {
        raised = std::current_exception();
        job_.request_stop();
      }
    };
    const auto report = [&](const Progress& now) {
      in_python([&] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (!on_progress.is_none()) on_progress(now.step, now.total_steps);
      });
    };
    Callback callback{every};
    if (!function.is_none()) callback.function = [&] { in_python(function); };
    const Observables last = use([&](Job& job) {
      if (steps) *steps += job.simulation().step();
      return job.run(steps, report, callback);
    });
    if (raised) std::rethrow_exception(raised);
    return last;
  }

  void request_stop() { job_.request_stop(); }

  std::size_t add_external_force(nb::object function, bool conserves_momentum, std::optional<double> cutoff) {
    const std::shared_ptr<nb::object> kept(new nb::object(std::move(function)), [](nb::object* object) {
      const nb::gil_scoped_acquire gil;
      delete object;
    });
    const ExternalForce force = [this, kept](const ExternalFrame& frame) { return call(*kept, frame); };
    return use([&](Job& job) { return job.add_external_force(force, Momentum{conserves_momentum}, cutoff); });
  }

 private:
  /// The core sees an external force's exception as a failed step, and the caller gets the exception itself.
  struct Failure {
    std::string message;
    std::exception_ptr raised;
  };

  ExternalResult call(const nb::object& function, const ExternalFrame& frame) {
    const nb::gil_scoped_acquire gil;
    try {
      return to_result(function(to_fields(frame)));
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt) && interruption_ != nullptr && !*interruption_) {
        *interruption_ = std::current_exception();  // the step is completed, and then the run stops
        job_.request_stop();
        return call(function, frame);
      }
      const std::string message = "step " + std::to_string(frame.step) + ": an external force raised " +
                                  nb::repr(error.value()).c_str();
      if (failure_.message != message) failure_ = {message, std::current_exception()};
      throw SimulationError(message);
    }
  }

  Failure failure_;
  std::exception_ptr* interruption_ = nullptr;  ///< of the run that is under way
  std::recursive_mutex mutex_;
  Job job_;
};

nb::dict to_fields(const Observables& now) {
  nb::dict fields;
  fields["step"] = now.step;
  fields["time"] = now.time;
  fields["temperature"] = now.temperature;
  fields["kinetic_energy"] = now.kinetic_energy;
  fields["rotational_energy"] = now.rotational_energy;
  fields["potential_energy"] = now.potential_energy;
  fields["total_energy"] = now.total_energy();
  fields["pressure"] = now.pressure;
  fields["volume"] = now.volume;
  fields["virial"] = nb::tuple(nb::cast(now.virial));
  fields["pressure_tensor"] = nb::tuple(nb::cast(now.pressure_tensor));
  return fields;
}

nb::list to_rows(const CheckReport& report) {
  nb::list rows;
  for (const InteractionReport& interaction : report) {
    for (const Finding& finding : interaction.findings)
      rows.append(
          nb::make_tuple(interaction.description, finding.test, finding.verdict, to_text(finding.detail)));
  }
  return rows;
}

template <class Result, class... Arguments> auto job_method(Result (Job::*method)(Arguments...)) {
  return [method](SharedJob& shared, Arguments... arguments) {
    return shared.use([&](Job& job) { return (job.*method)(arguments...); });
  };
}

void bind_settings(nb::class_<SharedJob>& type) {
  type.def("add_interaction", job_method(&Job::add_interaction))
      .def("remove_interaction", job_method(&Job::remove_interaction))
      .def("set_force", job_method(&Job::set_force))
      .def("set_params", job_method(&Job::set_params))
      .def("add_external_force", &SharedJob::add_external_force, nb::arg(), nb::arg(), nb::arg().none())
      .def("remove_external_force", job_method(&Job::remove_external_force))
      .def("add_set", job_method(&Job::add_set))
      .def("add_quantity", job_method(&Job::add_quantity))
      .def("add_variable", job_method(&Job::add_variable))
      .def("set_bias", job_method(&Job::set_bias))
      .def("set_driving", job_method(&Job::set_driving))
      .def("wall_load",
           [](SharedJob& job, std::size_t interaction) {
             const WallLoad load = job_method(&Job::wall_load)(job, interaction);
             return to_array(std::vector{load.force, load.torque});
           })
      .def("counters",
           [](SharedJob& job) { return job.read([](Simulation& physics) { return physics.counters(); }); })
      .def("set_exclusions", job_method(&Job::set_exclusions))
      .def("set_constraints", job_method(&Job::set_constraints))
      .def("set_rigid", job_method(&Job::set_rigid))
      .def("set_integrator", job_method(&Job::set_integrator))
      .def("resume", job_method(&Job::resume))
      .def("allow_overwrite", job_method(&Job::allow_overwrite))
      .def("load_plugins", [](SharedJob& job, const Path& folder) {
        job.read([&](Simulation& physics) { physics.load_plugins(folder); });
      });
}

void bind_state(nb::class_<SharedJob>& type) {
  type.def("device", [](SharedJob& job) { return job.read(&Simulation::device); })
      .def("step", [](SharedJob& job) { return job.read(&Simulation::step); })
      .def("converged", [](SharedJob& job) { return job.read(&Simulation::converged); })
      .def("particle_count", [](SharedJob& job) { return job.read(&Simulation::particle_count); })
      .def("box", [](SharedJob& job) { return python::to_fields(job.read(&Simulation::box)); })
      .def("state", [](SharedJob& job) { return python::to_fields(job.read(&Simulation::state)); })
      .def("observe", [](SharedJob& job) { return to_fields(job.read(&Simulation::observe)); })
      .def("energies", [](SharedJob& job) { return to_array(job.use(&Job::energies)); })
      .def("forces", [](SharedJob& job) { return to_array(job.read(&Simulation::forces)); })
      .def("torques", [](SharedJob& job) { return to_array(job.read(&Simulation::torques)); })
      .def("check", [](SharedJob& job) { return to_rows(job.read(&Simulation::check)); })
      .def("members",
           [](SharedJob& job, const std::string& set) {
             return to_array(job.read([&](Simulation& physics) { return physics.members(set); }));
           })
      .def("state_on_device",
           [](SharedJob& job) {
             return to_arrays(job.read(&Simulation::state_on_device), job.read(&Simulation::particle_count));
           })
      .def("type_names", [](SharedJob& job) { return job.read(&Simulation::type_names); })
      .def("snapshot", [](SharedJob& job) {
        Snapshot taken = job.read(&Simulation::snapshot);
        return nb::make_tuple(python::to_fields(std::move(taken.system)), taken.step, taken.time,
                              nb::bytes(taken.exact.data(), taken.exact.size()));
      });
}

void bind_measurements(nb::class_<SharedJob>& type) {
  type.def("per_particle",
           [](SharedJob& job, const std::string& formula) {
             return to_array(job.read([&](Simulation& physics) { return physics.per_particle(formula); }));
           })
      .def("measure",
           [](SharedJob& job, std::string_view observable) {
             Measured found = job_method(&Job::measure)(job, observable);
             return nb::make_tuple(found.axes, to_array(std::move(found.values)),
                                   to_array(std::move(found.counts)));
           })
      .def("derivative",
           [](SharedJob& job, std::size_t interaction, const std::string& parameter) {
             Derivative found = job_method(&Job::derivative)(job, interaction, parameter);
             return nb::make_tuple(found.energy, to_array(std::move(found.forces)));
           })
      .def("pairs", [](SharedJob& job, std::size_t interaction) {
        Pairs found = job_method(&Job::pairs)(job, interaction);
        return nb::make_tuple(to_array(std::move(found.first)), to_array(std::move(found.second)),
                              to_array(std::move(found.separations)), to_array(std::move(found.forces)),
                              to_array(std::move(found.torques)), to_array(std::move(found.energies)),
                              to_array(std::move(found.histories)), found.history_size);
      });
}

template <class T> auto array_setter(void (Simulation::*method)(const std::vector<T>&)) {
  return [method](SharedJob& job, nb::handle array) {
    job.read([method, values = from_array<T>(array)](Simulation& physics) { (physics.*method)(values); });
  };
}

void bind_edits(nb::class_<SharedJob>& type) {
  type.def("set_positions", array_setter(&Simulation::set_positions))
      .def("set_images", array_setter(&Simulation::set_images))
      .def("set_velocities", array_setter(&Simulation::set_velocities))
      .def("set_masses", array_setter(&Simulation::set_masses))
      .def("set_charges", array_setter(&Simulation::set_charges))
      .def("remove_particles", array_setter(&Simulation::remove_particles))
      .def("set_types",
           [](SharedJob& job, nb::handle array, const std::vector<std::string>& names) {
             job.read([&, types = from_array<std::uint32_t>(array)](Simulation& physics) {
               physics.set_types(types, names);
             });
           })
      .def("set_attributes",
           [](SharedJob& job, const nb::dict& arrays) {
             job.read(
                 [values = to_attributes(arrays)](Simulation& physics) { physics.set_attributes(values); });
           })
      .def("set_box",
           [](SharedJob& job, const nb::dict& fields, bool scale) {
             job.read(
                 [scale, box = to_box(fields)](Simulation& physics) { physics.set_box(box, Scale{scale}); });
           })
      .def("add_particles",
           [](SharedJob& job, const nb::dict& fields) {
             return to_array(job.read(
                 [added = to_system(fields)](Simulation& physics) { return physics.add_particles(added); }));
           })
      .def("add_groups",
           [](SharedJob& job, Bonded kind, const GroupIds& groups, const std::string& name) {
             job.read([&](Simulation& physics) { physics.add_groups(kind, groups, name); });
           })
      .def("remove_groups",
           [](SharedJob& job, Bonded kind, const GroupIds& groups) {
             job.read([&](Simulation& physics) { physics.remove_groups(kind, groups); });
           })
      .def("restore", [](SharedJob& shared, const nb::dict& fields, std::uint64_t step, double time,
                         const nb::bytes& exact) {
        const Snapshot snapshot{to_system(fields), step, time, {exact.c_str(), exact.size()}};
        shared.use([&](Job& job) { job.restore(snapshot); });
      });
}

void bind_job(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(
          "__init__",
          [](Options* self, const std::string& device, Precision precision, std::optional<Dispatch> dispatch,
             int threads, const std::vector<Path>& plugins) {
            new (self) Options{device, precision, dispatch, threads, plugins, log};
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());

  nb::class_<SharedJob> type(module, "Job");
  type.def("__init__",
           [](SharedJob* self, const Options& options, const Path& file, const Overrides& overrides) {
             new (self) SharedJob([&] { return Job(file, options, overrides); });
           })
      .def("__init__",
           [](SharedJob* self, const Options& options, const std::string& json, const Path& folder) {
             new (self) SharedJob([&] { return Job(ConfigText{json, folder}, options); });
           })
      .def("__init__",
           [](SharedJob* self, const Options& options, const std::string& json, const Path& folder,
              const nb::dict& fields) {
             System system = to_system(fields);
             new (self) SharedJob([&] { return Job(std::move(system), {json, folder}, options); });
           })
      .def(
          "run",
          [](SharedJob& job, std::optional<std::uint64_t> steps, std::uint64_t every,
             const nb::object& function, const nb::object& on_progress) {
            return to_fields(job.run(steps, every, function, on_progress));
          },
          nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def("output_files", [](SharedJob& job) { return job.use(&Job::output_files); })
      .def("request_stop", &SharedJob::request_stop);
  bind_settings(type);
  bind_state(type);
  bind_measurements(type);
  bind_edits(type);
}

/// The names are a config's and the command line's.
void bind_choices(nb::module_& module) {
  nb::enum_<Precision>(module, "Precision").value("mixed", Precision::mixed).value("double", Precision::full);
  nb::enum_<Dispatch>(module, "Dispatch").value("fused", Dispatch::fused).value("table", Dispatch::table);
  nb::enum_<Units>(module, "Units")
      .value("lj", Units::lj)
      .value("real", Units::real)
      .value("metal", Units::metal)
      .value("si", Units::si);
  nb::enum_<Bonded>(module, "Bonded")
      .value("bonds", Bonded::bonds)
      .value("angles", Bonded::angles)
      .value("dihedrals", Bonded::dihedrals)
      .value("impropers", Bonded::impropers);
  nb::enum_<Verdict>(module, "Verdict")
      .value("passed", Verdict::passed)
      .value("skipped", Verdict::skipped)
      .value("warning", Verdict::warning)
      .value("failed", Verdict::failed);
}

void bind_functions(nb::module_& module) {
  module.def("cmake_package_folder", cmake_package_folder);
  module.def(
      "read_system",
      [](const Path& file, Units units, std::optional<std::int64_t> frame, const std::string& atom_style,
         const std::string& velocity_unit, const std::vector<std::string>& ignore,
         const std::map<std::string, double>& masses) {
        const ReadOptions options{frame, atom_style, velocity_unit, ignore, masses, log};
        return python::to_fields(without_gil([&] { return read_system(file, units, options); }));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("write_system", [](const Path& file, const nb::dict& fields) {
    System system = to_system(fields);
    without_gil([&] {
      system = completed(std::move(system));
      write_system(file, system);
      for (const std::string& loss : format_losses(file, system)) log("warning: " + loss);
    });
  });
  module.def("picture_url", [](const nb::dict& fields) { return picture_url(completed(to_system(fields))); });
  module.def("completed",
             [](const nb::dict& fields) { return python::to_fields(completed(to_system(fields))); });
}

}  // namespace
}  // namespace forcelink::python

NB_MODULE(_core, module) {
  using namespace forcelink::python;
  forcelink::cli::name_plugins_that_crash();
  nanobind::register_exception_translator(translate);
  module.attr("version") = FORCELINK_VERSION;
  bind_choices(module);
  bind_job(module);
  bind_functions(module);
}
