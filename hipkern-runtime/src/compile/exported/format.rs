//! A bundle's file: an [`Index`] sealed by [`crate::wire::seal`], and then the code objects, each once.
//!
//! Each has a hash of its own, so that a process reads only the index and the code that it runs.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::abi::Declared;
use crate::compile::compiled::Label;
use crate::object::{CodeObject, Origin};
use crate::wire::{Digest, Wire, seal, unseal, wire};

pub(crate) const MAGIC: &[u8; 8] = b"hipkernB";
const VERSION: u64 = 1;
/// A frame's magic, version, length and hash.
const HEAD_BYTES: u64 = 24 + blake3::OUT_LEN as u64;

pub(super) struct Index {
    pub records: Vec<Record>,
    /// As `tuning::export` gives them.
    pub winners: String,
    /// The size of all that follows it.
    code_bytes: u64,
}
wire!(struct Index { records, winners, code_bytes });

pub(super) struct Record {
    pub label: Label,
    pub symbols: Vec<(String, String)>,
    /// Its variables, if the program asked for one.
    pub declared: Option<Vec<Declared>>,
    pub place: Place,
}
wire!(struct Record { label, symbols, declared, place });

/// Where a code object is, counted from the end of the index.
#[derive(Clone)]
pub(super) struct Place {
    start: u64,
    length: u64,
    hash: String,
}
wire!(struct Place { start, length, hash });

fn hash(bytes: &[u8]) -> String {
    Digest::default().add(bytes).finish()
}

/// Collects the code of a new bundle.
#[derive(Default)]
pub(super) struct Writer {
    code: Vec<u8>,
    places: HashMap<String, Place>,
}

impl Writer {
    pub fn add(&mut self, code: &[u8]) -> Place {
        let append = |hash: &String| {
            let start = self.code.len() as u64;
            self.code.extend_from_slice(code);
            Place { start, length: code.len() as u64, hash: hash.clone() }
        };
        self.places.entry(hash(code)).or_insert_with_key(append).clone()
    }

    /// Gives the size of the file.
    pub fn finish(self, records: Vec<Record>, winners: String, file: &mut impl Write) -> io::Result<u64> {
        let code_bytes = self.code.len() as u64;
        let index = seal(MAGIC, VERSION, &Index { records, winners, code_bytes }.to_bytes());
        file.write_all(&index)?;
        file.write_all(&self.code)?;
        Ok(index.len() as u64 + code_bytes)
    }
}

/// Reads a bundle. Its errors say what is wrong with "it", and what to do.
pub(super) struct Reader<F> {
    file: F,
    size: u64,
    code_start: u64,
}

fn damaged() -> io::Error {
    io::Error::other("it is damaged; copy or export it again")
}

fn cut_short() -> io::Error {
    io::Error::other("it is cut short; copy or export it again")
}

impl<F: Read + Seek> Reader<F> {
    pub fn open(mut file: F) -> io::Result<(Self, Index)> {
        let size = file.seek(SeekFrom::End(0))?;
        let mut reader = Self { file, size, code_start: 0 };
        if !MAGIC.starts_with(&reader.bytes(0, size.min(8))?) {
            return Err(io::Error::other("it is no bundle; `hipkern cache export FILE` makes one"));
        }
        let (version, length) = <(u64, u64)>::from_bytes(&reader.bytes(8, 16)?).ok_or_else(damaged)?;
        if version != VERSION {
            return Err(io::Error::other(format!(
                "its format has version {version}, and this hipkern reads {VERSION}; export it with the tool of this \
                 program's hipkern"
            )));
        }
        reader.code_start = HEAD_BYTES.saturating_add(length);
        let frame = reader.bytes(0, reader.code_start)?;
        let index = unseal(MAGIC, VERSION, &frame).and_then(Index::from_bytes).ok_or_else(damaged)?;
        if size - reader.code_start < index.code_bytes {
            return Err(cut_short());
        }
        Ok((reader, index))
    }

    pub fn code(&mut self, record: &Record) -> io::Result<CodeObject> {
        let Record { label, symbols, declared, place } = record;
        let bytes = self.bytes(self.code_start.saturating_add(place.start), place.length)?;
        if hash(&bytes) != place.hash {
            return Err(damaged());
        }
        Ok(CodeObject {
            declared: declared.clone(),
            dependencies: label.headers.clone(),
            ..CodeObject::new(&bytes, label.target.clone(), Origin::Bundle, symbols.clone())
        })
    }

    fn bytes(&mut self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        if start.saturating_add(length) > self.size {
            return Err(cut_short());
        }
        self.file.seek(SeekFrom::Start(start))?;
        let mut bytes = vec![0; usize::try_from(length).map_err(|_| damaged())?];
        match self.file.read_exact(&mut bytes) {
            Err(why) if why.kind() == io::ErrorKind::UnexpectedEof => Err(cut_short()),
            read => read.map(|()| bytes),
        }
    }
}

#[test]
fn no_changed_or_shortened_bundle_is_read() {
    let mut writer = Writer::default();
    let record = |name: &str| Record {
        label: Label {
            name: name.into(),
            library: String::new(),
            source_id: name.into(),
            target: "gfx942".parse().unwrap(),
            conditions: Vec::new(),
            headers: Vec::new(),
        },
        symbols: Vec::new(),
        declared: None,
        place: writer.add(b"the same code"),
    };
    let records = ["a", "b"].map(record).into();
    let mut whole = Vec::new();
    writer.finish(records, "winners".into(), &mut whole).unwrap();
    assert_eq!(whole.windows(13).filter(|bytes| bytes == b"the same code").count(), 1);

    assert_eq!(super::all_in(&whole).unwrap()[1].1.bytes(), b"the same code");
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x80;
        assert!(super::all_in(&changed).is_err(), "{at}");
        assert!(super::all_in(&whole[..at]).is_err_and(|error| error.to_string().contains("cut short")), "{at}");
    }
}
