#include "host/faults.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <cstdint>

#ifdef _WIN32
#include <windows.h>
#endif

namespace strictgpu::host {
namespace {

constexpr const char* kOutside = "read or wrote outside its buffers";
constexpr const char* kUndefined = "did something undefined, such as dividing by a constant zero";

#if defined(__x86_64__) && (defined(__linux__) || defined(__APPLE__) || defined(_WIN32))

// The length of the DIV or IDIV instruction at `code`: prefixes, opcode, ModRM, SIB, displacement.
std::size_t division_length(const std::uint8_t* code) {
  std::size_t length = 0;
  while (code[length] != 0xF6 && code[length] != 0xF7) ++length;
  const unsigned mode = code[length + 1] >> 6U;
  unsigned base = code[length + 1] & 7U;
  length += 2;
  if (mode == 3) return length;
  if (base == 4) base = code[length++] & 7U;
  return length + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

// Only x86 traps on division. This steps over the instruction, leaving 0 as its results.
bool skip_division(void* context) {
#if defined(_WIN32)
  auto& machine = *static_cast<CONTEXT*>(context);
  auto &counter = machine.Rip, &quotient = machine.Rax, &rest = machine.Rdx;
#elif defined(__APPLE__)
  auto& machine = static_cast<ucontext_t*>(context)->uc_mcontext->__ss;
  auto &counter = machine.__rip, &quotient = machine.__rax, &rest = machine.__rdx;
#else
  auto& machine = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  auto &counter = machine[REG_RIP], &quotient = machine[REG_RAX], &rest = machine[REG_RDX];
#endif
  const auto* code = reinterpret_cast<const std::uint8_t*>(counter);
  counter += static_cast<std::uint8_t>(division_length(code));
  quotient = 0;
  if (code[(code[0] & 0xF0U) == 0x40 ? 1 : 0] != 0xF6) rest = 0;  // a byte's remainder is in AH
  return true;
}

#else

bool skip_division(void*) { return false; }

#endif

}  // namespace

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
  const bool division = code == EXCEPTION_INT_DIVIDE_BY_ZERO || code == EXCEPTION_INT_OVERFLOW;
  const bool outside = code == EXCEPTION_ACCESS_VIOLATION;
  const bool undefined = code == EXCEPTION_ILLEGAL_INSTRUCTION || code == EXCEPTION_BREAKPOINT;
  if (!(division || outside || undefined) || escape == nullptr) return EXCEPTION_CONTINUE_SEARCH;
  if (!division || !skip_division(exception->ContextRecord)) {
    escape->fault = outside ? kOutside : kUndefined;
    *exception->ContextRecord = escape->context;
  }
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

void on_fault(int signal, siginfo_t* info, void* context) {
  if (escape == nullptr) {
    // Not ours. The instruction faults again, into the handler that was there before.
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      if (kSignals[i] == signal) sigaction(signal, &previous[i], nullptr);
    }
    return;
  }
  const bool division = info->si_code == FPE_INTDIV || info->si_code == FPE_INTOVF;
  if (signal == SIGFPE && division && skip_division(context)) return;
  siglongjmp(*escape, signal);
}

}  // namespace

FaultTrap::FaultTrap() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  // SA_NODEFER leaves the signal mask alone, so the jump need not save it.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous[i]);
}

FaultTrap::~FaultTrap() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous[i], nullptr);
}

const char* FaultTrap::run(const std::function<void()>& kernel) {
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
  return fault;
}

#endif

}  // namespace strictgpu::host
