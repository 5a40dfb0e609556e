//! SubRip and WebVTT.

use std::{
    io::{self, Write},
    sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::source::MAX_DURATION;
use regex_lite::Regex;

use super::{Cue, Document, Format, Tier, cues};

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

/// Reads either. A cue is a line of times and the text after it, up to the next cue's number, name or times.
pub(super) fn parse(text: &str, name: &str) -> Result<Tier> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"^\s*(\d[\d:.,]*)\s*-+>\s*(\S*)",
            r"</?[a-zA-Z0-9][^<>]*>|\{\\[^}]*\}",
            "<[^<>]*>",
            r"^(NOTE|STYLE|REGION)(\s|$)",
        ]
        .map(|it| Regex::new(it).expect("the pattern is valid"))
    });
    let ([times, srt_tags, vtt_tags, vtt_aside], lines) = (&*PATTERNS, text.lines().collect::<Vec<_>>());
    let is_vtt = text.trim_start().starts_with("WEBVTT");
    let (mut cues, mut is_open, mut is_aside) = (Vec::<Cue>::new(), false, false);
    for (index, line) in lines.iter().enumerate() {
        let is_label = (line.trim().parse::<u32>().is_ok() || (is_vtt && !is_open))
            && lines.get(index + 1).is_some_and(|next| times.is_match(next));
        if let Some(found) = times.captures(line).filter(|found| found[1].contains(':')) {
            let time = |group| {
                time_of(&found[group]).with_context(|| format!("line {}: {:?} is not a time", index + 1, &found[group]))
            };
            let (start, end) = (time(1)?, time(2)?);
            ensure!(start <= end, "line {}: the cue ends before it starts", index + 1);
            cues.push(Cue { start, end, text: String::new() });
            (is_open, is_aside) = (true, false);
        } else if line.trim().is_empty() || is_label {
            // An empty line straight after the times is a slip of the hand, not an end.
            is_open &= !is_label && cues.last().is_some_and(|cue| cue.text.is_empty());
            is_aside = false;
        } else {
            is_aside |= is_vtt && !is_open && vtt_aside.is_match(line);
            // Times that cannot be read must not pass for the text of the cue before.
            let is_timing = line.contains("-->") && (!is_open || line.matches(':').count() >= 4);
            ensure!(!is_timing, "line {}: {:?} does not give a cue's times", index + 1, line.trim());
            if let Some(cue) = cues.last_mut().filter(|_| !is_aside) {
                cue.text.push('\n');
                cue.text +=
                    &html_escape::decode_html_entities(&if is_vtt { vtt_tags } else { srt_tags }.replace_all(line, ""));
            }
        }
    }
    ensure!(!cues.is_empty(), "it is not SRT, WebVTT or EAF, or it holds no captions");
    for cue in &mut cues {
        cue.text = cues::tidy(&cue.text.replace(JOINER, ""));
    }
    let unrolled = unrolled(&cues);
    let warnings = unrolled.iter().map(|_| "its captions roll up the screen, so each line was taken once".to_owned());
    Ok(Tier { name: name.to_owned(), warnings: warnings.collect(), cues: unrolled.unwrap_or(cues) })
}

/// What a cue adds, if it follows another at once and begins with that one's last lines.
fn rolled_on<'a>(before: &Cue, cue: &'a Cue) -> Option<&'a str> {
    const GAP: Duration = Duration::from_millis(100);
    /// Broadcasters roll up to four lines.
    const MOST_ROLLED: usize = 4;
    let starts = before.text.rmatch_indices('\n').map(|(place, _)| place + 1).chain([0]).take(MOST_ROLLED);
    let rests = starts.filter_map(|start| cue.text.strip_prefix(&before.text[start..]));
    let rest = rests.filter(|rest| rest.chars().next().is_none_or(char::is_whitespace)).last()?;
    (!before.text.is_empty() && cue.start <= before.end + GAP).then_some(rest)
}

/// Each line once, if most cues show the one before again and add to it, as automatic captions do. In any other file,
/// a line that is repeated was said twice.
fn unrolled(cues: &[Cue]) -> Option<Vec<Cue>> {
    let rests: Vec<_> = cues.windows(2).map(|pair| rolled_on(&pair[0], &pair[1])).collect();
    let grown = rests.iter().flatten().filter(|rest| !rest.is_empty());
    let (adds_lines, grown) = (grown.clone().any(|rest| rest.starts_with('\n')), grown.count());
    if !(adds_lines || grown > 2) || 2 * rests.iter().flatten().count() <= rests.len() {
        return None;
    }
    let mut once = cues[..1].to_vec();
    for (cue, rest) in cues[1..].iter().zip(rests) {
        match (rest, once.last_mut()) {
            (Some(""), _) => {}
            (Some(rest), Some(last)) if rest.starts_with(' ') => {
                (last.end, last.text) = (cue.end, last.text.clone() + rest);
            }
            _ => once.push(Cue { text: rest.unwrap_or(&cue.text).trim_start().to_owned(), ..*cue }),
        }
    }
    Some(once)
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
