"""The judge: a model that scores the reasons that players gave for their moves."""
