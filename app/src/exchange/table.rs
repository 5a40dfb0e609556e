//! Tables as people save them: any of four separators, any letter case, with empty rows, and a title above the header.

use std::{path::Path, rc::Rc};

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::text_file;

/// The names that one column may go by, best first, in lower case.
pub(crate) type Column = &'static [&'static str];

pub(crate) struct Row {
    pub(crate) line: u64,
    header: Rc<Vec<String>>,
    cells: StringRecord,
}

impl Row {
    /// Whether the table has a column.
    pub(crate) fn has(&self, column: Column) -> bool {
        place(&self.header, column).is_some()
    }

    /// A cell, unless it is empty.
    pub(crate) fn get(&self, column: Column) -> Option<&str> {
        self.cells.get(place(&self.header, column)?).filter(|cell| !cell.is_empty())
    }

    /// Whether a separator that was meant as text has pushed some of it past the last column.
    pub(crate) fn overflows(&self) -> bool {
        self.cells
            .iter()
            .skip(self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1))
            .any(|cell| !cell.is_empty())
    }

    /// Whether one of its cells runs over a row that names a file like its own. That is what a stray
    /// quotation mark gives when a later row happens to end with one.
    fn holds_another(&self, files: Column, separator: char) -> bool {
        let Some(kind) = self.get(files).and_then(|name| Path::new(name).extension()) else { return false };
        let lines = self.cells.iter().filter(|cell| cell.contains('\n')).flat_map(str::lines);
        let lines = lines.filter(|line| line.contains(separator));
        lines.flat_map(|line| line.split(separator)).any(|cell| Path::new(cell.trim()).extension() == Some(kind))
    }
}

fn place(header: &[String], column: Column) -> Option<usize> {
    column.iter().find_map(|name| header.iter().position(|own| own == name))
}

/// The header is the first row that names each of the `required` columns, and the separator is whichever shows it.
pub(crate) fn read(path: &Path, required: [Column; 2]) -> Result<Vec<Row>> {
    parse(&text_file::read(path)?, required).with_context(|| format!("cannot use {}", path.display()))
}

fn parse(text: &str, required: [Column; 2]) -> Result<Vec<Row>> {
    for delimiter in *b"\t,;|" {
        let records = |quoting| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).quoting(quoting).has_headers(false).flexible(true).trim(Trim::All);
            builder.from_reader(text.as_bytes()).into_records()
        };
        let names = |record: StringRecord| record.iter().map(str::to_lowercase).collect::<Vec<_>>();
        let mut headers = records(true).flatten().map(names).enumerate();
        let Some((above, header)) =
            headers.find(|(_, names)| required.iter().all(|column| place(names, column).is_some()))
        else {
            continue;
        };
        // How2Sign's tables quote nothing, and some of their sentences start with a quotation mark.
        let (is_quoted, header, mut rows) = (place(&header, &["sentence_name"]).is_none(), Rc::new(header), Vec::new());
        if is_quoted {
            check_quotes(text, delimiter.into())?;
        }
        for cells in records(is_quoted).skip(above + 1) {
            let cells = cells?;
            if !cells.iter().all(str::is_empty) {
                // The reader's position is before any empty lines that it skipped.
                let position = cells.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
                let line = position.0 + text[position.1..].bytes().take_while(|&byte| byte == b'\n').count() as u64;
                let row = Row { line, header: Rc::clone(&header), cells };
                ensure!(!row.holds_another(required[0], delimiter.into()), unclosed(line));
                rows.push(row);
            }
        }
        ensure!(!rows.is_empty(), "it lists no inputs");
        return Ok(rows);
    }
    // One in a title swallows the header.
    check_quotes(text, '\n')?;
    bail!("it has no header row with the columns {} and {}", required[0][0], required[1][0])
}

/// The `csv` crate lets a cell whose quotation mark is never closed run on, to the end or to the next such mark.
fn check_quotes(text: &str, separator: char) -> Result<()> {
    let (ends, mut rest) = ([separator, '\n'], text);
    while !rest.is_empty() {
        if let Some(cell) = rest.strip_prefix('"') {
            let mut marks = cell.match_indices('"').map(|(place, _)| place).peekable();
            // A doubled mark is text.
            let closing = std::iter::from_fn(|| marks.next().map(|place| (place, marks.next_if_eq(&(place + 1)))))
                .find_map(|(place, double)| double.is_none().then_some(place));
            let after = closing.map(|place| (&cell[..place], &cell[place + 1..])).filter(|(inside, after)| {
                !inside.contains('\n') || after.trim_start_matches(' ').chars().next().is_none_or(|c| ends.contains(&c))
            });
            let line = || text[..text.len() - rest.len()].matches('\n').count() as u64 + 1;
            rest = after.with_context(|| unclosed(line()))?.1;
        }
        rest = rest.split_once(ends).map_or("", |(_, next)| next);
    }
    Ok(())
}

fn unclosed(line: u64) -> String {
    format!("line {line} opens a quotation mark that it does not close; close it, or take it out")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_quotation_mark_that_is_not_closed_is_named_by_its_line() {
        let read = |text: &str| parse(text, [&["input"], &["text"]]).map_err(|error| error.to_string());
        for (text, line) in [
            ("input,text\na.mp4,\"Hello\nb.mp4,Second\n", 2),
            ("input;text\n\na;\"Hello\nb;\"Second; too\"\nc;Third", 3),
            ("input\ttext\na\tFine\nb\t\"She said \"\"no\"\"", 3),
            ("input,text\na.mp4,\"Hello\nb.mp4,It is 5\"\n", 2),
            ("text|input\n\"Hello|a.mp4\nIt is 5\"|b.mp4\n", 2),
            ("\"My list\ninput,text\na,b\n", 1),
        ] {
            assert_eq!(read(text).err(), Some(unclosed(line)), "{text}");
        }
        let rows = read("input,text\na.mp4,\"Two\nlines, \"\"one\"\" cell\"\nb.mp4,It is 5\" long").unwrap();
        let cells: Vec<_> = rows.iter().filter_map(|row| row.get(&["text"])).collect();
        assert_eq!(cells, ["Two\nlines, \"one\" cell", "It is 5\" long"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_way_of_saving_a_table_reads_the_same(
            cells in prop::collection::vec(("[a-z]{1,5}", "[a-zé][a-zé ,;|\"]{0,8}[a-z]"), 1..6),
            separator in prop::sample::select(&[",", ";", "\t", "|"][..]), gap in 0_usize..3, title in "(My list\n)?",
        ) {
            let row = |(a, b): &(String, String)| format!("{}{a}{separator}\"{}\"\n", "\n".repeat(gap), b.replace('"', "\"\""));
            let text = format!("{title}Input{separator}TEXT\n{}", cells.iter().map(row).collect::<String>());
            let rows = parse(&text, [&["input"], &["text"]]).unwrap();
            let read: Vec<_> = rows.iter().map(|row| (row.get(&["input"]).unwrap().into(), row.get(&["text"]).unwrap().into())).collect();
            prop_assert_eq!(read, cells);
            prop_assert_eq!(rows[0].line as usize, 2 + gap + title.lines().count());
        }
    }
}
