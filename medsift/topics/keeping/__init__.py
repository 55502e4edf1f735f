"""Topics as wholes: making, setting up and moving them, and the tray."""
