//! Parsers for the options that several commands have.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use polysign_pipeline::language::Language;

pub(super) fn language() -> impl TypedValueParser<Value = Language> {
    language_among(&Language::ALL)
}

pub(super) fn language_among(languages: &'static [Language]) -> impl TypedValueParser<Value = Language> {
    let named = |code: String| languages.iter().copied().find(|language| code.eq_ignore_ascii_case(language.code()));
    PossibleValuesParser::new(languages.iter().map(|it| it.code())).map(move |code| named(code).unwrap_or_default())
}
