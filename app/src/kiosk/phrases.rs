//! All that the kiosk says, in English, German and Hindi. The translations are fixed, so no model can garble them.

use polysign_pipeline::{coaching::Advice, language::Language};

/// In English, German and Hindi.
#[derive(Clone, Copy)]
pub(super) struct Phrase(pub(super) [&'static str; 3]);

impl Phrase {
    pub(super) fn text(self, language: Language) -> &'static str {
        match language {
            Language::En | Language::Signs => self.0[0],
            Language::De => self.0[1],
            Language::Hi => self.0[2],
        }
    }

    /// With `value` in place of its `{}`.
    pub(super) fn about(self, language: Language, value: &str) -> String {
        self.text(language).replace("{}", value)
    }
}

pub(super) const TITLE: Phrase = Phrase(["Learn a few signs", "Lerne ein paar Gebärden", "कुछ संकेत सीखें"]);
pub(super) const ASL: Phrase =
    Phrase(["American Sign Language (ASL)", "Amerikanische Gebärdensprache (ASL)", "अमेरिकी सांकेतिक भाषा (ASL)"]);
pub(super) const WHICH_LANGUAGE: Phrase = Phrase([
    "These signs are from one language: {}. Other countries have sign languages of their own.",
    "Diese Gebärden gehören zu einer Sprache: {}. Andere Länder haben eigene Gebärdensprachen.",
    "ये संकेत इस भाषा के हैं: {}। दूसरे देशों की अपनी सांकेतिक भाषाएँ हैं।",
]);
pub(super) const INVITATION: Phrase =
    Phrase(["Can you sign this?", "Kannst du das gebärden?", "क्या आप यह संकेत कर सकते हैं?"]);
pub(super) const STEP_IN: Phrase = Phrase([
    "Step in front of the camera and copy the signer.",
    "Stell dich vor die Kamera und mach die Gebärde nach.",
    "कैमरे के सामने आइए और देखकर संकेत दोहराइए।",
]);
pub(super) const TRY: Phrase = Phrase(["Try to sign {}", "Versuche die Gebärde {}", "“{}” का संकेत कीजिए"]);
pub(super) const TRY_ANY: Phrase = Phrase(["Try a sign", "Versuche eine Gebärde", "कोई संकेत कीजिए"]);
pub(super) const COPY: Phrase = Phrase([
    "Copy the signer as in a mirror, then lower your hands.",
    "Mach es nach wie im Spiegel und senke dann die Hände.",
    "आईने की तरह दोहराइए, फिर हाथ नीचे कर लीजिए।",
]);
pub(super) const RIGHT: Phrase = Phrase(["You got it: {}!", "Richtig: {}!", "बिल्कुल सही: {}!"]);
pub(super) const SCORE: Phrase = Phrase(["{} right", "{} richtig", "{} सही"]);
pub(super) const ROUND_OVER: Phrase = Phrase(["You got {}", "Dein Ergebnis: {}", "आपका स्कोर: {}"]);
pub(super) const MORE: Phrase =
    Phrase(["Stay for more signs.", "Bleib für weitere Gebärden.", "और संकेत सीखने के लिए रुकिए।"]);
pub(super) const SKIP: Phrase = Phrase(["Skip", "Überspringen", "छोड़ें"]);
pub(super) const NEXT: Phrase = Phrase(["Next", "Weiter", "आगे"]);
pub(super) const SLOW: Phrase = Phrase(["Slow motion", "Zeitlupe", "धीमी गति"]);
pub(super) const YOU: Phrase = Phrase(["You", "Du", "आप"]);
pub(super) const YOUR_TRY: Phrase = Phrase(["Your last try", "Dein letzter Versuch", "आपकी पिछली कोशिश"]);
pub(super) const CAPTIONS: Phrase =
    Phrase(["Your captions appear here.", "Hier erscheinen deine Untertitel.", "आपके कैप्शन यहाँ दिखेंगे।"]);
pub(super) const HARD_TO_SEE: Phrase = Phrase([
    "Keep your head, shoulders and hands in the picture, in good light.",
    "Kopf, Schultern und Hände müssen gut beleuchtet im Bild sein.",
    "सिर, कंधे और हाथ अच्छी रोशनी में तस्वीर के अंदर रखिए।",
]);
pub(super) const CAMERA_ON: Phrase = Phrase(["The camera is on.", "Die Kamera ist an.", "कैमरा चालू है।"]);
pub(super) const CAMERA_NOT_READY: Phrase =
    Phrase(["The camera is not ready.", "Die Kamera ist nicht bereit.", "कैमरा तैयार नहीं है।"]);
pub(super) const CAMERA_OFF: Phrase = Phrase([
    "This is a demonstration, and the camera is off.",
    "Dies ist eine Vorführung, die Kamera ist aus.",
    "यह एक प्रदर्शन है, और कैमरा बंद है।",
]);
pub(super) const NOT_RECORDED: Phrase =
    Phrase(["{} Nothing is recorded.", "{} Nichts wird gespeichert.", "{} कुछ भी रिकॉर्ड नहीं होता।"]);
pub(super) const LIMITS: Phrase = Phrase([
    "Polysign can be wrong, and does not replace an interpreter.",
    "Polysign kann sich irren und ersetzt keine Dolmetscher.",
    "Polysign से गलती हो सकती है; यह दुभाषिए की जगह नहीं लेता।",
]);

pub(super) const NOT_YET: Phrase = Phrase(["Not yet. {}", "Noch nicht. {}", "अभी नहीं। {}"]);
pub(super) const NEARLY: Phrase = Phrase(["Nearly! {}", "Fast! {}", "लगभग सही! {}"]);
pub(super) const BETTER_STILL: Phrase = Phrase(["A tip: {}", "Ein Tipp: {}", "सुझाव: {}"]);

pub(super) fn advice(advice: Option<Advice>) -> Phrase {
    Phrase(match advice {
        None => [
            "Watch the signer, and try again.",
            "Schau genau hin und versuche es noch einmal.",
            "ध्यान से देखिए और फिर कोशिश कीजिए।",
        ],
        Some(Advice::Higher) => [
            "The hand shape is right, but sign it higher.",
            "Die Handform stimmt, aber gebärde weiter oben.",
            "हाथ का आकार ठीक है, पर संकेत थोड़ा ऊपर कीजिए।",
        ],
        Some(Advice::Lower) => [
            "The hand shape is right, but sign it lower.",
            "Die Handform stimmt, aber gebärde weiter unten.",
            "हाथ का आकार ठीक है, पर संकेत थोड़ा नीचे कीजिए।",
        ],
        Some(Advice::HandShape) => [
            "Look at the fingers, and which way the palm faces.",
            "Achte auf die Finger und die Richtung der Handfläche.",
            "उँगलियों और हथेली की दिशा पर ध्यान दीजिए।",
        ],
        Some(Advice::BothHands) => {
            ["The signer uses both hands.", "Die Figur benutzt beide Hände.", "इस संकेत में दोनों हाथ लगाइए।"]
        }
        Some(Advice::OneHand) => {
            ["The signer uses only one hand.", "Die Figur benutzt nur eine Hand.", "इस संकेत में एक ही हाथ लगाइए।"]
        }
    })
}
