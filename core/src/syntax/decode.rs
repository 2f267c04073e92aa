//! Turns a file's bytes into text whose lines end in `\n`.

use alloc::format;
use alloc::string::String;

use encoding_rs::{Encoding, UTF_8};

use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::source::{Files, Source, Span, Text};

const IMAGES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "pdf"];

/// Adds the file to `files` and gives its whole text, or the reason to refuse it.
pub(super) fn add(source: &Source, limits: &Limits, files: &mut Files) -> Result<Text, Diagnostic> {
    let mut refuse = |cause: String, help: &str| {
        let file = files.add(source.name.clone(), String::new());
        Err(Diagnostic::error(Span::new(file, 0..0), cause).with_help(String::from(help)))
    };
    let extension = source.name.rsplit_once('.').unwrap_or_default().1;
    if IMAGES.iter().any(|image| extension.eq_ignore_ascii_case(image)) {
        return refuse("the file is an image".into(), "name the text that the image was drawn from");
    }
    if source.bytes.len() > limits.file_size {
        let cause = format!("the file is larger than {} bytes", limits.file_size);
        return refuse(cause, "the limit `file-size` sets the size");
    }
    let (text, encoding, malformed) = declared_encoding(&source.bytes).unwrap_or(UTF_8).decode(&source.bytes);
    if text.contains('\0') {
        return refuse("the file is not text".into(), "it may be an image, or UTF-16 without a byte order mark");
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let file = files.add(source.name.clone(), text.clone());
    if malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let cause = format!("the file is not valid {}", encoding.name());
        return Err(Diagnostic::error(Span::new(file, at..at), cause).with_help(String::from("save it as UTF-8")));
    }
    let span = Span::new(file, 0..text.len());
    Ok(Text::new(text, span))
}

/// The encoding in an XML declaration.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let mut parts = declaration.split(|byte| b"\"'".contains(byte));
    parts.find(|part| part.windows(8).any(|word| word == b"encoding"))?;
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(parts.next()?).map(Encoding::output_encoding)
}
