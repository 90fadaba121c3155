"""How a name is given a value, in any language. Both the matcher and `re` read these patterns."""

PASSWORD_WORDS = r"(?:pass|pwd|pw|psk|senha|kennwort|contrase)"
KEY_WORDS = r"(?:secret|token|key|auth|cred|pepper|_pat|_sk|_salt|_seed|bearer)"
NAME_REST = r"[\w.-]*"

# Calls that take a password, and calls that take a key, whatever their arguments are called.
LOGS_IN = (
    r"(?:connect|log[io]n|sign_?in|auth|ftp|smtp|imap|ldap|ssh|sql|sequelize|crypt|bind"
    r"|store\.load)\w* ?\("
)
USES_KEY = (
    r"(?:login|oauth\w*|[ed][ne]crypt|wallet|cookiestore|securitykey|credentials?(?:provider)?"
    r"|signwith)\("
)

_EQUALS = r"(?:===?|!==?|=>|[:?+|.]{0,3}=|:|<-|->)"
_TYPE = r"(?::[ \t]*&?[a-z'][\w.<>\[\]?|' ]*|[ \t]+(?:as )?string|\[\w*\]|\s*\{ get;[a-z; ]*\})"
_FALLBACK = r"(?:\|\|=?|\?\?|\?:|or|\.unwrap_or\(|\.orElse\()"
_WRAPPER = (
    r"(?:(?:new )?[\w.:\[\]]*(?:byte|str|string|secret|from|text|some|field|hex|decode"
    r"|sensitive)\((?:default=)?"
    r"""|[({\[]\s*|""|'')?"""
)
_CLOSE = r"""["'`]?\]?"""

# From the end of a name to the opening quote of its value.
TO_QUOTED = (
    rf"(?:{_CLOSE}(?:{_TYPE}?[ \t]*{_EQUALS}|\)?[ \t]*{_FALLBACK})\s*{_WRAPPER}"
    r"""|["'],[ \t]*(?:default ?= ?)?|\([ \t]*|[ \t]+| ?\{ ?)"""
    r"(?:[bru@lN]|u8)?"
)
# From the end of a name to a value that has no quotes.
TO_BARE = (
    r"""(?:["']?[ \t]*(?:: &\w+ |[:?]?=|:-?|:\*\*|\*\*:)[ \t]*| - |\r?\n +- """
    r"|:[ \t]*(?:[|>][-+]?[ \t]*\r?\n[ \t]+|\r?\n *- ))"
)
# A name that is itself a value, and the value that goes with it: XML, Kubernetes, Terraform.
TO_PAIRED = (
    r"""(?:["']?,?\s+(?:Parameter|android:)?["']?value["']? ?[:=][ \t]*|["'],"value":"""
    r"""|</(?:key|name|param-name)>\s*<(?:string|value|param-value)>"""
    r"""|["']?(?: [\w:]+="[^"\n]*")*>\s*(?:<value>)?(?:<!\[CDATA\[)?"""
    r"""|"?:(?: ?\{)?\s*(?:"?(?:type|description|noecho)"?:[^\n]*\s+)*"?(?:default|value)"?: ?"""
    r"""|" \{\s*(?:(?:type|description|sensitive) *=[^\n]*\s+)*default *= *)"""
)

# How the base64 of a private key begins: PKCS #1 and #8, plain and encrypted, SEC 1, OpenSSH.
KEY_OPENING = (
    r"MII[A-Za-z0-9+/]{2}[AQgw]IBA[AD]|MI[GH][A-Za-z0-9+/]AgE[AB]"
    r"|M[C-H][A-Za-z0-9+/]CAQ(?:Aw[BE][QAw]Y[DH]|EE[IH])"
    r"|MII[A-Za-z0-9+/]{2}[DTjz][A-Za-z0-9+/]{2}BgkqhkiG9w0BBQ0|b3BlbnNzaC1rZXktdjE"
)
BYTE = r"(?:\(byte\) ?)?(?:0x[0-9a-f]{1,2}|-?\d{1,3})"
