"""Text as people paste it: numbered lines, tables, the words of web pages, and other databases' syntax."""
