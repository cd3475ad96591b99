"""What a study plays: its settings, variants, agents and experiments."""
