"""Trains and exports Polysign's models. Running the app never needs this package."""
