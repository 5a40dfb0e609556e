"""Reads the corpora, and makes training examples from them."""
