"""The flight recorder: what each session sent, got, ran and cost."""
