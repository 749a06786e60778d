//! From the bytes of a file, as an editor saved it, to text.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16, drops a byte order mark and ends every line with `\n`.
///
/// Bytes that are not UTF-8 are read as Latin-1. They matter only in comments and strings.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8_or_latin1(rest),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn utf8_or_latin1(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| char::from(byte)));
    }
    text.into()
}

#[test]
fn every_way_to_save_a_file_gives_the_same_text() {
    let text = "// é\nint x;\n";
    let utf16: Vec<u8> = "\u{feff}// é\r\nint x;\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.as_bytes(), b"\xef\xbb\xbf// \xc3\xa9\r\nint x;\r\n", b"// \xe9\rint x;\r", &utf16] {
        assert_eq!(decode(saved), text);
    }
}
