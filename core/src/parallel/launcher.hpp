#pragma once

#include <filesystem>
#include <memory>

#include "parallel/transport.hpp"

namespace forcelink {

/// Joins the other ranks, if mpirun or the like has started several. Otherwise null, and MPI is not
/// loaded. Throws an Error if it is needed and `module` cannot be loaded, and an InputError if there are
/// several ranks that MPI does not join.
std::unique_ptr<Transport> join_ranks(const std::filesystem::path& module);

/// Why the MPI module cannot be loaded, or an empty string if it can.
std::string why_no_mpi(const std::filesystem::path& module);

}  // namespace forcelink
