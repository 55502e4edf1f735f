"""Judging records: the queues, votes, conflicts and fields."""
