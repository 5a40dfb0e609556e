//! fastText's `.vec` files, and MUSE's dictionaries.

use std::{
    collections::{HashMap, hash_map::Entry},
    io::{self, BufRead, Read, Write},
};

use faer::MatRef;

const MOST_DIMENSIONS: usize = 4096;
const LONGEST_LINE: u64 = 1 << 20;

/// Words, commonest first, each with a vector of unit length.
#[derive(Debug, Default)]
pub struct Vectors {
    words: Vec<String>,
    index: HashMap<String, usize>,
    width: usize,
    values: Vec<f32>,
}

fn fault(number: usize, cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("line {number}: {cause}"))
}

/// Calls `each` with the number and text of every line that is not empty, until it returns false.
fn lines(mut input: impl BufRead, mut each: impl FnMut(usize, &str) -> io::Result<bool>) -> io::Result<()> {
    let mut line = String::new();
    for number in 1.. {
        line.clear();
        match input.by_ref().take(LONGEST_LINE).read_line(&mut line).map_err(|cause| fault(number, cause))? as u64 {
            0 => break,
            LONGEST_LINE => return Err(fault(number, "it is longer than the limit of 1 MiB")),
            _ => {}
        }
        let text = line.trim_start_matches('\u{feff}').trim_ascii();
        if !text.is_empty() && !each(number, text)? {
            break;
        }
    }
    Ok(())
}

impl Vectors {
    /// Reads up to `most` words. The first line may give their count and width. Of a repeated word the first stands.
    pub fn read(input: impl BufRead, most: usize) -> io::Result<Self> {
        let (mut vectors, mut promised, mut rows) = (Self::default(), None, 0);
        lines(input, |number, line| {
            let mut fields = line.split_ascii_whitespace();
            let word = fields.next().unwrap_or_default();
            if vectors.width == 0 {
                let header = word.parse::<usize>().ok().zip(line[word.len()..].trim().parse().ok());
                vectors.width = header.map_or(fields.clone().count(), |(_, width)| width);
                if !(2..=MOST_DIMENSIONS).contains(&vectors.width) {
                    return Err(fault(number, format_args!("a vector needs from 2 to {MOST_DIMENSIONS} numbers")));
                }
                promised = header.map(|(count, _)| count);
                if header.is_some() {
                    return Ok(true);
                }
            }
            let start = vectors.values.len();
            for field in fields {
                let value = field.parse().ok().filter(|value: &f32| value.is_finite());
                vectors.values.push(value.ok_or_else(|| fault(number, format_args!("{field:?} is not a number")))?);
            }
            let row = &mut vectors.values[start..];
            if row.len() != vectors.width {
                return Err(fault(number, format_args!("it has {} numbers, not {}", row.len(), vectors.width)));
            }
            normalise(row);
            match vectors.index.entry(word.to_owned()) {
                Entry::Occupied(_) => vectors.values.truncate(start),
                Entry::Vacant(place) => {
                    place.insert(vectors.words.len());
                    vectors.words.push(word.to_owned());
                }
            }
            rows += 1;
            Ok(vectors.words.len() < most)
        })?;
        if vectors.words.is_empty() {
            return Err(io::Error::other("it holds no vectors"));
        } else if let Some(count) = promised.filter(|&count| rows < count && vectors.words.len() < most) {
            return Err(fault(1, format_args!("it promises {count} vectors, and the file ends after {rows}")));
        }
        Ok(vectors)
    }

    /// Writes them to five decimal places.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        writeln!(output, "{} {}", self.words.len(), self.width)?;
        for (word, row) in self.words.iter().zip(self.values.chunks(self.width)) {
            output.write_all(word.as_bytes())?;
            for value in row {
                // No value is over one, so its digits are written directly, which is six times as fast as `{:.5}`.
                let units = (value.abs() * 1e5).round() as u32;
                let [whole, fraction @ ..] =
                    [100_000, 10_000, 1000, 100, 10, 1].map(|place| b'0' + (units / place % 10) as u8);
                output.write_all(if *value < 0.0 { b" -" } else { b" " })?;
                output.write_all(&[whole, b'.'])?;
                output.write_all(&fraction)?;
            }
            output.write_all(b"\n")?;
        }
        Ok(())
    }

    /// How many numbers each has.
    pub fn width(&self) -> usize {
        self.width
    }

    pub(super) fn find(&self, word: &str) -> Option<usize> {
        self.index.get(word).or_else(|| self.index.get(&word.to_lowercase())).copied()
    }

    /// A row a word.
    pub(super) fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(&self.values, self.words.len(), self.width)
    }

    /// Multiplies each by a matrix, in place, and makes it of unit length again.
    pub(super) fn map(&mut self, by: MatRef<'_, f32>) {
        for block in self.values.chunks_mut(4096 * self.width) {
            let mapped = by.transpose() * MatRef::from_column_major_slice(block, self.width, block.len() / self.width);
            for (index, row) in block.chunks_mut(self.width).enumerate() {
                row.copy_from_slice(mapped.col_as_slice(index));
                normalise(row);
            }
        }
    }
}

pub(super) fn normalise(row: &mut [f32]) {
    let length = row.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    for value in row {
        *value = (f64::from(*value) / length) as f32;
    }
}

/// Reads a dictionary: on each line a word and one translation, with spaces or a tab between.
pub fn read_dictionary(input: impl BufRead) -> io::Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    lines(input, |number, line| match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [word, translation] => {
            pairs.push((word.to_owned(), translation.to_owned()));
            Ok(true)
        }
        ref fields => Err(fault(number, format_args!("it has {} words, not a word and its translation", fields.len()))),
    })?;
    Ok(pairs)
}
