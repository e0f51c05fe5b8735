"""Tables and plots of finished trials."""
