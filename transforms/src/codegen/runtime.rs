//! Calls to the helpers in `runtime.ll`.

use super::Emitter;
use polly_analysis::target::errno_accessor;
use polly_llvm::{Function, Value};

/// Buffers start on a cache line. The guard asks for this much more than they need.
pub(super) const ALIGNMENT: i64 = 64;
/// The size of `%span`.
pub(super) const SPAN_BYTES: i64 = 24;

/// Rows of a table: its first entry, the entries' stride and number, and each row's span and whether it is written.
pub(super) type Rows = (Value, Value, Value, Value, Value, bool);

/// The function `name`, which `source` defines unless the module of `user` has it already.
pub(super) fn helper(user: Function, name: &str, source: &str) -> Function {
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

impl Emitter<'_> {
    pub(super) fn call_helper(&mut self, name: &str, source: &str, arguments: &[Value]) -> Value {
        self.generated.calls_library = true;
        self.builder.call(helper(self.function, name, source), arguments).value()
    }

    fn call_runtime(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.call_helper(&format!("polly_rs.{name}"), include_str!("runtime.ll"), arguments)
    }

    /// Null if there is no memory.
    pub(super) fn allocate(&mut self, bytes: Value) -> Value {
        self.call_runtime("allocate", &[bytes])
    }

    pub(super) fn release(&mut self, block: Value) {
        self.call_runtime("release", &[block]);
    }

    /// Whether no written span overlaps any other. `list` has room for them all.
    pub(super) fn check_spans(&mut self, list: Value, rows: &[Rows], spans: &[(Value, Value, bool)]) -> Value {
        let mut next = list;
        for &(table, stride, count, begin, end, is_written) in rows {
            next = self
                .call_runtime("add_rows", &[next, table, stride, count, begin, end, self.constant(is_written.into())]);
        }
        for &(begin, end, is_written) in spans {
            next = self.call_runtime("add_span", &[next, begin, end, self.constant(is_written.into())]);
        }
        self.call_runtime("spans_are_apart", &[list, next])
    }

    /// Writes `polly: EVENT` to stderr.
    pub(super) fn trace(&mut self, event: &str) {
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
        self.call_helper(&name, &source, &[]);
    }
}

/// Keeps a later run from finding a helper by its name. By then LLVM may have specialized it for its callers.
pub fn retire_helper(function: Function) {
    if let Some(name) = function.name().strip_prefix("polly_rs.") {
        function.value().set_name(&format!("polly_rs_used.{name}"));
    }
}
