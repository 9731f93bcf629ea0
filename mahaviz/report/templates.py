"""The templates in this folder. They escape every text that they are given."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from mahaviz.figures.style import Chart

TEMPLATES = Environment(
    loader=PackageLoader("mahaviz.report", ""), autoescape=True, undefined=StrictUndefined
)
TEMPLATES.tests["chart"] = lambda part: isinstance(part, Chart)
TEMPLATES.filters["thousands"] = "{:,}".format
