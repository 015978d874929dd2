"""Speed and accuracy beside the real libraries. Run `python -m benchmarks --help`."""
