//! The byte format of worker messages, cache entries and embedded code.
//!
//! A number is 8 bytes, little-endian. Bytes, text and lists follow their length.

/// A value that can be written as bytes and read back.
pub(crate) trait Wire: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Reads a value off the front of `input`. `None` if the bytes are no such value.
    fn take(input: &mut &[u8]) -> Option<Self>;

    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.put(&mut out);
        out
    }

    fn from_bytes(mut input: &[u8]) -> Option<Self> {
        Self::take(&mut input).filter(|_| input.is_empty())
    }
}

/// Bytes that are copied in one piece.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bytes(pub Vec<u8>);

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
macro_rules! wire {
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
                match u64::take(input)? {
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
pub(crate) use wire;

/// Frames `payload` for storage: magic, version, length, BLAKE3 hash, payload.
pub(crate) fn seal(magic: &[u8; 8], version: u64, payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u64).to_le_bytes();
    [magic, &version.to_le_bytes()[..], &length, blake3::hash(payload).as_bytes(), payload].concat()
}

/// The payload of the frame that starts `bytes`, if it is whole and of this version.
pub(crate) fn unseal<'a>(magic: &[u8; 8], version: u64, bytes: &'a [u8]) -> Option<&'a [u8]> {
    let mut rest = bytes.strip_prefix(magic)?;
    let (found, length) = <(u64, u64)>::take(&mut rest)?;
    let hash = rest.split_off(..blake3::OUT_LEN)?;
    let payload = rest.get(..usize::try_from(length).ok()?)?;
    (found == version && blake3::hash(payload) == *hash).then_some(payload)
}

/// A hash of a sequence of fields, in which no two sequences run together.
#[derive(Clone, Default)]
pub(crate) struct Digest(blake3::Hasher);

impl Digest {
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        let field = field.as_ref();
        self.0.update(&(field.len() as u64).to_le_bytes()).update(field);
        self
    }

    /// 128 bits, in hexadecimal.
    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

#[test]
fn a_frame_opens_only_when_whole_and_of_its_version() {
    let value = vec![("a".to_owned(), Bytes(vec![1, 2, 3]))];
    let frame = seal(b"testtest", 1, &value.to_bytes());
    assert_eq!(unseal(b"testtest", 1, &frame).and_then(Wire::from_bytes), Some(value));
    assert_eq!(unseal(b"testtest", 2, &frame), None);
    for at in 0..frame.len() {
        let mut damaged = frame.clone();
        damaged[at] ^= 1;
        assert_eq!(unseal(b"testtest", 1, &damaged), None);
        assert_eq!(unseal(b"testtest", 1, &frame[..at]), None);
    }
}
