"""Why a value may be no secret after all: reason -> (pattern, example...). A test runs each.

The tables differ in the evidence that outweighs them. `values.is_stand_in` applies them.
"""

from gitsentry.detect.rules.vocabulary import PLACEHOLDER_PARTS

Exceptions = dict[str, tuple[str, ...]]

# The whole value is accounted for, so nothing outweighs these.
NOT_SECRET: Exceptions = {
    "shortened": (r"\.\.\.|\*\*\*|\xe2\x80[\xa2\xa6]", "sk-9fQ2...", "Tr0ub***"),
    "password hash": (
        r"^\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156PHy])\$|^SCRAM-SHA"
        r"|^(?:pbkdf2|scrypt|argon2)[_:$]|^\{(?:S?SHA|bcrypt|MD5|CRYPT)",
        "$2b$12$Lq9vK2mZ",
    ),
    "digest": (r"^(?i:sha-?(?:1|256|384|512)|md5|h1)[-:=$][\w+/=$:.-]+$", "sha256:9f2c41d07be3"),
    "encrypted": (r"^ENC[\[(]|^\{cipher\}|^Ag[ABC][\w+/]{150}", "ENC(q8Zk2Lw9)"),
    "publishable key": (
        r"^(?:pk_(?:live|test)_|pk\.eyJ|pk-lf-|sb_publishable_|phc_\w{40}|pub-c-|pub[0-9a-f]{32}"
        r"|rzp_(?:live|test)_)|\.apps\.googleusercontent\.com$",
        "pk_live_q8Zk2Lw9",
    ),
    "public key": (
        r"^(?:age1[a-z\d]{58}|ssh-(?:rsa|dss|ed25519)|ecdsa-sha2|AAAA[BCE][32]|MIIBIjAN|MIGfMA0"
        r"|MFkwEwYH|MCowBQYD)",
        "AAAAC3NzaC1lZDI1NTE5",
    ),
    "algorithm": (r"^[A-Z\d]+[wW]ith[A-Z]\w+$", "SHA256withRSA"),
    "judged by its own rule": (r"^-----|^eyJ[\w-]+\.ey", "-----BEGIN", "eyJhbGciOi9.eyJ"),
}
# Secrets have these shapes too, so a name that says "secret" outweighs them.
PUBLIC_SHAPES: Exceptions = {
    "captcha site key": (r"^6L.{38}$", "6L" + "q8Zk2Lw9Xv4TbN7mR1c" * 2),
    "wallet address": (r"^0x[0-9a-fA-F]{40}$", "0x" + "9f2c41d07b" * 4),
    "object id": (
        r"^(?:price|prod|cus|acct|sub|evt|req|pi|ch)_[A-Za-z0-9]{14,24}$",
        "cus_Nq8Zk2Lw9Xv4Tb",
    ),
}
# These explain a part of the value, so a long random remainder outweighs them.
PLACEHOLDERS: Exceptions = {
    "placeholder": (f"(?i:{'|'.join(PLACEHOLDER_PARTS)})", "Changeme-77", "sk_your_key9"),
}
COUNTING: Exceptions = {  # only in a value as long as a key: people do choose "abcdefg1"
    "counting": (r"(?i:abcdefg|0102030405|00112233|1234567(?:8|$)|\(\)\*\+,)", "k9-abcdefghijklmn"),
    "two counts": (
        r"(?i:1a2b3c4d(?:-|5e)|a1b2c3d4e5|abc123.{0,3}(?:def|xyz))",
        "k9-a1b2c3d4e5f6g7",
    ),
    "one character": (r"(?i:(?P<same>.)(?P=same){7,})", "k9-Tq-0000000000"),
}
FRAGMENTS: Exceptions = {
    "masked": (r"(?i:x{4,})", "k9-xxxx-77"),
    "counted suffix": (r"\W0?1234567\d*$", "acme-1234567"),
}
# Syntax that falls by chance in a generated password: a scrambled value outweighs it too.
SYNTAX: Exceptions = {
    "format field": (
        r"\{[\w.\[\]:!$]*\}|%[({]\w+[)}]|^%[\w.():]+%|(?:^|[:=_-])%[sdvq](?:\W|$)",
        *("k3{name}", "%(pw2)s", "k3:%s"),
    ),
    "blank": (r"<[\w .,:/|-]+>|^(?:@[\w.]+@|__\w+__|\[.*\]|<.*>|\(\(.*\)\))$", "<pw2>", "@PW2@"),
    "marked constant": (r"^[*_@#%!]+[A-Z_]+[*_@#%!]*$", "##DB_PW##"),
    "variable": (
        r"^\$(?:[A-Za-z_]+(?:[:.>\[\\-]|\d?$)|[A-Z][A-Z\d_]+$|\d$|[A-Za-z]+\d\d[A-Z][a-z]+$)"
        r"|\$[A-Z]+_[A-Z]|^(?:process\.env|os\.env|var\.|local\.|secrets\.)",
        "$DB_PW2",
    ),
    "symbol or option": (r"^[!&*@:#.][a-z_][a-z_./-]*$|^--?[a-z][a-z-]+=?$", "*db_pw", "--no-ask"),
    "code": (r"^\\|^@[\w.]+[(/]|^[A-Za-z_.]+\(.*\)$|^![01][,}]|^\d\*[A-Z]+$", "decode(pw2)"),
    "pattern": (r"\[[a-z0A]-[z9Z]|\\[dswx]|\(\?", "^[a-z]+9$"),
    "version": (r"^[~^<>=v]{0,2}\d+(?:\.[\dx*]+){1,3}(?:[-+][\w.]+)?$", "^9.0.2-rc1"),
    "quantity": (r"^\d{1,4}-[a-z]+$|^\d+/\d*[a-z]+\b", "256-bit", "5/m/user"),
    "number or colour": (r"^0[xX][\da-fA-F]{1,8}[uUlL]*$|^#[\da-fA-F]{6}$", "0x1f2eUL", "#1f2e3d"),
    "date": (r"^\d{4}-\d\d-\d\d(?:[T _/][\d:.,+ -]*(?:Z|UTC)?)?$", "2024-03-09T10:15:00Z"),
}
# Where the value is kept. Random parts are usual here, so only a scrambled value outweighs these.
REFERENCES: Exceptions = {
    "template": (r"\$\{|\$\(|\{\{|\{%|<%|<\?|#\{", "${DB_PASS2}", "{{ pw2 }}"),
    "secret store": (
        r"^(?:!?vault:|env[:(.]|file:|ref\+|secret:|ssm:|sm:|arn:|urn:|projects/|encrypted:|data:"
        r"|\$ANSIBLE_VAULT)|/aws4_request",
        "vault:kv2/db#pw",
    ),
    "address": (r"^(?:[a-z][\w+.-]*:)?//|^[a-z\d._+-]+@[a-z\d-]+(?:\.[a-z]{2,})+$", "a1@corp.io"),
    "path": (r"^(?:~|\.\.?)/|^[A-Za-z]:\\|^(?:/[a-z_.][\w.-]*){2,}/?$", "/run/pw2", "~/pw2024"),
    "file": (r"\.(?:pem|key|crt|json|ya?ml|txt|p12|pfx|jks|env|pub|conf|xml)$", "db2024.pem"),
    "page or asset": (r"\.(?:html?|php|js|css|py|png|jpe?g|webp|svg|woff2?)$", "reset2024.html"),
}
