//! Keeps new code clear of the faults of LLVM's back ends.

use crate::ffi;
use crate::handles::Function;

impl Function {
    /// For a function that we have changed, whose loops LLVM may now vectorize in other ways.
    ///
    /// Where `vpmullq` is slow, LLVM 22 multiplies by `vpmadd52luq`, and then crashes if it must split that
    /// (llvm/llvm-project#183250).
    pub fn avoid_backend_faults(self) {
        let major = unsafe { ffi::prs_llvm_major() };
        let is_exposed = |features: &String| features.contains("+avx512ifma") && !features.contains("-slow-pmullq");
        if let Some(features) = self.string_attribute("target-features").filter(|own| major == 22 && is_exposed(own)) {
            self.add_attribute(&format!("target-features={features},-slow-pmullq"));
        }
    }
}
