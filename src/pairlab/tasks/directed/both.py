"""The directed task, selected for both of the things that a user asks of it."""

from pairlab.tasks.directed.task import DirectedTask


class RankAndDirectionTask(DirectedTask):
    """Adds ``mrr_and_d_acc``, their mean.

    On little data the best ``mrr`` is often that of the first weights, which know no direction.
    Later ones can be kept, because the mix with the untrained cosine protects the ranking.
    """

    def validate(self) -> dict[str, float]:
        found = super().validate()
        return found | {"mrr_and_d_acc": (found["mrr"] + found.get("d_acc", 0.5)) / 2}
