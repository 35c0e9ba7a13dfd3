#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <forcelink/error.hpp>

#include "parallel/transport.hpp"

namespace forcelink {

/// An error that every rank throws at the same point, so that all ranks can go on.
class SharedRefusal : public InputError {
 public:
  using InputError::InputError;
};

/// The ranks that share one simulation; by default, just this one. All must make the same calls in the
/// same order, but for send() and receive(). Results are combined in order of rank, so they repeat bit
/// for bit.
class Communicator {
 public:
  /// How many records go to or come from each rank.
  using Counts = std::vector<std::uint64_t>;

  Communicator() = default;
  explicit Communicator(Transport& transport) : transport_(&transport), position_(transport.position()) {}

  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] int index() const { return position_.index; }
  [[nodiscard]] int count() const { return position_.count; }
  [[nodiscard]] bool is_first() const { return index() == 0; }
  [[nodiscard]] bool are_several() const { return count() > 1; }

  /// An all-gather: every rank gives the same number of elements, and gets the elements of all ranks.
  template <class T> [[nodiscard]] std::vector<T> from_all(const std::vector<T>& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (!are_several()) return mine;
    std::vector<T> all(mine.size() * count());
    transport_->all_gather(std::as_bytes(std::span(mine)), std::as_writable_bytes(std::span(all)));
    return all;
  }

  /// The same for any number of elements from each.
  template <class T> [[nodiscard]] std::vector<T> joined(const std::vector<T>& mine) const {
    if (!are_several()) return mine;
    std::string all;
    for (const std::string& part :
         to_first({reinterpret_cast<const char*>(mine.data()), mine.size() * sizeof(T)}))
      all += part;
    all = from_first(std::move(all));
    std::vector<T> values(all.size() / sizeof(T));
    std::ranges::copy(all, reinterpret_cast<char*>(values.data()));
    return values;
  }

  /// An all-reduce of a vector, element by element.
  template <class T> [[nodiscard]] std::vector<T> combine(std::vector<T> mine, const auto& operation) const {
    if (!are_several()) return mine;
    const std::vector<T> all = from_all(mine);
    std::copy_n(all.begin(), mine.size(), mine.begin());
    for (std::size_t k = mine.size(); k < all.size(); ++k)
      mine[k % mine.size()] = operation(mine[k % mine.size()], all[k]);
    return mine;
  }

  template <class T> [[nodiscard]] T combine(const T& mine, const auto& operation) const {
    return are_several() ? combine(std::vector<T>{mine}, operation)[0] : mine;
  }

  // The reductions take a value or a vector of values.
  [[nodiscard]] auto sum(const auto& mine) const {
    return combine(mine, [](auto total, const auto& part) { return total += part; });
  }
  [[nodiscard]] auto max(const auto& mine) const { return combine(mine, std::ranges::max); }
  [[nodiscard]] auto min(const auto& mine) const { return combine(mine, std::ranges::min); }

  [[nodiscard]] bool any(bool mine) const { return max(int{mine}) != 0; }
  [[nodiscard]] bool all(bool mine) const { return !any(!mine); }
  void wait_for_all() const { static_cast<void>(any(true)); }

  void send(int rank, std::string_view bytes) const;
  [[nodiscard]] std::string receive(int rank) const;

  /// A broadcast: every rank gets the bytes of rank 0.
  std::string from_first(std::string bytes) const;  // NOLINT(modernize-use-nodiscard)

  /// A gather: rank 0 gets the bytes of all ranks, in order. The other ranks get none.
  [[nodiscard]] std::vector<std::string> to_first(std::string bytes) const;

  /// How many records the other ranks will send here, given that this rank sends `outgoing`.
  [[nodiscard]] Counts announce(const Counts& outgoing) const;

  /// An all-to-all exchange. `out` and `in` hold records of `size` bytes, in order of rank.
  void exchange(const void* out, const Counts& outgoing, void* in, const Counts& incoming,
                std::size_t size) const;

  static constexpr int nowhere = -1;

  /// Sends each record k below `records`, which write(k, first) fills with `size` elements, to
  /// destination(k). Returns those that arrive.
  template <class T>
  std::vector<T> deliver(std::size_t records, std::size_t size, const auto& destination,
                         const auto& write) const {
    std::vector<int> destinations(records);
    Counts outgoing(count());
    for (std::size_t k = 0; k < records; ++k) {
      destinations[k] = destination(k);
      if (destinations[k] != nowhere) ++outgoing[destinations[k]];
    }
    Counts next(count());
    std::exclusive_scan(outgoing.begin(), outgoing.end(), next.begin(), std::uint64_t{0});
    std::vector<T> out(total(outgoing) * size);
    for (std::size_t k = 0; k < records; ++k) {
      if (destinations[k] != nowhere) write(k, &out[next[destinations[k]]++ * size]);
    }
    const Counts incoming = announce(outgoing);
    std::vector<T> in(total(incoming) * size);
    exchange(out.data(), outgoing, in.data(), incoming, size * sizeof(T));
    return in;
  }

  static std::uint64_t total(const Counts& counts) { return std::reduce(counts.begin(), counts.end()); }

 private:
  Transport* transport_ = nullptr;
  Position position_;
};

/// How the particles are shared outside the back ends: each rank is the home of a run of them in order of
/// id, its *slice*, wherever they are. A slice is never empty, and has the bonded groups of the whole.
class Slicing : public Communicator {
 public:
  Slicing() = default;
  Slicing(const Communicator& ranks, std::uint64_t total) : Communicator(ranks), total_(total) {}

  /// The number of particles in all slices, given the number in this rank's slice.
  [[nodiscard]] std::uint64_t particle_count(std::uint64_t in_slice) const {
    return are_several() ? total_ : in_slice;
  }

  [[nodiscard]] std::uint32_t first_ordinal_of(int rank) const {
    return static_cast<std::uint32_t>((total_ * rank + count() - 1) / count());
  }
  [[nodiscard]] std::uint32_t first_ordinal() const { return first_ordinal_of(index()); }
  [[nodiscard]] int home_of(std::uint64_t ordinal) const {
    return are_several() ? static_cast<int>(ordinal * count() / total_) : 0;
  }

 private:
  std::uint64_t total_ = 0;
};

}  // namespace forcelink
