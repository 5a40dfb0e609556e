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
        for cells in records(is_quoted).skip(above + 1) {
            let cells = cells?;
            if !cells.iter().all(str::is_empty) {
                // The reader's position is before any empty lines that it skipped.
                let position = cells.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
                let line = position.0 + text[position.1..].bytes().take_while(|&byte| byte == b'\n').count() as u64;
                rows.push(Row { line, header: Rc::clone(&header), cells });
            }
        }
        ensure!(!rows.is_empty(), "it lists no inputs");
        return Ok(rows);
    }
    bail!("it has no header row with the columns {} and {}", required[0][0], required[1][0])
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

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
