#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/gsd_layout.hpp"

namespace forcelink::gsd {

/// The chunks of one frame of a file, at first those of frame 0. Its errors are InputErrors that name the
/// file.
class Input {
 public:
  /// Checks the whole index against the size of the file, so a chunk's shape is safe to allocate by.
  explicit Input(const std::filesystem::path& file);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] std::uint64_t frame_count() const { return frame_count_; }

  /// Moves from frame 0 to this one. As the schema says, a chunk that it lacks is taken from frame 0, unless
  /// the chunk has a row for each particle or group and their number has changed.
  void move_to_frame(std::uint64_t frame);

  /// Whether the current frame is a later one that takes this chunk from frame 0.
  [[nodiscard]] bool is_inherited(const std::string& name) const {
    return has(name) && chunks_.at(name).frame != frame_;
  }

  [[nodiscard]] bool has(const std::string& name) const { return chunks_.contains(name); }

  /// Reads a chunk row by row, as finite doubles or as one of a System's integer types. Fails unless the
  /// chunk exists, has `rows` times `columns` numbers, and each is in the range of T.
  template <class T>
  std::vector<T> numbers(const std::string& name, std::uint64_t rows, std::uint64_t columns = 1);

  /// The width of each chunk that has this prefix and this many rows, by the rest of its name.
  [[nodiscard]] std::map<std::string, std::size_t> tables(std::string_view prefix, std::uint64_t rows) const;

  /// Reads an existing chunk of any shape. Returns nothing if the chunk holds anything but finite numbers.
  std::optional<std::vector<double>> finite_numbers(const std::string& name);

  /// The rows of a text chunk, or none if the chunk is absent.
  std::vector<std::string> type_names(const std::string& name);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void require_inside(std::uint64_t location, std::uint64_t count, std::uint64_t bytes,
                      std::string_view what) const;
  template <class T> std::vector<T> read(std::uint64_t location, std::uint64_t count);
  template <class T, class Stored> std::vector<T> converted(const std::string& name);
  std::vector<std::string> read_names();
  std::map<std::string, Entry> read_index(std::uint64_t wanted_frame);

  std::string file_name_;
  std::ifstream stream_;
  std::uint64_t size_;
  Header header_;
  std::vector<std::string> names_;
  std::uint64_t frame_ = 0, frame_count_ = 0;
  std::map<std::string, Entry> chunks_;
};

}  // namespace forcelink::gsd
