//! Quantities never pass through the model. They are read here, and written by the other language's conventions.

mod cursor;
mod numbers;
mod times;
mod units;

use cursor::Cursor;
use numbers::{Number, Style};
pub(super) use times::month;
use times::{Date, Time};
use units::{CURRENCIES, Unit};

use super::{
    Language, Refusal,
    tokens::{Token, folded, is_among, is_letter},
};

/// In English, Hindi and German. The first phrase of each is the one that is written.
const BOUNDS: [[&str; 3]; 3] = [
    [
        "at most|no more than|a maximum of|maximum|max .|max",
        "अधिकतम|ज़्यादा से ज़्यादा|अधिक से अधिक",
        "höchstens|maximal|max .",
    ],
    ["at least|no less than|no fewer than|a minimum of|minimum", "कम से कम|कम-से-कम|न्यूनतम", "mindestens|wenigstens"],
    ["up to", "अधिकतम", "bis zu"],
];
/// Parts of a quantity. One that is left over shows that the quantity was misread.
const FRAGMENTS: &str = "quarter quarters thirds o'clock oclock a.m p.m pm billionen viertel dreiviertel drittel komma \
                         साढ़े सवा पौने चौथाई तिहाई दशमलव बजकर";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Quantity {
    Count(Number),
    Measure(Number, Unit),
    /// So many times.
    Frequency(Number),
    Ordinal(Number),
    Time(Time),
    Date(Date),
    /// With a row of [`BOUNDS`].
    Bounded(usize, Box<Self>),
}

/// A line, with its quantities read.
#[derive(Debug, PartialEq)]
pub(super) enum Part {
    Token(Token),
    /// And whether it is attached to what is before it.
    Quantity(Quantity, bool),
}

impl Quantity {
    /// A Hindi ordinal agrees with its noun, so it takes its `ending` from the model.
    pub(super) fn written(&self, language: Language, ending: char) -> String {
        match self {
            Self::Count(number) => number.written(language),
            Self::Measure(number, unit) => unit.written(number, language),
            Self::Frequency(number) => match (language, number.whole(), number.written(language)) {
                (Language::Hi, _, count) => format!("{count} बार"),
                (Language::De, Some(1), _) => "einmal".to_owned(),
                (Language::De, _, count) if count.starts_with(is_letter) => format!("{count}mal"),
                (Language::De, _, count) => format!("{count}-mal"),
                (_, Some(1), _) => "once".to_owned(),
                (_, Some(2), _) => "twice".to_owned(),
                (_, _, count) => format!("{count} times"),
            },
            Self::Ordinal(number) => ordinal(number, language, ending),
            Self::Time(time) => time.written(language),
            Self::Date(date) => date.written(language),
            Self::Bounded(row, quantity) => {
                let bound = BOUNDS[*row][language as usize].split('|').next().unwrap_or_default();
                format!("{bound} {}", quantity.written(language, ending))
            }
        }
    }

    /// "One", "first" and "second" are also pronouns, articles, adverbs or units. They stay words, which the check on
    /// contrasts follows.
    fn stays_a_word(&self) -> bool {
        match self {
            Self::Count(number) => *number == Number::in_words(1),
            Self::Ordinal(number) => number.style == Style::Words && number.whole() <= Some(2),
            _ => false,
        }
    }
}

fn ordinal(number: &Number, language: Language, ending: char) -> String {
    const ENGLISH: [&str; 10] =
        ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
    let (value, whole) = (&number.value, number.whole().unwrap_or(0) as usize);
    match (language, whole) {
        (Language::De, _) => format!("{value}."),
        (Language::Hi, 1..=4 | 6) => format!("{}{ending}", ["पहल", "दूसर", "तीसर", "चौथ", "", "छठ"][whole - 1]),
        (Language::Hi, _) => format!("{}व{ending}{}", number.written(language), if ending == 'ा' { 'ँ' } else { 'ं' }),
        (_, 1..=10) if number.style == Style::Words => ENGLISH[whole - 1].to_owned(),
        _ if (1..=3).contains(&(whole % 10)) && whole % 100 / 10 != 1 => {
            format!("{value}{}", ["st", "nd", "rd"][whole % 10 - 1])
        }
        _ => format!("{value}th"),
    }
}

/// Reads every quantity of a line, or refuses it.
pub(super) fn read(tokens: Vec<Token>, language: Language) -> Result<Vec<Part>, Refusal> {
    let tokens: Vec<_> = tokens.into_iter().flat_map(|token| split_number(token, language)).collect();
    let words: Vec<_> = tokens.iter().map(|token| folded(&token.text)).collect();
    let (mut cursor, mut parts) = (Cursor { tokens: &tokens, words: &words, at: 0, language }, Vec::new());
    while let Some(token) = tokens.get(cursor.at) {
        let start = cursor;
        match cursor.attempt(Cursor::quantity) {
            Some(quantity) if cursor.is_misread(&start, &quantity) => return Err(Refusal::Quantity),
            Some(quantity) if !quantity.stays_a_word() => parts.push(Part::Quantity(quantity, token.is_attached)),
            None if start.is_at_fragment() => return Err(Refusal::Quantity),
            _ => {
                cursor.at = start.at + 1;
                parts.push(Part::Token(token.clone()));
            }
        }
    }
    Ok(parts)
}

/// Parts "$5", "500mg", "dreimal" and "three-year-old" into words.
fn split_number(token: Token, language: Language) -> Vec<Token> {
    let (text, lower) = (&token.text, folded(&token.text));
    let is_number = |word: &str| word.parse::<u32>().is_ok() || numbers::whole_word(word, language).is_some();
    let (currency, rest) = text.split_at(text.len() - text.trim_start_matches(CURRENCIES).len());
    let (digits, suffix) =
        rest.split_at(rest.find(|c: char| !(c.is_numeric() || ".,:-–/".contains(c))).unwrap_or(rest.len()));
    let words = [folded(suffix)];
    let after = Cursor { tokens: &[], words: &words, at: 0, language };
    let has_suffix = is_unit(&after) || after.is_at("am pm a.m p.m x mal uhr बजे");
    let pieces: Vec<&str> = match lower.strip_suffix("mal") {
        Some(count) if language == Language::De && count != "ein" && is_number(count.trim_end_matches('-')) => {
            vec![count.trim_end_matches('-'), "mal"]
        }
        _ if digits.contains(char::is_numeric) && (has_suffix || suffix.is_empty()) => {
            let whole = digits.trim_end_matches(['½', '¼', '¾', '-']);
            vec![currency, whole, digits[whole.len()..].trim_end_matches('-'), suffix]
        }
        _ if !is_number(&lower) && lower.contains(is_letter) && lower.split('-').next().is_some_and(is_number) => {
            text.split('-').collect()
        }
        _ => return vec![token],
    };
    let pieces = pieces.into_iter().filter(|piece| !piece.is_empty());
    pieces.enumerate().map(|(index, piece)| Token::new(piece, index == 0 && token.is_attached)).collect()
}

fn is_unit(cursor: &Cursor<'_>) -> bool {
    { *cursor }.unit().is_some()
}

impl Cursor<'_> {
    fn quantity(&mut self) -> Option<Quantity> {
        let language = self.language as usize;
        if let Some(bound) = BOUNDS.iter().position(|phrases| self.eat(phrases[language])) {
            return Some(Quantity::Bounded(bound, Box::new(self.amount()?)));
        }
        (self.attempt(Self::date).map(Quantity::Date))
            .or_else(|| self.time().map(Quantity::Time))
            .or_else(|| self.ordinal().map(Quantity::Ordinal))
            .or_else(|| self.amount())
    }

    fn amount(&mut self) -> Option<Quantity> {
        // "Once" is also "long ago" and "as soon as".
        let has_rate = is_among(self.word(1), "a per every daily weekly täglich wöchentlich am pro im")
            || self.follows("täglich wöchentlich only nur");
        let times = if has_rate { "once|einmal" } else { "" };
        if let Some(times) = self.choose(&[(times, 1), ("twice", 2), ("thrice", 3)]) {
            return Some(Quantity::Frequency(Number::in_words(times)));
        }
        let is_rate = self.follows("में रोज़ रोज़ाना सिर्फ़ केवल");
        let (currency, number) = (self.currency(), self.number()?);
        Some(match currency.or_else(|| self.unit()) {
            Some(unit) => Quantity::Measure(number, unit),
            None if (is_rate || number != Number::in_words(1)) && self.eat("times|mal|x|बार") => {
                Quantity::Frequency(number)
            }
            None => Quantity::Count(number),
        })
    }

    /// Whether what stands around the quantity, from `start` to here, may belong to it: "two fifty", "half eight",
    /// "twice as much", or "ten to five" with no word to say that it is a time.
    fn is_misread(&self, start: &Self, quantity: &Quantity) -> bool {
        let number_after = |words| {
            let mut ahead = *self;
            (ahead.eat(words) || words.is_empty()).then(|| ahead.number()).flatten()
        };
        let is_round = |number: &Number| number.whole().is_some_and(|whole| whole >= 20 && whole % 10 == 0);
        match quantity {
            Quantity::Count(number) => {
                let is_lower =
                    |other: Number| number.whole().is_some() && other.whole() <= number.whole().min(Some(12));
                number_after("").is_some()
                    || start.follows("half halb point")
                    || self.is_at("point dozen dutzend दर्जन")
                    || is_round(number) && self.is_at("second")
                    || !start.follows("from") && number_after("to").is_some_and(is_lower)
                    || !start.follows("zwischen")
                        && number.whole() < Some(10)
                        && number_after("und").is_some_and(|it| is_round(&it))
            }
            Quantity::Measure(..) => start.follows("point") || number_after("").is_some(),
            Quantity::Frequency(_) => {
                self.is_at("as so more") || self.language == Language::En && number_after("").is_some()
            }
            Quantity::Ordinal(number) => start.follows("a one") && number.whole() > Some(2),
            Quantity::Bounded(_, quantity) => self.is_misread(start, quantity),
            Quantity::Time(_) | Quantity::Date(_) => false,
        }
    }

    fn is_at_fragment(&self) -> bool {
        let word = self.word(0);
        let is_unread = word.trim_start_matches(['-', '.', ',']).starts_with(char::is_numeric)
            && word.contains(['.', ',', '/', ':', '½']);
        is_unread || self.is_at(FRAGMENTS) || word == "billion" || self.is_at("half") && self.word(-2) == "and"
    }
}

#[cfg(test)]
mod tests;
