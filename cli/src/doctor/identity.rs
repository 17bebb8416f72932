//! Tells which LLVM a compiler and a plugin were built from.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// With its major version.
    Clang(u32),
    Flang(u32),
    /// Its version numbers are not LLVM's.
    AppleClang,
    Gcc,
    Unknown,
}

impl Compiler {
    /// From the output of `--version`.
    pub fn identify(version: &str) -> Compiler {
        let major = |name: &str| number_after(version.as_bytes(), &format!("{name} version "));
        if major("Apple clang").is_some() {
            Compiler::AppleClang
        } else if let Some(major) = major("flang").or_else(|| major("flang-new")) {
            Compiler::Flang(major)
        } else if let Some(major) = major("clang") {
            Compiler::Clang(major)
        } else if version.contains("Free Software Foundation") {
            Compiler::Gcc
        } else {
            Compiler::Unknown
        }
    }
}

/// The major version of LLVM that the plugin's file names.
pub fn plugin_llvm(file: &[u8]) -> Option<u32> {
    number_after(file, "polly-rs built for LLVM ")
}

fn number_after(bytes: &[u8], prefix: &str) -> Option<u32> {
    memchr::memmem::find_iter(bytes, prefix).map(|start| &bytes[start + prefix.len()..]).find_map(|rest| {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(&rest[..digits]).ok()?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compilers_are_told_apart() {
        for (version, expected) in [
            ("Debian clang version 22.1.8 (1~deb12u1)", Compiler::Clang(22)),
            ("Android (12285214, based on r522817b) clang version 18.0.2", Compiler::Clang(18)),
            ("flang-new version 19.1.7", Compiler::Flang(19)),
            ("Apple clang version 17.0.0 (clang-1700.0.13.5)", Compiler::AppleClang),
            ("cc (Debian 12.2.0-14) 12.2.0\nCopyright (C) 2022 Free Software Foundation, Inc.", Compiler::Gcc),
            ("tcc version 0.9.27", Compiler::Unknown),
        ] {
            assert_eq!(Compiler::identify(version), expected, "{version}");
        }
    }

    #[test]
    fn the_marker_needs_its_number() {
        assert_eq!(plugin_llvm(b"\xffpolly-rs built for LLVM \0polly-rs built for LLVM 19\0"), Some(19));
        assert_eq!(plugin_llvm(b"polly-rs built for LLVM "), None);
    }
}
