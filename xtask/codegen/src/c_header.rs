//! Prints the C header of the ABI. It runs in the root of the checkout.

use anyhow::{Error, Result};

fn main() -> Result<()> {
    let config = cbindgen::Config::from_file("bindings-c/cbindgen.toml").map_err(Error::msg)?;
    cbindgen::Builder::new().with_config(config).with_src("bindings-c/src/lib.rs").generate()?.write(std::io::stdout());
    Ok(())
}
