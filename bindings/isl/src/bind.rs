//! The macros that turn one line into one bound function.
//!
//! A line names the C function and marks each object argument as `take` or `keep`, as isl's headers do. Those
//! marks are the whole safety argument: a taken object is copied first, a kept one is lent.

use crate::context::{self, Result};
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};

pub(crate) type Raw = *mut c_void;

unsafe extern "C" {
    fn free(pointer: *mut c_void);
}

pub(crate) trait Argument {
    type C;
    /// A failed object is never handed to isl.
    fn failed(&self) -> bool {
        false
    }
    fn keep(&self) -> Self::C;
    fn take(&self) -> Self::C {
        self.keep()
    }
}

pub(crate) trait Outcome {
    type C;
    fn failure() -> Self;
    /// # Safety
    /// `raw` is what the C function returned, and ownership passes to the result.
    unsafe fn adopt(raw: Self::C) -> Self;
}

/// Stands for this thread's context in an argument list.
pub(crate) struct Ctx;

macro_rules! plain_argument {
    ($($rust:ty => $c:ty, |$value:ident| $convert:expr;)*) => {$(
        impl $crate::bind::Argument for $rust {
            type C = $c;
            fn keep(&self) -> $c {
                let $value = self;
                $convert
            }
        }
    )*};
}

plain_argument! {
    Ctx => Raw, |_ctx| context::raw();
    usize => c_uint, |value| *value as c_uint;
    i64 => std::ffi::c_long, |value| *value;
    &CStr => *const c_char, |value| value.as_ptr();
    Raw => Raw, |value| *value;
}

macro_rules! checked_outcome {
    ($($rust:ty, $c:ty, |$raw:ident| $convert:expr;)*) => {$(
        impl Outcome for Result<$rust> {
            type C = $c;
            fn failure() -> Self {
                Err(context::last_error())
            }
            unsafe fn adopt($raw: $c) -> Self {
                $convert.ok_or_else(context::last_error)
            }
        }
    )*};
}

/// A string that isl still owns.
pub(crate) struct Borrowed(pub String);

checked_outcome! {
    bool, c_int, |raw| (raw >= 0).then_some(raw > 0);
    usize, c_int, |raw| usize::try_from(raw).ok();
    // SAFETY: a non-null result is a C string.
    Borrowed, *const c_char, |raw| unsafe { copy_text(raw) }.map(Borrowed);
    // SAFETY: a non-null result is a C string from malloc.
    String, *mut c_char, |raw| unsafe { (copy_text(raw), free(raw.cast())) }.0;
}

unsafe fn copy_text(raw: *const c_char) -> Option<String> {
    // SAFETY: the caller passes null or a C string.
    (!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned())
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("no NUL is left")
}

/// Declares owning handles.
macro_rules! objects {
    ($($(#[$doc:meta])* $vis:vis $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        $vis struct $name(pub(crate) $crate::bind::Raw);

        const _: () = {
            use $crate::bind::{Argument, Outcome, Raw};
            unsafe extern "C" {
                #[link_name = concat!($prefix, "_copy")]
                fn copy(object: Raw) -> Raw;
                #[link_name = concat!($prefix, "_free")]
                fn free(object: Raw) -> Raw;
            }
            impl Clone for $name {
                fn clone(&self) -> Self {
                    // SAFETY: the handle is null or owns a reference.
                    $name(if self.0.is_null() { self.0 } else { unsafe { copy(self.0) } })
                }
            }
            impl Drop for $name {
                fn drop(&mut self) {
                    // SAFETY: the handle is null, which isl ignores, or owns a reference.
                    unsafe { free(self.0) };
                }
            }
            impl Argument for &$name {
                type C = Raw;
                fn failed(&self) -> bool {
                    self.0.is_null()
                }
                fn keep(&self) -> Raw {
                    self.0
                }
                fn take(&self) -> Raw {
                    std::mem::ManuallyDrop::new($name::clone(self)).0
                }
            }
            impl Outcome for $name {
                type C = Raw;
                fn failure() -> Self {
                    $name(std::ptr::null_mut())
                }
                unsafe fn adopt(raw: Raw) -> Self {
                    $name(raw)
                }
            }
        };
    )*};
}

/// Calls one C function: `call!(isl_set_union(take a: &Set, take b: &Set) -> Set)`.
macro_rules! call {
    ($function:ident($($mode:ident $value:tt: $type:ty),*) -> $result:ty) => {{
        use $crate::bind::{Argument, Outcome};
        #[allow(clashing_extern_declarations)]
        unsafe extern "C" {
            fn $function($(_: <$type as Argument>::C),*) -> <$result as Outcome>::C;
        }
        if $crate::context::is_spent() $(|| <$type as Argument>::failed(&$value))* {
            <$result as Outcome>::failure()
        } else {
            // SAFETY: no argument is null, and the marks follow isl's header.
            unsafe { <$result as Outcome>::adopt($function($(<$type as Argument>::$mode(&$value)),*)) }
        }
    }};
}

/// Declares methods: `pub union = isl_set_union(take, take other: &Set) -> Set;`. The first mark is `self`'s.
macro_rules! methods {
    ($owner:ident: $($(#[$doc:meta])* $vis:vis $name:ident = $function:ident(
        $own:ident $(, $mode:ident $argument:ident: $type:ty)*) -> $result:ty;)*) => {
        impl $owner {$(
            $(#[$doc])*
            #[must_use = "isl objects are never changed in place"]
            $vis fn $name(&self $(, $argument: $type)*) -> $result {
                call!($function($own self: &$owner $(, $mode $argument: $type)*) -> $result)
            }
        )*}
    };
}

/// Prints and parses in isl's notation.
macro_rules! text_form {
    ($($name:ident: $print:ident, $parse:ident;)*) => {$(
        impl $name {
            /// Reads isl's notation. Malformed text gives a failed object.
            pub fn parse(text: &str) -> $name {
                use $crate::bind::Ctx;
                let owned = $crate::bind::c_string(text);
                let text = owned.as_c_str();
                call!($parse(keep Ctx: Ctx, keep text: &std::ffi::CStr) -> $name)
            }
        }
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let text = call!($print(keep self: &$name) -> $crate::context::Result<String>);
                f.write_str(text.as_deref().unwrap_or("<failed>"))
            }
        }
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}
