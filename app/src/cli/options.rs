//! Parsers for the options that several commands have.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use polysign_pipeline::language::Language;

pub(super) fn language() -> impl TypedValueParser<Value = Language> {
    let named = |code: String| Language::ALL.into_iter().find(|language| code.eq_ignore_ascii_case(language.code()));
    PossibleValuesParser::new(Language::ALL.map(Language::code)).map(move |code| named(code).unwrap_or_default())
}
