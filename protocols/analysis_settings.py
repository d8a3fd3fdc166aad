"""Settings of the analysis plan."""

from penup.protocols.section import Section, ours


class AnalysisSettings(Section):
    """The test of the interaction."""

    alpha: float = ours(0.05, "The two-sided significance level.", gt=0, le=0.2)
    smallest_effect_log_odds: float = ours(
        0.3, "The smallest interaction of interest, for equivalence and power.", gt=0, le=5
    )


class ExclusionSettings(Section):
    """What is left out of the analysis. The report counts all of it."""
