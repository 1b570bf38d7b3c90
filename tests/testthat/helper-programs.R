# Random R functions with branches, loops and calls. Their variables are the reals x and y, the
# integers i and j, and the logical b. All numbers stay small and whole or halves, so every
# precision is exact, and R's value is the only right one.

program_variables <- list(real = c("x", "y"), integer = c("i", "j"), logical = "b")

one_of <- function(...) ...elt(sample(...length(), 1L))

# In a pattern, R, I and L stand for a real, an integer and a logical, each drawn afresh.
program_patterns <- list(
  real = expression(
    R + R, R - I, -R, abs(R), floor(R), pmin(R, R), pmax(R, I), ifelse(L, R, R), if (L) R else I,
    as.numeric(L), (R * I) %% 7, clamp(R, I), first_above(R), inner(R),
    ifelse(L, if (L) R else I, R)
  ),
  integer = expression(
    I + I, I - L, -I, abs(I), I %/% 2L, (I * I) %% 5L, pmin(I, I), pmax(I, I, na.rm = TRUE),
    ifelse(L, I, I), if (L) I else I, as.integer(R), L + L
  ),
  logical = expression(
    R < R, I >= R, I == I, I != I, !L, L & L, L | L, L && L, L || L, xor(L, L), is.na(R), is.na(I),
    isTRUE(L), isFALSE(L), as.logical(I), ifelse(L, L, L), is.finite(R)
  )
)

program_helpers <- local(envir = new.env(parent = globalenv()), {
  clamp <- function(v, limit, floor = -abs(limit)) {
    if (isTRUE(v < floor)) {
      return(floor)
    }
    pmin(v, abs(limit))
  }
  first_above <- function(v) {
    for (step in c(-2, 0.5, 3)) if (isTRUE(step > v)) return(step)
    v - 1
  }
  environment()
})

random_value <- function(type, depth = sample(0:2, 1L)) {
  if (depth == 0L) {
    constants <- list(real = c(0, -1.5, 2), integer = c(0L, 1L, -2L), logical = c(TRUE, FALSE))
    name <- as.name(sample(program_variables[[type]], 1L))
    return(one_of(name, name, name, sample(constants[[type]], 1L)))
  }
  fill <- function(part) {
    if (is.call(part)) {
      return(as.call(c(part[[1L]], lapply(as.list(part)[-1L], fill))))
    }
    kind <- c(R = "real", I = "integer", L = "logical")[as.character(part)]
    if (is.na(kind)) part else random_value(kind, sample(depth, 1L) - 1L)
  }
  fill(sample(program_patterns[[type]], 1L)[[1L]])
}

# Of at most 5 turns.
random_sequence <- function() {
  short <- function() bquote(.(random_value("integer")) %% 3L)
  one_of(
    call("seq_len", short()),
    call("seq_len", call("+", one_of(short(), random_value("logical")), 1L)),
    call("seq_len", call("ifelse", random_value("logical"), short(), 2L)),
    call(":", short(), call("-", short(), 2L)),
    call("seq", short(), -1L, -2L),
    call("c", random_value("integer"), random_value("integer"))
  )
}

random_statement <- function(depth, in_loop) {
  test <- function() random_value(one_of("logical", "logical", "logical", "integer", "real"))
  block <- function(looping = in_loop) random_block(depth - 1L, looping)
  kinds <- c(set = 5, swap = 1, return = 0.5, jump = 2 * in_loop, c(
    "if" = 2, "for" = 3, "while" = 1, "repeat" = 0.5
  ) * (depth > 0L))
  turns <- as.name(paste0("turns", depth))
  switch(sample(names(kinds), 1L, prob = kinds),
    set = one_of(
      bquote(.(one_of(quote(x), quote(y))) <- .(random_value("real")) %% 16 - 4),
      bquote(.(one_of(quote(i), quote(j))) <- .(random_value("integer")) %% 9L - 3L),
      bquote(.(one_of(quote(x), quote(y))) <- .(random_value(one_of("real", "integer"), 0L))),
      bquote(b <- .(random_value("logical")))
    ),
    swap = str2lang("{ old <- x; x <- y; y <- old }"),
    return = call("if", test(), call("return", random_value(one_of("real", "integer", "logical")))),
    jump = call("if", test(), call(one_of("break", "next"))),
    "if" = one_of(call("if", test(), block()), call("if", test(), block(), block())),
    "for" = bquote(for (k in .(random_sequence())) {
      .(one_of(quote(i), quote(j), quote(k))) <- k
      .(block(TRUE))
    }),
    "while" = bquote({
      .(turns) <- 0L
      while ((.(turns) <- .(turns) + 1L) < 4L && .(test())) .(block(TRUE))
    }),
    "repeat" = bquote({
      .(turns) <- 0
      repeat {
        .(turns) <- .(turns) + 1
        if (.(turns) > 3) break
        .(block(TRUE))
      }
    })
  )
}

random_block <- function(depth, in_loop = FALSE) {
  statements <- lapply(seq_len(sample(3L, 1L)), function(n) random_statement(depth, in_loop))
  as.call(c(quote(`{`), statements))
}

# `fn`, with a helper that reads and hides its maker's variables.
with_inner <- function(fn) {
  body(fn) <- bquote({
    inner <- function(v) {
      if (isTRUE(b)) j <- 1L
      pmin(v, j) + i
    }
    .(body(fn))
  })
  fn
}

# Its value shows every variable, and whether it is missing.
random_program <- function() {
  call("{", random_block(2L), random_block(1L), quote({
    known <- ifelse(is.na(x), 99, x) + 32 * ifelse(is.na(y), 98, y) + ifelse(is.na(b), 2, b) / 8
    known + 1024 * ifelse(is.na(i), 11L, i) + 16384 * ifelse(is.na(j), 12L, j)
  }))
}
