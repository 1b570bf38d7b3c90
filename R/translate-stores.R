# Where local vectors are kept: in variables, in arrays, and as a kernel's results.
#
# A variable holds a vector's rule for as long as it can. It gets an array of its own when it is
# changed in place, or set in a branch or a loop. A short vector that is costly is stored once.

longest_store <- 4096L
all_stores <- 8192L
longest_cache <- 1024L

# An array for vectors like those in the list, with the `size` that reading it should use.
new_store <- function(vectors, scope, kind = "array") {
  most <- max(vapply(vectors, function(v) as.double(bound_of(v$size)$most), 0))
  if (most == Inf) {
    refuse_vector(
      scope, "This needs its vector stored, and that needs a length that is known beforehand.",
      "Take the length from a variable outside the kernel, and not from an argument or a draw."
    )
  }
  found <- scope$found
  if (kind == "array") found$stored <- sum(found$stored, most)
  if (most > longest_store || sum(found$stored) > all_stores) {
    refuse_vector(scope, sprintf(
      "This needs %.0f values stored. A kernel can store %d in a vector, and %d in all.",
      most, longest_store, all_stores
    ), paste(
      "Arithmetic, subscripts, `sample()`, `mean()`, `sd()`, `cor()` and `quantile()` store",
      "nothing. Use those, outside any `if` or loop."
    ))
  }
  sizes <- unique(lapply(vectors, fixed_size))
  size <- if (length(sizes) == 1L && !is.null(sizes[[1L]])) {
    vectors[[1L]]$size
  } else {
    variable(temporary(scope, "^^size"))
  }
  is_sure <- function(v) bound_of(v$size)$sure && (is.null(v$keep) || isTRUE(v$sure))
  if (!is_constant(size)) {
    size$bound <- list(most = most, sure = length(vectors) == 1L && is_sure(vectors[[1L]]))
  }
  array <- node(kind, name = temporary(scope, "vector"), value = max(most, 1))
  logical <- all(vapply(vectors, is_logical_vector, NA))
  store <- new_vector(size, function(k) fetched(array, k, logical), array = array)
  store[c("names", "levels", "frame")] <- vectors[[1L]][c("names", "levels", "frame")]
  store
}

fetched <- function(array, offset, logical) {
  tree <- node("fetch", list(array, offset))
  tree$logical <- logical
  tree
}

put <- function(store, offset, value) node("store", list(store$array, offset, value), acts = TRUE)

# The tree that fills `store` from the vector `tree`.
filling <- function(store, tree, scope) {
  vector <- tree$vector
  if (is.null(vector$keep)) {
    loop <- counted_loop(vector$size, scope, function(k) put(store, k, vector$at(k)))
    sizing <- if (!is_constant(store$size)) list(temporary_assignment(store$size$name, vector$size))
    return(node("{", c(list(setup_of(tree), loop), sizing)))
  }
  count <- temporary(scope, "count")
  loop <- counted_loop(vector$size, scope, function(k) {
    node("if", list(vector$keep(k), node("{", list(
      put(store, variable(count), vector$at(k)),
      temporary_assignment(count, operation("+", variable(count), constant(1L)))
    ))))
  })
  node("{", list(
    setup_of(tree), temporary_assignment(count, constant(0L)), loop,
    temporary_assignment(store$size$name, variable(count))
  ))
}

# The vector `tree` in a new array. Only one that is `own` may be written again.
stored <- function(tree, scope, own = FALSE) {
  store <- new_store(list(tree$vector), scope)
  setup <- filling(store, tree, scope)
  if (own) store$changing <- TRUE else store$array <- NULL
  vector_tree(store, scope, list(setup))
}

can_store <- function(vector, scope, longest, all) {
  most <- bound_of(vector$size)$most
  most <= longest && sum(scope$found$stored, most) <= all
}

# What a variable outside branches and loops holds for the vector `tree`.
kept <- function(tree, scope) {
  vector <- tree$vector
  is_costly <- vector$random && is.null(vector$offsets) || vector$weight > 40
  is_cached <- is_costly && can_store(vector, scope, longest_cache, 2L * longest_cache)
  if (vector$changing || is_cached) stored(tree, scope) else tree
}

set_vector <- function(name, tree, scope) {
  old <- scope$vectors[[name]]
  scope$known[[name]] <- NULL
  if (scope$nested == 0L) {
    tree <- if (isTRUE(tree$vector$is_fresh)) tree else kept(tree, scope)
    tree$vector$is_fresh <- NULL
  } else if (!is.null(old$array)) {
    tree <- refilled(old, vector_of(tree, scope), scope, backticked(name))
  } else if (is.null(old) && name %in% c(scope$set, scope$assigned, scope$read_early)) {
    abort_changed_length(scope, backticked(name))
  } else if (can_store(tree$vector, scope, longest_store, all_stores)) {
    tree <- first_set(stored(tree, scope, own = TRUE), scope)
  } else {
    tree$vector$lasts_for <- scope$nested
  }
  scope$set <- union(scope$set, name)
  scope$vectors[[name]] <- tree$vector
  tree
}

# A vector that this path may not have set is NA.
first_set <- function(tree, scope) {
  store <- tree$vector
  is_set <- temporary(scope, "^^set")
  fetch <- store$at
  store$at <- function(k) node("ifelse", list(variable(is_set), fetch(k), constant(NA)))
  store$is_set <- is_set
  vector_tree(store, scope, list(setup_of(tree), temporary_assignment(is_set, constant(TRUE))))
}

# `store`, with the values of the vector `tree` in place of its own.
refilled <- function(store, tree, scope, what) {
  fits <- if (is_constant(store$size)) {
    has_size(tree$vector, store$size$value)
  } else {
    bound_of(tree$vector$size)$most <= store$size$bound$most
  }
  if (!fits || !identical(kind_of(store), kind_of(tree$vector))) abort_changed_length(scope, what)
  if (tree$vector$changing) tree <- stored(tree, scope)
  if (!is_constant(store$size) && !has_size(tree$vector, store$size$bound$most)) {
    store$size$bound$sure <- FALSE
  }
  setting <- if (!is.null(store$is_set)) list(temporary_assignment(store$is_set, constant(TRUE)))
  vector_tree(store, scope, c(list(filling(store, tree, scope)), setting))
}

kind_of <- function(vector) list(vector$levels, vector$frame)

abort_changed_length <- function(scope, what) {
  refuse_vector(
    scope, sprintf("The length of %s would depend on the path taken.", what),
    "Make it at its full length first, as with `numeric(n)`, or give the new vector another name."
  )
}

# The trees that give each of the variables `names` an array of its own, if it is a vector.
owning <- function(names, scope) {
  lapply(intersect(names, names(scope$vectors)), function(name) {
    vector <- scope$vectors[[name]]
    if (!is.null(vector$array) || isTRUE(vector$has_ended)) {
      return(node("{"))
    }
    tree <- stored(vector_tree(vector, scope), scope, own = TRUE)
    scope$vectors[[name]] <- tree$vector
    setup_of(tree)
  })
}

# `step`, which translates the branch or loop `expr`, behind what its assignments need first.
with_assignments <- function(expr, scope, step) {
  if (length(scope$vectors) + length(scope$known) == 0L || scope$nested > 20L) {
    scope$known <- list()
    if (length(scope$vectors) == 0L) {
      return(step)
    }
  }
  changed <- assigned_names(expr, parts = TRUE)
  scope$known[changed] <- NULL
  note_call(expr, scope)
  setup <- owning(changed, scope)
  after(step, function(tree) if (length(setup) > 0L) node("{", c(setup, list(tree))) else tree)
}

# Ends the rules that were made in the branch or loop that is being left.
end_vectors <- function(scope) {
  for (name in names(scope$vectors)) {
    if (sum(scope$vectors[[name]]$lasts_for) > scope$nested) scope$vectors[[name]]$has_ended <- TRUE
  }
}

read_vector <- function(expr, vector, scope) {
  if (isTRUE(vector$has_ended)) {
    abort_translation(
      expr, "This vector was set in a branch or a loop, and is too long to store beyond it.",
      "Reduce it there, or set it before."
    )
  }
  tree <- vector_tree(vector, scope)
  if (!scope$is_ours) tree$vector$source <- expr
  tree
}

leaves <- function(tree) {
  while (tree$op == "{" && length(tree$args) > 0L) tree <- tree$args[[length(tree$args)]]
  tree$op %in% c("return", "break", "next")
}

# The `if` whose `arms` give vectors.
chosen_vector <- function(test, arms, scope) {
  stays <- !vapply(arms, leaves, NA)
  arms[stays] <- lapply(arms[stays], vector_of, scope)
  vectors <- lapply(arms[stays], `[[`, "vector")
  if (length(unique(lapply(vectors, kind_of))) > 1L) {
    abort_changed_length(scope, "this")
  }
  store <- new_store(vectors, scope)
  arms[stays] <- lapply(arms[stays], function(arm) filling(store, arm, scope))
  store$array <- NULL
  vector_tree(store, scope, list(node("if", c(list(test), arms))))
}

# What a function with an early `return` gives back. Its vectors all go into one array.
returned <- function(tree, scope) {
  if (!is_vector(tree) || has_size(tree$vector, 1L)) {
    if (!is.null(scope$returned)) abort_changed_length(scope, "the function's value")
    scope$returns_number <- TRUE
    return(scalar_of(tree))
  }
  if (isTRUE(scope$returns_number) || is.null(fixed_size(tree$vector))) {
    abort_changed_length(scope, "the function's value")
  }
  scope$returned <- scope$returned %||% new_store(list(tree$vector), scope)
  scope$returned$names <- tree$vector$names %||% scope$returned$names
  tree$vector$changing <- FALSE
  tree <- refilled(scope$returned, tree, scope, "the function's value")
  tree$vector$array <- NULL
  tree
}

# The `call` of a function whose body is the vector `body`. If a condition there was NA, so is all.
called_vector <- function(call, body, scope) {
  if (scope$is_ours && !body$acts) {
    return(vector_tree(body$vector, scope, list(call)))
  }
  held <- lasting(list(call), scope)
  vector <- body$vector
  at <- vector$at
  if (body$acts || body$loops) {
    vector$at <- function(k) node("ifelse", list(held$values[[1L]], at(k), constant(NA)))
    vector$offsets <- NULL
  }
  vector[c("array", "is_fresh", "lasts_for")] <- NULL
  vector_tree(vector, scope, held$setup)
}

# The whole `tree` of a kernel whose `body` is a vector, and the count and `names` of its `results`.
several_results <- function(body, supplied, scope) {
  passed <- Map(assignment, supplied, lapply(supplied, variable))
  scope$found$current <- body$vector$source
  tree <- called_vector(node("call", c(list(setup_of(body)), passed)), body, scope)
  vector <- numbers_of(tree, scope, masked = TRUE)$vector
  bound <- bound_of(vector$size)
  if (!bound$sure || !is.null(vector$keep) || bound$most < 1) {
    refuse_vector(
      scope, "The result must have a length that is known beforehand, and is at least 1.",
      "Reduce it, or take its length from a variable outside the kernel."
    )
  }
  if (vector$outside && !scope$found$is_whole) {
    refuse_vector(
      scope, "A kernel sees one element at a time, and so cannot pair it with a captured vector's.",
      "Make that vector an argument. For a result for each of its values, put `c()` around this."
    )
  }
  results <- list(count = bound$most, names = vector$names)
  if (has_size(vector, 1L)) {
    return(list(tree = scalar_of(tree), results = results))
  }
  store <- list(array = node("results", name = "results", value = as.double(bound$most)))
  loop <- counted_loop(constant(as.integer(bound$most)), scope, function(k) {
    is_fixed <- is_constant(vector$size)
    put(store, k, if (is_fixed) vector$at(k) else element_at(vector, plus_one_whole(k), scope))
  })
  # A condition that is NA would end a loop early, so the loop has a function to itself.
  writing <- node("call", list(node("{", list(loop, constant(TRUE)))))
  list(tree = node("{", list(setup_of(tree), writing)), results = results)
}

plus_one_whole <- function(tree) operation("+", tree, constant(1L))

less_one <- function(tree) operation("-", tree, constant(1L))
