# From model frames to columns, indexes and coefficients.
#
# The user's coefficients are `par`. The device works on `theta`, which is the same but for
# predictors whose columns are badly scaled or nearly collinear: there the columns are made
# orthogonal, and par = basis %*% theta.

# names        of the coefficients
# predictors   see predictor_design(); `coefficients` are each one's positions among those
# places       of each coefficient in the device's vector, which has `size` numbers. The first
#              `side` are each predictor's intercept and dense columns, and the rest its lookups
# intercepts   which coefficients are intercepts
# levels       which are those of the `primary` factor
model_design <- function(frames, precision) {
  predictors <- Map(names(frames$predictors), frames$predictors, f = function(name, given) {
    design <- predictor_design(given$frame, given$contrasts, given$indexed)
    check_design(design, name, frames)
    well_conditioned(design, precision)
  })
  counts <- vapply(predictors, function(x) length(x$names), 0L)
  if (sum(counts) == 0L) abort_gpu("argument", "The formulas have no coefficient.")
  size <- side <- sum(vapply(predictors, function(x) length(x$dense) + 1L, 0L))
  if (side - length(predictors) > most_columns) {
    abort_gpu("unsupported", sprintf("A model may have at most %d dense columns.", most_columns))
  }
  places <- integer(sum(counts))
  intercepts <- levels <- integer()
  next_dense <- 1L
  for (k in seq_along(predictors)) {
    one <- predictors[[k]]
    one$coefficients <- own <- cumsum(counts)[[k]] - counts[[k]] + seq_len(counts[[k]])
    one$place <- next_dense
    if (one$has_intercept) intercepts <- c(intercepts, own[[1L]])
    places[own[one$positions]] <- next_dense + seq_len(length(one$positions)) - one$has_intercept
    next_dense <- next_dense + length(one$dense) + 1L
    for (j in seq_along(one$lookups)) {
      at <- own[one$lookups[[j]]$positions]
      one$lookups[[j]]$place <- size + 1L
      places[at[!is.na(at)]] <- size + which(!is.na(at))
      if (one$lookups[[j]]$variable == frames$primary) levels <- c(levels, at[!is.na(at)])
      size <- size + length(at)
    }
    predictors[[k]] <- one
  }
  labels <- Map(sprintf, "%s.%s", names(predictors), lapply(predictors, `[[`, "names"))
  list(
    names = unlist(labels, use.names = FALSE), predictors = predictors, places = places,
    size = size, side = side, intercepts = intercepts, levels = sort(levels),
    bases = Filter(function(x) !is.null(x$basis), lapply(unname(predictors), function(one) {
      list(at = one$coefficients[one$positions], basis = one$basis, inverse = one$inverse)
    }))
  )
}

# The levels of the factor that stands in for an indexed one. No name of a user's has them.
stand_in <- c("\001a\001", "\001b\001", "\001c\001")

# matrix       from model.matrix(), with every row of an indexed variable at its second level. It
#              has no column if there is no term
# dense        its columns that are no intercept and no lookup's
# positions    among the coefficients, of the intercept and then of those
# lookups      each has a `variable`, its `codes`, the `column` of `matrix` that multiplies it (or
#              NA), and the `positions` of its levels (NA for a reference level)
# names, assign   of each coefficient: its name, and the number of its term
predictor_design <- function(frame, contrasts, indexed) {
  terms <- attr(frame, "terms")
  levels <- lapply(Filter(is.factor, as.list(frame)), levels)
  factors <- as.list(frame)[indexed]
  for (name in indexed) {
    frame[[name]] <- structure(rep(2L, nrow(frame)), levels = stand_in, class = "factor")
    contrasts[[name]] <- "contr.treatment"
  }
  if (length(contrasts) == 0L) contrasts <- NULL
  first <- as_argument_error(stats::model.matrix(terms, take_rows(frame, 1L), contrasts))
  if (ncol(first) > most_columns + 1L) {
    abort_gpu("unsupported", sprintf("A model may have at most %d dense columns.", most_columns))
  }
  assign <- attr(first, "assign")
  matrix <- if (any(assign > 0L)) {
    as_argument_error(stats::model.matrix(terms, frame, contrasts))
  } else {
    matrix(0, nrow(frame), 0L)
  }
  labels <- as.character(colnames(first))
  design <- list(
    terms = terms, xlevels = levels, contrasts = attr(first, "contrasts"), indexed = indexed,
    has_intercept = attr(terms, "intercept") == 1L, offset = stats::model.offset(frame),
    matrix = matrix, dense = integer(), positions = integer(), lookups = list()
  )
  names <- list()
  count <- 0L
  for (term in unique(assign)) {
    columns <- which(assign == term)
    variables <- if (term > 0L) names(frame)[attr(terms, "factors")[, term] > 0L]
    variable <- intersect(variables, indexed)
    if (length(variable) == 0L) {
      design$dense <- c(design$dense, if (term > 0L) columns)
      design$positions <- c(design$positions, count + seq_along(columns))
      own <- labels[columns]
    } else {
      spread <- spread_term(labels[columns], factors[[variable]], count)
      own <- spread$names
      lookups <- Map(spread$columns, spread$positions, f = function(j, at) {
        list(
          variable = variable, codes = as.integer(factors[[variable]]), positions = at,
          column = if (length(variables) > 1L) columns[[j]] else NA_integer_
        )
      })
      design$lookups <- c(design$lookups, lookups)
    }
    names <- c(names, list(own))
    count <- count + length(own)
  }
  c(design, list(names = as.character(unlist(names)), assign = rep(unique(assign), lengths(names))))
}

# The coefficients of a term, whose columns for the stand-in have these `labels`, for all the levels
# of `x`. In model.matrix(), a term's earlier variables change fastest.
spread_term <- function(labels, x, before) {
  having <- function(level) grep(stand_in[[level]], labels, fixed = TRUE)
  columns <- having(2L)
  inner <- having(3L)[[1L]] - columns[[1L]]
  coded <- if (length(having(1L)) > 0L) seq_len(nlevels(x)) else seq_len(nlevels(x))[-1L]
  names <- character(length(columns) * length(coded))
  positions <- list()
  for (j in seq_along(columns)) {
    turns <- (j - 1L) %/% inner * length(coded) + seq_along(coded) - 1L
    at <- turns * inner + (j - 1L) %% inner + 1L
    around <- strsplit(labels[[columns[[j]]]], stand_in[[2L]], fixed = TRUE)[[1L]]
    names[at] <- paste0(around[[1L]], levels(x)[coded], around[-1L])
    positions[[j]] <- replace(rep(NA_integer_, nlevels(x)), coded, before + at)
  }
  list(columns = columns, names = names, positions = positions)
}

check_design <- function(design, name, frames) {
  codes <- lapply(design$lookups, `[[`, "codes")
  if (is.finite(sum(colSums(design$matrix))) && !anyNA(c(codes, list(design$offset)), TRUE)) {
    return()
  }
  is_bad <- rowSums(!is.finite(design$matrix)) > 0
  for (x in c(codes, if (!is.null(design$offset)) list(design$offset))) is_bad <- is_bad | is.na(x)
  bad <- which(in_data_order(frames, is_bad))
  if (length(bad) > 0L) {
    abort_gpu("argument", argument = name, rows = frames$labels[bad], sprintf(
      "The formula for `%s` has a value that is not finite, in row %s.",
      name, frames$labels[[bad[[1L]]]]
    ))
  }
}

# Judges by a sample of the rows. A column that the sample shows to depend on others is only scaled,
# so that a fit can still find it to be aliased.
well_conditioned <- function(design, precision) {
  columns <- c(if (design$has_intercept) 1L, design$dense)
  if (length(design$dense) == 0L) {
    return(design)
  }
  count <- nrow(design$matrix)
  # Steps of the golden ratio, which no period in the data keeps time with.
  wanted <- max(2000L, 3L * length(columns))
  rows <- if (count <= wanted) seq_len(count) else 1 + (seq_len(wanted) * 0.6180339887) %% 1 * count
  sample <- design$matrix[rows, columns, drop = FALSE]
  sizes <- apply(abs(sample), 2L, max)
  sizes[sizes == 0] <- 1
  sample <- sweep(sample, 2L, sizes, "/")
  is_in_range <- all(sizes > 1e-6 & sizes < 1e6)
  inverse <- diag(length(columns))
  parts <- qr(sample, tol = 1e-11)
  kept <- parts$pivot[seq_len(parts$rank)]
  triangle <- qr.R(parts)[seq_along(kept), seq_along(kept), drop = FALSE]
  unit <- sweep(triangle, 2L, sqrt(colSums(triangle^2)), "/")
  limit <- c(double = 1e3, single = 30)[[precision]]
  if (is_in_range && (length(kept) < 2L || kappa(unit, exact = TRUE) < limit)) {
    return(design)
  }
  inverse[kept, kept] <- triangle * sign(diag(triangle)) / sqrt(length(rows))
  if (design$has_intercept) inverse[1L, 1L] <- 1
  design$inverse <- sweep(inverse, 2L, sizes, "*")
  design$basis <- backsolve(inverse, diag(length(columns))) / sizes
  design$matrix[, columns] <- design$matrix[, columns, drop = FALSE] %*% design$basis
  design
}

to_inner <- function(design, par) {
  for (one in design$bases) par[one$at] <- one$inverse %*% par[one$at]
  par
}

to_outer <- function(design, theta) {
  for (one in design$bases) theta[one$at] <- one$basis %*% theta[one$at]
  theta
}

outer_gradient <- function(design, gradient) {
  for (one in design$bases) gradient[one$at] <- crossprod(one$inverse, gradient[one$at])
  gradient
}

# `x` has a column for each of theta.
outer_columns <- function(design, x) {
  for (one in design$bases) x[, one$at] <- x[, one$at, drop = FALSE] %*% one$inverse
  x
}

# A predictor's value in each row, for its own part of theta.
predictor_values <- function(design, theta) {
  weights <- numeric(ncol(design$matrix))
  weights[design$dense] <- theta[utils::tail(design$positions, length(design$dense))]
  values <- as.vector(design$matrix %*% weights) + (design$offset %||% 0)
  if (design$has_intercept) values <- values + theta[[1L]]
  for (lookup in design$lookups) {
    table <- replace(theta[lookup$positions], is.na(lookup$positions), 0)
    values <- values + table[lookup$codes] * lookup_multiplier(design, lookup)
  }
  values
}

lookup_multiplier <- function(design, lookup) {
  if (is.na(lookup$column)) 1 else unname(design$matrix[, lookup$column])
}

# The predictor's whole model matrix, for theta. It is sparse if there are lookups.
predictor_matrix <- function(design) {
  dense <- unname(design$matrix[, design$dense, drop = FALSE])
  if (design$has_intercept) dense <- cbind(1, dense, deparse.level = 0L)
  if (length(design$lookups) == 0L) {
    return(dense)
  }
  if (!requireNamespace("Matrix", quietly = TRUE)) {
    abort_gpu("unsupported", "With a large factor, this needs the package Matrix. Install it.")
  }
  rows <- seq_len(nrow(dense))
  j <- c(rep(design$positions, each = nrow(dense)), unlist(lapply(design$lookups, function(lookup) {
    lookup$positions[lookup$codes]
  })))
  x <- c(dense, unlist(lapply(design$lookups, function(lookup) {
    rep_len(lookup_multiplier(design, lookup), nrow(dense))
  })))
  kept <- !is.na(j)
  Matrix::sparseMatrix(
    rep_len(rows, length(j))[kept], j[kept],
    x = x[kept], dims = c(nrow(dense), length(design$names))
  )
}
