// What the styles of LAMMPS mean: the names of their numbers, and the forces that these become. The table
// itself is beside those forces, in plugins/lammps_styles.json.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <forcelink/forces.hpp>

namespace forcelink {

/// All expressions are formulas in a style's arguments and columns, `dielectric`, and Coulomb's constant `C`.
struct LammpsStyle {
  /// As in lammps_kinds.
  enum Kind : std::size_t { pair, bond, angle, dihedral, improper };

  /// The names of the numbers on a line, one string for each length that the line may have. Names that a
  /// comma joins get the same number. A column hides an argument of its name.
  using Layouts = std::vector<std::string>;
  /// The name of each parameter, and its expression.
  using Expressions = std::vector<std::pair<const char*, const char*>>;

  enum class Role {
    plain,
    with_tail,   ///< "tail" can correct it
    of_charges,  ///< it is never shifted, and has the "coul" weights
    long_range,  ///< likewise, and it is summed over all images
    on_ends,     ///< it acts between the ends of the groups, unless its first parameter is 0 for all of them
  };

  /// One interaction.
  struct Piece {
    const char* label;  ///< names its energy
    ForceChoice force;
    Expressions params;
    Role role;
    const char* cutoff;  ///< of a pair style
    /// A piece on ends may take further parameters from the coefficients of a pair style.
    std::string_view pair_style;
    Expressions pair_params;
  };

  Kind kind;
  std::string_view name;
  Layouts arguments, columns;
  std::vector<Piece> pieces{};
  /// What must hold for each row, and what to say if it does not.
  Expressions conditions;

  /// The columns whose mean for unlike types is always geometric. The others follow the rule of "mix".
  std::string_view geometric;
  Mean mix;  ///< the default rule; none if the style does not mix

  const char* rest;  ///< the length or angle at which a constraint holds the group, or null
};

const std::vector<LammpsStyle>& lammps_styles();

}  // namespace forcelink
