"""Ways to state a set of priors. A new one is a file here and a line in `FORMS`."""

from typing import Annotated, Any, Union

from pydantic import Field

from luckreport.datasets.spec import DatasetSpec
from luckreport.errors import InputError, faults_under, suggest
from luckreport.fields import Parsed, shown
from luckreport.priors import (
    boat,
    elicit,
    historical,
    lognormal,
    meta_analysis,
    mixture,
    polygon,
    preset,
    rectangle,
    textbook,
)
from luckreport.priors.form import Context, Form
from luckreport.priors.sets import PriorSet

FORMS: tuple[type[Form], ...] = (
    textbook.TextbookForm,
    textbook.DirichletForm,
    preset.PresetForm,
    elicit.ElicitForm,
    historical.HistoricalForm,
    mixture.MixtureForm,
    meta_analysis.MetaAnalysisForm,
    lognormal.LogNormalForm,
    polygon.PolygonForm,
    boat.BoatForm,
    rectangle.RectangleForm,  # last, since other forms take n0 too
)


def choose_form(value: Any) -> Form:
    if not isinstance(value, dict):
        raise ValueError(
            f"Found {shown(value)}, but a prior is a mapping such as {{n0: [1, 8], y0: [0.7, 0.8]}}."
        )
    forms: tuple[type[Form], ...] = (AnyOfForm, *FORMS)
    for form in forms:
        if any(value.get(key) is not None for key in form.keys):
            return form.model_validate(value)
    word = next((str(key) for key in value if key not in (*Form.model_fields, "shape")), "")
    keys = [key for form in forms for key in form.keys]
    raise ValueError(
        f"Found {repr(word) if word else 'nothing'}, which states no prior. {suggest(word, keys)}"
    )


class AnyOfForm(Form):
    """The union of several priors or sets."""

    keys = ("any_of",)
    for_categories = True

    any_of: list[Annotated[Form, Parsed(choose_form, written=Union[FORMS])]] = Field(  # noqa: UP007
        min_length=1, max_length=50
    )

    def categories(self) -> list[str]:
        return next(filter(None, (form.categories() for form in self.any_of)), [])

    def histories(self) -> list[DatasetSpec]:
        return [history for form in self.any_of for history in form.histories()]

    def _own_sd0(self) -> None:
        """The parts take it, unless they state their own."""

    def shape(self, context: Context) -> PriorSet:
        parts = []
        for index, form in enumerate(self.any_of):
            with faults_under("any_of", index):
                parts.append(form.model_copy(update={"sd0": form.sd0 or self.sd0}).build(context))
            if not parts[-1].is_conjugate:
                raise InputError(
                    "Only conjugate priors can be joined. List this one apart, or put robust beside any_of.",
                    "any_of",
                    index,
                )
            if parts[-1].regions[0].has_sd0 != parts[0].regions[0].has_sd0:
                message = "Jeffreys' prior cannot be joined with priors that have an sd0. List it apart."
                raise InputError(message, "any_of", index)
        origins = "; ".join(form.label or part.origin for form, part in zip(self.any_of, parts, strict=True))
        regions = tuple(region for part in parts for region in part.regions)
        return PriorSet(
            regions, f"The union of: {origins}", " ".join(filter(None, (p.remark for p in parts)))
        )


PriorSpec = Annotated[Form, Parsed(choose_form, written=Union[(*FORMS, AnyOfForm)])]
