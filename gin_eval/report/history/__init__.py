"""How models changed over their runs and revisions, and a folder to publish."""
