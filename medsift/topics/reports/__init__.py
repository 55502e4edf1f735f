"""What a topic comes to: progress, the flow diagram, exports and saved runs."""
