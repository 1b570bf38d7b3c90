#include "host/team.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

namespace strictgpu::host {
namespace {

using Kind = Request::Kind;

// Stacks cost system calls and page faults to make, so some are kept between launches.
class SpareFibers {
 public:
  SpareFibers() { fibers_.reserve(kMost); }

  std::unique_ptr<Fiber> take() {
    std::unique_lock lock(mutex_);
    if (fibers_.empty()) {
      lock.unlock();
      return std::make_unique<Fiber>();
    }
    std::unique_ptr<Fiber> fiber = std::move(fibers_.back());
    fibers_.pop_back();
    return fiber;
  }

  void give(std::unique_ptr<Fiber> fiber) {
    const std::lock_guard lock(mutex_);
    if (fibers_.size() < kMost) fibers_.push_back(std::move(fiber));
  }

 private:
  static constexpr std::size_t kMost = 4096;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
};

SpareFibers& spare_fibers() {
  static SpareFibers spare;
  return spare;
}

// Valgrind takes a short jump between two stacks for the growth of one, and follows a long one.
const bool kUnderValgrind = [] {
  const char* preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && std::strstr(preloaded, "vgpreload") != nullptr;
}();

Sizes position(std::size_t index, const Sizes& sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

std::uint32_t bit(std::size_t item) { return 1U << item % 32; }

// The lowest of some lanes.
std::size_t first_of(std::uint32_t lanes) { return static_cast<std::size_t>(__builtin_ctz(lanes)); }

std::string place_of(const Request& request) { return place_text(request.file, request.line); }

}  // namespace

Team::Team(const GroupLaunch& launch, LocalMemory& memory)
    : launch_(launch),
      memory_(memory),
      order_(launch.order),
      geometry_{{launch.global, launch.local, 0, launch.dimensions, &division_, observe},
                {},
                nullptr,
                this,
                next,
                wait,
                Overlap::on_write},
      items_(launch.local[0] * launch.local[1] * launch.local[2]),
      warps_((items_.size() + kWarp - 1) / kWarp) {
  std::fegetenv(&floating_point_);
  for (std::size_t i = 0; i < items_.size(); ++i) items_[i].id = position(i, launch.local);
  idle_.reserve(items_.size());
  ready_.reserve(items_.size());
  if (order_.kind == Order::Kind::overlapped)
    overlap_.emplace(launch.buffers, memory, items_.size());
  memory.open(launch.locals);
  geometry_.shared = memory.arguments();
}

Team::~Team() {
  for (Strand& strand : strands_) spare_fibers().give(std::move(strand.fiber));
  memory_.close();
}

void Team::body(void* team) {
  Team& self = *static_cast<Team*>(team);
  std::fesetenv(&self.floating_point_);
  self.fault_ = FaultTrap::run(
      [&self] { self.launch_.entry(self.launch_.arguments, &self.geometry_.range, 0, 0); });
  self.running_->fiber->suspend();
}

const Sizes* Team::next(Team* team) {
  Team& self = *team;
  if (self.overlap_) self.overlap_->end_turn();
  if (std::exchange(self.running_->has_item, true)) {
    self.items_[self.current_].strand = nullptr;
    self.warps_[self.current_ / kWarp].live &= ~bit(self.current_);
    --self.live_;
    self.idle_.push_back(self.running_);
    self.leave();
  }
  return &self.items_[self.current_].id;
}

std::uint64_t Team::wait(Team* team, const Request* request) {
  if (team->overlap_) team->overlap_->end_turn();
  const std::size_t index = team->current_;
  Item& item = team->items_[index];
  item.request = request;
  if (request->kind == Kind::barrier) {
    team->leave();
  } else if (request->kind == Kind::active || (request->mask & bit(index)) != 0) {
    team->warps_[index / kWarp].waiting |= bit(index);
    if (request->kind != Kind::active) team->settle_warp(index);
    team->leave();
  } else {
    team->needs_service_ = true;
    item.strand->fiber->suspend();
  }
  return item.answer;
}

// Goes straight to the next item if it can. That one is at the same depth of calls, so the
// processor foresees its returns.
void Team::leave() {
  Strand& own = *running_;
  if (ready_.empty() || kUnderValgrind ||
      (items_[ready_.back()].strand == nullptr && idle_.empty())) {
    return own.fiber->suspend();
  }
  own.landing = landing_;
  take_next();
  if (running_ != &own) own.fiber->pass_to(*running_->fiber);
}

void Team::take_next() {
  current_ = ready_.back();
  ready_.pop_back();
  if (overlap_) overlap_->begin_turn(current_);
  Strand*& strand = items_[current_].strand;
  if (strand == nullptr) {
    strand = idle_.back();
    idle_.pop_back();
  }
  running_ = strand;
  landing_ = strand->landing;
}

void Team::run(std::size_t group) {
  const Sizes &global = launch_.global, &local = launch_.local;
  geometry_.id = position(group, {global[0] / local[0], global[1] / local[1], 0});
  const bool is_filled = order_.kind == Order::Kind::filled;
  memory_.poison(is_filled ? std::optional(static_cast<std::uint8_t>(order_.seed)) : std::nullopt);
  if (overlap_) overlap_->begin_group();
  live_ = items_.size();
  std::fill(warps_.begin(), warps_.end(), Warp{~Lanes{0}, 0});
  if (live_ % kWarp != 0) warps_.back().live = bit(live_) - 1;
  for (std::size_t i = live_; i-- > 0;) ready_.push_back(i);
  arrange(0);
  while (true) {
    while (!ready_.empty()) step();
    if (live_ == 0) return;
    if (!settle_warps(Kind::shuffle) && !settle_warps(Kind::active)) pass_barrier();
  }
}

void Team::step() {
  const bool is_new = items_[ready_.back()].strand == nullptr && idle_.empty();
  if (is_new) idle_.push_back(&strands_.emplace_back(Strand{spare_fibers().take()}));
  take_next();
  if (is_new) {
    running_->fiber->start(body, this);
  } else {
    running_->fiber->resume();
  }
  running_->landing = std::exchange(landing_, nullptr);
  if (fault_ != nullptr) fail_from_fault(*running_->fiber);
  if (std::exchange(needs_service_, false)) serve(current_);
}

// What may throw or allocate is done here, on the thread's own stack.
void Team::serve(std::size_t index) {
  Item& item = items_[index];
  const Request& request = *item.request;
  if (request.kind == Kind::failure) {
    fail(request.text + (" in " + place_of(request)) + ", in " + name_of(index));
  }
  if (request.kind == Kind::variable) {
    const std::byte* const data = memory_.add_variable(request.text, request.value, request.source);
    if (data == nullptr) {
      throw launch_.device.error(ErrorKind::unsupported,
                                 std::string("`") + request.text +
                                     "` takes the kernel's variables past the " +
                                     std::to_string(kLocalBytes) + " bytes of local memory.");
    }
    item.answer = reinterpret_cast<std::uintptr_t>(data);
    item.request = nullptr;
    ready_.push_back(index);
    return;
  }
  fail("called a warp function in " + place_of(request) + " with a mask that leaves out the " +
       "caller, " + name_of(index));
}

// The items from `first` on were made ready so as to run forward.
void Team::arrange(std::size_t first) {
  const auto begin = ready_.begin() + static_cast<std::ptrdiff_t>(first);
  if (order_.kind == Order::Kind::reversed) std::reverse(begin, ready_.end());
  if (order_.kind != Order::Kind::shuffled) return;
  for (std::size_t left = ready_.size() - first; left > 1; --left) {
    std::swap(ready_[first + left - 1], ready_[first + order_.draw(left)]);
  }
}

// Answers the warp function that an item waits in, if all the lanes that it needs have come.
bool Team::settle_warp(std::size_t index) {
  const Warp& warp = warps_[index / kWarp];
  const Request& own = *items_[index].request;
  const bool is_open = own.kind == Kind::active;
  Lanes lanes = is_open ? warp.waiting : own.mask & warp.live;
  if ((lanes & ~warp.waiting) != 0) return false;

  const std::size_t first = index / kWarp * kWarp;
  const auto request_of = [&](std::size_t lane) { return items_[first + lane].request; };
  const std::uint64_t unset =
      order_.kind == Order::Kind::filled ? order_.seed * 0x0101010101010101U : kPoison;
  Lanes votes = 0;
  for (Lanes left = lanes; left != 0; left &= left - 1) {
    const Request& other = *request_of(first_of(left));
    if (other.kind != own.kind || other.mask != own.mask || other.site != own.site) {
      if (!is_open) return false;
      lanes &= ~bit(first_of(left));
    }
    if (other.value != 0) votes |= bit(first_of(left));
  }
  for (Lanes left = lanes; left != 0; left &= left - 1) {
    Item& item = items_[first + first_of(left)];
    item.answer = is_open ? lanes : own.kind == Kind::ballot ? votes : 0;
    if (own.kind == Kind::shuffle) {
      const std::size_t source = item.request->source % kWarp;
      item.answer = (lanes & bit(source)) != 0 ? request_of(source)->value : unset;
    }
    for (Lanes rest = own.kind == Kind::match ? lanes : 0; rest != 0; rest &= rest - 1) {
      if (request_of(first_of(rest))->value != item.request->value) continue;
      item.answer |= bit(first_of(rest));
    }
  }
  release(first, lanes);
  return true;
}

// When nothing can run, lanes that have ended may have been all that others waited for. Only after
// those is it known which lanes are active together.
bool Team::settle_warps(Request::Kind kind) {
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    for (Lanes left = warps_[warp].waiting; left != 0; left &= left - 1) {
      const std::size_t index = warp * kWarp + first_of(left);
      if ((items_[index].request->kind == Kind::active) != (kind == Kind::active)) continue;
      if (settle_warp(index)) return true;
    }
  }
  return false;
}

// They run before any other, so a warp gets as far ahead of the rest as barriers let it.
void Team::release(std::size_t first, Lanes lanes) {
  warps_[first / kWarp].waiting &= ~lanes;
  const std::size_t before = ready_.size();
  for (std::size_t lane = kWarp; lane-- > 0;) {
    if ((lanes & bit(lane)) == 0) continue;
    items_[first + lane].request = nullptr;
    ready_.push_back(first + lane);
    if (overlap_) overlap_->meet_warp(first + lane);
  }
  arrange(before);
}

void Team::pass_barrier() {
  for (std::size_t warp = 0; warp < warps_.size(); ++warp) {
    if (warps_[warp].waiting == 0) continue;
    const std::size_t index = warp * kWarp + first_of(warps_[warp].waiting);
    fail("waits for ever at the warp function in " + place_of(*items_[index].request) + ", in " +
         name_of(index) + ". Every thread in the mask must make the same call with the same mask");
  }
  const auto waits = [](const Item& item) { return item.request != nullptr; };
  const auto number = [&](auto found) { return static_cast<std::size_t>(found - items_.begin()); };
  const std::size_t leader = number(std::find_if(items_.begin(), items_.end(), waits));
  const Request& barrier = *items_[leader].request;
  if (live_ < items_.size() && !launch_.traits.is_cuda) {
    fail("has a barrier in " + place_of(barrier) + " that only " + std::to_string(live_) +
         " of a group's " + std::to_string(items_.size()) + " work items reach: " +
         name_of(number(std::find_if_not(items_.begin(), items_.end(), waits))) +
         " ends without it. All must reach it, so put no barrier after a `return` or under a " +
         "condition that differs between them");
  }
  std::uint64_t votes = 0;
  for (std::size_t i = items_.size(); i-- > 0;) {
    const Request* const request = items_[i].request;
    if (request == nullptr) continue;
    if (request->site != barrier.site) {
      fail("waits at different barriers: " + name_of(leader) + " in " + place_of(barrier) +
           ", and " + name_of(i) + " at another in " + place_of(*request) +
           ". All must reach the same one");
    }
    votes += request->value != 0 ? 1 : 0;
    ready_.push_back(i);
  }
  for (const std::size_t index : ready_) {
    items_[index].request = nullptr;
    items_[index].answer = votes;
  }
  if (overlap_) overlap_->meet_group();
  arrange(0);
}

void Team::check_margins() const {
  if (const auto name = memory_.overrun()) {
    fail("wrote outside its local memory, past an end of " + *name);
  }
}

void Team::fail(const std::string& deed) const {
  throw launch_.device.error(ErrorKind::kernel, "the kernel " + deed + ".");
}

void Team::fail_from_fault(const Fiber& fiber) const {
  if (division_.file != nullptr) {
    fail(division_.text(launch_.traits.is_cuda ? ", in " + name_of(current_) : ""));
  }
  const void* const address = FaultTrap::address();
  if (fiber.is_past_stack(address)) {
    fail("overflowed its stack of " + std::to_string(Fiber::kStackBytes >> 10U) + " KB in " +
         name_of(current_) + ". Use smaller private arrays, or less recursion");
  }
  if (const auto name = memory_.missed_by(address)) {
    fail("read or wrote outside its local memory, past an end of " + *name + ", in " +
         name_of(current_));
  }
  fail(fault_ + (", in " + name_of(current_)));
}

std::string Team::name_of(std::size_t item) const {
  const bool cuda = launch_.traits.is_cuda;
  return (cuda ? "thread " : "item ") + tuple(items_[item].id) +
         (cuda ? " of block " : " of group ") + tuple(geometry_.id);
}

std::string Team::tuple(const Sizes& id) const {
  std::string text = std::to_string(id[0]);
  for (std::size_t d = 1; d < launch_.dimensions; ++d) text += ", " + std::to_string(id.at(d));
  return launch_.dimensions > 1 ? "(" + text + ")" : text;
}

}  // namespace strictgpu::host
