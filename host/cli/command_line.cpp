#include "command_line.hpp"

#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <forcelink/error.hpp>

#include "commands.hpp"
#include "definitions.hpp"
#include "stop_on_signal.hpp"

namespace forcelink::cli {
namespace {

/// Where the parser leaves what it read, for whichever subcommand is given.
struct Arguments {
  std::filesystem::path file;
  std::filesystem::path output;
  std::vector<std::string> definitions;
  std::uint64_t interaction = 0;
  Overrides overrides;
  RunFlags run;
  EvalFlags eval;
  bool json = false;
  Options options;
  std::optional<Ranks>& ranks;
};

/// Takes 1e6, as a config does. CLI11's own conversion reads 010 as 8, and in some versions -1 as 2^64 - 1.
std::uint64_t parse_count(const std::string& flag, const std::string& text) {
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, count);
  if (result.ec != std::errc{} || result.ptr != end || count < 0 || count >= 0x1p53 ||
      count != std::floor(count)) {
    throw CLI::ValidationError(flag,
                               fmt::format("expected a whole number from 0 to 2^53 - 1, found {:?}", text));
  }
  return static_cast<std::uint64_t>(count);
}

/// With MinGW's g++ 12, a path reads plain characters in the C locale.
std::filesystem::path utf8_path(const std::string& text) { return std::u8string(text.begin(), text.end()); }

CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path,
                      const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&](const std::string& text) { path = utf8_path(text); }, help);
}

void add_plugins_flag(CLI::App& command, Options& options) {
  command
      .add_option_function<std::vector<std::string>>(
          "--plugins",
          [&](const std::vector<std::string>& folders) {
            for (const std::string& folder : folders) options.plugin_folders.push_back(utf8_path(folder));
          },
          "Also load the plugins in this folder; may be repeated")
      ->type_name("DIR")
      ->allow_extra_args(false);
}

CLI::Option* add_precision_flag(CLI::App& command, Options& options) {
  return command
      .add_option_function<std::string>(
          "--precision",
          [&](const std::string& name) {
            options.precision = name == "mixed" ? Precision::mixed : Precision::full;
          },
          "Default: mixed")
      ->type_name("mixed|double")
      ->check(CLI::IsMember({"mixed", "double"}).description(""));
}

void add_config_argument(CLI::App& command, Arguments& arguments) {
  add_path(command, "CONFIG", arguments.file, "The JSON config")->type_name("")->required();
}

void add_simulation_arguments(CLI::App& command, Arguments& arguments) {
  Options& options = arguments.options;
  add_config_argument(command, arguments);
  command
      .add_option("--set", arguments.overrides,
                  "Change a value of the config, as in integrator.dt=0.002; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  command.add_option("--device", options.device, "Default: a GPU if there is one")
      ->type_name("cpu|gpu|gpu:N");
  add_precision_flag(command, options);
  command
      .add_option_function<std::string>(
          "--dispatch",
          [&](const std::string& name) {
            options.dispatch = name == "fused" ? Dispatch::fused : Dispatch::table;
          },
          "How a GPU kernel reaches a force. Default: fused")
      ->type_name("fused|table")
      ->check(CLI::IsMember({"fused", "table"}).description(""));
  add_plugins_flag(command, options);
  command
      .add_option_function<std::string>(
          "--threads",
          [&](const std::string& text) {
            const std::uint64_t count = parse_count("--threads", text);
            // To the core, 0 is the default. It has the upper limit.
            if (count == 0 || !std::in_range<int>(count))
              throw CLI::ValidationError("--threads", text + " is not a number of threads");
            options.threads = static_cast<int>(count);
          },
          "CPU threads. Default: OMP_NUM_THREADS, or the job's cores")
      ->type_name("N");
}

/// Under mpirun, only the first rank goes on with the command. The others serve it, and then get false.
bool joins_as_first(Arguments& arguments) {
  Ranks& ranks = arguments.ranks.emplace();
  ranks.agree_on(fmt::format("{}{}{}", arguments.file.string(), arguments.overrides.empty() ? "" : " --set ",
                             fmt::join(arguments.overrides, " --set ")));
  arguments.options.ranks = &ranks;
  if (!ranks.is_first()) {
    outlast_a_signal();
    ranks.serve(arguments.options);
  }
  return ranks.is_first();
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      std::string_view example) {
  return *app.add_subcommand(name, purpose)
              ->footer(fmt::format("Example:\n  forcelink {} {}", name, example));
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "run", "Run a simulation and write its output",
                                  "melt.json --steps 10000 --device gpu");
  command
      .add_option_function<std::string>(
          "--steps", [&](const std::string& text) { arguments.run.steps = parse_count("--steps", text); },
          "Stop at this total: cut the run short, or lengthen its last stage")
      ->type_name("N");
  CLI::Option* const resume =
      command.add_flag("--resume", arguments.run.resume, "Go on from the config's checkpoint");
  command
      .add_flag("--overwrite", arguments.run.overwrite, "Replace an earlier run's checkpoint and other files")
      ->excludes(resume);
  command.add_flag("--profile", arguments.options.profile, "Say at the end where the time went");
  add_simulation_arguments(command, arguments);
  command.callback([&] {
    if (joins_as_first(arguments)) run(arguments.file, arguments.options, arguments.overrides, arguments.run);
  });
}

void add_eval(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, "eval", "Print the energy, virial and forces of the initial state as JSON",
                  "melt.json --precision double > forces.json");
  command.add_flag("--per-particle", arguments.eval.per_particle, "Add each particle's energy and virial");
  command
      .add_option_function<std::string>(
          "--pairs", [&](const std::string& text) { arguments.eval.pairs_of = parse_count("--pairs", text); },
          "Add the pairs or contacts of this interaction, counting from 0")
      ->type_name("N");
  add_simulation_arguments(command, arguments);
  command.callback([&] {
    if (joins_as_first(arguments))
      eval(arguments.file, arguments.options, arguments.overrides, arguments.eval);
  });
}

void add_build(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "build", "Compile a force into a plugin", "well.cu -o plugins");
  add_path(command, "FILE", arguments.file, "The plugin's source, FILE.cu")->type_name("")->required();
  add_path(command, "-o,--output", arguments.output,
           "The folder for FILE" FORCELINK_LIBRARY_SUFFIX "; it is made if need be")
      ->type_name("DIR")
      ->required();
  command.add_option("-D", arguments.definitions, "A constant: a number, true or false; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.callback(
      [&] { build(arguments.file, arguments.output, parse_definitions(arguments.definitions)); });
}

void add_list(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "list", "Show the forces found, and each library that failed to load",
                                  "--plugins plugins");
  command.add_flag("--json", arguments.json, "Print JSON");
  add_plugins_flag(command, arguments.options);
  CLI::Option* const device =
      command.add_option("--device", arguments.options.device, "Show this device's dispatch table instead")
          ->type_name("cpu|gpu|gpu:N");
  add_precision_flag(command, arguments.options)->needs(device);
  command.callback([&arguments, device] {
    if (device->count() > 0) {
      list_device(arguments.options, arguments.json);
    } else {
      list(arguments.options.plugin_folders, arguments.json);
    }
  });
}

void add_check(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "check", "Test each force of a config at its own parameters",
                                  "melt.json --plot forces.svg");
  add_path(command, "--plot", arguments.output, "Draw each energy and force")
      ->type_name("FILE.svg")
      ->check([](const std::string& file) {  // which also keeps `--plot melt.json` from replacing a config
        return file.ends_with(".svg") ? "" : "the plot is SVG, so its name must end in .svg";
      });
  add_simulation_arguments(command, arguments);
  command.callback([&] { check(arguments.file, arguments.options, arguments.overrides, arguments.output); });
}

void add_export_ptx(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "export-ptx",
                                  "Write a kernel that evaluates one pair force over an array of distances",
                                  "melt.json --interaction 1 -o kernel");
  add_config_argument(command, arguments);
  command
      .add_option_function<std::string>(
          "--interaction",
          [&](const std::string& text) { arguments.interaction = parse_count("--interaction", text); },
          "Its place in the config's interactions. Default: 0, the first")
      ->type_name("N");
  add_path(command, "-o,--output", arguments.output, "Writes STEM.ptx, and its prototype STEM.cu")
      ->type_name("STEM")
      ->required();
  add_precision_flag(command, arguments.options);
  add_plugins_flag(command, arguments.options);
  command.callback(
      [&] { export_ptx(arguments.file, arguments.options, arguments.interaction, arguments.output); });
}

void add_new(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, "new", "Start a plugin, with a config that runs it", "my_force");
  add_path(command, "NAME", arguments.file, "The folder to make; its name is also the force's")
      ->type_name("")
      ->required();
  command.callback([&] { new_plugin(arguments.file); });
}

void add_doctor(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(
      app, "doctor", "Say what this machine has, and what to install for the rest", "--plugins plugins");
  add_plugins_flag(command, arguments.options);
  command.callback([&] { doctor(arguments.options.plugin_folders); });
}

}  // namespace

void execute(int argc, const char* const* argv, std::optional<Ranks>& ranks) {
  Arguments arguments{.ranks = ranks};
  CLI::App app("Particle simulations with your own forces, on the GPU and the CPU", "forcelink");
  app.set_version_flag("--version", "forcelink " FORCELINK_VERSION);
  app.require_subcommand(0, 1);
  add_run(app, arguments);
  add_eval(app, arguments);
  add_build(app, arguments);
  add_list(app, arguments);
  add_check(app, arguments);
  add_new(app, arguments);
  add_export_ptx(app, arguments);
  add_doctor(app, arguments);
  app.footer("Example:\n  forcelink run melt.json\n\nEach subcommand has its own --help.");
  try {
    app.parse(argc, argv);
    // Checked here because CLI11's own check comes first and hides a misspelt subcommand's name.
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("A subcommand (run, eval, build, list, check, new, export-ptx or doctor)");
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}\nRun with --help for the usage.", error.what()));
  }
}

}  // namespace forcelink::cli
