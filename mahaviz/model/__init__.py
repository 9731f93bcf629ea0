"""What is learnt from a table, apart from its rows: fitting, scoring, saving and loading."""

from mahaviz.model.fitting import fit_model
from mahaviz.model.model import Model
from mahaviz.model.training import Training

__all__ = ["Model", "Training", "fit_model"]
