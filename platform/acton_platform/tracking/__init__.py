"""MLflow as the record of what has been done."""
