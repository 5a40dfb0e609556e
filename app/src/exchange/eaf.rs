//! ELAN's annotation format, version 3.0.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    io::{self, Write},
    path::{self, Path},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use polysign_pipeline::{signs::Sign, source::MAX_DURATION};
use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};
use url::Url;

use super::{Cue, Document, Tier, cues::plain};

const SCHEMA: &str = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd";

type Detail = fn(&Sign) -> String;

/// An annotation lies between two times, in milliseconds, or it describes another.
enum Anchor {
    Times([u64; 2]),
    Parent(usize),
}

struct Annotation {
    number: usize,
    anchor: Anchor,
    text: String,
}

struct Written {
    name: String,
    signer: Option<String>,
    parent: Option<String>,
    annotations: Vec<Annotation>,
}

fn tiers(document: &Document<'_>) -> Vec<Written> {
    let (mut tiers, mut count) = (Vec::new(), 0);
    let times = |start: Duration, end: Duration| {
        let [start, end] = [start, end].map(|time| (time.as_secs_f64() * 1000.0).round() as u64);
        Anchor::Times([start, end.max(start + 1)])
    };
    for (index, captions) in document.signers.iter().enumerate() {
        let signer = document.name_of(index);
        let named = |name: &str| signer.as_ref().map_or(name.to_owned(), |signer| format!("{name} ({signer})"));
        // Returns the number of the tier's first annotation.
        let mut add = |name: &str, parent: Option<&str>, items: &mut dyn Iterator<Item = (Anchor, String)>| {
            let first = count + 1;
            let annotations: Vec<_> =
                (first..).zip(items).map(|(number, (anchor, text))| Annotation { number, anchor, text }).collect();
            count += annotations.len();
            tiers.push(Written { name: named(name), signer: signer.clone(), parent: parent.map(named), annotations });
            first
        };
        add("Sentences", None, &mut captions.iter().map(|it| (times(it.start, it.end), it.marked_text())));
        for language in captions.iter().flat_map(|it| it.translations.keys()).collect::<BTreeSet<_>>() {
            let mut own = captions.iter().filter_map(|it| {
                Some((
                    times(it.start, it.end),
                    it.translations.get(language).filter(|own| own.declined.is_none())?.text.clone(),
                ))
            });
            add(&format!("Sentences {}", language.code()), None, &mut own);
        }
        let signs = || captions.iter().flat_map(|caption| &caption.signs);
        let first = add("Signs", None, &mut signs().map(|sign| (times(sign.start, sign.end), sign.shown().to_owned())));
        let details: [(_, Detail); 3] = [
            ("Hand shapes", |sign| sign.observed.hands_text()),
            ("Mouthings", |sign| sign.observed.mouthing.join(" ")),
            ("Face", |sign| sign.marks.iter().map(|mark| mark.title()).collect::<Vec<_>>().join(", ")),
        ];
        for (name, text) in details {
            let own = (first..).zip(signs()).map(|(parent, sign)| (Anchor::Parent(parent), text(sign)));
            add(name, Some("Signs"), &mut own.filter(|(_, text)| !text.is_empty()));
        }
    }
    tiers
}

/// The recording's address, its type, and its address from the file's folder, by which ELAN finds a moved pair.
fn media(input: &Path, folder: Option<&Path>) -> Option<Vec<(&'static str, String)>> {
    let url = Url::from_file_path(path::absolute(input).ok()?).ok()?;
    let kind = match input.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "mp4" | "m4v" => "video/mp4",
        "mpg" | "mpeg" => "video/mpeg",
        "mov" => "video/quicktime",
        "pose" => "unknown",
        _ => "video/*",
    };
    let relative =
        folder.and_then(|folder| Url::from_directory_path(path::absolute(folder).ok()?).ok()?.make_relative(&url));
    let relative =
        relative.map(|path| ("RELATIVE_MEDIA_URL", if path.starts_with("../") { path } else { format!("./{path}") }));
    Some([("MEDIA_URL", url.into()), ("MIME_TYPE", kind.to_owned())].into_iter().chain(relative).collect())
}

pub(super) fn write(document: &Document<'_>, folder: Option<&Path>, output: &mut impl Write) -> io::Result<()> {
    let tiers = tiers(document);
    let anchors = tiers.iter().flat_map(|tier| &tier.annotations).filter_map(|annotation| match annotation.anchor {
        Anchor::Times([start, end]) => Some([(start, 2 * annotation.number - 1), (end, 2 * annotation.number)]),
        Anchor::Parent(_) => None,
    });
    // Each annotation has slots of its own, so that moving one in ELAN moves no other.
    let slots: BTreeSet<_> = anchors.flatten().collect();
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
            media(document.input, folder).iter().try_for_each(|media| {
                let attributes = media.iter().map(|(name, value)| (*name, value.as_str()));
                xml.create_element("MEDIA_DESCRIPTOR").with_attributes(attributes).write_empty().map(drop)
            })
        })?;
        xml.create_element("TIME_ORDER").write_inner_content(|xml| {
            slots.iter().try_for_each(|(time, number)| {
                let attributes = [("TIME_SLOT_ID", &*format!("ts{number}")), ("TIME_VALUE", &time.to_string())];
                xml.create_element("TIME_SLOT").with_attributes(attributes).write_empty().map(drop)
            })
        })?;
        tiers.iter().try_for_each(|tier| write_tier(xml, tier))?;
        let timed = [("LINGUISTIC_TYPE_ID", "timed"), ("TIME_ALIGNABLE", "true")];
        xml.create_element("LINGUISTIC_TYPE").with_attributes(timed).write_empty()?;
        let detail =
            [("LINGUISTIC_TYPE_ID", "detail"), ("TIME_ALIGNABLE", "false"), ("CONSTRAINTS", "Symbolic_Association")];
        xml.create_element("LINGUISTIC_TYPE").with_attributes(detail).write_empty()?;
        xml.create_element("CONSTRAINT").with_attribute(("STEREOTYPE", "Symbolic_Association")).write_empty().map(drop)
    })?;
    writeln!(output)
}

fn write_tier(xml: &mut Writer<impl Write>, tier: &Written) -> io::Result<()> {
    let kind = if tier.parent.is_some() { "detail" } else { "timed" };
    let element = xml.create_element("TIER").with_attributes([("TIER_ID", &*tier.name), ("LINGUISTIC_TYPE_REF", kind)]);
    let optional = [("PARENT_REF", &tier.parent), ("PARTICIPANT", &tier.signer)];
    let element = element.with_attributes(optional.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))));
    let write_annotation = |xml: &mut Writer<_>, Annotation { number, anchor, text }: &Annotation| {
        let (name, links) = match anchor {
            Anchor::Times(_) => {
                let slots = [("TIME_SLOT_REF1", 2 * number - 1), ("TIME_SLOT_REF2", 2 * number)];
                ("ALIGNABLE_ANNOTATION", slots.map(|(name, slot)| (name, format!("ts{slot}"))).to_vec())
            }
            Anchor::Parent(parent) => ("REF_ANNOTATION", vec![("ANNOTATION_REF", format!("a{parent}"))]),
        };
        let element = xml.create_element(name).with_attribute(("ANNOTATION_ID", &*format!("a{number}")));
        let element = element.with_attributes(links.iter().map(|(name, value)| (*name, value.as_str())));
        let value = |xml: &mut Writer<_>| {
            xml.create_element("ANNOTATION_VALUE").write_text_content(BytesText::new(&plain(text))).map(drop)
        };
        element.write_inner_content(value).map(drop)
    };
    let annotations = |xml: &mut Writer<_>| {
        tier.annotations.iter().try_for_each(|it| {
            xml.create_element("ANNOTATION").write_inner_content(|xml| write_annotation(xml, it)).map(drop)
        })
    };
    element.write_inner_content(annotations).map(drop)
}

/// Every tier. An annotation that describes another has that one's times, and one with no times of its own is left out.
pub(super) fn parse(text: &str) -> Result<Vec<Tier>> {
    const MOST_PARENTS: usize = 16;
    let document = roxmltree::Document::parse(text.trim_start()).context("its XML is damaged")?;
    ensure!(document.root_element().has_tag_name("ANNOTATION_DOCUMENT"), "it is XML, but not ELAN's");
    let by_id =
        |name| document.descendants().filter_map(|node| Some((node.attribute(name)?, node))).collect::<HashMap<_, _>>();
    let (slots, annotations) = (by_id("TIME_SLOT_ID"), by_id("ANNOTATION_ID"));
    let cue = |annotation: roxmltree::Node<'_, '_>| {
        let parents =
            std::iter::successors(Some(annotation), |node| annotations.get(node.attribute("ANNOTATION_REF")?).copied());
        let timed = parents.take(MOST_PARENTS).last()?;
        let time = |name| {
            let millis = slots.get(timed.attribute(name)?)?.attribute("TIME_VALUE")?.parse().ok()?;
            Some(Duration::from_millis(millis)).filter(|&time| time <= MAX_DURATION)
        };
        let (start, text) = (time("TIME_SLOT_REF1")?, annotation.first_element_child()?.text()?);
        Some(Cue { start, end: time("TIME_SLOT_REF2")?.max(start), text: plain(text) })
    };
    let tiers = document.root_element().children().filter(|node| node.has_tag_name("TIER")).map(|tier| Tier {
        name: tier.attribute("TIER_ID").unwrap_or_default().to_owned(),
        cues: tier.descendants().filter(|node| node.has_attribute("ANNOTATION_ID")).filter_map(cue).collect(),
    });
    Ok(tiers.collect())
}
