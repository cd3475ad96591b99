"""What a training run is, whatever its method: its settings, its loop and its folder."""
