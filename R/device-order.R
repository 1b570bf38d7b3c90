# Runs `code` with the host taking a user's work items, and their groups, in `order` and on one
# thread. A sound kernel does not depend on the order, so one that does lacks a barrier.
with_host_order <- function(order, code, seed = 1L) {
  order <- check_choice(order, c("forward", "reversed", "shuffled"))
  before <- cpp_set_host_order(c(match(order, c("forward", "reversed", "shuffled")), seed))
  on.exit(cpp_set_host_order(before))
  code
}
