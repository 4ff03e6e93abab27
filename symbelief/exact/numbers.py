"""The one door through which numbers enter."""

import math
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Rational
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.floats import DOUBLE_DIGITS, decimal_ratio, float_ratio, typed_ratio
from symbelief.exact.parser import parse

Number = Any
"""Whatever `exact` accepts."""

NUMPY_SURE_DIGITS = {2: 3, 4: 6}  # by bytes; wider floats are mostly doubles in disguise


class _Infinities(tuple):
    def __contains__(self, value: object) -> bool:
        """SymPy's ``==`` takes a hundred times as long, since it tries the value against a float too."""
        return value is self[0] or value is self[1] or (isinstance(value, float) and math.isinf(value))


INFINITIES = _Infinities((sp.oo, -sp.oo))


def exact(value: Number, symbols: Iterable[sp.Symbol] = ()) -> sp.Basic:
    """Turn a number, text or SymPy object into exact SymPy. A float means what was typed.

    A name in text is the symbol so called in ``symbols``, or else a new plain symbol.

    >>> exact(0.8), exact(1 / 3), exact(1 - 0.99), exact("80%"), exact("lambda*S")
    (4/5, 1/3, 1/100, 4/5, S*lambda)
    """
    if isinstance(value, str):
        value = parse(value, symbols)
    if not isinstance(value, sp.Basic):
        return _from_python(value)
    if value.is_Rational or value.is_Symbol:
        return value
    if is_undefined(value):
        raise InvalidInput("a value is NaN or divides by zero; give a number or a symbol")
    return value.xreplace({each: _from_sympy_float(each) for each in value.atoms(sp.Float)})


def number(value: Number, what: str, symbols: Iterable[sp.Symbol] = ()) -> sp.Expr:
    """Like `exact`, for a value that must be finite and real. ``what`` names it in errors."""
    try:
        result = exact(value, symbols)
    except InvalidInput as error:
        raise InvalidInput(f"{what}: {error}") from None
    if not isinstance(result, sp.Expr) or result.is_Matrix:
        raise InvalidInput(f"{what} must be a number or an expression, not {result}")
    if result.is_Rational:
        return result
    if any(factor in INFINITIES for term in sp.Add.make_args(result) for factor in sp.Mul.make_args(term)):
        raise InvalidInput(f"{what} is infinite; give a finite number")
    of_negative = any(p.base.is_Rational and p.base.p < 0 and p.exp.is_Rational for p in result.atoms(sp.Pow))
    if of_negative or result.has(sp.I) or (result.is_number and result.is_extended_real is False):
        raise InvalidInput(f"{what} must be real, not {result}")
    return result


def check_count(value: Any, what: str, most: float = math.inf) -> None:
    """Refuse anything but a whole number from 1 to ``most``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InvalidInput(f"{what} must be a positive whole number, not {value!r:.60}")
    if int(value) > most:
        raise TooLarge(f"{what} can be at most {most:,}, not {int(value):,}")


def is_undefined(value: sp.Basic) -> bool:
    return value.has(sp.nan, sp.zoo)


def sure_digits(value: Number) -> int | None:
    """How many digits the type of a float always keeps; None for a value that is not a float."""
    if isinstance(value, float | sp.Float):
        return DOUBLE_DIGITS
    if getattr(getattr(value, "dtype", None), "kind", "") == "f":
        return NUMPY_SURE_DIGITS.get(value.dtype.itemsize, DOUBLE_DIGITS)
    return None


def _from_python(value: Number) -> sp.Expr:
    if isinstance(value, bool):
        raise InvalidInput(f"{value} is a Python bool; write 0 or 1, or sympy.Eq and sympy.Ne in place of == and !=")
    if type(value).__name__ == "timedelta64":  # which NumPy counts among the integers
        raise InvalidInput(f"{value} has a unit; divide it by one, such as numpy.timedelta64(1, 'h')")
    if isinstance(value, Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return sp.Rational(*decimal_ratio(value)) if value.is_finite() else _not_finite(value.is_nan(), value)
    if getattr(value, "shape", ()) == () and (digits := sure_digits(value)):
        if not math.isfinite(value):
            return _not_finite(math.isnan(value), value)
        if digits == DOUBLE_DIGITS:
            return sp.Rational(*float_ratio(float(value)))
        return sp.Rational(*typed_ratio(value[()], str(value), digits))
    if getattr(value, "shape", None) == () and hasattr(value, "item") and value.dtype.kind in "biuO":
        return _from_python(value.item())
    if hasattr(value, "_mpf_"):
        return exact(sp.Float(value, precision=max(53, value._mpf_[3])))
    raise InvalidInput(f"cannot read {value!r:.60} as a number; give an int, float, Fraction, text or SymPy expression")


def _not_finite(is_nan: bool, value: Number) -> sp.Expr:
    if is_nan:
        raise InvalidInput("NaN is not a number; give a number or a symbol")
    return sp.oo if value > 0 else -sp.oo


def _from_sympy_float(value: sp.Float) -> sp.Rational:
    double = float(value)
    if value._prec == 53 and 1e-300 < abs(double) < 1e300:
        return sp.Rational(*float_ratio(double))
    return sp.Rational(*decimal_ratio(Decimal(str(value))))
