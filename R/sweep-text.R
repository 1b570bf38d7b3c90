# Kernel text rewritten for a sweep: in double precision, and as a function of one number.

rewritten <- function(text, change) {
  parts <- cpp_tokens(text)
  paste0(parts$gaps, change(parts$tokens), collapse = "")
}

replaced <- function(tokens, table) {
  ifelse(tokens %in% names(table), table[tokens], tokens)
}

lagged <- function(tokens, by = 1L) c(rep("", by), tokens)[seq_along(tokens)]

# The functions that CUDA has in float under the same name with an f.
suffixed_functions <- paste0(
  "a?(sin|cos|tan)h?|atan2|(sin|cos|sincos)(pi)?|r?(sqrt|cbrt|hypot)|r?norm([34]d)?|",
  "exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow|erfc?(inv)?|erfcx|normcdf(inv)?|[lt]gamma|[jy][01n]|",
  "cyl_bessel_i[01]|ceil|floor|trunc|l{0,2}(rint|round)|nearbyint|f(abs|dim|ma|max|min|mod)|",
  "remainder|remquo|copysign|frexp|ldexp|scalbl?n|modf"
)

# Quick forms that have no double of the same shape.
quick_forms <- c(
  native_divide = "SWEEP_DIVIDE", half_divide = "SWEEP_DIVIDE", `__fdividef` = "SWEEP_DIVIDE",
  fdividef = "SWEEP_DIVIDE", native_recip = "SWEEP_INVERT", half_recip = "SWEEP_INVERT",
  `__saturatef` = "SWEEP_SATURATE", `__frsqrt_rn` = "rsqrt", `__fmaf_rn` = "fma",
  `__fadd_rn` = "SWEEP_ADD", `__fsub_rn` = "SWEEP_SUBTRACT", `__fmul_rn` = "SWEEP_MULTIPLY",
  `__fdiv_rn` = "SWEEP_DIVIDE", `__frcp_rn` = "SWEEP_INVERT", `__fsqrt_rn` = "sqrt"
)

quick_macros <- "#define SWEEP_DIVIDE(x, y) ((double)(x) / (y))
#define SWEEP_INVERT(x) (1.0 / (x))
#define SWEEP_SATURATE(x) fmin(fmax((double)(x), 0.0), 1.0)
#define SWEEP_ADD(x, y) ((double)(x) + (y))
#define SWEEP_SUBTRACT(x, y) ((double)(x) - (y))
#define SWEEP_MULTIPLY(x, y) ((double)(x) * (y))
"

widened_tokens <- function(tokens, dialect) {
  is_defined <- lagged(tokens) %in% c("define", "undef", "ifdef", "ifndef", "defined") |
    lagged(tokens, 2L) == "defined" & lagged(tokens) == "("
  wide <- sub("^(convert_|make_)?float([0-9]*(_rt[enpz])?)$", "\\1double\\2", tokens)
  wide <- sub("^(0[xX].*[pP][-+]?[0-9]+|[0-9.][0-9.eE+-]*)[fF]$", "\\1", wide)
  if (dialect == "cuda") {
    # Not with `perl = TRUE`, where sub() gives "" for any group if one past the ninth has matched.
    wide <- sub(sprintf("^(__)?(%s)f$", suffixed_functions), "\\2", wide)
  }
  used <- replaced(wide, quick_forms)
  used <- sub("^(native|half)_(sin|cos|tan|r?sqrt|(exp|log)(2|10)?|powr)$", "\\2", used)
  used <- sub("^(M_[A-Z0-9_]+)_F$", "\\1", used)
  used <- sub("^(FLT_(MAX|MIN|EPSILON)|MAXFLOAT|HUGE_VALF|INFINITY|NAN)$", "((double)\\1)", used)
  wide[!is_defined] <- used[!is_defined]
  suffixes <- which(tokens %in% c("f", "F") & lagged(tokens) == "##")
  wide[c(suffixes, suffixes - 1L)] <- ""
  wide
}

# What would mean something else in double, or stay narrow.
narrow_token <- function(tokens) {
  narrow <- grepl(paste0(
    "^(as_(float|u?int|u?short|u?char)[0-9]*|__\\w*(float|half)\\w*|__f[a-z]+_r[nzud]|",
    "half[0-9]*|v(load|store)a?_half\\w*|nextafterf?|asm|__asm__|union|reinterpret_cast|memcpy)$"
  ), tokens)
  is_pun <- tokens == "&" & lagged(tokens) == ")" & lagged(tokens, 2L) == "*"
  c(tokens[narrow], if (any(is_pun)) "a cast of an address")[1L]
}

widened_side <- function(recipe, device) {
  refuse <- function(problem, parent = NULL) {
    abort_gpu("unsupported", parent = parent, c(
      sprintf("%s() cannot be put in double precision: %s.", recipe$name, problem),
      i = "Give a `reference`."
    ))
  }
  if (is.null(recipe$code)) refuse("it is precompiled")
  kernel <- cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))
  widen <- function(text) {
    rewritten(text, function(tokens) widened_tokens(tokens, kernel$dialect))
  }
  recipe$code$text <- paste0(quick_macros, widen(kernel$text))
  recipe$defines[] <- vapply(recipe$defines, widen, "")
  texts <- paste(c(recipe$code$text, recipe$defines), collapse = "\n")
  narrow <- narrow_token(cpp_tokens(texts)$tokens)
  if (!is.na(narrow)) refuse(sprintf("it depends on the format, through %s", narrow))
  recipe$precision <- "double"
  recipe$options <- grep("^-+(cl-)?std=", recipe$options, value = TRUE)
  tryCatch(
    {
      read <- cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))
      text_side(build_from_recipe(recipe, device), read$parameters, recipe)
    },
    strictgpu_error_build = function(error) refuse("that text does not build", error)
  )
}

sweep_text <- function(file) {
  paths <- system.file("sweep", c("floats.h", file), package = "strictgpu", mustWork = TRUE)
  paste0(unlist(lapply(paths, readLines)), "\n", collapse = "")
}

cuda_spellings <- c(
  `__kernel` = "extern \"C\" __global__", `__global` = "", as_float = "__uint_as_float",
  get_global_id = "SWEEP_ITEM", atomic_max = "atomicMax", atomic_add = "atomicAdd",
  as_ulong = "(sweep_word)__double_as_longlong", as_double = "__longlong_as_double",
  uint = "unsigned", SWEEP_FUNCTION = "__device__", sweep_word = "unsigned long long"
)

judge_text <- function(dialect = "opencl") {
  text <- sweep_text("judge.cl")
  if (dialect == "opencl") {
    return(rewritten(text, function(x) replaced(x, c(SWEEP_FUNCTION = "", sweep_word = "ulong"))))
  }
  paste0(
    "#define SWEEP_ITEM(axis) (blockIdx.x * blockDim.x + threadIdx.x)\n",
    "typedef unsigned long long sweep_word;\n",
    rewritten(text, function(tokens) replaced(tokens, cuda_spellings))
  )
}

# With these, a kernel is a function that computes element 0 of vectors of its caller's.
function_spellings <- list(
  opencl = c(
    `__kernel` = "", kernel = "", `__global` = "", global = "", get_global_id = "SWEEP_ZERO"
  ),
  cuda = c(
    `__global__` = "__device__", threadIdx = "dim3(0, 0, 0)", blockIdx = "dim3(0, 0, 0)",
    blockDim = "dim3(1, 1, 1)", gridDim = "dim3(1, 1, 1)"
  )
)

# The recipe of a judge that computes the truth itself, which saves writing and reading 32 bytes for
# each input; NULL if the reference does not lend itself to that.
inlined_judge <- function(truth, fixed) {
  recipe <- truth$recipe
  if (is.null(recipe$code) || truth$format != "double" || length(recipe$options) > 0L) {
    return(NULL)
  }
  kernel <- cpp_read_kernel(recipe$code$text, recipe$name, recipe_options(recipe))
  needs <- kernel$needs[c("barriers", "local_memory", if (kernel$dialect == "opencl") "geometry")]
  # A read through the cache for constants is of global memory alone.
  if (any(nzchar(needs)) || "__ldg" %in% cpp_words(kernel$text) || !all(is.finite(unlist(fixed)))) {
    return(NULL)
  }
  values <- c("sweep_x", sprintf("%a", as.double(fixed[names(truth$names)[-1L]])))
  names(values) <- truth$names
  own <- paste0("sweep_", seq_along(truth$types))
  passed <- paste0(ifelse(names(truth$types) %in% truth$scalars, "", "&"), own)
  is_cuda <- kernel$dialect == "cuda"
  recipe$code$text <- paste0(
    judge_text(kernel$dialect), "#define SWEEP_ZERO(axis) ((size_t)0)\n",
    rewritten(kernel$text, function(x) replaced(x, function_spellings[[kernel$dialect]])),
    "\n", if (is_cuda) "__device__ ", "double sweep_truth(double sweep_x) {\n",
    "  double sweep_y = (double)NAN;\n",
    paste0("  ", truth$types, " ", own, " = ", values[names(truth$types)], ";\n", collapse = ""),
    sprintf(
      "  %s(&sweep_y, 1, %s);\n  return sweep_y;\n}\n",
      if (is_cuda) kernel$cxx_name else kernel$name, toString(passed)
    )
  )
  recipe
}
