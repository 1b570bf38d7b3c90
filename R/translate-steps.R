# Translation without recursion. R's stack holds about a hundred levels of a walk over code, and
# code that D() writes has thousands. So a function that needs a part translated does not wait for
# it: it returns a step, which says what to work out `first` and what to do with that.

# `first` and what `rest` returns may be steps themselves.
after <- function(first, rest) {
  structure(list(first = function() first, rest = rest), class = "translation_step")
}

run_steps <- function(step) {
  waiting <- list()
  depth <- 0L
  repeat {
    if (inherits(step, "translation_step")) {
      depth <- depth + 1L
      waiting[[depth]] <- step$rest
      step <- step$first()
    } else if (depth == 0L) {
      return(step)
    } else {
      value <- step
      depth <- depth - 1L
      step <- forceAndCall(1L, waiting[[depth + 1L]], value)
    }
  }
}

# lapply(), as a step.
each <- function(items, f) {
  results <- structure(vector("list", length(items)), names = names(items))
  from <- function(i) {
    if (i > length(items)) {
      return(results)
    }
    after(f(items[[i]]), function(result) {
      results[i] <<- list(result)
      from(i + 1L)
    })
  }
  from(1L)
}
