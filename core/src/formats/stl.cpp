// STL, as text or binary. Normals and colours are not read.
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>

#include <fmt/format.h>
#include <forcelink/error.hpp>
#include <forcelink/walls.hpp>

#include "text/input_file.hpp"
#include "text/letter_case.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::size_t stl_title_bytes = 80, stl_header_bytes = 84, stl_triangle_bytes = 50;

std::string too_many_triangles() {
  return fmt::format("it has more than the limit of {} triangles; make a coarser mesh",
                     TriangleMesh::max_triangles);
}

TriangleMesh read_binary_stl(std::ifstream& stream, const std::string& name, std::uint32_t count) {
  if (count > TriangleMesh::max_triangles) throw InputError(name + ": " + too_many_triangles());
  TriangleMesh mesh;
  for (std::array<char, stl_triangle_bytes> bytes{}; mesh.triangles.size() < count;) {
    if (!stream.read(bytes.data(), bytes.size())) throw InputError(name + ": it cannot be read to its end");
    std::array<float, 12> numbers{};  // the normal comes first
    std::memcpy(numbers.data(), bytes.data(), sizeof numbers);
    auto& corners = mesh.triangles.emplace_back();
    for (std::size_t k = 0; k < 9; ++k) {
      corners.at(k / 3).at(k % 3) = numbers.at(3 + k);
      if (!std::isfinite(numbers.at(3 + k)))
        throw InputError(
            fmt::format("{}: triangle {} has a corner that is not finite", name, mesh.triangles.size()));
    }
  }
  return mesh;
}

TriangleMesh read_text_stl(const std::filesystem::path& file) {
  LineReader reader(file);
  TriangleMesh mesh;
  std::vector<Vector> corners;
  bool is_in_solid = false;
  while (reader.next_row()) {
    const auto is = [&](std::string_view keyword) { return equal_in_any_case(reader.fields()[0], keyword); };
    const auto is_end_of = [&](std::string_view part) {
      return is("end") && equal_in_any_case(reader.words(1), part);
    };
    if (is("color") || is("\x1A")) continue;  // the second ended files under DOS
    if (!is_in_solid && !is("solid"))
      reader.fail(R"(expected "solid", with which an STL file in text starts)");
    if (is("vertex")) {
      reader.expect_fields(4, "vertex x y z");
      if (corners.size() == 3) reader.fail("a facet has more than 3 vertices");
      corners.push_back({reader.number(1, "x"), reader.number(2, "y"), reader.number(3, "z")});
    } else if (is("endloop") || is_end_of("loop")) {
      if (corners.size() != 3)
        reader.fail(fmt::format("a facet has {} vertices, and needs 3", corners.size()));
      if (mesh.triangles.size() == TriangleMesh::max_triangles) reader.fail_file(too_many_triangles());
      mesh.triangles.push_back({corners[0], corners[1], corners[2]});
      corners.clear();
    } else if (!corners.empty()) {
      reader.fail(R"(expected "vertex" or "endloop")");
    } else if (is("solid") || is("endsolid") || (is("end") && !is_end_of("facet"))) {
      is_in_solid = is("solid");
    } else if (!is("facet") && !is("outer") && !is("endfacet") && !is_end_of("facet")) {
      reader.fail(quote(reader.fields()[0]) + " is no keyword of STL");
    }
  }
  if (is_in_solid) reader.fail_file(R"(it ends before its "endsolid", so it has been cut short)");
  return mesh;
}

}  // namespace

TriangleMesh read_stl(const std::filesystem::path& file) {
  std::ifstream stream = open_input(file);
  std::array<char, stl_header_bytes> header{};
  const bool has_header = stream.read(header.data(), header.size()).good();
  std::uint32_t count = 0;
  std::memcpy(&count, &header[stl_title_bytes], sizeof count);
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(file, unknown),
                       wanted = stl_header_bytes + std::uintmax_t{count} * stl_triangle_bytes;
  // A binary file's title may start with "solid" too. But no 8-bit text has a count below 2^24, whose last
  // byte is 0.
  const bool is_utf16 = std::string_view(header.data(), header.size()).starts_with("\xFF\xFE");
  const bool is_binary = has_header && ((header.back() == 0 && !is_utf16) || size == wanted);
  // Some programs add a few bytes, but room for another triangle may mean a wrong count.
  if (is_binary && (size < wanted || size >= wanted + stl_triangle_bytes))
    throw InputError(fmt::format("{}: as binary STL with {} triangles it would have {} bytes, and it has {}",
                                 file.string(), count, wanted, size));
  TriangleMesh mesh = is_binary ? read_binary_stl(stream, file.string(), count) : read_text_stl(file);
  if (mesh.triangles.empty()) throw InputError(file.string() + ": it has no triangle");
  return mesh;
}

}  // namespace forcelink
