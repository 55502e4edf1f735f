"""What has arrived for a topic, and what has happened to its records."""
