"""Rule-of-thumb players. A module or package here is named after its game, and registers itself."""
