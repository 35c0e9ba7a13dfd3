#include "domains/domains.hpp"

#include <cmath>

#include "plan/bisection.hpp"
#include "text/packing.hpp"

namespace forcelink {
namespace {

/// A domain may have this much more than its share, or than the last balancing could achieve.
constexpr double tolerance = 1.05;

/// Cuts that follow a sample of this many for each domain leave counts within about 1%.
constexpr double sample_size = 16384;

constexpr double growth_of_reach = 1.25;

std::span<const ReferencePosition> references_of(const AnyParticles& particles) {
  return std::visit([](const auto& arrays) { return std::span(arrays.references).first(arrays.size()); },
                    particles);
}

bool is_empty(const Region& region) {
  return std::min({region.length.x, region.length.y, region.length.z}) == 0;
}

bool overlap(const Region& a, const Region& b) {
  const auto along = [](std::uint32_t start_a, std::uint64_t length_a, std::uint32_t start_b,
                        std::uint64_t length_b) {
    return start_a - start_b < length_b || start_b - start_a < length_a;
  };
  return along(a.start.x, a.length.x, b.start.x, b.length.x) &&
         along(a.start.y, a.length.y, b.start.y, b.length.y) &&
         along(a.start.z, a.length.z, b.start.z, b.length.z);
}

/// With some room for the noise in a small count.
std::uint64_t tolerated_for(double count) {
  return static_cast<std::uint64_t>(tolerance * count + 2 * std::sqrt(count));
}

}  // namespace

Domains::Domains(const Slicing& share, const Geometry& geometry, Partition saved)
    : share_(share), geometry_(geometry), partition_(std::move(saved)), reach_(geometry.range) {
  if (std::ssize(partition_.regions) == share.count() && partition_.domains == geometry.domains) return;
  partition_.domains = geometry.domains;
  cut({});
  partition_.tolerated = tolerated_for(geometry.particles_per_domain());
}

void Domains::cut(std::span<ReferencePosition> sample) {
  partition_.regions = bisect(geometry_.box, geometry_.domains, sample);
  partition_.regions.resize(share_.count(), Region{.length = {}});
}

int Domains::owner_of(const ReferencePosition& at) const {
  const auto holds = [&](const Region& region) { return region.contains(at); };
  return static_cast<int>(std::ranges::find_if(partition_.regions, holds) - partition_.regions.begin());
}

/// By the reach, to either side of each edge that is cut. A negative `sign` shrinks it.
Region Domains::grown(const Region& region, int sign) const {
  Region result = region;
  const Vector width = widths(geometry_.cell);
  const auto grow = [&](std::uint32_t& start, std::uint64_t& length, double across) {
    if (length == Region::whole) return;
    const auto by = sign * static_cast<std::int64_t>(std::ceil(std::min(reach_ / across, 1.0) * 0x1p32));
    start -= static_cast<std::uint32_t>(by);
    length = std::clamp<std::int64_t>(static_cast<std::int64_t>(length) + 2 * by, 0, Region::whole);
  };
  grow(result.start.x, result.length.x, width[0]);
  grow(result.start.y, result.length.y, width[1]);
  grow(result.start.z, result.length.z, width[2]);
  return result;
}

Domains::Routes Domains::migration() const {
  Routes routes{.unwanted = own()};
  for (std::uint32_t rank = 0; rank < partition_.regions.size(); ++rank)
    routes.addresses.push_back({partition_.regions[rank], rank});
  return routes;
}

Domains::Routes Domains::ghosts() const {
  Routes routes{own(), grown(own(), -1)};
  for (int rank = 0; rank < share_.count(); ++rank) {
    const Region& region = partition_.regions[rank];
    if (rank != share_.index() && !is_empty(region) && overlap(grown(region, 1), own()))
      routes.addresses.push_back({grown(region, 1), static_cast<std::uint32_t>(rank)});
  }
  return routes;
}

bool Domains::accept(const Report& mine) {
  const std::vector<Report> reports = share_.from_all(std::vector{mine});
  if (std::ranges::any_of(reports, &Report::lacks_partners)) {
    reach_ = reach_ > 0 ? growth_of_reach * reach_ : geometry_.spacing;
    return false;
  }
  most_owned_ = std::ranges::max(reports, {}, &Report::owned).owned;
  ghosts_per_particle_ = 0;
  for (const Report& report : reports) ghosts_per_particle_ += report.ghosts / geometry_.particle_count;
  return true;
}

bool Domains::needs_balance() {
  // A balance that came out badly is thus tried again, after some fifty rebuilds.
  partition_.tolerated = std::max(tolerated_for(geometry_.particles_per_domain()),
                                  partition_.tolerated - partition_.tolerated / 1024 - 1);
  return most_owned_ > partition_.tolerated;
}

void Domains::count_owned(const AnyParticles& particles) {
  Communicator::Counts counts(share_.count());
  for (const ReferencePosition& at : references_of(particles)) ++counts[owner_of(at)];
  most_owned_ = std::ranges::max(share_.sum(counts));
}

void Domains::balance(const AnyParticles& particles) {
  // By the golden ratio, which spreads the sample evenly even over the rows of a lattice.
  const double chosen = sample_size / geometry_.particles_per_domain() * 0x1p32;
  const std::span<const ReferencePosition> references = references_of(particles);
  const auto& ordinals = *std::visit([](const auto& arrays) { return &arrays.ordinals; }, particles);
  std::vector<ReferencePosition> sample = share_.deliver<ReferencePosition>(
      references.size(), 1,
      [&](std::size_t i) { return ordinals[i] * 0x9E3779B9U < chosen ? 0 : Communicator::nowhere; },
      [&](std::size_t i, ReferencePosition* out) { *out = references[i]; });
  cut(sample);
  const std::string bytes = share_.from_first(pack(partition_.regions));
  Unpacker{bytes}(partition_.regions);
  count_owned(particles);
  partition_.tolerated = tolerated_for(static_cast<double>(most_owned_));
}

AnyParticles Domains::distribute(AnyParticles slice) {
  count_owned(slice);
  if (most_owned_ > partition_.tolerated) balance(slice);
  const auto send = [&](auto& arrays) -> AnyParticles {
    return send_particles(arrays, share_, [&](std::size_t i) { return owner_of(arrays.references[i]); });
  };
  return std::visit(send, slice);
}

AnyParticles Domains::collect(AnyParticles owned) const {
  const auto send = [&](auto& arrays) -> AnyParticles {
    return send_particles(arrays, share_, [&](std::size_t i) { return share_.home_of(arrays.ordinals[i]); });
  };
  return std::visit(send, owned);
}

std::vector<Reading> Domains::collect(const std::vector<Reading>& owned) const {
  const std::vector<Reading> arrived = share_.deliver<Reading>(
      owned.size(), 1, [&](std::size_t i) { return share_.home_of(owned[i].ordinal); },
      [&](std::size_t i, Reading* out) { *out = owned[i]; });
  std::vector<Reading> slice(arrived.size());
  for (const Reading& reading : arrived) slice[reading.ordinal - share_.first_ordinal()] = reading;
  return slice;
}

template <class Real>
HostParticles<Real> send_particles(HostParticles<Real>& particles, const Communicator& ranks,
                                   const std::function<int(std::size_t)>& destination) {
  Record record = particles.whole_record();
  const std::size_t size = record.size();
  const std::vector<std::uint32_t> words = ranks.deliver<std::uint32_t>(
      particles.size(), size, destination,
      [&](std::size_t i, std::uint32_t* out) { record.pack(static_cast<std::uint32_t>(i), out); });

  std::vector<std::pair<std::uint32_t, const std::uint32_t*>> by_ordinal;
  for (std::size_t at = 0; at < words.size(); at += size) by_ordinal.emplace_back(words[at], &words[at]);
  std::ranges::sort(by_ordinal);
  particles = blank_particles<Real>(0, particles);  // first, so that the old and the new need not both fit
  HostParticles<Real> arrived = blank_particles<Real>(by_ordinal.size(), particles);
  record = arrived.whole_record();
  for (std::uint32_t i = 0; i < by_ordinal.size(); ++i) record.unpack(i, by_ordinal[i].second);
  return arrived;
}

template HostParticles<float> send_particles(HostParticles<float>&, const Communicator&,
                                             const std::function<int(std::size_t)>&);
template HostParticles<double> send_particles(HostParticles<double>&, const Communicator&,
                                              const std::function<int(std::size_t)>&);

}  // namespace forcelink
