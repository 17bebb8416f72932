//! Calls to the helpers in `runtime.ll`.

use super::emitter::Emitter;
use super::helpers::helper;
use polly_llvm::Value;

/// The size of `%span`.
pub(super) const SPAN_BYTES: i64 = 24;

/// Rows of a table: its first entry, the entries' stride and number, and each row's span and whether it is written.
pub(super) type Rows = (Value, Value, Value, Value, Value, bool);

impl Emitter<'_> {
    pub(super) fn call_helper(&mut self, name: &str, source: &str, arguments: &[Value]) -> Value {
        self.generated.calls_library = true;
        self.builder.call(helper(self.function, name, source), arguments).value()
    }

    fn call_runtime(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.call_helper(&format!("polly_rs.{name}"), include_str!("runtime.ll"), arguments)
    }

    /// Null if there is no memory. No bytes need no call of the C library.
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
