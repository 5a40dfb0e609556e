//! Decides, as ticks arrive, which signs are over and what they were.

use std::{array, ops::Range, time::Duration};

use super::{
    Context, Evidence, Mark, Observed, Pack, Reading, STEP, Sign, Style, Vocabulary,
    model::{Encoded, Model},
    ranking::{Ranking, log_odds},
    repeats::{Take, Unread},
    spans::{Tag, spans},
    spelling::Speller,
    vocabulary::unit,
};
use crate::{
    channels::{Channel, Layout, Tick, Window},
    inference::{InferenceError, Runtime},
};

/// A sign is final once this much has been seen after it.
const SETTLING: Duration = Duration::from_millis(280);
/// How much the encoder sees before the first tick that is still undecided.
const CONTEXT: Duration = Duration::from_millis(600);
/// Rest is final after this long, since the start of a sign looks like rest at first.
const HINDSIGHT: Duration = Duration::from_millis(500);
const SHORTEST_SIGN: Duration = Duration::from_millis(120);
const LONGEST_SIGN: Duration = Duration::from_millis(3400);
/// A sign makes its neighbours likelier for this long after it.
const NEIGHBOURING: Duration = Duration::from_millis(1200);
/// Two spans with one likeliest word are one sign, whose movement repeats, if no more than this lies between them.
pub(crate) const JOINING: Duration = Duration::from_millis(350);
/// Below this chance an unread span's likeliest word says nothing of it, as when few words are allowed.
pub(crate) const LEAST_TO_JOIN: f32 = 0.05;
/// A number twice over may be another number, so two spans of that, or of a negation, must all but touch.
const JOINING_LITERAL: Duration = Duration::from_millis(130);
/// Before any sign has shown how fluent the signer is.
const FIRST_OPENING_COST: f32 = 0.5;
/// Heatmaps reach this far past each end of a sign.
const HEATMAP_MARGIN: Duration = Duration::from_millis(250);

/// What a sign is shown as.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Outcome {
    Gap,
    Guess,
    Word,
}

/// A final span, with its likeliest word.
#[derive(Clone, Copy)]
struct Named {
    word: usize,
    outcome: Outcome,
    end: Duration,
}

pub(super) struct SpanReader {
    model: Model,
    speller: Speller,
    pub(super) vocabulary: Vocabulary,
    pub(super) context: Context,
    threshold: f32,
    guess_threshold: f32,
    can_spell: bool,
    /// The hand channel's, whose ticks carry the tags.
    tick: Duration,
    style: Style,
    with_shares: bool,
    window: Window,
    settled: Duration,
    /// Whether `settled` is the end of a sign.
    after_sign: bool,
    /// No sign can become final before this, so the encoder need not run.
    next_look: Duration,
    provisional: Option<Sign>,
    previous: Option<Named>,
    unread: Unread,
    /// The last sign's mean. The first stroke of a careful sign looks like a whole fluent one, so it costs at least
    /// this much to begin the next: signing counts as fluent only once it has been so.
    opening_cost: f32,
    pub(super) last_embedding: Option<Vec<f32>>,
}

impl SpanReader {
    pub(super) fn new(runtime: &Runtime, pack: &Pack, layouts: [Layout; 3]) -> Result<Self, InferenceError> {
        let hand = &layouts[Channel::Hand as usize];
        Ok(Self {
            tick: Duration::from_secs(1) / hand.rate,
            speller: Speller::load(runtime, hand.clone(), pack.threshold)?,
            model: Model::load(runtime, pack, layouts)?,
            vocabulary: pack.vocabulary.clone(),
            context: Context::default(),
            threshold: pack.threshold,
            guess_threshold: pack.guess_threshold,
            can_spell: pack.suits_speller(),
            style: Style::Recording,
            with_shares: true,
            window: Window::default(),
            settled: Duration::ZERO,
            after_sign: false,
            next_look: Duration::ZERO,
            provisional: None,
            previous: None,
            opening_cost: FIRST_OPENING_COST,
            unread: Unread::default(),
            last_embedding: None,
        })
    }

    pub(super) fn reset(&mut self, style: Style, with_shares: bool) {
        (self.style, self.with_shares, self.window, self.after_sign) = (style, with_shares, Window::default(), false);
        (self.settled, self.next_look, self.provisional, self.previous, self.unread, self.last_embedding) =
            <_>::default();
        self.opening_cost = FIRST_OPENING_COST;
        self.speller.reset();
    }

    pub(super) fn read(&mut self, ticks: [Vec<Tick>; 3], is_last: bool) -> Result<Reading, InferenceError> {
        let spells = self.can_spell && self.vocabulary.is_open();
        if spells {
            self.speller.watch(&ticks[Channel::Hand as usize])?;
        }
        self.window.extend(ticks);
        let reading = match self.style {
            Style::Isolated if is_last => {
                let sign = self.isolated()?.map(|sign| if spells { self.speller.rival_of(sign) } else { sign });
                return Ok(Reading { finished: sign.into_iter().collect(), ..Reading::default() });
            }
            Style::Isolated => return Ok(Reading::default()),
            Style::Live | Style::Recording => self.running(is_last)?,
        };
        Ok(self.speller.merge(reading, self.window.now(), self.style == Style::Live, is_last))
    }

    fn running(&mut self, is_last: bool) -> Result<Reading, InferenceError> {
        let (now, mut finished) = (self.window.now(), Vec::new());
        if now < self.next_look && !is_last {
            return Ok(Reading { finished, provisional: self.provisional.clone(), settled: self.settled });
        }
        self.window.keep(self.settled.saturating_sub(CONTEXT)..Duration::MAX);
        let first = self.window.of(Channel::Hand).iter().take_while(|tick| tick.time < self.settled).count();
        // A sign that has not ended yet needs more than two steps to end and settle.
        (self.provisional, self.next_look) = (None, now + 2 * STEP);
        let mut undecided = now;
        // With no hand in view there is no sign, and no need for a network to say so.
        if self.window.in_view(Channel::Hand, &(self.settled..Duration::MAX)).next().is_some() {
            let encoded = self.model.encode(&self.window, None)?;
            let tags = encoded.tags.get(first..).unwrap_or_default();
            let steadied = tags.iter().map(|&tag| Tag { opening_cost: tag.opening_cost.max(self.opening_cost), ..tag });
            for span in spans(&steadied.collect::<Vec<_>>(), self.after_sign) {
                let times = self.times_of(first + span.ticks.start..first + span.ticks.end);
                let length = times.end.saturating_sub(times.start);
                let is_sign = length >= SHORTEST_SIGN && self.window.in_view(Channel::Hand, &times).next().is_some();
                if !(is_last || now >= times.end + SETTLING || length >= LONGEST_SIGN) {
                    if is_sign && span.is_ending && self.style == Style::Live {
                        self.provisional = Some(self.name(&encoded, &times, false)?);
                    }
                    (undecided, self.next_look) = (times.start, self.next_look.min(times.end + SETTLING));
                    break;
                }
                if is_sign {
                    let (before, sign) = (self.previous, self.name(&encoded, &times, true)?);
                    let goes_on = before.is_some_and(|before| self.join(before, times.start));
                    let has_moved = || self.window.hands_moved(&(times.start.saturating_sub(CONTEXT)..times.end));
                    finished.extend((!goes_on && (sign.word.is_some() || has_moved())).then_some(sign));
                }
                let costs = tags[span.ticks.clone()].iter().map(|tag| tag.opening_cost);
                self.opening_cost = costs.sum::<f32>() / span.ticks.len() as f32;
                (self.settled, self.after_sign) = (times.end, true);
            }
        }
        if undecided > self.settled + HINDSIGHT {
            (self.settled, self.after_sign) = (undecided.saturating_sub(HINDSIGHT), false);
        }
        Ok(Reading { finished, provisional: self.provisional.clone(), settled: self.settled })
    }

    /// Whether the span that was just named, from `start`, is only more of the sign `before` it, and says nothing new.
    fn join(&mut self, before: Named, start: Duration) -> bool {
        let Some(next) = &mut self.previous else { return false };
        let is_literal = self.vocabulary.entries.get(next.word).is_some_and(|entry| entry.is_literal);
        let is_near = start <= before.end + if is_literal { JOINING_LITERAL } else { JOINING };
        // In fluent signing, two unread spans that look alike are as often two signs.
        let is_telling = before.outcome > Outcome::Gap || self.opening_cost > FIRST_OPENING_COST;
        let goes_on = before.word == next.word && is_near && is_telling && next.outcome <= before.outcome;
        if goes_on {
            next.outcome = before.outcome;
        }
        goes_on
    }

    fn isolated(&mut self) -> Result<Option<Sign>, InferenceError> {
        let Some(seen) = self.window.seen(Channel::Hand).or_else(|| self.window.seen(Channel::Pose)) else {
            return Ok(None);
        };
        self.window.keep(seen.start.saturating_sub(CONTEXT)..seen.end + CONTEXT);
        let encoded = self.model.encode(&self.window, None)?;
        // It is all one sign, even where it has two parts; but not a twitch long before or after.
        let found = spans(&encoded.tags, false);
        let longest = found.iter().map(|span| span.ticks.len()).max().unwrap_or(0);
        let parts: Vec<_> = found.iter().filter(|span| span.ticks.len() * 3 >= longest).collect();
        let times = parts.first().zip(parts.last()).map_or(seen, |(a, b)| self.times_of(a.ticks.start..b.ticks.end));
        self.name(&encoded, &times, true).map(Some)
    }

    fn name(&mut self, encoded: &Encoded, span: &Range<Duration>, is_final: bool) -> Result<Sign, InferenceError> {
        let decoded = self.model.decode(encoded, span)?;
        let (mut logits, mut repeats) = (self.vocabulary.logits(&decoded), None);
        let take = Take { span: span.clone(), logits: logits.clone(), embedding: unit(&decoded.embedding) };
        if let Some((earlier, pooled)) = self.unread.pooled_with(&take).filter(|_| self.style != Style::Isolated) {
            // The first take was too poor to read, so it only drags down a second that is clear by itself.
            let is_clear = self.rank(&logits, span).0.confidence >= self.threshold;
            (repeats, logits) = (Some(earlier), if is_clear { logits } else { pooled });
        }
        let (ranking, rests_on_speech) = self.rank(&logits, span);
        let around = span.start.saturating_sub(HEATMAP_MARGIN)..span.end + HEATMAP_MARGIN;
        let mut channels: [Evidence; 3] = array::from_fn(|index| {
            let ticks = self.window.in_view(Channel::ALL[index], &around);
            Evidence::of(ticks.filter_map(|(tick, time, _)| Some((time, *decoded.attention[index].get(tick)?))))
        });
        if is_final && self.with_shares {
            let mut falls = [log_odds(&self.vocabulary, &take.logits, ranking.best); 3];
            for channel in Channel::ALL.into_iter().filter(|&channel| !channels[channel as usize].times.is_empty()) {
                let without = self.model.encode(&self.window, Some(channel))?;
                let logits = self.vocabulary.logits(&self.model.decode(&without, span)?);
                falls[channel as usize] -= log_odds(&self.vocabulary, &logits, ranking.best);
            }
            Evidence::share_out(&mut channels, falls);
        }

        let (marks, observed) = (Mark::during(&self.window, span), Observed::during(&self.window, span));
        let sign =
            Sign { channels, marks, observed, repeats, rests_on_speech, ..Sign::during(span, self.window.now()) };
        let (best, threshold) = (ranking.best, if self.style == Style::Isolated { 0.0 } else { self.threshold });
        let sign = ranking.name(sign, threshold, self.guess_threshold);
        if is_final {
            let unread = if sign.guess.is_some() { Outcome::Guess } else { Outcome::Gap };
            let outcome = if sign.word.is_some() { Outcome::Word } else { unread };
            self.previous = (sign.confidence >= LEAST_TO_JOIN).then_some(Named { word: best, outcome, end: span.end });
            self.last_embedding = Some(take.embedding.clone());
            self.unread.update(take, &sign);
        }
        Ok(sign)
    }

    /// Also says whether the hearing person's words made the likeliest word so, or made it worth offering.
    fn rank(&self, logits: &[f32], span: &Range<Duration>) -> (Ranking, bool) {
        let previous = self.previous.filter(|it| it.outcome > Outcome::Gap && span.start <= it.end + NEIGHBOURING);
        let rank = |heard| {
            let prior = self.context.prior(&self.vocabulary, previous.map(|it| it.word), heard);
            Ranking::of(&self.vocabulary, logits, prior.filter(|_| self.style != Style::Isolated))
        };
        let outcome =
            |it: &Ranking| (it.best, [self.guess_threshold, self.threshold].map(|least| it.confidence >= least));
        let (ranking, unaided) = (rank(Some(span.start)), self.context.has_heard().then(|| rank(None)));
        let rests_on_speech = unaided.is_some_and(|unaided| outcome(&unaided) != outcome(&ranking));
        (ranking, rests_on_speech)
    }

    /// A boundary lies midway between two of the hand channel's ticks.
    fn times_of(&self, ticks: Range<usize>) -> Range<Duration> {
        let before = |index| {
            let tick = self.window.of(Channel::Hand).get(index);
            tick.map_or(self.window.now(), |tick: &Tick| tick.time.saturating_sub(self.tick / 2))
        };
        before(ticks.start)..before(ticks.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        inference::DeviceRequest,
        source::{self, Moment},
    };

    /// What the reader says at each step of the demo's first `seconds`.
    fn readings(style: Style, seconds: u64, context: Context) -> Vec<Reading> {
        let (runtime, pack) = (Runtime::start(DeviceRequest::Auto).unwrap(), Pack::bundled().unwrap());
        let mut extractors = pack.extractors(&runtime).unwrap();
        let mut reader = SpanReader::new(&runtime, &pack, extractors.each_ref().map(|it| it.layout().clone())).unwrap();
        reader.reset(style, false);
        reader.context = context;
        let moments = source::demo().unwrap().map(Result::unwrap).take_while(|it| it.time().as_secs() < seconds);
        let mut readings = Vec::new();
        for moment in moments {
            let Moment::Tracked(landmarks) = moment else { panic!("the demo holds landmarks") };
            let ticks = extractors.each_mut().map(|it| it.extract(&landmarks).map(Result::unwrap).collect());
            readings.push(reader.read(ticks, false).unwrap());
        }
        readings.push(reader.read(<_>::default(), true).unwrap());
        readings
    }

    fn finished(readings: Vec<Reading>) -> Vec<Sign> {
        readings.into_iter().flat_map(|reading| reading.finished).collect()
    }

    #[test]
    fn no_sign_starts_in_what_was_settled_and_each_is_final_soon_after_its_end() {
        let (mut settled, mut count) = (Duration::ZERO, 0);
        for reading in readings(Style::Recording, 6, Context::default()) {
            for sign in &reading.finished {
                assert!(sign.start >= settled && sign.decided <= sign.end + Duration::from_millis(600), "{sign:?}");
                (settled, count) = (sign.end, count + 1);
            }
            settled = settled.max(reading.settled);
        }
        assert_eq!(count, 3);
    }

    #[test]
    fn provisional_signs_are_given_only_live_and_change_no_final_one() {
        let [live, recording] = [Style::Live, Style::Recording].map(|style| readings(style, 6, Context::default()));
        assert_eq!([&live, &recording].map(|all| all.iter().any(|it| it.provisional.is_some())), [true, false]);
        assert_eq!(finished(live), finished(recording));
    }

    #[test]
    fn an_isolated_sign_is_read_without_context() {
        let unaided = finished(readings(Style::Isolated, 1, Context::default()));
        let mut context = Context::default();
        context.hear(&unaided[0].alternatives[0].word);
        context.correct(unaided[0].word.as_deref(), Some(&unaided[0].alternatives[0].word));
        assert_eq!(finished(readings(Style::Isolated, 1, context)), unaided);
    }
}
