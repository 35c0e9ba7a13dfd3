// What the loader makes of a plugin from a later SDK, and of one that describes itself wrongly.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <memory>

#include <forcelink/abi.h>

#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

/// A struct of the ABI, with room for a member that a later SDK adds.
template <class Struct> struct Extensible : Struct {
  std::uint64_t later = 0;

  void lengthen(std::uint64_t value) {
    this->size = sizeof *this;
    later = value;
  }
};

/// Has handmade.c describe itself with these structs, which a test can change. The force "subject" uses one
/// of each sort, and "handmade" stays as it is.
struct Substitute {
  Substitute() {
    const auto& own =
        *reinterpret_cast<forcelink_entry_function*>(dlsym(library.get(), FORCELINK_ENTRY_NAME))();
    for (forcelink_force* force : {&single, &full}) {
      *force = *own.forces[force == &full ? 1 : 0];
      force->name = "subject";
      force->parameters = parameters.data();
      force->routines = routines.data();
      force->image = &image;
      force->device_function = force->device_pointer = "unused";
    }
    forces = {own.forces[0], own.forces[1], &single, &full, nullptr};
    *hook = &plugin;
  }
  Substitute(const Substitute&) = delete;
  ~Substitute() { *hook = nullptr; }

  static std::filesystem::path copy_into(const TemporaryFolder& folder) {
    return folder.write("handmade.so", read_file(built_plugins() / "handmade.so"));
  }

  TemporaryFolder folder;
  std::filesystem::path file = copy_into(folder);
  std::unique_ptr<void, int (*)(void*)> library{dlopen(file.c_str(), RTLD_NOW), dlclose};
  const forcelink_plugin** hook =
      static_cast<const forcelink_plugin**>(dlsym(library.get(), "handmade_substitute"));

  Extensible<forcelink_slot> slot{{sizeof(forcelink_slot), FORCELINK_OF_I, "mass"}};
  std::array<const forcelink_slot*, 2> slots{&slot};
  Extensible<forcelink_routine> routine{{sizeof(forcelink_routine), FORCELINK_STAGE_FORCE, slots.data()}};
  std::array<const forcelink_routine*, 3> routines{&routine};
  Extensible<forcelink_parameter> parameter{{sizeof(forcelink_parameter), FORCELINK_NUMBER, "k"}};
  std::array<const forcelink_parameter*, 3> parameters{&parameter};
  Extensible<forcelink_image> image{{sizeof(forcelink_image), 13000, "code", 5}};
  Extensible<forcelink_force> single{}, full{};
  std::array<const forcelink_force*, 5> forces{};
  Extensible<forcelink_plugin> plugin{{FORCELINK_ABI_VERSION, sizeof(forcelink_plugin), forces.data()}};
};

struct Flaw {
  const char* cause;
  void (*make)(Substitute&);
};

/// `forces_left` is 1 if "handmade" must still load.
void expect_refused(const std::vector<Flaw>& flaws, int forces_left) {
  for (const auto& [cause, make] : flaws) {
    SCOPED_TRACE(cause);
    Substitute substitute;
    make(substitute);
    const PluginListing listing = list_plugins({substitute.folder.path()});
    ASSERT_EQ(listing.failures.size(), 1);
    EXPECT_EQ(listing.failures[0].file, substitute.file);
    EXPECT_THAT(listing.failures[0].cause, ::testing::HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(listing.forces, substitute.file, &ForceInfo::file), forces_left);
  }
}

TEST(PluginDescription, LongerStructsLoadIfTheirLaterMembersAreZero) {
  Substitute s;
  [](auto&... each) { (each.lengthen(0), ...); }(s.plugin, s.single, s.full, s.parameter, s.routine, s.slot,
                                                 s.image);
  Simulation physics(two_particles(1.5), {.device = "cpu", .plugin_folders = {s.folder.path()}});
  physics.add_interaction("all", "all", "subject", 2);
  EXPECT_NEAR(physics.forces()[1][0], 3, 1e-6);
}

TEST(PluginDescription, AForceThatUsesALaterFeatureIsRefusedAndTheRestLoad) {
  expect_refused({{"later member of forcelink_force", [](Substitute& s) { s.single.lengthen(1); }},
                  {"later member of forcelink_parameter", [](Substitute& s) { s.parameter.lengthen(1); }},
                  {"later member of forcelink_routine", [](Substitute& s) { s.routine.lengthen(1); }},
                  {"later member of forcelink_slot", [](Substitute& s) { s.slot.lengthen(1); }},
                  {"later member of forcelink_image", [](Substitute& s) { s.image.lengthen(1ULL << 63); }},
                  {"of kind 6", [](Substitute& s) { s.single.kind = s.full.kind = 6; }},
                  {"precision of 16 bits", [](Substitute& s) { s.single.precision = 16; }},
                  {"the flags 0x100,", [](Substitute& s) { s.single.flags = 0x101; }},
                  {"parameter of type 4", [](Substitute& s) { s.parameter.type = 4; }},
                  {"routine for stage 99", [](Substitute& s) { s.routine.stage = 99; }},
                  {"slot of role 99", [](Substitute& s) { s.slot.role = 99; }}},
                 1);
}

TEST(PluginDescription, AForceThatMakesNoSenseIsRefusedAndTheRestLoad) {
  expect_refused(
      {{"forcelink_parameter claims a size of 8", [](Substitute& s) { s.parameter.size = 8; }},
       {"forcelink_routine claims a size of 0", [](Substitute& s) { s.routine.size = 0; }},
       {"forcelink_slot claims a size of 4294967295", [](Substitute& s) { s.slot.size = ~0U; }},
       {"forcelink_image claims a size of 16", [](Substitute& s) { s.image.size = 16; }},
       {"struct has 0 bytes", [](Substitute& s) { s.full.law_size = 0; }},
       {"struct has 4294967295 bytes", [](Substitute& s) { s.full.law_size = ~0U; }},
       {"cannot be aligned to 0", [](Substitute& s) { s.full.law_alignment = 0; }},
       {"cannot be aligned to 3", [](Substitute& s) { s.full.law_size = s.full.law_alignment = 3; }},
       {"cannot be aligned to 8", [](Substitute& s) { s.full.law_alignment = 8; }},
       {"the limit is 16", [](Substitute& s) { s.full.law_size = s.full.law_alignment = 32; }},
       {"no function to prepare", [](Substitute& s) { s.single.prepare = nullptr; }},
       {"no CPU code", [](Substitute& s) { s.single.cpu = nullptr; }},
       {"parameter with no name", [](Substitute& s) { s.parameter.name = nullptr; }},
       {"parameter \"k\" twice", [](Substitute& s) { s.parameters[1] = &s.parameter; }},
       {"lists no routine", [](Substitute& s) { s.routines[0] = nullptr; }},
       {"two routines for stage 0", [](Substitute& s) { s.routines[1] = &s.routine; }},
       {"cannot be the name of an attribute", [](Substitute& s) { s.slot.name = nullptr; }},
       {"read or write different things", [](Substitute& s) { s.single.routines = nullptr; }},
       {"GPU code is empty", [](Substitute& s) { s.image.byte_count = 0; }},
       {"only ASCII letters", [](Substitute& s) { s.full.device_function = nullptr; }},
       {"that name twice", [](Substitute& s) { s.single.precision = 64; }},
       {"both precisions", [](Substitute& s) { s.forces[3] = nullptr; }}},
      1);
}

TEST(PluginDescription, AFaultInTheListOfForcesRefusesTheWholePlugin) {
  expect_refused({{"later member of forcelink_plugin", [](Substitute& s) { s.plugin.lengthen(1); }},
                  {"forcelink_plugin claims a size of 8", [](Substitute& s) { s.plugin.size = 8; }},
                  {"forcelink_force claims a size of 120", [](Substitute& s) { s.full.size = 120; }},
                  {"registers no force", [](Substitute& s) { s.plugin.forces = nullptr; }},
                  {"force with no name", [](Substitute& s) { s.full.name = nullptr; }},
                  {"force with no name", [](Substitute& s) { s.full.name = ""; }}},
                 0);
}

}  // namespace
}  // namespace forcelink::testing
