"""Plugins: monitors, auditors, dashboard panels and integrations. See docs/plugins.md."""
