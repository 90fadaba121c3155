"""Sessions, turns and tool calls as OpenTelemetry spans."""
