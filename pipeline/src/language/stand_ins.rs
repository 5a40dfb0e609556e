//! Names, numbers and gaps pass through the model as characters that it has learned to copy.

/// What each stand-in of one sentence stands for.
pub(super) struct StandIns {
    free: Vec<char>,
    taken: Vec<(char, String)>,
}

impl StandIns {
    pub(super) fn new(characters: &str) -> Self {
        Self { free: characters.chars().rev().collect(), taken: Vec::new() }
    }

    /// A stand-in for some text, unless they have run out.
    pub(super) fn take(&mut self, text: &str) -> Option<char> {
        let stand_in = self.free.pop()?;
        self.taken.push((stand_in, text.to_owned()));
        Some(stand_in)
    }

    /// Whether a sentence has each one that was taken exactly once, and no other.
    pub(super) fn are_kept_in(&self, sentence: &str) -> bool {
        self.taken.iter().all(|(stand_in, _)| sentence.matches(*stand_in).count() == 1)
            && !sentence.contains(&self.free[..])
    }

    /// The model cannot see that a stand-in is a name, and may treat it as any noun.
    pub(super) fn puts_article_before_name(&self, english: &str) -> bool {
        let (english, mut names) =
            (format!(" {english}"), self.taken.iter().filter(|(_, text)| text.starts_with(char::is_uppercase)));
        names.any(|(stand_in, _)| {
            ["a", "an", "the"].iter().any(|article| english.contains(&format!(" {article} {stand_in}")))
        })
    }

    pub(super) fn put_back(&self, sentence: &str) -> String {
        let text_of =
            |character| self.taken.iter().find(|(stand_in, _)| *stand_in == character).map(|(_, text)| text.clone());
        let text: String =
            sentence.chars().map(|character| text_of(character).unwrap_or_else(|| character.into())).collect();
        crate::capitalised(text.replace("….", "…").trim())
    }
}
