"""Fingerspelling."""
