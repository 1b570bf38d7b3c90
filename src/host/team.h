// Runs work groups on one thread. An item runs until it ends or must wait, and then another does.
#pragma once

#include <cfenv>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.h"
#include "host/fiber.h"
#include "host/geometry.h"
#include "host/local_memory.h"
#include "host/order.h"
#include "host/overlap.h"

namespace strictgpu::host {

// What all the threads of one launch share.
struct GroupLaunch {
  const Device& device;
  Entry* entry;
  Traits traits;
  const std::uint64_t* arguments;
  std::vector<LocalArgument> locals;
  Sizes global, local;
  std::size_t dimensions;
  Order order;
  std::vector<Span> buffers;
};

// A fault of the kernel's is thrown as an Error, after which the team is only fit to be destroyed.
// Use it inside a FaultTrap.
class Team {
 public:
  Team(const GroupLaunch& launch, LocalMemory& memory);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  // Groups are counted with dimension 0 varying fastest.
  void run(std::size_t group);
  // Throws if any group wrote next to its local memory.
  void check_margins() const;

 private:
  using Lanes = std::uint32_t;  // a bit for each item of a warp

  // A fiber, which runs one item after another for as long as none has to wait.
  struct Strand {
    std::unique_ptr<Fiber> fiber;
    void* landing = nullptr;
    bool has_item = false;
  };
  struct Item {
    Sizes id{};
    Strand* strand = nullptr;          // null until it has begun, and after it has ended
    const Request* request = nullptr;  // while it waits
    std::uint64_t answer = 0;
  };
  struct Warp {
    Lanes live = 0, waiting = 0;
  };

  // These run on a fiber. They neither throw nor allocate.
  static void body(void* team);
  static const Sizes* next(Team* team);
  static std::uint64_t wait(Team* team, const Request* request);
  void leave();
  void take_next();

  void step();
  void serve(std::size_t index);
  void arrange(std::size_t first);
  bool settle_warp(std::size_t index);
  bool settle_warps(Request::Kind kind);
  void release(std::size_t first, Lanes lanes);
  void pass_barrier();

  [[noreturn]] void fail(const std::string& deed) const;
  [[noreturn]] void fail_from_fault(const Fiber& fiber) const;
  std::string name_of(std::size_t item) const;
  std::string tuple(const Sizes& id) const;

  const GroupLaunch& launch_;
  LocalMemory& memory_;
  const Fiber::Home home_;
  void*& landing_ = FaultTrap::landing();
  std::fenv_t floating_point_{};
  Order order_;
  std::optional<Overlap> overlap_;
  Division division_;
  GroupGeometry geometry_;

  std::vector<Item> items_;
  std::vector<Warp> warps_;
  std::deque<Strand> strands_;
  std::vector<Strand*> idle_;
  std::vector<std::size_t> ready_;  // the last is the next to run
  std::size_t current_ = 0;
  Strand* running_ = nullptr;
  std::size_t live_ = 0;
  bool needs_service_ = false;
  const char* fault_ = nullptr;
};

}  // namespace strictgpu::host
