// The attributes that mean something to the engine.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <forcelink/system.hpp>

namespace forcelink {

inline constexpr const char* diameter_name = "diameter";
/// Forces may read this though particles lack it. It is then 1 / mass, or 0 for a frozen or massless
/// particle.
inline constexpr const char* inverse_mass_name = "inverse_mass";
inline constexpr std::array orientation_names = {"orientation_w", "orientation_x", "orientation_y",
                                                 "orientation_z"};
inline constexpr std::array spin_names = {"spin_x", "spin_y", "spin_z"};
inline constexpr std::array inertia_names = {"inertia_x", "inertia_y", "inertia_z"};
inline constexpr std::array velocity_names = {"velocity_x", "velocity_y", "velocity_z"};
/// A particle is held along an axis for which this is 0, as in ASE's files.
inline constexpr std::array move_mask_names = {"move_mask_x", "move_mask_y", "move_mask_z"};

/// Whether forces read this name from one of a System's other arrays, so that no attribute can have it.
bool is_built_in(std::string_view name);

/// Why no attribute can have this name, or null.
const char* problem_with_attribute_name(std::string_view name);

/// Checks a system's attributes, gives a spin the components that it lacks and normalises orientations.
/// Throws an InputError.
void complete_attributes(System& system);

/// For a message: the attribute "x", which the particles do not have, and what they do have.
std::string missing_attribute(const System& system, const std::string& name);

/// What a force reads under this name, of each particle: an attribute, the default of an orientation, a spin
/// or a moment of inertia, or the mass, its inverse, the charge, type, id or molecule. Empty if there is no
/// such thing.
std::vector<double> values_of(const System& system, const std::string& name);

}  // namespace forcelink
