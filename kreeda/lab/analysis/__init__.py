"""From a study's games to its measures, findings and sentences."""
