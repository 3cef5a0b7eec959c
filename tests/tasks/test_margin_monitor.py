import copy
import math

import pandas as pd
import pytest
import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.loggers import CSVLogger
from torch import nn

from pairlab.common.errors import PairlabError
from pairlab.tasks.margin.monitor import MarginMonitor

pytestmark = pytest.mark.filterwarnings("ignore::Warning:pytorch_lightning")
X = torch.tensor([[1.0, 0.5], [2.0, -1.0], [-1.0, 0.3], [-1.5, -1.0]])
Y = torch.tensor([1, 1, 0, 0])


class Classifier(LightningModule):
    def __init__(self, bias=False):
        super().__init__()
        self.net = nn.Sequential(
            nn.Linear(2, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 2, bias)
        )

    def forward(self, x):
        return self.net(x)

    def training_step(self, batch):
        return nn.functional.cross_entropy(self(batch[0]), batch[1])

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.5)


def fit(model, *callbacks, logger=False, **options):
    torch.manual_seed(1)
    quiet = dict.fromkeys(("enable_checkpointing", "enable_progress_bar"), False)
    trainer = Trainer(
        accelerator="cpu", max_epochs=12, callbacks=[*callbacks], logger=logger, **quiet, **options
    )
    trainer.fit(model, torch.utils.data.DataLoader(list(zip(X, Y, strict=True)), batch_size=2))


@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed"])
def test_it_logs_the_margins_and_leaves_the_training_alone(tmp_path, precision):
    model, monitor, logger = Classifier(), MarginMonitor(X, Y, "logistic"), CSVLogger(tmp_path)
    unwatched = copy.deepcopy(model)
    fit(model, monitor, logger=logger, precision=precision)
    fit(unwatched, precision=precision)
    torch.testing.assert_close(model.state_dict(), unwatched.state_dict(), rtol=0, atol=0)
    logits, squared = model.eval()(X), sum(w.square().sum() for w in model.parameters())
    margin = ((2 * Y - 1) * (logits[:, 1] - logits[:, 0])).min() / squared
    logged = pd.read_csv(f"{logger.log_dir}/metrics.csv")
    last = logged.iloc[-1]
    assert monitor.degree == 2 and len(logged) == len(monitor.history) == 12
    assert last["margin"] == pytest.approx(margin.item(), rel=1e-5)
    assert last["norm"] ** 2 == pytest.approx(squared.item(), rel=1e-5)
    assert 0 < last["smoothed_margin"] < last["margin"] and 0 < last["angle"] < 90


def test_it_says_when_the_data_was_never_separated():
    monitor = MarginMonitor(torch.cat([X, X]), torch.cat([Y, 1 - Y]), submodule="net")
    with pytest.warns(UserWarning, match="never separated"):
        fit(Classifier(), monitor)
    assert all(math.isnan(row["smoothed_margin"]) for row in monitor.history)


def test_refusals():
    with pytest.raises(PairlabError, match="not homogeneous"):
        fit(Classifier(bias=True), MarginMonitor(X, Y))
    with pytest.raises(PairlabError, match="submodule"):
        fit(Classifier(), MarginMonitor(X, Y, submodule="body"))
    with pytest.raises(PairlabError, match="±1 or two classes"):
        fit(Classifier(), MarginMonitor(X, [0, 1, 2, 2]))
    with pytest.raises(PairlabError, match="4 inputs and 2 labels"):
        MarginMonitor(X, [0, 1])
