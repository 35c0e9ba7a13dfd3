#include "observe/displacement.hpp"

#include "system/box.hpp"

namespace forcelink::observing {

Vector center_of_mass(Observer& observer) {
  const VectorValues at = observer.frame().fractions(/*unwrapped=*/true);
  const std::array values = {at[0], at[1], at[2], Values::constant(1)};
  const auto moments =
      reduce(observer.frame(), Reduction::sum, values, {}, observer.evaluate("", "mass")).values;
  return {moments[0][0] / moments[3][0], moments[1][0] / moments[3][0], moments[2][0] / moments[3][0]};
}

Values squared_displacements(Observer& observer, const VectorValues& origin, const Vector& drift) {
  ObservedFrame& frame = observer.frame();
  Lengths box = frame.lengths();
  box.is_periodic = {};
  box.edges = box.edges.after(frame.now().first_basis);
  const auto squares = frame.device().take<double>(frame.count());
  frame.device().run(frame.count(), SquaredDistance{box, frame.fractions(/*unwrapped=*/true).columns(),
                                                    origin.columns(), as_triple(drift), squares.get()});
  return {{squares.get()}, squares};
}

double mean_over(Observer& observer, const Values& values, const Values& is_member) {
  return reduce(observer.frame(), Reduction::mean, {&values, 1}, observer.only(is_member)).values[0][0];
}

}  // namespace forcelink::observing
