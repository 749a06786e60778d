//! The values in `defines(..)`, as C++ writes them.

/// A value that a macro can be defined as.
#[diagnostic::on_unimplemented(
    message = "a macro cannot be defined as a `{Self}`",
    note = "use a number, a `bool`, or a string of C++"
)]
pub trait DefineValue {
    /// The macro's text.
    fn to_cpp(&self) -> String;
}

macro_rules! values {
    ($($($ty:ty),+ => |$value:ident| $text:expr;)*) => {$($(
        impl DefineValue for $ty {
            fn to_cpp(&self) -> String {
                let $value = self;
                $text
            }
        }
    )+)*};
}

values! {
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, &str, String => |value| value.to_string();
    bool => |value| u8::from(*value).to_string();
    // `Display` writes 2.0 as 2, which would divide as an integer.
    f64 => |value| float(*value, format!("{value:?}"));
    f32 => |value| float(f64::from(*value), format!("{value:?}f"));
}

fn float(value: f64, literal: String) -> String {
    match value {
        f64::INFINITY => "INFINITY".into(),
        f64::NEG_INFINITY => "(-INFINITY)".into(),
        _ if value.is_nan() => "NAN".into(),
        _ => literal,
    }
}

#[test]
fn floats_stay_floats() {
    assert_eq!(
        [2.0f32.to_cpp(), 2.0.to_cpp(), 1e-9f32.to_cpp(), f32::NAN.to_cpp(), true.to_cpp()],
        ["2.0f", "2.0", "1e-9f", "NAN", "1"]
    );
}
