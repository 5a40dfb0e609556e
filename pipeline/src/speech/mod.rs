//! From sound to spoken utterances.
