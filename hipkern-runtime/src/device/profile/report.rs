//! A profile as a table and as a trace.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use crate::error::{Result, error};

/// A trace has no more, so that a long run takes bounded memory. The table counts all.
const MOST_SPANS: usize = 1_000_000;

/// What ran on the device, and for how long. `Display` gives a table.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let (mut x, mut y) = (stream.zeros::<u32>(100)?, stream.zeros::<u32>(100)?);
/// let profile = stream.profile(|stream| {
///     stream.fill(&mut x, 7)?;
///     stream.copy(&x, &mut y)?;
///     stream.copy(&y, &mut x)
/// })?;
/// println!("{profile}");
/// let copies = profile.rows().into_iter().find(|row| row.name == "copy").unwrap();
/// assert_eq!((copies.count, copies.bytes), (2, Some(800)));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Profile {
    rows: Vec<ProfileRow>,
    /// The index of each name's row.
    numbers: HashMap<String, usize>,
    tracks: Vec<Track>,
    /// Each with the numbers of its name and its track, and its bytes.
    spans: Vec<(usize, usize, Option<u64>, Span)>,
}

/// All runs of one kernel, or all copies of one kind.
///
/// [`Profile`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileRow {
    /// The kernel's name, or `copy`, `copy to device`, `copy to host`, `fill`, or `graph` for one with foreign steps.
    pub name: String,
    /// How often it ran.
    pub count: u64,
    /// The time of all runs together.
    pub total: Duration,
    /// The bytes of all copies or fills together.
    pub bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Track {
    pub device: String,
    pub stream: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// From the start of the profile.
    pub start: Duration,
    pub time: Duration,
}

impl Profile {
    pub(super) fn add(&mut self, name: String, track: Track, bytes: Option<u64>, span: Span) {
        let number = *self.numbers.entry(name).or_insert_with_key(|name| {
            self.rows.push(ProfileRow { name: name.clone(), count: 0, total: Duration::ZERO, bytes: None });
            self.rows.len() - 1
        });
        let row = &mut self.rows[number];
        row.count += 1;
        row.total += span.time;
        row.bytes = bytes.map(|bytes| bytes + row.bytes.unwrap_or(0));
        if self.spans.len() < MOST_SPANS {
            let track = self.tracks.iter().position(|other| *other == track).unwrap_or_else(|| {
                self.tracks.push(track);
                self.tracks.len() - 1
            });
            self.spans.push((number, track, bytes, span));
        }
    }

    /// Its rows, the longest total first.
    pub fn rows(&self) -> Vec<&ProfileRow> {
        let mut rows = Vec::from_iter(&self.rows);
        rows.sort_by_key(|row| Reverse(row.total));
        rows
    }

    /// Writes its first million launches and copies in the Trace Event Format, which Perfetto opens.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write_trace(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::File::create(path).and_then(|file| self.trace(BufWriter::new(file))).map_err(|why| {
            error!(
                InvalidInput,
                "cannot write the trace to {}: {}; name a file in a folder of yours",
                path.display(),
                why.kind()
            )
            .with_source(why)
        })
    }

    fn trace(&self, mut out: impl Write) -> io::Result<()> {
        let process = std::process::id();
        write!(
            out,
            r#"{{"otherData":{{"format":"hipkern trace","version":1}},"displayTimeUnit":"ns","traceEvents":["#
        )?;
        write!(out, r#"{{"ph":"M","pid":{process},"name":"process_name","args":{{"name":"hipkern"}}}}"#)?;
        for (number, Track { device, .. }) in (1..).zip(&self.tracks) {
            let name = Quoted(&format!("{device}, stream {number}"));
            write!(
                out,
                ",\n{{\"ph\":\"M\",\"pid\":{process},\"tid\":{number},\"name\":\"thread_name\",\"args\":{{\"name\":{name}}}}}"
            )?;
        }
        let mut ends = vec![Duration::ZERO; self.tracks.len()];
        for (number, track, bytes, Span { start, time }) in &self.spans {
            // A viewer drops spans of one track that overlap, as rounding could make them.
            let start = ends[*track].max(*start);
            ends[*track] = start + *time;
            let [start, time] = [start, *time].map(|time| time.as_nanos() as f64 / 1e3);
            let name = Quoted(&self.rows[*number].name);
            write!(
                out,
                ",\n{{\"ph\":\"X\",\"pid\":{process},\"tid\":{},\"name\":{name},\"ts\":{start},\"dur\":{time}",
                track + 1
            )?;
            bytes.iter().try_for_each(|bytes| write!(out, r#","args":{{"bytes":{bytes}}}"#))?;
            write!(out, "}}")?;
        }
        writeln!(out, "]}}")?;
        out.flush()
    }
}

/// Text as a string of JSON.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped =
            |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
        write!(f, "\"{}\"", String::from_iter(self.0.chars().map(escaped)))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: Duration = self.rows.iter().map(|row| row.total).sum();
        write!(f, "{:>6} {:>10} {:>8} {:>10} {:>8}  name", "share", "total", "count", "each", "GB/s")?;
        for ProfileRow { name, count, total, bytes } in self.rows() {
            let share = 100.0 * total.div_duration_f64(all.max(Duration::from_nanos(1)));
            let each = total.div_f64(*count as f64);
            let speed =
                bytes.map_or(String::new(), |bytes| format!("{:.1}", bytes as f64 / total.as_nanos().max(1) as f64));
            write!(f, "\n{share:>5.1}% {total:>10.2?} {count:>8} {each:>10.2?} {speed:>8}  {name}")?;
        }
        Ok(())
    }
}
