//! Names, gaps and quantities pass through the model as characters that it has learned to copy.

use super::{Language, Refusal, quantities::Quantity};

/// The model has learned the grammar around each kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Also a gap, a code, or any other text that is kept as it is.
    Name,
    Number,
    /// One, or a part of one.
    Single,
    Measure,
    Ordinal,
    Time,
    Date,
    Frequency,
}

/// The training package's `placeholders.py` has the same characters.
const CHARACTERS: [(Kind, &str); 8] = [
    (Kind::Name, "①②③④⑤⑥⑦⑧"),
    (Kind::Number, "❶❷❸❹"),
    (Kind::Single, "⓵⓶"),
    (Kind::Measure, "⑴⑵⑶"),
    (Kind::Ordinal, "⒈⒉"),
    (Kind::Time, "㊀㊁㊂"),
    (Kind::Date, "㈠㈡"),
    (Kind::Frequency, "㉑㉒"),
];
const HINDI_ENDINGS: [char; 3] = ['ा', 'ी', 'े'];

impl Kind {
    fn of_quantity(quantity: &Quantity) -> Self {
        match quantity {
            Quantity::Count(number) if number.is_singular() => Self::Single,
            Quantity::Count(_) => Self::Number,
            Quantity::Measure(..) => Self::Measure,
            Quantity::Frequency(_) => Self::Frequency,
            Quantity::Ordinal(_) => Self::Ordinal,
            Quantity::Time(_) => Self::Time,
            Quantity::Date(_) => Self::Date,
            Quantity::Bounded(_, quantity) => Self::of_quantity(quantity),
        }
    }

    /// The kind of placeholder that a word is, if it is one.
    pub(super) fn of(word: &str) -> Option<Self> {
        let first = word.chars().next().filter(|first| !first.is_ascii())?;
        CHARACTERS.iter().find(|(_, own)| own.contains(first)).map(|row| row.0)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Text(String),
    Quantity(Quantity),
}

/// What each placeholder of one sentence stands for.
#[derive(Debug, Default)]
pub(super) struct Placeholders(Vec<(char, Value)>);

impl Placeholders {
    /// A placeholder for a value, unless those of its kind have run out.
    pub(super) fn add(&mut self, value: Value) -> Result<char, Refusal> {
        let kind = match &value {
            Value::Text(_) => Kind::Name,
            Value::Quantity(quantity) => Kind::of_quantity(quantity),
        };
        let mut own = CHARACTERS[kind as usize].1.chars();
        let free = own.find(|&character| self.value(character).is_none()).ok_or(Refusal::TooLong)?;
        self.0.push((free, value));
        Ok(free)
    }

    pub(super) fn value(&self, placeholder: char) -> Option<&Value> {
        self.0.iter().find(|(own, _)| *own == placeholder).map(|(_, value)| value)
    }

    /// The sentence with each value written in its place, and with its first capital.
    pub(super) fn fill(&self, sentence: &str, language: Language) -> String {
        let (mut text, mut characters) = (String::new(), sentence.chars().peekable());
        while let Some(character) = characters.next() {
            match self.value(character) {
                None => text.push(character),
                Some(Value::Text(own)) => text += own,
                Some(Value::Quantity(quantity)) => {
                    let ending = characters.next_if(|next| HINDI_ENDINGS.contains(next));
                    text += &quantity.written(language, ending.unwrap_or(HINDI_ENDINGS[0]));
                }
            }
            // "p.m." and a gap need no second point.
            if self.value(character).is_some() && text.ends_with(['.', '…']) {
                characters.next_if_eq(&'.');
            }
        }
        crate::capitalised(text.trim())
    }
}

/// The placeholders of a sentence, in its order.
pub(super) fn placeholders_in(sentence: &str) -> Vec<char> {
    sentence.chars().filter(|&character| CHARACTERS.iter().any(|(_, own)| own.contains(character))).collect()
}
