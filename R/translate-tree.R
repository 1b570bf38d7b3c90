# The tree that src/ir/function.h describes.

# Beside what C++ reads, a node knows whether it `loops` anywhere within, and whether it `acts` on
# the function that it stands in: stops it, jumps in it, or sets one of its variables. It
# may be a `vector`; see translate-vectors.R. A variable may know the tree that it was set to.
node <- function(op, args = list(), name = "", value = 0, family = list(),
                 acts = op %in% c("<-", "if", "return", "break", "next")) {
  if (op != "{") args <- lapply(args, scalar_of)
  own <- if (op == "call") lapply(args[-1L], function(passed) passed$args[[1L]]) else args
  tree <- list(
    op = op, name = name, value = value, args = unname(args), family = family,
    position = c(0L, 0L), loops = op == "loop" || any(vapply(args, `[[`, NA, "loops")),
    acts = acts || any(vapply(own, `[[`, NA, "acts"))
  )
  if (op == "{" && length(args) > 0L) tree$vector <- args[[length(args)]][["vector"]]
  tree
}

constant <- function(value) node("constant", value = as.vector(value))

variable <- function(name) node("name", name = name)

assignment <- function(name, value) node("<-", list(value), name)

# To a variable of our own making.
temporary_assignment <- function(name, value) node("<-", list(value), name, acts = FALSE)

is_constant <- function(tree) tree$op == "constant"

# `tree`, at the line and column where the srcref `source` begins, if there is one.
placed <- function(tree, source) {
  if (!is.null(source) && tree$position[[1L]] == 0L) tree$position <- as.integer(source)[c(1L, 5L)]
  tree
}

# The two arguments that give a random function its stream.
stream_keys <- c("^key0", "^key1")

stream_node <- function() node("stream", lapply(stream_keys, variable))
