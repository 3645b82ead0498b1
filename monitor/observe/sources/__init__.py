"""The files in which agents describe themselves, with one reader for each format."""
