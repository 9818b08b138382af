"""The normal form in which scalar claims are proved, and what is known of its signs."""
