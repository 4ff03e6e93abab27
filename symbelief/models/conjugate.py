"""Conjugate priors: prior, update, predictive and marginal likelihood, derived once for every exponential family."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.cache import cacheit

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import as_conditions, check_names, substitute_conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.powers import substitute
from symbelief.exact.symbols import symbols_in
from symbelief.models.algebra import completed, joined_powers, shortened, solve_in_turn, with_factored_constants
from symbelief.models.dirichlet import dirichlet_expectation
from symbelief.models.distribution import Distribution
from symbelief.models.exponential_family import ExponentialFamily
from symbelief.models.families.multinomial import Multinomial
from symbelief.models.families.multivariate_normal import MultivariateNormal
from symbelief.models.families.normal import Normal
from symbelief.models.family import Family
from symbelief.models.gambles import as_gamble
from symbelief.models.law import Law
from symbelief.models.posterior import Posterior
from symbelief.models.sample import Point, Sample, Vector, as_count, as_vector, replaced
from symbelief.models.spaces import as_facts, bounds, interior, require
from symbelief.models.tables import in_label_order
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Formula, Name
from symbelief.proof.products import Setting, tidy
from symbelief.proof.refine import refine


class ConjugatePrior(Posterior):
    """The prior c(n, y) exp(n (<psi, y> - b(psi))) d psi, as a distribution of the model's own parameters.

    The ``strength`` n counts imaginary observations, and ``mean_statistic`` y is the mean of their statistic.

    >>> from symbelief import Bernoulli
    >>> theta = sp.Symbol("theta")
    >>> posterior = ConjugatePrior(Bernoulli(theta), strength=2, mean_statistic=0.5).update([1, 0, 1])
    >>> posterior.density, posterior.predictive(1)
    (12*theta**2*(1 - theta), 3/5)
    """

    strength: sp.Expr
    total: Vector
    """The strength times the mean of the statistic."""
    _origin: "ConjugatePrior | None" = None

    def __init__(self, model: ExponentialFamily, strength: Number, mean_statistic: Any, given: Any = ()) -> None:
        check_model(model)
        n = number(strength, "the strength", model.free_symbols)
        mean = model.as_mean(mean_statistic)
        symbols = symbols_in(n, mean)
        check_names(symbols | model.free_symbols)
        if shared := symbols & set(model.parameters):
            raise InvalidInput(f"the prior mentions the unknown parameter {shared.pop()}; use another symbol")
        facts = as_facts([model.conditions, given], model.space, symbols | model.free_symbols)
        facts += require([n > 0], f"the strength must be positive; got {n}", facts)
        inside = [margin > 0 for margin in model.margins(sp.S.One, mean)]
        facts += require(model.ties(sp.S.One, mean), f"the means {mean} must add up to 1 for each trial", facts)
        complaint = f"mean_statistic={_plain(mean)} must lie strictly inside the range of E[{_plain(model.statistic)}]"
        facts += require(inside, f"{complaint}; only a set of priors may touch its edge", facts)
        total = tuple(n * part for part in mean)
        self._define(model, n, total, (*facts, *model.proper(n, total)))

    def _define(self, model: ExponentialFamily, strength: sp.Expr, total: Vector, given: Any) -> "ConjugatePrior":
        self._set(model=model, strength=strength, total=total, conditions=as_conditions(given))
        self._set(_space=model.space, constraints=model.constraints)
        return self

    @classmethod
    def from_law(cls, model: ExponentialFamily, /, **parameters: Any) -> "ConjugatePrior":
        """The prior with the given textbook parameters, named as in `law`: ``from_law(coin, a=2, b=3)``."""
        check_model(model)
        n, total = _stand_ins(model)
        law = model.conjugate_law(n, total)
        if law is None or not parameters or not set(parameters) <= set(law.parameters):
            wanted = f"{law.name}, with {', '.join(law.parameters)}" if law else "nameless; give strength and mean"
            raise InvalidInput(f"the conjugate law of this model is {wanted}")
        equations: list[tuple[sp.Expr, sp.Expr]] = []
        for name, value in parameters.items():
            formulas = tuple(law[name]) if isinstance(law[name], sp.Tuple | sp.MatrixBase) else (law[name],)
            value = in_label_order(value, getattr(model, "labels", ()))
            equations += zip(formulas, as_vector(value, len(formulas), name, model.free_symbols), strict=True)
        equations += [(tie.lhs, tie.rhs) for tie in model.ties(n, total)]
        solution = solve_in_turn([(lhs - rhs, sp.S.Zero) for lhs, rhs in equations], (n, *total))
        if solution is None:
            raise InvalidInput(f"{law.name} needs more of its parameters: {', '.join(law.parameters)}")
        agreed = [sp.Eq(compact(lhs.xreplace(solution) - rhs), 0) for lhs, rhs in equations]
        complaint = f"this {law.name} law is not in the conjugate family with a positive strength; use Distribution"
        given = require([*agreed, solution[n] > 0], complaint)
        return cls(model, solution[n], [compact(solution[part], solution[n]) for part in total], given)

    @property
    def mean_statistic(self) -> Any:
        """The prior expectation of the statistic: a number, or a tuple if the statistic has several components."""
        return _plain(self._mean)

    @property
    def _mean(self) -> Vector:
        return tuple(part / self.strength for part in self.total)

    @property
    def law(self) -> Law | None:
        """The textbook name and parameters, if the family has them."""
        return self.model.conjugate_law(self.strength, self.total)

    @property
    def normaliser(self) -> sp.Expr:
        """The constant c(n, y)."""
        return self._filled(self.model.normaliser(*_stand_ins(self.model)))

    @cached_property
    def density(self) -> sp.Expr:
        return with_factored_constants(self._filled(_density_formula(self.model)), self.variables)

    @cached_property
    def kernel(self) -> sp.Expr:
        return self._filled(_density_formula(self.model).as_independent(*self._space, as_Add=False)[1])

    def natural_density(self, *psi: sp.Symbol) -> sp.Expr:
        """The density of the natural parameter, written in the given symbols."""
        natural = self.model.as_natural(psi)
        pairing = sp.Add(*(part * total for part, total in zip(natural, self.total, strict=True)))
        return self.normaliser * sp.exp(pairing - self.strength * self.model.log_partition_at(natural))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.model, self.strength, self.total, self.conditions)

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        gamble, given = as_gamble(f, self._space, self.free_symbols), as_facts(given, self._space, self.free_symbols)
        # The prior expects each mean of the statistic to be y, so linear gambles in those need no integral.
        means = dict(zip(self.model.mean_statistic, self._mean, strict=True)) if isinstance(self.model, Family) else {}
        mentioned = gamble.free_symbols & set(self._space)
        terms = [term.as_independent(*mentioned, as_Add=False) for term in sp.Add.make_args(gamble) if mentioned]
        check_names(self.free_symbols | gamble.free_symbols)
        if terms and all(part == 1 or part in means for _, part in terms):
            value = sp.Add(*(weight * means.get(part, 1) for weight, part in terms))
            return compact(value) if len(terms) > 1 else value
        if isinstance(self.model, Multinomial) and self.model.parameters == self.model.chances and mentioned:
            facts = as_conditions([self.conditions, given], self.free_symbols)
            shapes = dict(zip(self.model.chances, self.total, strict=True))
            with budget():
                return dirichlet_expectation(gamble, shapes, self.strength * self.model.trials, facts)
        if isinstance(model := self.model, MultivariateNormal) and (
            chance := model.half_space(gamble, model.mean, self._mean, 1 / self.strength)
        ):
            return chance
        return self._plainly(lambda prior: Distribution.expect(prior, gamble, given), given)

    lower = upper = expect

    def _plainly(self, prevision: Callable[[Posterior], sp.Expr], given: Any) -> sp.Expr:
        """A symbolic Normal posterior is replaced by a prior in stand-ins, whose spread is plainly positive."""
        if not (self._origin and isinstance(self.model, Normal) and len(self.total) == 2 and symbols_in(self.total)):
            return prevision(self)
        n = self.strength if self.strength.is_number else sp.Dummy("n", positive=True)
        mean, spread = sp.Dummy("m", real=True), sp.Dummy("w", positive=True)
        value = prevision(ConjugatePrior(self.model, n, (mean, mean**2 + spread), self.conditions))
        first, second = self._mean
        value = shortened(substitute(value, {n: self.strength, mean: first, spread: second - first**2}))
        return refine(value, as_conditions([self.conditions, given], self.free_symbols))

    def update(self, data: Any) -> Any:
        """The posterior: a ConjugatePrior, or a `Posterior` if some observations are uncertain."""
        sample = self.model.read(data)
        check_names(self.free_symbols | sample.free_symbols)
        total = tuple(old + new for old, new in zip(self.total, sample.total, strict=True))
        posterior = ConjugatePrior.__new__(ConjugatePrior)
        posterior._define(self.model, self.strength + sample.size, total, [self.conditions, sample.conditions])
        posterior._set(_origin=self._origin or self)
        if not sample.uncertain:
            return posterior
        return Posterior(self.model, posterior._given(replace(self.model.read([]), uncertain=sample.uncertain)))

    def _closed_predictive(self, point: Point) -> sp.Expr:
        model = self.model
        if (stated := model.textbook_predictive(self.strength, self.total, point)) is not None:
            return stated
        if not model.discrete:
            return self._filled(_predictive_formula(model), model._values(point))
        return self._evidence(sp.S.One, model._total([(point, sp.S.One)]), model._carrier_at(point))

    def _next_density(self, variable: Any) -> sp.Expr:
        if isinstance(self.model, Multinomial):
            return self._evidence(sp.S.One, variable, self.model._carrier_at(variable))
        return self._closed_predictive(variable)

    def marginal_likelihood(self, data: Any) -> sp.Expr:
        sample = self.model.read(data)
        precise = self._evidence(sample.size, sample.total, self._carrier_of(sample))
        if not sample.uncertain:
            return precise
        updated = self.update(Sample(sample.size, sample.total, conditions=sample.conditions))
        return precise * updated.expect(self.model.uncertain_likelihood(sample))

    def _evidence(self, size: sp.Expr, added: Vector, carrier: sp.Expr) -> sp.Expr:
        """carrier * c(before) / c(after), with the gamma functions cancelled before large numbers go in."""
        extra = tuple(part if part.is_Rational and abs(part) < 100 else sp.Dummy("x") for part in (size, *added))
        ratio = _normaliser_ratio(self.model, extra[0], extra[1:])
        values = {stand_in: part for stand_in, part in zip(extra, (size, *added), strict=True) if stand_in.is_Dummy}
        return joined_powers(carrier * self._filled(ratio, values))

    def _filled(self, formula: sp.Expr, more: Mapping[sp.Expr, sp.Expr] | None = None) -> sp.Expr:
        n, total = _stand_ins(self.model)
        return substitute(formula, {n: self.strength, **dict(zip(total, self.total, strict=True)), **(more or {})})

    def subs(self, mapping: Mapping[Any, Number]) -> "ConjugatePrior":
        values = self._substitution(mapping)
        conditions = substitute_conditions(self.conditions, values)
        strength, total = replaced((self.strength, self.total), values)
        result = ConjugatePrior.__new__(ConjugatePrior)._define(self.model.subs(values), strength, total, conditions)
        if self._origin:
            origin = self._origin.subs(values)
            size, _ = as_count(compact(strength - origin.strength), "the size of a sample")
            result.model.read(Sample(size, tuple(new - old for new, old in zip(total, origin.total, strict=True))))
            result._set(_origin=origin)
        return result

    def _derivation_(self) -> Derivation:
        model, prior = self.model, self._origin or self
        facts = (*self.conditions, *bounds(interior(self._space)))
        form = model.kernel(prior.strength, prior.total) * model.jacobian
        steps = [
            Step("The sampling model, in exponential form.", shown=model.exponential_form()),
            Step(
                "The conjugate prior, with the Jacobian of the natural parameter.",
                equals(sp.Mul(prior.normaliser, form, evaluate=False), prior.density),
                facts,
                name=Name("p", *self._space),
            ),
        ]
        if prior is not self:
            size = self.strength - prior.strength
            added = tuple(new - old for new, old in zip(self.total, prior.total, strict=True))
            likelihood = model.kernel(size, added)
            bayes = sp.Mul(self.normaliser, form, likelihood, evaluate=False)
            update = [Formula("strength", self.strength), Formula("mean statistic", _plain(sp.Tuple(*self._mean)))]
            steps += [
                Step("The likelihood of the data.", shown=Formula(Name("L", *self._space), likelihood, sign="propto")),
                Step(
                    "The data add their number to the strength, and their statistic to its total.",
                    shown=Display(*update),
                ),
                Step("Bayes's rule.", equals(bayes, self.density), facts, name=Name("p", *self._space, given="data")),
            ]
        if isinstance(model.variable, sp.Symbol):
            steps.append(
                Step(
                    "The next observation: the carrier, times the normaliser before it over that after it.",
                    shown=self.next._display_(),
                )
            )
        if self.law:
            steps.append(Step("The law by its textbook name.", shown=self.law.formula()))
        return Derivation("Conjugate prior" if prior is self else "Conjugate update", steps)

    def _display_(self) -> Display:
        law = self.law
        density = Formula(Name("p", *self._space), self.density)
        return Display(*([law.formula()] if law else []), density, provided=self.conditions)


def check_model(model: Any) -> None:
    """Refuse a model that has no conjugate prior."""
    if not isinstance(model, ExponentialFamily):
        raise InvalidInput("only an exponential family has a conjugate prior; use Distribution for any other model")
    if not model.parameters:
        raise InvalidInput("the model has no unknown parameter to put a prior on; give it a symbol")


def _plain(vector: Vector) -> Any:
    return vector[0] if len(vector) == 1 else vector


@cacheit
def _stand_ins(model: ExponentialFamily) -> tuple[sp.Symbol, Vector]:
    return sp.Dummy("n", positive=True), tuple(sp.Dummy("t") for _ in model.statistic)


@cacheit
def _density_formula(model: ExponentialFamily) -> sp.Expr:
    n, total = _stand_ins(model)
    return joined_powers(model.normaliser(n, total), model.kernel(n, total), model.jacobian)


@cacheit
def _predictive_formula(model: ExponentialFamily) -> sp.Expr:
    ratio = _normaliser_ratio(model, sp.S.One, model.statistic)
    return completed(model.carrier * ratio, list(model._sample_space))


def _normaliser_ratio(model: ExponentialFamily, size: sp.Expr, added: Vector) -> sp.Expr:
    n, total = _stand_ins(model)
    after = model.normaliser(n + size, tuple(old + new for old, new in zip(total, added, strict=True)))
    gammas, rest = sp.sift(sp.Mul.make_args(model.normaliser(n, total) / after), lambda f: f.has(sp.gamma), binary=True)
    return sp.Mul(tidy(Setting([n > 0]), *gammas), *rest)
