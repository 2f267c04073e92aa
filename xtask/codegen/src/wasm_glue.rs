//! `wasm-glue MODULE FOLDER` writes the finished WebAssembly module and its JavaScript glue.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: wasm-glue MODULE FOLDER") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.reset_state_function(true).remove_name_section(true).generate(folder)
}
