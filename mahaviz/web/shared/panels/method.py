"""Controls for how the robust estimate is fitted."""

from mahaviz.notices.phrases import percent
from mahaviz.spec import MODELS
from mahaviz.spec.estimators import ESTIMATORS
from mahaviz.web.shared.controls import Field, pick, select, steps, switch, typed
from mahaviz.web.shared.view import View


def support_field(view: View) -> Field:
    value = view.spec.method.support_fraction
    stops = [None, *sorted({*steps(0.55, 1, 0.05), *filter(None, [value])})]
    usual = "automatic" if view.spec.fitting.adaptive else "just over half"
    options = [(percent(s) if s else usual, {"support_fraction": s}) for s in stops]
    help = "The rows that the MCD must cover. More is steadier, but resists fewer outliers."
    return pick("slider", "support_fraction", "Support", help, options, stops.index(value))


def _abilities(method: str) -> str:
    estimator = ESTIMATORS[method]
    if estimator.wide:
        return "Takes tables with more columns than rows."
    return f"Fits the bulk by setting {'single cells' if estimator.cells else 'whole rows'} aside."


def model_field(view: View) -> Field:
    help = "The adaptive model allows for skew, tails and gaps where the table has them."
    return select("model", "Model", help, MODELS, view.spec.fitting.model)


def method_fields(view: View) -> list[Field]:
    method = view.spec.method
    titles = {name: estimator.title for name, estimator in ESTIMATORS.items()}
    return [
        model_field(view),
        select("method", "Method", _abilities(method.method), titles, method.method),
        typed(
            "search_seed",
            "Search seed",
            "A firm answer does not depend on it.",
            method.search_seed,
            0,
            2**32 - 1,
            whole=True,
        ),
        switch(
            "assume_centered", "Assume centred", "Fix both centres at zero.", method.assume_centered
        ),
    ]
