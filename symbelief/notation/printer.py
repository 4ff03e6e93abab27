"""Cells as boxes: text, labels, names, formulas, and the arithmetic of SymPy expressions."""

import numbers
import re
import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

import sympy as sp
from sympy.core.relational import Relational

from symbelief.errors import InvalidInput
from symbelief.exact.numbers import exact
from symbelief.notation import arrange, boxes, decimals, forms
from symbelief.notation.arrange import Factor
from symbelief.notation.boxes import APPROX, ATOM, COMMA, GAP, MINUS, OPERATOR, PRODUCT, SUM, Box, join, row, sign
from symbelief.notation.definitions import Definitions
from symbelief.notation.display import Cell, Formula, Label, Labels, Name
from symbelief.notation.escape import GREEK, math_text, printable

_SIGNS = {
    "=": sign("="),
    "==": sign("="),
    "!=": sign(r"\neq", "!="),
    "<": sign("<"),
    ">": sign(">"),
    "<=": sign(r"\leq", "<="),
    ">=": sign(r"\geq", ">="),
    "~": sign(r"\sim", "~"),
    "in": sign(r"\in", "in"),
    "propto": sign(r"\propto", "∝"),
    "cap": sign(r"\cap", "∩"),
    "cup": sign(r"\cup", "∪"),
    "times": sign(r"\times", "×"),
}
_MARKS = {"hat": r"\hat", "bar": r"\bar", "lower": r"\underline", "upper": r"\overline"}
_LETTERS = {name: name for name in GREEK.values()} | GREEK | {"lamda": "lambda"}
_SUBSCRIPT_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SYMBOL = re.compile(r"\\?([^\W\d_]+?)(?:_?(bar|hat))?(?:([0-9]+)|_\{(.+)\}|_(.+))?('*)")
_WORDS_ENDING_IN_HAT = ("chat", "that", "what")


@dataclass(frozen=True)
class Printer:
    """The options of one printing. ``width`` is in ems; ``small`` is set inside exponents and limits."""

    digits: int | None = None
    full: bool = False
    width: float = float("inf")
    target: Literal["formula", "document", "web"] = "formula"
    definitions: Definitions = field(default_factory=Definitions)
    small: bool = False
    _seen: dict[sp.Basic, Box] = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        whole = isinstance(self.digits, numbers.Integral) and not isinstance(self.digits, bool)
        if self.digits is not None and not (whole and 1 <= self.digits <= 10_000):
            raise InvalidInput(f"digits must be a whole number from 1 to 10,000, not {self.digits!r}")
        if not (isinstance(self.width, numbers.Real) and self.width >= 10):
            raise InvalidInput(f"width is the length of a line in ems, at least 10, not {self.width!r}")

    def __call__(self, cell: Cell) -> Box:
        match cell:
            case sp.Basic():
                if cell not in self._seen:
                    self._seen[cell] = self._expression(self.definitions.apply(cell))
                return self._seen[cell]
            case str():
                return self.words(cell)
            case Label():
                return self._label(cell.value)
            case Labels():
                return self._labels(cell)
            case Name():
                return self._name(cell)
            case Formula():
                return self._formula(cell)
            case tuple():
                return row(map(self.marked, cell), SUM)
        return self(exact(cell))

    def marked(self, cell: Cell) -> Box:
        """A cell that stands alone, behind an approximation sign if it was rounded unasked."""
        box = self(cell)
        if box.rounded and self.digits is None and not isinstance(cell, (Formula, Relational, tuple, Name)):
            return row([Box(r"{\approx}\,", "≈ ", 1), box], box.level)
        return box

    def script(self, cell: Cell) -> Box:
        """An exponent, an index or a limit: fractions take a slash, and short ones stay exact."""
        short = isinstance(cell, sp.Rational) and cell.q < 100
        return replace(self, small=True, digits=None if short else self.digits)(cell)

    def words(self, text: str) -> Box:
        text = printable(text)
        box = Box(math_text(text, self.target == "web"), text, boxes.text_width(text))
        if box.width <= self.width / 4 or len(text) < 8:
            return box
        length = max(4, int(len(text) * self.width / 4 / box.width))
        wrapped = textwrap.wrap(text, length, drop_whitespace=False, break_long_words=" " not in text[: 2 * length])
        pieces = [Box(math_text(piece, self.target == "web"), piece, boxes.text_width(piece)) for piece in wrapped]
        return box._replace(pieces=join(GAP, pieces).pieces)

    def _label(self, label: Hashable) -> Box:
        if isinstance(label, tuple):
            return boxes.fence(join(COMMA, map(self._label, label)))
        if isinstance(label, frozenset):
            return self._labels(Labels(sorted(label, key=str)))
        if isinstance(label, sp.Basic) or type(label) is int:
            return Printer(full=True, target=self.target, small=True)(label)
        text = str(label)
        return self.words(f"“{text}”" if not text or text != text.strip() or "," in text else text)

    def _labels(self, labels: Labels) -> Box:
        if labels.whole:
            return Box(r"\Omega", "Ω", 0.8)
        if not labels.values:
            return self(sp.S.EmptySet)
        return boxes.fence(join(COMMA, map(self._label, labels.values)), "{", "}")

    def _name(self, name: Name) -> Box:
        if isinstance(name.head, str):
            head = _letter(name.head) or self._upright(name.head)
        else:
            head = replace(self, definitions=Definitions())(name.head)
        if name.mark:
            head = _with_mark(head, name.mark)
        if name.sub is not None:
            head = boxes.subscript(head, self._index(name.sub) if isinstance(name.sub, str) else self.script(name.sub))
        args = [join(COMMA, map(self.marked, name.args))] if name.args else []
        if name.given is not None:
            args = [join(sign(r"\mid", "|", 0.9), [*args, self.marked(name.given)])]
        return boxes.call(head, args, *("[]" if name.square else "()"))._replace(rounded=False) if args else head

    def _upright(self, word: str) -> Box:
        if word.isascii() and word.isalpha():
            return Box(rf"\mathrm{{{word}}}", word, boxes.text_width(word))
        return self.words(word)

    def _index(self, index: str) -> Box:
        if index.isascii() and index.isdigit():
            return Box(index, index, 0.5 * len(index))
        return _letter(index) or self.words(index)

    def _symbol(self, name: str) -> Box:
        """theta, alpha_1, y0, xbar and p' read as mathematics; any other name is text."""
        match = _SYMBOL.fullmatch(name.translate(_SUBSCRIPT_DIGITS))
        box = _letter(match[1]) if match and name not in _WORDS_ENDING_IN_HAT else None
        if not (match and box):
            return self.words(name)
        if match[2]:
            box = _with_mark(box, match[2])
        if index := match[3] or match[4] or match[5]:
            box = boxes.subscript(box, self._index(index))
        return box._replace(tex=f"{{{box.tex}{match[6]}}}" if match[6] else box.tex, plain=printable(name))

    def _formula(self, formula: Formula) -> Box:
        sides: list[Box] = []
        for side in formula.sides:
            box = self(side)
            if formula.sign == "=" and sides and box.tex == sides[0].tex:  # a definition: spell it out
                box = replace(self, definitions=self.definitions.without(side))(side)
            if formula.sign != "=" or not sides or box.tex != sides[-1].tex:
                sides.append(box)
        pieces = sides[:1]
        for before, after in pairwise(sides):
            rounded = before.rounded or after.rounded
            if rounded and formula.sign != "=" and self.digits is None:
                return join(_SIGNS[formula.sign], map(self.marked, formula.sides), SUM)
            pieces += [APPROX if rounded and formula.sign == "=" else _SIGNS[formula.sign], after]
        return row(pieces, SUM)

    def chain(self, items: Sequence[Any]) -> Box:
        """Sides and the signs between them, in turn."""
        return row([_SIGNS[item] if index % 2 else self.marked(item) for index, item in enumerate(items)], SUM)

    def conditions(self, conditions: Sequence[Cell]) -> list[Box]:
        """Conditions as they are usually stated: 0 <= p <= 1, K < 1."""
        relations = [c for c in conditions if isinstance(c, Relational)]
        named = (c.func(*map(self.definitions.apply, c.args), evaluate=False) for c in relations)
        chains = arrange.chains([arrange.balanced(relation) for relation in named])
        return [*map(self.chain, chains), *(self(c) for c in conditions if not isinstance(c, Relational))]

    def _expression(self, expr: sp.Basic) -> Box:
        if expr.is_Symbol:
            name = self.definitions.names.get(expr)
            return self._symbol(expr.name) if name is None else replace(self, definitions=Definitions())(name)
        if expr.is_Float:
            return self(exact(expr))
        if self._is_rounded(expr) and (
            rounded := decimals.round_constant(expr, self.digits or decimals.DEFAULT_DIGITS)
        ):
            return decimals.decimal(rounded)
        if expr.is_Integer:
            return self._integer(expr.p)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or expr.is_Pow or expr.is_Rational:
            return self._product(expr)
        if isinstance(expr, Relational):
            return (
                self(Formula(*expr.args))
                if expr.is_Equality and self(expr.lhs) != self(expr.rhs)
                else self.chain([expr.lhs, expr.rel_op, expr.rhs])
            )
        return self(expr._notation_()) if hasattr(expr, "_notation_") else forms.special_form(expr, self)

    def _is_rounded(self, expr: sp.Basic) -> bool:
        if expr.is_Rational:
            return (decimals.is_huge(expr) and not self.full) or (self.digits is not None and expr.q != 1)
        if not isinstance(expr, sp.Expr) or (self.full and self.digits is None) or expr.free_symbols:
            return False
        return (
            not expr.has(sp.oo, -sp.oo)
            if self.digits is not None and expr.is_Atom
            else (self.digits is not None or forms.is_unreadable(expr))
        )

    def _integer(self, value: int) -> Box:
        digits = decimals.all_digits(abs(value))
        box = Box(digits, digits, 0.5 * len(digits))
        if self.target == "document" and box.width > self.width / 2:
            groups = (digits[start : start + 10] for start in range(0, len(digits), 10))
            box = join(GAP, (Box(group, group, 0.5 * len(group)) for group in groups))
        return row([MINUS, box], SUM) if value < 0 else box

    def _sum(self, total: sp.Add) -> Box:
        first, *rest = arrange.ordered_terms(total)
        pieces = [boxes.fence(self(first)) if first.is_Add and self(first).level == SUM else self(first)]
        for term in rest:
            negative = arrange.is_negative(term)
            pieces += [
                sign("-" if negative else "+"),
                boxes.at_least(OPERATOR, self(arrange.negated(term) if negative else term)),
            ]
        return row(pieces, SUM)

    def _product(self, product: sp.Expr) -> Box:
        factors = arrange.factors_of(product)
        negative = arrange.is_negative(product)
        if negative:
            factors = (
                arrange.factors_of(arrange.negated(product))
                if product.is_Rational
                else ([(-factors[0][0], sp.S.One)] * (factors[0][0] != -1) + factors[1:])
            )
        factors = self.definitions.apply_to_factors(factors)
        if negative and (turned := arrange.absorb_minus(factors)):
            negative, factors = False, turned
        box = self._quotient(factors)
        return row([MINUS, boxes.at_least(OPERATOR, box)], SUM) if negative else box

    def _quotient(self, factors: list[Factor]) -> Box:
        (coefficient, exponent), *rest = factors
        written_out = any(base.is_Rational and power == 1 for base, power in rest)
        if coefficient.is_Rational and exponent == 1 and not written_out and not self._is_rounded(coefficient):
            above = [(sp.Integer(coefficient.p), exponent)] * (coefficient.p != 1)
            factors = above + [(sp.Integer(coefficient.q), -exponent)] * (coefficient.q != 1) + rest
        top, bottom = arrange.split_fraction(arrange.ordered_factors(factors))
        if not bottom:
            return self._factors(top)
        # Tall factors stand behind the fraction, not on top of it.
        behind = [factor for factor in top if factor[0].is_Function or not factor[0].is_Atom]
        behind = [factor for factor in behind if forms.stands_apart(factor[0], self)]
        above_bar = self._factors([factor for factor in top if factor not in behind])
        quotient = (boxes.slash if self.small else boxes.fraction)(above_bar, self._factors(bottom))
        return _juxtapose([quotient, *(self._power(*factor) for factor in behind)])

    def _factors(self, factors: Sequence[Factor]) -> Box:
        return _juxtapose([self._power(*factor) for factor in factors]) if factors else self(sp.S.One)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Box:
        if exponent is sp.S.One:
            return self(base)
        if exponent is sp.S.Half and self(base).width < 0.8 * self.width:
            inner = self(base)
            return Box(
                rf"\sqrt{{{inner.tex}}}", f"sqrt({inner.plain})", inner.width + 1.1, inner.height, ATOM, inner.rounded
            )
        return boxes.superscript(self(base), self.script(exponent))


def _letter(name: str) -> Box | None:
    """A Latin or Greek letter, in italics."""
    if name in _LETTERS:
        return Box("\\" + _LETTERS[name], name, 0.7)
    return (
        Box(name, name, boxes.text_width(name) + 0.1) if len(name) == 1 and name.isascii() and name.isalpha() else None
    )


def _with_mark(box: Box, mark: str) -> Box:
    letter, underscore, index = box.tex.partition("_") if not box.tex.startswith((r"\text", "{")) else (box.tex, "", "")
    if box.pieces or index.count("{") != index.count("}"):
        letter, underscore, index = box.tex, "", ""
    plain = f"{box.plain}_{mark}" if mark in ("hat", "bar") else f"{mark} {box.plain}"
    return Box(f"{_MARKS[mark]}{{{letter}}}{underscore}{index}", plain, box.width, box.height)


def _juxtapose(factors: list[Box]) -> Box:
    """A product, with a dot only where two factors would run together."""
    if len(factors) == 1:
        return factors[0]
    last = len(factors) - 1
    factors = [boxes.at_least(OPERATOR if index == last else PRODUCT, box) for index, box in enumerate(factors)]
    pieces = factors[:1]
    for before, after in pairwise(factors):
        if re.match(r"\d|\\frac", after.tex) or ("/" in before.tex and before.level == PRODUCT):
            times = Box(r" \cdot ", "*", 0.8)
        elif after.tex.startswith((r"\text", r"\mathrm")) or before.tex.startswith(r"\text"):
            times = Box(r" \, ", "*", 0.2)
        else:
            times = Box(" ", "*", 0.1)
        pieces += [times._replace(lead=r"\times "), after]
    return row(pieces, min(PRODUCT, factors[-1].level))
