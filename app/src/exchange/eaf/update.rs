//! Writes an imported file out again. Only what was edited is replaced in its text, so that its other tiers, its
//! vocabularies and whatever else this program knows nothing of stay as they were.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    io::{self, Write},
    ops::Range,
    path::Path,
};

use anyhow::{Context, Result};
use quick_xml::Writer;
use roxmltree::Node;

use super::{
    media,
    nodes::{self, annotations, attribute, children},
    read::Timing,
    write::{self, ASSOCIATION, Annotation, NewTier, Numbering, TYPES},
};
use crate::exchange::{Cue, Document, Tier};

struct Update<'a, 'input> {
    root: Node<'a, 'input>,
    timing: Timing<'a>,
    numbering: Numbering,
    /// A stretch of the old text, and what takes its place.
    splices: Vec<(Range<usize>, Vec<u8>)>,
    slots: BTreeSet<(u64, u64)>,
    tiers: Vec<NewTier>,
}

impl<'a, 'input> Update<'a, 'input> {
    fn new(root: Node<'a, 'input>, recording: &Path) -> Result<Self> {
        let timing = Timing::of(root, recording)?;
        let ids = root.descendants().filter_map(|node| {
            let counter = node.text().filter(|_| is_counter(node));
            node.attribute("ANNOTATION_ID").or(node.attribute("TIME_SLOT_ID")).or(counter)
        });
        let numbers = ids.filter_map(|id| id.trim().trim_start_matches(char::is_alphabetic).parse::<u32>().ok());
        let numbering = Numbering { last: numbers.max().unwrap_or(0).into(), origin: timing.origin };
        Ok(Self { root, timing, numbering, splices: Vec::new(), slots: BTreeSet::new(), tiers: Vec::new() })
    }

    fn splice(
        &mut self,
        old: Range<usize>,
        new: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
        new(&mut xml)?;
        self.splices.push((old, xml.into_inner()));
        Ok(())
    }

    /// Edits a tier where it stands. If that would take annotations from under other tiers, or break its own tie to a
    /// parent, it stays as it is, and the edited one is added beside it.
    fn edit(&mut self, edited: &Tier) -> Result<()> {
        let tier = children(self.root, "TIER").find(|tier| attribute(*tier, "TIER_ID") == edited.name);
        let tier = tier.with_context(|| format!("the imported file has no tier {:?}", edited.name))?;
        if self.timing.tier(tier).without_overlaps().cues == edited.cues {
            return Ok(());
        }
        let mut new: BTreeMap<_, _> = edited.cues.iter().map(|cue| ((cue.start, cue.end), cue)).collect();
        let old: Vec<_> = annotations(tier).filter_map(|node| Some((node, self.timing.cue(node).ok()?))).collect();
        let fates: Vec<_> = old.iter().map(|(_, cue)| new.remove(&(cue.start, cue.end))).collect();
        let loses_some = fates.iter().any(Option::is_none);
        let has_children = children(self.root, "TIER").any(|it| attribute(it, "PARENT_REF") == edited.name);
        let mut timed = |cue: &Cue| self.numbering.timed(cue.start, cue.end, cue.text.clone());
        if (loses_some && has_children) || (tier.has_attribute("PARENT_REF") && (loses_some || !new.is_empty())) {
            let (name, signer) =
                (format!("{} (edited)", edited.name), tier.attribute("PARTICIPANT").map(str::to_owned));
            let annotations = edited.cues.iter().filter_map(timed).collect();
            self.tiers.push(NewTier { name, signer, parent: None, annotations });
            return Ok(());
        }
        let added: Vec<_> = new.into_values().filter_map(|cue| Some((cue.start, timed(cue)?))).collect();
        let outer = |node: Node<'_, '_>| node.parent().unwrap_or(node).range();
        for (start, annotation) in added {
            let next = old.get(old.partition_point(|(_, cue)| cue.start < start)).map(|next| outer(next.0).start);
            let place = next.or(old.last().map(|last| outer(last.0).end)).context("the imported tier is empty")?;
            self.slots.extend(annotation.slots());
            self.splice(place..place, |xml| annotation.write(xml))?;
        }
        for ((node, was), now) in old.iter().zip(fates) {
            match now {
                None => self.splices.push((outer(*node), Vec::new())),
                // ELAN would show the vocabulary's entry, and not the new text.
                Some(now) if now.text != was.text => self.splice(node.range(), |xml| {
                    let element =
                        xml.create_element(node.tag_name().name()).with_attributes(attributes_but(*node, &["CVE_REF"]));
                    element.write_inner_content(|xml| write::write_value(xml, &now.text)).map(drop)
                })?,
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Adds the new tiers under names that are free, with the types that they need.
    fn add_tiers(&mut self) -> Result<()> {
        let (root, mut tiers) = (self.root, std::mem::take(&mut self.tiers));
        tiers.retain(|tier| !tier.annotations.is_empty());
        if tiers.is_empty() {
            return Ok(());
        }
        let taken: HashSet<_> = children(root, "TIER").map(|tier| attribute(tier, "TIER_ID")).collect();
        for name in tiers.iter_mut().flat_map(|tier| [&mut tier.name].into_iter().chain(&mut tier.parent)) {
            while taken.contains(name.as_str()) {
                *name += " (Polysign)";
            }
        }
        self.slots.extend(tiers.iter().flat_map(|tier| &tier.annotations).flat_map(Annotation::slots));
        let lacks = |element, key, value| !children(root, element).any(|node| attribute(node, key) == value);
        let after = |names: &[&str]| {
            let last = root.children().rfind(|node| names.contains(&node.tag_name().name()));
            last.map(|node| node.range().end..node.range().end).context("the imported file has no tiers")
        };
        self.splice(after(&["TIER"])?, |xml| {
            tiers.iter().try_for_each(|tier| tier.write(xml))?;
            let mut types = TYPES.into_iter().filter(|name| lacks("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", *name));
            types.try_for_each(|name| write::write_type(xml, name))
        })?;
        if lacks("CONSTRAINT", "STEREOTYPE", ASSOCIATION) {
            self.splice(after(&["TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE"])?, write::write_constraint)?;
        }
        Ok(())
    }

    /// Puts the new slots among the old ones, in order of time.
    fn add_slots(&mut self) -> Result<()> {
        let mut new = std::mem::take(&mut self.slots).into_iter().peekable();
        if new.peek().is_some()
            && let Some(counter) =
                self.root.descendants().find(|node| is_counter(*node)).and_then(|it| it.first_child())
        {
            self.splices.push((counter.range(), self.numbering.last.to_string().into_bytes()));
        }
        let mut place = 0;
        for slot in children(self.root, "TIME_ORDER").flat_map(|order| children(order, "TIME_SLOT")) {
            let time = attribute(slot, "TIME_VALUE").trim().parse().unwrap_or(0.0);
            while let Some(own) = new.next_if(|own| (own.0 as f64) < time) {
                self.splice(slot.range().start..slot.range().start, |xml| write::write_slot(xml, own))?;
            }
            place = slot.range().end;
        }
        Ok(self.splice(place..place, |xml| new.try_for_each(|own| write::write_slot(xml, own)))?)
    }

    /// The file may be going to another folder, or have come from another machine.
    fn link(&mut self, recording: &Path, folder: Option<&Path>) -> io::Result<()> {
        let descriptor = media::descriptor_of(self.root, recording);
        let is_it = |node: &Node<'_, '_>| Path::new(attribute(*node, "MEDIA_URL")).extension() == recording.extension();
        let (Some(node), links) = (descriptor.filter(is_it), media::links(recording, folder)) else { return Ok(()) };
        self.splice(node.range(), |xml| {
            let element = xml.create_element("MEDIA_DESCRIPTOR");
            let element = element.with_attributes(links.iter().map(|(name, value)| (*name, value.as_str())));
            element.with_attributes(attributes_but(node, &["MEDIA_URL", "RELATIVE_MEDIA_URL"])).write_empty().map(drop)
        })
    }
}

/// Whether it is the property from which ELAN numbers new annotations.
fn is_counter(node: Node<'_, '_>) -> bool {
    node.attribute("NAME") == Some("lastUsedAnnotationId")
}

fn attributes_but<'a>(node: Node<'a, 'a>, names: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    node.attributes().map(|it| (it.name(), it.value())).filter(|(name, _)| !names.contains(name))
}

pub(in crate::exchange) fn update(
    document: &Document<'_>,
    imported: &str,
    edited: &[Tier],
    folder: Option<&Path>,
    output: &mut impl Write,
) -> Result<()> {
    let parsed = nodes::document(imported)?;
    let mut update = Update::new(parsed.root_element(), document.input)?;
    edited.iter().try_for_each(|tier| update.edit(tier))?;
    update.tiers.extend(write::tiers(document, &mut update.numbering));
    update.add_tiers()?;
    update.add_slots()?;
    update.link(document.input, folder)?;

    // The old declaration may name an encoding that the text is no longer in.
    writeln!(output, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let (text, Range { start: mut done, end }) = (parsed.input_text().as_bytes(), parsed.root_element().range());
    update.splices.sort_by_key(|(old, _)| (old.start, old.end));
    for (old, new) in &update.splices {
        output.write_all(&text[done.min(old.start)..old.start])?;
        output.write_all(new)?;
        done = old.end;
    }
    output.write_all(&text[done..end])?;
    Ok(writeln!(output)?)
}
