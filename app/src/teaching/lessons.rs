//! The work on lessons that runs a model or touches the disk, for jobs to do.

use std::slice;

use anyhow::{Context, Result, ensure};
use polysign_pipeline::{
    Pipeline,
    landmarks::Landmarks,
    signs::{
        Sign, Vocabulary,
        lessons::{self, LessonError, Lessons, Take},
    },
    source::{self, MAX_SIDE},
};

use crate::{engine::Engine, shared::Lesson};

pub(super) struct LessonTools {
    engine: Engine,
    lessons: Lessons,
    /// Loaded when first needed.
    pipeline: Option<Pipeline>,
}

impl LessonTools {
    pub(super) fn new(engine: Engine, lessons: Lessons) -> Self {
        Self { engine, lessons, pipeline: None }
    }

    /// Stores a take, and says so, with a warning if it looks like another sign.
    pub(super) fn teach(&mut self, lesson: Lesson) -> Result<String> {
        ensure!(self.engine.pack.vocabulary.can_learn(), LessonError::CannotLearn);
        let pipeline = self.engine.loaded(&mut self.pipeline)?;
        let take = match lesson {
            Lesson::Take(take) => take,
            Lesson::Stretch { word, path, times, signer } => {
                let (word, refused) = (lessons::tidy_word(&word)?, "cannot learn from that stretch");
                let source = source::open_from(&path, times.start, MAX_SIDE)?;
                if let Some(point) = signer {
                    pipeline.controls().choose_signer(point);
                }
                let frames =
                    pipeline.track_stretch(source, times.end.saturating_sub(times.start), "sign").context(refused)?;
                Take::new(&word, &frames).context(refused)?
            }
        };
        let (named, _) = pipeline.examine(&take)?;
        self.lessons.add(slice::from_ref(&take))?;
        let lookalike = self.engine.pack.lookalike(&named, &take.word);
        let warning = lookalike.map(|other| format!(" It looks like “{other}”, so the two may be confused."));
        Ok(format!("Learned “{}”.{}", take.word, warning.unwrap_or_default()))
    }

    pub(super) fn forget(&self, word: &str) -> Result<String> {
        self.lessons.rename(word, None)?;
        Ok(format!("Forgot “{word}”."))
    }

    pub(super) fn discard(&self, take: &Take) -> Result<String> {
        self.lessons.discard(take)?;
        Ok(format!("Discarded a take of “{}”.", take.word))
    }

    pub(super) fn use_built_in(&mut self, on: bool) {
        self.engine.pack.vocabulary.use_built_in(on);
    }

    pub(super) fn look_up(&mut self, frames: &[Landmarks]) -> Result<Option<Sign>> {
        Ok(self.engine.loaded(&mut self.pipeline)?.look_up(frames)?)
    }

    /// One take of a taught word.
    pub(super) fn take_of(&self, word: &str) -> Option<Vec<Landmarks>> {
        let is_own = |take: &Take| self.engine.pack.vocabulary.find(&take.word) == Some(word);
        Some(self.lessons.each().ok()?.flatten().flatten().find(is_own)?.landmarks())
    }

    /// The pack's words with the lessons as they now stand. Any that cannot be read were named at the start.
    pub(super) fn vocabulary(&mut self) -> Vocabulary {
        self.engine.learn(&self.lessons, &mut self.pipeline);
        self.engine.pack.vocabulary.clone()
    }
}
