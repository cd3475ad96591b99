"""Files that Kreeda writes and reads back: whole or not at all, checked, locked, and upgraded on opening."""
