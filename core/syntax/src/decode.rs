//! Turns a file's bytes into text whose lines end in `\n`.

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::source::{Files, Source, Span, Text};
use encoding_rs::{Encoding, UTF_8};

const IMAGES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "pdf"];

/// Adds the file to `files` and gives its whole text, or the reason to refuse it.
pub(crate) fn add(source: &Source, limits: &Limits, files: &mut Files) -> Result<Text, Diagnostic> {
    let (text, malformed) = add_lossy(source, limits, files)?;
    let Some(encoding) = malformed else { return Ok(text) };
    let at = text.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    Err(not_valid(text.span_of(at..at), encoding))
}

pub(crate) fn not_valid(span: Span, encoding: &'static Encoding) -> Diagnostic {
    Diagnostic::error(span, format!("the file is not valid {}", encoding.name()))
        .with_help(String::from("save it as UTF-8"))
}

/// Like [`add`], but bytes that do not fit the encoding become U+FFFD, and that encoding is then given too.
pub(crate) fn add_lossy(
    source: &Source,
    limits: &Limits,
    files: &mut Files,
) -> Result<(Text, Option<&'static Encoding>), Diagnostic> {
    let mut refuse = |cause: String, help: &str| {
        let file = files.add(source.name().to_owned(), String::new());
        Err(Diagnostic::error(Span::new(file, 0..0), cause).with_help(String::from(help)))
    };
    let extension = source.name().rsplit_once('.').unwrap_or_default().1;
    if IMAGES.iter().any(|image| extension.eq_ignore_ascii_case(image)) {
        return refuse("the file is an image".into(), "name the text that the image was drawn from");
    }
    if source.contents().len() > limits.file_size {
        let cause = format!("the file is larger than {} bytes", limits.file_size);
        return refuse(cause, "the limit `file-size` sets the size");
    }
    let (text, encoding, malformed) = declared_encoding(source.contents()).unwrap_or(UTF_8).decode(source.contents());
    if text.contains('\0') {
        return refuse("the file is not text".into(), "it may be an image, or UTF-16 without a byte order mark");
    }
    let text = with_line_feeds(&text);
    let span = Span::new(files.add(source.name().to_owned(), text.clone()), 0..text.len());
    Ok((Text::new(text, span), malformed.then_some(encoding)))
}

/// The text of a file that may turn out to be of no interest, if `is_wanted` accepts it. It is in no [`Files`].
pub(crate) fn peek(source: &Source, is_wanted: impl FnOnce(&str) -> bool) -> Option<Text> {
    let text = UTF_8.decode(source.contents()).0;
    let text = is_wanted(&text).then(|| with_line_feeds(&text))?;
    let span = Span { end: text.len() as u32, ..Span::default() };
    Some(Text::new(text, span))
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The encoding in an XML declaration.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let mut parts = declaration.split(|byte| b"\"'".contains(byte));
    parts.find(|part| part.windows(8).any(|word| word == b"encoding"))?;
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(parts.next()?).map(Encoding::output_encoding)
}
