"""Places where a credential is known by what surrounds it: URLs, headers, commands, calls, prose.

The matcher looks for `trigger`; `pattern` then finds the group `value` on that line. In
`example`, `@@` stands for the credential. Case is ignored unless a pattern says otherwise.
"""

from typing import Literal, NamedTuple

Expected = Literal[
    "password",  # a person may have chosen it
    "url",  # the same, where a slash may also begin a path
    "spoken",  # the same, but not a plain word
    "key",  # generated
    "user",  # a key in the place of a user's name
    "grouped",  # generated and then spaced out
    "words",  # drawn from a list
    "basic",  # base64 of a user and a password
    "anything",
]


class Phrase(NamedTuple):
    rule: str
    trigger: str
    pattern: str
    example: str
    expects: Expected = "password"
    above: int = 0  # lines that the pattern also sees
    below: int = 0


_ARGUMENT = r"""(?P<q>["'])?(?P<value>(?(q)[^"'\n]{4,200}|[^\s"'`;|&\\)-][^\s"'`;|\\)]{3,200}))"""
_QUOTED = r"""[bu@N]?(?P<q>["'])(?P<value>[^"'\n]{4,200})(?P=q)"""
_OTHER = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,60})(?:\.\w{1,20}\(\))?\s{0,40},\s{0,40}"""
_LATER = r"\b[^\n|;]{0,200}?[ \t]"
_SPOKEN = (
    r"""(?P<q>[`"'*]{0,3})(?P<value>[^\s`"']{5,120}?)[`"'*]{0,3}[.,;:)]{0,2}(?:\s|$|["'`]|\\n)"""
)
_LOGINS = (
    r"(?:BasicAuth|DigestAuth|NtlmAuth|basic_auth|NetworkCredential|PasswordCredentials?"
    r"|PasswordAuthentication|PlainCredentials|BasicAWSCredentials|Credentials(?:\.basic|::new)"
    r"|\.login|\.authenticate|simple_bind_s|\.auth|UserPassword|WiFi\.begin)"
)
_CONNECTS = r"(?:getConnection|mysqli?_connect|new (?:mysqli|PDO|Sequelize)|DBI->connect|PlainAuth)"
_SIGNS = r"(?:jwt\.(?:sign|verify|encode|decode)|createHmac)"
_KEYED = r"(?:hmac\.new|HMAC(?:256|384|512)|Fernet|SecretKeySpec|hmacShaKeyFor|cookieParser)"
_FETCHES = r"\b(?:curl|https?|wget|xh|etcdctl)\b[^|;]{0,600}?"
_USER_OPTION = r"\s(?:-[sSLkfiv]{0,5}u|--user|--auth|--proxy-user)(?:=| *)"
_NO_PASSWORD = r"""(?:x|X|api_token|x-oauth-basic)?["']{0,2}(?!\S)"""
_TAKES_P = (
    r"(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore)?|sqlcmd|psexec)"
)

PHRASES = (
    Phrase(
        "url-password",
        r"""://[^\s:/"']*:[^\s@"']+@""",
        r"""://(?P<user>[^\s:/"']{0,100}):(?P<value>[^\s/"'`]{3,300}|[^\s@"'`]{3,300})"""
        r"@(?P<host>[\w.\[${-]{1,200})",
        "postgres://billing:@@@db.internal:5432/app",
        "url",
    ),
    Phrase(
        "url-token",
        r"://[\w-]{20}[\w-]*@",
        r"://(?P<value>[\w-]{20,200})@(?![\w.-]*(?:sentry|glitchtip)|[\w.:-]+/\d+\b)",
        "https://@@@git.internal/team/app.git",
        "key",
    ),
    Phrase(
        "connection-string",
        r"@(?:tcp|unix)\(",
        r"""\b(?P<user>[\w.-]{1,64}):(?P<value>[^\s"'`]{4,200})@(?:tcp|unix)\(""",
        "app:@@@tcp(db.internal:3306)/shop",
    ),
    Phrase(
        "connection-string",
        r"""oracle:thin:\w+/|sqlplus |connect\(["']\w+/""",
        r"""(?:thin:|sqlplus (?:-\w+ )?|connect\(["'])(?P<user>\w{1,64})/"""
        r"""(?P<value>[^\s"'@]{4,100})@""",
        "jdbc:oracle:thin:app/@@@db.internal:1521/orcl",
    ),
    Phrase(
        "signed-url",
        r"[?&;]sig=[\w%+/]{16}",
        r"[?&;]sig=(?P<value>[\w%+/=-]{40,120})",
        "https://store.blob.core.windows.net/logs?sv=2024-05-04&sig=@@",
        "key",
    ),
    Phrase(
        "authorization-header",
        r"(?:bearer|token|ssws|api-?key|bot) +[\w.~+/=-]{16}",
        r"(?:\bbearer|authorization\W{1,8}(?:token|ssws|api-?key|bot)) +"
        r"(?P<value>[\w.~+/=|-]{16,4000})",
        "Authorization: Bearer @@",
        "key",
    ),
    Phrase(
        "basic-authorization",
        r"""(?:basic +|auth["']? *[:=] *["']?)[a-z0-9+/]{12}""",
        r"""(?:\bbasic +|auth["']? *[:=] *["']?)(?P<value>[a-z0-9+/]{12,4000}={0,2})""",
        "Authorization: Basic @@",
        "basic",
    ),
    Phrase(
        "session-cookie",
        r"cookie\W[^\n]*(?:sess\w*|sid)=[\w%.-]{16}",
        r"(?:sess\w{0,10}|sid)=(?P<value>[\w%.-]{20,1000})",
        "Cookie: theme=dark; sessionid=@@",
        "key",
    ),
    Phrase(
        "command-line-password",
        r"(?:mysql|mariadb|7za?|rar)\w* (?:[^\n]* )?-p\S",
        rf"\b(?:mysql|mariadb|7za?|rar)\w*{_LATER}(?-i:-p){_ARGUMENT}",
        "mysql -u root -p@@ shop",
    ),
    Phrase(
        "command-line-password",
        rf"{_TAKES_P} (?:[^\n]* )?-p",
        rf"\b{_TAKES_P}{_LATER}-p ?{_ARGUMENT}",
        "sshpass -p @@ ssh deploy@web1",
    ),
    Phrase(
        "command-line-password",
        r"(?:redis-cli|ldap\w+|zip|mosquitto_.ub|ipmitool) (?:[^\n]* )?-[awp] ",
        rf"\b(?:redis-cli{_LATER}-a|ldap\w+{_LATER}(?-i:-w)"
        rf"|(?:zip|unzip|mosquitto_.ub|ipmitool){_LATER}(?-i:-P)) {_ARGUMENT}",
        "redis-cli -h cache -a @@ ping",
    ),
    Phrase(
        "command-line-password",
        rf"{_USER_OPTION}[^\s:]*:\S",
        rf"""{_FETCHES}{_USER_OPTION}["']?(?P<user>[^\s:"']{{0,100}})["']?:["']?"""
        r"""(?P<value>[^\s"'`\\]{5,200})""",
        "curl -u deploy:@@ https://ci.internal/job",
        above=4,
    ),
    Phrase(
        "command-line-password",
        rf"{_USER_OPTION}[^\s:]{{8}}[^\s:]*:",
        rf"""{_FETCHES}{_USER_OPTION}["']?(?P<value>[^\s:"']{{8,200}})["']?:{_NO_PASSWORD}""",
        "curl -u @@: https://api.internal/charges",
        "user",
        above=4,
    ),
    Phrase(
        "password-argument",
        r"CURLOPT_(?:PROXY)?(?:USERPWD|PASSWORD)|CURLOPT_KEYPASSWD|\.USERPWD",
        r"""(?:USERPWD|CURLOPT_\w*PASSW(?:OR)?D)\s*(?:,|=>)\s*["']"""
        r"""(?:(?P<user>[^\s:"']{0,100}):)?(?P<value>[^\s"']{5,400}?):?["']\s*[,)\]]""",
        'curl_easy_setopt(handle, CURLOPT_USERPWD, "ops:@@");',
        below=1,
    ),
    Phrase(
        "key-argument",
        r"CURLOPT_XOAUTH2_BEARER",
        r"""XOAUTH2_BEARER,\s*["'](?P<value>[\w.~+/=-]{24,4000})["']""",
        'curl_easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, "@@");',
        "anything",
        below=1,
    ),
    Phrase(
        "password-entry",
        r"BUNDLE_\w+__\w+\W+[^\s:]+:\S|bundle config [^\n]*:\S",
        r"""(?:BUNDLE_(?!MIRROR|BUILD|LOCAL)\w+__\w+ ?[=:]"""
        r"""|bundle config (?:\S+ ){0,2}\S+\.\w+) ?["']?"""
        r"""(?P<user>[\w.@-]{1,100}):(?P<value>[^\s"':;/]{6,200})""",
        "BUNDLE_GEMS__CORP__IO=deploy:@@",
    ),
    Phrase(
        "command-line-password",
        r"htpasswd +-\w*b|rabbitmqctl +(?:add_user|change_password)|net user ",
        rf"(?:htpasswd +(?:-\w*n\w*|-\w+ +\S+)|add_user|change_password|\bnet user) +\S+ +(?!/)"
        rf"{_ARGUMENT}",
        "htpasswd -bc users.txt admin @@",
    ),
    Phrase(
        "command-line-password",
        r"\| *(?:sudo +)?chpasswd|\| *sudo +-S|--password-stdin|--with-token",
        r"""echo +["']?(?:\w+:)?+(?P<value>[^\s"']{4,200})["']? *\|""",
        "echo 'deploy:@@' | chpasswd",
    ),
    Phrase(
        "command-line-password",
        r"(?:smbclient|rpcclient|lftp|openssl) (?:[^\n]* )?-[uk] ",
        rf"(?:(?:smbclient|rpcclient|lftp){_LATER}-u \S{{1,60}}?[%,]|openssl{_LATER}(?-i:-k) )"
        + _ARGUMENT,
        "smbclient //files/team -U ops%@@",
    ),
    Phrase(
        "command-line-password",
        r"ConvertTo-SecureString",
        rf"ConvertTo-SecureString +(?:-(?:String|AsPlainText|Force) +)*+(?![$(]){_ARGUMENT}",
        "$p = ConvertTo-SecureString '@@' -AsPlainText -Force",
    ),
    Phrase(
        "command-line-password",
        r"net use ",
        rf"net use .{{0,200}}?/user:\S+ +(?!/){_ARGUMENT}",
        "net use Z: //files/team /user:ops @@",
    ),
    Phrase(
        "device-password",
        r"snmp-server community |r[ow]community6? |enable (?:secret|password) ",
        r"(?:snmp-server community|r[ow]community6?|enable (?:secret|password)(?: 0)?) +"
        + _ARGUMENT,
        "snmp-server community @@ RW",
        "spoken",
    ),
    Phrase(
        "device-password",
        r"username [^\n]* (?:password|secret) |createUser \S+ (?:MD5|SHA)",
        r"(?m)(?:^\s*username \S+(?: privilege \d+)? (?:password|secret)(?: [07])?"
        rf"|\bcreateUser \S+ (?:MD5|SHA[\d-]*)) +{_ARGUMENT}",
        "username ops privilege 15 password 0 @@",
        "spoken",
    ),
    Phrase(
        "key-argument",
        r"""sonar.login["']? ?[=:] ?["']?\w{16}|_pk["']? ?[=:] ?["']?0x[0-9a-f]{16}""",
        r"""(?:sonar.login|[a-z]_pk)["']? ?[=:] ?["']?(?P<value>\w{32,66})""",
        "sonar.login=@@",
        "key",
    ),
    Phrase(
        "password-argument",
        r"""[.:]auth\(["']""",
        rf"[.:]auth\({_QUOTED}\)",
        'red:auth("@@")',
        "spoken",
    ),
    Phrase(
        "password-argument",
        r"(?:store|ks)\.load\(",
        rf"(?:store|\bks)\.load\(\s*{_OTHER}{_QUOTED}\.toCharArray",
        'keyStore.load(in, "@@".toCharArray())',
    ),
    Phrase(
        "typed-password",
        r"pass(?:word|wd)[^\n]*(?:send_?keys|fill|type)\(|\.(?:fill|type)\([^\n]*password",
        r"(?:pass(?:word|wd)[^\n;]{0,60}?\.(?:send_?keys|fill|type)\("
        rf"""|\.(?:fill|type)\(["'][^\n,]{{0,60}}password[^\n,]{{0,20}}, *){_QUOTED}\)""",
        'page.fill("#password", "@@")',
        "spoken",
    ),
    Phrase(
        "app-password",
        r"""pass\w*["']? ?[=:] ?["']?[a-z]{4} [a-z]{4} [a-z]{4} [a-z]{4}""",
        r"""pass\w*["']? ?[=:] ?["']?(?P<value>(?-i:[a-z]{4}(?: [a-z]{4}){3}))(?![\w ])""",
        "SMTP_PASS=@@",
        "grouped",
    ),
    Phrase(
        "key-argument",
        r"""["']AC[0-9a-f]{32}["'],|(?:[?&](?:appid|code)=|\.(?:io|com)/v[23]/)[\w-]{32}""",
        r"""(?:["']AC[0-9a-f]{32}["'],\s*["']|[?&]appid=|azurewebsites\.net/\S{1,200}?[?&]code="""
        r"|(?:infura\.io/v3|alchemy\.com/v2)/)(?P<value>[\w-]{32,100}=*)",
        "https://api.weather.internal/now?q=Oslo&appid=@@",
        "key",
        below=1,
    ),
    Phrase(
        "sql-password",
        r"identified +(?:with +\w+ +)?by ",
        rf"(?:\b(?:user|grant|role)\b.{{1,200}}?|^\s*)identified +(?:with +\w+ +)?by +{_ARGUMENT}",
        "CREATE USER app IDENTIFIED BY '@@';",
    ),
    Phrase(
        "sql-password",
        r"password +n?'",
        rf"\b(?:create|alter) +(?:user|role)\b.{{1,200}}?password +{_QUOTED}",
        "ALTER ROLE app WITH PASSWORD '@@';",
    ),
    Phrase(
        "password-argument",
        rf"{_LOGINS}\(|auth *= *[(\[]",
        rf"(?:{_LOGINS}\(|auth *= *[(\[])\s*{_OTHER}{_QUOTED}\s*[,.)\]]",
        'smtp.login("ops@corp.io", "@@")',
        below=2,
    ),
    Phrase(
        "password-argument",
        rf"{_CONNECTS} ?\(",
        rf"{_CONNECTS} ?\(\s*{_OTHER}{_OTHER}{_QUOTED}",
        'DriverManager.getConnection(url, "app", "@@")',
        below=3,
    ),
    Phrase(
        "signing-key",
        rf"{_SIGNS}\(",
        rf"{_SIGNS}\(\s*(?:\{{[^{{}}]{{0,200}}\}},\s*|{_OTHER}){_QUOTED}",
        "jwt.sign({ id: user.id }, '@@')",
        "spoken",
    ),
    Phrase(
        "signing-key",
        rf"""{_KEYED}\(b?["']""",
        rf"{_KEYED}\({_QUOTED}",
        'Algorithm.HMAC256("@@")',
        "spoken",
    ),
    Phrase(
        "password-in-text",
        r"pass(?:word|phrase|code)s? (?:[^\n.]* )?(?:is|was|to|now|be):? ",
        r"\bpass(?:word|phrase|code)"
        r"(?: (?:for|of|on|to|in|has|will|was|is)(?: [^\s,]{1,40}){0,5}?)?"
        rf" (?:is|was|to|be)(?: now| still| just)?:? +{_SPOKEN}",
        "the password for the staging database is @@, I think",
        "spoken",
    ),
    Phrase(
        "password-in-text",
        r"(?:with|using|use|and|the|my|new|[/,]) password \S{6}"
        r"|(?:login|creds|credentials|admin)\W+\S+ ?/ ?\S{6}",
        r"(?:(?:\b(?:with|using|use|and|the|my|new)|[/,]) password +"
        rf"|(?:login|creds|credentials|admin)(?::| are| is) +[\w.@-]{{2,60}}"
        rf"(?: / |/(?=\S*\d))){_SPOKEN}",
        "log in as admin with password @@ and retry",
        "spoken",
    ),
    Phrase(
        "key-in-text",
        r"(?:key|token|secret) (?:for [^\n.]* )?(?:is|was|to):? \S{16}"
        r"|(?:key|token) for [\w ]+: \S{16}"
        r"|(?:api key|token|secret) [`'\x22]?[a-z0-9]{20}",
        r"\b(?:(?:api|access|secret|private|signing|license|encryption|master) key|token|secret)"
        rf"(?:(?: for(?: \S{{1,40}}){{1,4}}?)? (?:is|was|to):?| for [\w ]{{1,40}}:)?"
        rf" +{_SPOKEN}",
        "my API key is @@.",
        "key",
    ),
    Phrase(
        "netrc-password",
        r"login\s+\S+\s+password\s",
        r"\blogin\s+(?P<user>\S{1,100})\s+password\s+(?P<value>[^\s\x22'\\]{4,200})",
        "machine git.internal login ci password @@",
        above=1,
    ),
    Phrase(
        "password-entry",
        r"""\]:\d+\s+\S+:\S|stats auth |(?:_auth|credentials|creds) ?[=:] ?["']?\w+[:/]\S""",
        r"""(?:\]:(?:25|465|587)\s+|stats auth |(?:_auth|credentials|creds) ?[=:] ?["']?)"""
        r"""(?P<user>[\w.@+-]{1,100})(?::|(?<=neo4j)/)(?P<value>[^\s"':/]{6,200})(?![^\s"'])""",
        "[smtp.internal]:587 mailer@corp.io:@@",
        "spoken",
    ),
    Phrase(
        "pgpass-password",
        r":(?:[56]43\d|\*):[\w*-]+:[\w*.@-]+:\S",
        r"(?:^|[\s\x22'])(?!arn:)[\w.*-]{1,100}:(?:[56]43\d|\*):[\w*-]{1,64}:(?P<user>[\w*.@-]{1,64}):"
        r"(?P<value>[^\s\x22']{4,200})",
        "db.internal:5432:shop:app:@@",
    ),
    Phrase(
        "password-hash-entry",
        r"\w:(?:\$(?:apr1|2[aby]|[156y])\$|\{SHA\})",
        r"(?m)^[\s\d]{0,20}[\w.@-]{1,64}:"
        r"(?P<value>\$(?:apr1|2[aby]|[156y])\$[\w./$=]{24,200}|\{SHA\}[\w+/]{27}=)",
        "admin:$apr1$@@",
        "anything",
    ),
    Phrase(
        "recovery-phrase",
        r"(?:mnemonic|(?:seed|recovery).?phrase)\W+(?:[a-z]+ ){4}",
        r"(?:mnemonic|phrase)\W{1,8}(?P<value>(?-i:(?:[a-z]{3,8} ){11,23}[a-z]{3,8}))(?![\w ,.])",
        "MNEMONIC=@@",
        "words",
    ),
    Phrase(
        "otp-seed",
        r"otpauth://",
        r"otpauth://\S{1,200}?[?&]secret=(?P<value>[a-z2-7]{16,128})",
        "otpauth://totp/corp:ops?secret=@@",
        "key",
    ),
    Phrase(
        "putty-private-key",
        r"Private-Lines: \d",
        r"Private-Lines: \d+\s+(?P<value>[a-z0-9+/=\r\n]{40,4000}?)\s+Private-MAC",
        "Private-Lines: 1\n@@\nPrivate-MAC: 00",
        "anything",
        below=60,
    ),
    Phrase(
        "json-web-key",
        r'"d" ?: ?"[\w-]{16}',
        r'"d" ?: ?"(?P<value>[\w-]{43}|[\w-]{64}|[\w-]{88}|[\w-]{340,690})"',
        '{"kty": "EC", "d": "@@"}',
        "key",
    ),
)
