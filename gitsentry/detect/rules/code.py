"""Dangerous code, which `audit` reports and nothing blocks. Patterns are RE2, a line at a time."""

from typing import NamedTuple


class Danger(NamedTuple):
    rule: str
    advice: str
    pattern: str
    bad: tuple[str, ...]
    good: tuple[str, ...]
    unless: str = ""
    in_settings: bool = False  # also looked for in configuration files and shell scripts


_SQL = r"(?i:select\s.*\sfrom|insert\s+into|update\s+\S+\s+set|delete\s+from|drop\s+table)\s"

DANGERS = (
    Danger(
        "sql-from-strings",
        "Pass values as query parameters.",
        rf"""(?:\bf|\$)["']+\s*{_SQL}.*\{{|`\s*{_SQL}.*\$\{{|"\s*{_SQL}[^"]*(?:#\{{|\$[a-z_]{{2}})"""
        rf"""|["']\s*{_SQL}.*["']\s*(?:\+\s*[\w(]|%\s*[\w(]+\s*[,)]|%\s+[\w(]|\.format\(|\.\s*\$)"""
        rf"""|(?:Sprintf|String\.format|format!)\(\s*"{_SQL}""",
        (
            'db.execute(f"SELECT * FROM users WHERE id = {id}")',
            'query = "DELETE FROM jobs WHERE name = \'" + name + "\'"',
            'db.execute("SELECT a FROM t WHERE b = %s" % b)',
            "db.query(`UPDATE t SET a = ${a}`)",
            'fmt.Sprintf("select a from t where b = %s", b)',
        ),
        ('db.execute("SELECT a FROM t WHERE b = %s", (b,))', "sql`SELECT a FROM t WHERE b = ${b}`"),
        unless=r"(?:sql|Raw)`",
    ),
    Danger(
        "eval",
        "Parse the input instead of running it.",
        r"""(?:^|[^\w.>:`'"])(?:eval|exec)\(\s*(?:[\w$]|["'].*["']\s*[+%.])|\bnew Function\(""",
        ("result = eval(expression)", "exec(code)", "const f = new Function(body)"),
        ("model.eval()", "ast.literal_eval(text)", "pattern.exec(line)", "def eval(self):"),
        unless=r"\b(?:def|function|fn|func|void|public|private) +(?:eval|exec)\(",
    ),
    Danger(
        "shell-injection",
        "Pass the arguments as a list, without a shell.",
        r"""\bshell\s*(?:=\s*True|:\s*true)|\bos\.(?:system|popen)\(\s*(?:\w|["'].*["']\s*[+%.])"""
        r"|\bexec(?:Sync)?\(\s*`.*\$\{|\b(?:shell_exec|passthru|system)\(.*\$\w",
        ("subprocess.run(command, shell=True)", 'os.system("rm " + path)', "execSync(`ls ${dir}`)"),
        ("subprocess.run(argv, shell=False)", 'os.system("clear")'),
    ),
    Danger(
        "tls-unverified",
        "Verify certificates; for a private authority, name its certificate.",
        r"\bverify(?:_ssl|_certs)?\s*=\s*False|rejectUnauthorized\W+false|InsecureSkipVerify\W+true"
        r"|NODE_TLS_REJECT_UNAUTHORIZED\W+0|_create_unverified_context\(|=\s*ssl\.CERT_NONE"
        r"|check_hostname\s*=\s*False|SSL_VERIFY(?:PEER|HOST)\W+(?i:false|0)|SSL::VERIFY_NONE"
        r"|danger_accept_invalid_certs\(true|NoopHostnameVerifier|(?i:sslverify)\W+false"
        r"|\bcurl\s(?:.*\s)?(?:-[sSLf]*k[sSLf]*|--insecure)\s|--no-check-certificate",
        ("requests.get(url, verify=False)", "{ rejectUnauthorized: false }", "curl -k https://a"),
        ("requests.get(url, verify=bundle)", "curl -sS https://a"),
        in_settings=True,
    ),
    Danger(
        "unsafe-deserialization",
        "Use a format that holds only data, or the safe loader.",
        r"\b(?:pickle|marshal|Marshal)\.loads?\(|\byaml\.(?:unsafe_)?load\(|\bunserialize\(\s*\$",
        ("data = pickle.loads(body)", "yaml.load(stream)"),
        ("yaml.safe_load(stream)", "yaml.load(stream, Loader=yaml.SafeLoader)"),
        unless=r"SafeLoader|BaseLoader",
    ),
)
