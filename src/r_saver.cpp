// R gives an external pointer no say in how it is serialised, but it does give an ALTREP vector
// one. So an object that must be saved holds a "saver": an empty raw vector that keeps something
// alive, and is saved as what a function of ours makes of it. It is read back as that plain value.
#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

// This header needs the two above.
#include <R_ext/Altrep.h>

namespace {

R_altrep_class_t saver_class;

SEXP call_package(SEXP function, SEXP argument) {
  SEXP name = PROTECT(Rf_mkString("strictgpu"));
  SEXP call = PROTECT(Rf_lang2(function, argument));
  SEXP result = Rf_eval(call, R_FindNamespace(name));
  UNPROTECT(2);
  return result;
}

SEXP saved_state(SEXP saver) { return call_package(R_altrep_data2(saver), R_altrep_data1(saver)); }

}  // namespace

// [[Rcpp::init]]
void register_saver(DllInfo* dll) {
  saver_class = R_make_altraw_class("saver", "strictgpu", dll);
  R_set_altrep_Length_method(saver_class, [](SEXP) -> R_xlen_t { return 0; });
  R_set_altvec_Dataptr_method(saver_class, [](SEXP, Rboolean) -> void* {
    static Rbyte nothing = 0;
    return &nothing;
  });
  R_set_altrep_Duplicate_method(saver_class, [](SEXP saver, Rboolean) {
    return R_new_altrep(saver_class, R_altrep_data1(saver), R_altrep_data2(saver));
  });
  R_set_altrep_Serialized_state_method(saver_class, saved_state);
  R_set_altrep_UnserializeEX_method(saver_class, [](SEXP, SEXP state, SEXP, int, int) {
    return call_package(Rf_install("read_saver"), state);
  });
}

// `save` is the name of a function in the package.
// [[Rcpp::export(rng = false)]]
SEXP cpp_saver(SEXP live, SEXP save) { return R_new_altrep(saver_class, live, save); }

// What `saver` keeps alive, or NULL if it has been saved and read back.
// [[Rcpp::export(rng = false)]]
SEXP cpp_saver_live(SEXP saver) {
  return R_altrep_inherits(saver, saver_class) == TRUE ? R_altrep_data1(saver) : R_NilValue;
}
