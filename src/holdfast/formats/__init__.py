"""Record files, front matter and settings files, as text. No I/O."""
