//! From the bytes of a file, as an editor saved it, to text.

use std::borrow::Cow;

/// Decodes UTF-8, or UTF-16 that has a byte order mark, and ends every line with `\n`. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

#[test]
fn every_way_to_save_a_file_gives_the_same_text() {
    let text = "// é\nint x;\n";
    let utf16: Vec<u8> = "\u{feff}// é\r\nint x;\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.as_bytes(), b"\xef\xbb\xbf// \xc3\xa9\r\nint x;\r\n", b"// \xc3\xa9\rint x;\r", &utf16] {
        assert_eq!(decode(saved), text);
    }
    assert_eq!(decode(b"/*\xe9*/"), "/*\u{fffd}*/");
}
