"""One LightningModule a problem."""
