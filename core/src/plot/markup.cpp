#include "plot/markup.hpp"

#include <algorithm>

namespace forcelink::plot {
namespace {

/// The length of the UTF-8 character that `text` starts with, or 0 if it is not one that XML can show.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= 0x20 && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  unsigned code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  const bool reserved =
      (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return overlong || reserved ? 0 : length;
}

}  // namespace

std::string escaped(std::string_view text, std::size_t most_characters) {
  std::string result;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == most_characters) return result + "...";
    const std::size_t length = character_length(text);
    if (length == 0) {
      if (!text.starts_with("\r\n")) result += "&#xfffd;";
    } else if (text[0] == '&' || text[0] == '<' || text[0] == '>') {
      result += text[0] == '&' ? "&amp;" : text[0] == '<' ? "&lt;" : "&gt;";
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

}  // namespace forcelink::plot
