//! Modules and contexts.

use std::ffi::CStr;
use std::{fmt, ptr};

use inkwell::llvm_sys::{core::*, target::*};

use crate::ffi;
use crate::handles::{Analyses, Context, Function, Handle, Metadata, Module, Ptr, Type, Value};

impl Context {
    /// LLVM's integers have a width and no sign.
    pub fn int(self, bits: u32) -> Type {
        Type(unsafe { LLVMIntTypeInContext(self.0, bits) })
    }

    /// IEEE single precision: `float`.
    pub fn f32(self) -> Type {
        Type(unsafe { LLVMFloatTypeInContext(self.0) })
    }

    /// IEEE double precision: `double`.
    pub fn f64(self) -> Type {
        Type(unsafe { LLVMDoubleTypeInContext(self.0) })
    }

    /// The pointer type of address space 0.
    pub fn ptr(self) -> Type {
        unsafe { ffi::prs_pointer_type(self) }
    }

    /// The result type of a function that returns nothing.
    pub fn void(self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.0) })
    }

    /// Wraps metadata, so that it can be an intrinsic's argument.
    pub fn metadata_value(self, metadata: Metadata) -> Value {
        Value(unsafe { LLVMMetadataAsValue(self.0, metadata.0) })
    }

    /// Equal texts give equal handles.
    pub fn md_string(self, text: &str) -> Metadata {
        Metadata(unsafe { LLVMMDStringInContext2(self.0, text.as_ptr().cast(), text.len()) })
    }

    /// A uniqued tuple: equal operands give equal handles.
    pub fn md_node(self, operands: &[Metadata]) -> Metadata {
        Metadata(unsafe { LLVMMDNodeInContext2(self.0, ffi::array(operands), operands.len()) })
    }

    /// A node that equals no other. An empty one is an access group.
    pub fn distinct_node(self, operands: &[Metadata]) -> Metadata {
        unsafe { ffi::prs_distinct_node(self, operands.as_ptr(), operands.len(), false) }
    }

    /// A distinct node that holds itself and then `operands`, as loop IDs do.
    pub fn self_referential_node(self, operands: &[Metadata]) -> Metadata {
        unsafe { ffi::prs_distinct_node(self, operands.as_ptr(), operands.len(), true) }
    }

    /// A new domain. The name is only a comment.
    pub fn alias_domain(self, name: &str) -> Metadata {
        self.self_referential_node(&[self.md_string(name)])
    }

    /// A new scope. `alias.scope` and `noalias` take a node that lists scopes.
    pub fn alias_scope(self, domain: Metadata, name: &str) -> Metadata {
        self.self_referential_node(&[domain, self.md_string(name)])
    }

    /// Fails the compilation through the host's diagnostics.
    pub fn emit_error(self, message: &str) {
        unsafe { ffi::prs_emit_error(self, message.into()) }
    }
}

impl Module {
    /// The owner of its types and constants.
    pub fn context(self) -> Context {
        Context(unsafe { LLVMGetModuleContext(self.0) })
    }

    /// Definitions and declarations.
    pub fn functions(self) -> Vec<Function> {
        unsafe { ffi::chain(LLVMGetFirstFunction(self.0), |function: Function| LLVMGetNextFunction(function.0)) }
    }

    /// The definition or declaration with this symbol.
    pub fn function(self, name: &str) -> Option<Function> {
        Function::wrap(unsafe { LLVMGetNamedFunction(self.0, ffi::c_string(name).as_ptr()) })
    }

    /// Adds a function, under a numbered name if `name` is taken.
    pub fn add_function(self, name: &str, ty: Type) -> Function {
        assert!(ty.is_function(), "{ty} is not a function type");
        Function(unsafe { LLVMAddFunction(self.0, ffi::c_string(name).as_ptr(), ty.0) })
    }

    /// A function that exists already keeps its own type.
    pub fn get_or_declare(self, name: &str, ty: Type) -> Function {
        self.function(name).unwrap_or_else(|| self.add_function(name, ty))
    }

    /// Declares an intrinsic, given its base name and the types that it is overloaded on.
    pub fn intrinsic(self, name: &str, overloads: &[Type]) -> Function {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert!(id != 0, "{name} is not an intrinsic");
        let is_overloaded = unsafe { LLVMIntrinsicIsOverloaded(id) } != 0;
        assert!(!is_overloaded || !overloads.is_empty(), "{name} needs types");
        let count = if is_overloaded { overloads.len() } else { 0 };
        Function(unsafe { LLVMGetIntrinsicDeclaration(self.0, id, ffi::array(overloads), count) })
    }

    /// Such as `x86_64-pc-linux-gnu`. Empty if the IR names no target.
    pub fn triple(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    /// The width of pointers in address space 0.
    pub fn pointer_bits(self) -> u32 {
        8 * unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.0)) }
    }

    /// The bytes that a store writes; 0 for a type without a fixed size.
    pub fn store_size(self, ty: Type) -> u64 {
        if ty.has_fixed_size() { unsafe { LLVMStoreSizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) } } else { 0 }
    }

    /// The bytes between array elements; 0 for a type without a fixed size.
    pub fn alloc_size(self, ty: Type) -> u64 {
        if ty.has_fixed_size() { unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) } } else { 0 }
    }

    /// Adds the functions and variables of textual IR. Handles stay valid: a declaration gains its body in place,
    /// and a name that is already defined keeps its definition, so linking twice is harmless. A local symbol that
    /// has the name of one of the declarations is renamed.
    pub fn link_ir(self, text: &str) -> Result<(), String> {
        ffi::checked(|error| unsafe { ffi::prs_link_ir(self, text.into(), error) })
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unsafe { ffi::take_message(LLVMPrintModuleToString(self.0)) })
    }
}

/// A module with its own context and analysis managers, for tests. It has no target machine.
pub struct OwnedModule {
    module: Module,
    analyses: Analyses,
    managers: Ptr,
}

impl OwnedModule {
    /// Reads textual IR. The error is LLVM's message.
    pub fn parse(text: &str) -> Result<OwnedModule, String> {
        let module = Module(unsafe { LLVMModuleCreateWithNameInContext(c"test".as_ptr(), LLVMContextCreate()) });
        let mut functions = ptr::null_mut();
        let managers = unsafe { ffi::prs_managers_new(&mut functions) };
        let owned = OwnedModule { module, analyses: Analyses(functions), managers };
        ffi::checked(|error| unsafe { ffi::prs_parse_into(module, text.into(), error) })?;
        module.functions().into_iter().try_for_each(Function::verify)?;
        Ok(owned)
    }

    /// Valid while `self` lives.
    pub fn module(&self) -> Module {
        self.module
    }

    /// Valid while `self` lives.
    pub fn analyses(&self) -> Analyses {
        self.analyses
    }
}

impl Drop for OwnedModule {
    fn drop(&mut self) {
        unsafe {
            ffi::prs_managers_delete(self.managers);
            // A context deletes its modules.
            LLVMContextDispose(self.module.context().0);
        }
    }
}
