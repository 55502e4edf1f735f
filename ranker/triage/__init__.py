"""Keep-or-drop decisions on a batch of records, learnt from relevant and irrelevant ones."""
