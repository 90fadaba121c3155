"""Every command, by topic, as `module:function`, or a module with a `command`. Loaded on use."""

TOPICS = {
    "Set-up": {
        "init": "gitsentry.cli.commands.setup:init_command",
        "status": "gitsentry.cli.commands.status",
        "doctor": "gitsentry.cli.commands.setup:doctor_command",
        "config": "gitsentry.cli.commands.config",
        "dashboard": "gitsentry.dashboard.command",
        "uninstall": "gitsentry.cli.commands.setup:uninstall_command",
        "help": "gitsentry.cli.commands.manuals:help_command",
    },
    "Save points": {
        "undo": "gitsentry.cli.commands.restoring:undo_command",
        "redo": "gitsentry.cli.commands.restoring:redo_command",
        "checkpoint": "gitsentry.cli.commands.saving:checkpoint_command",
        "checkpoints": "gitsentry.cli.commands.savepoints:checkpoints_command",
        "diff": "gitsentry.cli.commands.savepoints:diff_command",
        "restore": "gitsentry.cli.commands.restoring:restore_command",
        "lost": "gitsentry.cli.commands.savepoints:lost_command",
        "watch": "gitsentry.cli.commands.saving:watch_command",
        "drop": "gitsentry.cli.commands.savepoints:drop_command",
    },
    "Secrets": {
        "scan": "gitsentry.cli.commands.scan",
        "allow": "gitsentry.cli.commands.secrets:allow_command",
        "audit": "gitsentry.cli.commands.secrets:audit_command",
    },
    "Risk and rules": {
        "risk": "gitsentry.cli.commands.guard:risk_command",
        "approve": "gitsentry.cli.commands.guard:approve_command",
        "rules": "gitsentry.cli.commands.rules",
        "eval": "gitsentry.cli.commands.guard:eval_command",
    },
    "Memory": {
        "remember": "gitsentry.cli.commands.remember",
        "recall": "gitsentry.cli.commands.recall",
        "show": "gitsentry.cli.commands.show",
        "import": "gitsentry.cli.commands.import",
        "export": "gitsentry.cli.commands.export",
        "forget": "gitsentry.cli.commands.forget",
        "erase": "gitsentry.cli.commands.erase",
        "gc": "gitsentry.cli.commands.gc",
        "digest": "gitsentry.cli.commands.digest",
        "promote": "gitsentry.cli.commands.promote",
    },
    "Routing and search": {
        "route": "gitsentry.cli.commands.route",
        "briefing": "gitsentry.cli.commands.briefing",
        "skills": "gitsentry.cli.commands.skills",
        "peek": "gitsentry.cli.commands.peek",
        "model": "gitsentry.cli.commands.model",
        "reindex": "gitsentry.cli.commands.reindex",
        "team": "gitsentry.cli.commands.team",
    },
    "Continuity": {
        "handoff": "gitsentry.cli.commands.handoff",
        "wake": "gitsentry.cli.commands.wake",
        "context": "gitsentry.cli.commands.context",
        "scaffold": "gitsentry.cli.commands.scaffold",
        "tick": "gitsentry.cli.commands.tick",
        "thought": "gitsentry.cli.commands.thought",
        "attempt": "gitsentry.cli.commands.attempt",
        "touch": "gitsentry.cli.commands.touch",
        "counters": "gitsentry.cli.commands.counters",
    },
    "Sessions and cost": {
        "sessions": "gitsentry.cli.commands.sessions",
        "replay": "gitsentry.cli.commands.replay",
        "stats": "gitsentry.cli.commands.stats",
        "resume": "gitsentry.cli.commands.resume",
    },
    "The brain": {
        "sync": "gitsentry.cli.commands.sync",
        "log": "gitsentry.cli.commands.log",
        "verify": "gitsentry.cli.commands.store:verify_command",
        "brain": "gitsentry.cli.commands.brain",
        "git": "gitsentry.cli.commands.store:git_command",
        "maintain": "gitsentry.cli.commands.maintain",
    },
    "Integration": {
        "hook": "gitsentry.cli.commands.hooks:hook_command",
        "mcp": "gitsentry.mcp.command",
        "statusline": "gitsentry.cli.commands.hooks:statusline_command",
        "plugin": "gitsentry.cli.commands.plugin",
        "completion": "gitsentry.cli.commands.manuals:completion_command",
        "manual": "gitsentry.cli.commands.manuals:manual_command",
    },
}
COMMANDS = {name: module for topic in TOPICS.values() for name, module in topic.items()}

# What `git sentry -h` shows.
EVERYDAY = {
    "Start": ("init", "status", "doctor", "dashboard"),
    "Go back": ("undo", "checkpoint", "checkpoints", "restore"),
    "Keep secrets out": ("scan",),
    "Remember": ("remember", "recall", "handoff", "sync"),
}
