//! A place in a line, which the readers of numbers, times and dates move forward.

use crate::language::{
    Language,
    tokens::{Token, is_among, is_punctuation, spells},
};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) tokens: &'a [Token],
    /// The same, folded.
    pub(super) words: &'a [String],
    pub(super) at: usize,
    pub(super) language: Language,
}

impl<'a> Cursor<'a> {
    /// The word so many places on, or back. It is empty beyond either end.
    pub(super) fn word(&self, offset: isize) -> &'a str {
        self.at.checked_add_signed(offset).and_then(|at| self.words.get(at)).map_or("", String::as_str)
    }

    pub(super) fn is_at(&self, words: &str) -> bool {
        is_among(self.word(0), words)
    }

    pub(super) fn follows(&self, words: &str) -> bool {
        is_among(self.word(-1), words)
    }

    pub(super) fn is_at_clause_end(&self) -> bool {
        is_punctuation(self.word(0))
    }

    pub(super) fn is_at_capital(&self) -> bool {
        self.tokens.get(self.at).is_some_and(Token::is_capitalised)
    }

    /// Steps over the first of some phrases, separated by `|`, that stands here.
    pub(super) fn eat(&mut self, phrases: &str) -> bool {
        let is_here = |phrase: &&str| (0..).zip(phrase.split(' ')).all(|(index, own)| spells(self.word(index), own));
        let found = phrases.split('|').filter(|phrase| !phrase.is_empty()).find(is_here);
        self.at += found.map_or(0, |phrase| phrase.split(' ').count());
        found.is_some()
    }

    /// The value of the first row whose phrases stand here, which it steps over.
    pub(super) fn choose<T: Copy>(&mut self, rows: &[(&str, T)]) -> Option<T> {
        rows.iter().find(|(phrases, _)| self.eat(phrases)).map(|row| row.1)
    }

    /// Steps over one word, if `read` can read it.
    pub(super) fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        read(self.word(0)).inspect(|_| self.at += 1)
    }

    /// Runs a reader, and stays here if it fails.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// The one of English, Hindi and German that this line is in.
    pub(super) fn own<T: Copy>(&self, each: [T; 3]) -> T {
        each[self.language as usize]
    }
}
