// Feeds libFuzzer's bytes to the parser that $FORCELINK_FUZZ names. Anything but a result or one of
// forcelink's own errors is a fault. tests/fuzz/run starts it, in a folder of its own.
#include <cstdlib>
#include <functional>
#include <map>

#include <boost/crc.hpp>
#include <forcelink/forcelink.hpp>

#include "formats/checkpoint.hpp"
#include "formula/formula.hpp"
#include "fuzz/mutate_json.hpp"
#include "model/wall_mesh.hpp"
#include "run/memory_estimate.hpp"
#include "support/files.hpp"
#include "text/number_file.hpp"
#include "text/packing.hpp"
#include "text/table_file.hpp"

namespace forcelink::testing {
namespace {

namespace fs = std::filesystem;

const TemporaryFolder& scratch() {
  static const TemporaryFolder folder;
  return folder;
}

/// The stored configs of all releases, with their inputs.
const fs::path& configs() {
  static const TemporaryFolder folder;
  static const fs::path path = [] {
    for (const char* const release : {FORCELINK_FROZEN "/v1/configs", FORCELINK_FROZEN "/v2/configs"})
      fs::copy(release, folder.path());
    return folder.path();
  }();
  return path;
}

/// The last byte picks among the ways to read the same input.
unsigned choice(std::string_view bytes, unsigned count) {
  return bytes.empty() ? 0 : static_cast<unsigned char>(bytes.back()) % count;
}

Options on_one_thread(std::string_view bytes) {
  return {
      .device = "cpu", .precision = bytes.size() % 2 == 0 ? Precision::mixed : Precision::full, .threads = 1};
}

void as_system(const char* name, std::string_view bytes) { read_system(scratch().write(name, bytes)); }

void as_table(std::string_view bytes) {
  const fs::path file = scratch().write(bytes.size() % 2 == 0 ? "in.table" : "in.csv", bytes);
  if (choice(bytes, 4) != 0) {
    static_cast<void>(TableFile(file).section(choice(bytes, 2) == 0 ? "" : "SOFT"));
    return;
  }
  NumberFile numbers(file);
  for (numbers.skip_line();;) {
    if (numbers.next() == 1) numbers.skip_line();
  }
}

void as_mesh(std::string_view bytes) {
  const WallMesh mesh(read_stl(scratch().write("in.stl", bytes)));
  if (std::hash<std::string_view>()(bytes) % 16 != 0) return;  // a grid is slow
  Touches touches;
  mesh.index(0.5)->grid.find(mesh.middle(), 0.25, touches);
}

/// The energy formula, and after any "#" the force formula.
void as_formula(std::string_view bytes) {
  const std::size_t cut = std::min(bytes.find('#'), bytes.size());
  const Formula text{.energy = std::string(bytes.substr(0, cut)),
                     .force = std::string(bytes.substr(std::min(cut + 1, bytes.size())))};
  const auto has = [&](const char* name) { return bytes.find(name) != std::string_view::npos; };
  const forcelink_kind kind = has("theta") ? FORCELINK_KIND_ANGLE
                              : has("phi") ? FORCELINK_KIND_DIHEDRAL
                                           : FORCELINK_KIND_PAIR;
  const std::vector<std::string> names(has("K") ? 1 : 0, "K");
  const formula::Compiled compiled(text, kind, names);
  const std::vector<double> constants = compiled.constants(std::vector<double>(names.size(), 1.5), 2.5, 0.01);
  double energy = 0, force = 0;
  bytecode::run<double, 1>(
      compiled.program(true).data(), [](int /*slot*/, int /*k*/) { return 1.1; },
      [&](int index, int /*k*/) { return constants.at(index); }, &energy, &force);
  std::ignore = compiled.device_source("law", 32);
  std::ignore = compiled.is_symmetric();
}

/// A config is set up and stepped only if that is quick, runs no compiler and reads nothing but the stored
/// files.
bool is_tame(const Config& config) {
  const auto says = [&](const char* text) { return config.json.find(text) != std::string::npos; };
  return !says("\"source") && !says("\"plugins\"") && !says("\"/") && !says("..") &&
         generated_count(config.system) <= 500;
}

void as_config(std::string_view bytes) {
  const ConfigText text{std::string(bytes), configs()};
  if (!is_tame(read_config(text, Overrides()))) return;
  Job job(text, on_one_thread(bytes));
  job.simulation().simulate(2);
  std::ignore = job.simulation().observe();
  std::ignore = job.simulation().state();
}

/// Mends the size and the checksum, or nearly every input would end at those.
std::string sealed(std::string bytes) {
  constexpr std::size_t size_at = 16, least = 28;
  if (bytes.size() < least) return bytes;
  bytes.replace(size_at, 8, pack(std::uint64_t{bytes.size()}));
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size() - 4);
  return bytes.replace(bytes.size() - 4, 4, pack(std::uint32_t{crc.checksum()}));
}

void as_checkpoint(std::string_view bytes) {
  const auto has = [&](const char* word) { return bytes.find(word) != std::string_view::npos; };
  const fs::path run = has("inserted_1")      ? "v2/runs/pouring"
                       : has("heat_1")        ? "v2/runs/network"
                       : has("walk.csv")      ? "v2/runs/molecules"
                       : has("hertz_mindlin") ? "v1/runs/grains"
                                              : "v1/runs/melt";
  const std::string name = run.filename().string();
  const std::string whole = sealed(std::string(bytes));
  read_checkpoint(scratch().write("in.ckpt", whole));  // most end here, which is quick
  const TemporaryFolder folder;
  fs::copy(FORCELINK_FROZEN / run, folder.path());
  for (const char* const input : {"bent.data", "soft.sw", "blade.stl"})
    fs::copy(configs() / input, folder.path());
  folder.write("state.ckpt", whole);
  const bool spares_report = name == "melt" && std::hash<std::string_view>()(bytes) % 64 != 0;  // it is slow
  Job job(ConfigText{read_file(configs() / (name + ".json")), folder.path()}, on_one_thread(bytes),
          spares_report ? Overrides{"output.report=null"} : Overrides());
  job.resume();
  job.run(job.simulation().step() + 2);
}

const std::map<std::string, std::function<void(std::string_view)>> parsers = {
    {"config", as_config},
    {"formula", as_formula},
    {"lammps", std::bind_front(as_system, "in.data")},
    {"xyz", std::bind_front(as_system, "in.xyz")},
    {"dump", std::bind_front(as_system, "in.dump")},
    {"gsd", std::bind_front(as_system, "in.gsd")},
    {"table", as_table},
    {"stl", as_mesh},
    {"checkpoint", as_checkpoint}};

std::string chosen() {
  const char* const name = std::getenv("FORCELINK_FUZZ");
  return name != nullptr ? name : "";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& parse = parsers.at(chosen());
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const Error& error) {
    if (*error.what() == '\0') throw;
  }
  return 0;
}

/// Few changes of bytes leave a config valid JSON, or a checkpoint's lengths right.
extern "C" [[gnu::visibility("default")]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data,
                                                                              std::size_t size,
                                                                              std::size_t most,
                                                                              unsigned seed) {
  static const std::string parser = chosen();
  std::mt19937 random(seed);
  if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  if (parser == "config") {
    const std::string text = mutate_json({reinterpret_cast<const char*>(data), size}, random);
    if (!text.empty() && text.size() <= most) return std::ranges::copy(text, data).out - data;
  } else if ((parser == "checkpoint" || parser == "gsd") && size > 8) {
    LLVMFuzzerMutate(data + random() % (size - 8), 8, 8);
    return size;
  }
  return LLVMFuzzerMutate(data, size, most);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace forcelink::testing
