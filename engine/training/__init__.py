"""Fitting a model. [CDVS] is MPEG's description of the training procedures of its CDVS Test Model, section 2."""
