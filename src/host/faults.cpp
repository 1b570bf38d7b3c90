#include "host/faults.h"

#include <array>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <filesystem>

#ifdef _WIN32
#include <windows.h>
#endif

namespace strictgpu::host {
namespace {

constexpr const char* kOutside = "read or wrote outside its buffers";
constexpr const char* kUndefined = "did something that the language leaves undefined";

}  // namespace

std::string Division::text() const {
  std::string where = "line " + std::to_string(line);
  if (file == std::string("<strictgpu>")) {
    where = "a function of strictgpu's";
  } else if (file != std::string("<code>")) {
    where += " of " + std::filesystem::u8path(file).filename().u8string();
  }
  where += ", where get_global_id(0) is " + std::to_string(item);
  return by_zero ? "divided an integer by zero (with / or %) in " + where +
                       ". Test the divisor before dividing"
                 : "divided the least integer by -1 (with / or %) in " + where +
                       ". The quotient overflows. R's NA reaches a kernel as the least int";
}

#ifdef _WIN32

namespace {

// Where a thread goes on after a fault. Windows' longjmp() would unwind through the kernel.
struct Escape {
  CONTEXT context;
  const char* volatile fault;
};

void* handler = nullptr;
thread_local Escape* escape = nullptr;

LONG CALLBACK on_fault(EXCEPTION_POINTERS* exception) {
  const DWORD code = exception->ExceptionRecord->ExceptionCode;
  const bool outside = code == EXCEPTION_ACCESS_VIOLATION;
  const bool undefined = code == EXCEPTION_ILLEGAL_INSTRUCTION || code == EXCEPTION_BREAKPOINT ||
                         code == EXCEPTION_INT_DIVIDE_BY_ZERO || code == EXCEPTION_INT_OVERFLOW;
  if (!(outside || undefined) || escape == nullptr) return EXCEPTION_CONTINUE_SEARCH;
  escape->fault = outside ? kOutside : kUndefined;
  *exception->ContextRecord = escape->context;
  return EXCEPTION_CONTINUE_EXECUTION;
}

}  // namespace

FaultTrap::FaultTrap() { handler = AddVectoredExceptionHandler(1, on_fault); }

FaultTrap::~FaultTrap() {
  if (handler != nullptr) RemoveVectoredExceptionHandler(handler);
}

const char* FaultTrap::run(const std::function<void()>& kernel) {
  Escape here{};
  escape = &here;
  RtlCaptureContext(&here.context);  // returns again after a fault
  if (here.fault == nullptr) kernel();
  escape = nullptr;
  return here.fault;
}

#else

namespace {

constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
std::array<struct sigaction, kSignals.size()> previous;
thread_local sigjmp_buf* escape = nullptr;

void on_fault(int signal) {
  if (escape == nullptr) {
    // Not ours. The instruction faults again, into the handler that was there before.
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      if (kSignals[i] == signal) sigaction(signal, &previous[i], nullptr);
    }
    return;
  }
  siglongjmp(*escape, signal);
}

}  // namespace

FaultTrap::FaultTrap() {
  struct sigaction action {};
  action.sa_handler = on_fault;
  // SA_NODEFER leaves the signal mask alone, so the jump need not save it.
  action.sa_flags = SA_NODEFER | SA_ONSTACK;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous[i]);
}

FaultTrap::~FaultTrap() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous[i], nullptr);
}

const char* FaultTrap::run(const std::function<void()>& kernel) {
  std::fenv_t floating_point;
  std::fegetenv(&floating_point);
  sigjmp_buf here;
  const char* fault = nullptr;
  switch (sigsetjmp(here, 0)) {
    case 0:
      escape = &here;
      kernel();
      break;
    case SIGSEGV:
    case SIGBUS:
      fault = kOutside;
      break;
    default:
      fault = kUndefined;
  }
  escape = nullptr;
  // A jump out of a handler keeps whatever rounding and flushing were in force there.
  if (fault != nullptr) std::fesetenv(&floating_point);
  return fault;
}

#endif

}  // namespace strictgpu::host
