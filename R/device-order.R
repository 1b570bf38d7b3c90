# Runs `code` with the host taking a user's work items, and their groups, in `order` and on one
# thread. A sound kernel does not depend on the order, so one that does lacks a barrier.
# src/host/order.h explains the last two orders.
with_host_order <- function(order, code, seed = 1L) {
  orders <- c("forward", "reversed", "shuffled", "filled", "overlapped")
  before <- cpp_set_host_order(c(match(check_choice(order, orders), orders), seed))
  on.exit(cpp_set_host_order(before))
  code
}
