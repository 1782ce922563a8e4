"""The Session, the one `datasets.map` that runs a step, and the steps that recipes share."""
