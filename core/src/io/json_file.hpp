#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace forcelink {

inline constexpr std::size_t max_json_bytes = 16 << 20;
inline constexpr std::size_t max_json_depth = 32;

/// Parses a JSON file that may have comments. A key given twice in one object is an InputError, as is a file
/// past the limits above.
nlohmann::json read_json(const std::filesystem::path& file);

/// Parses text by the same rules. Messages give `name` in place of a file's.
nlohmann::json parse_json(std::string_view text, const std::string& name);

}  // namespace forcelink
