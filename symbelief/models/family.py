"""What the named families share: arguments that are numbers, symbols or expressions in one unknown."""

from collections.abc import Hashable, Mapping
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution, check_names, substitute_conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.models.algebra import solve_for, undoes
from symbelief.models.model import Model
from symbelief.models.sample import as_count, is_sequence, replaced
from symbelief.models.spaces import bounds, ends, fitting, interior, require, within
from symbelief.notation.display import Cell, Display, Formula, Name
from symbelief.proof.signs import decide, has_sign, is_defined


class Family(Model):
    """A model with a name. Its constructor passes each argument through `_argument` or `_count`."""

    arguments: dict[str, Any]
    """The constructor's arguments in exact form."""
    _known: frozenset[str]

    def _begin(self, known: Any) -> None:
        names = list(known) if is_sequence(known) or isinstance(known, set) else [known]
        if not all(isinstance(name, sp.Symbol | str) for name in names):
            raise InvalidInput(f"known lists symbols, as in known=[v]; got {known!r:.60}")
        self._set(
            arguments={}, _known=frozenset(getattr(name, "name", name) for name in names), _space={}, conditions=()
        )

    def _argument(self, name: str, value: Number, allowed: sp.Interval) -> sp.Expr:
        """Record an argument. Its one symbol that is not known becomes a parameter."""
        self.arguments[name] = value = self._exact(value, name)
        self._bind(name, value, allowed)
        return value

    def _exact(self, value: Number, name: str) -> sp.Expr:
        return number(value, f"the {name}", symbols_in(self.arguments))

    def _bind(self, name: str, value: sp.Expr, allowed: sp.Interval) -> None:
        unknowns = self._unknowns(value)
        if not unknowns:
            return self._require(within(value, allowed), f"the {name} must lie in {allowed}; got {value}")
        if len(unknowns) > 1 or unknowns <= set(self._space):
            raise InvalidInput(
                f"the {name} {value} must hold one unknown parameter of its own; list other symbols in known=[...], "
                "or write the density with Model"
            )
        (symbol,) = unknowns
        self._space[symbol] = fitting(symbol, allowed if value == symbol else self._preimage(symbol, value, allowed))
        return None

    def _unknowns(self, value: sp.Expr) -> set[sp.Symbol]:
        return {symbol for symbol in value.free_symbols if symbol.name not in self._known}

    def _preimage(self, symbol: sp.Symbol, value: sp.Expr, allowed: sp.Interval) -> sp.Interval:
        """Where the symbol must lie for an increasing or decreasing expression in it to fill its range."""
        scale, shape = value.as_independent(symbol, as_Add=False)
        if scale.free_symbols:
            self._require(
                [scale > 0], f"the factor {scale} in {value} must be positive; move its sign to the parameter"
            )
        level, factor = sp.Dummy(positive=True), sp.Dummy(positive=True) if scale.free_symbols else scale
        inverse = solve_for(symbol, factor * shape, level)
        unfit = InvalidInput(
            f"cannot tell which {symbol} keep {value} in {allowed}; declare the sign of any other symbol, as in "
            "Symbol('t', positive=True), or write the density with Model"
        )
        if inverse is None or not _inverts(inverse, level, factor * shape, symbol, allowed):
            raise unfit
        limits = [sp.limit(inverse, level, end, side) for end, side in zip(ends(allowed), "+-", strict=True)]
        limits = [end.xreplace({factor: scale}) if scale.free_symbols else end for end in limits]
        rising = decide(limits[0] < limits[1], self.conditions) if not any(end.has(sp.I) for end in limits) else None
        if rising is None:
            raise unfit
        is_open = [allowed.left_open, allowed.right_open]
        return sp.Interval(*limits, *is_open) if rising else sp.Interval(*limits[::-1], *is_open[::-1])

    def _count(self, name: str, value: Number) -> sp.Expr:
        """Record a whole number that describes the experiment, and so is always known."""
        count, _ = as_count(value, f"the number of {name}")
        self._require([count >= 1], f"the number of {name} must be at least 1; got {count}")
        self.arguments[name] = count
        self._set(_known=self._known_with(count))
        return count

    def _known_with(self, value: sp.Expr) -> frozenset[str]:
        return self._known | {symbol.name for symbol in symbols_in(value)}

    def _is_unknown(self, value: sp.Expr) -> bool:
        return bool(self._unknowns(value))

    def _require(self, relations: list[sp.Basic], complaint: str) -> None:
        self._set(conditions=as_conditions([self.conditions, require(relations, complaint, self.conditions)]))

    def _observe(self, support: sp.Set, length: int | None = None) -> Any:
        """Set the support, and return the observed variable: x, or x_1, x_2, ..., unless an argument has that name."""
        check_names(self.free_symbols)
        taken = {symbol.name for symbol in self.free_symbols}
        names = ["x"] if length is None else [f"x_{i + 1}" for i in range(length)]
        while taken.intersection(names):
            names = ["x" + name for name in names]
        symbols = tuple(map(sp.Symbol, names))
        self._set(support=support, variable=symbols[0] if length is None else symbols)
        return self.variable

    def _mass(self, region: sp.Set, facts: Conditions) -> sp.Expr:
        (lo, hi), (first, last) = ends(region), ends(self.support)
        if self.discrete and (hi - lo).is_Integer and hi - lo < 3:
            return super()._mass(region, facts)
        below = sp.S.Zero if lo == first else self._cdf(lo - 1 if self.discrete else lo)
        return (sp.S.One if hi == last else self._cdf(hi)) - below

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        """The distribution function at a point of the support."""
        raise NotImplementedError

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.arguments)

    def subs(self, mapping: Mapping[Any, Number]) -> "Family":
        values = as_substitution(mapping, self.free_symbols)
        substitute_conditions(self.conditions, values)
        known = symbols_in([replaced(symbol, values) for symbol in self.known])
        if clash := known & symbols_in(replaced(self.parameters, values)):
            raise InvalidInput(f"{clash.pop()} would be both known and a parameter; substitute another symbol")
        return type(self)(**replaced(self.arguments, values), known=known)  # type: ignore[call-arg]

    @property
    def known(self) -> list[sp.Symbol]:
        """The symbols that are not parameters."""
        return sorted(self.free_symbols - set(self._space), key=str)

    def _key(self) -> Hashable:
        arguments = tuple((k, tuple(v.items()) if isinstance(v, dict) else v) for k, v in self.arguments.items())
        return arguments, frozenset(self._space)

    def _cells(self) -> list[Cell]:
        """The arguments as they are shown."""
        return list(self.arguments.values())

    def _subject(self) -> Cell:
        """An observation as it is shown."""
        return sp.Tuple(*self.variable) if isinstance(self.variable, tuple) else self.variable

    def _display_(self) -> Display:
        law = Formula(self._subject(), Name(type(self).__name__, *self._cells()), sign="~")
        ranges = [Formula(symbol, region, sign="in") for symbol, region in self._space.items()]
        return Display(law, provided=[*ranges, *self.constraints, *self.conditions])


def _inverts(inverse: sp.Expr, level: sp.Symbol, value: sp.Expr, symbol: sp.Symbol, allowed: sp.Interval) -> bool:
    """Whether a formal inverse holds on the whole range: it has no pole or turn there, and is the right branch."""
    if not value.diff(symbol).has(symbol):
        return True
    z = sp.Dummy()
    inverse, inside = inverse.xreplace({level: z}), bounds(interior({z: allowed}))
    if not is_defined(inverse, inside) or not any(has_sign(inverse.diff(z), sign, inside) for sign in "<>"):
        return False
    return undoes(value, symbol, inverse, z, inside)
