"""Chooses between the report on an ordinary scenario and that on one of components."""

from luckreport.analysis.plant.study import PlantStudy
from luckreport.analysis.tables import AnyStudy
from luckreport.figures.picture import Picture
from luckreport.report.abstract import Abstract, abstract_of
from luckreport.report.blocks import Document
from luckreport.report.context import ReportContext
from luckreport.report.plant.abstract import plant_abstract
from luckreport.report.plant.context import PlantContext
from luckreport.report.plant.document import plant_report
from luckreport.report.scenario import scenario_report

AnyContext = ReportContext | PlantContext


def context_of(study: AnyStudy, pictures: dict[str, Picture], tables: dict[str, bytes]) -> AnyContext:
    if isinstance(study, PlantStudy):
        return PlantContext(study, pictures, tables)
    return ReportContext(study, pictures, tables)


def report_of(ctx: AnyContext, author: str, on_screen: bool = True) -> Document:
    if isinstance(ctx, PlantContext):
        return plant_report(ctx, author)
    return scenario_report(ctx, author, on_screen)


def abstract_of_any(ctx: AnyContext) -> Abstract:
    return plant_abstract(ctx) if isinstance(ctx, PlantContext) else abstract_of(ctx)
