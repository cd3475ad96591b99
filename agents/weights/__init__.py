"""The files of trained weights, by either method."""
