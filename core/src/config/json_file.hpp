#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace forcelink {

inline constexpr std::size_t max_json_bytes = 16 << 20;
inline constexpr std::size_t max_json_depth = 32;

/// The bytes of a file. A file over the size limit is an InputError.
std::string read_json_text(const std::filesystem::path& file);

/// Parses JSON that may have comments. A key given twice in one object is an InputError, as is text past the
/// limits above. Messages call the text `name`.
nlohmann::json parse_json(std::string_view text, const std::string& name);

}  // namespace forcelink
