// Escapes text for SVG and HTML.
#pragma once

#include <string>
#include <string_view>

namespace forcelink::plot {

/// Any bytes as the content of an element, but not of an attribute. What is not UTF-8, or cannot be shown,
/// becomes U+FFFD.
std::string escaped(std::string_view text, std::size_t most_characters = std::string::npos);

}  // namespace forcelink::plot
