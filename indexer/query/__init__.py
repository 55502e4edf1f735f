"""PubMed's query language: text to tree and back. Nothing here knows of the index."""

import lazy_loader

# `__init__.pyi` lists the names. The parser's patterns take long to compile, and many commands need none.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
