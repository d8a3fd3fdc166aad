"""The Bayesian Action-Perception model of Gilet, Diard and Bessière (2011), PLoS ONE 6, e20387.

Equation numbers are the paper's. docs/model.md lists each departure from it.
"""
