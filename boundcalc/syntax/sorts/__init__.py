"""What kind of thing each name is, by its declaration or its use."""
