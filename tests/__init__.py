"""A regular package, because `pubmed-parser` installs one named `tests` that would hide a namespace."""
