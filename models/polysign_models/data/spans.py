"""Finds the sign in a dictionary clip by rule, so the spans that the model learns from are model-labelled."""

import numpy as np

from polysign_models.data.tables import Floats

# Shoulder widths below the neck. A hand lower than this is at rest, unless it never comes higher.
REST_LINE = 1.1
OUT_OF_VIEW = 1.6


def palm_depths(skeleton: Floats) -> Floats:
    """How far below the neck each palm is: [frames, side]."""
    return skeleton[:, :42, 1].reshape(-1, 2, 21)[..., [0, 5, 9, 17]].mean(-1)


def is_one_handed(skeleton: Floats, first: float, last: float) -> bool:
    """Whether the left hand rests through most of these frames."""
    return bool((palm_depths(skeleton[int(first) : int(last) + 1])[:, 0] < REST_LINE).mean() < 0.3)


def sign_span(skeleton: Floats, fps: float) -> tuple[float, float, float, float]:
    """Seconds at which the hands leave rest, the sign starts, it ends, and the hands are back at rest."""
    depth = np.fmin.reduce(palm_depths(skeleton), axis=1)
    seen = np.flatnonzero(np.isfinite(depth))
    last = len(depth) - 1
    if len(seen) < 3:
        return 0.0, 0.0, last / fps, last / fps
    top = np.percentile(depth[seen], 10)
    # Some signers rest with their hands clasped at the belly, in view at both ends of the clip.
    resting = np.nan_to_num(depth[[0, -1]], nan=OUT_OF_VIEW).min()
    line = max(min(REST_LINE, resting - 0.15 if resting > max(top + 0.45, 0.7) else REST_LINE), top + 0.25)
    raised = np.flatnonzero(depth < line)
    runs = np.split(raised, np.flatnonzero(np.diff(raised) > 0.3 * fps) + 1)
    longest = max(map(len, runs))
    runs = [run for run in runs if len(run) == longest or (len(run) >= 4 and depth[run].min() < top + 0.5)]
    rise, fall = runs[0][0], runs[-1][-1]

    # The strokes up from rest and back down are not part of the sign: running signing leaves them out.
    filled = np.interp(np.arange(-1, last + 2), seen, depth[seen])
    sinking = (filled[2:] - filled[:-2]) * fps / 2
    most = (fall - rise) // 4
    start, end = rise, fall
    while rise > 0 and start < rise + most and sinking[start : start + 2].min() < -1.2:
        start += 1
    while fall < last and end > fall - most and sinking[end - 1 : end + 1].max() > 0.8:
        end -= 1
    return rise / fps, start / fps, max(end, start + 2) / fps, max(fall, start + 2) / fps
