"""``--finetune``: train a head again along with the encoder, and see if validation prefers that."""

from dataclasses import replace
from typing import Any, NamedTuple

from pairlab.common.errors import Diverged
from pairlab.common.messages import log
from pairlab.encoders.items import ItemEncoder
from pairlab.encoders.trainable import Trainable
from pairlab.fitting.problem import Problem
from pairlab.fitting.trials import Trial, assess, run_trial
from pairlab.scoring.known_items import Items
from pairlab.tasks.devices import if_out_of_memory
from pairlab.tasks.recipe import Recipe
from pairlab.tasks.scorers import Settings, Trained, train_scorer


class Tuned(NamedTuple):
    """The problem over the tuned encoder's vectors, and the head that goes with them."""

    problem: Problem
    trial: Trial


def tune(problem: Problem, recipe: Recipe, frozen: Trial) -> Tuned | None:
    """The head of ``frozen`` with a tuned encoder, or ``None`` if that training diverges."""
    log.info(f"Training {frozen.name} along with the encoder")
    settings = recipe.finetuning(frozen.trained.settings, frozen.name, problem.size)
    try:
        trained = train_encoders(settings, problem.dataset, recipe.device)
    except Diverged:
        log.warning("Fine-tuning diverged, so the encoder stays frozen")
        return None
    sources = targets = tuned_items(problem.sources, trained.scorer.source.encoder)
    if problem.two_tables:
        targets = tuned_items(problem.targets, trained.scorer.target.encoder)
    tuned = problem.over(sources, targets)
    if recipe.stand_in:
        trial = run_trial(tuned, recipe, frozen.choice)
        trial.trained.settings["finetune"] = settings["finetune"]
    else:
        trial = assess(tuned, frozen.choice, trained)
    return Tuned(tuned, replace(trial, tuned=True))


def train_encoders(settings: Settings, data: Any, device: str) -> Trained:
    """Train by ``settings`` that have a ``finetune`` node."""
    advice = "Close other programs, choose a smaller --encoder, or leave out --finetune"
    if device != "cpu":
        advice = "Choose another --device such as cpu, or a smaller --encoder"
    with if_out_of_memory(advice):
        return train_scorer(settings, data)


def tuned_items(items: Items, encoder: ItemEncoder) -> Items:
    """``items`` with the vectors of ``encoder``, if that has trained."""
    return items.tuned(encoder.export()) if isinstance(encoder, Trainable) else items


def prefers(tuned: Trial, frozen: Trial) -> bool:
    """Whether validation favours ``tuned``, by enough to show in the report's three digits."""
    return round(tuned.val, 3) > round(frozen.val, 3)


def reason(metric: str, frozen: Trial, tuned: Trial | None) -> str:
    """Which encoder the model keeps, and why."""
    if tuned is None:
        return "It keeps the frozen encoder, since fine-tuning diverged."
    kept = "tuned" if prefers(tuned, frozen) else "frozen"
    return (
        f"It keeps the {kept} encoder: on validation data its {metric} is {tuned.val:.3f} tuned "
        f"and {frozen.val:.3f} frozen."
    )
