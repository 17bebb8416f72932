//! Optimization remarks.

use crate::ffi;
use crate::handles::{Function, Location};
use crate::metadata::nullable;
use crate::mirrors::RemarkKind;

/// A message to the user about a place in the source.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Remark {
    /// Decides which switch shows it.
    pub kind: RemarkKind,
    /// What the pattern of `-Rpass=` is matched against.
    pub pass: &'static str,
    /// The identifier in optimization records.
    pub name: &'static str,
    /// Without one, the function's is used.
    pub location: Option<Location>,
    /// One line, to which the host adds the place.
    pub message: String,
}

impl Function {
    /// Does nothing for a declaration, or if nobody listens for the remark's kind and pass.
    pub fn emit(self, remark: &Remark) {
        if self.is_declaration() || !self.remarks_enabled(remark.kind, remark.pass) {
            return;
        }
        let (pass, message) = (ffi::c_string(remark.pass), remark.message.as_str());
        let location = nullable(remark.location.map(Location::as_metadata)).cast();
        unsafe { ffi::prs_emit_remark(self, remark.kind, pass.as_ptr(), remark.name.into(), location, message.into()) }
    }

    /// Whether anyone listens, so that costly messages need not be composed.
    pub fn remarks_enabled(self, kind: RemarkKind, pass: &str) -> bool {
        unsafe { ffi::prs_remarks_enabled(self.context(), kind, pass.into()) }
    }
}
