"""Opening a topic, adding a change to its log, and undoing one."""
