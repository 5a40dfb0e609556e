"""Trains, scores and calibrates the sign model."""
