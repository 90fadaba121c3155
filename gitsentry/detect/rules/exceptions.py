"""Why a value may be no secret after all: reason -> (pattern, example...). A test runs each."""

from gitsentry.detect.rules.vocabulary import PLACEHOLDER_PARTS

Exceptions = dict[str, tuple[str, ...]]

# Of a credential's shape, but typed to stand for one.
MADE_UP: Exceptions = {
    "placeholder": (f"(?i:{'|'.join(PLACEHOLDER_PARTS)})", "Changeme-77", "sk_your_key9"),
    "counting": (
        r"^(?=.{16})(?i:.*(?:abcdefg|0102030405|00112233|1234567(?:8|$)|1a2b3c4d-|a1b2c3d4e5"
        r"|abc123.{0,3}(?:def|xyz)|1a2b3c4d5e|\(\)\*\+,|(?P<same>.)(?P=same){7}))",
        "k9-a1b2c3d4e5f6g7h8",
    ),
}
NOT_SECRET: Exceptions = {
    "shortened": (r"\.\.\.|\*\*\*|\xe2\x80[\xa2\xa6]|(?i:xxxx)", "sk-9fQ2...", "Tr0ub***"),
    "counted suffix": (r"\W0?1234567\d*$", "acme-1234567"),
    "password hash": (
        r"^\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[156PHy])\$|^SCRAM-SHA"
        r"|^(?:pbkdf2|scrypt|argon2)[_:$]|^\{(?:S?SHA|bcrypt|MD5|CRYPT)",
        "$2b$12$Lq9vK2mZ",
    ),
    "digest": (r"^(?i:sha-?(?:1|256|384|512)|md5|h1)[-:=$]", "sha256:9f2c41d07be3"),
    "encrypted": (r"^ENC[\[(]|^\{cipher\}", "ENC(q8Zk2Lw9)"),
    "publishable key": (
        r"^(?:pk_(?:live|test)_|pk\.eyJ|pk-lf-|sb_publishable_|phc_|pub-c-|pub[0-9a-f]{32}"
        r"|rzp_(?:live|test)_|6L.{38}$)|\.apps\.googleusercontent\.com$",
        "pk_live_q8Zk2Lw9",
    ),
    "public key": (
        r"^(?:age1|ssh-|ecdsa-sha2|AAAA[BCE][32]|MIIBIjAN|MIGfMA0|MFkwEwYH|MCowBQYD)",
        "AAAAC3NzaC1lZDI1NTE5",
    ),
    "wallet address": (r"^0x[0-9a-fA-F]{40}$", "0x" + "9f2c41d07b" * 4),
    "object id": (
        r"^(?:price|prod|cus|acct|sub|evt|req|pi|ch)_[^\W_]{14,24}$",
        "cus_Nq8Zk2Lw9Xv4Tb",
    ),
    "algorithm": (r"^[A-Z\d]+[wW]ith[A-Z]\w+$", "SHA256withRSA"),
    "judged by its own rule": (r"^-----|^eyJ[\w-]+\.ey", "-----BEGIN", "eyJhbGciOi9.eyJ"),
}
# Syntax that points at a value. A password manager's work can look like it by chance.
REFERENCES: Exceptions = {
    "template": (r"\$\{|\$\(|\{\{|\{%|<%|<\?|#\{|\{[\w.\[\]:!$]*\}", "${DB_PASS2}", "k3{name}"),
    "format field": (r"%[({]\w+[)}]|^%[\w.():]+%|(?:^|[:=_-])%[sdvq](?:\W|$)", "%(pw2)s", "k3:%s"),
    "blank": (r"<[\w .,:/|-]+>|^(?:@[\w.]+@|__\w+__|\[.*\]|<.*>|\(\(.*\)\))$", "<pw2>", "@PW2@"),
    "marked constant": (r"^[*_@#%!]+[A-Z_]+[*_@#%!]*$", "##DB_PW##"),
    "variable": (
        r"^\$(?:[A-Za-z_]+(?:[:.>\[\\-]|\d?$)|[A-Z][A-Z\d_]+$|\d$|[A-Za-z]+\d\d[A-Z][a-z]+$)"
        r"|\$[A-Z]+_[A-Z]|^(?:process\.env|os\.env|var\.|local\.|secrets\.)",
        "$DB_PW2",
    ),
    "symbol or option": (r"^[!&*@:#.][a-z_][a-z_./-]*$|^--?[a-z][a-z-]+=?$", "*db_pw", "--no-ask"),
    "code": (
        r"^\\|^@[\w.]+[(/]|^[A-Za-z_.]+\(.*\)$|^![01][,}]|^\d\*[A-Z]+$",
        "decode(pw2)",
        "!0,a:1",
    ),
    "pattern": (r"\[[a-z0A]-[z9Z]|\\[dswx]|\(\?", "^[a-z]+9$"),
    "secret store": (
        r"^(?:!?vault:|env[:(.]|file:|ref\+|secret:|ssm:|sm:|arn:|urn:|Ag[ABC]|projects/"
        r"|encrypted:|data:|\$ANSIBLE_VAULT)|/aws4_request",
        "vault:kv2/db#pw",
    ),
    "address": (r"^(?:[a-z][\w+.-]*:)?//|^[a-z\d._+-]+@[a-z\d-]+(?:\.[a-z]{2,})+$", "a1@corp.io"),
    "path": (r"^(?:~|\.\.?)/|^[A-Za-z]:\\|^(?:/[a-z_.][\w.-]*){2,}/?$", "/run/pw2", "~/pw2024"),
    "file": (r"\.(?:pem|key|crt|json|ya?ml|txt|p12|pfx|jks|env|pub|conf|xml)$", "db2024.pem"),
    "page or asset": (r"\.(?:html?|php|js|py|png|svg)$", "reset2024.html"),
    "version": (r"^[~^<>=v]{0,2}\d+(?:\.[\dx*]+){1,3}(?:[-+][\w.]+)?$", "^9.0.2-rc1"),
    "quantity": (r"^\d{1,4}-[a-z]+$|^\d+/\d*[a-z]+\b", "256-bit", "5/m/user"),
    "number or colour": (r"^0[xX][\da-fA-F]{1,8}[uUlL]*$|^#[\da-fA-F]{6}$", "0x1f2eUL", "#1f2e3d"),
    "date": (r"^\d{4}-\d\d-\d\d", "2024-03-09T10:15:00Z"),
}
