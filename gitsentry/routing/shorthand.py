"""Programmers' shorthand. A small model cuts `k8s` into pieces that mean nothing to it."""

import re

_TABLE = """
a11y accessibility; adr architecture decision record; auth authentication; authn authentication;
authz authorization; ci continuous integration; cli command line;
cve security vulnerability; db database; deps dependencies; docs documentation; e2e end-to-end;
env environment; etl data pipeline; gh github; gha github actions; i18n internationalization;
iac infrastructure as code; infra infrastructure; js javascript; k8s kubernetes; l10n localization;
llm language model; mfa two-factor authentication; 2fa two-factor authentication;
ml machine learning; mr merge request; o11y observability; oom out of memory; perf performance;
pg postgresql; pii personal data; pr pull request; prod production; py python; qa quality testing;
rbac role-based access control; regex regular expression; repo repository; sso single sign-on;
tdd test-driven development; tf terraform; ts typescript; ui user interface; ux user experience;
vm virtual machine; vuln vulnerability; xss cross-site scripting
"""
_MEANINGS = dict(entry.strip().split(" ", 1) for entry in _TABLE.split(";"))


def spelled_out(text: str) -> str:
    """`review the PRs` becomes `review the PRs (pull request)`. Paths and names stay whole."""

    def spell(found: re.Match[str]) -> str:
        word = found[0].lower()
        meaning = _MEANINGS.get(word) or _MEANINGS.get(word.removesuffix("s"))
        return f"{found[0]} ({meaning})" if meaning else found[0]

    return re.sub(r"(?<![^\s(])\w{2,6}(?=[,.;:?!)]*(?:\s|$))", spell, text)
