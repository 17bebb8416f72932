//! Calls to the helpers in `runtime.ll`.

use super::emitter::Emitter;
use super::helpers::{runtime, tracer};
use polly_llvm::Value;

/// The size of `%span`.
pub(super) const SPAN_BYTES: i64 = 24;

/// Rows of a table: its first entry, the entries' stride and number, and each row's span and whether it is written.
pub(super) type Rows = (Value, Value, Value, Value, Value, bool);

impl Emitter<'_> {
    fn call_runtime(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.generated.calls_library = true;
        self.builder.call(runtime(self.function, name), arguments).value()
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
        self.generated.calls_library = true;
        self.builder.call(tracer(self.function, event), &[]);
    }
}
