#include "report/png.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <forcelink/error.hpp>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace forcelink::report {
namespace {

std::string png_file(const Bitmap& bitmap) {
  constexpr int channels = sizeof(Color);
  const auto append = [](void* file, void* bytes, int size) {
    static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), size);
  };
  std::string file;
  if (stbi_write_png_to_func(append, &file, bitmap.width, bitmap.height, channels, bitmap.pixels.data(),
                             channels * bitmap.width) == 0)
    throw Error("there is not enough memory to compress the picture");
  return file;
}

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text(Digits(bytes.data()), Digits(bytes.data() + bytes.size()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace

std::string png_data_url(const Bitmap& bitmap) { return "data:image/png;base64," + base64(png_file(bitmap)); }

}  // namespace forcelink::report
