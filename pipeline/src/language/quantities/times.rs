//! Times of day, and dates.

use super::cursor::Cursor;
use crate::language::{Language, tokens::is_among};

/// In English, Hindi and German. The first spelling is the one that is written.
const MONTHS: [[&str; 3]; 12] = [
    ["January Jan", "जनवरी", "Januar Jan Jänner"],
    ["February Feb", "फ़रवरी", "Februar Feb"],
    ["March Mar", "मार्च", "März"],
    ["April Apr", "अप्रैल", "April Apr"],
    ["May", "मई", "Mai"],
    ["June Jun", "जून", "Juni"],
    ["July Jul", "जुलाई", "Juli"],
    ["August Aug", "अगस्त", "August Aug"],
    ["September Sep Sept", "सितंबर सितम्बर", "September Sep Sept"],
    ["October Oct", "अक्टूबर अक्तूबर", "Oktober Okt"],
    ["November Nov", "नवंबर नवम्बर", "November Nov"],
    ["December Dec", "दिसंबर दिसम्बर", "Dezember Dez"],
];
/// English words that may follow a time, and so show that a number before them counts nothing.
const AFTER_A_TIME: &str = "in on at and or but not every today tomorrow tonight yesterday this next sharp please then";
const GERMAN_SPANS: &str = "sekunden minuten stunden tage tagen wochen monate monaten jahre jahren";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::language) struct Time {
    hour: u32,
    minute: u32,
    clock: Clock,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Clock {
    /// The hour is from 1 to 12, in either half of the day.
    Unsaid,
    /// The hour is from 0 to 23, and was given with a.m. or p.m.
    Halves,
    /// The hour is 0, or above 12, and was given so.
    WholeDay,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::language) struct Date {
    day: u32,
    /// From 0.
    month: usize,
    year: Option<u32>,
}

impl Time {
    /// So many minutes after an hour, or before it.
    fn new(hour: u32, minutes: i32) -> Self {
        let total = (hour as i32 * 60 + minutes).rem_euclid(24 * 60) as u32;
        let (shown, minute) = (total / 60, total % 60);
        if (1..=12).contains(&hour) {
            Self { hour: (shown + 11) % 12 + 1, minute, clock: Clock::Unsaid }
        } else {
            Self { hour: shown, minute, clock: Clock::WholeDay }
        }
    }

    pub(super) fn written(self, language: Language) -> String {
        let Self { hour, minute, clock } = self;
        let digits = |hour| if minute == 0 { format!("{hour}") } else { format!("{hour}:{minute:02}") };
        let twelve = digits((hour + 11) % 12 + 1);
        let (hindi, german) = match hour {
            4..12 => ("सुबह", "morgens"),
            12 => ("दोपहर", "mittags"),
            13..16 => ("दोपहर", "nachmittags"),
            16..18 => ("शाम", "nachmittags"),
            18..20 => ("शाम", "abends"),
            20..24 => ("रात", "abends"),
            _ => ("रात", "nachts"),
        };
        match (language, clock) {
            (Language::Hi, Clock::Unsaid) => format!("{twelve} बजे"),
            (Language::Hi, _) => format!("{hindi} {twelve} बजे"),
            // Not "16 Uhr", which would make "from 2 to 4 p.m." start in the night.
            (Language::De, Clock::Halves) => format!("{twelve} Uhr {german}"),
            (Language::De, _) => format!("{} Uhr", digits(hour)),
            (_, Clock::Unsaid) if minute == 0 => format!("{twelve} o'clock"),
            (_, Clock::Unsaid) => twelve,
            _ => format!("{twelve} {}", if hour < 12 { "a.m." } else { "p.m." }),
        }
    }
}

impl Date {
    pub(super) fn written(self, language: Language) -> String {
        let (day, month) = (self.day, MONTHS[self.month][language as usize].split(' ').next().unwrap_or_default());
        let year = |separator| self.year.map_or(String::new(), |year| format!("{separator}{year}"));
        match language {
            Language::Hi => format!("{day} {month}{}", year(" ")),
            Language::De => format!("{day}. {month}{}", year(" ")),
            _ => format!("{month} {day}{}", year(", ")),
        }
    }
}

pub(in crate::language) fn month(word: &str, language: Language) -> Option<usize> {
    MONTHS.iter().position(|names| is_among(word, &names[language as usize].to_lowercase()))
}

impl Cursor<'_> {
    pub(super) fn time(&mut self) -> Option<Time> {
        // In "from 9 to 5 p.m." the first number is a time too.
        let starts_span = |it: &mut Self| {
            let hour = it.whole(24)?;
            let mut ahead = *it;
            (ahead.eat("to|until|till|and|or|bis|und|oder|से|और|या|-") && ahead.one_time().is_some())
                .then(|| Time::new(hour, 0))
        };
        self.attempt(Self::one_time).or_else(|| self.attempt(starts_span))
    }

    fn one_time(&mut self) -> Option<Time> {
        match self.language {
            Language::Hi => self.hindi_time(),
            Language::De => self.german_time(),
            _ => self.english_time(),
        }
    }

    /// "9:30", or "9.30" where the words around it say that it is a time.
    fn digital(&mut self, may_have_point: bool) -> Option<(u32, i32)> {
        self.take(|word| {
            let (hour, minutes) = word.split_once(|c| c == ':' || c == '.' && may_have_point)?;
            let is_digits = word.bytes().filter(u8::is_ascii_digit).count() + 1 == word.len() && minutes.len() == 2;
            Some((hour.parse().ok()?, minutes.parse().ok()?))
                .filter(|&(hour, minutes)| is_digits && hour <= 24 && minutes < 60)
        })
    }

    fn english_time(&mut self) -> Option<Time> {
        let is_introduced = self.follows("at until till") || self.follows("about around") && self.word(-2) == "at";
        let is_span = self.follows("from between");
        let offset = self.attempt(|it| {
            let part = it.choose(&[("a quarter|quarter", 15), ("half", 30)]);
            let minutes = part.or_else(|| it.whole(59).map(u32::cast_signed))?;
            let has_unit = it.eat("minutes|minute");
            let sign = it.choose(&[("past", 1), ("after", 1), ("to|till|before", -1)])?;
            let is_sure = part.is_some() || it.follows("past") || has_unit && it.follows("to");
            // "Five to ten" may be a range.
            (is_sure || is_introduced && !is_span && !has_unit && it.follows("to") && minutes % 5 == 0)
                .then_some((sign * minutes, is_sure))
        });
        // Unlike twelve, these two say which half of the day is meant.
        if let Some((minutes, _)) = offset
            && let Some(hour) = self.choose(&[("noon|midday", 12_i32), ("midnight", 24)])
        {
            let total = (hour * 60 + minutes).rem_euclid(24 * 60) as u32;
            return Some(Time { hour: total / 60, minute: total % 60, clock: Clock::Halves });
        }
        let has_point = is_among(self.word(1), "am pm a.m p.m o'clock");
        let digital = if offset.is_none() { self.digital(has_point) } else { None };
        let (hour, minutes) = match (digital, offset) {
            (Some(time), _) => time,
            (_, Some((minutes, _))) => (self.whole(12)?, minutes),
            _ => {
                let hour = self.whole(24)?;
                let minutes =
                    self.attempt(|it| if it.eat("oh|o") { it.whole(9) } else { it.whole(59).filter(|&it| it >= 10) });
                (hour, minutes.unwrap_or(0).cast_signed())
            }
        };
        let has_clock = self.eat("o'clock|oclock|o clock");
        let half = self.choose(&[("am|a.m|a . m", 0), ("pm|p.m|p . m", 12)]);
        // The point of "p.m." ends the sentence only if another seems to start.
        if half.is_some() && self.word(-1) != "am" && self.word(-1) != "pm" && self.word(0) == "." {
            let next = Self { at: self.at + 1, ..*self };
            let starts_sentence =
                next.word(0).is_empty() || next.is_at_capital() && !next.is_at("i") && !next.word(0).ends_with("day");
            self.at += usize::from(!starts_sentence);
        }
        let is_whole = self.is_at_clause_end() || self.is_at(AFTER_A_TIME);
        let is_sure = digital.is_some()
            || has_clock
            || half.is_some()
            || offset.is_some_and(|(_, is_sure)| is_sure) && !self.is_at("minutes hours");
        if !(is_sure || is_introduced && is_whole && (1..=12).contains(&hour)) {
            return None;
        }
        match half {
            None => Some(Time::new(hour, minutes)),
            // "Quarter to twelve p.m." is said for either half.
            Some(_) if !(1..=12).contains(&hour) || hour == 12 && minutes < 0 => None,
            Some(half) => {
                let total = ((hour % 12 + half) as i32 * 60 + minutes) as u32;
                Some(Time { hour: total / 60, minute: total % 60, clock: Clock::Halves })
            }
        }
    }

    fn german_time(&mut self) -> Option<Time> {
        let is_introduced = self.follows("um gegen");
        let offset = self.attempt(|it| {
            let minutes = if it.eat("viertel|ein viertel") { 15 } else { it.whole(29)?.cast_signed() };
            it.eat("minuten|minute");
            Some(minutes * it.choose(&[("nach", 1), ("vor", -1)])?)
        });
        // Each counts toward the hour that it names: "halb acht" is 7:30.
        let part = self.choose(&[("halb", -30), ("dreiviertel|drei viertel", -15), ("viertel", -45)]);
        let digital = self.digital(is_introduced || self.word(1) == "uhr");
        let (hour, mut minutes) = digital.or_else(|| Some((self.whole(24)?, 0)))?;
        let has_clock = self.eat("uhr");
        let is_whole = |it: &Self| !(it.is_at_capital() || it.is_at(GERMAN_SPANS) || super::is_unit(it));
        if has_clock && digital.is_none() {
            minutes = self.attempt(|it| it.whole(59).filter(|_| is_whole(it))).unwrap_or(0).cast_signed();
        }
        let is_relative = offset.is_some() || part.is_some();
        let is_sure = has_clock || digital.is_some() || part.is_some_and(|part| part == -30);
        (is_sure || (is_introduced || is_relative) && is_whole(self) && !self.follows("ein"))
            .then(|| Time::new(hour, minutes + offset.unwrap_or(0) + part.unwrap_or(0)))
    }

    fn hindi_time(&mut self) -> Option<Time> {
        if let Some((hour, minutes)) = self.digital(self.word(1) == "बजे") {
            self.eat("बजे");
            return Some(Time::new(hour, minutes));
        }
        let is_spoken = !self.word(0).contains('.');
        let hours: f64 = self.number()?.value.parse().ok().filter(|hours| is_spoken && (0.0..=24.0).contains(hours))?;
        let sign = self.choose(&[("बजकर|बज कर|बजके|बज के", 1), ("बजने में", -1), ("बजे|बजा|बज गए|बज रहे", 0)])?;
        // "पौने" counts back from the hour that it names.
        let hour = (hours + 0.25).floor();
        let mut minutes = ((hours - hour) * 60.0) as i32;
        if sign != 0 {
            minutes += sign * self.whole(59)?.cast_signed();
            self.eat("मिनट पर|मिनट");
        }
        Some(Time::new(hour as u32, minutes))
    }

    pub(super) fn date(&mut self) -> Option<Date> {
        let language = self.language;
        if let Some(date) = self.attempt(Self::numeric_date) {
            return Some(date);
        }
        let day = |it: &mut Self| {
            it.eat("the");
            it.ordinal().and_then(|day| day.whole()).or_else(|| it.whole(31)).filter(|day| (1..=31).contains(day))
        };
        let is_introduced = self.follows("on until by since from");
        let named = |it: &mut Self| {
            // These are verbs too.
            let is_month =
                !it.is_at("may march mar") || is_introduced || it.follows("of") || it.at > 0 && it.is_at_capital();
            it.take(|word| month(word, language).filter(|_| is_month))
        };
        let day_first = self.attempt(|it| {
            let day = day(it)?;
            it.eat("of");
            Some((named(it)?, day))
        });
        let (month, day) = day_first
            .or_else(|| self.attempt(|it| Some((named(it).filter(|_| language == Language::En)?, day(it)?))))?;
        let year = self.attempt(|it| {
            it.eat(",");
            it.take(|word| word.parse().ok().filter(|year| (1800..2200).contains(year))).filter(|_| !super::is_unit(it))
        });
        Some(Date { day, month, year })
    }

    /// "3.5.2024" or "2024-05-03". English writers put either the day or the month first, so one must be above 12.
    fn numeric_date(&mut self) -> Option<Date> {
        let (word, is_english) = (self.word(0), self.language == Language::En);
        let parts = word.split(['.', '/', '-']).map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>()?;
        let (day, month, year) = match parts[..] {
            [year @ 1800..2200, month, day] => (day, month, Some(year)),
            [month, day @ 13..=31, year @ 1800..2200] if is_english => (day, month, Some(year)),
            [day, month, year @ 1800..2200] if !is_english || day > 12 || day == month => (day, month, Some(year)),
            [day, month]
                if self.language == Language::De
                    && self.follows("am vom zum den")
                    && self.word(1) == "."
                    && word.contains('.') =>
            {
                self.at += usize::from(!self.word(2).is_empty());
                (day, month, None)
            }
            _ => return None,
        };
        self.at += 1;
        ((1..=31).contains(&day) && (1..=12).contains(&month)).then(|| Date { day, month: month as usize - 1, year })
    }
}
