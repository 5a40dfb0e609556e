//! The transcript of both people, and the signer's corrections to it. It is kept in memory only.

use std::{fmt::Write, time::Duration};

use polysign_pipeline::{
    captions::{Caption, Update},
    inference::InferenceError,
    language::Language,
    signs::{Kind, Sign, lessons::Take},
};

use super::{Desk, helper::Workshop};

/// A corrected sign is taught with this much of what came before and after it.
const LESSON_MARGIN: Duration = Duration::from_millis(150);

pub(crate) enum Entry {
    Signed(Caption),
    Typed { text: String, translations: Vec<String> },
}

#[derive(Default)]
pub(crate) struct Conversation {
    pub(crate) entries: Vec<Entry>,
    /// The final signs of the sentence that is being made.
    pub(crate) growing: Vec<Sign>,
    pub(crate) provisional: Option<Sign>,
    pub(crate) is_paused: bool,
    /// A corrected sign, which is taught only if the user agrees.
    pub(crate) offer: Option<Take>,
    /// The start of the sign that the user has picked, until another comes.
    picked: Option<Duration>,
    /// Corrections to the growing sentence, by each sign's start. No word means that the sign was removed.
    corrections: Vec<(Duration, Option<String>)>,
}

impl Conversation {
    /// The final signs, oldest first.
    pub(crate) fn signs(&self) -> impl DoubleEndedIterator<Item = &Sign> {
        let signed = self.entries.iter().flat_map(|entry| match entry {
            Entry::Signed(caption) => &caption.signs[..],
            Entry::Typed { .. } => &[],
        });
        signed.chain(&self.growing)
    }

    /// The sign that corrections apply to: the one picked, or else the latest.
    pub(crate) fn selected(&self) -> Option<&Sign> {
        self.signs().rfind(|sign| self.picked.is_none_or(|start| sign.start == start))
    }

    pub(crate) fn pick(&mut self, start: Duration) {
        self.picked = Some(start);
    }

    /// Picks the sign before the selected one, or after it.
    pub(crate) fn pick_neighbour(&mut self, later: bool) {
        let Some(own) = self.selected().map(|sign| sign.start) else { return };
        let found = if later {
            self.signs().find(|sign| sign.start > own)
        } else {
            self.signs().rfind(|sign| sign.start < own)
        };
        self.picked = found.map(|sign| sign.start).or(self.picked);
    }

    /// As plain text, with the signs under each sentence.
    pub(crate) fn transcript(&self) -> String {
        let mut text = String::new();
        for entry in &self.entries {
            let (who, first, rest): (_, _, Vec<_>) = match entry {
                Entry::Signed(caption) => {
                    let signs = caption.signs.iter().map(Sign::gloss).collect::<Vec<_>>().join(" ");
                    (
                        "Signed",
                        &caption.text,
                        caption.translations.values().cloned().chain([format!("[{signs}]")]).collect(),
                    )
                }
                Entry::Typed { text, translations } => ("Typed", text, translations.clone()),
            };
            writeln!(text, "{who}: {first}").ok();
            rest.iter().try_for_each(|line| writeln!(text, "    {line}")).ok();
        }
        text
    }

    /// Whether any correction applied.
    fn apply_corrections(&self, signs: &mut Vec<Sign>) -> bool {
        self.corrections.iter().filter(|(start, word)| correct(signs, *start, word.as_deref())).count() > 0
    }
}

fn correct(signs: &mut Vec<Sign>, start: Duration, word: Option<&str>) -> bool {
    let found = signs.iter().position(|sign| sign.start == start);
    match (found, word) {
        (Some(index), Some(word)) => signs[index].correct(Some(word)),
        (Some(index), None) => drop(signs.remove(index)),
        (None, _) => {}
    }
    found.is_some()
}

impl Desk {
    pub(super) fn take_captions(&mut self, Update { finished, mut growing, provisional }: Update) {
        let latest = self.conversation.signs().next_back().map(|sign| sign.start);
        for mut caption in finished {
            if self.conversation.apply_corrections(&mut caption.signs) {
                self.rewrite(self.conversation.entries.len(), caption.signs);
            } else {
                self.conversation.entries.push(Entry::Signed(caption));
            }
        }
        let conversation = &mut self.conversation;
        conversation.corrections.retain(|(start, _)| growing.iter().any(|sign| sign.start == *start));
        conversation.apply_corrections(&mut growing);
        (conversation.growing, conversation.provisional) = (growing, provisional);
        if conversation.signs().next_back().map(|sign| sign.start) > latest {
            conversation.picked = None;
        }
    }

    /// Swaps the selected sign's word, or with `None` removes the sign.
    pub(crate) fn correct_sign(&mut self, word: Option<String>) {
        let Some(&Sign { start, end, kind, .. }) = self.conversation.selected() else { return };
        let frames = self.session.frames_during(&(start.saturating_sub(LESSON_MARGIN)..end + LESSON_MARGIN));
        let can_teach = matches!(kind, Kind::Known | Kind::Taught) && self.engine.pack.vocabulary.can_learn();
        let conversation = &mut self.conversation;
        conversation.offer = word.as_ref().filter(|_| can_teach).and_then(|word| Take::new(word, &frames).ok());
        conversation.picked = word.is_some().then_some(start);
        if correct(&mut conversation.growing, start, word.as_deref()) {
            return conversation.corrections.push((start, word));
        }
        let holds = |entry: &Entry| matches!(entry, Entry::Signed(caption) if caption.signs.iter().any(|sign| sign.start == start));
        let Some(index) = conversation.entries.iter().rposition(holds) else { return };
        if let Entry::Signed(Caption { mut signs, .. }) = conversation.entries.remove(index) {
            correct(&mut signs, start, word.as_deref());
            self.rewrite(index, signs);
        }
    }

    /// Shows corrected signs at once, and their sentence when it is ready.
    fn rewrite(&mut self, index: usize, signs: Vec<Sign>) {
        let (Some(mut caption), languages) = (Caption::of(signs), self.languages()) else { return };
        self.conversation.entries.insert(index, Entry::Signed(caption.clone()));
        let write = move |tools: &mut Workshop| caption.write(&tools.engine.translator, &languages).map(|()| caption);
        self.thinker.run(write, |desk, written| {
            let Some(written) = desk.or_fault(written) else { return };
            let is_same =
                |entry: &&mut Entry| matches!(entry, Entry::Signed(caption) if caption.signs == written.signs);
            if let Some(entry) = desk.conversation.entries.iter_mut().rfind(is_same) {
                *entry = Entry::Signed(written);
            }
        });
    }

    /// Shows a reply as it was typed, and then in English and the captions' languages, where those differ from it.
    pub(crate) fn reply(&mut self, text: &str) {
        let (text, mut languages) = (text.trim().to_owned(), self.languages());
        if text.is_empty() {
            return;
        }
        self.conversation.entries.push(Entry::Typed { text: text.clone(), translations: Vec::new() });
        languages.retain(|&language| language != Language::En);
        languages.insert(0, Language::En);
        let translate = move |tools: &mut Workshop| {
            let (translator, mut lines) = (&tools.engine.translator, Vec::new());
            let from = translator.language_of(&text)?;
            for to in languages {
                lines.extend(Some(translator.translate(&text, from, to)?).filter(|line| *line != text));
            }
            Ok::<_, InferenceError>((text, lines))
        };
        self.thinker.run(translate, |desk, outcome| {
            let Some((typed, lines)) = desk.or_fault(outcome) else { return };
            for entry in &mut desk.conversation.entries {
                if let Entry::Typed { text, translations } = entry
                    && *text == typed
                    && translations.is_empty()
                {
                    translations.clone_from(&lines);
                }
            }
        });
    }

    pub(crate) fn clear_conversation(&mut self) {
        // The pipeline still holds the growing sentence, and will give it again.
        let corrections = self.conversation.growing.iter().map(|sign| (sign.start, None)).collect();
        self.conversation =
            Conversation { is_paused: self.conversation.is_paused, corrections, ..Conversation::default() };
        self.session.forget_frames();
    }
}
