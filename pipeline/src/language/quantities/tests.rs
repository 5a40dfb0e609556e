use super::*;
use crate::language::tokens::{joined, tokenize};
use Language::{De, En, Hi};

/// The line with its quantities written for another language, and its other words as they are.
fn carried(line: &str, from: Language, to: Language) -> Result<String, Refusal> {
    let token = |part| match part {
        Part::Token(token) => token,
        Part::Quantity(quantity, is_attached) => Token::new(quantity.written(to, 'ी'), is_attached),
    };
    Ok(joined(&read(tokenize(line), from)?.into_iter().map(token).collect::<Vec<_>>()))
}

/// Written apart from the parser, so that each checks the other.
fn in_words(number: usize, language: Language) -> String {
    let nth = |words: &'static str, index| words.split(' ').nth(index).unwrap();
    let (scale, name) = if number >= 1000 { (1000, 1) } else { (100, 0) };
    let rest = |joint| {
        if number.is_multiple_of(scale) {
            String::new()
        } else {
            format!("{joint}{}", in_words(number % scale, language))
        }
    };
    let english = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
    let german = "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn";
    let prefix = |digit| if digit == 1 { "ein" } else { nth(german, digit) };
    match (language, number) {
        (Hi, ..100) => nth(include_str!("hindi_numbers.txt").lines().nth(number).unwrap(), 0).to_owned(),
        (Hi, _) => format!("{} {}{}", in_words(number / scale, Hi), ["सौ", "हज़ार"][name], rest(" ")),
        (De, ..20) => nth(german, number).to_owned(),
        (De, ..100) => {
            let tens = nth("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", number / 10 - 2);
            if number.is_multiple_of(10) { tens.to_owned() } else { format!("{}und{tens}", prefix(number % 10)) }
        }
        (De, _) => format!("{}{}{}", prefix(number / scale), ["hundert", "tausend"][name], rest("")),
        (_, ..20) => nth(english, number).to_owned(),
        (_, ..100) => {
            let tens = nth("twenty thirty forty fifty sixty seventy eighty ninety", number / 10 - 2);
            if number.is_multiple_of(10) {
                tens.to_owned()
            } else {
                format!("{tens}{}{}", ["-", " "][number / 100 % 2], nth(english, number % 10))
            }
        }
        _ => format!(
            "{} {}{}",
            nth(english, number / scale),
            ["hundred", "thousand"][name],
            rest(if number % scale < 100 { " and " } else { " " })
        ),
    }
}

#[test]
fn every_number_below_ten_thousand_keeps_its_value_in_every_direction() {
    for from in [En, Hi, De] {
        for number in 0..10_000 {
            let grouped = format!("{}{}{:03}", number / 1000, if from == De { '.' } else { ',' }, number % 1000);
            for given in
                [in_words(number, from), number.to_string()].into_iter().chain((number >= 1000).then_some(grouped))
            {
                let parts = read(tokenize(&format!("{given} kg")), from).unwrap();
                let [Part::Quantity(quantity, _)] = &parts[..] else { panic!("{given} became {parts:?}") };
                for to in [En, Hi, De] {
                    let written = quantity.written(to, 'ा');
                    let value = written.strip_suffix(" kg").unwrap().replace(if to == De { "." } else { "," }, "");
                    assert!(value == number.to_string() || value == in_words(number, to), "{given} became {written}");
                }
            }
        }
    }
}

#[test]
fn every_quarter_hour_keeps_its_value_in_every_direction() {
    for (hour, quarter) in (1..=12).flat_map(|hour| (0..4).map(move |quarter| (hour, quarter))) {
        let digits = format!("{hour}:{:02}", 15 * quarter);
        let [(en, en_next), (hi, hi_next), (de, de_next)] =
            [En, Hi, De].map(|it| (in_words(hour, it), in_words(hour % 12 + 1, it)));
        let half = match hour {
            1 => "डेढ़".to_owned(),
            2 => "ढाई".to_owned(),
            _ => format!("साढ़े {hi}"),
        };
        let spoken = [
            (
                En,
                "at",
                [
                    format!("{en} o'clock"),
                    format!("a quarter past {en}"),
                    format!("half past {en}"),
                    format!("quarter to {en_next}"),
                ],
            ),
            (En, "at", [en.clone(), format!("{en} fifteen"), format!("{en} thirty"), format!("{en} forty-five")]),
            (
                De,
                "um",
                [de.clone(), format!("Viertel nach {de}"), format!("halb {de_next}"), format!("Viertel vor {de_next}")],
            ),
            (
                De,
                "um",
                [
                    format!("{hour} Uhr"),
                    format!("viertel {de_next}"),
                    format!("{hour} Uhr dreißig"),
                    format!("dreiviertel {de_next}"),
                ],
            ),
            (Hi, "आज", [format!("{hi} बजे"), format!("सवा {hi} बजे"), format!("{half} बजे"), format!("पौने {hi_next} बजे")]),
        ];
        for (from, before, times) in spoken {
            for (given, (to, after)) in [&times[quarter], &digits]
                .into_iter()
                .flat_map(|it| [(En, ""), (Hi, " बजे"), (De, " Uhr")].map(|to| (it, to)))
            {
                let wanted =
                    format!("{before} {}{after}", digits.replace(":00", if to == En { " o'clock" } else { "" }));
                assert_eq!(carried(&format!("{before} {given}"), from, to), Ok(wanted), "{given}");
            }
        }
        for (offset, half) in [(0, "a.m."), (12, "p.m.")] {
            let whole_day = format!("{}:{:02}", hour % 12 + offset, 15 * quarter);
            let wanted = format!("{} {half}", digits.replace(":00", ""));
            assert!(
                (1..=12).contains(&(hour % 12 + offset)) || carried(&whole_day, De, En) == Ok(wanted),
                "{whole_day}"
            );
        }
    }
}

#[test]
fn each_kind_of_quantity_is_written_by_the_other_languages_conventions() {
    for (from, given, to, wanted) in [
        (En, "1,500 mg", De, "1500 mg"),
        (En, "2.5ml or .5 g", De, "2,5 ml or 0,5 g"),
        (En, "$12,345.50", De, "12.345,50 $"),
        (En, "Rs. 2,50,000", De, "250.000 ₹"),
        (En, "seventy five dollars", Hi, "75 डॉलर"),
        (En, "two and a half hours", De, "2,5 hours"),
        (En, "one point five million", Hi, "15,00,000"),
        (En, "a hundred and five", De, "105"),
        (En, "between two hundred and three hundred", De, "between 200 and 300"),
        (En, "half a tablet, 1½ cups", De, "½ tablet, 1,5 cups"),
        (En, "no more than 2-3 times", De, "höchstens 2-3-mal"),
        (En, "once a week, at once", Hi, "एक बार a week, at once"),
        (En, "at 9 p.m. every day", De, "at 9 Uhr abends every day"),
        (En, "at ten to midnight, or a quarter past noon", De, "at 11:50 Uhr abends, or 12:15 Uhr mittags"),
        (En, "from 2 to 4pm", Hi, "from 2 बजे to शाम 4 बजे"),
        (En, "at ten to five", De, "at 4:50 Uhr"),
        (En, "five to ten minutes", De, "fünf to zehn minutes"),
        (En, "on the twenty-first of May, 2027", De, "on 21. Mai 2027"),
        (En, "Two may come on March 3rd", Hi, "दो may come on 3 मार्च"),
        (En, "the 5th floor, the first one", Hi, "the 5वीं floor, the first one"),
        (En, "a three-year-old", De, "a drei year old"),
        (En, "120/80, 007, +4930123", De, "120/80, 007, +4930123"),
        (De, "1.500 Euro", En, "1,500 euros"),
        (De, "Höchstens dreimal 0,5 l", En, "at most three times 0.5 l"),
        (De, "am 3. Mai nicht", En, "am May 3 nicht"),
        (De, "am 3.5.2027 im 22. Stock", En, "am May 3, 2027 im 22nd Stock"),
        (De, "fünf vor halb acht", En, "7:25"),
        (De, "um zwei Tage, um 21.30 Uhr", En, "um two Tage, um 9:30 p.m."),
        (De, "Achten Sie auf zweieinhalb", En, "Achten Sie auf 2.5"),
        (De, "eine Million", En, "1,000,000"),
        (Hi, "पाँच लाख रुपये", En, "500,000 rupees"),
        (Hi, "साढ़े तीन सौ, डेढ़ हज़ार", En, "350, 1500"),
        (Hi, "मुझे दो गोलियाँ दो", En, "मुझे two गोलियाँ दो"),
        (Hi, "कम से कम २५ मिलीग्राम", De, "mindestens 25 Milligramm"),
        (Hi, "आधी गोली आधी रात", De, "½ गोली आधी रात"),
        (Hi, "चार बजने में दस मिनट", En, "3:50"),
    ] {
        assert_eq!(carried(given, from, to).as_deref(), Ok(wanted), "{given}");
    }
}

#[test]
fn a_quantity_with_two_readings_is_refused() {
    let english = "1,5 mg|1.500 mg|half eight|two fifty|one twenty|nineteen eighty|on 3/5|3/5/2027|ten to five|an hour and a half|\
                   twice as much|quarter to twelve pm|five dollars fifty|a third|two dozen|1,500mg/day|point five";
    let lines = [
        (En, english),
        (De, "1.5 mg|1,500 mg|drei und zwanzig|zwölf Euro fünfzig|eine Billion"),
        (Hi, "दो तीन दिन|साढ़े बजे"),
    ];
    for (language, line) in
        lines.into_iter().flat_map(|(language, lines)| lines.split('|').map(move |line| (language, line)))
    {
        assert_eq!(carried(line, language, En), Err(Refusal::Quantity), "{line}");
    }
}
