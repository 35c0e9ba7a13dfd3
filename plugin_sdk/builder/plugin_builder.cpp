#include "builder/plugin_builder.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <future>
#include <system_error>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/abi.h>

#include "builder/isolate.hpp"
#include "builder/process.hpp"

namespace forcelink::builder {
namespace fs = std::filesystem;
namespace {

using Command = std::vector<std::string>;

constexpr std::pair<std::string_view, std::string_view> sdk_headers[] = {
#include "sdk_headers.inc"
};

// Division and square roots keep slow paths unless these are off, both here and when the engine links.
// They do not touch double precision.
const Command nvcc_flags = {
    "-std=c++20",        "-rdc=true",
    "-fatbin",           "-gencode=arch=compute_75,code=[lto_75,compute_75]",
    "-ftz=true",         "-prec-div=false",
    "-prec-sqrt=false",  "-Werror=cross-execution-space-call" /* or such a call is just dropped */,
    "-diag-suppress=177" /* unused: the host has its own uses */};

// Not -ffast-math, which would hide NaNs. Without its built-ins, g++ cannot merge sin and cos into a sincos,
// which it does not vectorise.
const Command host_flags = {"-std=c++20",
                            "-O3",
                            "-fPIC",
                            "-fvisibility=hidden",
                            "-fno-math-errno",
                            "-fno-trapping-math",
                            "-ffp-contract=fast",
                            "-fno-builtin-sin",
                            "-fno-builtin-sinf",
                            "-fno-builtin-cos",
                            "-fno-builtin-cosf",
                            "-Wuninitialized",
                            "-Werror=return-type",
                            "-c"};

Command operator+(Command a, const Command& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

void write_text(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  std::ofstream out(file, std::ios::binary);
  if (!(out << text).flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent) {
    std::string name = (parent / ".forcelink-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
    }
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Runs a compiler and returns its warnings.
std::string run_compiler(const Command& command, const fs::path& log) {
  const bool succeeded = run_program(command, log);
  std::string messages = read_text(log);
  if (!succeeded) throw std::runtime_error(fmt::format("{} failed:\n{}", command[0], messages));
  return messages;
}

int toolkit_version(const std::string& nvcc, const fs::path& folder) {
  const std::string text = run_compiler({nvcc, "--version"}, folder / "version.log");
  const std::size_t release = text.find("release ");
  if (release == std::string::npos)
    throw std::runtime_error(nvcc + " --version names no release: is it nvcc?");
  char* end = nullptr;
  const long major = std::strtol(&text[release + std::string_view("release ").size()], &end, 10);
  return static_cast<int>(1000 * major + 10 * std::strtol(end + 1, nullptr, 10));
}

/// Makes the object file `stem`.o for one precision, with its device code inside it. Returns the warnings.
std::string compile(const fs::path& stem, int precision, const std::string& identity,
                    const Compilers& compilers, int toolkit) {
  const fs::path folder = stem.parent_path();
  const auto named = [&](const char* extension) { return stem.string() + extension; };
  const Command common = {
      "-I" + (folder / "include").string(), fmt::format("-DFORCELINK_PRECISION={}", precision),
      fmt::format("-DFORCELINK_PREFIX=forcelink_v{}_f{}_{}", FORCELINK_ABI_VERSION, precision, identity)};
  std::string warnings;
  std::string text = "#include <forcelink/plugin.hpp>\n";
  if (compilers.nvcc.empty()) {
    text += "const forcelink_image* const forcelink::sdk::device_image = nullptr;\n";
  } else {
    warnings = run_compiler(Command{compilers.nvcc} + nvcc_flags + common +
                                Command{folder / isolated_main_file, "-o", named(".fatbin")},
                            named(".nvcc.log"));
    const std::string image = read_text(named(".fatbin"));
    text += fmt::format(
        "alignas(16) static const unsigned char forcelink_bytes[] = {{{}}};\n"
        "static const forcelink_image forcelink_device_code{{sizeof(forcelink_image), {}, forcelink_bytes, "
        "sizeof forcelink_bytes}};\n"
        "const forcelink_image* const forcelink::sdk::device_image = &forcelink_device_code;\n",
        fmt::join(std::vector<unsigned char>(image.begin(), image.end()), ","), toolkit);
  }
  write_text(named(".cpp"), text + fmt::format("#include \"{}\"\n", isolated_main_file));
  return warnings + run_compiler(Command{compilers.host} + host_flags + common +
                                     Command{named(".cpp"), "-o", named(".o")},
                                 named(".log"));
}

}  // namespace

Compilers Compilers::from_environment() {
  const auto variable = [](const char* name) -> std::string {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  Compilers compilers{variable("CXX"), variable("CUDACXX")};
  if (compilers.host.empty()) compilers.host = "c++";
  for (const char* nvcc : {"nvcc", "/usr/local/cuda/bin/nvcc"}) {
    if (compilers.nvcc.empty()) compilers.nvcc = find_program(nvcc).value_or("");
  }
  return compilers;
}

Outcome build(const fs::path& source, const fs::path& library, const Compilers& compilers) {
  if (fs::is_directory(source)) throw std::runtime_error("this is a folder, not a source file");
  const IsolatedSource isolated = isolate(source);

  // nvcc passes paths through a shell, so the compilers see none of the author's.
  const ScratchFolder scratch(fs::temp_directory_path());
  const fs::path& folder = scratch.path();
  for (const auto& [name, text] : sdk_headers) write_text(folder / "include" / name, text);
  for (const auto& [name, text] : isolated.files) write_text(folder / name, text);

  const int toolkit = compilers.nvcc.empty() ? 0 : toolkit_version(compilers.nvcc, folder);
  auto in_double =
      std::async(std::launch::async, compile, folder / "f64", 64, isolated.identity, compilers, toolkit);
  std::string warnings = compile(folder / "f32", 32, isolated.identity, compilers, toolkit);
  const std::string double_warnings = in_double.get();
  if (warnings.empty()) warnings = double_warnings;

  const fs::path destination = fs::absolute(library).parent_path();
  fs::create_directories(destination);
  const ScratchFolder staging(destination);
  // Any other exported symbol could be confused with another plugin's, or pin this one in memory.
  write_text(folder / "exports", "{ global: " FORCELINK_ENTRY_NAME "; local: *; };\n");
  warnings +=
      run_compiler({compilers.host, "-shared", folder / "f32.o", folder / "f64.o", "-Wl,--no-undefined",
                    "-Wl,--version-script=" + (folder / "exports").string(), "-o", staging.path() / "plugin"},
                   folder / "link.log");
  fs::rename(staging.path() / "plugin", library);
  return {warnings, isolated.originals};
}

}  // namespace forcelink::builder
