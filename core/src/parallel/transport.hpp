// All that the core asks of MPI. The module that implements it is loaded only under mpirun.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace forcelink {

/// A rank's index among all ranks, and among the ranks of its machine.
struct Position {
  int index = 0, count = 1, local_index = 0, local_count = 1;
};

/// Each call blocks until its data has moved. If another rank has failed, the call on rank 0 throws an
/// InputError or an Error, and then only abort() may follow.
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

  /// Sends one number to each rank, and receives one from each.
  virtual void all_to_all(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) = 0;

  /// The sender and the receiver of a message must both know its size.
  virtual void exchange(std::span<const Outgoing> out, std::span<const Incoming> in) = 0;

  /// Hands a failure to rank 0, and waits to be ended. Rank 0 itself must not call this.
  [[noreturn]] virtual void fail(bool is_bad_input, std::string_view message) = 0;

  /// Every rank calls this last.
  virtual void finish() = 0;

  /// Ends all ranks, whatever they are doing.
  virtual void abort(int status) = 0;
};

/// The function that the MPI module exports. Only the calling thread may use the Transport that it returns.
using JoinRanks = Transport*();
inline constexpr const char* join_ranks_name = "forcelink_join_ranks";

}  // namespace forcelink
