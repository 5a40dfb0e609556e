//! Fits what a recogniser gives around the captions that a person has made or imported meanwhile.

use std::sync::Arc;

use polysign_pipeline::{signs::Sign, utterance::Utterance};

use super::{History, SHORTEST, rounded};
use crate::review::project::{Line, Track, middle};

/// The caption with some more signs. One that it has at the same time stands.
fn with_signs<'a>(old: &Arc<Line>, signs: impl IntoIterator<Item = &'a Sign>) -> (Arc<Line>, Arc<Line>) {
    let mut line = Line::clone(old);
    for sign in signs {
        let own = &mut line.caption.signs;
        let place = own.partition_point(|other| other.end <= sign.start);
        if own.get(place).is_none_or(|next| sign.end <= next.start) {
            own.insert(place, sign.clone());
        }
    }
    line.show_signs();
    (Arc::clone(old), Arc::new(line))
}

impl History {
    /// Adds a caption. Where others are in its way they take the signs under them, and the rest fill the gaps.
    pub(in crate::review) fn take_in(&mut self, index: usize, caption: Utterance, tracks: &mut [Track]) {
        // Edits are made to the millisecond. One at a caption's end must not fall just inside it.
        let (start, end) = (rounded(caption.start), rounded(caption.end));
        let (track, mut caption) = (&mut tracks[index], Utterance { speaker: index, start, end, ..caption });
        for sign in &mut caption.signs {
            (sign.start, sign.end) = (rounded(sign.start), rounded(sign.end));
        }
        if track.during(&(caption.start..caption.end)).is_empty() {
            return track.lines.insert(track.index_at(caption.start), Arc::new(Line::of(caption)));
        }
        let under =
            |line: &Line| caption.signs.iter().filter(|sign| line.times().contains(&middle(sign))).collect::<Vec<_>>();
        let covering = track.during(&(caption.start..caption.end)).iter().chain(self.remembered(index));
        let pairs: Vec<_> =
            covering.filter(|line| !under(line).is_empty()).map(|line| with_signs(line, under(line))).collect();
        let place = |sign: &Sign| (track.index_at(middle(sign)), track.line_at(middle(sign)).is_some());
        let runs = caption.signs.chunk_by(|one, other| place(one) == place(other)).filter(|run| !place(&run[0]).1);
        let runs: Vec<_> = runs.filter_map(|run| Utterance::of_signs(run.to_vec())).collect();
        self.substitute(&pairs, tracks);

        for mut run in runs {
            let track = &mut tracks[index];
            let place = track.index_at(middle(&run.signs[0]));
            let room = track.room(place..place);
            (run.speaker, run.start, run.end) = (index, run.start.max(room.start), run.end.min(room.end));
            if run.start + SHORTEST <= run.end {
                track.lines.insert(place, Arc::new(Line::of(run)));
            } else {
                let neighbour = if run.start == room.start { place.saturating_sub(1) } else { place };
                let pair = with_signs(&track.lines[neighbour.min(track.lines.len() - 1)], &run.signs);
                self.substitute(&[pair], tracks);
            }
        }
    }
}
