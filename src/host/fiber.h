// A stack of its own for a work item, so that it can wait at a barrier while the others run.
#pragma once

#include <cstddef>
#include <memory>

namespace strictgpu::host {

// It stays on the thread that started it. Pages that fault lie at both ends of its stack.
class Fiber {
 public:
  static constexpr std::size_t kStackBytes = std::size_t{512} << 10;  // as much as CUDA allows

  // A thread may resume fibers only while it has one of these.
  class Home {
   public:
    Home();
    Home(const Home&) = delete;
    Home& operator=(const Home&) = delete;
    ~Home();  // NOLINT(performance-trivially-destructible): it has work to do on Windows

   private:
    [[maybe_unused]] bool converted_ = false;
  };

  // Throws std::bad_alloc if the system gives no stack.
  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Drops whatever the fiber was doing, with no unwinding, and runs `body` until it suspends.
  // `body` must never return.
  void start(void (*body)(void*), void* argument);
  void resume();
  // From inside: goes back to the caller of start() or resume().
  void suspend();
  // From inside: resumes `other`, which has been started, in place of this one.
  void pass_to(Fiber& other);

  // Whether a fault at `address` means that the stack is used up.
  bool is_past_stack(const void* address) const;

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

}  // namespace strictgpu::host
