"""Signs to sentences, and sentences between English, Hindi and German."""
