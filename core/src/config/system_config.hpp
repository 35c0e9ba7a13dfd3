// The config's "system" key.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/files.hpp>
#include <forcelink/start.hpp>

#include "config/attribute_config.hpp"
#include "config/json_cursor.hpp"
#include "config/place.hpp"

namespace forcelink {

/// An entry of "molecules": a file, or else one particle of a type.
struct MoleculeConfig {
  Place place;
  std::uint64_t count = 0;
  std::optional<std::filesystem::path> file;
  ReadOptions file_options;
  std::string type;
};

struct SystemConfig {
  Place place{"system"};
  std::optional<std::filesystem::path> file;
  ReadOptions file_options;
  std::variant<Lattice, Packing, Chains> recipe;  ///< if there is no file, and no molecules
  std::vector<MoleculeConfig> molecules;
  Space space;  ///< this and `min_distance` are for the molecules
  std::optional<double> min_distance;
  std::optional<int> dimensions;
  std::optional<std::vector<bool>> periodic;  ///< this and `copies` have an element for each dimension
  std::optional<std::vector<std::uint64_t>> copies;
  std::optional<double> temperature;
  std::vector<AttributeConfig> attributes;
};

/// Reads the keys of an entry that say which molecule it is.
MoleculeConfig read_molecule_kind(const JsonCursor& entry, const std::filesystem::path& folder);

/// Checks keys and types. Whether the values make a system is for build_system() to say.
SystemConfig read_system_config(const JsonCursor& system, const std::filesystem::path& folder);

/// Builds the system that the config describes. Errors name their place in the config. Notes and warnings go
/// to `tell`.
System build_system(
    const SystemConfig& config, Units units, std::uint64_t seed,
    const std::function<void(const std::string&)>& tell = [](const std::string&) {});

struct StartingState {
  System system;
  Bodies bodies;  ///< those that its files have
};

/// Like build_system(). If the config `has_rigid` sets, replication keeps molecules with no bonds whole too.
StartingState build_start(const SystemConfig& config, Units units, std::uint64_t seed, bool has_rigid,
                          const std::function<void(const std::string&)>& tell);

/// The config's lattice, if the system is a lattice with no further changes.
std::optional<Lattice> plain_lattice(const SystemConfig& config, std::uint64_t seed);

}  // namespace forcelink
