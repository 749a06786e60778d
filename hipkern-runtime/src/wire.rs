//! Frames and hashes for what is stored.

pub(crate) use hipkern_source::implement_wire as wire;
pub(crate) use hipkern_source::wire::{Bytes, Wire};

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
