// A simulation's state as doubles, by name. c_api.h lists the names.
#pragma once

#include <span>
#include <string>

#include <forcelink/simulation.hpp>

namespace forcelink {

double get_scalar(Simulation& simulation, const std::string& name);

/// These throw an InputError, and touch nothing, unless `values` has exactly the array's length.
void get_array(Simulation& simulation, const std::string& name, std::span<double> values);
void set_array(Simulation& simulation, const std::string& name, std::span<const double> values);
void get_attribute(Simulation& simulation, const std::string& name, std::span<double> values);
void set_attribute(Simulation& simulation, const std::string& name, std::span<const double> values);

std::vector<double> box_numbers(const Box& box);

/// For forcelink_add_particles() and forcelink_add_groups().
System particles_from_table(const std::string& type, const std::string& columns, const double* values,
                            std::size_t count);
std::pair<Bonded, GroupIds> groups_from_table(const std::string& kind, const std::int64_t* ids,
                                              std::size_t count);

}  // namespace forcelink
