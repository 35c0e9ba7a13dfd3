#include "formats/gsd_output.hpp"

#include <algorithm>
#include <cassert>

namespace forcelink::gsd {
namespace {

constexpr std::uint64_t first_index_capacity = 128;

std::string name_list(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list.append(name).push_back(0);
  list.resize((list.size() / name_bytes + 1) * name_bytes);
  return list;
}

/// The names in the bytes [first, last), or none if those bytes are not a name_list().
std::vector<std::string> read_name_list(std::istream& file, std::uint64_t first, std::uint64_t last) {
  std::string list(last - first, 0);
  std::vector<std::string> names;
  if (!read_at(file, first, std::span(list))) return {};
  for (std::size_t at = 0; at < list.size() && list[at] != 0; at += names.back().size() + 1)
    names.emplace_back(&list[at]);
  return list == name_list(names) ? names : std::vector<std::string>{};
}

}  // namespace

Output::Output(std::string_view schema, std::uint32_t schema_version, std::vector<std::string> names)
    : names_(std::move(names)) {
  const std::uint64_t list_bytes = name_list(names_).size();
  header_ = {.magic = magic,
             .index_location = sizeof(Header) + list_bytes,
             .index_capacity = first_index_capacity,
             .names_location = sizeof(Header),
             .names_capacity = list_bytes / name_bytes,
             .schema_version = schema_version,
             .layer_version = version(2, 0),
             .application = {"forcelink"}};
  std::ranges::copy(schema, header_.schema.begin());
  end_ = header_.index_location + header_.index_capacity * sizeof(Entry);
}

std::uint16_t Output::index_of(const std::string& name) const {
  const auto found = std::ranges::find(names_, name);
  assert(found != names_.end());
  return static_cast<std::uint16_t>(found - names_.begin());
}

void Output::move_index_to_end() {
  header_.index_location = end_;
  header_.index_capacity *= 2;
  end_ += header_.index_capacity * sizeof(Entry);
}

void Output::move_names_to_end() {
  header_.names_location = end_;
  header_.names_capacity = name_list(names_).size() / name_bytes;
  end_ += header_.names_capacity * name_bytes;
}

void Output::write_index_and_header(std::ostream& file) const {
  std::vector<Entry> block = index_;
  block.resize(header_.index_capacity);
  write_at(file, header_.index_location, std::span(block));
  write_at(file, 0, std::span(&header_, 1));
}

void Output::start(std::ostream& file) {
  const std::string list = name_list(names_);
  write_at(file, header_.names_location, std::span(list));
  write_index_and_header(file);
}

/// Takes the next frame's entries from `stored`. Returns false, and changes nothing, if `stored` lacks that
/// frame or the file lacks one of its chunks.
bool Output::take_next_frame(std::istream& file, const std::vector<Entry>& stored, std::uint64_t size) {
  const std::uint64_t frame = frame_count();
  const auto first = stored.begin() + std::ssize(index_);
  const auto last = std::find_if(
      first, stored.end(), [&](const Entry& entry) { return entry.location == 0 || entry.frame != frame; });
  if (first == last || first->location < end_ || first->location > size) return false;
  const bool has_new_names = first->location > end_;
  std::vector<std::string> names = has_new_names ? read_name_list(file, end_, first->location) : names_;
  std::uint64_t end = first->location;
  for (const Entry& entry : std::span(first, last)) {
    if (entry.name >= names.size() || entry.location != end ||
        !holds(size, end, entry.rows, entry.row_bytes()))
      return false;
    end += entry.rows * entry.row_bytes();
  }
  index_.insert(index_.end(), first, last);
  names_ = std::move(names);
  if (has_new_names) move_names_to_end();
  end_ = end;
  return true;
}

std::uint64_t Output::resume(std::istream& file, std::uint64_t size, std::uint64_t frames) {
  Header found;
  std::string list = name_list(names_);
  if (!read_at(file, 0, std::span(&found, 1)) || !read_at(file, header_.names_location, std::span(list)) ||
      found.magic != magic || list != name_list(names_))
    return 0;

  while (true) {
    std::vector<Entry> stored(header_.index_capacity);
    if (!read_at(file, header_.index_location, std::span(stored))) break;
    while (frame_count() < frames && take_next_frame(file, stored, size)) continue;
    if (frame_count() == frames || header_.index_location == found.index_location) break;
    move_index_to_end();
  }
  if (frame_count() < frames) return frame_count();

  for (const Entry& entry : index_) {
    if (entry.frame > 0) break;
    std::string bytes(entry.rows * entry.row_bytes(), 0);
    read_at(file, entry.location, std::span(bytes));
    first_frame_[names_[entry.name]] = {entry.columns, std::move(bytes)};
  }
  return frames;
}

FrameWriter::Bytes Output::last_frame() const {
  assert(!index_.empty());
  return {std::ranges::lower_bound(index_, index_.back().frame, {}, &Entry::frame)->location, end_};
}

bool Output::repeats_first_frame(const Chunk& chunk) const {
  const auto first = first_frame_.find(chunk.name);
  if (!chunk.is_static || first == first_frame_.end()) return false;
  const auto& [columns, bytes] = first->second;
  return columns == chunk.columns && bytes == chunk.bytes;
}

void Output::append(std::ostream& file, std::vector<Chunk> chunks) {
  std::erase_if(chunks,
                [&](const Chunk& chunk) { return chunk.bytes.empty() || repeats_first_frame(chunk); });
  while (index_.size() + chunks.size() > header_.index_capacity) {
    move_index_to_end();
    write_index_and_header(file);
  }
  const std::size_t known = names_.size();
  for (const Chunk& chunk : chunks) {
    if (std::ranges::count(names_, chunk.name) == 0) names_.push_back(chunk.name);
  }
  if (names_.size() > known) {
    move_names_to_end();
    const std::string list = name_list(names_);
    write_at(file, header_.names_location, std::span(list));
    write_at(file, 0, std::span(&header_, 1));
  }
  std::ranges::sort(chunks, {}, [&](const Chunk& chunk) { return index_of(chunk.name); });
  const std::uint64_t frame = frame_count();
  const std::size_t first_entry = index_.size();
  for (const Chunk& chunk : chunks) {
    Entry entry{.frame = frame,
                .location = end_,
                .columns = chunk.columns,
                .name = index_of(chunk.name),
                .type = chunk.type};
    entry.rows = chunk.bytes.size() / entry.row_bytes();
    index_.push_back(entry);
    write_at(file, end_, std::span(chunk.bytes));
    end_ += chunk.bytes.size();
    if (frame == 0 && chunk.is_static) first_frame_[chunk.name] = {chunk.columns, std::string(chunk.bytes)};
  }
  write_at(file, header_.index_location + first_entry * sizeof(Entry),
           std::span(index_).subspan(first_entry));
}

}  // namespace forcelink::gsd
