# To vctrs, and so to tibbles, dplyr and ggplot2, a gpu_vector is the plain vector.

#' @rawNamespace S3method(vctrs::vec_proxy, gpu_vector, vctrs_plain)
vctrs_plain <- function(x, ...) values_of(x)

#' @rawNamespace S3method(vctrs::vec_restore, gpu_vector, vctrs_restore)
vctrs_restore <- function(x, to, ...) x

#' @rawNamespace S3method(vctrs::vec_ptype, gpu_vector, vctrs_prototype)
vctrs_prototype <- function(x, ...) {
  if (!is_gpu_vector(x)) {
    return(x)
  }
  empty <- vector(if (is_resident(x)) cpp_vector_info(x)$type else typeof(x))
  if (is.null(dim(x))) empty else array(empty, c(0L, dim(x)[-1L]), c(list(NULL), dimnames(x)[-1L]))
}

#' @rawNamespace S3method(vctrs::vec_ptype2, gpu_vector.gpu_vector, vctrs_common)
#' @rawNamespace S3method(vctrs::vec_ptype2, gpu_vector.double, vctrs_common)
#' @rawNamespace S3method(vctrs::vec_ptype2, gpu_vector.integer, vctrs_common)
#' @rawNamespace S3method(vctrs::vec_ptype2, gpu_vector.logical, vctrs_common)
#' @rawNamespace S3method(vctrs::vec_ptype2, double.gpu_vector, vctrs_common)
#' @rawNamespace S3method(vctrs::vec_ptype2, integer.gpu_vector, vctrs_common)
#' @rawNamespace S3method(vctrs::vec_ptype2, logical.gpu_vector, vctrs_common)
vctrs_common <- function(x, y, ...) vctrs::vec_ptype2(vctrs_prototype(x), vctrs_prototype(y), ...)

#' @rawNamespace S3method(vctrs::vec_cast, gpu_vector.gpu_vector, vctrs_cast)
#' @rawNamespace S3method(vctrs::vec_cast, gpu_vector.double, vctrs_cast)
#' @rawNamespace S3method(vctrs::vec_cast, gpu_vector.integer, vctrs_cast)
#' @rawNamespace S3method(vctrs::vec_cast, gpu_vector.logical, vctrs_cast)
#' @rawNamespace S3method(vctrs::vec_cast, double.gpu_vector, vctrs_cast)
#' @rawNamespace S3method(vctrs::vec_cast, integer.gpu_vector, vctrs_cast)
#' @rawNamespace S3method(vctrs::vec_cast, logical.gpu_vector, vctrs_cast)
vctrs_cast <- function(x, to, ...) vctrs::vec_cast(values_of(x), vctrs_prototype(to), ...)
