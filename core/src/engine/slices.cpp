#include "engine/slices.hpp"

#include "parallel/wire.hpp"
#include "system/arrays.hpp"

namespace forcelink {
namespace {

// Each calls visit(a's, b's) for the arrays that have an element for each particle, which b gains if need be.

template <class T> void zip_arrays(std::vector<T>& a, std::vector<T>& b, const auto& visit) { visit(a, b); }

void zip_arrays(Attributes& a, Attributes& b, const auto& visit) {
  for (auto& [name, values] : a) visit(values, b[name]);
}

void zip_arrays(System& a, System& b, const auto& visit) {
  for_each_particle_array([&](auto array) { visit(a.*array, b.*array); });
  zip_arrays(a.attributes, b.attributes, visit);
}

void zip_arrays(ExactState& a, ExactState& b, const auto& visit) {
  visit(a.particles.each, b.particles.each);
  zip_arrays(a.particles.moving, b.particles.moving, visit);
}

/// Appends the contacts of the ordinals from `first` to `end`, with `to` in place of `first`.
void append_contacts(Contacts& all, const Contacts& more, std::uint32_t first, std::uint32_t end,
                     std::uint32_t to) {
  const auto size = static_cast<std::ptrdiff_t>(all.history_size = more.history_size);
  auto history = more.histories.begin();
  for (Contacts::Key key : more.keys) {
    if (key.ordinal >= first && key.ordinal < end) {
      key.ordinal += to - first;
      all.keys.push_back(key);
      all.histories.insert(all.histories.end(), history, history + size);
    }
    history += size;
  }
}

/// One slice at a time, so that the first rank never holds much more than the whole.
template <class T> T scatter_arrays(T whole, const Slicing& share, const auto& complete) {
  if (!share.are_several()) return whole;
  if (!share.is_first()) return wire::decoded<T>(share.receive(0));
  T arrays;
  zip_arrays(whole, arrays, [](auto& from, auto& to) { from.swap(to); });
  T& slice = whole;
  for (int rank = share.count() - 1; rank >= 0; --rank) {
    const std::uint32_t first = share.first_ordinal_of(rank);
    const std::uint32_t end = share.first_ordinal_of(rank + 1);
    zip_arrays(arrays, slice,
               [&](auto& from, auto& to) { to.assign(from.begin() + first, from.begin() + end); });
    complete(slice, first, end);
    if (rank > 0) share.send(rank, wire::encoded(slice));
  }
  return whole;
}

template <class T> T gather_arrays(T slice, const Slicing& share, const auto& complete) {
  if (!share.is_first()) {
    share.send(0, wire::encoded(slice));
    return {};
  }
  for (int rank = 1; rank < share.count(); ++rank) {
    T more = wire::decoded<T>(share.receive(rank));
    zip_arrays(more, slice, [&](auto& from, auto& to) {
      if (!from.empty()) to.reserve(share.first_ordinal_of(share.count()));
      to.insert(to.end(), from.begin(), from.end());
    });
    complete(slice, more, share.first_ordinal_of(rank));
  }
  return slice;
}

constexpr auto nothing_more = [](const auto&... /*parts*/) {};

}  // namespace

System scatter(System whole, const Slicing& share) {
  return scatter_arrays(std::move(whole), share, nothing_more);
}

ExactState scatter(ExactState whole, const Slicing& share) {
  if (!share.are_several()) return whole;
  const Contacts contacts = std::move(whole.particles.contacts);
  return scatter_arrays(std::move(whole), share,
                        [&](ExactState& slice, std::uint32_t first, std::uint32_t end) {
                          append_contacts(slice.particles.contacts = {}, contacts, first, end, 0);
                        });
}

std::vector<bool> scatter(std::vector<bool> whole, const Slicing& share) {
  return scatter_arrays(std::move(whole), share, nothing_more);
}

Contacts scatter(const Contacts& whole, const Slicing& share) {
  const auto all = wire::decoded<Contacts>(share.from_first(wire::encoded(whole)));
  Contacts own;
  append_contacts(own, all, share.first_ordinal(),
                  share.are_several() ? share.first_ordinal_of(share.index() + 1) : absent, 0);
  return own;
}

Contacts gather(const Contacts& slice, const Slicing& share) {
  const std::vector<std::string> slices = share.to_first(wire::encoded(slice));
  Contacts whole;
  for (int rank = 0; rank < std::ssize(slices); ++rank) {
    const auto more = wire::decoded<Contacts>(slices[rank]);
    for (std::size_t k = 0; k < more.keys.size(); ++k) {
      Contacts::Key key = more.keys[k];
      key.ordinal += share.first_ordinal_of(rank);
      whole.append(key, more.history(k));
    }
  }
  return whole;
}

System gather(System slice, const Slicing& share) {
  if (!share.is_first()) {
    slice.bonds = slice.constraints = {};
    slice.angles = {};
    slice.dihedrals = slice.impropers = {};
  }
  return gather_arrays(std::move(slice), share, nothing_more);
}

ExactState gather(ExactState slice, const Slicing& share) {
  return gather_arrays(std::move(slice), share,
                       [](ExactState& whole, const ExactState& more, std::uint32_t first) {
                         append_contacts(whole.particles.contacts, more.particles.contacts, 0, absent, first);
                       });
}

std::vector<Vector> gather(std::vector<Vector> slice, const Slicing& share) {
  return gather_arrays(std::move(slice), share, nothing_more);
}

std::vector<double> gather(std::vector<double> slice, const Slicing& share) {
  return gather_arrays(std::move(slice), share, nothing_more);
}

std::vector<std::int64_t> gather(std::vector<std::int64_t> slice, const Slicing& share) {
  return gather_arrays(std::move(slice), share, nothing_more);
}

std::vector<bool> gather(std::vector<bool> slice, const Slicing& share) {
  return gather_arrays(std::move(slice), share, nothing_more);
}

}  // namespace forcelink
