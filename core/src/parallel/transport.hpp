// All that the core asks of MPI. The module that implements it is loaded only under mpirun.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace forcelink {

/// Where a rank stands among all, and among those of its machine.
struct Position {
  int index = 0, count = 1, local_index = 0, local_count = 1;
};

/// Each call waits until its data has moved. On the first rank, that wait ends with an InputError or an
/// Error if another rank has failed, and then only abort() may follow.
class Transport {
 public:
  template <class Byte> struct Message {
    int rank;
    std::span<Byte> bytes;
  };
  using Outgoing = Message<const std::byte>;
  using Incoming = Message<std::byte>;

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  [[nodiscard]] virtual Position position() const = 0;

  /// `all` gets what each rank gives, in order.
  virtual void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) = 0;

  /// One number for each rank, and one from each.
  virtual void all_to_all(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) = 0;

  /// Both sides of a message know its size.
  virtual void exchange(std::span<const Outgoing> out, std::span<const Incoming> in) = 0;

  /// For any rank but the first: hands it the failure, and waits to be ended.
  [[noreturn]] virtual void fail(bool is_bad_input, std::string_view message) = 0;

  /// Every rank calls this last.
  virtual void finish() = 0;

  /// Ends them all, whatever they are doing.
  virtual void abort(int status) = 0;
};

/// What the module exports. Only the calling thread may use the result.
using JoinRanks = Transport*();
inline constexpr const char* join_ranks_name = "forcelink_join_ranks";

}  // namespace forcelink
