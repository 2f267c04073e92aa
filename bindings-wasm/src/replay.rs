//! Checks a recorded trace.

use seqwatch_core::trace;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::program::Program;
use crate::write_notices;

#[wasm_bindgen]
pub struct Replay(trace::Replay);

#[wasm_bindgen]
impl Replay {
    #[wasm_bindgen(constructor)]
    pub fn new(program: &Program) -> Result<Self, String> {
        Ok(Self(trace::Replay::new(program.runnable()?)))
    }

    pub fn feed(&mut self, chunk: &[u8]) -> Result<String, String> {
        self.0.feed(chunk).map_err(|error| error.to_string())?;
        Ok(write_notices(self.0.notices()))
    }

    pub fn report(&self) -> String {
        self.0.report().to_json()
    }

    pub fn finish(&mut self) -> Result<String, String> {
        Ok(self.0.finish().map_err(|error| error.to_string())?.to_json())
    }

    pub fn copy(&self) -> Self {
        Self(self.0.clone())
    }
}
