#include "cpu/mesh_sum.hpp"

#include <numeric>

namespace forcelink::cpu {
namespace {

constexpr std::uint32_t particles_per_task = 64;

std::size_t tasks_for(std::uint32_t count) { return (count + particles_per_task - 1) / particles_per_task; }

/// Calls work(i, task) for each particle.
void for_each_particle(const ThreadTeam& team, std::uint32_t count, const auto& work) {
  team.for_each(tasks_for(count), [&](std::size_t task, int /*thread*/) {
    const auto first = std::uint32_t(task * particles_per_task);
    for (std::uint32_t i = first; i < std::min(first + particles_per_task, count); ++i) work(i, task);
  });
}

}  // namespace

template <class Real>
MeshSum<Real>::MeshSum(const MeshPlan& plan, const ThreadTeam& team)
    : team_(team),
      tables_(plan.tables<Real>()),
      mesh_(plan.view(tables_.data())),
      fft_(plan.shape, team.threads),
      points_(plan.shape.points()),
      modes_(plan.shape.modes()),
      products_(modes_.size()) {}

template <class Real>
MeshTotals MeshSum<Real>::run(const Particles<Real>& particles, std::uint32_t count,
                              const Deformation& stretch, const MeshRequest& request) {
  with_order(mesh_.shape.order, [&]<int order>() { spread<order>(particles, count); });
  if (request.ranks.are_several()) points_ = request.ranks.sum(points_);
  fft_.forward(points_.data(), modes_.data());

  MeshTotals totals{};
  for (int part = request.virial_of_each ? 5 : -1; part >= -1; --part) {
    totals.virial = solve(stretch, part, request.virial && part < 0);
    with_order(mesh_.shape.order,
               [&]<int order>() { totals.force = gather<order>(particles, count, stretch, part); });
  }
  totals.force = request.ranks.sum(totals.force);
  return totals;
}

/// One thread fills a plane, from its particles in a fixed order.
template <class Real>
template <int order>
void MeshSum<Real>::spread(const Particles<Real>& particles, std::uint32_t count) {
  const Triple<std::uint32_t> size = mesh_.shape.size;
  stencils_.resize(count * sizeof(Stencil<Real, order>));
  auto* const stencils = reinterpret_cast<Stencil<Real, order>*>(stencils_.data());
  std::vector<std::uint32_t> first_planes(count);
  for_each_particle(team_, count, [&](std::uint32_t i, std::size_t /*task*/) {
    const Real weight = mesh_.weight(particles, i);
    Stencil<Real, order>& stencil = stencils[i] = mesh_.template stencil<order>(particles.frame.position(i));
    for (Real& value : stencil.x.values) value *= weight;
    first_planes[i] = weight != 0 ? stencil.z.first : size.z;
  });

  std::vector<std::uint32_t> starts(size.z + 3), by_plane(count);
  for (const std::uint32_t plane : first_planes) ++starts[plane + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t i = 0; i < count; ++i) by_plane[starts[first_planes[i] + 1]++] = i;

  team_.for_each(size.z, [&](std::size_t z, int /*thread*/) {
    Real* const plane = points_.data() + z * size.y * size.x;
    std::fill_n(plane, size.y * size.x, 0);
    for (int c = 0; c < order; ++c) {
      const std::size_t first = (z + size.z - c) % size.z;
      for (const std::uint32_t i :
           std::span(by_plane).subspan(starts[first], starts[first + 1] - starts[first])) {
        const Spline<Real, order> x = stencils[i].x;
        for (int b = 0; b < order; ++b) {
          Real* const row = plane + stencils[i].y.point(b, size.y) * size.x;
          const Real share = stencils[i].z.values[c] * stencils[i].y.values[b];
          if (x.first + order <= size.x) {  // as nearly all are, and a vector does them at once
            for (int a = 0; a < order; ++a) (row + x.first)[a] += share * x.values[a];
          } else {
            for (int a = 0; a < order; ++a) row[x.point(a, size.x)] += share * x.values[a];
          }
        }
      }
    }
  });
}

template <class Real>
SymmetricTensor MeshSum<Real>::solve(const Deformation& stretch, int part, bool with_virial) {
  const MeshShape& shape = mesh_.shape;
  const Matrix<Real> waves = mesh_.waves(stretch);
  const auto shrinking = Real(1 / stretch.volume());
  std::vector<SymmetricTensor> by_plane(shape.size.z);
  team_.for_each(shape.size.z, [&](std::size_t z, int /*thread*/) {
    SymmetricTensor virial{};
    std::size_t k = z * shape.size.y * shape.modes_along_x();
    for (Triple<std::uint32_t> at{0, 0, std::uint32_t(z)}; at.y < shape.size.y; ++at.y) {
      for (at.x = 0; at.x < shape.modes_along_x(); ++at.x, ++k) {
        const Mode<Real> mode = mesh_.mode(at, waves, shrinking);
        if (with_virial) mesh_.add_virial(virial, at, mode, std::norm(modes_[k]), shrinking);
        products_[k] = modes_[k] * mode.factor(part);
      }
    }
    by_plane[z] = virial;
  });
  fft_.backward(products_.data(), points_.data());

  SymmetricTensor virial{};
  for (const SymmetricTensor& of_plane : by_plane) virial.add(of_plane, 1);
  return virial;
}

template <class Real>
template <int order>
Triple<double> MeshSum<Real>::gather(const Particles<Real>& particles, std::uint32_t count,
                                     const Deformation& stretch, int part) const {
  std::vector<Triple<double>> by_task(tasks_for(count));
  for_each_particle(team_, count, [&](std::uint32_t i, std::size_t task) {
    const Real weight = mesh_.weight(particles, i);
    MeshSample<Real> sample{};
    if (weight != 0)
      sample =
          mesh_.template stencil<order>(particles.frame.position(i)).sample(points_.data(), mesh_.shape.size);
    by_task[task] += mesh_.store(particles, i, weight, sample, stretch, part);
  });
  return std::accumulate(by_task.begin(), by_task.end(), Triple<double>{});
}

template class MeshSum<float>;
template class MeshSum<double>;

}  // namespace forcelink::cpu
