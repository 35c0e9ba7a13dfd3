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

  /// Draws a cylinder with round ends, or a sphere if the ends coincide. The shape may lie outside the
  /// canvas.
  void draw(Triple<double> from, Triple<double> to, double radius, const Color& color);

  /// The finished picture on a white background, with ambient occlusion at the length scale `grain`.
  [[nodiscard]] Bitmap develop(double grain) const;

 private:
  /// The size of the canvas in samples, which are finer than the pixels.
  int width_, height_;
  std::vector<float> depths_;
  std::vector<Color> colors_;
};

}  // namespace forcelink::report
