#include "builder/host_compiler.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include <fmt/format.h>
#include <forcelink/abi.h>

#include "builder/os.hpp"
#include "builder/run_program.hpp"

namespace forcelink::builder {
namespace fs = std::filesystem;
namespace {

// clang-format off
// forcelink_add_driver() repeats those that let a loop be vectorised.
const Command gnu_options = {
    "-std=c++20", "-fdiagnostics-color=never", "-Wuninitialized", "-Werror=return-type",
    "-fno-fast-math",  // -ffast-math in $CXX would hide NaNs
    "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=fast",
    // With these built-ins, g++ merges sin and cos into a sincos, which it does not vectorise.
    "-fno-builtin-sin", "-fno-builtin-sinf", "-fno-builtin-cos", "-fno-builtin-cosf"};

// A test that is the same for all pairs, as of a table's spacing or a whole exponent, must leave the loop.
const Command gcc_options = {"--param=max-unswitch-insns=1000"};

const Command elf_options = {"-fPIC", "-fvisibility=hidden"};

// The target forcelink::sdk repeats what its headers need of these two lists.
const Command mingw_options = {
    "-D_USE_MATH_DEFINES",
    "-Wa,-muse-unaligned-vector-move"};  // g++ does not align Windows' stack for AVX (its bug 54412)

const Command msvc_options = {
    "/nologo", "/std:c++20", "/EHsc", "/utf-8", "/bigobj", "/Zc:preprocessor", "/D_USE_MATH_DEFINES",
    "/MT",       // so that a plugin needs no DLL but the system's
    "/we4715",   // a missing return
    "/wd4068"};  // other compilers' pragmas

// With -Ofast or -ffast-math in $CXX, loading the library would flush denormals in the whole process.
const Command gnu_link_options = {"-shared", "-O3", "-fno-fast-math"};
const Command mingw_link_options = {"-static", "-s"};  // so that a plugin needs none of MinGW's DLLs
const Command elf_link_options = {"-Wl,--no-undefined"};
// clang-format on

// Any other exported symbol could be confused with another plugin's, or pin this one in memory.
constexpr const char* version_script = "{ global: " FORCELINK_ENTRY_NAME "; local: *; };\n";

bool is_msvc(const Command& compiler) {
  return std::ranges::any_of(compiler, [](const std::string& word) {
    std::string name = utf8_path(word).stem().string();
    std::ranges::transform(name, name.begin(),
                           [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    return name == "cl" && !word.starts_with('-');
  });
}

bool is_clang(const Command& compiler) {
  return std::ranges::any_of(compiler, [](const std::string& word) {
    return !word.starts_with('-') && utf8_path(word).filename().string().find("clang") != std::string::npos;
  });
}

}  // namespace

std::string run_compiler(const Command& command, const fs::path& log) {
  const bool succeeded = run_program(command, log);
  std::string messages = read_text(log);
  if (!succeeded) throw CompilerFailure(command[0], messages);
  return messages;
}

Command host_compiler_from_environment() {
  const Command chosen = split_command(path_in("CXX").string());
  return chosen.empty() ? Command{conventions().host_compiler} : chosen;
}

std::string version_message(const Command& compiler) {
  const ScratchFolder folder;
  return run_compiler(is_msvc(compiler) ? compiler : compiler + Command{"--version"}, folder / "log");
}

HostCompiler::HostCompiler(Command command, const std::string& suffix, bool optimise,
                           const ScratchFolder& folder)
    : command_(std::move(command)),
      kind_(suffix == ".dll" ? Kind::mingw : Kind::elf),
      optimise_(optimise),
      folder_(&folder) {
  if (is_msvc(command_)) kind_ = Kind::msvc;
}

std::string HostCompiler::identity(const Command& command, bool optimise) {
  return identity_of(command + gnu_options + gcc_options + elf_options + mingw_options + msvc_options +
                     gnu_link_options + mingw_link_options + elf_link_options +
                     Command{version_script, optimise ? "-O3" : "-O0", path_in("CL").string(),
                             path_in("_CL_").string()});  // cl takes options from these two
}

std::string HostCompiler::object(const std::string& stem) const {
  return (*folder_ / (stem + (kind_ == Kind::msvc ? ".obj" : ".o"))).string();
}

Command HostCompiler::command_for(const std::string& stem, const Command& definitions) const {
  const Command command = command_ +
                          Command{"-I" + folder_->path().string(), (*folder_ / (stem + ".cpp")).string()} +
                          definitions;
  if (kind_ == Kind::msvc) return command + Command{optimise_ ? "/O2" : "/Od"} + msvc_options;
  return command + Command{optimise_ ? "-O3" : "-O0"} + gnu_options +
         (is_clang(command_) ? Command() : gcc_options) + (kind_ == Kind::elf ? elf_options : mingw_options);
}

std::string HostCompiler::preprocess(const std::string& stem, const Command& definitions) const {
  const fs::path output = *folder_ / (stem + ".ii");
  run_compiler(
      command_for(stem, definitions) + (kind_ == Kind::msvc ? Command{"/P", "/Fi" + output.string()}
                                                            : Command{"-E", "-dD", "-o", output.string()}),
      *folder_ / (stem + ".log"));
  return read_text(output);
}

std::string HostCompiler::compile(const std::string& stem, const Command& definitions) const {
  const fs::path log = *folder_ / (stem + ".log");
  const Command command = command_for(stem, definitions);
  if (kind_ != Kind::msvc) return run_compiler(command + Command{"-c", "-o", object(stem)}, log);
  std::string messages = run_compiler(command + Command{"/c", "/Fo" + object(stem)}, log);
  if (messages.starts_with(stem)) messages.erase(0, messages.find('\n') + 1);  // cl always names its input
  return messages;
}

std::string HostCompiler::link(const std::vector<std::string>& stems, const fs::path& output) const {
  const fs::path log = *folder_ / "link.log";
  Command command = command_;
  for (const std::string& stem : stems) command.push_back(object(stem));
  if (kind_ == Kind::msvc) {
    run_compiler(command + Command{"/nologo", "/LD", "/Fe" + output.string()}, log);
    return {};  // it reports the import library that it makes
  }
  command = command + gnu_link_options + Command{"-o", output.string()};
  if (kind_ == Kind::mingw) return run_compiler(command + mingw_link_options, log);
  const fs::path exports = *folder_ / "exports";
  write_text(exports, version_script);
  return run_compiler(command + elf_link_options + Command{"-Wl,--version-script=" + exports.string()}, log);
}

}  // namespace forcelink::builder
