#include "report/png.hpp"

#include <string_view>

#include <boost/beast/zlib/deflate_stream.hpp>
#include <boost/crc.hpp>
#include <forcelink/error.hpp>

namespace forcelink::report {
namespace {

std::string big_endian(std::uint64_t word) {
  return {static_cast<char>(word >> 24), static_cast<char>(word >> 16), static_cast<char>(word >> 8),
          static_cast<char>(word)};
}

/// Each row under filter 4, which stores how far a byte is from the likeliest of three neighbours.
std::string filtered_rows(const Bitmap& bitmap) {
  std::string bytes;
  for (int y = 0; y < bitmap.height; ++y) {
    bytes += '\4';
    for (int x = 0; x < bitmap.width; ++x) {
      for (int k = 0; k < 3; ++k) {
        const auto at = [&](int i, int j) {
          return i < 0 || j < 0 ? 0 : bitmap.pixels[j * bitmap.width + i][k];
        };
        const int left = at(x - 1, y), above = at(x, y - 1), corner = at(x - 1, y - 1);
        const int estimate = left + above - corner;
        int nearest = left;
        for (const int other : {above, corner}) {
          if (std::abs(estimate - other) < std::abs(estimate - nearest)) nearest = other;
        }
        bytes += static_cast<char>(at(x, y) - nearest);
      }
    }
  }
  return bytes;
}

/// RFC 1950: a header, the deflated bytes and their Adler-32 sum.
std::string zlib_stream(const std::string& bytes) {
  namespace zlib = boost::beast::zlib;
  zlib::deflate_stream deflater;
  std::string deflated(deflater.upper_bound(bytes.size()), '\0');
  zlib::z_params buffers{.next_in = bytes.data(),
                         .avail_in = bytes.size(),
                         .next_out = deflated.data(),
                         .avail_out = deflated.size()};
  boost::beast::error_code status;
  deflater.write(buffers, zlib::Flush::finish, status);
  if (status != zlib::error::end_of_stream) throw Error("cannot compress the picture: " + status.message());
  deflated.resize(buffers.total_out);

  std::uint32_t low = 1, high = 0;
  for (const unsigned char byte : bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return "\x78\x9c" + deflated + big_endian(high << 16 | low);
}

std::string chunk(const char* type, const std::string& data) {
  const std::string body = type + data;
  boost::crc_32_type crc;
  crc.process_bytes(body.data(), body.size());
  return big_endian(data.size()) + body + big_endian(crc.checksum());
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t k = 0; k < group.size(); ++k)
      bits |= static_cast<unsigned char>(group[k]) << (16 - 8 * k);
    for (std::size_t k = 0; k < 4; ++k) text += k <= group.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string png_address(const Bitmap& bitmap) {
  const std::string eight_bit_rgb{8, 2, 0, 0, 0};
  return "data:image/png;base64," +
         base64("\x89PNG\r\n\x1a\n" +
                chunk("IHDR", big_endian(bitmap.width) + big_endian(bitmap.height) + eight_bit_rgb) +
                chunk("IDAT", zlib_stream(filtered_rows(bitmap))) + chunk("IEND", ""));
}

}  // namespace forcelink::report
