//! Puts the agent's library inside the command, since `cargo install` installs only executables.
//!
//! Stable Cargo cannot hand one crate another's `cdylib`. A nested build could make it, but would compile the core a
//! second time, which takes as long as all the rest. So the command depends on the agent as on any crate, and Cargo
//! builds both its crate types in one run of the compiler, into one folder. The compiler's `--extern` says which.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::{env, fs};

use proc_macro::TokenStream;

/// Gives the library's bytes and a digest of them. A build that only checks makes no library, and gets no bytes.
#[proc_macro]
pub fn agent(_: TokenStream) -> TokenStream {
    let code = embed().unwrap_or_else(|why| format!("compile_error!({:?})", format!("cannot carry the agent: {why}")));
    code.parse().unwrap_or_default()
}

fn embed() -> Result<String, Box<dyn Error>> {
    let rlib = env::args().find_map(|argument| argument.strip_prefix("seqwatch_agent=").map(PathBuf::from));
    let Some(rlib) = rlib.filter(|path| path.extension().is_some_and(|it| it == "rlib")) else {
        return Ok("(&[], 0)".into());
    };
    let name = rlib.file_stem().and_then(|stem| stem.to_str()?.strip_prefix("lib")).ok_or("its rlib has no name")?;
    let names = [format!("lib{name}.so"), format!("lib{name}.dylib"), format!("{name}.dll")];
    let library = names.into_iter().map(|name| rlib.with_file_name(name)).find(|path| path.exists());
    let library = std::path::absolute(library.ok_or("no shared library lies beside its rlib")?)?;
    let mut digest = DefaultHasher::new();
    digest.write(&fs::read(&library)?);
    Ok(format!("(include_bytes!({library:?}), {})", digest.finish()))
}
