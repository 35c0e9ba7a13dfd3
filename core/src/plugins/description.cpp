#include "plugins/description.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <span>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "plugins/force.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::uint32_t max_struct_size = 4096;
constexpr std::uint32_t max_potential_size = 1 << 28;
constexpr std::uint32_t known_flags =
    FORCELINK_HAS_ENERGY | FORCELINK_USES_FLOAT | FORCELINK_NOT_RECIPROCAL | FORCELINK_HOLDS_SUMS_FIXED;

static_assert(sizeof(forcelink_plugin) == 16 && sizeof(forcelink_force) == 128 &&
                  sizeof(forcelink_parameter) == 32 && sizeof(forcelink_routine) == 24 &&
                  sizeof(forcelink_slot) == 16 && sizeof(forcelink_image) == 24,
              "Built plugins have these sizes, and check_size() must go on taking them. Read a new member "
              "only where `size` covers it, and take it as zero elsewhere.");

[[noreturn]] void refuse_unknown(const std::string& feature) {
  throw InputError(feature + ", which this version of forcelink does not have");
}

template <class Struct> void check_size(const Struct& given, const char* name) {
  if (given.size < sizeof given || given.size > max_struct_size) {
    throw InputError(fmt::format("its {} claims a size of {} bytes, which is not between {} and {}", name,
                                 given.size, sizeof given, max_struct_size));
  }
}

template <class Struct> void check_struct(const Struct& given, const char* name) {
  check_size(given, name);
  const std::span unknown(reinterpret_cast<const char*>(&given + 1), given.size - sizeof given);
  if (std::ranges::any_of(unknown, [](char byte) { return byte != 0; }))
    refuse_unknown(fmt::format("it uses a later member of {}", name));
}

bool is_blank(const char* text) { return text == nullptr || *text == '\0'; }

void check_potential(const forcelink_force& force) {
  if (force.law_size == 0 || force.law_size > max_potential_size) {
    throw InputError(fmt::format("its struct has {} bytes, which is not between 1 and {}", force.law_size,
                                 max_potential_size));
  }
  if (force.law_alignment > law_alignment) {
    throw InputError(fmt::format("its struct is aligned to {} bytes; the limit is {}", force.law_alignment,
                                 law_alignment));
  }
  if (!std::has_single_bit(force.law_alignment) || force.law_size % force.law_alignment != 0) {
    throw InputError(
        fmt::format("a struct of {} bytes cannot be aligned to {}", force.law_size, force.law_alignment));
  }
}

void check_parameters(const forcelink_force& force) {
  std::set<std::string_view> names;
  for (const forcelink_parameter* parameter : elements(force.parameters)) {
    check_struct(*parameter, "forcelink_parameter");
    parameter_type_name(parameter->type);
    if (is_blank(parameter->name)) throw InputError("it has a parameter with no name");
    if (!names.insert(parameter->name).second)
      throw InputError(fmt::format("it lists the parameter {} twice", quote(parameter->name)));
  }
}

void check_routines(const forcelink_force& force) {
  if (force.routines != nullptr && *force.routines == nullptr) throw InputError("it lists no routine");
  for (const forcelink_routine* routine : elements(force.routines)) {
    check_struct(*routine, "forcelink_routine");
    for (const auto* slots : {routine->inputs, routine->outputs}) {
      for (const forcelink_slot* slot : elements(slots)) check_struct(*slot, "forcelink_slot");
    }
  }
}

void check_gpu_code(const forcelink_force& force) {
  check_struct(*force.image, "forcelink_image");
  if (force.image->bytes == nullptr || force.image->byte_count == 0)
    throw InputError("its image of GPU code is empty");
  // These names are pasted into generated source.
  const auto is_symbol = [](const char* name) { return name != nullptr && is_identifier(name); };
  if (!is_symbol(force.device_function) || !is_symbol(force.device_pointer) ||
      (force.lifetime != nullptr && !is_symbol(force.device_lifetime))) {
    throw InputError("its name may hold only ASCII letters, digits and underscores");
  }
}

}  // namespace

void check_description(const forcelink_plugin& plugin) {
  if (plugin.abi_version != FORCELINK_ABI_VERSION) {
    throw InputError(
        fmt::format("it was built for plugin ABI version {}, and this forcelink has version {}: rebuild it",
                    plugin.abi_version, FORCELINK_ABI_VERSION));
  }
  check_struct(plugin, "forcelink_plugin");
  if (elements(plugin.forces).empty()) {
    throw InputError(
        "it registers no force: end its source with a line such as FORCELINK_PAIR_POTENTIAL(name, Struct, "
        "members...);");
  }
  for (const forcelink_force* force : elements(plugin.forces)) {
    check_size(*force, "forcelink_force");
    if (is_blank(force->name)) throw InputError("it registers a force with no name");
  }
}

void check_description(const forcelink_force& force) {
  check_struct(force, "forcelink_force");
  if (force.kind < FORCELINK_KIND_PAIR || force.kind > FORCELINK_KIND_DIHEDRAL)
    refuse_unknown(fmt::format("it is of kind {}", force.kind));
  if (force.precision != 32 && force.precision != 64)
    refuse_unknown(fmt::format("it has a precision of {} bits", force.precision));
  if ((force.flags & ~known_flags) != 0)
    refuse_unknown(fmt::format("it sets the flags {:#x}", force.flags & ~known_flags));
  if (force.prepare == nullptr) throw InputError("it has no function to prepare its parameters");
  if (elements(force.cpu).empty()) throw InputError("it has no CPU code");
  check_potential(force);
  check_parameters(force);
  check_routines(force);
  if (force.image != nullptr) check_gpu_code(force);
}

const char* parameter_type_name(uint32_t type) {
  constexpr std::array names = {"number", "array", "text", "file"};
  if (type >= names.size()) refuse_unknown(fmt::format("it has a parameter of type {}", type));
  return names.at(type);
}

}  // namespace forcelink
