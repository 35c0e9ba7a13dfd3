// Draws lit spheres and rods that hide each other, seen along z from infinitely far.
#pragma once

#include <vector>

#include "physics/portable.hpp"
#include "report/png.hpp"

namespace forcelink::report {

/// Lengths are in pixels of the bitmap: x to the right, y down and z towards the eye.
class Canvas {
 public:
  Canvas(int width, int height);

  /// A cylinder with round ends, which is a sphere if they coincide. It may lie outside the canvas.
  void draw(Triple<double> from, Triple<double> to, double radius, const Color& color);

  /// On white, and darker in hollows, which are judged at the scale of `grain`.
  [[nodiscard]] Bitmap develop(double grain) const;

 private:
  /// Of the samples, which are finer than the pixels.
  int width_, height_;
  std::vector<float> depths_;
  std::vector<Color> colors_;
};

}  // namespace forcelink::report
