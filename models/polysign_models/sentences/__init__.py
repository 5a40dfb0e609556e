"""Packs that write sentences straight from signing, with no glosses, as in the paper."""
