// GSD files in the schema of HOOMD-blue.
#pragma once

#include <array>
#include <memory>

#include <forcelink/system.hpp>

#include "formats/frame_writer.hpp"
#include "formats/read_request.hpp"

namespace forcelink {

/// Every array of the result is filled.
ParticleFile read_gsd(const ReadRequest& request);

std::unique_ptr<FrameWriter> make_gsd_writer();

/// How the names of the chunks start, by the kinds of for_each_group_kind().
inline constexpr std::array gsd_kinds = {"particles", "bonds", "angles", "dihedrals", "impropers"};

/// The doubles that constraints/value has as floats.
inline constexpr const char* gsd_exact_lengths = "forcelink/constraints/value";

}  // namespace forcelink
