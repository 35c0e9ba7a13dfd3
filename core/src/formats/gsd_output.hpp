#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/frame_writer.hpp"
#include "formats/gsd_layout.hpp"

namespace forcelink::gsd {

struct Chunk {
  std::string name;
  Type type{};
  std::uint32_t columns = 1;
  std::string_view bytes;
  /// A static chunk is left out where it equals the first frame's, and readers then take the first frame's.
  bool is_static = false;
};

/// Lays frames out in a file of version 2.0. Its calls are as for a FrameWriter.
///
/// The header, the names and the first index are followed by the chunks, with no gaps. When a frame does not
/// fit in the index, one of twice the size goes before its chunks and the old one stays. When it has a new
/// name, a longer list of names comes next. Every earlier state of the file can thus be found from its top.
class Output {
 public:
  /// `names` are the chunk names of the file's first name list.
  Output(std::string_view schema, std::uint32_t schema_version, std::vector<std::string> names);

  void start(std::ostream& file);
  std::uint64_t resume(std::istream& file, std::uint64_t size, std::uint64_t frames);
  void forget_later_frames(std::ostream& file) const { write_index_and_header(file); }
  [[nodiscard]] FrameWriter::Bytes last_frame() const;
  void append(std::ostream& file, std::vector<Chunk> chunks);

  [[nodiscard]] std::uint64_t frame_count() const { return index_.empty() ? 0 : index_.back().frame + 1; }
  /// Whether the first frame has a static chunk of this name.
  [[nodiscard]] bool first_frame_has(const std::string& name) const { return first_frame_.contains(name); }

 private:
  [[nodiscard]] std::uint16_t index_of(const std::string& name) const;
  void move_names_to_end();
  void move_index_to_end();
  void write_index_and_header(std::ostream& file) const;
  bool take_next_frame(std::istream& file, const std::vector<Entry>& stored, std::uint64_t size);
  [[nodiscard]] bool repeats_first_frame(const Chunk& chunk) const;

  std::vector<std::string> names_;
  Header header_;
  std::vector<Entry> index_;
  std::uint64_t end_ = 0;
  std::map<std::string, std::pair<std::uint32_t, std::string>> first_frame_;  ///< columns and bytes by name
};

}  // namespace forcelink::gsd
