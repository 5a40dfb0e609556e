//! Naming a person by their place in the picture.

use glam::Vec2;

/// Reads `X,Y`, in percent of the picture's width and height from its top left corner, as the fractions that
/// [`Tracker::choose`](super::Tracker::choose) takes.
pub fn parse_place(text: &str) -> Result<Vec2, String> {
    let percent = |part: &str| part.trim().trim_end_matches('%').parse().ok().filter(|it| (0.0..=100.0).contains(it));
    let place = text.split_once([',', ';']).and_then(|(x, y)| Some(Vec2::new(percent(x)?, percent(y)?)));
    // Nobody's face is in the corner's last pixels, so 0.8,0.6 was meant as fractions.
    place.filter(|place| place.max_element() > 1.0).map(|place| place / 100.0).ok_or_else(|| {
        "write where their face is as X,Y, in percent from the picture's top left corner, such as 80,60".to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_in_percent_and_anything_else_is_refused() {
        for typed in ["75,50", " 75%, 50% ", "75.0;50"] {
            assert_eq!(parse_place(typed), Ok(Vec2::new(0.75, 0.5)));
        }
        for typed in ["", "75", "left", "640,480", "0.75,0.5", "-5,50", "NaN,5"] {
            assert!(parse_place(typed).is_err(), "{typed}");
        }
    }
}
