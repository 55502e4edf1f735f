"""The errors that a caller can catch."""

from indexer.errors import NotFoundError, UserError

__all__ = ["NotFoundError", "UserError"]
