"""Place new terms in a taxonomy: a shortlist of parents, a judge among them, and a threshold.

``fit`` trains a judge, ``evaluate`` sets it beside its baselines, and ``place``, ``audit`` and
``explain`` use the ``Placer`` that holds it.
"""

from pairlab.placing.answer_file import evaluate_file
from pairlab.placing.evaluation import Evaluation, evaluate
from pairlab.placing.explanation import Placement, explain
from pairlab.placing.folds import TrainingTaxonomy
from pairlab.placing.into import place_into
from pairlab.placing.place import audit, place, propose
from pairlab.placing.placer import Placer
from pairlab.placing.training import TrainedJudge, fit
from pairlab.placing.tuned import fit_frozen_and_tuned

__all__ = [
    "Evaluation",
    "Placement",
    "Placer",
    "TrainedJudge",
    "TrainingTaxonomy",
    "audit",
    "evaluate",
    "evaluate_file",
    "explain",
    "fit",
    "fit_frozen_and_tuned",
    "place",
    "place_into",
    "propose",
]
