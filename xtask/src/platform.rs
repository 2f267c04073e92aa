//! The platforms that seqwatch is packaged for, and the names of its files there.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Platform {
    /// As `Packed.java` names the platform of a JVM.
    pub name: &'static str,
    /// Rust's target, when it is built from another platform.
    pub target: &'static str,
}

pub const ALL: [Platform; 6] = [
    Platform { name: "linux-x86_64", target: "x86_64-unknown-linux-gnu" },
    Platform { name: "linux-x86_64-musl", target: "x86_64-unknown-linux-musl" },
    Platform { name: "linux-aarch64", target: "aarch64-unknown-linux-gnu" },
    Platform { name: "macos-x86_64", target: "x86_64-apple-darwin" },
    Platform { name: "macos-aarch64", target: "aarch64-apple-darwin" },
    Platform { name: "windows-x86_64", target: "x86_64-pc-windows-gnu" },
];

impl Platform {
    pub fn named(name: &str) -> Result<Self> {
        let names = || ALL.map(|platform| platform.name).join(", ");
        ALL.into_iter().find(|it| it.name == name).with_context(|| format!("{name} is none of {}", names()))
    }

    /// This machine's, which need not be one of [`ALL`].
    pub fn own() -> Self {
        let name = format!("{OS}-{ARCH}{}", if cfg!(target_env = "musl") { "-musl" } else { "" });
        Self::named(&name).unwrap_or(Self { name: name.leak(), target: "" })
    }

    pub fn is(self, system: &str) -> bool {
        self.name.starts_with(system)
    }

    pub fn command(self) -> &'static str {
        if self.is("windows") { "seqwatch.exe" } else { "seqwatch" }
    }

    pub fn library(self, stem: &str) -> String {
        match self.name.split('-').next() {
            Some("windows") => format!("{stem}.dll"),
            Some("macos") => format!("lib{stem}.dylib"),
            _ => format!("lib{stem}.so"),
        }
    }

    /// As VS Code names it.
    pub fn vscode(self) -> Option<&'static str> {
        Some(match self.name {
            "linux-x86_64" => "linux-x64",
            "linux-x86_64-musl" => "alpine-x64",
            "linux-aarch64" => "linux-arm64",
            "macos-x86_64" => "darwin-x64",
            "macos-aarch64" => "darwin-arm64",
            "windows-x86_64" => "win32-x64",
            _ => return None,
        })
    }

    /// As in `seqwatch-0.1.0-x86_64-linux.tar.gz`.
    pub fn archive(self) -> String {
        let mut parts = Vec::from_iter(self.name.split('-'));
        parts.swap(0, 1);
        format!("seqwatch-{}-{}.tar.gz", env!("CARGO_PKG_VERSION"), parts.join("-"))
    }
}
