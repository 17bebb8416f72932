//! What the source calls a function. Nothing here depends on debug info.

use itertools::Itertools;
use polly_analysis::names::fortran_name;
use polly_llvm::Function;

/// What clang and flang append to a function's symbol, for the body of an OpenMP region in it.
const OUTLINED: [&str; 2] = [".omp_outlined", "..omp_par"];
/// With `-g`, clang moves each body once more, and leaves a wrapper in its place.
const OUTLINED_FOR_DEBUGGER: &str = ".omp_outlined_debug__";

/// The names that a function answers to.
pub struct Names {
    /// The last is the same with and without `-g`.
    symbols: Vec<String>,
    /// Qualified with `::`.
    source: Vec<String>,
    ignores_case: bool,
}

impl Names {
    pub fn of(function: Function) -> Names {
        let (symbol, ignores_case) = (function.name(), function.is_fortran());
        if let Some((home, number)) = openmp_region(function) {
            let Names { symbols, source, .. } = Names::of(home);
            let [symbols, source] =
                [symbols, source].map(|names| names.iter().map(|name| format!("{name}.omp{number}")).collect_vec());
            return Names { symbols: [vec![symbol], symbols].concat(), source, ignores_case };
        }
        let source = match function.demangled_name() {
            Some(name) => vec![without_brackets(&name), name],
            None if ignores_case => vec![fortran_name(&symbol)],
            None => Vec::new(),
        };
        Names { symbols: vec![symbol], source, ignores_case }
    }

    /// Leading qualifiers may be left out.
    pub fn contains(&self, wanted: &str) -> bool {
        let folded = if self.ignores_case { wanted.to_lowercase() } else { wanted.to_owned() };
        let is_tail = |name: &String| name.strip_suffix(&folded).is_some_and(|to| to.is_empty() || to.ends_with("::"));
        self.symbols.iter().any(|symbol| symbol == wanted) || self.source.iter().any(is_tail)
    }

    /// The name that overloads share.
    pub fn plain(&self) -> &str {
        self.source.first().map_or_else(|| self.symbol(), String::as_str)
    }

    /// The name of this function alone.
    pub fn symbol(&self) -> &str {
        self.symbols.last().expect("a function has a symbol")
    }
}

/// For the body of an OpenMP region: the function that it is written in, and its number there.
fn openmp_region(function: Function) -> Option<(Function, usize)> {
    let home = |symbol: &str| OUTLINED.iter().find_map(|mark| Some(symbol.split_once(mark)?.0.to_owned()));
    let (module, symbol) = (function.module(), function.name());
    let own = home(&symbol)?;
    let all = module.functions().into_iter().map(Function::name).filter(|name| home(name).as_ref() == Some(&own));
    let is_body = |name: &String| {
        name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()).ends_with(OUTLINED_FOR_DEBUGGER)
    };
    let bodies = all.max_set_by_key(is_body);
    Some((module.function(&own)?, bodies.iter().position(|name| *name == symbol)? + 1))
}

/// Drops template arguments and ABI tags.
pub fn without_brackets(name: &str) -> String {
    let (qualified, operator) = name.split_at(name.rfind("::operator").unwrap_or(name.len()));
    let mut depth = 0;
    let outside = qualified.chars().filter(|&c| {
        let was_outside = depth == 0;
        depth += i32::from(matches!(c, '<' | '[')) - i32::from(matches!(c, '>' | ']'));
        was_outside && depth == 0
    });
    outside.chain(operator.chars()).collect()
}
