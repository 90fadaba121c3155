"""The words by which names and values are judged."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORD_NAMES = _words("""
    password passwords passwd passphrase passcode pass pwd pw psk pword passwort kennwort senha
    contrasena requirepass masterauth storepass keypass rootpw bindpw userpwd authtok
""")
OTHER_PASSES = _words("""
    first second third last next final single fastcgi uwsgi scgi grpc render shadow compiler
    forward backward boarding on did should must will can all
""")
SECRET_NAMES = _words("secret secrets credential credentials cred creds pepper bearer")
# Words that name a secret only with a qualifier, or when the value is plainly generated.
LOOSE_NAMES = _words("key keys token tokens auth authorization pat")
QUALIFIERS = _words("""
    api secret private priv access auth signing sign encryption encrypt enc master app application
    client consumer account admin service server session refresh bearer oauth jwt hmac aes crypto
    cipher shared license licence subscription deploy bot webhook personal write root security
    integration upload registration preshared sas ingest decryption secure developer dev vault
""")
# Anywhere in a name, these say that its value is no secret.
UNREAL_QUALIFIERS = _words("""
    example sample dummy fake mock placeholder invalid wrong bad expired incorrect hashed encrypted
    masked redacted obfuscated
""")
# So do these, unless the name also says "secret": SITE_KEY and SITE_SECRET_KEY.
PUBLIC_QUALIFIERS = _words("publishable pub anon site")
DIGEST_QUALIFIERS = _words("md sha")
# Just before `key` or `token`, these make it a look-up key, a cursor or a piece of syntax.
NOT_CREDENTIALS = _words("""
    public cache primary foreign partition sort row range hash index idempotency object s3 storage
    map lookup i18n translation message msg routing dedup group item data meta config setting
    property field column project issue host gpg pgp verify verification page next continuation
    pagination sync change cancel cancellation csrf xsrf design color colour lock mutex state event
    tag unique composite search query param header context type name id file bucket blob redis
    ssh rsa recaptcha captcha device push start end marker request contract pad eos bos unk mask
    etag magic trusted authorized update action activation
    assembly websocket instrumentation resume cursor prev previous shard correlation node entity
""")
# After the telling word, these leave the name's meaning as it is.
NEUTRAL_ENDINGS = _words("""
    value val str string text plain plaintext raw b64 base64 base hex bytes prod production live
    staging stage dev development local old new default current primary secondary backup v phrase
""")
# After the telling word, these make the name describe a secret instead of holding one.
DESCRIBING_ENDINGS = _words("""
    id ids name names file files filename path dir url uri endpoint arn ref reference type kind
    field fields label title hint prompt placeholder message msg error err description desc help
    length len size min max count limit policy pattern regex regexp re format prefix suffix header
    param parameter var variable env hash hashed digest checksum fingerprint thumbprint sha md
    algorithm alg algo method mode scheme provider class store manager service handler reset
    expiry expires expiration ttl timeout lifetime age time date at version enabled required
    input button btn icon page view form template selector location source command cmd helper
    chars charset alphabet characters strength rule rules validator encoder hasher salt signature
    sig public pub address addr code index column attribute attr property user username email
    domain host server tag uuid guid oid cert certificate usage event action route scope test
    mismatch changed confirmation image img symbol map list example sample mask cache iv nonce
    crt port program mint contract account region database bucket project tenant issuer audience
""")

# In a value, these mark a stand-in.
PLACEHOLDER_WORDS = _words("""
    your yours here example examples sample dummy fake mock mocked placeholder changeme change
    changeit changethis replace replaceme insert enter todo tbd fixme redacted removed hidden
    masked omitted fill paste put goes test testing foo bar baz foobar qux some something not
    invalid wrong bad incorrect unused none null nil undefined empty unset default demo insecure
    provide required optional generate generated random whatever blah notreal xxx snip template
""")
PLACEHOLDER_PARTS = (
    *("example", "placeholder", "changeme", "change_me", "change-me", "redacted", "dummy"),
    *("your_", "your-", "xxxxx", "replaceme", "replace_", "replace-", "notareal", "sample"),
    *("_here", "-here", "yourkey", "yourtoken", "yourapi", "yourpass", "yoursecret", "fake_"),
    *("fake-", "fakekey", "faketoken", "deadbeefdead"),
)
# Only these, in small letters and at most with a number, are a stand-in too: `mypassword1`.
FILLER = (
    r"(?:my|the|a|an|new|old|super|top|very|db|user|app|api|client|access|auth|strong|secure"
    r"|test|dev|local|plain|other|private|pass?(?:word|wd|phrase)?|pwd|s[e3]cr[e3]t|key|token"
    r"|abc(?:de?f?)?|xyz|foo|bar|root|value|string)"
)
# Words of programs and forms. A value made of words that has one of these is no password.
TECHNICAL_WORDS = _words("""
    password passwords passwd pass pwd secret secrets token tokens key keys auth credential
    credentials login logout user users username name id type string str text true false yes no
    on off enabled disabled enable disable auto prompt ask always never value field input label
    env environment config file path url api db database postgres postgresql mysql mariadb redis
    mongo mongodb rabbitmq guest root admin administrator anonymous localhost minioadmin grafana
    keycloak wordpress airflow elastic android oracle docker vagrant ubuntu debian nginx jenkins
    hash hashed bcrypt argon scrypt encrypted plain plaintext cleartext basic bearer digest oauth
    boolean number integer object array varchar nullable unknown missing error failed failure
    success reset forgot confirm confirmation current new old update create get set read write
    access client server service account session private public secure sensitive manual disabled
    include omit same origin inherit system internal external standard custom general security
    authentication authorization verify check valid lock unlock icon eye form button control min
    max length size data code message request response header option options param attribute
    property function method class module development production staging local application app
    store keychain keyring vault manager provider callback handler through complete completed
    skipped passed continue expired changed protected deprecated automatic interactive unchanged
    supported specified provided available undefined description information parameter variable
    sufficient requisite substack encoded generated temporary something otherwise
    the a an is are of to for and or in with be must this that use if from by as it
""")

# In an env file, names that end so hold settings, and these values are settings under any name.
SETTING_NAMES = _words("""
    environment stage level debug driver connection adapter engine backend dialect schema db table
    queue channel disk model theme lang language locale tz timezone zone currency country branch
    origin origins hosts hostname from sender to mailer options opts flags args features profile
    profiles target platform cluster namespace org organization owner repo app root home folder
    directory base editor shell log cron schedule strategy protocol encoding network deployment
""")
SETTING_VALUES = _words("""
    debug info warn warning trace verbose critical fatal silent stdout stderr console content
    sqlite memory sandbox preview release latest main master develop prod dev stable strict
    decision incident violation handoff savepoint override directive
""")

# Letter pairs that make up nearly all of English and of identifiers: first letter -> followers.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklmorstuy d:abdeilorsu e:abcdefgilmnopqrstvwxy
    f:aefilorstuy g:aehilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeis l:acdeilopstuy
    m:abdeimopsuy n:acdefgiklnopstuvy o:abcdfgiklmnoprstuvwx p:adehiloprstuy q:lu
    r:acdefgiklmnoprstuvy s:acehiklmopqstuwy t:acdefhilmnoprstuwy u:abcdefgilmnprst v:aeio
    w:aehinors x:ceipt y:enpst z:aeo
"""
COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:])

# CRC-32 of tokens that their issuers publish in documentation and emulators, so that the
# tokens themselves need not stand here.
PUBLISHED = _words("""
    b8c4ba59 1ea213f1
    b4cbd586 87707360 776de070 396d8142 ef8c5b51 7a77589d 9e49269d 2bdd531a e0318833 269d4cea
    2cded043 908891f9 8403652e 46b09150 dd60919e d43b7b44 a8b108b3 cb7e6e10 b4208ee6
""")
