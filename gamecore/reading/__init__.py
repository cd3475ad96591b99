"""Reading what users write: settings files, rule files and positions."""
