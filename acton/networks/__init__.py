"""Neural networks, free of any loss or sampling."""
