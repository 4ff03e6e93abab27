"""The usual notation for functions, sums and integrals, cases, logic and sets."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.notation import boxes
from symbelief.notation.arrange import OPEN_ENDED
from symbelief.notation.boxes import COMMA, OPERATOR, POWER, SUM, Box, call, fence, join, row, sign
from symbelief.notation.display import Formula, Name
from symbelief.notation.relations import stated_apart

if TYPE_CHECKING:
    from symbelief.notation.printer import Printer

_CONSTANTS = {
    "Pi": Box(r"\pi", "pi", 0.6),
    "Exp1": Box("e", "exp(1)", 0.5),
    "Infinity": Box(r"\infty", "oo", 1),
    "NegativeInfinity": Box(r"-\infty", "-oo", 1.8, level=SUM),
    "EmptySet": Box(r"\emptyset", "∅", 0.5),
    "Reals": Box(r"\mathbb{R}", "Reals", 0.8),
    "Naturals": Box(r"\{1, 2, \ldots\}", "{1, 2, ...}", 4.5),
    "Naturals0": Box(r"\{0, 1, \ldots\}", "{0, 1, ...}", 4.5),
}
_FUNCTIONS = {
    "log": Box(r"\ln", "log", 1),
    "gamma": Box(r"\Gamma", "gamma", 0.7),
    "BigGamma": Box(r"\Gamma", "gamma", 0.7),
    "beta": Box(r"\mathrm{B}", "B", 0.8),
    "Min": Box(r"\min", "min", 1.9),
    "Max": Box(r"\max", "max", 2.1),
    "GammaCDF": Box("P", "P", 0.8),
    "lowergamma": Box(r"\gamma", "lowergamma", 0.6),
    "uppergamma": Box(r"\Gamma", "uppergamma", 0.7),
}
_OPERATORS = {"Sum": "sum", "ImplicitSum": "sum", "Product": "prod", "Integral": "int", "ImplicitIntegral": "int"}
_PLAIN_OPERATORS = {"sum": "sum", "prod": "product", "int": "integral"}
_SET_OPERATIONS = {
    "Union": sign(r"\cup", "∪"),
    "Intersection": sign(r"\cap", "∩"),
    "ProductSet": sign(r"\times", "×"),
    "Complement": sign(r"\setminus", "\\"),
}
_AND = Box(r" \text{ and } ", " and ", 2.3, lead=r"\text{and } ")
_OR = Box(r" \text{ or } ", " or ", 1.6, lead=r"\text{or } ")


def stands_apart(factor: sp.Expr, show: "Printer") -> bool:
    """Whether a factor is better written after a fraction than above its bar."""
    tall = isinstance(factor, (sp.exp, sp.binomial)) and show(factor).height > 1
    return tall or factor.is_Piecewise or isinstance(factor, OPEN_ENDED) or type(factor).__name__ in _OPERATORS


def special_form(expr: sp.Basic, show: "Printer") -> Box:
    """The box of any expression that is not a symbol, a number, a sum, a product or a relation."""
    kind = type(expr).__name__
    if isinstance(expr, sp.core.function.AppliedUndef):
        return call(show(sp.Symbol(kind)), map(show, expr.args))
    if kind in _CONSTANTS:
        return _CONSTANTS[kind]
    if kind in _FUNCTIONS:
        return call(_FUNCTIONS[kind], map(show, expr.args))
    if kind in _OPERATORS:
        return _operator(_OPERATORS[kind], expr, show.binding(expr))
    if kind in _SET_OPERATIONS:
        return join(_SET_OPERATIONS[kind], (boxes.at_least(POWER, show(part)) for part in expr.args), SUM)
    return _FORMS.get(kind, _as_sympy_prints)(expr, show)


def _exp(expr: sp.exp, show: "Printer") -> Box:
    argument, exponent = show(expr.args[0]), show.script(expr.args[0])
    if argument.height > 1 or exponent.width > 8:
        return call(Box(r"\exp", "exp", 1.7), [argument])
    return boxes.superscript(_CONSTANTS["Exp1"], exponent)._replace(plain=f"exp({argument.plain})")


def _binomial(expr: sp.binomial, show: "Printer") -> Box:
    top, bottom = map(show, expr.args)
    linear = call(Box("C", "binomial", 0.8), [top, bottom])
    tex = rf"\binom{{{top.tex}}}{{{bottom.tex}}}"
    return linear._replace(tex=tex, width=max(top.width, bottom.width) + 1.6, height=top.height + bottom.height)


def _factorial(expr: sp.factorial, show: "Printer") -> Box:
    return row([boxes.at_least(boxes.ATOM, show(expr.args[0])), Box("!", "!", 0.3)], POWER)


def _polygamma(expr: sp.polygamma, show: "Printer") -> Box:
    order, x = expr.args
    if order == 0:
        return call(Box(r"\psi", "digamma", 0.7), [show(x)])
    head = boxes.superscript(Box(r"\psi", "psi", 0.7), fence(show.script(order)))
    return call(head, [show(x)])


def _shape_derivative(expr: sp.Function, show: "Printer") -> Box:
    """The arguments are the shapes, x, and how often to differentiate in each shape."""
    count = len(expr.args) // 2
    function = (BetaCDF if count == 2 else GammaCDF)(*expr.args[: count + 1], evaluate=False)
    places = [place for place, order in enumerate(expr.args[count + 1 :], 1) for _ in range(order)]
    partials = (Box(rf"\partial_{{{place}}} ", f"∂{place} ", 1.1) for place in places)
    return row([*partials, show(function)], OPERATOR)


def _implicit_root(expr: Any, show: "Printer") -> Box:
    """root_{x in [lo, hi]}(f): the point where f changes sign."""
    body, (variable, *ends) = expr.args
    place = row([show(variable), sign(r"\in", "in"), fence(join(COMMA, map(show.script, ends)), "[", "]")], SUM)
    return call(boxes.subscript(show(Name("root")), place), [show(body)])


def _operator(command: str, expr: sp.Basic, show: "Printer") -> Box:
    body, *limits = expr.args
    heads: list[Box] = []
    tails, ranges = [], []
    for variable, *ends in limits:
        name, ends = show(variable), [show.script(end) for end in ends]
        ranges.append(name.plain + (f" = {ends[0].plain}..{ends[-1].plain}" if ends else ""))
        start = "" if command == "int" else f"{name.tex} = "
        scripts = f"_{{{start}{ends[0].tex}}}^{{{ends[-1].tex}}}" if ends else ""
        width = 1.8 + 0.8 * max((end.width for end in ends), default=0)
        heads.insert(0, Box(f"\\{command}{scripts} ", "", width, 3, rounded=any(end.rounded for end in ends)))
        if command == "int":
            tails.append(Box(rf" \, d{name.tex}", "", name.width + 0.8))
    plain = f"{_PLAIN_OPERATORS[command]}({', '.join([show(body).plain, *ranges])})"
    return row([*heads, boxes.at_least(OPERATOR, show(body)), *tails], OPERATOR)._replace(plain=plain)


def _cases(expr: sp.Piecewise, show: "Printer") -> Box:
    tests = [
        show("otherwise") if parts == [sp.true] else row([show("if " if apart else "else if "), _all_of(parts, show)])
        for parts, apart in stated_apart([test for _, test in expr.args])
    ]
    cases = [(show(value), test) for (value, _), test in zip(expr.args, tests, strict=True)]
    column = max(len(line) for value, _ in cases for line in value.plain.splitlines())
    plain = "\n ".join(value.plain.replace("\n", "\n ").ljust(column) + "  " + test.plain for value, test in cases)
    room = show.width - 8  # leaves space for a name and the brace
    if sum(max(box.width for box in side) for side in zip(*cases, strict=True)) <= room:
        lines = [list(case) for case in cases]
    else:
        lines = [[line] for value, test in cases for line in _case_on_its_own(value, test, room)]
    heights = [max(box.height for box in line) for line in lines]
    rows = [boxes.guarded(" & ".join(map(boxes.displayed, line))) for line in lines]
    tex = "\\begin{cases}\n" + boxes.array_rows(rows, heights) + "\n\\end{cases}"
    width = sum(max(box.width for box in side) + 1.1 for side in zip(*lines, strict=True))
    return Box(tex, f"{{{plain}}}", width, max(3, sum(heights)), OPERATOR, any(value.rounded for value, _ in cases))


def _case_on_its_own(value: Box, test: Box, width: float) -> list[Box]:
    """The lines of a case that is not set in columns: its test follows the value, or goes below it."""
    space = Box(r" \qquad ", "", 2)
    if value.width + space.width + test.width <= width:
        return [row([value, space, test])]
    return [*boxes.broken(value, width), *(row([space, line]) for line in boxes.broken(test, width - space.width))]


def _all_of(conditions: Sequence[sp.Basic], show: "Printer") -> Box:
    return join(_AND, show.conditions(conditions), SUM)


def _disjunction(expr: sp.Or, show: "Printer") -> Box:
    parts = [show.conditions([part])[0] for part in expr.args]
    return join(_OR, [fence(part) if _AND in part.pieces else part for part in parts], SUM)


def _interval(expr: sp.Interval, show: "Printer") -> Box:
    if expr == sp.S.Reals:
        return _CONSTANTS["Reals"]
    ends = join(COMMA, [show(expr.start), show(expr.end)])
    return fence(ends, "(" if expr.left_open else "[", ")" if expr.right_open else "]")


def _range(expr: sp.Range, show: "Printer") -> Box:
    start, stop, step = expr.args
    if start.is_infinite or stop.is_infinite or step != 1:
        return _as_sympy_prints(expr, show)
    if (stop - start).is_Integer and stop - start < 4:
        return show(sp.FiniteSet(*expr))
    return fence(join(COMMA, [show(start), Box(r"\ldots", "...", 1.3), show(stop - 1)]), "{", "}")


def _condition_set(expr: sp.ConditionSet, show: "Printer") -> Box:
    member = show(Formula(expr.sym, expr.base_set, sign="in"))
    return fence(join(sign(":"), [member, *show.conditions([expr.condition])]), "{", "}")


def _as_sympy_prints(expr: sp.Basic, show: "Printer") -> Box:
    """SymPy's own notation for the outermost node, and ours for all that is inside it."""
    if expr.is_Function and type(expr).__module__.startswith("symbelief") and not hasattr(expr, "_latex"):
        return show(Name(type(expr).__name__, *expr.args))
    inner: list[Box] = []

    def written(base: Any, form: str) -> str:
        class Outermost(base):
            def _print(self, node: Any, **options: Any) -> str:
                if node is expr or options or not isinstance(node, sp.Basic):
                    return super()._print(node, **options)
                inner.append(show(node))
                return getattr(inner[-1], form)

        return Outermost().doprint(expr)

    tex = written(LatexPrinter, "tex")
    size = row(inner)
    level = SUM if isinstance(expr, sp.Mod) else OPERATOR if isinstance(expr, OPEN_ENDED) else POWER
    return Box(tex, written(StrPrinter, "plain"), size.width + 3, size.height, level, size.rounded)


_FORMS: dict[str, Callable[[Any, "Printer"], Box]] = {
    "exp": _exp,
    "Power": lambda expr, show: boxes.superscript(show(expr.args[0]), show.script(expr.args[1])),
    "binomial": _binomial,
    "factorial": _factorial,
    "polygamma": _polygamma,
    "Abs": lambda expr, show: fence(show(expr.args[0]), "|", "|"),
    "BetaCDF": lambda expr, show: show(Name("I", *expr.args[:2], sub=expr.args[2])),
    "BetaCDFDerivative": _shape_derivative,
    "GammaCDFDerivative": _shape_derivative,
    "LambertW": lambda expr, show: show(Name("W", expr.args[0], sub=(*expr.args, 0)[1])),
    "ImplicitRoot": lambda expr, show: _implicit_root(expr, show.binding(expr)),
    "UnevaluatedExpr": lambda expr, show: show(expr.args[0]),
    "Piecewise": _cases,
    "And": lambda expr, show: _all_of(list(sp.ordered(expr.args)), show),
    "Or": _disjunction,
    "Not": lambda expr, show: row([show("not "), fence(show(expr.args[0]))]),
    "BooleanTrue": lambda expr, show: show("true"),
    "BooleanFalse": lambda expr, show: show("false"),
    "Contains": lambda expr, show: show(Formula(*expr.args, sign="in")),
    "Tuple": lambda expr, show: fence(join(COMMA, map(show, expr.args))),
    "FiniteSet": lambda expr, show: fence(join(COMMA, map(show, sp.ordered(expr.args))), "{", "}"),
    "Interval": _interval,
    "Range": _range,
    "ConditionSet": _condition_set,
}
