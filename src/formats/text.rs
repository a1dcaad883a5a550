//! Bytes to text, whichever program saved them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// About five million fixes. Files are read whole, so this bounds memory too.
const MAX_FILE_MIB: u64 = 256;
const MAX_FILE_BYTES: u64 = MAX_FILE_MIB << 20;

/// How the likeliest wrong files begin, what they are, and how to get text out of them.
const SIGNATURES: [(&[u8], &str, &str); 4] = [
    (b"PK\x03\x04", "a zip archive or an xlsx workbook", "unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an xls workbook", "save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip", "unpack it first"),
    (b"%PDF-", "a PDF document", "export the data as CSV"),
];

/// Why a file gave no text.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error("cannot read the file: {0}")]
    Unreadable(io::Error),
    #[error("the file is larger than {MAX_FILE_MIB} MiB; split it, or keep fewer rows")]
    TooLarge,
    #[error("the file is empty; check that the export finished")]
    Empty,
    #[error("the file is {kind}, not text; {fix}")]
    Packed { kind: &'static str, fix: &'static str },
    #[error("line {line} holds a zero byte, so the file is binary or damaged; export it again as UTF-8 text")]
    Binary { line: usize },
    #[error("the file begins as {0} but holds bytes that are not; export it again as UTF-8 text")]
    Damaged(&'static str),
}

/// The bytes of a file, unless there are too many.
pub fn load(path: &Path) -> Result<Vec<u8>, TextError> {
    let file = File::open(path).map_err(TextError::Unreadable)?;
    let size_bytes = file.metadata().map_err(TextError::Unreadable)?.len();
    check_size(size_bytes)?;
    // A pipe reports no size, so the read needs a bound of its own.
    let mut bytes = Vec::with_capacity(size_bytes as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(TextError::Unreadable)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// The text in `bytes`, with every line ending in `\n`. UTF-8 with Unix line ends is not copied.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    check_size(bytes.len() as u64)?;
    if let Some(&(_, kind, fix)) = SIGNATURES.iter().find(|(signature, ..)| bytes.starts_with(signature)) {
        return Err(TextError::Packed { kind, fix });
    }
    let mut text = match Encoding::for_bom(bytes).or_else(|| Some((unmarked_utf16(bytes)?, 0))) {
        Some((encoding, mark_bytes)) => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark_bytes..])
            .ok_or(TextError::Damaged(encoding.name()))?,
        None => UTF_8
            .decode_without_bom_handling_and_without_replacement(bytes)
            .unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0),
    };
    if text.contains('\r') {
        text = with_unix_line_ends(&text).into();
    }
    if let Some(at) = text.find('\0') {
        return Err(TextError::Binary { line: text[..at].matches('\n').count() + 1 });
    }
    if text.trim_start().is_empty() { Err(TextError::Empty) } else { Ok(text) }
}

/// A piece of a file, quoted for a message: short, and safe to print on a terminal.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

fn check_size(size_bytes: u64) -> Result<(), TextError> {
    if size_bytes > MAX_FILE_BYTES { Err(TextError::TooLarge) } else { Ok(()) }
}

/// Tables are mostly ASCII, so in UTF-16 every other byte is zero, and which one tells the byte order.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = bytes.chunks_exact(2).take(512);
    let mostly_zero = |at: usize| 2 * pairs.clone().filter(|pair| pair[at] == 0).count() > pairs.len();
    match (mostly_zero(0), mostly_zero(1)) {
        (true, false) => Some(UTF_16BE),
        (false, true) => Some(UTF_16LE),
        _ => None,
    }
}

fn with_unix_line_ends(text: &str) -> String {
    let mut pieces = text.split('\r');
    let mut unix = String::with_capacity(text.len());
    unix.extend(pieces.next());
    for piece in pieces {
        unix.push('\n');
        unix.push_str(piece.strip_prefix('\n').unwrap_or(piece));
    }
    unix
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "Zoë,1\n";
        for marked in [text.to_owned(), format!("\u{feff}{text}")] {
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [marked.as_bytes(), &little, &big, b"Zo\xeb,1\n"] {
                assert_eq!(decode(bytes).unwrap(), text);
            }
        }
    }

    #[test]
    fn line_ends_may_be_mixed() {
        assert_eq!(decode(b"a\r\nb\rc\n\r\nd").unwrap(), "a\nb\nc\n\nd");
    }

    #[test]
    fn an_oversized_file_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert!(matches!(load(file.path()), Err(TextError::TooLarge)));
    }
}
