"""Telling a standing rule, a correction and a plain fact from a request, by their wording.

"Always", "never" and "remember" seldom begin a rule in real prompts, so each pattern asks for more.
"""

import re
from collections.abc import Iterator

MAX_SENTENCE = 400
TYPED = 1500  # characters; a longer prompt is mostly pasted, so only its ends are read
_FILLER = (
    r"(?:(?:ok(?:ay)?|also|and|but|so|oh|btw|by the way|please|pls|just|yes|yeah|no|nope|thanks"
    r"|great|good|now|again|actually|important|note|fyi|one more thing|hey|ugh)"
    r"\b[\s,:;!.\u2014-]*)*"
)
_NOT_AN_ORDER = (
    r"(?:mind|again|ever\b(?! \w)|the|a|an|on|in|at|be(?:en)?|ha[ds]|got|did|was|were|saw|seen|ran"
    r"|made|went|thought|knew|heard|done|said|came|took|wrote|built|gets?|have(?! to)"
    r"|sees?|true|false|null|empty|same|\w+(?<!e)ed(?<!embed)|\w{3,}ing|\w+[^su\W]s"
    # These order the product about, not the agent.
    r"|show|display|render|hide|return|redirect|appear|open|close|scroll|fail)\b"
)
_EVER = rf"(?:always|never|(?:do not|don'?t) ever) (?!{_NOT_AN_ORDER})\w"
_LASTING = (
    r"(?:from now on|from here on|going forward|moving forward|henceforth"
    r"|(?:in|for) (?:all )?future (?:sessions|work)|for (?:the future|next time))\b"
)
_ASKS_TO_KEEP = (
    r"(?:(?:(?:can|could|will) you (?:please )?|(?:i want|i need|i'd like) you to |always )?"
    r"(?:remember|memori[sz]e)|(?:keep|bear) in mind|make a note|note to self|don'?t forget that"
    r"|(?:add|save|commit|put) (?:this |that |it )?(?:to|in) (?:your )?memory)"
)
_RULES = (
    rf"{_ASKS_TO_KEEP}(?![ -]me\b| (?:when|what|how|why|where|who|if|whether)\b)[ ,:]",
    rf"(?:(?:in|for) th(?:is|e) (?:repo|repository|project|codebase),? )?"
    rf"(?:(?:we|you)(?: should| must| need to)? |make sure (?:to|you|that you) |i want you to )?"
    rf"{_EVER}",
    r"(?:in (?:the )?future|next time),? (?:please|always|never|do not|don'?t|use|run|ask|make sure"
    r"|you|remember|check|when you)\b",
    r"(?:whenever|every time|any ?time|each time) you (?!\w+ed\b)[^,]+, (?!it\b|the\b|i\b|you\b)",
    r"(?:for future reference|as a (?:general )?rule"
    r"|(?:new |house |standing |project |general )?rule ?:)",
    rf"(?:(?:before|after|when|if|for|in) [^,]{{3,80}}, (?:please )?){_EVER}",
    r"(?:ab jetzt|ab sofort|merke? dir|recuerda que|a partir de (?:ahora|agora)|désormais)\b",
    r"请?记住|从现在(?:开始|起)|以后(?:都|不要|请)|今後は",
)
# Every rule holds one of these. Most prompts hold none, and a hook then compiles nothing.
_CUES = """ever always now+on here+on forward henceforth future time rememb memor mind note forget
rule jetzt sofort merk recuerda partir désormais 记住 从现在 以后 今後"""
_RULE = rf"(?i){_FILLER}(?:{'|'.join(_RULES)})"
_KEEP_THAT = rf"(?i){_FILLER}{_ASKS_TO_KEEP}(?: (?:this|that|it))?(?: {_LASTING})?(?:,? please)?\W*"
_FOR_NOW = (
    r"(?i)\b(?:for now|right now|this time|today|tonight|for this (?:task|session|pr|one|change)"
    r"|(?:when|once) (?:you(?:'re| are) )?(?:done|finished)|afterwards)\b"
)
_MUSING = r"(?i)\b(?:might|may|maybe|could|would|will|i'll|we'll|wonder\w*|not sure|should we)\b"
_CORRECTION = (
    rf"(?i)(?:no|nope|wrong)\b[,.!\s\u2014-]+{_FILLER}(?:we |you should )?(?:use|run|don'?t use)\b"
    rf"|{_FILLER}(?:i (?:already |just )?(?:told|asked) you (?:to|not)\b"
    r"|how many times\b|stop (?!\w*thing)\w{2,}ing\b"
    r"|(?:we |you should )?(?:do not|don'?t) use\b.*\b(?:use|here|in this (?:repo|project))\b"
    r"|(?:we use|use|i prefer|we prefer) [^,]{2,40}(?:,| and) not\b"
    r"|(?:i|we) prefer\b.*\b(?:over|to|rather than)\b)"
)
_FACT = (
    rf"(?i){_FILLER}((?:we (?:use|run|keep|deploy|store|host)"
    r"|(?:the|our|this|my) (?:[\w./`-]+ ){1,4}"
    r"(?:is|are|uses?|lives?|runs?|needs?|requires?|listens?)) .{6,})"
)
_PASSING = (
    r"(?i)\b(?:still|now|not|fail\w*|broken|errors?|wrong|seems?|too|ready|done|fine|good|green)\b"
)


def rules_in(prompt: str) -> list[str]:
    """What the person asks the agent to keep, in their words."""
    lower = (prompt[:TYPED] + prompt[-TYPED:]).lower()
    if not any(cue.replace("+", " ") in lower for cue in _CUES.split()):
        return []
    found, sentences = [], list(_sentences(prompt))
    for number, sentence in enumerate(sentences):
        if re.fullmatch(_KEEP_THAT, sentence):
            # "Remember this:" points ahead, and "Remember that." back.
            ahead = sentence.endswith(":") or not number
            found += sentences[number + 1 : number + 2] if ahead else [sentences[number - 1]]
        elif _is_rule(sentence):
            found.append(sentence)
    return [text for text in dict.fromkeys(found) if len(text.split()) > 2 or not text.isascii()]


def corrections_in(prompt: str) -> list[str]:
    """What may be meant for good, or only for the task at hand."""
    return [s for s in _statements(prompt) if re.match(_CORRECTION, s) and len(s.split()) > 3]


def facts_in(prompt: str) -> list[str]:
    """What is said of how things are, and not of how the work is going."""
    matches = (re.match(_FACT, s) for s in _statements(prompt) if not re.search(_PASSING, s))
    return [match[1] for match in matches if match]


def _is_rule(sentence: str) -> bool:
    asks = sentence.endswith("?") and not re.match(rf"(?i){_FILLER}(?:can|could|will) ", sentence)
    if asks or re.search(_FOR_NOW, sentence):
        return False
    lasting = re.search(f"(?i){_LASTING}", sentence) and not re.search(_MUSING, sentence)
    return bool(lasting or re.match(_RULE, sentence))


def _statements(prompt: str) -> Iterator[str]:
    for sentence in _sentences(prompt):
        if not (sentence.endswith("?") or re.search(_FOR_NOW, sentence) or _is_rule(sentence)):
            yield sentence


def _sentences(prompt: str) -> Iterator[str]:
    """Without code, quotations and what was pasted."""
    text = prompt.replace("\r\n", "\n").replace("\u2019", "'").strip()
    if len(text) > TYPED:
        first, last = text[:TYPED].partition("\n")[0], text[-TYPED:].rpartition("\n\n")[2]
        is_document = re.search(r"(?m)^#{1,4} \w", text)
        text = first if is_document or len(last) > MAX_SENTENCE else f"{first}\n{last}"
    text = re.sub(r"(?s)```.*?(?:```|\Z)|<(\w[\w-]*)>.*?</\1>", "\n", text)
    for line in text.split("\n"):
        if not line.startswith((">", "  ", "\t", '"', "//", "|")):
            bare = re.sub(r"^(?:[-*#\u2022]|\d+[.)]) +", "", line).replace("**", "")
            parts = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +|(?<=[\u3002\uff01\uff1f])", bare)
            yield from (part.strip() for part in parts if 0 < len(part.strip()) <= MAX_SENTENCE)
