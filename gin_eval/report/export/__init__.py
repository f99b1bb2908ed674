"""A folder of reports as tables, and as examples for fine-tuning."""
