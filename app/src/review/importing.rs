//! From another program's file to a track that can be edited.

use std::sync::Arc;

use polysign_pipeline::{
    captions::Captioner,
    signs::{Reading, Sign, UNRECOGNISED},
    utterance::{Origin, Utterance},
};

use super::{
    edits::History,
    project::{Line, Track},
};
use crate::{
    exchange::{Cue, Import, Tier},
    stored::review::Imported,
};

/// A file that has been read, and which of its tiers are to be edited as what.
pub(super) struct Importing {
    pub(super) file: Import,
    pub(super) tiers: Tiers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Tiers {
    pub(super) captions: Option<usize>,
    pub(super) signs: Option<usize>,
}

impl Importing {
    pub(super) fn new(mut file: Import) -> Self {
        file.tiers = file.tiers.into_iter().map(Tier::without_overlaps).collect();
        let is_glosses =
            |tier: &Tier| file.eaf.is_some() && (tier.name == "Signs" || tier.name.to_lowercase().contains("gloss"));
        let first = |wanted| file.tiers.iter().position(|tier| !tier.cues.is_empty() && is_glosses(tier) == wanted);
        Self { tiers: Tiers { captions: first(false), signs: first(true) }, file }
    }

    pub(super) fn chosen(&self) -> [Option<&Tier>; 2] {
        [self.tiers.captions, self.tiers.signs].map(|index| self.file.tiers.get(index?))
    }

    /// The track with the file's captions or signs in place of its own. What is not replaced is fitted around them.
    pub(super) fn onto(&self, old: &Track, index: usize) -> Track {
        let [captions, signs] = self.chosen();
        let origin = if old.is_speech { Origin::Spoken } else { Origin::Signed };
        let typed = |cue: &Cue| {
            let caption =
                Utterance { speaker: index, ..Utterance::of_text(origin, cue.start..cue.end, cue.text.clone()) };
            Arc::new(Line { is_typed: true, ..Line::of(caption) })
        };
        let without_signs = |line: &Arc<Line>| {
            Arc::new(Line { caption: Utterance { signs: Vec::new(), ..line.caption.clone() }, ..**line })
        };
        let lines = match captions {
            Some(tier) => tier.cues.iter().map(typed).collect(),
            None => old.lines.iter().filter(|line| line.is_typed).map(without_signs).collect(),
        };
        let imported = Imported {
            eaf: self.file.eaf.clone(),
            captions: captions.map(|tier| tier.name.clone()),
            signs: signs.map(|tier| tier.name.clone()),
        };
        let is_complete = old.is_complete || signs.is_some() || old.is_speech;
        let mut tracks = [Track { lines, is_complete, imported: Some(Arc::new(imported)), ..old.clone() }];
        let signed = match signs {
            Some(tier) => {
                let reading = Reading { finished: tier.cues.iter().map(sign_of).collect(), ..Reading::default() };
                Captioner::default().caption(reading, true)
            }
            None => old.lines.iter().filter_map(|line| Utterance::of_signs(line.caption.signs.clone())).collect(),
        };
        for caption in signed.into_iter().filter(|caption| caption.is_final) {
            History::default().take_in(0, caption, &mut tracks);
        }
        let [mut track] = tracks;
        // Signs that a person has changed must still go out with an imported file.
        let was_glossed = |line: &Line| old.during(&line.times()).iter().any(|old| old.is_glossed);
        for line in track.lines.iter_mut().filter(|line| signs.is_none() && line.is_typed && was_glossed(line)) {
            Arc::make_mut(line).is_glossed = true;
        }
        track
    }
}

fn sign_of(cue: &Cue) -> Sign {
    let word = Some(cue.text.clone()).filter(|text| !text.is_empty() && text != UNRECOGNISED);
    Sign {
        confidence: word.is_some().into(),
        word,
        start: cue.start,
        end: cue.end,
        decided: cue.end,
        ..Sign::default()
    }
}
