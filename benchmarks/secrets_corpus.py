"""A model-labelled corpus of small files: half hold one secret, half a look-alike.

It shares nothing with the scanner's rules. Every value is made at run time from the seed.
"""

import base64
import json
import random
import string
import uuid
from typing import NamedTuple
from zlib import crc32

ALNUM = string.digits + string.ascii_uppercase + string.ascii_lowercase
HEX, URL, UPPER = "0123456789abcdef", ALNUM + "-_", string.ascii_uppercase
WORDS = """summer winter dragon monkey falcon orange pepper silver maple river tiger coffee
liverpool london phoenix shadow purple guitar banana castle marble thunder jordan charlie
welcome hunter matrix rocket velvet walrus cobalt meadow pickle harbor""".split()
PASSWORD_NAMES = ("db password", "password", "smtp pass", "admin pwd", "redis password")
PASSWORD_NAMES += ("keystore passphrase", "mysql root password", "ldap bind passwd")
KEY_NAMES = ("api key", "client secret", "auth token", "secret key", "jwt secret", "access token")
KEY_NAMES += ("webhook secret", "encryption key", "partner api token", "signing key", "token")

# File name, and a text in which NAME, name, camel and Pascal spell a name and VALUE is its value.
ASSIGNMENTS = (
    ("settings.py", 'DEBUG = False\nNAME = "VALUE"\n'),
    ("client.py", "def connect():\n    return Client(host=HOST, name='VALUE', retries=3)\n"),
    ("model.py", 'class Settings(BaseModel):\n    name: str = "VALUE"\n'),
    ("boot.py", 'import os\nvalue = os.environ.get("NAME", "VALUE")\n'),
    ("config.js", "module.exports = {\n  port: 8080,\n  camel: 'VALUE',\n};\n"),
    ("server.ts", "const camel: string = process.env.NAME || 'VALUE';\n"),
    ("app.min.js", '!function(e){var t={a:1,camel:"VALUE",b:!0};e.init(t)}(window);'),
    ("main.go", 'package main\n\nfunc main() {\n\tcamel := "VALUE"\n}\n'),
    ("Db.java", 'class Db {\n  private static final String NAME = "VALUE";\n}\n'),
    ("Pool.java", 'HikariConfig c = new HikariConfig();\nc.setPascal("VALUE");\n'),
    ("Options.cs", 'public string Pascal { get; set; } = "VALUE";\n'),
    ("lib.rs", 'const NAME: &str = "VALUE";\n'),
    ("wp-config.php", "<?php\ndefine( 'NAME', 'VALUE' );\n"),
    ("config.php", "<?php\nreturn [\n    'name' => 'VALUE',\n];\n"),
    ("mailer.rb", "Mailer.configure(port: 587, name: 'VALUE')\n"),
    ("board.h", '#pragma once\n#define NAME "VALUE"\n'),
    ("Keys.swift", 'enum Keys {\n    static let camel = "VALUE"\n}\n'),
    ("prod.exs", 'config :shop, Shop.Repo,\n  name: "VALUE",\n  pool_size: 10\n'),
    (".env", "PORT=3000\nNAME=VALUE\nLOG_LEVEL=info\n"),
    ("deploy.sh", "#!/bin/sh\nset -e\nexport NAME='VALUE'\n./migrate\n"),
    ("Dockerfile", 'FROM debian:12\nENV NAME VALUE\nCMD ["app"]\n'),
    ("compose.yml", "services:\n  app:\n    environment:\n      - NAME=VALUE\n"),
    ("values.yaml", "app:\n  replicas: 2\n  camel: VALUE\n"),
    ("pod.yaml", 'env:\n  - name: NAME\n    value: "VALUE"\n'.replace("name:", "KEEP:")),
    ("appsettings.json", '{\n  "Service": {\n    "Pascal": "VALUE"\n  }\n}\n'),
    ("application.properties", "server.port=8080\napp.camel=VALUE\n"),
    ("app.ini", "[service]\nhost = 10.0.4.2\nname = VALUE\n"),
    ("config.toml", '[service]\nname = "VALUE"\n'),
    ("main.tf", 'variable "name" {\n  type    = string\n  default = "VALUE"\n}\n'),
    ("web.config", '<appSettings>\n  <add key="Pascal" value="VALUE" />\n</appSettings>\n'),
    ("settings.xml", "<server>\n  <id>releases</id>\n  <camel>VALUE</camel>\n</server>\n"),
    ("setup.ps1", "$Pascal = 'VALUE'\r\nStart-Service app\r\n"),
    ("explore.ipynb", 'import db\nname = "VALUE"\n'),
)
PASSWORD_PLACES = (
    ("db.py", 'engine = create_engine("postgresql://shop:VALUE@db.corp.net:5432/shop")\n'),
    (".env.production", "BROKER=amqps://worker:VALUE@mq.corp.net/jobs\n"),
    ("app.json", '{"Main": "Server=sql01;Database=crm;User Id=sa;Password=VALUE;"}\n'),
    ("backup.sh", "mysqldump -h db1 -u backup -p'VALUE' shop > shop.sql\n"),
    ("publish.sh", "curl -u 'ci:VALUE' -T app.jar https://repo.corp.net/\n"),
    ("init.sql", "CREATE ROLE reporter WITH LOGIN PASSWORD 'VALUE';\n"),
    (".netrc", "machine ftp.corp.net\n  login uploader\n  password VALUE\n"),
    (".pgpass", "db.corp.net:5432:*:reporter:VALUE\n"),
    ("redis.conf", "port 6379\nrequirepass VALUE\n"),
    ("runbook.md", "## Access\n\nThe password for the replica is `VALUE`.\n"),
    ("fetch.py", 'requests.get(url, auth=("svc-report", "VALUE"))\n'),
)
TOKEN_PLACES = (
    ("notes.md", "Use VALUE for now.\n"),
    ("call.py", 'client = Client("VALUE")\n'),
    ("ci.yml", "steps:\n  - run: ./release --with VALUE\n"),
    ("debug.log", "12:01:07 request failed for VALUE after 3 tries\n"),
)
STAND_INS = """<your-password> ${NAME} {{name}} your_api_key_here changeme xxxxxxxxxxxxxxxx $NAME
REPLACE_ME ******** %NAME% TODO example-value YOUR-KEY-GOES-HERE /run/secrets/name NAME
$(name) [redacted] dummy-token placeholder __NAME__ not-a-real-secret 00000000000000000000
sk-... op://vault/item/field arn:aws:secretsmanager:eu-west-1:123456789012:secret:app""".split()
# HEX40, HEX64, B64, RANDOM and UUID stand for random text of that kind.
LOOK_ALIKES = (
    ("package-lock.json", '{"js-tokens": {"integrity": "sha512-B64"}}'),
    ("go.sum", "golang.org/x/oauth2 v0.21.0 h1:B64\n"),
    ("ci.yml", "- uses: actions/create-github-app-token@HEX40\n  key: deps-HEX40\n"),
    ("pin.py", 'COMMIT = "HEX40"\nTOKENIZER_SHA256 = "HEX64"\n'),
    ("ids.json", '{"client_id": "UUID", "key": "UUID", "idempotency_key": "UUID"}'),
    ("pay.js", "const stripeKey = 'pk_live_RANDOM';\n"),
    ("authorized_keys", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB64 deploy\n"),
    ("style.css", ".key { background: url(data:image/png;base64,B64B64B64); }\n"),
    ("users.sql", "INSERT INTO users (password_hash) VALUES ('$2b$12$RANDOMRANDOM');\n"),
    ("auth.py", 'password = request.form["password"]\ntoken = make_token(user2)\n'),
    ("form.js", "const labels = { password: 'Password', token: 'Enter your token' };\n"),
    ("de.json", '{"password": "Kennwort", "forgotPassword": "Passwort vergessen?"}'),
    ("names.go", 'const (\n\tTokenHeader = "X-Auth-Token"\n\tSecretKey = "app.secret_key"\n)\n'),
    ("policy.yml", "password_min_length: 12\ntoken_ttl: 3600s\nsecretName: tls-prod-2024\n"),
    ("oauth.ini", "token_url = https://id.corp.net/oauth2/token\nkey_file = /etc/ssl/a2.key\n"),
    ("db.yml", "url: postgres://app:${DB_PASS}@db:5432/app\nother: mysql://user:pass@host/db\n"),
    ("cache.rb", 'cache_key = "views/HEX40"\nprimary_key = "order_id_v2"\n'),
    ("page.json", '{"next_page_token": "RANDOM", "etag": "HEX40"}'),
    ("cert.pem", "-----BEGIN CERTIFICATE-----\nB64\nB64\n-----END CERTIFICATE-----\n"),
    ("pem.py", 'if text.startswith("-----BEGIN PRIVATE KEY-----"):\n    load(text)\n'),
    ("wallet.ts", "export const token = '0xHEX40';\nconst publicKey = 'B64';\n"),
    ("test_login.py", 'def test_login():\n    login(user="bob", password="testpass" "123")\n'),
    ("guide.md", "The password is required. Run `mysql -u root -p shop`, then enter it.\n"),
    ("main.tf", 'password = var.db_password\nkms_key_id = "UUID"\n'),
    ("sops.yaml", "password: ENC[AES256_GCM,data:B64,type:str]\n"),
)


class Case(NamedTuple):
    path: str
    content: bytes
    secret: str  # empty for a look-alike


class Maker(random.Random):
    def run(self, length: int, alphabet: str = ALNUM) -> str:
        return "".join(self.choices(alphabet, k=length))

    def b64(self, length: int) -> str:
        return base64.b64encode(self.randbytes(length)).decode()

    def uuid(self) -> str:
        return str(uuid.UUID(bytes=self.randbytes(16), version=4))

    def password(self) -> str:
        a, b, c, d = self.sample(WORDS, 4)
        year, sign = self.randint(1975, 2027), self.choice("!#*$")
        leet = a.title().translate(str.maketrans("aeios", "43105"))
        return self.choice(
            (
                *(f"{a.title()}{year}{sign}", f"{a}{self.randint(1, 999)}", f"{leet}{sign}{b}"),
                *(f"{a}-{b}-{c}-{d}", f"{a.title()}{b.title()}{year % 100}", f"{a}_{b}_{year}"),
                *(self.run(12), self.run(20), self.run(7) + sign + self.run(8), a + b),
            )
        )

    def key(self) -> str:
        lower = string.ascii_lowercase + string.digits
        return self.choice(
            (
                *(self.run(32, HEX), self.run(64, HEX), self.run(32), self.run(43, URL)),
                *(self.b64(32), self.run(24, lower), self.run(20), f"live_{self.run(28)}"),
            )
        )

    def token(self) -> str:
        run, body = self.run, self.run(30)
        check = "".join(ALNUM[crc32(body.encode()) // 62**n % 62] for n in range(5, -1, -1))
        claims = ({"alg": "HS256"}, {"sub": run(8), "scope": "admin"})
        jwt = [base64.urlsafe_b64encode(json.dumps(c).encode()).decode().strip("=") for c in claims]
        return self.choice(
            (
                *(f"ghp_{body}{check}", f"npm_{body}{check}", f"glpat-{run(20, URL)}"),
                *(f"AKIA{run(16, UPPER + '234567')}", f"AIza{run(35, URL)}", f"hf_{run(34)}"),
                *(f"sk_live_{run(24)}", f"SG.{run(22, URL)}.{run(43, URL)}", f"gsk_{run(52)}"),
                f"xoxb-{run(12, string.digits)}-{run(13, string.digits)}-{run(24)}",
                *(f"sk-ant-api03-{run(93, URL)}AA", f"dop_v1_{run(64, HEX)}"),
                f"sk-proj-{run(74, URL)}T3BlbkFJ{run(74, URL)}",
                *(f"shpat_{run(32, HEX)}", ".".join((*jwt, run(43, URL)))),
                f"{run(10, '123456789')}:AA{run(33, URL)}",
            )
        )

    def secret(self) -> tuple[str, str, str]:
        """File name, text, and the secret in it."""
        roll = self.random()
        if roll < 0.03:
            value = "\n".join(self.b64(48) for _ in range(20))
            label = f"{self.choice(('', 'RSA ', 'OPENSSH '))}PRIVATE KEY-----\n"
            pem = f"-----BEGIN {label}{value}\n-----END {label}"
            return *self.choice((("id", pem), ("sa.json", json.dumps({"pem": pem})))), value
        if roll < 0.06:
            value = base64.b64encode(self.password().encode()).decode()
            return "s.yaml", f"kind: Secret\ndata:\n  db-password: {value}\n", value
        value, names, places = self.choice(
            (
                (self.password(), PASSWORD_NAMES, PASSWORD_PLACES + ASSIGNMENTS),
                (self.key(), KEY_NAMES, ASSIGNMENTS),
                (self.token(), KEY_NAMES, TOKEN_PLACES * 4 + ASSIGNMENTS),
            )
        )
        name, text = self.choice(places)
        return name, self.spell(text.replace("VALUE", "\0"), names).replace("\0", value), value

    def look_alike(self) -> tuple[str, str, str]:
        if self.random() < 0.5:
            name, text = self.choice(ASSIGNMENTS + PASSWORD_PLACES)
            text = text.replace("VALUE", self.choice(STAND_INS))
            return name, self.spell(text, PASSWORD_NAMES + KEY_NAMES), ""
        name, text = self.choice(LOOK_ALIKES)
        fills = {"HEX40": self.run(40, HEX), "HEX64": self.run(64, HEX), "UUID": self.uuid()}
        for mark, fill in (fills | {"RANDOM": self.run(26), "B64": self.b64(48)}).items():
            text = text.replace(mark, fill)
        return name, text, ""

    def spell(self, text: str, names: tuple[str, ...]) -> str:
        words = self.choice(names).split()
        pascal = "".join(word.title() for word in words)
        spellings = {"name": "_".join(words), "NAME": "_".join(words).upper(), "Pascal": pascal}
        for mark, spelt in (spellings | {"camel": words[0] + pascal[len(words[0]) :]}).items():
            text = text.replace(mark, spelt)
        return text.replace("KEEP", "name")


def corpus(seed: int, each: int = 300) -> list[Case]:
    maker, cases = Maker(seed), []
    for number in range(2 * each):
        name, text, secret = maker.secret() if number % 2 else maker.look_alike()
        if name.endswith(".ipynb"):
            text = json.dumps({"cells": [{"source": text.splitlines(keepends=True)}]}, indent=1)
        content = text.encode("utf-16" if name.endswith(".ps1") else "utf-8")
        cases.append(Case(f"p{number}/{name}", content, secret))
    return cases
