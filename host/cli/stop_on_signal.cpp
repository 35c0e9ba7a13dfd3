#include "stop_on_signal.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace forcelink::cli {
namespace {

/// `timeout` signals the process and then its group, so signals this close together count as one.
constexpr std::int64_t echo_milliseconds = 100;

std::atomic<Job*> running = nullptr;
std::atomic<int> first_signal = 0;
std::atomic<std::int64_t> first_time = 0;

void handle_signals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void on_signal(int number) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  if (std::int64_t first = 0; first_time.compare_exchange_strong(first, now)) {
    first_signal = number;
    if (Job* const job = running) job->request_stop();
  } else if (now - first > echo_milliseconds) {
    handle_signals(SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

StopOnSignal::StopOnSignal(Job& job) {
  running = &job;
  handle_signals(on_signal);
}

// The handler stays, so that an echo cannot change the exit status.
StopOnSignal::~StopOnSignal() { running = nullptr; }

int StopOnSignal::received() { return first_signal; }

}  // namespace forcelink::cli
