"""What every other package uses: errors, files, names, settings and secrets."""
