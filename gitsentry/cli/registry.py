"""Every command, by topic, as `module:function`, or a module with a `command`. Loaded on use."""

TOPICS = {
    "Set-up": {
        "init": "gitsentry.cli.commands.setup:init_command",
        "status": "gitsentry.cli.commands.status",
        "doctor": "gitsentry.cli.commands.setup:doctor_command",
        "config": "gitsentry.cli.commands.config",
        "dashboard": "gitsentry.dashboard.command",
        "update": "gitsentry.cli.commands.update",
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
        "secret": "gitsentry.cli.commands.secret",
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
        "recall": "gitsentry.cli.commands.search:recall_command",
        "show": "gitsentry.cli.commands.show",
        "import": "gitsentry.cli.commands.exchange:import_command",
        "export": "gitsentry.cli.commands.exchange:export_command",
        "forget": "gitsentry.cli.commands.forgetting:forget_command",
        "erase": "gitsentry.cli.commands.forgetting:erase_command",
        "gc": "gitsentry.cli.commands.upkeep:gc_command",
        "digest": "gitsentry.cli.commands.digest",
        "promote": "gitsentry.cli.commands.promote",
    },
    "Routing and search": {
        "route": "gitsentry.cli.commands.routing:route_command",
        "briefing": "gitsentry.cli.commands.routing:briefing_command",
        "skills": "gitsentry.cli.commands.skills",
        "model": "gitsentry.cli.commands.model",
        "reindex": "gitsentry.cli.commands.search:reindex_command",
        "team": "gitsentry.cli.commands.team",
    },
    "Code": {
        "locate": "gitsentry.cli.commands.code_map:locate",
        "symbol": "gitsentry.cli.commands.code_map:symbol",
        "peek": "gitsentry.cli.commands.peek",
    },
    "Continuity": {
        "handoff": "gitsentry.cli.commands.continuity:handoff_command",
        "wake": "gitsentry.cli.commands.wake",
        "context": "gitsentry.cli.commands.continuity:context_command",
        "scaffold": "gitsentry.cli.commands.scaffold",
        "tick": "gitsentry.cli.commands.counters:tick_command",
        "thought": "gitsentry.cli.commands.counters:thought_command",
        "attempt": "gitsentry.cli.commands.counters:attempt_command",
        "touch": "gitsentry.cli.commands.counters:touch_command",
        "counters": "gitsentry.cli.commands.counters:counters_command",
    },
    "Sessions and cost": {
        "sessions": "gitsentry.cli.commands.sessions:sessions_command",
        "replay": "gitsentry.cli.commands.replay",
        "stats": "gitsentry.cli.commands.sessions:stats_command",
        "resume": "gitsentry.cli.commands.sessions:resume_command",
    },
    "The brain": {
        "sync": "gitsentry.cli.commands.sync",
        "log": "gitsentry.cli.commands.log",
        "verify": "gitsentry.cli.commands.store:verify_command",
        "brain": "gitsentry.cli.commands.brain",
        "git": "gitsentry.cli.commands.store:git_command",
        "maintain": "gitsentry.cli.commands.upkeep:maintain_command",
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
