// Attributes as the chunks of a GSD file.
#pragma once

#include <string>
#include <vector>

#include "formats/attribute_columns.hpp"
#include "formats/gsd_input.hpp"

namespace forcelink::gsd {

inline constexpr const char* logged_prefix = "log/particles/";

/// The chunk prefix of an attribute that first appears after frame 0. The gsd package fails on a frame that
/// lacks a log chunk, unless frame 0 has that chunk.
inline constexpr const char* late_prefix = "forcelink/particles/";

/// The rest of `system` must have been read. Returns the names of the chunks that cannot be attributes.
std::vector<std::string> read_attributes(Input& input, System& system);

struct AttributeChunk {
  std::string name;  ///< with no prefix
  bool is_in_schema = false;
  std::size_t width = 1;
  std::vector<double> rows;
};

/// The chunks that hold `attributes`, which are written in place of the system's own.
std::vector<AttributeChunk> attribute_chunks(const System& system, const Attributes& attributes);

}  // namespace forcelink::gsd
