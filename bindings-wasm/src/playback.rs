//! The replay page's door, which the npm package does not export.

use wasm_bindgen::prelude::wasm_bindgen;

use crate::program::Files;

#[wasm_bindgen]
#[derive(Default)]
pub struct Playback {
    playback: ::playback::Playback,
    offered: Vec<(String, Vec<u8>)>,
}

#[wasm_bindgen]
impl Playback {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn compile(&mut self, files: &Files) {
        files.with_compiler(|compiler, specs| self.playback.compile(compiler, specs));
    }

    /// Takes a trace for the next [`open`](Self::open).
    pub fn offer(&mut self, name: String, contents: Vec<u8>) {
        self.offered.push((name, contents));
    }

    pub fn open(&mut self) -> Result<(), String> {
        self.playback.open(std::mem::take(&mut self.offered))
    }

    pub fn ask(&mut self, request: &str) -> Result<String, String> {
        self.playback.ask(request)
    }
}
