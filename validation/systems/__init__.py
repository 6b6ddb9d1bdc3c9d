"""Random systems against an enumeration of all their states. It shares no code with luckreport."""
