// Bytes as characters.
#ifndef HIPKERN_RUST_ASCII_H
#define HIPKERN_RUST_ASCII_H

#include <hipkern/rust/types.h>

namespace rs {

RS_FN bool is_ascii(u8 c) { return c < 128; }
RS_FN bool is_ascii_digit(u8 c) { return '0' <= c && c <= '9'; }
RS_FN bool is_ascii_lowercase(u8 c) { return 'a' <= c && c <= 'z'; }
RS_FN bool is_ascii_uppercase(u8 c) { return 'A' <= c && c <= 'Z'; }
RS_FN u8 to_ascii_lowercase(u8 c) { return rs::is_ascii_uppercase(c) ? u8(c - 'A' + 'a') : c; }
RS_FN u8 to_ascii_uppercase(u8 c) { return rs::is_ascii_lowercase(c) ? u8(c - 'a' + 'A') : c; }
RS_FN bool is_ascii_alphabetic(u8 c) { return rs::is_ascii_lowercase(c) || rs::is_ascii_uppercase(c); }
RS_FN bool is_ascii_alphanumeric(u8 c) { return rs::is_ascii_alphabetic(c) || rs::is_ascii_digit(c); }
RS_FN bool is_ascii_hexdigit(u8 c) {
    return rs::is_ascii_digit(c) || (rs::is_ascii_alphabetic(c) && rs::to_ascii_lowercase(c) <= 'f');
}
// Rust leaves out the vertical tab.
RS_FN bool is_ascii_whitespace(u8 c) { return c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r'; }

}  // namespace rs

#endif
