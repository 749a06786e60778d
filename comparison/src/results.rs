//! The figures, as lines of tab-separated text.

use std::path::PathBuf;

use crate::Outcome;
use crate::common::quartiles;

pub struct Row {
    pub measure: String,
    pub unit: String,
    pub contender: String,
    /// The lower quartile, the median and the upper quartile.
    pub figures: [f64; 3],
}

pub struct Results {
    path: PathBuf,
    pub rows: Vec<Row>,
}

impl Results {
    /// Those in the file, if there is one.
    pub fn open(path: &str) -> Outcome<Self> {
        let text = if std::fs::exists(path)? { std::fs::read_to_string(path)? } else { String::new() };
        let row = |line: &str| -> Outcome<Row> {
            let [measure, unit, contender, low, median, high] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(format!("{path} has a line without six columns; delete it: {line}").into());
            };
            let figures = [low.parse()?, median.parse()?, high.parse()?];
            Ok(Row { measure: measure.into(), unit: unit.into(), contender: contender.into(), figures })
        };
        Ok(Self { path: path.into(), rows: text.lines().map(row).collect::<Outcome<_>>()? })
    }

    /// Prints and saves the contenders' samples, in place of any earlier ones of this measure.
    ///
    /// The samples of one round were taken together, so a ratio to the first contender is by rounds.
    pub fn record(&mut self, measure: &str, unit: &str, contenders: &[(&str, Vec<f64>)]) -> Outcome {
        self.rows.retain(|row| row.measure != measure);
        println!("{measure}, {unit}: median (quartiles), and ratio to {}", contenders[0].0);
        for (contender, samples) in contenders {
            let figures @ [low, median, high] = quartiles(samples.clone());
            let [least, ratio, most] = quartiles(samples.iter().zip(&contenders[0].1).map(|(a, b)| a / b).collect());
            println!("  {contender:<28} {median:>9.3} ({low:.3} to {high:.3})  {ratio:.3} ({least:.3} to {most:.3})");
            self.rows.push(Row { measure: measure.into(), unit: unit.into(), contender: (*contender).into(), figures });
        }
        let line = |Row { measure, unit, contender, figures: [low, median, high] }: &Row| {
            format!("{measure}\t{unit}\t{contender}\t{low}\t{median}\t{high}\n")
        };
        Ok(std::fs::write(&self.path, self.rows.iter().map(line).collect::<String>())?)
    }
}

/// A name, and what takes one sample.
pub type Contender<'a> = (&'static str, Box<dyn FnMut() -> Outcome<f64> + 'a>);

/// Samples each contender once a round, in a new order each time, so that drift hits them alike.
pub fn in_turn(rounds: usize, mut contenders: Vec<Contender>) -> Outcome<Vec<(&'static str, Vec<f64>)>> {
    let mut all: Vec<_> = contenders.iter().map(|(name, _)| (*name, Vec::new())).collect();
    let mut order: Vec<_> = (0..contenders.len()).collect();
    for _ in 0..rounds {
        fastrand::shuffle(&mut order);
        for index in &order {
            all[*index].1.push(contenders[*index].1()?);
        }
    }
    Ok(all)
}

/// The seconds that `work` takes.
pub fn time(work: impl FnOnce() -> Outcome) -> Outcome<f64> {
    let start = std::time::Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}
