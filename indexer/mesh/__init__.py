"""NLM's Medical Subject Headings: headings, subheadings and supplementary concepts."""

from indexer.mesh.loading import LoadedFile, load_mesh
from indexer.mesh.store import Concept, Kind, Table, Vocabulary, loaded_files, vocabulary

__all__ = ["Concept", "Kind", "LoadedFile", "Table", "Vocabulary", "load_mesh", "loaded_files", "vocabulary"]
