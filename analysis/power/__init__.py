"""Planning the sample: how often simulated studies would reach the verdict "supported"."""
