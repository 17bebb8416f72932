//! The user's names for the symbols in records and profiles.

/// What the plugin has moved to `NAME.polly` still belongs to `NAME`, and so do the parts that LLVM splits off.
pub fn function(symbol: &str) -> String {
    let cut = [".polly", ".llvm.", ".cold"].iter().filter_map(|suffix| symbol.find(suffix)).min();
    let symbol = &symbol[..cut.unwrap_or(symbol.len())];
    cpp(symbol).or_else(|| fortran(symbol)).unwrap_or_else(|| symbol.to_owned())
}

/// Whether this is one of the routines that the optimized nests of a source share. They have no source lines.
pub fn is_shared_routine(function: &str) -> bool {
    function.starts_with("polly_rs.") || function.starts_with("polly_rs_used.")
}

/// Whether two names may be those of one function: perf leaves out the parameters.
pub fn agree(whole: &str, perhaps_short: &str) -> bool {
    whole.strip_prefix(perhaps_short).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
}

fn cpp(symbol: &str) -> Option<String> {
    cpp_demangle::Symbol::new(symbol.starts_with("_Z").then_some(symbol)?).ok()?.demangle().ok()
}

/// Flang writes names in lower case, each after a capital for its kind: module, submodule, host or procedure.
fn fortran(symbol: &str) -> Option<String> {
    let scopes = symbol.strip_prefix("_Q")?.strip_prefix(['M', 'F', 'P'])?;
    let names = scopes.split(['S', 'F', 'P']).filter(|name| !name.is_empty());
    Some(names.collect::<Vec<_>>().join("::")).filter(|name| !name.contains(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    #[test]
    fn symbols_get_the_names_of_the_source() {
        for (symbol, name) in [
            ("_ZN4Grid5relaxEi.polly.2", "Grid::relax(int)"),
            ("relax.llvm.1234", "relax"),
            ("_QMgridPrelax.polly", "grid::relax"),
            ("_QMgridSpartFrelaxPsweep", "grid::part::relax::sweep"),
            ("_QFPsweep", "sweep"),
            ("_QQmain", "_QQmain"),
            ("polly_rs.routine.2", "polly_rs.routine.2"),
        ] {
            assert_eq!(super::function(symbol), name);
        }
    }
}
