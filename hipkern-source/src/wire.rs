//! The byte format of worker messages, cache entries, embedded code and the trees of Rust bodies.
//!
//! A `u64` is 8 bytes, little-endian. Bytes, text and lists follow their length.

/// A value that can be written as bytes and read back.
pub trait Wire: Sized {
    /// Adds its bytes to `out`.
    fn put(&self, out: &mut Vec<u8>);

    /// Reads a value off the front of `input`. `None` if the bytes are no such value.
    fn take(input: &mut &[u8]) -> Option<Self>;

    /// Its bytes.
    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.put(&mut out);
        out
    }

    /// The value that is all of `input`.
    fn from_bytes(mut input: &[u8]) -> Option<Self> {
        Self::take(&mut input).filter(|_| input.is_empty())
    }
}

/// Bytes that are copied in one piece.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bytes(pub Vec<u8>);

fn put_slice(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u64).put(out);
    out.extend_from_slice(bytes);
}

fn take_slice<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(u64::take(input)?).ok()?;
    input.split_off(..length)
}

impl Wire for u64 {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_le_bytes());
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(Self::from_le_bytes(input.split_off(..8)?.try_into().ok()?))
    }
}

/// As one byte where it is small, since a body's tree is mostly such numbers.
impl Wire for u32 {
    fn put(&self, out: &mut Vec<u8>) {
        match u8::try_from(*self) {
            Ok(small) if small < u8::MAX => out.push(small),
            _ => out.extend([u8::MAX].into_iter().chain(self.to_le_bytes())),
        }
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        match *input.split_off_first()? {
            u8::MAX => Some(Self::from_le_bytes(input.split_off(..4)?.try_into().ok()?)),
            small => Some(small.into()),
        }
    }
}

impl Wire for bool {
    fn put(&self, out: &mut Vec<u8>) {
        u64::from(*self).put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(u64::take(input)? != 0)
    }
}

impl<T: Wire> Wire for Box<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        T::take(input).map(Box::new)
    }
}

impl Wire for Bytes {
    fn put(&self, out: &mut Vec<u8>) {
        put_slice(&self.0, out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(Self(take_slice(input)?.to_vec()))
    }
}

impl Wire for String {
    fn put(&self, out: &mut Vec<u8>) {
        put_slice(self.as_bytes(), out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(str::from_utf8(take_slice(input)?).ok()?.to_owned())
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        (0..u64::take(input)?).map(|_| T::take(input)).collect()
    }
}

/// As a list of one or none.
impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        u64::from(self.is_some()).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        match u64::take(input)? {
            0 => Some(None),
            1 => T::take(input).map(Some),
            _ => None,
        }
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some((A::take(input)?, B::take(input)?))
    }
}

/// Implements [`Wire`] for a struct, field by field; for an enum without fields, by position; or, as a
/// `union`, for an enum whose variants have one field each, by the numbers given.
#[macro_export]
macro_rules! implement_wire {
    (struct $name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::wire::Wire::take(input)?),+ })
            }
        }
    };
    (union $name:ident { $($number:literal $variant:ident),+ $(,)? }) => {
        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant(field) => {
                        <u64 as $crate::wire::Wire>::put(&$number, out);
                        field.put(out);
                    })+
                }
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                match <u64 as $crate::wire::Wire>::take(input)? {
                    $($number => $crate::wire::Wire::take(input).map(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
    (enum $name:ident { $($variant:ident),+ $(,)? }) => {
        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                (*self as u64).put(out);
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                let number = u64::take(input)?;
                [$(Self::$variant),+].into_iter().find(|variant| *variant as u64 == number)
            }
        }
    };
}
