"""Findings as SARIF 2.1.0, which code hosts show beside the code."""

import os
from typing import Any
from urllib.parse import quote

from gitsentry.secrets.findings import Finding


def as_sarif(findings: list[Finding]) -> dict[str, Any]:
    rules = [
        {"id": rule, "shortDescription": {"text": f"Secret: {rule}"}}
        for rule in sorted({finding.rule for finding in findings})
    ]
    driver = {"name": "gitsentry", "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": list(map(_result, findings))}],
    }


def _result(finding: Finding) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path))},
        "region": {"startLine": finding.line},
    }
    result = {
        "ruleId": finding.rule,
        "level": "error",
        "message": {"text": f"{finding.rule}: {finding.masked}"},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"gitsentry/v1": finding.fingerprint},
        "properties": {"commit": finding.commit} if finding.commit else {},
    }
    if finding.allowed:
        kind = "inSource" if finding.allowed == "comment" else "external"
        result["suppressions"] = [{"kind": kind}]
    return result
