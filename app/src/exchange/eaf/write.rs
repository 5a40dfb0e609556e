//! Writes captions and their signs as tiers.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::Path,
    time::{Duration, SystemTime},
};

use polysign_pipeline::signs::Sign;
use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

use super::media;
use crate::exchange::{Document, cues::plain};

const SCHEMA: &str = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd";
/// The linguistic types of tiers that have times, and of those that describe another's annotations.
pub(super) const TYPES: [&str; 2] = ["polysign-timed", "polysign-detail"];
pub(super) const ASSOCIATION: &str = "Symbolic_Association";

type Detail = fn(&Sign) -> String;

/// An annotation lies between two times, in milliseconds, or it describes another.
pub(super) enum Anchor {
    Times([u64; 2]),
    Parent(u64),
}

pub(super) struct Annotation {
    pub(super) number: u64,
    pub(super) anchor: Anchor,
    pub(super) text: String,
}

impl Annotation {
    /// Each has slots of its own, so that moving one in ELAN moves no other. A slot is its time and its number.
    pub(super) fn slots(&self) -> impl Iterator<Item = (u64, u64)> {
        let times = if let Anchor::Times(times) = &self.anchor { &times[..] } else { &[] };
        times.iter().copied().zip([2 * self.number - 1, 2 * self.number])
    }

    pub(super) fn write(&self, xml: &mut Writer<impl Write>) -> io::Result<()> {
        let (name, links): (_, Vec<_>) = match self.anchor {
            Anchor::Times(_) => {
                let slots = self.slots().map(|(_, slot)| format!("ts{slot}"));
                ("ALIGNABLE_ANNOTATION", ["TIME_SLOT_REF1", "TIME_SLOT_REF2"].into_iter().zip(slots).collect())
            }
            Anchor::Parent(parent) => ("REF_ANNOTATION", vec![("ANNOTATION_REF", format!("a{parent}"))]),
        };
        let inner = |xml: &mut Writer<_>| {
            let element = xml.create_element(name).with_attribute(("ANNOTATION_ID", &*format!("a{}", self.number)));
            let element = element.with_attributes(links.iter().map(|(name, value)| (*name, value.as_str())));
            element.write_inner_content(|xml| write_value(xml, &self.text)).map(drop)
        };
        xml.create_element("ANNOTATION").write_inner_content(inner).map(drop)
    }
}

pub(super) struct NewTier {
    pub(super) name: String,
    pub(super) signer: Option<String>,
    pub(super) parent: Option<String>,
    pub(super) annotations: Vec<Annotation>,
}

impl NewTier {
    pub(super) fn write(&self, xml: &mut Writer<impl Write>) -> io::Result<()> {
        let kind = TYPES[usize::from(self.parent.is_some())];
        let element =
            xml.create_element("TIER").with_attributes([("TIER_ID", &*self.name), ("LINGUISTIC_TYPE_REF", kind)]);
        let optional = [("PARENT_REF", &self.parent), ("PARTICIPANT", &self.signer)];
        let element =
            element.with_attributes(optional.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))));
        element.write_inner_content(|xml| self.annotations.iter().try_for_each(|it| it.write(xml))).map(drop)
    }
}

/// Numbers new annotations, and puts them on the file's clock.
#[derive(Default)]
pub(super) struct Numbering {
    pub(super) last: u64,
    /// The recording's time at the file's zero, in milliseconds.
    pub(super) origin: f64,
}

impl Numbering {
    pub(super) fn next(&mut self, anchor: Anchor, text: String) -> Annotation {
        self.last += 1;
        Annotation { number: self.last, anchor, text }
    }

    /// A file has no place for what ends before its zero.
    pub(super) fn timed(&mut self, start: Duration, end: Duration, text: String) -> Option<Annotation> {
        let [start, end] = [start, end].map(|time| (time.as_secs_f64() * 1000.0 - self.origin).round() as i64);
        let times = [start.max(0), end.max(start + 1)];
        (times[1] > 0).then(|| self.next(Anchor::Times(times.map(|time| time as u64)), text))
    }
}

fn notes(sign: &Sign) -> String {
    let guess = sign.guess.as_ref().map(|guess| format!("guess: {guess}?"));
    guess
        .into_iter()
        .chain(sign.rests_on_speech.then(|| "rests on the speech".to_owned()))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) fn tiers(document: &Document<'_>, numbering: &mut Numbering) -> Vec<NewTier> {
    let mut tiers = Vec::new();
    for (index, captions) in document.signers.iter().enumerate() {
        let (signer, is_speech) = (document.name_of(index), document.is_speech(index));
        let named = |name: &str| signer.as_ref().map_or(name.to_owned(), |signer| format!("{name} ({signer})"));
        let mut add = |name: &str, parent: Option<&str>, annotations| {
            tiers.push(NewTier { name: named(name), signer: signer.clone(), parent: parent.map(named), annotations });
        };
        let (title, written) =
            (if is_speech { "Speech" } else { "Sentences" }, captions.iter().filter(|it| !it.text.is_empty()));
        add(title, None, written.filter_map(|it| numbering.timed(it.start, it.end, it.marked_text())).collect());
        for language in captions.iter().flat_map(|it| it.translations.keys()).collect::<BTreeSet<_>>() {
            let own = captions.iter().filter_map(|it| {
                let translation = it.translations.get(language).filter(|own| own.declined.is_none())?;
                let is_unsure = it.words.iter().any(|word| word.is_unsure);
                numbering.timed(it.start, it.end, translation.text.clone() + if is_unsure { " (?)" } else { "" })
            });
            add(&format!("{title} {}", language.code()), None, own.collect());
        }
        if is_speech {
            continue;
        }
        let signs = captions.iter().flat_map(|caption| &caption.signs);
        let (signs, glosses): (Vec<_>, Vec<_>) = signs
            .filter_map(|sign| Some((sign, numbering.timed(sign.start, sign.end, sign.shown().to_owned())?)))
            .unzip();
        let numbers: Vec<_> = glosses.iter().map(|gloss| gloss.number).collect();
        add("Signs", None, glosses);
        let details: [(_, Detail); 4] = [
            ("Hand shapes", |sign| sign.observed.hands_text()),
            ("Mouthings", |sign| sign.observed.mouthing.join(" ")),
            ("Face", |sign| sign.marks.iter().map(|mark| mark.title()).collect::<Vec<_>>().join(", ")),
            ("Notes", notes),
        ];
        for (name, text) in details {
            let own = numbers.iter().zip(signs.iter().map(|sign| text(sign))).filter(|(_, text)| !text.is_empty());
            add(name, Some("Signs"), own.map(|(&parent, text)| numbering.next(Anchor::Parent(parent), text)).collect());
        }
    }
    tiers
}

pub(super) fn write_value(xml: &mut Writer<impl Write>, text: &str) -> io::Result<()> {
    xml.create_element("ANNOTATION_VALUE").write_text_content(BytesText::new(&plain(text))).map(drop)
}

pub(super) fn write_slot(xml: &mut Writer<impl Write>, (time, number): (u64, u64)) -> io::Result<()> {
    let attributes = [("TIME_SLOT_ID", &*format!("ts{number}")), ("TIME_VALUE", &time.to_string())];
    xml.create_element("TIME_SLOT").with_attributes(attributes).write_empty().map(drop)
}

pub(super) fn write_type(xml: &mut Writer<impl Write>, name: &str) -> io::Result<()> {
    let detail = [("TIME_ALIGNABLE", "false"), ("CONSTRAINTS", ASSOCIATION)];
    let own = if name == TYPES[0] { &[("TIME_ALIGNABLE", "true")][..] } else { &detail };
    let element = xml.create_element("LINGUISTIC_TYPE").with_attribute(("LINGUISTIC_TYPE_ID", name));
    element.with_attributes(own.iter().copied()).write_empty().map(drop)
}

/// The schema does not require its description, but pympi does.
pub(super) fn write_constraint(xml: &mut Writer<impl Write>) -> io::Result<()> {
    let attributes = [("STEREOTYPE", ASSOCIATION), ("DESCRIPTION", "One annotation for one of the parent's")];
    xml.create_element("CONSTRAINT").with_attributes(attributes).write_empty().map(drop)
}

pub(in crate::exchange) fn write(
    document: &Document<'_>,
    folder: Option<&Path>,
    output: &mut impl Write,
) -> io::Result<()> {
    let tiers = tiers(document, &mut Numbering::default());
    let slots: BTreeSet<_> = tiers.iter().flat_map(|tier| &tier.annotations).flat_map(Annotation::slots).collect();
    // The recording's date, so that the same input gives the same file.
    let date = fs::metadata(document.input).and_then(|facts| facts.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
    let date = humantime::format_rfc3339_seconds(date.max(SystemTime::UNIX_EPOCH)).to_string();

    let mut xml = Writer::new_with_indent(&mut *output, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = [
        ("AUTHOR", "Polysign"),
        ("DATE", &date),
        ("FORMAT", "3.0"),
        ("VERSION", "3.0"),
        ("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"),
        ("xsi:noNamespaceSchemaLocation", SCHEMA),
    ];
    xml.create_element("ANNOTATION_DOCUMENT").with_attributes(root).write_inner_content(|xml| {
        let header = xml.create_element("HEADER").with_attributes([("MEDIA_FILE", ""), ("TIME_UNITS", "milliseconds")]);
        header.write_inner_content(|xml| {
            let links = media::links(document.input, folder);
            let element = xml.create_element("MEDIA_DESCRIPTOR");
            let element = element.with_attributes(links.iter().map(|(name, value)| (*name, value.as_str())));
            element.with_attribute(("MIME_TYPE", media::mime_type(document.input))).write_empty().map(drop)
        })?;
        xml.create_element("TIME_ORDER")
            .write_inner_content(|xml| slots.iter().try_for_each(|&slot| write_slot(xml, slot)))?;
        tiers.iter().try_for_each(|tier| tier.write(xml))?;
        TYPES.into_iter().try_for_each(|name| write_type(xml, name))?;
        write_constraint(xml)
    })?;
    writeln!(output)
}
