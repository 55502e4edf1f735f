"""Questions: short texts, which name their concepts in only one of many ways."""
