"""Users' text as LaTeX that shows exactly that text."""

import re
import unicodedata
from itertools import groupby

_GREEK = (
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda "
    "ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ℓell µmu"
)
_SIGNS = (
    "≤leq ≥geq ≠neq ≈approx ±pm ×times ÷div ·cdot ∞infty ∈in ∉notin ∅emptyset ∩cap ∪cup ⊂subset ⊆subseteq →to "
    "←leftarrow ↔leftrightarrow ⇒Rightarrow ¬neg ∧wedge ∨vee ∀forall ∃exists ∑Sigma ∏Pi ∫smallint ∂partial √surd "
    "∝propto ∼sim ≡equiv ⊕oplus ⊗otimes …ldots"
)
GREEK = {entry[0]: entry[1:] for entry in _GREEK.split()}
# Characters that TeX's standard fonts have only in mathematics.
_MATH = (
    {entry[0]: "\\" + entry[1:] for entry in _GREEK.split() + _SIGNS.split()}
    | {char: rf"\mathrm{{{twin}}}" for char, twin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)}
    | {"<": "<", ">": ">", "|": "|", "−": "-", "°": r"{}^\circ", "′": "{}'"}
)
_TEXT = (
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\`{}"}
    | {'"': r"\texttt{\char34}", "–": "--{}", "—": "---{}", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}"}
    | {"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}"}
    | {"ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "§": r"\S{}", "£": r"\pounds{}", "€": r"\texteuro{}"}
    | {"¡": "{!`}", "¿": "{?`}", "©": r"\copyright{}", "•": r"\textbullet{}", "‰": r"\textperthousand{}", "⁄": "/"}
    | {"®": r"\textregistered{}", "¥": r"\textyen{}", "¢": r"\textcent{}", "†": r"\dag{}", "¶": r"\P{}", "‐": "{-}"}
)
# Letters that exist only in the T1 encoding, which the reader's document may not have chosen.
_T1 = {"ð": r"\dh", "Ð": r"\DH", "þ": r"\th", "Þ": r"\TH", "đ": r"\dj", "Đ": r"\DJ"}
_T1 |= {"«": r"\guillemotleft", "»": r"\guillemotright", "„": r"\quotedblbase"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328",
        "`'^~=u.\"rHvdcck",
        strict=True,
    )
)
_MATH_ACCENTS = {"'": "acute", "`": "grave", "^": "hat", "~": "tilde", "=": "bar", ".": "dot", '"': "ddot"}
CHARACTER = r".[\u0300-\u036f]*"  # a pattern: one character with its accents
# MathJax reads no commands inside \text, so these are set as mathematics between pieces of text.
_WEB = {char: "\\" + char for char in "&%#_{}$"}
_WEB |= {"\\": r"\backslash ", "^": r"\hat{\ }", "~": r"{\sim}", "<": r"{\lt}", ">": r"{\gt}", "|": r"\vert "}


def printable(text: str) -> str:
    """One line of visible characters: white space becomes a space, and a control character shows its code."""
    if text.isprintable():
        return text
    return "".join(" " if char.isspace() else char if char.isprintable() else ascii(char)[1:-1] for char in text)


def syllables(word: str) -> list[str]:
    """A word in the pieces between which a line may break: one piece, unless it is very long."""
    return re.findall(rf"(?:{CHARACTER}){{1,4}}", word) if len(word) > 15 else [word]


def escape(text: str) -> str:
    r"""Text for TeX's text mode. A character that pdflatex cannot set is left as it is; all else becomes ASCII.

    >>> print(escape("R&D at 50%, θ₁"))
    R\&D at 50\%, \(\theta\)\({}_{1}\)
    """
    composed = unicodedata.normalize("NFC", printable(text))
    unligatured = re.split(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)", composed)
    return "{}".join("".join(map(_character, re.findall(CHARACTER, piece))) for piece in unligatured)


def math_text(text: str, web: bool) -> str:
    """Text for use inside a formula, under TeX or in a browser."""
    if not web:
        return rf"\text{{{escape(text)}}}"
    runs = groupby(printable(text), _WEB.__contains__)
    return "".join("".join(map(_WEB.__getitem__, run)) if sign else rf"\text{{{''.join(run)}}}" for sign, run in runs)


def _character(char: str) -> str:
    """One character, with any accents that follow it."""
    if char in _TEXT:
        return _TEXT[char]
    if char in _MATH:
        return rf"\({_MATH[char]}\)"
    if char in _T1:
        return _in_t1(_T1[char])
    if char.isascii():
        return char
    composed = _from_parts(char)
    return composed if composed.isascii() else char


def _from_parts(char: str) -> str:
    """Build an index, a fraction, a ligature or an accented letter from what Unicode says it consists of."""
    parts = unicodedata.normalize("NFKD", char)
    kind = unicodedata.decomposition(char[0]).partition(" ")[0]
    if kind in ("<sub>", "<super>"):
        inner = _MATH.get(parts) or (parts if parts.isdigit() else rf"\text{{{escape(parts)}}}")
        return rf"\({{}}{'_' if kind == '<sub>' else '^'}{{{inner}}}\)"
    if kind == "<fraction>":
        top, _, bottom = parts.partition("⁄")
        return rf"\(\frac{{{top}}}{{{bottom}}}\)"
    if parts == char[0]:
        return char
    if not all(mark in _ACCENTS for mark in parts[1:]):
        return "".join(map(_character, parts))
    tex = _character(parts[0])
    for mark in parts[1:]:
        tex = _accented(tex, _ACCENTS[mark])
    return tex


def _accented(letter: str, accent: str) -> str:
    if letter.startswith(r"\(") and accent in _MATH_ACCENTS:
        return rf"\(\{_MATH_ACCENTS[accent]}{{{letter[2:-2]}}}\)"
    tex = rf"\{accent}{{{letter}}}"
    return _in_t1(tex) if accent == "k" else tex


def _in_t1(tex: str) -> str:
    return rf"{{\fontencoding{{T1}}\selectfont{tex}}}"
