"""Rankings, with their keywords and reasons."""
