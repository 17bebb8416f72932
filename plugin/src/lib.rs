//! The pass plugin: entry point, options, the table of passes and the panic boundary.

#[allow(unsafe_code)]
mod entry;
mod options;
mod panics;
mod passes;
mod printers;
mod recipes;
