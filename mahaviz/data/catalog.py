"""The bundled tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from mahaviz.data.read import read_table
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.resources import DATASETS
from mahaviz.spec import Selection

_ROBUSTBASE = "GPL, version 2 or later, as part of the R package robustbase"
_WINE = "Aeberhard and Forina, Wine, UCI Machine Learning Repository, doi:10.24432/C5PC7J"


@dataclass(frozen=True)
class Dataset:
    """A bundled table, with its credit and a line on what to notice in it."""

    title: str
    notice: str
    source: str
    terms: str
    path: Path
    selection: Selection
    # Values of query keys that the table opens with, unless the link gives others.
    settings: Mapping[str, object] = field(default_factory=dict)

    def default_selection(self, asked: Selection) -> Selection:
        """The table's own selection. Its group applies only where a link asks for one level."""
        return self.selection if asked.level else replace(self.selection, group=None)


CATALOG = {
    "height_weight": Dataset(
        "Height and weight",
        "Sixty boys are mixed in with 300 men. They stretch the classical ellipse until it"
        " covers nearly all of them.",
        "NHANES 2017-2018, US National Center for Health Statistics",
        "US government work, public domain",
        DATASETS / "height_weight.csv",
        Selection(label="id", truth="group", outlier_value="child"),
    ),
    "penguins": Dataset(
        "Palmer penguins",
        "Three species make three clouds, so each penguin is compared with its own species.",
        "Gorman, Williams and Fraser (2014), PLoS ONE 9(3), e90081",
        "CC0",
        DATASETS / "penguins.csv",
        Selection(group="species"),
    ),
    "hbk": Dataset(
        "Hawkins-Bradu-Kass",
        "Rows 1-14 are planted outliers. They mask each other, so the classical distance finds"
        " only two.",
        "Hawkins, Bradu and Kass (1984), Technometrics 26, 197-208",
        _ROBUSTBASE,
        DATASETS / "hbk.csv",
        Selection(),
    ),
    "stars": Dataset(
        "Stars of CYG OB1",
        "Four giant stars (rows 11, 20, 30 and 34) turn the classical correlation of temperature"
        " and light from positive to negative.",
        "Rousseeuw and Leroy (1987), Robust Regression and Outlier Detection, p. 27",
        _ROBUSTBASE,
        DATASETS / "stars.csv",
        Selection(),
    ),
    "animals": Dataset(
        "Brain and body weight",
        "On a log scale, three dinosaurs have far too little brain for their bodies, and some"
        " primates have too much.",
        "Weisberg (1985), Applied Linear Regression, pp. 144-145;"
        " Rousseeuw and Leroy (1987), p. 57",
        _ROBUSTBASE,
        DATASETS / "animals.csv",
        Selection(log=("body_kg", "brain_g"), label="animal"),
    ),
    "wine": Dataset(
        "Wines of one cultivar",
        "Fifty-nine rows are few for 13 columns. The textbook rule flags a third of the wines, and"
        " the calibrated rule far fewer.",
        _WINE,
        "CC BY 4.0",
        DATASETS / "wine.csv",
        Selection(),
    ),
    "cultivars": Dataset(
        "Wines of three cultivars",
        "Three cultivars overlap, and none is an error. Choose cultivar as the group to give each"
        " its own ellipse.",
        _WINE,
        "CC BY 4.0",
        DATASETS / "cultivars.csv",
        Selection(group="cultivar"),
    ),
    "countries": Dataset(
        "Countries of the world",
        "Income is skewed and some cells are empty. Each country is compared with its region, and"
        " Equatorial Guinea is odd: rich, with the infant mortality of the poorest.",
        "United Nations Statistics Division, 2009-2011, in Weisberg (2014), Applied Linear"
        " Regression",
        "GPL, version 2 or later, as part of the R package carData",
        DATASETS / "countries.csv",
        Selection(label="country"),
    ),
    "topgear": Dataset(
        "Top Gear cars",
        "Some cells are wrong: the Peugeot 107 weighs 210 kg, and five cars have an acceleration"
        " of 0. The BMW i3's 470 MPG is real.",
        "The Top Gear website, collected by Andreas Alfons",
        "GPL, version 2 or later, as part of the R package robustHD",
        DATASETS / "topgear.csv",
        Selection(label="Model"),
        {"method": "cellmcd"},
    ),
    "octane": Dataset(
        "Spectra of gasoline",
        "There are 226 wavelengths and only 39 rows. Rows 25, 26 and 36-39 contain alcohol.",
        "Esbensen, Schönkopf and Midtgaard (1994), Multivariate Analysis in Practice",
        "GPL, version 3 or later, as part of the R package rrcov",
        DATASETS / "octane.csv",
        Selection(),
    ),
    "plant": Dataset(
        "A chemical plant",
        "Ten sensors, every three minutes. A cooling fault slips into the reference for two hours,"
        " and comes back the next day.",
        "Tennessee Eastman simulation (Downs and Vogel 1993), in stretches of four runs by Russell,"
        " Chiang and Braatz (2000), University of Illinois",
        "University of Illinois open source licence",
        DATASETS / "plant.csv",
        Selection(time="time"),
        {"reference_to": 400, "alpha": 0.002},
    ),
}


@cache
def load(name: str) -> Table:
    if name not in CATALOG:
        raise DataError(f"No bundled table is called {name!r}. Choose from {', '.join(CATALOG)}.")
    return replace(read_table(CATALOG[name].path), name=CATALOG[name].title)
