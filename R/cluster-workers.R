# Calls to the workers of a cluster that, unlike parallel's, can give up on a silent worker.
#
# An answer is a list. It has `silence`, a reason, if the worker did not answer. Otherwise it has
# `node`, `process`, and either `value` or an error's `problem` and `classes`.

# One conversation with a cluster. `timeout` is in seconds, for all the workers of a call together.
new_workers <- function(cluster, timeout) {
  workers <- new.env(parent = emptyenv())
  workers$cluster <- cluster
  workers$timeout <- timeout
  workers$id <- basename(tempfile())
  workers$calls <- 0L
  workers$processes <- rep(NA_character_, length(cluster))
  workers
}

# Calls the package's function `name` on the workers numbered `who`. It must be safe to repeat, and
# to run on the other workers too: mirai cannot address one daemon.
ask_workers <- function(workers, name, args, who = seq_along(workers$cluster)) {
  workers$calls <- workers$calls + 1L
  request <- list(name = name, args = args, asker = workers$id, call = workers$calls)
  is_socket <- function(node) is.list(node) && inherits(node$con, "sockconn")
  if (inherits(workers$cluster, "miraiCluster")) {
    ask_daemons(workers, request, who)
  } else if (all(vapply(workers$cluster, is_socket, NA))) {
    ask_sockets(workers, request, who)
  } else {
    lapply(who, function(i) ask_node(workers$cluster[i], request, workers$timeout))
  }
}

# This is sent to workers that may lack the package, so it uses base R alone.
answer_request <- function(request) {
  node <- Sys.info()[["nodename"]]
  outcome <- tryCatch(
    list(value = do.call(asNamespace("strictgpu")[[request$name]], request$args)),
    error = function(e) list(problem = conditionMessage(e), classes = class(e))
  )
  process <- paste(node, Sys.getpid(), tempdir())
  c(outcome, request[c("asker", "call")], node = node, process = process)
}
environment(answer_request) <- baseenv()

broken <- function(error) list(silence = conditionMessage(error))

# Gives `answers` with a reason in each gap.
with_silences <- function(answers, reason) lapply(answers, `%||%`, list(silence = reason))

too_slow <- function(timeout) sprintf("nothing came in %g s", timeout)

seconds_now <- function() proc.time()[["elapsed"]]

# Runs `code` while reads and writes of the node's socket give up after `timeout` seconds.
with_socket_timeout <- function(node, timeout, code) {
  before <- socketTimeout(node$con, ceiling(min(timeout, 1e6)))
  on.exit(socketTimeout(node$con, before))
  code
}

# Starts a call on a cluster of one worker, and does not wait for it. clusterCall() writes to every
# node before it reads from the first, so the worker goes behind a node that cannot be read.
post_call <- function(worker, fun, ...) {
  pair <- worker[c(1L, 1L)]
  pair[[1L]]$con <- file(nullfile(), "wb")
  on.exit(close(pair[[1L]]$con))
  # If it was the write to the worker that failed, so will the read of its answer.
  try(parallel::clusterCall(pair, fun, ...), silent = TRUE)
  NULL
}

ask_sockets <- function(workers, request, who) {
  nodes <- unclass(workers$cluster)[who]
  answers <- Map(nodes, who, f = function(node, i) {
    tryCatch(
      with_socket_timeout(
        node, workers$timeout, post_call(workers$cluster[i], answer_request, request)
      ),
      error = broken
    )
  })
  deadline <- seconds_now() + workers$timeout
  behind <- integer()
  repeat {
    waiting <- which(vapply(answers, is.null, NA))
    if (length(waiting) == 0L) break
    left <- deadline - seconds_now()
    ready <- socketSelect(lapply(nodes[waiting], `[[`, "con"), timeout = min(max(left, 0), 0.5))
    if (left <= 0 && !any(ready)) break
    for (i in waiting[ready]) {
      answer <- read_answer(nodes[[i]], request, workers$timeout)
      if (isTRUE(answer$foreign)) behind <- c(behind, who[[i]]) else answers[i] <- list(answer)
    }
  }
  if (length(behind) > 0L) {
    warn_gpu("worker", sprintf(
      "An unread answer to an earlier call was dropped from worker %s.", toString(unique(behind))
    ), workers = unique(behind))
  }
  unname(with_silences(answers, too_slow(workers$timeout)))
}

# A call that was interrupted, or given up on, leaves its answer in the connection. One of this
# workers' gives NULL, and any other is marked `foreign`.
read_answer <- function(node, request, timeout) {
  is_ours <- function(x) is.list(x) && !is.object(x) && identical(x[["asker"]], request$asker)
  read <- function() {
    reply <- with_socket_timeout(node, timeout, unserialize(node$con))
    answer <- Find(is_ours, reply)
    if (is.null(answer)) list(foreign = TRUE) else if (answer$call == request$call) answer
  }
  tryCatch(read(), error = broken)
}

# mirai deals tasks in turn to the daemons that are connected, so they are told apart by their
# answers, and numbered in the order of the first. A daemon can miss a turn, hence the repeats.
ask_daemons <- function(workers, request, who) {
  answers <- vector("list", length(workers$cluster))
  is_complete <- function() !any(vapply(answers[who], is.null, NA))
  deadline <- seconds_now() + workers$timeout
  for (attempt in 1:3) {
    tasks <- deal_tasks(workers$cluster, request)
    is_pending <- function() {
      any(vapply(tasks, mirai::unresolved, NA)) && has_daemons(workers$cluster)
    }
    is_known <- !anyNA(workers$processes[who])
    repeat {
      is_over <- !is_pending() || seconds_now() > deadline
      if (is_known || is_over) answers <- sort_answers(workers, tasks, answers)
      if (is_over || is_complete()) break
      Sys.sleep(0.02)
    }
    if (is_complete() || is_pending()) break
  }
  reason <- if (is_pending()) too_slow(workers$timeout) else "it is not connected"
  with_silences(answers[who], reason)
}

has_daemons <- function(cluster) isTRUE(mirai::status(attr(cluster, "id"))$connections > 0L)

# With no daemon, mirai would wait for one, or start a process that is no part of the cluster.
deal_tasks <- function(cluster, request) {
  lapply(if (has_daemons(cluster)) seq_along(cluster), function(i) {
    mirai::mirai(
      answer_request(request),
      answer_request = answer_request, request = request, .compute = attr(cluster, "id")
    )
  })
}

sort_answers <- function(workers, tasks, answers) {
  for (task in tasks) {
    answer <- task$data
    if (!is.list(answer) || is.object(answer)) next
    i <- c(which(workers$processes == answer$process), which(is.na(workers$processes)))[1L]
    if (is.na(i)) next
    workers$processes[[i]] <- answer$process
    answers[[i]] <- answer
  }
  answers
}

# Any other kind of cluster, as over MPI. The limit holds only if its wait heeds interrupts.
ask_node <- function(worker, request, timeout) {
  ask <- function() {
    setTimeLimit(elapsed = timeout, transient = TRUE)
    on.exit(setTimeLimit())
    parallel::clusterCall(worker, answer_request, request)[[1L]]
  }
  tryCatch(ask(), error = broken)
}
