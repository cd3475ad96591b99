"""Speed, memory and strength, measured. Run each as `python -m benchmarks.NAME` from the project's root."""
