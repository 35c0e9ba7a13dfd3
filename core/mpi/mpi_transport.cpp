// The one file that sees MPI. A failed call ends all ranks.
//
// Every operation is non-blocking, so that the first rank can wait for it and for an alarm at once. A
// rank that fails thus never leaves it waiting, and it alone reports.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include <forcelink/error.hpp>

#include "parallel/transport.hpp"

namespace forcelink {
namespace {

enum Tag { data_tag, alarm_tag };

constexpr std::size_t longest_alarm = 1 << 16;
constexpr std::size_t longest_message = 1 << 30;  // MPI counts in int

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended != 0) throw Error("MPI has ended in this process, and cannot start again: make one Ranks");
    MPI_Initialized(&was_started_);
    if (int support = 0; was_started_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &support);
    // Apart from any messages of the program's own, and from its way with errors.
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
    MPI_Comm_set_errhandler(world_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(world_, &position_.index);
    MPI_Comm_size(world_, &position_.count);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &position_.local_index);
    MPI_Comm_size(machine, &position_.local_count);
    MPI_Comm_free(&machine);
    if (position_.index == 0)
      MPI_Irecv(alarm_.data(), longest_alarm, MPI_CHAR, MPI_ANY_SOURCE, alarm_tag, world_, &alarm_request_);
  }

  [[nodiscard]] Position position() const override { return position_; }

  void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) override {
    if (mine.size() > longest_message) throw Error("a rank cannot share over 1 GiB with all others at once");
    const auto size = static_cast<int>(mine.size());
    MPI_Iallgather(mine.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, world_, new_request());
    wait();
  }

  void all_to_all(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) override {
    MPI_Ialltoall(out.data(), 1, MPI_UINT64_T, in.data(), 1, MPI_UINT64_T, world_, new_request());
    wait();
  }

  void exchange(std::span<const Outgoing> out, std::span<const Incoming> in) override {
    start(in, MPI_Irecv);
    start(out, MPI_Isend);
    wait();
  }

  [[noreturn]] void fail(bool is_bad_input, std::string_view message) override {
    std::string alarm(1, is_bad_input ? 'i' : 'e');
    alarm += message.substr(0, longest_alarm - 2);
    MPI_Send(alarm.c_str(), static_cast<int>(alarm.size() + 1), MPI_CHAR, 0, alarm_tag, world_);
    for (int unused = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
      MPI_Iprobe(0, alarm_tag, world_, &unused, MPI_STATUS_IGNORE);  // lets a buffered send go on
  }

  void finish() override {
    if (alarm_request_ != MPI_REQUEST_NULL) {
      MPI_Cancel(&alarm_request_);
      MPI_Wait(&alarm_request_, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&world_);
    if (was_started_ == 0) MPI_Finalize();
  }

  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  MPI_Request* new_request() { return &requests_.emplace_back(); }

  /// The pieces of a long message arrive in order.
  void start(auto messages, auto begin) {
    for (const auto& [rank, bytes] : messages) {
      for (std::size_t done = 0; done < bytes.size(); done += longest_message) {
        const auto size = static_cast<int>(std::min(longest_message, bytes.size() - done));
        begin(bytes.data() + done, size, MPI_BYTE, rank, data_tag, world_, new_request());
      }
    }
  }

  void wait() {
    const auto count = static_cast<int>(requests_.size());
    requests_.push_back(alarm_request_);
    for (int left = count; left > 0; --left) {
      int which = 0;
      MPI_Status status;
      MPI_Waitany(count + 1, requests_.data(), &which, &status);
      if (which < count) continue;
      alarm_request_ = MPI_REQUEST_NULL;  // MPI has freed it
      const std::string message = "rank " + std::to_string(status.MPI_SOURCE) + ": " + &alarm_[1];
      if (alarm_[0] == 'i') throw InputError(message);
      throw Error(message);
    }
    requests_.clear();
  }

  int was_started_ = 0;  ///< by the program, which then ends it too
  MPI_Comm world_ = MPI_COMM_NULL;
  Position position_;
  std::vector<MPI_Request> requests_;
  std::vector<char> alarm_ = std::vector<char>(longest_alarm);
  MPI_Request alarm_request_ = MPI_REQUEST_NULL;
};

}  // namespace

extern "C" __attribute__((visibility("default"))) Transport* forcelink_join_ranks() {
  return new MpiTransport;
}

}  // namespace forcelink
