//! What the extractors read during a sign, for a person to check it by.

use std::{ops::Range, sync::LazyLock, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    bundled,
    channels::{Channel, Window},
    landmarks::{HAND_POINTS, LIFTED_BODY_JOINTS, SIDES},
};

#[derive(Default, Deserialize)]
struct Classes {
    hand_shapes: Vec<String>,
    /// The first is the mouth at rest.
    visemes: Vec<String>,
}

static CLASSES: LazyLock<Classes> = LazyLock::new(|| serde_json::from_slice(bundled::CLASSES).unwrap_or_default());

/// The extractors' own readings of one sign.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Observed {
    /// ASL-LEX's name for the commonest shape of the left hand, and of the right, where it was in view.
    pub hand_shapes: [Option<String>; 2],
    /// The visemes, in order.
    pub mouthing: Vec<String>,
    /// The 50 lifted joints in the middle of the sign, in millimetres from the neck. A hand out of view is all zeros.
    pub pose: Vec<[i16; 3]>,
}

impl Observed {
    pub(super) fn during(window: &Window, span: &Range<Duration>) -> Self {
        let likeliest = |chances: &[f32]| {
            (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).filter(|&best| chances[best] > 0.0)
        };
        let hand_shapes = SIDES.map(|side| {
            let mut totals = vec![0.0; CLASSES.hand_shapes.len()];
            for (_, _, shapes) in window.in_view(Channel::Hand, span) {
                totals.iter_mut().zip(shapes.row(side)).for_each(|(total, chance)| *total += chance);
            }
            CLASSES.hand_shapes.get(likeliest(&totals)?).cloned()
        });
        let mut visemes: Vec<_> =
            window.in_view(Channel::Mouth, span).filter_map(|seen| likeliest(seen.2.as_slice()?)).collect();
        visemes.retain(|&viseme| viseme != 0);
        visemes.dedup();
        let middle = (span.start + span.end) / 2;
        let joints = window.in_view(Channel::Pose, span).min_by_key(|(_, time, _)| time.abs_diff(middle));
        let joints = joints
            .iter()
            .filter_map(|seen| seen.2.as_slice())
            .flat_map(|all| all.as_chunks::<3>().0)
            .take(LIFTED_BODY_JOINTS + 2 * HAND_POINTS);
        Self {
            hand_shapes,
            mouthing: visemes.into_iter().filter_map(|viseme| CLASSES.visemes.get(viseme).cloned()).collect(),
            pose: joints.map(|joint| joint.map(|metres| (metres * 1000.0).round() as i16)).collect(),
        }
    }

    /// The hand shapes in words, such as "left 5, right flat b".
    pub fn hands_text(&self) -> String {
        let named = ["left", "right"].iter().zip(&self.hand_shapes);
        let named = named.filter_map(|(side, shape)| Some(format!("{side} {}", shape.as_ref()?.replace('_', " "))));
        named.collect::<Vec<_>>().join(", ")
    }
}
