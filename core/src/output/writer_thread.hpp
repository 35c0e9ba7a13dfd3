#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace forcelink {

/// Does tasks in order on a thread of its own. Once one has thrown, no other is done, and every call throws
/// the same exception.
class WriterThread {
 public:
  WriterThread();
  WriterThread(const WriterThread&) = delete;
  WriterThread& operator=(const WriterThread&) = delete;
  /// Finishes the tasks that it has.
  ~WriterThread();

  /// Waits while the queue is full.
  void submit(std::function<void()> task);

  /// Returns once every task is done. What they use is then the caller's, until the next submit().
  void wait();

  void throw_if_failed();

 private:
  /// A task may hold a copy of the whole system.
  static constexpr std::size_t capacity = 4;

  void work();
  std::unique_lock<std::mutex> wait_for_at_most(std::size_t tasks);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  ///< the first is in progress
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace forcelink
