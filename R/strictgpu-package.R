#' @keywords internal
#' @useDynLib strictgpu, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"

# What lasts for the R session. Nothing here is filled in when the package loads.
the <- new.env(parent = emptyenv())

`%||%` <- function(x, y) if (is.null(x)) y else x

.onLoad <- function(libname, pkgname) {
  cpp_set_generated(generated)
  cpp_set_families(names(family_rows))
  offer_engines()
}

# The shared library stays: its threads and the finalizers of live objects still need its code.
# R keeps much of an unloaded namespace, so the programs are let go here.
.onUnload <- function(libpath) {
  the$programs <- NULL
  forget_generated()
  withdraw_engines()
}
