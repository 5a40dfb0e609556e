//! The parts of an EAF file's XML.

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};

pub(super) fn children<'a, 'input>(
    node: Node<'a, 'input>,
    name: &'static str,
) -> impl DoubleEndedIterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

pub(super) fn annotations<'a, 'input>(tier: Node<'a, 'input>) -> impl Iterator<Item = Node<'a, 'input>> {
    children(tier, "ANNOTATION").filter_map(|annotation| annotation.first_element_child())
}

pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    node.attribute(name).unwrap_or_default()
}

pub(super) fn document(text: &str) -> Result<Document<'_>> {
    let document = Document::parse(text.trim_start()).context("its XML is damaged")?;
    ensure!(document.root_element().has_tag_name("ANNOTATION_DOCUMENT"), "it is XML, but not ELAN's");
    Ok(document)
}
