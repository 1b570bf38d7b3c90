// Undoes what drivers do to the R process behind its back.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <csignal>

namespace strictgpu::opencl {

// Restores the floating-point environment and the signal handlers when it goes out of scope.
// Drivers built on LLVM replace R's handlers while listing devices and while building. SIGFPE is
// left to the driver: PoCL needs its own handler to survive a kernel's integer division by zero.
class ProcessState {
 public:
  ProcessState() {
    std::fegetenv(&floating_point_);
#ifndef _WIN32
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], nullptr, &saved_[i]);
#endif
  }
  ProcessState(const ProcessState&) = delete;
  ProcessState& operator=(const ProcessState&) = delete;
  ~ProcessState() {
    std::fesetenv(&floating_point_);
#ifndef _WIN32
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &saved_[i], nullptr);
#endif
  }

 private:
  std::fenv_t floating_point_{};
#ifndef _WIN32
  static constexpr std::array kSignals{SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP,
                                       SIGABRT, SIGBUS,  SIGUSR1, SIGSEGV, SIGUSR2,
                                       SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};
  std::array<struct sigaction, kSignals.size()> saved_{};
#endif
};

// Discards what is written to standard error while it exists. Compilers built on Clang print the
// count of their errors and warnings there, though the messages themselves go to the build's log.
class QuietConsole {
 public:
  QuietConsole() : saved_(dup(STDERR_FILENO)) {
    if (saved_ < 0) return;
#ifdef _WIN32
    const int nowhere = open("NUL", O_WRONLY);
#else
    const int nowhere = open("/dev/null", O_WRONLY);
#endif
    if (nowhere < 0) return;
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  QuietConsole(const QuietConsole&) = delete;
  QuietConsole& operator=(const QuietConsole&) = delete;
  ~QuietConsole() {
    if (saved_ < 0) return;
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }

 private:
  const int saved_;
};

}  // namespace strictgpu::opencl
