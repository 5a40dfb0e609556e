//! Real, running signing.
