"""Find biomedical papers by example, in a local copy of PubMed. `__init__.pyi` lists the public names."""

import lazy_loader

# Loaded on first use, so that a search does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
