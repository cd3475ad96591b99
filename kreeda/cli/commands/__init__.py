"""One thin module for each command. They import the work lazily, so that `--help` is quick."""
