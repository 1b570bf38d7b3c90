// Lets a backend that runs a launch on the caller's thread be interrupted in the middle of it.
#pragma once

#include <utility>

#include "core/threads.h"

namespace strictgpu {

// While one exists, launches from this thread may call its poll.
class LaunchPoll {
 public:
  explicit LaunchPoll(const Poll& poll) : before_(std::exchange(current(), &poll)) {}
  LaunchPoll(const LaunchPoll&) = delete;
  LaunchPoll& operator=(const LaunchPoll&) = delete;
  ~LaunchPoll() { current() = before_; }

  // It may throw. On any other thread it does nothing.
  static void report(double fraction) {
    const Poll* const poll = current();
    if (poll != nullptr && *poll) (*poll)(fraction);
  }

 private:
  static const Poll*& current() {
    thread_local const Poll* poll = nullptr;
    return poll;
  }

  const Poll* before_;
};

}  // namespace strictgpu
