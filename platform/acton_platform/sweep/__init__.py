"""From a sweep file to finished trials."""
