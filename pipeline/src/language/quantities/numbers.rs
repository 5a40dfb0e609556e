//! Numbers, in digits or in words.

use std::sync::LazyLock;

use text2num::text2digits;

use super::cursor::Cursor;
use crate::language::{Language, tokens::is_among};

/// A line for each number from 0 to 99, with its spellings. No library reads these.
const HINDI: &str = include_str!("hindi_numbers.txt");
const ENGLISH: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const GERMAN: &str = "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf";
const SCALES: [(&str, f64); 6] = [
    ("hundred|hundert|सौ", 1e2),
    ("thousand|tausend|हज़ार", 1e3),
    ("lakh|lakhs|लाख", 1e5),
    ("million|millionen|मिलियन", 1e6),
    ("crore|crores|करोड़", 1e7),
    ("milliarde|milliarden|अरब", 1e9),
];
const FRACTIONS: [(&str, &str); 5] =
    [("½|1/2", "1/2"), ("¼|1/4", "1/4"), ("¾|3/4", "3/4"), ("⅓|1/3", "1/3"), ("⅔|2/3", "2/3")];
/// The most words of one number.
const LONGEST: usize = 14;

static INTERPRETERS: LazyLock<[text2num::Language; 2]> =
    LazyLock::new(|| [text2num::Language::english(), text2num::Language::german()]);

#[derive(Debug, Clone, PartialEq)]
pub(in crate::language) struct Number {
    /// In digits, with a decimal point and no grouping: "1500", "2.5", "1/2", "2-3" or "007".
    pub(super) value: String,
    pub(super) style: Style,
}

/// How a number was written, which its translation follows where it can.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Style {
    Words,
    Digits,
    Grouped,
}

impl Number {
    pub(super) fn in_words(value: impl std::fmt::Display) -> Self {
        Self { value: value.to_string(), style: Style::Words }
    }

    pub(super) fn whole(&self) -> Option<u32> {
        self.value.parse().ok()
    }

    pub(in crate::language) fn is_singular(&self) -> bool {
        self.value == "1" || FRACTIONS.iter().any(|row| row.1 == self.value)
    }

    pub(super) fn written(&self, language: Language) -> String {
        let words = self.whole().filter(|_| self.style == Style::Words).and_then(|whole| match language {
            Language::Hi => HINDI.lines().take(21).nth(whole as usize)?.split(' ').next(),
            // "Eins" does not stand before a noun.
            Language::De => GERMAN.split(' ').nth(whole as usize).filter(|_| whole != 1),
            _ => ENGLISH.split(' ').nth(whole as usize),
        });
        match (words, FRACTIONS.iter().find(|row| row.1 == self.value)) {
            (Some(words), _) => words.to_owned(),
            (_, Some((spellings, _))) => spellings.chars().take(1).collect(),
            _ => self.value.split('-').map(|part| self.in_digits(part, language)).collect::<Vec<_>>().join("-"),
        }
    }

    fn in_digits(&self, value: &str, language: Language) -> String {
        let (whole, decimals) = value.split_at(value.find('.').unwrap_or(value.len()));
        let (group, point) = if language == Language::De { ('.', ",") } else { (',', ".") };
        let mut whole = whole.to_owned();
        // A year has no separator, and "1.500" in German is too easily read as one and a half.
        if whole.len() > 4 && self.style != Style::Digits || self.style == Style::Grouped && language != Language::De {
            let step = if language == Language::Hi { 2 } else { 3 };
            for at in (1..whole.len().saturating_sub(2)).rev().step_by(step) {
                whole.insert(at, group);
            }
        }
        whole + &decimals.replace('.', point)
    }
}

impl Cursor<'_> {
    /// Any number but an ordinal.
    pub(super) fn number(&mut self) -> Option<Number> {
        if let Some(fraction) = self.attempt(Self::fraction) {
            return Some(fraction);
        }
        let language = self.language;
        let mut number = match self.take(|word| digits(word, language)) {
            Some(number) => number,
            None if language == Language::Hi => Number::in_words(self.hindi()?),
            None => self.attempt(Self::european)?,
        };
        let Ok(mut value) = number.value.parse::<f64>() else { return Some(number) };
        let start = self.at;
        value +=
            self.choose(&[("and a half|½|1/2", 0.5), ("and a quarter|¼|1/4", 0.25), ("¾|3/4", 0.75)]).unwrap_or(0.0);
        if number.style == Style::Words && self.word(1).chars().count() > 1 {
            let decimals = self.attempt(|it| {
                let digit = |it: &mut Self| it.take(|word| whole_word(word, language).filter(|&digit| digit < 10));
                let digits: String = it
                    .eat("point|komma|दशमलव")
                    .then(|| std::iter::from_fn(|| digit(it)).map(|d| d.to_string()).collect())?;
                format!("{value}.{digits}").parse().ok().filter(|_| !digits.is_empty())
            });
            value = decimals.unwrap_or(value);
        }
        if let Some(scale) = self.choose(&SCALES) {
            (value, number.style) = ((value * scale * 100.0).round() / 100.0, Style::Words);
        }
        if self.at > start {
            number.value = value.to_string();
        }
        Some(number)
    }

    /// A whole number no greater than `most`.
    pub(super) fn whole(&mut self, most: u32) -> Option<u32> {
        self.attempt(|it| it.number()?.whole().filter(|&whole| whole <= most))
    }

    fn fraction(&mut self) -> Option<Number> {
        // After one of these it may be a date.
        let may_be_date = self.follows("on until by since from am bis vom seit") || is_among(self.word(1), "को");
        if let Some(value) = self.choose(&FRACTIONS) {
            return (!may_be_date).then(|| Number { value: value.to_owned(), style: Style::Digits });
        }
        let halves = self.own([
            "half a|half an|half of a|a half|one half",
            "आधा|आधी|आधे",
            "ein halbes|eine halbe|einen halben|einer halben|einem halben|ein halber|halbe|halbes|halben",
        ]);
        if !self.follows("and") && self.eat(halves) {
            return (!self.is_at("रात dozen dutzend दर्जन") && self.choose(&SCALES).is_none())
                .then(|| Number::in_words("1/2"));
        }
        let counts = [("a|one|ein|eine|एक", 1), ("two|zwei|दो", 2), ("three|drei|तीन", 3)];
        let count = self.choose(&counts).filter(|_| !is_among(self.word(-2), "and"))?;
        let parts = [
            ("quarter of a|quarter of an|quarters of a|quarters of an|viertel|चौथाई", 4),
            ("third of a|third of an|thirds of a|thirds of an|drittel|तिहाई", 3),
        ];
        let value = format!("{count}/{}", self.choose(&parts)?);
        FRACTIONS.iter().any(|row| row.1 == value).then(|| Number::in_words(value))
    }

    /// English or German words.
    fn european(&mut self) -> Option<Number> {
        if self.language == Language::De {
            let halved = |word: &str| match word {
                "anderthalb" => Some(1),
                _ => whole_word(word.strip_suffix("einhalb")?, Language::De),
            };
            if let Some(whole) = self.take(halved) {
                return Some(Number::in_words(format!("{whole}.5")));
            }
        }
        if is_scale(self.word(1)) && self.eat(self.own(["a", "", "eine|einer"])) && self.is_at("lakh crore") {
            return Some(Number::in_words(1));
        }
        self.spelled().filter(|digits| digits.bytes().all(|it| it.is_ascii_digit())).map(Number::in_words)
    }

    /// What the library makes of the longest run of words that is one number: "23", "23rd" or "23.".
    fn spelled(&mut self) -> Option<String> {
        let is_range = self.follows("between zwischen");
        let continues = |&index: &isize| {
            let (before, word) = (self.word(index - 1), self.word(index));
            match self.language {
                // The library would also read "o", "tens" and "twenty and five".
                Language::En if word == "and" => index > 0 && is_scale(before) && !is_range,
                Language::En => word != "o" && !word.ends_with('s') && (index == 0 || word != "second"),
                // A German number is one word, apart from its hundreds and thousands. Its "Billion" is not the English one.
                _ => !word.contains("billion") && word != "und" && (index == 0 || is_scale(before) || is_scale(word)),
            }
        };
        let is_number = |&index: &isize| self.word(index) == "and" || read(self.word(index), self.language).is_some();
        let most = (0..LONGEST as isize).take_while(|index| continues(index) && is_number(index)).count();
        let run = |count: usize| Some((count, read(&self.words[self.at..][..count].join(" "), self.language)?));
        let (count, digits) = (1..=most).rev().find_map(run)?;
        self.at += count;
        Some(digits)
    }

    /// Groups such as "ढाई हज़ार" and "तीन सौ", each smaller than the one before, and then the rest.
    fn hindi(&mut self) -> Option<f64> {
        let (mut total, mut limit) = (None, f64::INFINITY);
        while let Some((value, scale)) = self.attempt(|it| {
            let count = it.attempt(Self::hindi_count);
            let scale = it.attempt(|it| it.choose(&SCALES).filter(|_| count.is_some() || it.follows("सौ हज़ार")));
            let value = count.or(scale.map(|_| 1.0))? * scale.unwrap_or(1.0);
            (value < limit).then_some((value, scale))
        }) {
            total = Some(total.unwrap_or(0.0) + value);
            let Some(scale) = scale else { break };
            limit = scale;
        }
        total
    }

    fn hindi_count(&mut self) -> Option<f64> {
        if let Some(value) = self.choose(&[("डेढ़", 1.5), ("ढाई|अढ़ाई", 2.5)]) {
            return Some(value);
        }
        let part = self.choose(&[("साढ़े", 0.5), ("सवा", 0.25), ("पौने|पौन|पौना", -0.25)]);
        // At the end of a clause "दो" is "give", unless it ends a number or is a label.
        let is_verb = self.is_at("दो")
            && part.is_none()
            && !(self.follows("नंबर संख्या") || is_scale(self.word(-1)))
            && (Self { at: self.at + 1, ..*self }.is_at_clause_end() || is_among(self.word(1), "ना न तो कि मुझे और"));
        let count = self.take(|word| {
            whole_word(word, Language::Hi).or(word.parse().ok().filter(|_| part.is_some())).filter(|_| !is_verb)
        });
        // Alone, "सवा" and "पौन" are a quarter more and less than one.
        Some(f64::from(count.or(part.filter(|&part| part < 0.5).map(|_| 1))?) + part.unwrap_or(0.0))
    }

    pub(super) fn ordinal(&mut self) -> Option<Number> {
        let in_digits =
            |value: &str| value.parse::<u32>().ok().map(|_| Number { value: value.to_owned(), style: Style::Digits });
        match self.language {
            Language::Hi => self.take(|word| {
                let stem = word.trim_end_matches('ं').strip_suffix(['ा', 'ी', 'े'])?;
                let irregular =
                    ["पहल", "दूसर", "तीसर", "चौथ", "", "छठ"].iter().position(|own| *own == stem && !stem.is_empty());
                let regular = || whole_word(stem.strip_suffix('व')?, Language::Hi).filter(|&whole| whole > 4);
                (irregular.map(|index| index as u32 + 1).or_else(regular).map(Number::in_words))
                    .or_else(|| in_digits(stem.strip_suffix('व')?))
            }),
            Language::De => {
                // Without one of these before it, "3." ends a sentence, and "achten" is a verb.
                let has_article = self.follows(
                    "am im der die das den dem des vom zum zur beim ins jeden jede mein meine ihr ihre sein seine",
                );
                let is_date = super::times::month(self.word(2), Language::De).is_some();
                if self.word(1) == "."
                    && (is_date || has_article && !self.word(2).is_empty())
                    && let Some(number) = in_digits(self.word(0))
                {
                    self.at += 2;
                    return Some(number);
                }
                let is_verb = self.word(0).starts_with("achte") && !has_article;
                self.attempt(|it| Some(Number::in_words(it.spelled().filter(|_| !is_verb)?.strip_suffix('.')?)))
            }
            _ => {
                let stem = |word: &str| {
                    ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).map(str::to_owned)
                };
                (self.take(|word| in_digits(&stem(word)?)))
                    .or_else(|| self.attempt(|it| stem(&it.spelled()?).map(Number::in_words)))
            }
        }
    }
}

fn read(words: &str, language: Language) -> Option<String> {
    let interpreter = &INTERPRETERS[usize::from(language == Language::De)];
    Some(words)
        .filter(|words| !words.is_empty() && *words != "und")
        .and_then(|words| text2digits(words, interpreter).ok())
}

pub(super) fn whole_word(word: &str, language: Language) -> Option<u32> {
    match language {
        Language::Hi => HINDI.lines().position(|spellings| is_among(word, spellings)).map(|whole| whole as u32),
        _ => read(word, language)?.parse().ok(),
    }
}

pub(super) fn is_scale(word: &str) -> bool {
    SCALES.iter().any(|(spellings, _)| is_among(word, &spellings.replace('|', " ")))
}

/// Digits as the language's writers separate them. Any other use of a point or a comma is not read, since it may be
/// another language's.
fn digits(word: &str, language: Language) -> Option<Number> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let (group, point) = if language == Language::De { ('.', ',') } else { (',', '.') };
    let plain = |text: &str| {
        let (whole, decimals) = text.split_once(point).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
        let groups: Vec<_> =
            if whole.is_empty() && decimals.is_some() { vec!["0"] } else { whole.split(group).collect() };
        let is_grouped = match &groups[..] {
            [first, middle @ .., last] => {
                let are_all = |length| middle.iter().all(|group| group.len() == length);
                let is_indian = language != Language::De && first.len() <= 2 && are_all(2);
                first.len() <= 3 && !first.starts_with('0') && last.len() == 3 && (are_all(3) || is_indian)
            }
            _ => true,
        };
        let may_be_thousands = groups.len() == 1 && groups[0] != "0" && decimals.is_some_and(|it| it.len() == 3);
        (is_grouped && !may_be_thousands && groups.iter().chain(&decimals).all(|it| is_digits(it)))
            .then(|| groups.concat() + &decimals.map_or(String::new(), |decimals| format!(".{decimals}")))
    };
    let word = word.replace(['–', '−'], "-");
    let style = if word.contains(group) { Style::Grouped } else { Style::Digits };
    let parts: Vec<_> = word.split('/').collect();
    // A blood pressure or a telephone number, and not a date.
    let is_code = parts.len() == 2
        && parts.iter().all(|part| is_digits(part) && part.parse::<u8>().map_or(true, |it| it > 31))
        || word.strip_prefix('+').is_some_and(is_digits);
    if is_code {
        return Some(Number { value: word, style });
    }
    let (sign, rest) = word.split_at(usize::from(word.starts_with('-')));
    let value = rest.split('-').map(plain).collect::<Option<Vec<_>>>()?.join("-");
    Some(Number { value: format!("{sign}{value}"), style })
}
