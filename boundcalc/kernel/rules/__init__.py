"""The rules of inference, by subject."""
