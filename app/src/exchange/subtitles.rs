//! SubRip and WebVTT.

use std::{
    io::{self, Write},
    sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::source::MAX_DURATION;
use regex_lite::Regex;

use super::{Cue, Document, Format, cues};

/// It has no width. SubRip has no escapes, so this is put where a player would otherwise see markup.
const JOINER: &str = "\u{2060}";

pub(super) fn write(document: &Document<'_>, format: Format, output: &mut impl Write) -> io::Result<()> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([<{\\]|--|&\b|&#)").expect("the pattern is valid"));
    let each = document.signers.iter().enumerate();
    let mut all: Vec<_> = each.flat_map(|(signer, own)| cues::of(own, document.name_of(signer).as_deref())).collect();
    all.sort_by_key(|cue| cue.start);
    let clock = |time: Duration| {
        let (millis, mark) =
            ((time.as_secs_f64() * 1000.0).round() as u64, if format == Format::Srt { ',' } else { '.' });
        format!(
            "{:02}:{:02}:{:02}{mark}{:03}",
            millis / 3_600_000,
            millis / 60_000 % 60,
            millis / 1000 % 60,
            millis % 1000
        )
    };
    if format == Format::Vtt {
        writeln!(output, "WEBVTT\n")?;
    }
    for (number, cue) in (1..).zip(all) {
        let text = if format == Format::Srt {
            writeln!(output, "{number}")?;
            MARKUP.replace_all(&cue.text, format!("${{1}}{JOINER}")).replace("->", &format!("-{JOINER}>"))
        } else {
            html_escape::encode_text(&cue.text).into_owned()
        };
        writeln!(output, "{} --> {}\n{text}\n", clock(cue.start), clock(cue.end))?;
    }
    Ok(())
}

/// Reads either. A cue is a line of times and the lines after it, up to an empty one or the next times.
pub(super) fn parse(text: &str) -> Result<Vec<Cue>> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [r"^\s*(\d[\d:.,]*)\s*-+>\s*(\S*)", r"</?[a-zA-Z0-9][^<>]*>|\{\\[^}]*\}", "<[^<>]*>"]
            .map(|it| Regex::new(it).expect("the pattern is valid"))
    });
    let ([times, srt_tags, vtt_tags], lines) = (&*PATTERNS, text.lines().collect::<Vec<_>>());
    let tags = if text.trim_start().starts_with("WEBVTT") { vtt_tags } else { srt_tags };
    let (mut cues, mut is_open) = (Vec::<Cue>::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let is_number =
            line.trim().parse::<u32>().is_ok() && lines.get(index + 1).is_some_and(|next| times.is_match(next));
        if let Some(found) = times.captures(line).filter(|found| found[1].contains(':')) {
            let time = |group| {
                time_of(&found[group]).with_context(|| format!("line {}: {:?} is not a time", index + 1, &found[group]))
            };
            let (start, end) = (time(1)?, time(2)?);
            ensure!(start <= end, "line {}: the cue ends before it starts", index + 1);
            cues.push(Cue { start, end, text: String::new() });
            is_open = true;
        } else if line.trim().is_empty() || is_number {
            // An empty line straight after the times is a slip of the hand, not an end.
            is_open &= !is_number && cues.last().is_some_and(|cue| cue.text.is_empty());
        } else if let Some(cue) = cues.last_mut().filter(|_| is_open) {
            cue.text.push(' ');
            cue.text += &html_escape::decode_html_entities(&tags.replace_all(line, ""));
        } else {
            ensure!(!line.contains("-->"), "line {}: {:?} does not give a cue's times", index + 1, line.trim());
        }
    }
    ensure!(!cues.is_empty(), "it is not SRT, WebVTT or EAF, or it holds no captions");
    Ok(cues.into_iter().map(|cue| Cue { text: cues::plain(&cue.text.replace(JOINER, "")), ..cue }).collect())
}

/// Seconds, after minutes and hours if there are any, with a point or a comma.
pub(crate) fn time_of(text: &str) -> Option<Duration> {
    let parts: Vec<f64> =
        text.replace(',', ".").split(':').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    let seconds = parts.iter().fold(0.0, |total, part| total * 60.0 + part);
    let millis =
        (parts.len() <= 3 && (0.0..=MAX_DURATION.as_secs_f64()).contains(&seconds)).then_some(seconds * 1000.0)?;
    Some(Duration::from_millis(millis.round() as u64))
}
