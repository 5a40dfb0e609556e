//! Results on standard output.

use std::{
    fmt::Write as _,
    io::{self, Write},
};

use anyhow::Result;
use clap::ValueEnum;
use serde_json::Value;

use crate::terminal;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportFormat {
    #[default]
    Txt,
    Json,
}

/// Writes to standard output, which may end on a terminal even through a pipe. Unlike `print!`, this reports a
/// closed pipe as an error.
pub(crate) fn print(text: &str) -> Result<()> {
    Ok(terminal::beside_progress(|| io::stdout().write_all(terminal::printable(text).as_bytes()))?)
}

/// Whether the reader, such as `head`, has all that it wanted.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints figures as one line of JSON, or as an indented list.
pub(crate) fn print_report(report: &Value, format: ReportFormat) -> Result<()> {
    fn list(text: &mut String, fields: &Value, depth: usize) -> std::fmt::Result {
        for (name, value) in fields.as_object().into_iter().flatten() {
            let name = format!("{:depth$}{name}", "");
            match value {
                Value::Null => {}
                Value::Object(_) => {
                    writeln!(text, "{name}")?;
                    list(text, value, depth + 2)?;
                }
                Value::String(value) => writeln!(text, "{name:<36} {value}")?,
                _ => writeln!(text, "{name:<36} {value}")?,
            }
        }
        Ok(())
    }
    let mut text = String::new();
    match format {
        ReportFormat::Json => writeln!(text, "{report}")?,
        ReportFormat::Txt => list(&mut text, report, 0)?,
    }
    print(&text)
}

/// To two decimal places.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// The value that `share` of the values do not exceed.
pub(crate) fn percentile(values: &mut [f64], share: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied().map(rounded)
}
