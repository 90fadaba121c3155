#!/usr/bin/env python3
"""Drive the real Codex, Gemini CLI or OpenCode against a scripted API (Linux only).

Usage: drive_other_agents.py CLIENT REPO SCRIPT.json [--home DIR] [--timeout SECONDS]

The client is chosen by its file name. The script and the report are as in
drive_claude_code.py, with the client's own tool names, and one "prompt".
"""

import json
from collections.abc import Iterator
from pathlib import Path

from tests.drive_claude_code import MessagesApi
from tests.harness import Json, ScriptedApi, environment, main, run


class ResponsesApi(ScriptedApi):
    route = "/responses"

    def answer(self, request: Json) -> Iterator[Json]:
        fresh = []
        for item in request["input"]:
            if item.get("role") == "assistant" or item.get("type", "").endswith("_call"):
                fresh = []
            elif "output" in item:
                fresh.append(str(item["output"]))
                self.results.setdefault(item["call_id"], {"text": fresh[-1]})
            else:
                fresh += [part.get("text", "") for part in item.get("content") or ()]
        self.tools = request.get("tools", [])
        turn, number = self.next_turn(fresh), len(self.sent)
        yield {"type": "response.created", "response": {"id": f"r{number}"}}
        if "text" in turn:
            content = [{"type": "output_text", "text": turn["text"]}]
            item = {"type": "message", "role": "assistant", "content": content}
            yield {"type": "response.output_item.done", "item": item}
        for index, tool in enumerate(turn.get("tools", [])):
            item = {"type": "custom_tool_call", "call_id": f"c{number}_{index}", **tool}
            if not isinstance(tool["input"], str):
                item |= {"type": "function_call", "arguments": json.dumps(item.pop("input"))}
            yield {"type": "response.output_item.done", "item": item}
        usage = {
            "input_tokens": 1000 * number,
            "input_tokens_details": {"cached_tokens": 300},
            "output_tokens": 50,
            "output_tokens_details": {"reasoning_tokens": 20},
            "total_tokens": 1000 * number + 50,
        }
        yield {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}}


class GeminiApi(ScriptedApi):
    route = ":streamGenerateContent"

    def answer(self, request: Json) -> Iterator[Json]:
        fresh = []
        for message in request["contents"]:
            if message["role"] == "model":
                fresh = []
                continue
            for part in message["parts"]:
                if result := part.get("functionResponse"):
                    fresh.append("\n".join(map(str, result["response"].values())))
                    self.results.setdefault(result["id"], {"text": fresh[-1]})
                else:
                    fresh.append(part.get("text", ""))
        self.tools = request["tools"][0]["functionDeclarations"]
        turn = self.next_turn(fresh)
        parts = [{"text": turn["text"]}] if "text" in turn else []
        parts += [
            {"functionCall": {"name": t["name"], "args": t["input"]}} for t in turn.get("tools", [])
        ]
        yield {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": 1000 * len(self.sent),
                "cachedContentTokenCount": 300,
                "candidatesTokenCount": 30,
                "thoughtsTokenCount": 20,
                "totalTokenCount": 1000 * len(self.sent) + 50,
            },
        }


def codex(script: Json, repo: Path, home: Path) -> tuple[ScriptedApi, list[str], Json]:
    api = ResponsesApi(script["turns"])
    (home / ".codex").mkdir(exist_ok=True)
    trust = f'\n[projects.{json.dumps(str(repo))}]\ntrust_level = "trusted"\n'
    with (home / ".codex/config.toml").open("a+") as config:
        config.seek(0)
        config.write("" if trust in config.read() else trust)
    settings = {
        "model": '"gpt-5.5"',
        "model_provider": '"scripted"',
        "model_providers.scripted": f'{{name="scripted", base_url="{api.url}/v1"}}',
        "check_for_update_on_startup": "false",
        "analytics.enabled": "false",
        "feedback.enabled": "false",
        "features.plugins": "false",
    }
    options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    # The flag stands in for the person who would trust these hooks with /hooks.
    return (
        api,
        ["exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust", *options],
        {},
    )


def gemini(script: Json, repo: Path, home: Path) -> tuple[ScriptedApi, list[str], Json]:
    api = GeminiApi(script["turns"])
    file = home / ".gemini/settings.json"
    file.parent.mkdir(exist_ok=True)
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))
    env = {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": api.url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    return api, ["--yolo", "-m", "gemini-2.5-pro"], env


def opencode(script: Json, repo: Path, home: Path) -> tuple[ScriptedApi, list[str], Json]:
    api = MessagesApi(script["turns"])
    provider = {
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": f"{api.url}/v1", "apiKey": "dummy"},
        "models": {"model": {}},
    }
    config = {"provider": {"scripted": provider}, "model": "scripted/model", "share": "disabled"}
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in off}
    env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}
    return api, ["run"], env | {"PWD": str(repo)}


def drive(client: Path, repo: Path, script: Json, home: Path, timeout: float) -> Json:
    prepare = {"codex": codex, "gemini": gemini, "opencode": opencode}[client.name]
    api, args, env = prepare(script, repo, home)
    env = environment(script, home) | env
    return api.report([run([str(client), *args], script.get("prompt", "go"), repo, env, timeout)])


if __name__ == "__main__":
    main(drive, __doc__)
