"""The results that are taken on trust, each with its guards. A verdict names their subject."""
