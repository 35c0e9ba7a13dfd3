#pragma once

#include <string>

#include <forcelink/simulation.hpp>

namespace forcelink::cli {

/// Where `seconds` went, in lines of text.
std::string profile_table(const Profile& profile, double seconds);

}  // namespace forcelink::cli
