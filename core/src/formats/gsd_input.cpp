#include "formats/gsd_input.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "formats/limits.hpp"
#include "text/input_file.hpp"
#include "text/names.hpp"

namespace forcelink::gsd {
namespace {

constexpr std::size_t max_chunk_names = std::numeric_limits<std::uint16_t>::max();  // the format's own
constexpr std::size_t max_chunk_name_bytes = 2 * max_name_bytes_in_file;

template <class T, class Stored> bool can_hold(Stored value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return false;
  } else {
    return std::in_range<T>(value);
  }
}

}  // namespace

Input::Input(const std::filesystem::path& file)
    : file_name_(file.string()),
      stream_(open_input(file)),
      size_(static_cast<std::uint64_t>(stream_.seekg(0, std::ios::end).tellg())) {
  if (size_ == 0) fail("the file is empty");
  if (size_ < sizeof(magic) || read<std::uint64_t>(0, 1)[0] != magic)
    fail("this is not a GSD file: it does not start with the format's magic number");
  require_inside(0, 1, sizeof(Header), "header");
  header_ = read<Header>(0, 1)[0];
  const std::uint32_t layer = header_.layer_version;
  if (layer < version(1, 0) || layer >= version(3, 0))
    fail(fmt::format("the GSD file layer has version {}.{}; 1.x and 2.x are supported", layer >> 16,
                     layer & 0xFFFF));
  names_ = read_names();
  chunks_ = read_index(0);
  if (chunks_.empty()) fail("the file has no frames");
}

void Input::move_to_frame(std::uint64_t frame) {
  if (frame == 0) return;
  const auto counts = [&] {
    std::map<std::string, std::int64_t> by_kind;
    for (const std::string kind : {"particles", "bonds", "angles", "dihedrals", "impropers", "constraints"})
      by_kind[kind] = has(kind + "/N") ? numbers<std::int64_t>(kind + "/N", 1)[0] : 0;
    return by_kind;
  };
  const std::map<std::string, std::int64_t> first_counts = counts();
  frame_ = frame;
  for (const auto& [name, entry] : read_index(frame)) chunks_[name] = entry;
  for (const auto& [kind, count] : counts()) {
    if (count == first_counts.at(kind)) continue;
    std::erase_if(chunks_, [&, prefix = kind + "/"](const auto& chunk) {
      const std::string& name = chunk.first;
      return is_inherited(name) && name.find(prefix) != std::string::npos && name != prefix + "types";
    });
  }
}

void Input::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", file_name_, cause)); }

void Input::require_inside(std::uint64_t location, std::uint64_t count, std::uint64_t bytes,
                           std::string_view what) const {
  if (holds(size_, location, count, bytes)) return;
  fail(fmt::format("the file is truncated or corrupt: it ends at byte {}, before the end of its {}", size_,
                   what));
}

template <class T> std::vector<T> Input::read(std::uint64_t location, std::uint64_t count) {
  std::vector<T> values(count);
  if (!read_at(stream_, location, std::span(values)))
    fail(fmt::format("cannot read the file at byte {}", location));
  return values;
}

std::vector<std::string> Input::read_names() {
  require_inside(header_.names_location, header_.names_capacity, name_bytes, "list of names");
  const std::uint64_t most_bytes = max_chunk_names * (max_chunk_name_bytes + 1);
  const std::vector<char> list =
      read<char>(header_.names_location, std::min(header_.names_capacity * name_bytes, most_bytes));
  const bool has_slots = header_.layer_version < version(2, 0);
  std::vector<std::string> names;
  for (std::string_view rest(list.data(), list.size());
       !rest.empty() && rest[0] != 0 && names.size() < max_chunk_names;) {
    const std::string_view room = has_slots ? rest.substr(0, name_bytes) : rest;
    const std::string_view name = room.substr(0, room.find('\0'));
    if (name.size() > max_chunk_name_bytes)
      fail(fmt::format("the name of a chunk is longer than the limit of {} bytes", max_chunk_name_bytes));
    names.emplace_back(name);
    rest.remove_prefix(std::min(has_slots ? name_bytes : name.size() + 1, room.size()));
  }
  return names;
}

/// Checks every entry, counts the frames, and returns the chunks of one.
std::map<std::string, Entry> Input::read_index(std::uint64_t wanted_frame) {
  std::map<std::string, Entry> chunks;
  require_inside(header_.index_location, header_.index_capacity, sizeof(Entry), "index");
  constexpr std::uint64_t block_entries = 4096;  // a long trajectory's index need not fit in memory
  std::vector<Entry> block;
  std::uint64_t frame = 0, frame_bytes = 0;
  for (std::uint64_t k = 0; k < header_.index_capacity; ++k) {
    if (k % block_entries == 0)
      block = read<Entry>(header_.index_location + k * sizeof(Entry),
                          std::min(block_entries, header_.index_capacity - k));
    const Entry& entry = block[k % block_entries];
    if (entry.location == 0) break;
    if (entry.name >= names_.size() || entry.element_bytes() == 0 || entry.flags != 0 || entry.frame < frame)
      fail("the file is corrupt: its index has an entry that makes no sense");
    frame = entry.frame;
    if (!holds(size_, entry.location, entry.rows, entry.row_bytes())) {
      require_inside(entry.location, entry.rows, entry.row_bytes(),
                     fmt::format("chunk {} in frame {}", quote(names_[entry.name]), frame));
    }
    if (frame != wanted_frame) continue;
    // Otherwise a small file could fill the memory by giving the same bytes many names.
    frame_bytes += entry.rows * entry.row_bytes();
    if (frame_bytes > size_) fail(fmt::format("the file is corrupt: the chunks of frame {} overlap", frame));
    chunks[names_[entry.name]] = entry;
  }
  frame_count_ = frame + 1;
  return chunks;
}

template <class T, class Stored> std::vector<T> Input::converted(const std::string& name) {
  const Entry& entry = chunks_.at(name);
  const std::vector<Stored> stored = read<Stored>(entry.location, entry.rows * entry.columns);
  const auto bad = std::ranges::find_if_not(stored, can_hold<T, Stored>);
  if (bad != stored.end()) {
    fail(fmt::format(
        "{}[{}] is {}, which is not {}", name, (bad - stored.begin()) / entry.columns, *bad,
        std::is_floating_point_v<T> ? "a finite number" : "an integer in the range of that chunk"));
  }
  return {stored.begin(), stored.end()};
}

template <class T>
std::vector<T> Input::numbers(const std::string& name, std::uint64_t rows, std::uint64_t columns) {
  if (!has(name)) fail(fmt::format("frame {} has no {}", frame_, name));
  const Entry& entry = chunks_.at(name);
  const bool is_vector = columns == 1 && entry.rows == 1 && entry.columns == rows;
  if (!is_vector && (entry.rows != rows || entry.columns != columns))
    fail(fmt::format("{} has {} x {} numbers, but {} x {} are expected", name, entry.rows, entry.columns,
                     rows, columns));
  switch (entry.type) {
    case Type::uint8:
      return converted<T, std::uint8_t>(name);
    case Type::uint16:
      return converted<T, std::uint16_t>(name);
    case Type::uint32:
      return converted<T, std::uint32_t>(name);
    case Type::uint64:
      return converted<T, std::uint64_t>(name);
    case Type::int8:
      return converted<T, std::int8_t>(name);
    case Type::int16:
      return converted<T, std::int16_t>(name);
    case Type::int32:
      return converted<T, std::int32_t>(name);
    case Type::int64:
      return converted<T, std::int64_t>(name);
    case Type::float32:
      return converted<T, float>(name);
    case Type::float64:
      return converted<T, double>(name);
    default:
      fail(fmt::format("{} holds text, not numbers", name));
  }
}

template std::vector<double> Input::numbers(const std::string&, std::uint64_t, std::uint64_t);
template std::vector<std::int32_t> Input::numbers(const std::string&, std::uint64_t, std::uint64_t);
template std::vector<std::uint32_t> Input::numbers(const std::string&, std::uint64_t, std::uint64_t);
template std::vector<std::int64_t> Input::numbers(const std::string&, std::uint64_t, std::uint64_t);

std::map<std::string, std::size_t> Input::tables(std::string_view prefix, std::uint64_t rows) const {
  std::map<std::string, std::size_t> widths;
  for (const auto& [name, entry] : chunks_) {
    if (name.starts_with(prefix) && entry.rows == rows) widths[name.substr(prefix.size())] = entry.columns;
  }
  return widths;
}

std::optional<std::vector<double>> Input::finite_numbers(const std::string& name) {
  const Entry& entry = chunks_.at(name);
  try {
    return numbers<double>(name, entry.rows, entry.columns);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<std::string> Input::type_names(const std::string& name) {
  if (!has(name)) return {};
  const Entry& entry = chunks_.at(name);
  if (entry.element_bytes() != 1) fail(fmt::format("{} holds numbers, not text", name));
  if (entry.rows > max_types_in_file)
    fail(fmt::format("{} {} are too many; the limit is {}", entry.rows, name, max_types_in_file));
  const std::vector<char> text = read<char>(entry.location, entry.rows * entry.columns);
  std::vector<std::string> rows;
  for (auto row = text.begin(); row != text.end(); row += entry.columns)
    rows.emplace_back(row, std::find(row, row + entry.columns, 0));
  return rows;
}

}  // namespace forcelink::gsd
