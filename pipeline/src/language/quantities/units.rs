//! Units of measure and of money.

use super::{cursor::Cursor, numbers::Number};
use crate::language::Language;

/// Symbols; then English, Hindi and German spellings. The first of each is written, or the second English one for one.
const UNITS: [[&str; 4]; 19] = [
    ["mg", "milligrams|milligram", "मिलीग्राम|मिग्रा|एमजी", "Milligramm"],
    ["µg|μg|mcg", "micrograms|microgram", "माइक्रोग्राम", "Mikrogramm"],
    ["g", "grams|gram", "ग्राम", "Gramm"],
    ["kg", "kilograms|kilogram|kilos|kilo", "किलो|किलोग्राम", "Kilo|Kilogramm"],
    ["ml", "milliliters|milliliter|millilitres|millilitre", "मिलीलीटर|एमएल", "Milliliter"],
    ["l", "liters|liter|litres|litre", "लीटर", "Liter|Litern"],
    ["mm", "millimeters|millimeter|millimetres|millimetre", "मिलीमीटर", "Millimeter"],
    ["cm", "centimeters|centimeter|centimetres|centimetre", "सेंटीमीटर", "Zentimeter"],
    ["m", "meters|meter|metres|metre", "मीटर", "Meter|Metern"],
    ["km", "kilometers|kilometer|kilometres|kilometre", "किलोमीटर|किमी", "Kilometer|Kilometern"],
    ["%", "percent|percent|per cent", "प्रतिशत|फ़ीसदी", "Prozent"],
    ["°C", "degrees Celsius|degree Celsius", "डिग्री सेल्सियस", "Grad Celsius"],
    ["°F", "degrees Fahrenheit|degree Fahrenheit", "डिग्री फ़ारेनहाइट", "Grad Fahrenheit"],
    ["°", "degrees|degree", "डिग्री", "Grad"],
    ["¢", "cents|cent", "सेंट", "Cent"],
    ["$|usd", "dollars|dollar", "डॉलर", "Dollar"],
    ["€|eur", "euros|euro", "यूरो", "Euro"],
    ["₹|rs .|rs|inr", "rupees|rupee", "रुपये|रुपए|रुपया|रुपयों|रूपये|रूपए|रु", "Rupien|Rupie"],
    ["£", "pounds sterling|pound sterling", "पाउंड स्टर्लिंग", "Pfund Sterling"],
];
pub(super) const CURRENCIES: [char; 4] = ['$', '€', '₹', '£'];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::language) struct Unit {
    row: usize,
    is_symbol: bool,
}

impl Unit {
    pub(super) fn written(self, number: &Number, language: Language) -> String {
        let spellings = UNITS[self.row][if self.is_symbol { 0 } else { 1 + language as usize }];
        let is_singular = !self.is_symbol && language == Language::En && number.is_singular();
        let unit = spellings.split('|').nth(usize::from(is_singular)).unwrap_or_default();
        match number.written(language) {
            number if language != Language::De && unit.starts_with(CURRENCIES) => format!("{unit}{number}"),
            number if language != Language::De && unit == "%" => format!("{number}%"),
            number => format!("{number} {unit}"),
        }
    }
}

impl Cursor<'_> {
    pub(super) fn unit(&mut self) -> Option<Unit> {
        let columns = [(true, 0), (false, 1 + self.language as usize)];
        let mut all =
            (0..UNITS.len()).flat_map(|row| columns.map(|(is_symbol, column)| (Unit { row, is_symbol }, column)));
        all.find(|(unit, column)| self.eat(&UNITS[unit.row][*column].to_lowercase())).map(|(unit, _)| unit)
    }

    /// A sign for money, before its number. "Rs." is one too.
    pub(super) fn currency(&mut self) -> Option<Unit> {
        self.attempt(|it| it.unit().filter(|unit| unit.is_symbol && UNITS[unit.row][0].starts_with(CURRENCIES)))
    }
}
