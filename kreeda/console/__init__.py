"""What the commands share: their flags, and how results and progress show in a terminal."""
