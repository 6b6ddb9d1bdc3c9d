"""One prior under its usual name and parameters."""

from luckreport.errors import InputError
from luckreport.fields import Positive, Span, Text, shown
from luckreport.priors.form import Context, Form
from luckreport.priors.named import NAMES, NamedDistribution
from luckreport.priors.sets import PriorSet


class TextbookForm(NamedDistribution, Form):
    """One conjugate prior."""

    keys = NAMES

    def shape(self, context: Context) -> PriorSet:
        if len(self.names()) > 1:
            raise InputError("Give one distribution, or list several under any_of.")
        region = context.space.single(*self.pseudo_data(context.family.component))
        return PriorSet((region,), self.in_words())


class DirichletForm(Form):
    """One Dirichlet prior."""

    keys = ("dirichlet",)
    for_categories = True

    dirichlet: dict[Text, Positive]

    def categories(self) -> list[str]:
        return list(self.dirichlet)

    def shape(self, context: Context) -> PriorSet:
        if not context.space.categories:
            raise InputError("A Dirichlet prior needs family: categorical.", "dirichlet")
        n0 = sum(self.dirichlet.values())
        shares = {name: Span(alpha / n0, alpha / n0) for name, alpha in self.dirichlet.items()}
        box = context.space.stated(Span(n0, n0), shares, "dirichlet")
        return PriorSet((box,), f"Dirichlet with {', '.join(map(shown, self.dirichlet.values()))}")
