//! Links functions that are written in IR into the module.

use polly_analysis::target::errno_accessor;
use polly_llvm::Function;

/// The function `name`, which `source` defines unless the module of `user` has it already.
pub(crate) fn helper(user: Function, name: &str, source: &str) -> Function {
    let module = user.module();
    // A helper serves only functions of its own target: another's instructions may not exist where this one runs.
    if module.function(name).is_some_and(|known| !known.has_same_target_as(user)) {
        module.functions().into_iter().filter(|known| !known.has_same_target_as(user)).for_each(retire_helper);
    }
    module.function(name).unwrap_or_else(|| {
        let accessor = errno_accessor(user).expect("a target with a C library has a known errno");
        let known = module.functions().len();
        // Only the linker knows whether there is a C library. Elsewhere a weak reference would not draw on it.
        let is_elf = !["apple", "windows"].iter().any(|system| module.triple().contains(system));
        let source =
            source.replace("ERRNO_ACCESSOR", accessor).replace("OPTIONAL", if is_elf { "extern_weak" } else { "" });
        module.link_ir(&source).expect("our own helpers are valid IR");
        let added = module.functions().into_iter().skip(known).filter(|added| !added.is_declaration());
        added.for_each(|added| added.copy_target_attributes_from(user));
        module.function(name).expect("the helper was just linked in")
    })
}

/// A function of `runtime.ll`.
pub(crate) fn runtime(user: Function, name: &str) -> Function {
    helper(user, &format!("polly_rs.{name}"), include_str!("runtime.ll"))
}

/// A function that writes `polly: EVENT` to stderr.
pub(crate) fn tracer(user: Function, event: &str) -> Function {
    let line = format!("polly: {event}\n");
    let escaped = |text: &str| text.bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>();
    let name = format!("polly_rs.trace.{event}");
    let (length, text, symbol) = (line.len(), escaped(&line), escaped(&name));
    let source = format!(
        r#"@"{symbol}.text" = private constant [{length} x i8] c"{text}"
            declare ptr @ERRNO_ACCESSOR()
            declare i64 @write(i32, ptr, i64)
            define internal void @"{symbol}"() noinline nounwind {{
              %errno = call ptr @ERRNO_ACCESSOR()
              %saved = load volatile i32, ptr %errno
              call i64 @write(i32 2, ptr @"{symbol}.text", i64 {length})
              store volatile i32 %saved, ptr %errno
              ret void
            }}"#
    );
    helper(user, &name, &source)
}

/// Keeps a later run from finding a helper by its name. By then LLVM may have specialized it for its callers.
pub fn retire_helper(function: Function) {
    if let Some(name) = function.name().strip_prefix("polly_rs.") {
        function.value().set_name(&format!("polly_rs_used.{name}"));
    }
}
