//! Where a module and its functions come from.

use inkwell::llvm_sys::{LLVMLinkage, core::*};

use crate::handles::{Function, Module};

impl Module {
    /// The file that was compiled, as the command line spells it. It needs no debug info.
    pub fn source_file(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetSourceFileName(self.0, &mut length) };
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
    }
}

impl Function {
    /// Whether LLVM will drop its body whatever it holds: nothing can call it, or it is only there to be inlined.
    pub fn is_spare(self) -> bool {
        use LLVMLinkage::*;
        match unsafe { LLVMGetLinkage(self.0) } {
            LLVMInternalLinkage | LLVMPrivateLinkage | LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage => unsafe {
                LLVMGetFirstUse(self.0).is_null()
            },
            linkage => linkage == LLVMAvailableExternallyLinkage,
        }
    }
}
