//! The pass plugin: entry point, options, the table of passes and the panic boundary.

#![warn(missing_docs)]

#[allow(unsafe_code)]
mod entry;
mod link_time;
mod options;
mod panics;
mod passes;
mod printers;
mod recipes;
mod selection;
