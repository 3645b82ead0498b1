"""Masks what looks like a password or a token, in text that is sent away or kept."""

import re
from functools import cache

MASK = "***"
# A value ends at shell syntax, so that masking never hides a command from whoever approves it.
_WORD = r"""[^\s"'`$;&|<>()\\]"""
_WRAPPED = r"(?: (?=[\w+/=-]{0,40}\d)(?=[\w+/=-]{0,40}[A-Za-z])[\w+/=-]{12,})*"  # onto later rows
_VALUE = rf"""(?:(?<=["'])[^"'`$]+|{_WORD}+{_WRAPPED})"""
_SECRET = "(?:secret|token|pass(?:word|wd|phrase)|pwd(?<=_pwd)|_pass|credentials?|(?:api|access|private|secret|auth)[_-]?key|_key)"  # noqa: E501
_SHAPES = (
    r"(?:sk|pk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{12,}",
    r"(?:gh[pousr]|github_pat|hf|npm|dop_v1|shpat)_\w{16,}",
    r"(?:glpat|xox[a-z]|xapp|pypi)-[\w-]{12,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{12,}",
    r"(?:AIza|ya29\.)[\w.-]{20,}",
    r"eyJ[\w-]{8,}\.[\w.-]{8,}",
)
_SOURCES = (
    # A line that was cut short has lost its `@`.
    r"(://[^\s:/@]{0,200}:)(?:(?!\d+[ /])[^\s/`$]{0,200} ?[^\s/@`$]{1,200}(?=@)|[^\s/@]+(?=…))",
    rf"""(?i:(\b(?:proxy-)?authorization["']?: ?["']?(?:(?:bearer|basic|token|digest) )?|\bbearer (?={_WORD}{{12}}))){_WORD}+{_WRAPPED}""",  # noqa: E501
    rf"""(?i:({_SECRET}(?:_\w{{1,30}})?(?:["']? ?= ?|["']: ?(?=["']))["']?)){_VALUE}""",
    rf"""(?i:((?<!\S)--[\w-]{{0,30}}{_SECRET} ["']?|\bx-[\w-]{{0,30}}(?:key|token): ?|\bcookie: ?))(?!-){_VALUE}""",  # noqa: E501
    rf"""((?<!\S)(?:-u|--user)[ =]["']?[\w.@-]{{1,100}}:(?!\d+\b)){_WORD}+""",
    r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]+",
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)[\w+/= ]+",
    rf"()\b(?:{'|'.join(_SHAPES)}){_WRAPPED}",
)


def masked(text: str) -> str:
    for pattern in _patterns():
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return text


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(source) for source in _SOURCES]
