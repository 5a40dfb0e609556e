//! The words that must not turn into their opposites, which `contrasts.txt` lists.

use std::sync::LazyLock;

use crate::language::{
    Language,
    tokens::{folded, is_among},
};

/// "कल" is yesterday or tomorrow, and "परसों" two days either way. These show the past, which the table marks with ₋.
const HINDI_PAST: &str = "था थी थे थीं ने मैंने उसने हमने आपने तुमने उन्होंने गया गई गयी गए गये आया आई आयी हुआ हुई हुए से";

struct Form {
    /// Its row of the table, and the run of rows that it is in.
    meaning: usize,
    group: usize,
    language: Language,
    words: Vec<String>,
    /// Whether the other side must have its meaning.
    demands: bool,
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let (mut forms, mut group) = (Vec::new(), 0);
    for (meaning, line) in include_str!("contrasts.txt").lines().enumerate().filter(|(_, line)| !line.starts_with('#'))
    {
        group += usize::from(line.is_empty());
        for (language, cell) in [Language::En, Language::De, Language::Hi].into_iter().zip(line.split_terminator(" = "))
        {
            forms.extend(cell.split(", ").map(|form| {
                let words = folded(form.trim_start_matches('~')).split(' ').map(str::to_owned).collect();
                Form { meaning, group, language, words, demands: !form.starts_with('~') }
            }));
        }
    }
    forms
});

fn matches(pattern: &str, word: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == word,
        Some((start, rest)) => word.strip_prefix(start).is_some_and(|word| {
            word.char_indices().map(|(at, _)| at).chain([word.len()]).any(|at| matches(rest, &word[at..]))
        }),
    }
}

/// The forms in one sentence, in its order.
pub(super) struct Contrasts(Vec<&'static Form>);

impl Contrasts {
    pub(super) fn of(words: &[String], language: Language) -> Self {
        let is_past = |at: usize| {
            words.iter().enumerate().any(|(own, word)| is_among(word, HINDI_PAST) && (word != "से" || own == at + 1))
        };
        let marked = |(at, word): (usize, &String)| {
            if is_among(word, "कल परसों") && is_past(at) { format!("{word}₋") } else { word.clone() }
        };
        let words: Vec<_> = words.iter().enumerate().map(marked).collect();
        let (mut found, mut taken_until) = (Vec::new(), 0);
        for at in 0..words.len() {
            let is_here = |form: &&Form| {
                let rest = &words[at..];
                form.language == language
                    && form.words.len() <= rest.len()
                    && form.words.iter().zip(rest).all(|(own, word)| matches(own, word))
            };
            let here: Vec<_> = FORMS.iter().filter(is_here).collect();
            let longest = here.iter().map(|form| form.words.len()).max().unwrap_or(0);
            if at + longest > taken_until {
                // A phrase does not hide its first word where that only answers, as "my" does in "my left".
                found.extend(
                    here.into_iter()
                        .filter(|form| form.words.len() == longest || is_among(&words[at], "my your his her")),
                );
                taken_until = at + longest;
            }
        }
        Self(found)
    }

    pub(super) fn agree_with(&self, other: &Self) -> bool {
        let answers = |a: &Self, b: &Self| {
            a.0.iter().all(|form| !form.demands || b.0.iter().any(|own| own.meaning == form.meaning))
        };
        let order = |side: &Self, group| {
            let mut meanings: Vec<_> =
                side.0.iter().filter(|form| form.demands && form.group == group).map(|form| form.meaning).collect();
            meanings.dedup();
            meanings
        };
        let keeps_order = |form: &&Form| {
            let (ours, theirs) = (order(self, form.group), order(other, form.group));
            ours.len() != 2 || theirs.len() != 2 || ours[0] != theirs[1] || ours[1] != theirs[0]
        };
        answers(self, other) && answers(other, self) && self.0.iter().all(keeps_order)
    }
}
