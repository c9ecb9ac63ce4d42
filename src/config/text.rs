//! Bytes to text, however the file was saved.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{FileProblem, Origin, Problem};

/// Far above any real configuration, and small enough to read without stalling a tab.
pub const MAX_FILE_BYTES: usize = 32 << 20;

pub fn too_large(file: &str) -> Problem {
    Origin::new(file).problem(FileProblem::TooLarge { megabytes: MAX_FILE_BYTES >> 20 })
}

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and anything else as Windows-1252.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large(file));
    }
    let encoding = match bytes {
        [0, 1..=255, ..] => UTF_16BE,
        [1..=255, 0, ..] => UTF_16LE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    // A byte order mark goes before that choice.
    let (text, _, is_malformed) = encoding.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(Origin::new(file).problem(FileProblem::NotText));
    }
    // CRLF stays, so that an export can write it back. The parsers do not take a carriage return alone for a line's
    // end.
    Ok(if text.contains('\n') { text.into() } else { text.replace('\r', "\n") })
}

pub fn refuse_if_empty(file: &str, text: &str) -> Result<(), Problem> {
    if text.trim().is_empty() { Err(Origin::new(file).problem(FileProblem::Empty)) } else { Ok(()) }
}

/// Applies an `edit` that reads and writes LF to a text that may end its lines with CRLF.
pub fn keeping_line_ends<E>(text: &str, edit: impl FnOnce(&str) -> Result<String, E>) -> Result<String, E> {
    let edited = edit(&text.replace("\r\n", "\n"))?;
    let is_mostly_crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
    Ok(if is_mostly_crlf { edited.replace('\n', "\r\n") } else { edited })
}

/// A file's name without its folders.
pub fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let saved = [
            b"\xEF\xBB\xBF<\xC3\xA9>\r\n".to_vec(),
            b"<\xE9>\r".to_vec(),
            utf16("\u{FEFF}<é>\r\n", u16::to_le_bytes),
            utf16("<é>\n", u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode("f", &bytes).unwrap().replace("\r\n", "\n"), "<é>\n");
        }
        assert_eq!(decode("f", b"\x80\x92\x9F\xA0").unwrap(), "€’Ÿ\u{A0}");
        assert_eq!(decode("a.png", b"\x89PNG\0\0").unwrap_err().to_string(), "a.png: this is not a text file");
    }
}
