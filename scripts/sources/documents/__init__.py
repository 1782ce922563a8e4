"""PDF, Word, Markdown and plain text, read into lines."""
