"""Turn text into a SymPy expression or relation, without ever running it."""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NoReturn

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.budget import budget
from symbelief.exact.floats import decimal_ratio

MAX_LENGTH = 100_000
MAX_DEPTH = 60
MAX_BITS = 2_000_000
MAX_ROOT_BITS = 2_000
MAX_FACTORIAL = 20_000
MAX_TERMS = 200

TOKEN = re.compile(r"\s*((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,9})?|[^\W\d]\w*|\*\*|[<>=!]=|\S)")
TYPOGRAPHY = str.maketrans({"−": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "oo"})
TYPOGRAPHY |= str.maketrans(dict(zip("–⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", strict=True)))
SUPERSCRIPT = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
TIGHT_UNEQUAL = re.compile(r"[\w)]!=(?! *(?:-|0(?![.\d])))")  # no factorial is 0 or less
RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "==": sp.Eq, "!=": sp.Ne}
CONSTANTS = {"pi": sp.pi, "π": sp.pi, "oo": sp.oo, "inf": sp.oo, "Inf": sp.oo, "Infinity": sp.oo}
CONSTANTS |= dict.fromkeys(["nan", "NaN", "None"], sp.nan)
# These multiply out whole arguments at once, so their arguments are limited.
FACTORIALS = ["gamma", "loggamma", "beta", "factorial", "binomial", "rf", "ff"]
GROWING = [*FACTORIALS, "digamma", "harmonic", "lowergamma", "uppergamma"]
TAME = ["sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf", "erfc", "Abs"]
TAME += ["Min", "Max", "sign", "floor", "ceiling", "LambertW", "Eq", "Ne"]
LEFT_OPEN = (sp.Abs, sp.sign, sp.Min, sp.Max)  # in a claim, the case that applies is for the prover to find
ALIASES = {"ln": "log", "abs": "Abs", "min": "Min", "max": "Max", "Gamma": "gamma", "Beta": "beta"}
HINTS = {",": "; write decimals with a point", "|": "; write abs(x) for |x|", "\\": "; LaTeX is not read"}

Guard = Callable[[sp.Basic, list[sp.Expr]], sp.Basic]


def parse(
    text: str, symbols: Iterable[sp.Symbol] = (), parts: list[sp.Expr] | None = None, guard: Guard | None = None
) -> sp.Basic:
    """Parse arithmetic, functions and relations. A name is the symbol so called in ``symbols``, or a new one.

    A claim is read with a list for ``parts``. Its relations are then left undecided, and the list receives each
    power, divisor and function as it was written, since SymPy forgets where x/x or sqrt(x)^2 is defined.
    A ``guard`` receives them instead, with the relation that they stand in, and returns what takes its place.
    """
    if len(text) > MAX_LENGTH:
        raise TooLarge(f"the text has over {MAX_LENGTH:,} characters; build the expression with SymPy instead")
    parser = _Parser(text, symbols, [] if guard else parts, guard)
    if TIGHT_UNEQUAL.search(text):
        parser.fail("!= could be a factorial and an equals sign; write a != b or a! = b, with the spaces")
    try:
        result = parser.either()
    except InvalidInput:
        raise
    except (TypeError, ValueError, ZeroDivisionError) as error:  # how SymPy rejects unfit arguments
        parser.fail(str(error).strip())
    parser.expect("")
    if result.has(sp.AccumBounds):
        parser.fail("a function has no value at infinity")
    return result


def _has_uneven_powers(number: int) -> bool:
    return len(set(sp.factorint(number, limit=2**15).values())) > 1


class _Parser:
    """Recursive descent, with one method for each level of precedence."""

    def __init__(
        self, text: str, symbols: Iterable[sp.Symbol], parts: list[sp.Expr] | None, guard: Guard | None
    ) -> None:
        self.text, self.parts, self.guard = text, parts, guard
        self.names = CONSTANTS | {symbol.name: symbol for symbol in symbols}
        self.tokens = ["", *reversed(TOKEN.findall(SUPERSCRIPT.sub(r"^(\g<0>)", text.strip()).translate(TYPOGRAPHY)))]
        self.depth = 0
        self.bits = 0.0

    def fail(self, reason: str) -> NoReturn:
        raise InvalidInput(f"cannot read {self.text[:80]!r}: {reason}")

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in wanted else None

    def expect(self, wanted: str) -> None:
        found = self.tokens.pop()
        if found == wanted:
            return
        if not found:
            self.fail(f"{wanted!r} is missing at the end")
        if found == "(" or found[0].isalnum():
            self.fail(f"an operator is missing before {found!r}; write products with *")
        self.misplaced(found)

    def misplaced(self, token: str) -> NoReturn:
        self.fail(f"{token!r} is out of place{HINTS.get(token, '')}")

    def joined(self, words: tuple[str, ...], join: Callable[..., sp.Basic], part: Callable[[], sp.Basic]) -> sp.Basic:
        parts = [part()]
        while self.take(*words):
            parts.append(part())
        if len(parts) > 1 and any(isinstance(each, sp.Expr) for each in parts):
            self.fail(f"{words[0]!r} joins relations, not numbers")
        return join(*parts) if len(parts) > 1 else parts[0]

    def either(self) -> sp.Basic:
        return self.joined(("or", "|"), sp.Or, lambda: self.joined(("and", "&"), sp.And, self.chain))

    def chain(self) -> sp.Basic:
        left, links = self.sum(), []
        while operator := self.take(*RELATIONS):
            right = self.sum()
            links.append(self.relation(RELATIONS[operator], self.numeric(left), self.numeric(right)))
            left = right
        result = sp.And(*links) if links else left
        if self.guard and self.parts is not None and not isinstance(result, sp.Expr):
            result, self.parts = self.guard(result, self.parts), []
        return result

    def relation(self, kind: type, left: sp.Expr, right: sp.Expr) -> sp.Basic:
        """SymPy compares numbers at a fixed precision: it finds log(1 + 1e-200) > 0 false."""
        from symbelief.exact.enclosure import constant_sign  # which reads its own input through this module

        if self.parts is not None:
            return kind(left, right, evaluate=False)
        if (gap := left - right).is_Number or not gap.is_number or not gap.is_real:
            return kind(left, right)
        return kind(left, right, evaluate=False) if (sign := constant_sign(gap)) is None else kind(sign, 0)

    def note(self, function: type, *arguments: sp.Basic) -> None:
        if self.parts is not None and not any(argument.has(sp.oo, -sp.oo) for argument in arguments):
            self.parts.append(function(*arguments, evaluate=False))

    def sum(self) -> sp.Basic:
        terms = [self.product()]
        while self.tokens[-1] in ("+", "-"):
            terms.append(self.product())
        return sp.Add(*map(self.numeric, terms)) if len(terms) > 1 else terms[0]

    def product(self) -> sp.Basic:
        factors = [self.signed()]
        while operator := self.take("*", "/"):
            factor = self.numeric(self.signed())
            if operator == "/":
                self.note(sp.Pow, factor, sp.S.NegativeOne)
            factors.append(factor if operator == "*" else 1 / factor)
        return sp.Mul(*map(self.numeric, factors)) if len(factors) > 1 else factors[0]

    def signed(self) -> sp.Basic:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLarge(f"the text nests more than {MAX_DEPTH} deep; build the expression with SymPy instead")
        if sign := self.take("+", "-"):
            result = self.numeric(self.signed()) * (-1 if sign == "-" else 1)
        else:
            result = self.power()
        self.depth -= 1
        return result

    def power(self) -> sp.Basic:
        base = self.atom()
        if self.take("%"):
            if self.tokens[-1] == "(" or self.tokens[-1][:1].isdigit():
                self.fail("% means per cent, not a remainder")
            base = self.numeric(base) / 100
        elif self.take("!"):
            base = self.apply("factorial", [base])
        if not self.take("^", "**"):
            return base
        exponent = self.numeric(self.signed())
        if base == sp.Symbol("e") and "e" not in self.names and not (exponent.is_Integer and exponent > 0):
            self.fail("e could be Euler's number or a symbol; write exp(...), or call the symbol something else")
        self.pay_for_power(self.numeric(base), exponent)
        self.note(sp.Pow, base, exponent)
        return base**exponent

    def atom(self) -> sp.Basic:
        if not self.tokens[-1]:
            self.fail("it ends where a number or a name should follow")
        token = self.tokens.pop()
        if token == "(":
            inner = self.either()
            self.expect(")")
            return inner
        if token != "." and token[0] in ".0123456789":
            top, bottom = decimal_ratio(Decimal(token))
            self.pay(top.bit_length() + bottom.bit_length())
            return sp.Rational(top, bottom)
        if not token.isidentifier():
            self.misplaced(token)
        if not self.take("("):
            return self.names[token] if token in self.names else sp.Symbol(token)
        if token.lower() in ("sum", "summation", "integral", "integrate", "product"):
            self.fail("text has no sums, products or integrals over a variable; build one with SymPy")
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        self.expect(")")
        return self.apply(ALIASES.get(token, token), arguments)

    def apply(self, name: str, arguments: list[sp.Basic]) -> sp.Basic:
        if name not in GROWING and name not in TAME:
            self.fail(f"{name!r} is not a function that we know; for a product write {name}*(...)")
        whole = all(argument.is_Integer for argument in arguments)
        written_out = name in ("rf", "ff") or (name == "binomial" and arguments[0].is_number)
        limit = MAX_FACTORIAL if name in FACTORIALS and (whole or not written_out) else MAX_TERMS
        for argument in map(self.numeric, arguments):
            if name in GROWING and argument.is_Rational:
                if abs(argument) > limit:
                    raise TooLarge(f"here {name} in text takes numbers up to {limit:,}; use a symbol")
                self.pay(15 * int(abs(argument)))
            if name == "exp":
                self.pay_for_power(sp.E, argument)
            if name == "sqrt":
                self.pay_for_power(argument, sp.S.Half)
        if name == "sqrt" and len(arguments) > 1:  # SymPy would take the second as its `evaluate` flag
            self.fail("sqrt takes one argument")
        with budget():
            return self.call(getattr(sp, name), arguments)

    def call(self, function: type, arguments: list[sp.Basic]) -> sp.Basic:
        from symbelief.exact.enclosure import rounded

        if function in (sp.Eq, sp.Ne):
            return self.relation(function, *arguments)
        if function in (sp.floor, sp.ceiling):
            if arguments[0].is_number and arguments[0].is_finite:
                self.pay(100 * float(sp.log(1 + abs(arguments[0]).n(3))))
            return rounded(function, *arguments)
        if function in (sp.rf, sp.ff) and arguments[-1].is_Integer:  # a product, which no gamma function restricts
            self.note(sp.Mul, product := function(*arguments))
            return product
        self.note(function, *arguments)
        open_question = (
            self.parts is not None and function in LEFT_OPEN and not all(each.is_Number for each in arguments)
        )
        return self.well_judged(function(*arguments, evaluate=not open_question))

    def well_judged(self, value: sp.Expr) -> sp.Expr:
        """The value in a form whose sign SymPy gets right, since it simplifies by that sign.

        It takes binomial(n, 3) to be negative for every integer n, and atan(n) to be irrational even at 0.
        """
        each = value.as_coeff_Mul()[1]  # atan(-n) is -atan(n)
        if isinstance(each, sp.binomial) and each.free_symbols and each.is_negative and not each.args[0].is_negative:
            if each.args[1] not in range(MAX_TERMS):
                self.fail(f"SymPy misjudges the sign of {each}; declare its symbols nonnegative, or leave them plain")
            return sp.expand_func(value)
        if isinstance(each, sp.asin | sp.acos | sp.atan) and each.free_symbols and each.is_zero is False:
            return sp.Piecewise((0, sp.Eq(each.args[0], int(isinstance(each, sp.acos)))), (value, True))
        return value

    def numeric(self, value: sp.Basic) -> sp.Expr:
        if not isinstance(value, sp.Expr):
            self.fail("a relation stands where a number should")
        return value

    def pay_for_power(self, base: sp.Expr, exponent: sp.Expr) -> None:
        """Charge for each rational power that SymPy would multiply out, exp(c log b) included."""
        for factor in sp.Mul.make_args(base):
            root, inner = factor.as_base_exp()
            total = inner * exponent
            if root is sp.E:
                for term in sp.Add.make_args(total):
                    for logarithm in term.atoms(sp.log):
                        self.pay_for_power(logarithm.args[0], term / logarithm)
            elif root.is_Rational and total.is_Rational:
                bits = math.log2(max(abs(root.p), root.q))
                if total.q > 1 and bits > MAX_ROOT_BITS:
                    raise TooLarge(f"a root in text takes numbers of up to {MAX_ROOT_BITS:,} bits; use a symbol")
                # Under a root, SymPy raises unequal powers of primes to the exponent's numerator.
                uneven = total.q > MAX_TERMS and any(map(_has_uneven_powers, (abs(root.p), root.q)))
                self.pay(bits * min(max(abs(total.p) // total.q, uneven * total.q), MAX_BITS + 1))

    def pay(self, bits: float) -> None:
        self.bits += bits
        if self.bits > MAX_BITS:
            raise TooLarge(f"the numbers in {self.text[:80]!r} need over {MAX_BITS:,} bits; use a symbol for them")
