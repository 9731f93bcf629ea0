"""What is learnt from a table, apart from its rows: fitting, scoring, saving and loading."""

from mahaviz.model.fitting import Training, fit_model
from mahaviz.model.model import Metrics, Model

__all__ = ["Metrics", "Model", "Training", "fit_model"]
