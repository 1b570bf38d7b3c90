#' Products of matrices on a device
#'
#' These stand in for `%*%`, [crossprod()] and [tcrossprod()]. Those call them for a [gpu_vector()]
#' where R lets them: `%*%` from R 4.3, and the others from R 4.4. Before that they copy it to R.
#'
#' @details
#' strictgpu's own kernels suit a tall matrix and a thin result. They read what is pending without
#' storing it, so `gpu_crossprod(X, w * X)` needs no room for `w * X`.
#'
#' They are no BLAS. On CUDA, a product with over 64 rows and over 64 columns goes to cuBLAS, if
#' that is installed and the option `strictgpu.cublas` is not `FALSE`. Elsewhere such a product is
#' right but may be slower than R's. There are no decompositions or solvers: bring the small result
#' back with `as.matrix()`, and use R's.
#'
#' @param x,y `gpu_vector`s, or numeric or logical vectors or matrices.
#' @inheritParams gpu_order
#' @return A matrix of reals: a `gpu_vector` if `x` or `y` is one.
#' @examplesIf any(gpu_devices()$usable & gpu_devices()$fp64)
#' X <- gpu_vector(cbind(1, mtcars$wt))
#' b <- solve(as.matrix(gpu_crossprod(X)), as.matrix(gpu_crossprod(X, mtcars$mpg)))
#' head(gpu_matmul(X, b))
#' @export
gpu_matmul <- function(x, y, precision = NULL, device = NULL) {
  matrix_product(x, y, c(FALSE, FALSE), precision, device)
}

#' @rdname gpu_matmul
#' @export
gpu_crossprod <- function(x, y = NULL, precision = NULL, device = NULL) {
  matrix_product(x, y, c(TRUE, FALSE), precision, device)
}

#' @rdname gpu_matmul
#' @export
gpu_tcrossprod <- function(x, y = NULL, precision = NULL, device = NULL) {
  matrix_product(x, y, c(FALSE, TRUE), precision, device)
}

#' @rawNamespace if (getRversion() >= "4.3.0") S3method("%*%", gpu_vector, matmul_method)
#' @rawNamespace if (getRversion() >= "4.4.0") S3method(crossprod, gpu_vector, crossprod_method)
#' @rawNamespace if (getRversion() >= "4.4.0") S3method(tcrossprod, gpu_vector, tcrossprod_method)
NULL

product_method <- function(ours, base) {
  function(x, y = NULL, ...) {
    suits <- suits_device(Filter(Negate(is.null), list(x, y)))
    if (suits) ours(x, y) else in_r(base, x, values_of(y))
  }
}

matmul_method <- product_method(gpu_matmul, `%*%`)
crossprod_method <- product_method(gpu_crossprod, crossprod)
tcrossprod_method <- product_method(gpu_tcrossprod, tcrossprod)

matrix_product <- function(x, y, turned, precision, device) {
  args <- if (is.null(y) && any(turned)) list(x = x) else list(x = x, y = y)
  with_placed(args, precision, device, function(x, y = x) {
    sizes <- product_sizes(x, y, turned)
    labels <- c(
      if (is.matrix(x)) dimnames(x)[1L + turned[[1L]]] %||% list(NULL) else list(NULL),
      if (is.matrix(y)) dimnames(y)[2L - turned[[2L]]] %||% list(NULL) else list(NULL)
    )
    shape <- list(dim = as.integer(sizes[-2L]), dimnames = if (!is.null(unlist(labels))) labels)
    reals <- lapply(list(x, y), function(x) as_type(bare(x), "double"))
    with_shape(shape = shape, if (any(sizes == 0)) {
      filled(0, prod(sizes[-2L]), x)
    } else {
      multiplied(reals[[1L]], reals[[2L]], turned, sizes)
    })
  })
}

# The rows, the inner size and the columns. A vector is a row or a column, whichever fits.
product_sizes <- function(x, y, turned) {
  forms <- function(x, is_turned, is_row) {
    if (is.matrix(x)) {
      return(list(if (is_turned) rev(dim(x)) else dim(x)))
    }
    list(c(1, length(x)), c(length(x), 1))[if (is_row) 1:2 else 2:1]
  }
  are_vectors <- !is.matrix(x) && !is.matrix(y)
  is_outer <- turned[[2L]] && are_vectors
  lefts <- forms(x, turned[[1L]], !is_outer)
  if (are_vectors && min(length(x), length(y)) != 1) lefts <- lefts[1L]
  for (left in lefts) {
    right <- Find(function(right) left[[2L]] == right[[1L]], forms(y, turned[[2L]], is_outer))
    if (!is.null(right)) {
      return(as.double(c(left, right[[2L]])))
    }
  }
  abort_gpu("argument", "The sizes of `x` and `y` do not fit: non-conformable arguments.")
}

multiplied <- function(x, y, turned, sizes) {
  rows <- sizes[[1L]]
  inner <- sizes[[2L]]
  columns <- sizes[[3L]]
  # By a vector it is a sum of rows or columns.
  by_vector <- function(x, vector, is_down, others) {
    spread <- cpp_vector_cycle(vector, if (is_down) 1 else others, length(x))
    margin_sums(x * spread, if (is_down) inner else others, !is_down)
  }
  if (rows == 1 && columns == 1) {
    return(margin_sums(x * y, inner, FALSE))
  }
  if (columns == 1) {
    return(by_vector(x, y, turned[[1L]], rows))
  }
  if (rows == 1) {
    return(by_vector(y, x, !turned[[2L]], columns))
  }
  # Too few rows would leave the device idle.
  if (!turned[[1L]] && rows <= 64 && inner > 4096) {
    turn <- function(x, rows) bare(t(cpp_reshape(x, list(dim = as.integer(c(rows, inner))))))
    return(
      multiplied(turn(x, rows), if (turned[[2L]]) turn(y, columns) else y, c(TRUE, FALSE), sizes)
    )
  }
  product <- cpp_vector_multiply(x, y, turned, inner, cublas_candidates(x, min(rows, columns)))
  if (anyNA(product)) product_with_na(product, x, y, turned, sizes) else product
}

cublas_candidates <- function(x, narrowest) {
  wanted <- narrowest > 64 && gpu_device(cpp_vector_info(x)$device)$backend == "cuda" &&
    check_flag(getOption("strictgpu.cublas", TRUE), "strictgpu.cublas")
  if (!wanted) {
    return(character())
  }
  # The search takes longer than most products.
  the$cublas_candidates <- the$cublas_candidates %||% cuda_library_candidates("cublas")
  the$cublas_candidates
}

# A device's arithmetic does not keep NA apart from NaN.
product_with_na <- function(product, x, y, turned, sizes) {
  has_na <- function(x, others, is_down) {
    suppressWarnings(margin_sums(is_r_na(x), if (is_down) sizes[[2L]] else others, !is_down)) > 0
  }
  either <- gpu_outer(
    has_na(x, sizes[[1L]], turned[[1L]]), has_na(y, sizes[[3L]], !turned[[2L]]), `|`
  )
  gpu_ifelse(either, NA, gpu_ifelse(is.na(product), NaN, product))
}
