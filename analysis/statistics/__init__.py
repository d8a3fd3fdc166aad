"""The tests of the interaction, each equal to R's."""
