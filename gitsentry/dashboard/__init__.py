"""The dashboard: a page over what the other features hold. See docs/dashboard.md."""
