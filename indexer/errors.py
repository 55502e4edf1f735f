"""Errors that are the user's to mend. Their text is shown as it is, with no traceback."""


class UserError(Exception):
    """Bad input, or a state that the user can put right. The message names the cause."""


class NotFoundError(UserError):
    """The record, topic or job that was asked for does not exist."""


class BusyError(UserError):
    """Another process is writing to the data folder."""


class BadFileError(UserError):
    """An input file is cut, malformed or past a limit."""


class DamagedError(UserError):
    """A file of the data folder is missing or not as it was written."""


class IndexWriteError(UserError):
    """Tantivy could not write, and has lost what was not yet committed."""


class RebuildNeededError(UserError):
    """The indexes were built by an earlier release, and lack what was asked for."""


class OverloadedError(UserError):
    """Too many long requests are waiting already."""


class UnconfirmedError(UserError):
    """Nothing was done. The message says what would be lost, and the same request with `confirm` goes on."""
