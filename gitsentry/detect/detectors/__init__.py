"""Each detector confirms one kind of place that the matcher points at."""
