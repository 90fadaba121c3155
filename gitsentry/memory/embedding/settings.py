"""Which model embeds. A cloned repository chooses none of this."""

from gitsentry.config.setting import Setting, boolean, choice, string

NAME = Setting(
    "model.name",
    string,
    "all-MiniLM-L6-v2",
    "The embedding model: a name from `model list`, the absolute path of a folder with an ONNX "
    "model and tokenizer.json, the model's name at `model.url`, or `none` for keywords only.",
    shared=False,
)
URL = Setting(
    "model.url",
    string,
    "",
    "An Ollama or OpenAI-compatible embedding endpoint to use instead of a local model. It sees "
    "the text of records and queries. Its API key is read from GITSENTRY_MODEL_KEY.",
    shared=False,
)
FOLDER = Setting(
    "model.dir",
    string,
    "",
    "Where downloaded models are kept; by default `models` in the user-wide data folder.",
    shared=False,
)
DOWNLOAD = Setting(
    "model.download",
    boolean,
    True,
    "Download the model in the background after `init` or an agent's start, or at a search.",
    shared=False,
)
POOLING = Setting(
    "model.pooling",
    choice("mean", "cls"),
    "mean",
    "How a model from a folder turns its token vectors into one; its model card says which.",
    shared=False,
)
QUERY_PREFIX = Setting(
    "model.query_prefix",
    string,
    "",
    "Put before each query, for models that expect it, such as `query:` for E5.",
    shared=False,
)
RECORD_PREFIX = Setting(
    "model.record_prefix",
    string,
    "",
    "Put before each record, for models that expect it, such as `passage:` for E5.",
    shared=False,
)
