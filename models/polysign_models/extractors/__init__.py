"""The three channel extractors. Each takes raw landmarks, so normalisation is written once, in its graph."""
