"""Linear regression with uncertain responses, by evidential EM."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.numbers import number
from symbelief.inference.em import Steps, each_observation
from symbelief.inference.iteration import Arithmetic, LocalFit, Numbers, climb, dot
from symbelief.models import Normal
from symbelief.models.rough import overridden, typical_value
from symbelief.models.sample import Sample, is_sequence
from symbelief.models.tables import check_aligned


def evidential_regression(
    predictors: Any,
    responses: Any,
    start: Any = None,
    *,
    intercept: bool = True,
    steps: int | None = None,
    digits: int | None = 20,
) -> LocalFit:
    """Fit response = beta_0 + beta_1 x_1 + ... + Normal noise of variance v, to responses that may be uncertain.

    ``predictors`` has a row, or a single number, for each response. The options are those of `evidential_em`.

    >>> evidential_regression([0, 1, 2], [0, 2, 1], digits=None, steps=1).estimate
    {beta_0: 1/2, beta_1: 1/2, v: 1/2}
    """
    check_aligned(predictors, responses)
    arithmetic, v = Arithmetic(digits, steps), sp.Symbol("v")
    noise = Normal(sp.Dummy("mu"), variance=sp.Dummy("v"))
    with budget(), arithmetic.working():
        family, samples, rows = Steps(noise, arithmetic), each_observation(noise, responses), _rows(predictors)
        if len(rows) != len(samples):
            raise InvalidInput(f"there are {len(rows)} rows of predictors for {len(samples)} responses; match them")
        seen = [i for i, sample in enumerate(samples) if sample.size != 0 or sample.uncertain]
        design, samples = sp.Matrix([[1] * intercept + rows[i] for i in seen]), [samples[i] for i in seen]
        solver = _least_squares(design)
        names = [sp.Symbol(f"beta_{j + (not intercept)}") for j in range(design.cols)]
        first = dict(zip([*names, v], _rough_fit(design, solver, samples), strict=True))
        xs, projections = ([list(map(arithmetic.number, row)) for row in m.tolist()] for m in (design, solver))
        expectations = [family.expectations(sample)[0][1] for sample in samples]

        def update(parameters: Numbers) -> tuple[Numbers, Any]:
            *betas, variance = parameters
            found = [expected(dot(x, betas), variance) for x, expected in zip(xs, expectations, strict=True)]
            likelihoods, means, squares = zip(*found, strict=True)
            betas = [dot(row, means) for row in projections]
            explained = dot([dot(x, betas) for x in xs], means)
            return [*betas, (sum(squares) - explained) / len(xs)], sum(map(arithmetic.log, likelihoods))

        return climb(update, overridden(first, start, lambda point: point[v].is_positive is not False), arithmetic)


def _rows(predictors: Any) -> list[list[sp.Expr]]:
    table = predictors.to_numpy() if hasattr(predictors, "to_numpy") else predictors
    if not is_sequence(table) or isinstance(table, Mapping | set | frozenset):
        raise InvalidInput(f"the predictors are a list or an array with a row for each response, not {table!r:.60}")
    listed = [
        row if is_sequence(row) else [row] for row in (table.tolist() if isinstance(table, sp.MatrixBase) else table)
    ]
    rows = [[number(x, f"a predictor in row {i}") for x in row] for i, row in enumerate(listed)]
    if len(set(map(len, rows))) > 1:
        raise InvalidInput("the rows of predictors differ in length; give each the same columns")
    return rows


def _least_squares(design: sp.Matrix) -> sp.Matrix:
    """The matrix that takes responses to coefficients."""
    gram = design.T * design
    if not design or gram.det() == 0:
        raise InvalidInput("the predictors do not determine the coefficients; drop a dependent column, or add rows")
    return gram.inv() * design.T


def _rough_fit(design: sp.Matrix, solver: sp.Matrix, samples: list[Sample]) -> list[sp.Expr]:
    typical = [typical_value(sample.uncertain[0][0]) if sample.uncertain else sample.total[0] for sample in samples]
    values = sp.Matrix([0 if value is ... else value for value in typical])
    betas = solver * values
    variance = sum(residual**2 for residual in values - design * betas) / len(samples)
    if variance == 0 and any(sample.size != 0 for sample in samples):
        raise InvalidInput("the likelihood is unbounded, because a plane fits the responses exactly; add data")
    return [*betas, variance or sp.S.One]
