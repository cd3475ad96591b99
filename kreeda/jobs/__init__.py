"""What studies and tournaments share: output folders, fingerprints of agents, and workers."""
