// The entries of a config that have a "lammps_style", and take their numbers from a LAMMPS data file.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/interaction_config.hpp"

namespace forcelink {

class CoeffsTable;
struct LammpsCoeffs;
struct LammpsStyle;

/// Reads the entries of one config, and each file once.
class LammpsEntries {
 public:
  /// Paths start from `folder`. An entry that names no file reads `system_file`.
  LammpsEntries(std::filesystem::path folder, std::optional<std::filesystem::path> system_file, Units units)
      : folder_(std::move(folder)), system_file_(std::move(system_file)), units_(units) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// One interaction for each force of the entry's style.
  std::vector<InteractionConfig> read_interactions(const JsonCursor& entry);

  /// The length or the angle at which the style has the entry's groups at rest.
  double read_rest_value(const JsonCursor& entry);

  /// Fails if a pair style leaves open what it does between bonded particles, or acts on the 1-4 pairs that a
  /// dihedral style has too. `exclusions` are the config's.
  void check_bonded_weights(const std::optional<Exclusions>& exclusions) const;

  /// A digest of each section that has been read, by its heading and any "coeffs" that names its file.
  [[nodiscard]] const std::map<std::string, std::string>& digests() const { return digests_; }

  /// The headings of those of the system's file.
  [[nodiscard]] const std::set<std::string>& system_sections() const { return system_sections_; }

 private:
  const LammpsCoeffs& file_of(const JsonCursor& entry);
  CoeffsTable table_of(const JsonCursor& entry, const LammpsStyle& style, bool reads_arguments);
  void require_agreement(const JsonCursor& entry, const LammpsStyle& pair_style);
  std::vector<InteractionConfig> read_pair(const JsonCursor& entry, const LammpsStyle& style);
  std::vector<InteractionConfig> read_bonded(const JsonCursor& entry, const LammpsStyle& style);

  std::filesystem::path folder_;
  std::optional<std::filesystem::path> system_file_;
  Units units_;
  std::map<std::filesystem::path, std::shared_ptr<const LammpsCoeffs>> files_;
  std::map<std::string, std::string> digests_;
  std::set<std::string> system_sections_;
  /// Of each force of a pair style whose file has bonds.
  std::vector<std::pair<Place, std::optional<BondedWeights>>> weights_;
  bool dihedrals_have_pairs_ = false;
  /// The rule of mixing and the dielectric of the first entry that read a pair style's coefficients.
  std::map<const LammpsStyle*, std::pair<Mean, double>> pair_settings_;
};

}  // namespace forcelink
